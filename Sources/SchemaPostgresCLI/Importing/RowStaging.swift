import SchemaImport
import SchemaPostgres

/// Reads one table's rows into the staged database, and so learns which form each column needs.
struct RowStaging {
    private let table: CatalogTable
    private let connection: ServerConnection

    init(of table: CatalogTable, on connection: ServerConnection) {
        (self.table, self.connection) = (table, connection)
    }

    /// The table is read again for as long as a value makes a column wider, which is at most twice.
    func run(into staged: StagedDatabase) throws -> [ColumnForm] {
        var forms: [ColumnForm] = table.columns.map { ColumnForm($0.type) }
        let order: ServerSQL = try order()
        while case let misfits = try stage(forms, in: order, into: staged), !misfits.isEmpty {
            for offset in misfits { forms[offset] = forms[offset].wider }
        }
        return forms
    }

    /// Objects get their keys in this order, and a query with no order gives them so.
    private func order() throws -> ServerSQL {
        let key: [String] = try connection.texts(
            """
            SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS k (number, n), pg_attribute \
            WHERE conrelid = \(table.relation.id) AND contype = 'p' AND attrelid = conrelid AND attnum = number ORDER BY n
            """)
        return (key.isEmpty ? ["tableoid", "ctid"] : key).map { "own.\(name: $0)" }.joined()
    }

    /// Returns the columns in which a value did not fit.
    private func stage(_ forms: [ColumnForm], in order: ServerSQL, into staged: StagedDatabase) throws -> Set<Int> {
        // A primary key may be private, so messages find a row by its place on the disk.
        let place: ServerSQL =
            table.relation.isPartitioned
            ? "format('tableoid = %s AND ctid = %L', own.tableoid, own.ctid)" : "format('ctid = %L', own.ctid)"
        let values: [ServerSQL] = zip(forms, table.columns).map { $0.reading("own.\(name: $1.name)") }
        let query: ServerSQL = "SELECT \((values + [place]).joined()) FROM \(table.source) AS own ORDER BY \(order)"
        var misfits: Set<Int> = []
        try staged.stageRows(
            of: table.stagedName, columns: zip(table.columns, forms).map { ($0.stagedName, $1.typing) }
        ) { add in
            try connection.forEachBatch(of: query) { rows in
                for row in rows.indices {
                    let stored: [SQLValue?] = forms.indices.map { forms[$0].stored(rows.value(row, $0)) }
                    for offset in stored.indices where stored[offset] == nil { misfits.insert(offset) }
                    if misfits.isEmpty { try add(rows.text(row, forms.count) ?? "", stored.compactMap { $0 }) }
                }
            }
        }
        return misfits
    }
}
