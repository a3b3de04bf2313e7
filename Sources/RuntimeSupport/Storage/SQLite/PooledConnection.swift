import SchemaStore

/// A connection that makes sure, whenever the store has changed, that it still has the container's schema.
final class PooledConnection {
    let connection: Connection
    let number: Int64 = nextSerialNumber()
    /// Set once a write has found the connection read-only, which it stays even if the file becomes writable.
    @exclusivity(unchecked) var isReadOnly: Bool = false
    private let definition: SchemaDefinition
    @exclusivity(unchecked) private var verified: UInt32?
    /// By table.
    @exclusivity(unchecked) private var selections: [SQL?] = []

    init(_ connection: Connection, definition: SchemaDefinition) throws {
        self.connection = connection
        self.definition = definition
        try connection.addQueryFunctions()
    }

    /// The table's `selection`, which is too slow to spell out for each query.
    func selection(of table: TableMap) -> SQL {
        if selections.isEmpty { selections = table.root.mapping.tables.map { _ in nil } }
        if let known = selections[table.number] { return known }
        selections[table.number] = table.selection
        return selection(of: table)
    }

    /// Runs a query. `onSnapshot` comes before the first row, with the version that all the rows are from.
    @inline(__always)
    func read(_ sql: SQL, onSnapshot: (StoreVersion) -> Void = { _ in }, _ body: (Statement) throws -> Void) throws {
        let statement: Statement = try connection.statement(sql.text)
        defer { statement.reset() }
        try statement.bind(sql.bindings)
        var hasRow: Bool = try statement.step()
        onSnapshot(try verify())
        while hasRow {
            try body(statement)
            hasRow = try statement.step()
        }
    }

    /// Runs several reads on one snapshot.
    func reading(_ body: (StoreVersion) throws -> Void) throws {
        if connection.isInTransaction { return try body(verify()) }
        try connection.reading {
            // A transaction takes its snapshot at its first read.
            _ = try connection.value("SELECT 1 FROM _schemagen")
            try body(verify())
        }
    }

    /// Runs `body` under the write lock, with the version that it starts from.
    func writing(_ body: (StoreVersion) throws -> Void) throws -> (before: StoreVersion, after: StoreVersion) {
        let before: StoreVersion = try connection.writing {
            let version: StoreVersion = try verify()
            try body(version)
            return version
        }
        verified = connection.dataVersion
        return (before, StoreVersion(connection: number, data: connection.dataVersion))
    }

    /// A statement that fails on a missing table or column does so before the schema can be verified.
    func explain(_ error: any Error) -> PersistenceError {
        (error as? StoreError)?.kind == .sqlite && (try? wasMigrated()) == true
            ? migratedError : PersistenceError(error)
    }

    private func verify() throws -> StoreVersion {
        let version: UInt32 = connection.dataVersion
        if version != verified {
            if try wasMigrated() { throw migratedError }
            verified = version
        }
        return StoreVersion(connection: number, data: version)
    }

    private func wasMigrated() throws -> Bool {
        try !StoreMetadata(connection).matches(
            fingerprint: definition.fingerprint, migrations: definition.migrationNames)
    }

    private var migratedError: PersistenceError {
        PersistenceError(.storeWasMigrated, "\(connection.path) was migrated after it was opened. Open it again.")
    }
}
