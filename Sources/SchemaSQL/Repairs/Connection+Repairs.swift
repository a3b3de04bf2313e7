import SchemagenCSQLite

/// Watches a repair as it is compiled. A repair may change rows, and the user's own indexes, triggers and views. It
/// may not end the transaction or alter a table, since the store could then be left half migrated.
private final class RepairGuard {
    var writtenTables: Set<String> = []

    func allows(_ action: Int32, on name: String) -> Bool {
        switch action {
        case SQLITE_INSERT, SQLITE_UPDATE, SQLITE_DELETE:
            writtenTables.insert(name)
            return name != StoreMetadata.table && name != "sqlite_sequence"
        case SQLITE_TRANSACTION, SQLITE_SAVEPOINT, SQLITE_PRAGMA, SQLITE_ATTACH, SQLITE_DETACH, SQLITE_ALTER_TABLE:
            return false
        default: return true
        }
    }
}

extension Connection {
    /// Runs one of the author's statements, and gives the tables that it or its triggers can write to.
    package func runRepair(_ text: String, in layout: StoreLayout) throws -> Set<String> {
        let watcher: RepairGuard = RepairGuard()
        sqlite3_set_authorizer(
            handle,
            { pointer, action, name, _, _, _ in
                let watcher: RepairGuard = Unmanaged.fromOpaque(pointer.unsafelyUnwrapped).takeUnretainedValue()
                return watcher.allows(action, on: name.map { String(cString: $0) } ?? "") ? SQLITE_OK : SQLITE_DENY
            }, Unmanaged.passUnretained(watcher).toOpaque())
        let compiled: Result<Statement, any Error> = Result { try Statement(text, on: self) }
        sqlite3_set_authorizer(handle, nil, nil)
        if case .failure(let error as StoreError) = compiled, error.code == SQLITE_AUTH {
            throw StoreError(.sqlite, "a repair may change rows, but not tables, settings or the transaction")
        }
        guard try compiled.get().parameterCount == 0 else { throw StoreError(.sqlite, "it has a parameter") }
        // Keys are unique in the whole store, so a row that the repair inserts must take one that no table has had.
        let written: [Table] = layout.tables.filter { !$0.isJoin && watcher.writtenTables.contains($0.name) }
        for table in written {
            let highest: SQLValue = .integer(try StoreMetadata(self).highestKey())
            try execute("DELETE FROM sqlite_sequence WHERE name = \(.text(table.name))")
            try execute("INSERT INTO sqlite_sequence VALUES (\(.text(table.name)), \(highest))")
        }
        try enforcingFoldedUniques(of: written) {
            try Statement(DecimalRewriter.repair(text, in: layout), on: self).run()
        }
        return watcher.writtenTables
    }

    /// Gives the Decimals of some tables their stored form. A repair may write `5.0`, which no query for 5 would find.
    package func normalizeDecimals(in tables: [Table]) throws {
        for table in tables {
            for column in table.columns where column.holdsDecimals {
                let stored: SQL = "schemagen_store_as('Decimal', \(name: column.name))"
                try execute(
                    "UPDATE \(name: table.name) SET \(name: column.name) = \(stored) WHERE \(name: column.name) <> \(stored)"
                )
            }
        }
    }

    /// Throws unless one of the author's expressions gives one value for each row of the table.
    package func validate(expression: String, over table: String) throws {
        // A WHERE clause takes no aggregate, which in a rebuild would fold all the rows into one.
        let query: SQL = "SELECT 1 FROM \(name: table) WHERE (\(raw: expression)\n) IS NULL"
        guard try Statement(query.text, on: self).parameterCount == 0 else {
            throw StoreError(.sqlite, "it has a parameter")
        }
    }
}
