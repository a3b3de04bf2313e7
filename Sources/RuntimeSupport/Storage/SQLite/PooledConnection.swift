import SchemaIR
import SchemaStore

/// A connection that makes sure, whenever the store has changed, that it still has the container's schema, or a newer one that
/// can be shared.
final class PooledConnection {
    let connection: Connection
    /// Nil for a store that is only read.
    let journal: SaveJournal?
    let number: Int64 = nextSerialNumber()
    /// Set once a write has found the connection read-only, which it stays even if the file becomes writable.
    @exclusivity(unchecked) var isReadOnly: Bool = false
    /// Set for a private copy of a store in memory, which never joins the pool.
    @exclusivity(unchecked) var isCopy: Bool = false
    /// What `schemagen_valid` goes by.
    @exclusivity(unchecked) private(set) var checks: ValueChecks?
    /// Whether, at the version that was last read, another program had left some row without its `FoldedKey`.
    @exclusivity(unchecked) private(set) var hasPendingKeys: Bool = false
    /// The store's schema at the version that was last read, unless that is the container's own.
    @exclusivity(unchecked) private(set) var newerSchema: Schema?
    private let definition: SchemaDefinition
    /// That of the schema which the store was last seen to have, so that each is judged only once.
    @exclusivity(unchecked) private var fingerprint: String
    @exclusivity(unchecked) private var verified: StoreVersion?
    /// The store's count of saves at that version.
    @exclusivity(unchecked) private var revision: Int64 = 0
    @exclusivity(unchecked) private var queries: QueryCache = QueryCache()

    init(_ connection: Connection, definition: SchemaDefinition, journal: SaveJournal?) throws {
        self.journal = journal
        self.connection = connection
        self.definition = definition
        fingerprint = definition.fingerprint
        try connection.addQueryFunctions()
        try connection.addValidityFunction(of: self)
    }

    /// Runs a query, and returns the tables that it reaches through relationships.
    @discardableResult
    func read(_ query: PlannedQuery, onSnapshot: (StoreVersion) -> Void = { _ in }, _ body: (Statement) throws -> Void)
        throws -> [TableMap]
    {
        let (statement, reached): QueryCache.Prepared = try queries.prepare(query, on: connection)
        do {
            try read(statement, onSnapshot: onSnapshot, body)
        } catch let error as StoreError where error.isUncomposedKey && query.assumesComposedKeys {
            var careful: PlannedQuery = query
            careful.assumesComposedKeys = false
            return try read(careful, onSnapshot: onSnapshot, body)
        }
        return reached
    }

    func read(_ sql: SQL, _ body: (Statement) throws -> Void) throws {
        let statement: Statement = try connection.statement(sql.text)
        try statement.bind(sql.bindings)
        try read(statement, onSnapshot: { _ in }, body)
    }

    /// `onSnapshot` comes before the first row, with the version that all the rows are from.
    @inline(__always)
    private func read(_ statement: Statement, onSnapshot: (StoreVersion) -> Void, _ body: (Statement) throws -> Void)
        throws
    {
        defer { statement.reset() }
        let era: Int64? = journal?.era
        var hasRow: Bool = try statement.step()
        onSnapshot(try verify(begunIn: era))
        while hasRow {
            try body(statement)
            hasRow = try statement.step()
        }
    }

    /// Runs several reads on one snapshot.
    func reading(_ body: (StoreVersion) throws -> Void) throws {
        if connection.isInTransaction { return try body(verify(begunIn: nil)) }
        let era: Int64? = journal?.era
        try connection.reading {
            // A transaction takes its snapshot at its first read.
            _ = try connection.value("SELECT 1 FROM _schemagen")
            try body(verify(begunIn: era))
        }
    }

    /// Call it once the write lock is taken. Returns the version that the save starts from. A throw gives up the lock.
    func beginSave(check: () throws -> Void) throws -> StoreVersion {
        do {
            var version: StoreVersion = try verify(begunIn: nil)
            try check()
            version.mark = journal?.beginSave(at: revision)
            return version
        } catch {
            if connection.isInTransaction { _ = try? connection.execute("ROLLBACK") }
            throw error
        }
    }

    /// Call it as soon as the lock is given up, with nil unless one was added to the store's revision. Returns the version
    /// that the save leaves.
    func endSave(_ summary: SaveSummary?, from before: StoreVersion) -> StoreVersion {
        var after: StoreVersion = before
        if let summary {
            revision &+= 1
            after = StoreVersion(
                connection: number, data: connection.dataVersion,
                restorations: before.restorations + (summary.restoresRows ? 1 : 0),
                mark: before.mark.map { StoreVersion.Mark(era: $0.era, revision: revision) })
            verified = after
        }
        // Keys may have been filled, and the app's own triggers write as another program does.
        if (try? findPendingKeys()) == nil { verified = nil }
        journal?.endSave(summary.map { ($0, revision) }) { connection.pollDataVersion() == after.data }
        return after
    }

    /// Runs statements that call `schemagen_valid`, and throws what that refused.
    func checking(_ checks: ValueChecks, _ body: () throws -> Void) throws {
        self.checks = checks
        defer { self.checks = nil }
        do { try body() } catch { throw checks.failure ?? error }
    }

    func explain(_ error: any Error) -> PersistenceError {
        guard let failure = error as? StoreError, failure.kind == .sqlite else { return PersistenceError(error) }
        if failure.isOverflow { return PersistenceError(.invalidQuery, failure.message) }
        // A statement that fails on a missing table or column does so before the schema can be verified.
        return (try? wasMigrated()) == true ? migratedError : PersistenceError(error)
    }

    /// Takes the journal's era from before the snapshot began, if that is known.
    private func verify(begunIn era: Int64?) throws -> StoreVersion {
        var version = StoreVersion(connection: number, data: connection.dataVersion)
        if let verified, verified == version { return verified }
        if try wasMigrated() { throw migratedError }
        revision = try StoreMetadata(connection).value(.revision).integer ?? 0
        version.restorations = try StoreMetadata(connection).value(.restorations).integer ?? 0
        version.mark = era.flatMap { journal?.mark(at: revision, begunIn: $0) }
        try findPendingKeys()
        verified = version
        return version
    }

    /// Call it under the write lock.
    func fillPendingKeys() throws {
        if hasPendingKeys { try connection.fillFoldedKeys(in: definition.mapping().layout.tables) }
    }

    private func findPendingKeys() throws {
        hasPendingKeys = try definition.mapping().foldedKeys.contains { try connection.value($0.pendingRow) != .null }
    }

    /// Whether the store has become one that the container cannot use.
    private func wasMigrated() throws -> Bool {
        let metadata = StoreMetadata(connection)
        if try metadata.matches(fingerprint: fingerprint, migrations: definition.migrationNames) { return false }
        // A later format may be unreadable.
        guard let stored = try? metadata.schema() else { return true }
        let found: String = stored.fingerprint
        guard try metadata.matches(fingerprint: found, migrations: definition.migrationNames),
            found == definition.fingerprint || definition.mapping().layout.index.schema.canShare(storeOf: stored)
        else { return true }
        (fingerprint, newerSchema) = (found, found == definition.fingerprint ? nil : stored)
        return false
    }

    private var migratedError: PersistenceError {
        PersistenceError(.storeWasMigrated, "\(connection.path) was migrated after it was opened. Open it again.")
    }
}
