import SchemaImport
import SchemaPostgres

/// Reads all that the catalog says of one table, and puts it in the importer's terms.
struct TableDescription {
    let table: CatalogTable
    let forms: [ColumnForm]
    let catalog: Catalog

    init(of table: CatalogTable, forms: [ColumnForm], in catalog: Catalog) {
        (self.table, self.forms, self.catalog) = (table, forms, catalog)
    }

    var connection: ServerConnection { catalog.connection }
    /// The ids of the table and its partitions, to follow IN.
    var family: ServerSQL {
        "(SELECT \(table.relation.id)::oid UNION SELECT relid FROM pg_partition_tree(\(table.relation.id)))"
    }

    func staged() throws -> StagedTable {
        var staged = StagedTable(name: table.stagedName)
        staged.omissions = table.searchColumns.map { "the column '\($0)', which is a tsvector" }
        try addIndexes(to: &staged)
        staged.isNumbered = staged.primaryKey.count == 1 && table.columns[staged.primaryKey[0]].isNumbered
        staged.columns = try table.columns.indices.map {
            try column($0, isNumberedKey: staged.isNumbered && staged.primaryKey == [$0])
        }
        try addForeignKeys(to: &staged)
        try addChecks(to: &staged)
        try addRemarks(to: &staged)
        return staged
    }

    private func column(_ offset: Int, isNumberedKey: Bool) throws -> SourceTable.Column {
        let (column, form): (CatalogColumn, ColumnForm) = (table.columns[offset], forms[offset])
        var typing: ColumnTyping = form.typing
        var text: String? = isNumberedKey ? nil : column.isIdentity ? "GENERATED AS IDENTITY" : column.defaultText
        if let given = text {
            let expression = CatalogExpression(given)
            typing.defaultValue = expression.generatedDefault(for: typing.type.scalar)
            if expression.isConstant {
                let rows: ResultRows = try connection.rows("SELECT \(form.reading(ServerSQL(raw: given)))")
                let json: JSON? = form.stored(rows.value(0, 0)).flatMap(typing.type.json(of:))
                if json == .null { text = nil } else { typing.defaultValue = json.map(DefaultValue.constant) }
            }
        }
        return SourceTable.Column(
            column.stagedName, typing: typing, isNotNull: column.isNotNull, defaultText: text,
            isGenerated: column.isGenerated)
    }

    private func addChecks(to staged: inout StagedTable) throws {
        let names: [String: String] = Dictionary(table.columns.map { ($0.name, $0.stagedName) }) { first, _ in first }
        let rows: ResultRows = try connection.rows(
            """
            SELECT pg_get_expr(conbin, conrelid, true), convalidated FROM pg_constraint \
            WHERE conrelid = \(table.relation.id) AND contype = 'c' ORDER BY conname
            """)
        for row in rows.indices {
            let text: String = rows.text(row, 0) ?? ""
            if rows.integer(row, 1) == 1 {
                staged.checks.append(("CHECK (\(text))", CatalogExpression(text).inSQLite(columns: names)))
            } else {
                staged.omissions.append("CHECK (\(text)), which is NOT VALID")
            }
        }
        for column in table.columns {
            staged.checks += column.type.checks.map {
                (
                    "CHECK (\($0)) of the domain of '\(column.name)'",
                    CatalogExpression($0).inSQLite(columns: ["VALUE": column.stagedName])
                )
            }
        }
    }

    private func addRemarks(to staged: inout StagedTable) throws {
        let id: Int = table.relation.id
        staged.omissions += try connection.texts(
            """
            SELECT format('the trigger ''%s''', tgname) FROM pg_trigger WHERE tgrelid IN \(family) AND NOT tgisinternal \
            UNION SELECT format('the rule ''%s''', rulename) FROM pg_rewrite WHERE ev_class = \(id) \
            UNION SELECT format('the row security policy ''%s''', polname) FROM pg_policy WHERE polrelid = \(id) \
            UNION SELECT format('its inheritance from ''%s''; each table keeps its own rows', inhparent::regclass) \
            FROM pg_inherits WHERE inhrelid = \(id) ORDER BY 1
            """)
        if table.relation.isPartitioned { staged.changes.append("it has the rows of all its partitions, in one table") }
    }
}
