import SchemaIR
import SchemaStore

/// A SQLite database that is being imported. It is opened read-only, and its schema and rows are read from one snapshot.
package final class SourceDatabase {
    package let imported: ImportedSchema
    private let connection: Connection
    private let plans: [TablePlan]

    /// `output` is the path that warnings name.
    package init(path: String, dates: DateUnits, schemaName: String, output: String) throws {
        do {
            connection = try Connection(path: path, mode: .readOnly)
            // The transaction lasts until the connection closes.
            try connection.execute("BEGIN")
            var reader: DatabaseReader = try DatabaseReader(connection, name: schemaName)
            try reader.read(dates: dates)
            try connection.checkReads()
            plans = reader.plans
            imported = try reader.draft.finished(as: output)
        } catch let error as StoreError where [.corruptStore, .notAStore, .sqlite].contains(error.kind) {
            throw ImportError(error.kind == .sqlite ? "\(path) cannot be read: \(error)" : error.description)
        }
    }

    package init(_ staged: StagedDatabase, schemaName: String, output: String) throws {
        connection = staged.connection
        var reader = try DatabaseReader(connection, name: schemaName)
        try reader.read(staged)
        plans = reader.plans
        imported = try reader.draft.finished(as: output)
    }

    /// Makes a store in an empty database, and copies all rows into it or none.
    package func copyRows(to store: Connection) throws -> (objects: Int, links: Int) {
        try Migrator(store, to: SchemaHistory(imported.schema)).run()
        let counts: (objects: Int, links: Int) = try store.writing {
            try RowCopier(plans, from: connection, to: store, schema: imported.schema).run()
        }
        try connection.checkReads()
        return counts
    }
}
