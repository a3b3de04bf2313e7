/// An ALTER TABLE statement that changes definitions, and no row.
package struct Alteration {
    enum Change {
        case rename(to: String)
        case renameColumn(String, to: String)
        /// Takes the column's definition.
        case addColumn(String)
    }

    let table: String
    let change: Change
    let activity: String

    package var sql: SQL {
        switch change {
        case .rename(let name): "ALTER TABLE \(name: table) RENAME TO \(name: name)"
        case .renameColumn(let old, let new): "ALTER TABLE \(name: table) RENAME COLUMN \(name: old) TO \(name: new)"
        case .addColumn(let definition): "ALTER TABLE \(name: table) ADD COLUMN \(raw: definition)"
        }
    }

    /// Whether SQLite needs more than about 50 ms for so many ALTER TABLE statements. After each one it parses the
    /// definitions of all the tables again.
    static func isSlow(_ count: Int, among tables: Int) -> Bool { count > 4 && count * tables > 2500 }
}
