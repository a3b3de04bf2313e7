/// What the source's catalog says of a table whose rows are staged. Columns are referred to by their offsets.
package struct StagedTable {
    package let name: String
    package var columns: [SourceTable.Column] = []
    package var primaryKey: [Int] = []
    /// Whether the source fills in the primary key by itself.
    package var isNumbered: Bool = false
    package var foreignKeys: [SourceTable.ForeignKey] = []
    package var indexes: [SourceTable.Index] = []
    /// Each as the source spells it, and its expression in SQLite's dialect.
    package var checks: [(text: String, meaning: String)] = []
    /// What the table has besides, and a schema cannot.
    package var omissions: [String] = []
    /// What is different here.
    package var changes: [String] = []

    package init(name: String) { self.name = name }
}

extension SourceTable.Index {
    /// A column is nil where the key is an expression.
    package init(_ name: String, on keys: [(column: Int?, isDescending: Bool)], isUnique: Bool, isPartial: Bool) {
        self.init(name: name, keys: keys.map { ($0, $1, "BINARY") }, isUnique: isUnique, isPartial: isPartial)
    }
}
