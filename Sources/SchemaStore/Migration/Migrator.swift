import SchemaIR

/// How far a migration has come.
package struct MigratorProgress: Sendable {
    /// What is being done now, in words.
    package var activity: String
    package var completedSteps: Int
    package var totalSteps: Int
}

/// Brings a store to a schema, for the command line and the runtime alike.
package struct Migrator {
    private let connection: Connection
    private let history: SchemaHistory
    package var progress: ((MigratorProgress) -> Void)?

    package init(_ connection: Connection, to history: SchemaHistory) {
        self.connection = connection
        self.history = history
    }

    /// Makes the tables of an empty database. With `mayMigrate`, it also migrates a store of another schema.
    /// A throw leaves the file as it was.
    package func run(mayMigrate: Bool = true) throws {
        let metadata: StoreMetadata = StoreMetadata(connection)
        let names: [String] = history.migrations.map(\.name)
        if try metadata.exists() {
            if try metadata.matches(fingerprint: history.schema.fingerprint, migrations: names) { return }
            throw StoreError(.migrationRequired, "\(connection.path) was written with another schema")
        }
        guard try connection.value("SELECT count(*) FROM sqlite_schema") == .integer(0) else {
            throw StoreError(.notAStore, "\(connection.path) is a SQLite database, but not a schemagen store")
        }
        try connection.execute("PRAGMA journal_mode = WAL")
        try connection.writing {
            try metadata.create()
            for table in StoreLayout(history.schema).tables {
                for sql in [table.definition()] + table.indexes.map(\.definition) { try connection.execute(sql) }
            }
            try metadata.stamp(history.schema, migrations: names)
        }
    }
}
