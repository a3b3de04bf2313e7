/// One state of a whole store, in a file or on a server.
package protocol StoreSnapshot {
    /// Gives the next row, or nil at the end. A value that its column's type cannot hold is nil.
    typealias RowCursor = () throws -> [SQLValue?]?

    /// How messages name it.
    var place: String { get }
    var record: StoreRecord { get }
    /// The names that `runOnce` has recorded.
    func runs() throws -> [String]
    /// The highest key that any row has ever had.
    func highestKey() throws -> Int64
    /// How its tables differ from its schema's.
    func differences() throws -> [String]
    /// The tables and views beside the schema's.
    func otherTables() throws -> [String]
    /// The `writtenColumns` of a table's rows, in the order of their keys.
    func rows(of table: Table) throws -> RowCursor
}

extension Table {
    /// All but the folded keys, which each store works out for itself.
    package var writtenColumns: [Column] { columns.filter { if case .foldedKey = $0.role { false } else { true } } }
}

/// A store in a file, inside a transaction that the caller holds.
package struct FileSnapshot: StoreSnapshot {
    package let record: StoreRecord
    private let connection: Connection

    package init(_ connection: Connection) throws {
        let metadata = StoreMetadata(connection)
        guard try metadata.exists() else { throw StoreError(.notAStore, "\(connection.path) is not a schemagen store") }
        guard try metadata.value(.format).integer ?? 0 <= Schema.latestFormat else {
            throw StoreError(.storeIsNewer, "\(connection.path) was written by a newer release. Copy it with that one.")
        }
        self.connection = connection
        record = try StoreRecord(
            restorations: metadata.value(.restorations).integer ?? 0, identity: metadata.value(.identity).text ?? "",
            schema: metadata.schema(), migrations: metadata.migrations(), formerNames: metadata.formerNames())
    }

    package var place: String { connection.path }

    package func runs() throws -> [String] {
        let prefix: String = StoreMetadata.key(ofRun: "").text ?? ""
        return try connection.rows("SELECT key FROM _schemagen").compactMap { $0[0].text?.utf8 }.filter {
            $0.starts(with: prefix.utf8)
        }
        .map { String(decoding: $0.dropFirst(prefix.utf8.count), as: UTF8.self) }
    }

    package func highestKey() throws -> Int64 {
        try record.schema.entities.isEmpty ? 0 : StoreMetadata(connection).highestKey()
    }
    package func differences() throws -> [String] { try StoreLayout(record.schema).differences(in: connection) }

    package func otherTables() throws -> [String] {
        let own: Set<String> = Set(StoreLayout(record.schema).tables.map(\.name) + [StoreMetadata.table])
        return try connection.rows(
            "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1"
        )
        .compactMap(\.[0].text).filter { !own.contains($0) }
    }

    package func rows(of table: Table) throws -> RowCursor {
        let columns: [SQL] = table.writtenColumns.map { .name($0.name) }
        let query: SQL =
            "SELECT \(columns.joined()) FROM \(name: table.name) ORDER BY \(raw: table.isJoin ? "1, 2" : "1")"
        let statement = try Statement(query.text, on: connection)
        return {
            if try statement.step() { return columns.indices.map(statement.exactValue) }
            // A closed database is read without locks, and an app may have opened it since.
            try connection.checkReads()
            return nil
        }
    }
}

/// A store on a server.
package struct ServerSnapshot: StoreSnapshot {
    package let connection: ServerConnection
    package let record: StoreRecord
    package let layout: ServerLayout

    /// Runs `work` on one state of a store. Others go on saving, and a migration waits.
    package static func take<Result>(
        of namespace: Namespace, on connection: ServerConnection, _ work: (ServerSnapshot) throws -> Result
    ) throws
        -> Result
    {
        guard try StoreRecord.read(from: namespace, on: connection) != nil else {
            throw namespace.missingStore(at: connection.address)
        }
        let opening: [ServerSQL] = [
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "SET LOCAL statement_timeout = 0",
            "SET LOCAL idle_in_transaction_session_timeout = 0",
            "LOCK \(namespace.record) IN ACCESS SHARE MODE",
        ]
        return try connection.inTransaction(opening + namespace.portableSettings) {
            try work(ServerSnapshot(of: namespace, on: connection))
        }
    }

    /// Call it inside a transaction.
    init(of namespace: Namespace, on connection: ServerConnection) throws {
        guard let record = try StoreRecord.read(from: namespace, on: connection) else {
            throw namespace.missingStore(at: connection.address)
        }
        (self.connection, self.record, layout) = (
            connection, record, ServerLayout(StoreLayout(record.schema), in: namespace)
        )
    }

    package var place: String { layout.namespace.description(at: connection.address) }

    package func runs() throws -> [String] { try texts("SELECT name FROM \(layout.namespace.runs)") }

    /// A row that was inserted by hand may have a key that the sequence has yet to reach.
    package func highestKey() throws -> Int64 {
        let highest: [ServerSQL] = layout.tables.filter { !$0.source.isJoin }.map {
            "(SELECT max(_id) FROM \($0.name))"
        }
        return try connection.rows(
            "SELECT greatest(\((highest + ["last_value"]).joined())) FROM \(layout.namespace.keySequence)"
        ).integer(0, 0)
    }

    package func differences() throws -> [String] { try layout.differences(in: connection) }

    package func otherTables() throws -> [String] {
        try texts(
            """
            SELECT relname FROM pg_class WHERE relnamespace = \(layout.namespace.oid) AND relkind IN ('r', 'p', 'v', 'm') \
            AND NOT starts_with(relname, '_schemagen') AND relname NOT IN (\(names: layout.tables.map { serverName($0.source.name) })) ORDER BY 1
            """)
    }

    package func rows(of table: Table) throws -> RowCursor {
        let columns: [ServerColumn] = layout[table.name].writtenColumns
        let cursor = try ServerCursor(
            "SELECT \(ColumnSelection(columns).sql) FROM \(layout[table.name].name) AS t0 ORDER BY \(table.isJoin ? "1, 2" : "1")",
            on: connection)
        var (batch, next): (ResultRows?, Int) = (try cursor.next(), 0)
        return {
            if next == batch?.count { (batch, next) = (try cursor.next(), 0) }
            guard let batch else { return nil }
            defer { next += 1 }
            return columns.indices.map { batch.value(next, $0) }
        }
    }

    private func texts(_ query: ServerSQL) throws -> [String] {
        let rows: ResultRows = try connection.rows(query)
        return rows.indices.compactMap { rows.text($0, 0) }
    }
}
