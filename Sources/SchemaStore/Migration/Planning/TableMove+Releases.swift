import SchemagenCSQLite

// What ALTER TABLE gets wrong, or refuses, in some releases of SQLite. A rebuild gives the same table in all of them.
extension TableMove {
    var isBeyondAlterTable: Bool { tripsIntegrityCheck || altersRowIDAlias }

    /// Whether adding columns in place would leave rows that some SQLite calls corrupt, or would fail on such rows. An
    /// earlier release of the app may have left them, and from 3.44 on, ADD COLUMN runs the integrity check itself.
    private var tripsIntegrityCheck: Bool {
        let added: [Column] = addedColumns
        let failsOnOldRows: Bool = !added.isEmpty && (3_044_000...3_045_001).contains(sqlite3_libversion_number())
        return (failsOnOldRows ? table.columns : added).contains(where: \.hasFractionalDefault)
    }

    /// SQLite 3.54 will not add, drop or rename a column that has one of the rowid's names.
    private var altersRowIDAlias: Bool {
        let altered: [String] = zip(table.columns, origins).filter { $0.name != $1 }.flatMap { [$0.name, $1 ?? ""] }
        return (altered + droppedColumns).contains { Column.rowIDAliases.contains($0.uppercased()) }
    }
}
