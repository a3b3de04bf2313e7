import SchemaPostgres

/// A context's unsaved changes, arranged so that a query can take along just those that bear on it.
final class UnsavedRows {
    /// The changes to one table. Columns go by their offsets in its `columnNames`.
    final class Table {
        struct NewRow {
            let entity: String
            let rank: Int64
            let values: [SQLValue]
        }

        private struct Lookup: Hashable {
            let column: Int
            let folding: TextFolding?

            func key(of row: NewRow) -> SQLValue {
                folding.flatMap { row.values[column].text?.folded($0) }.map(SQLValue.text) ?? row.values[column]
            }
        }

        private(set) var newRows: [Int64: NewRow] = [:]
        /// The new values of stored rows, by column and then by key.
        private(set) var edits: [Int: [Int64: SQLValue]] = [:]
        private(set) var deleted: Set<Int64> = []
        /// The new rows that have, or once had, each value. They keep a loop of look-ups and inserts linear.
        private var lookups: [Lookup: [SQLValue: Set<Int64>]] = [:]

        /// All the new rows that may have one of some values.
        func candidates(in column: Int, foldedBy folding: TextFolding?, among values: [SQLValue]) -> Set<Int64> {
            let lookup = Lookup(column: column, folding: folding)
            if lookups[lookup] == nil {
                lookups[lookup] = newRows.reduce(into: [:]) { $0[lookup.key(of: $1.value), default: []].insert($1.key) }
            }
            return values.reduce(into: []) { $0.formUnion(lookups[lookup]?[$1] ?? []) }
        }

        fileprivate func apply(_ row: UnsavedChanges.Row) {
            guard row.key.isProvisional else {
                for (cell, value) in zip(row.entity.cells, row.values) {
                    edits[cell.offset, default: [:]][row.key] = value
                }
                return
            }
            var values: [SQLValue] = Array(repeating: .null, count: row.entity.table.columnNames.count)
            for (cell, value) in zip(row.entity.cells, row.values) { values[cell.offset] = value ?? .null }
            let new = NewRow(entity: row.entity.name, rank: row.rank, values: values)
            newRows[row.key] = new
            for lookup in Array(lookups.keys) { lookups[lookup]?[lookup.key(of: new), default: []].insert(row.key) }
        }

        fileprivate func delete(_ keys: [Int64]) {
            deleted.formUnion(keys)
            for key in keys {
                newRows[key] = nil
                for column in Array(edits.keys) { edits[column]?[key] = nil }
            }
        }
    }

    struct Pair: Hashable {
        let source: Int64
        let target: Int64
    }

    private var tables: [Int: Table] = [:]
    /// By join table, whether each edited pair is now linked.
    private(set) var pairs: [String: [Pair: Bool]] = [:]

    subscript(table: TableMap) -> Table? { tables[table.number] }

    func apply(_ changes: UnsavedChanges) {
        for row in changes.rows { table(row.entity.table).apply(row) }
        for pair in changes.pairs {
            pairs[pair.relationship.pairs.table, default: [:]][Pair(source: pair.source, target: pair.target)] =
                pair.isLinked
        }
        for group in changes.deletes { table(group.table).delete(group.keys) }
    }

    private func table(_ map: TableMap) -> Table {
        let table: Table = tables[map.number] ?? Table()
        tables[map.number] = table
        return table
    }
}
