import SchemaIR
import SchemaStore

/// The tables of a database that is not SQLite, with their rows in a temporary one that is. So one reader drafts the
/// schema for every kind of database, and one copier links the rows.
///
/// The values are already as a store holds them, and no message shows them.
package final class StagedDatabase {
    /// Each staged table has these two before the source's columns: the number of a row, and where the source has it.
    package static let ownColumns: [String] = ["_schemagen_row", "_schemagen_place"]

    /// What the schema is named after.
    let name: String
    let connection: Connection
    private(set) var tables: [SourceTable] = []
    /// The labels of each enum type, least first, under the source's name for it.
    package var enums: [String: [String]] = [:]
    /// What the source has besides its tables.
    package var omissions: [String] = []

    package init(name: String) throws { (self.name, connection) = (name, try Connection.temporary()) }

    /// Takes a table's rows, in place of any that it had. `fill` calls its argument for each, with a condition that finds
    /// the row in the source.
    package func stageRows(
        of table: String, columns: [(name: String, typing: ColumnTyping)],
        _ fill: ((_ place: String, _ values: [SQLValue]) throws -> Void) throws -> Void
    ) throws {
        try SourceTable.checkWidth(columns.count, of: table)
        let definitions: [SQL] =
            ["\(name: StagedDatabase.ownColumns[0]) INTEGER PRIMARY KEY", .name(StagedDatabase.ownColumns[1])]
            + columns.map {
                "\(name: $0.name) \(raw: $0.typing.type.storageClass.rawValue)\(raw: $0.typing.ignoresCase ? " COLLATE NOCASE" : "")"
            }
        try connection.writing {
            try connection.execute("DROP TABLE IF EXISTS \(name: table)")
            try connection.execute("CREATE TABLE \(name: table) (\(definitions.joined()))")
            let sql: SQL =
                "INSERT INTO \(name: table) VALUES (NULL, ?\(raw: String(repeating: ", ?", count: columns.count)))"
            let insert = try Statement(sql.text, on: connection)
            try fill { place, values in
                try insert.bind(([.text(place)] + values).map(SQL.Binding.value))
                try insert.run()
            }
        }
    }

    /// Call it once the table's rows are staged.
    package func add(_ staged: StagedTable) throws {
        let (row, place): (String, String) = (StagedDatabase.ownColumns[0], StagedDatabase.ownColumns[1])
        let folded: [SQL] = staged.columns.filter { $0.typing?.ignoresCase == true }.map {
            "\(name: $0.name) COLLATE NOCASE"
        }
        let table = SourceTable(
            name: staged.name, definition: SQLDefinition("(\(folded.joined().text))"),
            checks: staged.checks.map { CheckConstraint($0.text, meaning: $0.meaning) }, columns: staged.columns,
            primaryKey: staged.primaryKey, foreignKeys: staged.foreignKeys, indexes: staged.indexes, identity: [row],
            isNumbered: staged.isNumbered,
            locate: { [connection] number in
                let query: SQL =
                    "SELECT \(name: place) FROM \(name: staged.name) WHERE \(name: row) = \(.integer(number))"
                return (try? connection.value(query))?.text ?? "its number is \(number)"
            }, omissions: staged.omissions, changes: staged.changes)
        // Links are looked up by these.
        for (offset, key) in table.uniqueKeys.enumerated() {
            try connection.execute(
                "CREATE INDEX \(name: "_schemagen_\(tables.count)_\(offset)") ON \(name: table.name) (\(key.map { SQL.name(table.columns[$0].name) }.joined()))"
            )
        }
        tables.append(table)
    }
}
