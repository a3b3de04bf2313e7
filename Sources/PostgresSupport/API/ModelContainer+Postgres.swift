import SchemaPostgres

extension ModelContainer {
    /// Creates or opens a store on a PostgreSQL server. Any number of processes and machines may have it open.
    ///
    /// ```swift
    /// let container = try ModelContainer(for: LibrarySchema.self, postgres: PostgresConfiguration("postgres://app@db/shop"))
    /// ```
    ///
    /// It migrates only where the release that the store has now can go on using it. See `minVersion`.
    ///
    /// - Parameters:
    ///   - schema: The generated type that is named after the schema.
    ///   - configuration: The server, and the store's place on it.
    ///   - policy: Whether a store of an earlier schema may be migrated.
    ///   - progress: Called on this thread during a migration.
    ///   - trace: Called with each SQL statement, without its values, on the thread that runs it.
    /// - Throws: A `PersistenceError`, leaving the store as it was:
    ///   - `connectionFailed` or `timedOut` if the server cannot be reached, or refuses the user;
    ///   - `migrationRequired` if the store needs `schemagen-postgres migrate`;
    ///   - `storeIsNewer` if a later release has migrated it, and does not share it with this one;
    ///   - `cannotOpen` if the server or the schema is past one of the limits, or `notAStore` if the namespace has other tables
    ///     of the same names.
    public convenience init(
        for schema: (some PersistentSchema).Type, postgres configuration: PostgresConfiguration,
        migrate policy: MigrationPolicy = .automatic, progress: ((MigrationProgress) -> Void)? = nil,
        trace: (@Sendable (String) -> Void)? = nil
    ) throws {
        try self.init(schema._definition, busyTimeout: configuration.busyTimeout) { definition in
            do {
                return try PostgresStore(
                    definition, configuration, mayMigrate: policy == .automatic,
                    progress: progress.map { report in { report(MigrationProgress($0)) } }, trace: trace)
            } catch {
                throw StoreError(server: error) ?? error
            }
        }
    }

    /// Finds out what became of a save or a `write` that threw `commitUnknown`. It blocks while it asks the server.
    ///
    /// ```swift
    /// do { try await container.write { $0.insert(Author(name: "Ursula")) } } catch let error as PersistenceError {
    ///     print(try container.didCommit(despite: error) ? "Saved" : "Not saved")
    /// }
    /// ```
    ///
    /// - Returns: Whether it was committed. For an error of any other kind that is false.
    /// - Throws: The same error, if the server is still away or twelve hours have passed.
    public func didCommit(despite error: PersistenceError) throws -> Bool {
        guard error.kind == .commitUnknown else { return false }
        guard let store = store as? PostgresStore else { throw error }
        return try store.receipts.settle(error)
    }
}
