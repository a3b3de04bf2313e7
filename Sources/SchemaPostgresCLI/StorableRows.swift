import SchemaPostgres
import SchemaTools

/// Generated rows have edge values that only SQLite can hold: a NUL in a text, a far date, a long text in an index.
/// This replaces each NUL, and removes the objects that still do not fit.
struct StorableRows {
    private let store: Connection
    private let snapshot: FileSnapshot
    private let layout: ServerLayout

    init(in store: Connection) throws {
        (self.store, snapshot) = (store, try FileSnapshot(store))
        let schema: Schema = snapshot.record.schema
        layout = ServerLayout(StoreLayout(schema), in: try Namespace(defaultFor: schema.name))
    }

    func mend() throws {
        try store.addMigrationFunctions()
        let tables: [ServerTable] = layout.tables.filter { !$0.source.isJoin }
        try store.writing {
            try store.enforcingFoldedUniques(of: layout.source.tables) { try tables.forEach(replaceValues) }
            try store.prune(tables.flatMap(unstorableKeys), in: layout.source)
            try store.fillFoldedKeys(in: layout.source.tables)
        }
    }

    private func rows(of table: ServerTable, where isWanted: ([SQLValue]) -> Bool) throws -> [[SQLValue]] {
        let next: StoreSnapshot.RowCursor = try snapshot.rows(of: table.source)
        var found: [[SQLValue]] = []
        while let row = try next()?.map({ $0 ?? .null }) { if isWanted(row) { found.append(row) } }
        return found
    }

    private func fits(_ value: SQLValue, _ column: ServerColumn) -> Bool {
        (try? Parameter(value, as: column.type)) != nil
    }

    private func replaceValues(in table: ServerTable) throws {
        let columns: [ServerColumn] = table.writtenColumns
        for row in try rows(of: table, where: { !zip($0, columns).allSatisfy(fits) }) {
            for (value, column) in zip(row, columns) where !fits(value, column) {
                guard let attribute = column.attribute?.property,
                    let substitute = substitutes(for: value, in: column).first(where: {
                        layout.source.index.problem(with: $0, for: attribute) == nil
                    })
                else { continue }
                try store.execute(
                    "UPDATE OR IGNORE \(name: table.source.name) SET \(name: column.source.name) = \(substitute) WHERE \(name: Column.key) = \(row[0])"
                )
            }
        }
    }

    private func substitutes(for value: SQLValue, in column: ServerColumn) -> [SQLValue] {
        guard let text = value.text else { return column.type == .date ? [.real(0), .null] : [] }
        return [
            .text(
                text.split(separator: column.type == .json ? "\\u0000" : "\0", omittingEmptySubsequences: false).joined(
                    separator: "?"))
        ]
    }

    private func unstorableKeys(in table: ServerTable) throws -> [Int64] {
        let columns: [ServerColumn] = table.writtenColumns
        let places: [String: Int] = columns.map(\.source.name).places
        return try rows(of: table) { row in
            !zip(row, columns).allSatisfy(fits) || table.overflowedIndex { places[$0].map { row[$0] } } != nil
        }.compactMap(\.[0].integer)
    }
}
