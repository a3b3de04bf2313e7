import SchemaImport
import SchemaPostgres

// A partition may have keys and indexes that its table lacks. Those are taken for the whole table where that is true of the rows.
extension TableDescription {
    private static let actions: [String: String] = [
        "a": "NO ACTION", "r": "RESTRICT", "c": "CASCADE", "n": "SET NULL", "d": "SET DEFAULT",
    ]

    /// A JSON array of the names of some columns. An expression in an index has null.
    private func names(of numbers: ServerSQL, in relation: ServerSQL) -> ServerSQL {
        """
        (SELECT json_agg(attname ORDER BY n)::text FROM unnest(\(numbers)) WITH ORDINALITY AS k (number, n) \
        LEFT JOIN pg_attribute ON attrelid = \(relation) AND attnum = number)
        """
    }

    func addIndexes(to staged: inout StagedTable) throws {
        let rows: ResultRows = try connection.rows(
            """
            SELECT c.relname, \(names(of: "(indkey::int2[])[0:indnkeyatts - 1]", in: "indrelid")), \
            (SELECT json_agg((flags & 1)::text ORDER BY n) FROM unnest(indoption::int2[]) WITH ORDINALITY AS k (flags, n)), \
            indisunique, indisprimary, indpred IS NOT NULL, indrelid = \(table.relation.id), indnullsnotdistinct, \
            CASE WHEN indisexclusion THEN 'an exclusion constraint' WHEN amname NOT IN ('btree', 'hash') THEN 'a ' || amname || ' index' END \
            FROM pg_index JOIN pg_class AS c ON c.oid = indexrelid JOIN pg_am AS m ON m.oid = c.relam \
            WHERE indrelid IN \(family) AND indisvalid AND NOT c.relispartition ORDER BY c.relname
            """)
        for row in rows.indices {
            func flag(_ column: Int) -> Bool { rows.integer(row, column) == 1 }
            let (name, columns): (String, [String?]) = (rows.text(row, 0) ?? "", rows.list(row, 1))
            let subject: String = "the \(flag(3) ? "unique " : "")index '\(name)'"
            let isOnScalars: Bool = columns.compactMap { $0 }.allSatisfy {
                table.offset(of: $0).map { !forms[$0].typing.type.isStructured } ?? false
            }
            if let kind = rows.text(row, 8) ?? (isOnScalars ? nil : "on an array or a tsvector") {
                staged.omissions.append("\(subject), which is \(kind)")
                continue
            }
            let offsets: [Int?] = columns.map { $0.flatMap(table.offset) }
            let isUnique: Bool = flag(3) && flag(6)
            if flag(3), !isUnique { staged.changes.append("\(subject) was one partition's; here it is not unique") }
            if isUnique, flag(7) {
                staged.changes.append("\(subject) had NULLS NOT DISTINCT; here several objects may have nil")
            }
            if isUnique, flag(4) { staged.primaryKey = offsets.compactMap { $0 } }
            staged.indexes.append(
                SourceTable.Index(
                    name, on: zip(offsets, rows.list(row, 2)).map { ($0, $1 == "1") }, isUnique: isUnique,
                    isPartial: flag(5)))
        }
    }

    func addForeignKeys(to staged: inout StagedTable) throws {
        let rows: ResultRows = try connection.rows(
            """
            SELECT \(names(of: "conkey", in: "conrelid")), confrelid::bigint, \(names(of: "confkey", in: "confrelid")), \
            confdeltype::text, confupdtype::text, confrelid::regclass::text, bool_or(conrelid = \(table.relation.id)) \
            FROM pg_constraint WHERE conrelid IN \(family) AND contype = 'f' AND conparentid = 0 GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1, 6, 4, 5
            """)
        for row in rows.indices {
            let (own, theirs): ([String], [String]) = (
                rows.list(row, 0).compactMap { $0 }, rows.list(row, 2).compactMap { $0 }
            )
            let subject: String = "the foreign key on (\(own.joined(separator: ", ")))"
            guard let parent = catalog.tables.first(where: { $0.relation.id == rows.integer(row, 1) }) else {
                staged.omissions.append("\(subject), since '\(rows.text(row, 5) ?? "")' is not imported as a table")
                continue
            }
            if rows.integer(row, 6) == 0 {
                guard try everyRow(refers: own, to: theirs, of: parent) else {
                    staged.omissions.append("\(subject), which only some partitions have, and the rows of others break")
                    continue
                }
                staged.changes.append("\(subject) was declared on partitions, and here covers all objects")
            }
            let actions: [String] = [3, 4].map { TableDescription.actions[rows.text(row, $0) ?? ""] ?? "NO ACTION" }
            staged.foreignKeys.append(
                SourceTable.ForeignKey(
                    columns: own.compactMap(table.offset), parent: parent.stagedName,
                    parentColumns: theirs.compactMap(parent.offset).map { parent.columns[$0].stagedName },
                    onDelete: actions[0], onUpdate: actions[1]))
        }
    }

    private func everyRow(refers own: [String], to theirs: [String], of parent: CatalogTable) throws -> Bool {
        let isSet: ServerSQL = own.map { "own.\(name: $0) IS NOT NULL" }.joined(" AND ")
        let matches: ServerSQL = zip(own, theirs).map { "own.\(name: $0) = other.\(name: $1)" }.joined(" AND ")
        return try connection.rows(
            "SELECT FROM \(table.source) AS own WHERE \(isSet) AND NOT EXISTS (SELECT FROM \(parent.source) AS other WHERE \(matches)) LIMIT 1"
        ).count == 0
    }
}
