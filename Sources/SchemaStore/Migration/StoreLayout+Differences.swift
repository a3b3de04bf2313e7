import SchemaIR

extension StoreLayout {
    /// Says how a store's real tables differ from this layout. The order of columns makes no difference, and nor do
    /// tables, indexes, triggers and views of the user's own.
    package func differences(in connection: Connection) throws -> [String] {
        var definitions: [String: String] = [:]
        var indexNames: [String: [String]] = [:]
        for row in try connection.rows("SELECT name, tbl_name, sql, type FROM main.sqlite_schema") {
            guard let name = row[0].text, let table = row[1].text else { continue }
            // A trigger may have the name of a table.
            definitions[row[3] == .text("trigger") ? "trigger " + name : name] = row[2].text
            if row[3] == .text("index") { indexNames[table, default: []].append(name) }
        }
        return try tables.flatMap { table -> [String] in
            guard let definition = definitions[table.name] else { return ["table \(table.name) is missing"] }
            let expected: String = table.definition().text
            var found: [String] = definition == expected ? [] : try table.columnDifferences(in: connection)
            if definition != expected, found.isEmpty, keywords(in: definition) != keywords(in: expected) {
                found.append("table \(table.name) has other constraints or options")
            }
            for index in table.indexes where definitions[index.name] != index.definition.text {
                found.append("index \(index.name) is \(definitions[index.name] == nil ? "missing" : "different")")
            }
            for key in table.foldedKeys where definitions["trigger " + key.triggerName] != key.trigger.text {
                found.append("trigger \(key.triggerName) is missing or different")
            }
            let own: Set<String> = Set(table.indexes.map(\.name))
            for name in indexNames[table.name] ?? [] where !own.contains(name) {
                if name.hasPrefix("\(table.name).index(") || name.hasPrefix("\(table.name).unique(") {
                    found.append("index \(name) is no part of the schema")
                }
            }
            return found
        }
    }

    /// The words of a definition that state what no pragma shows, such as a CHECK.
    private func keywords(in definition: String) -> [String] {
        let telling: Set<String> = [
            "CHECK", "COLLATE", "UNIQUE", "AUTOINCREMENT", "DEFERRED", "ON", "AS", "STRICT", "ROWID",
        ]
        return SQLToken.all(in: definition).map { $0.text.uppercased() }.filter(telling.contains).alphabetical()
    }
}

extension Table {
    fileprivate func columnDifferences(in connection: Connection) throws -> [String] {
        var real: [String: [SQLValue]] = [:]
        let query: SQL = """
            SELECT c.name, upper(c.type), c."notnull", c.dflt_value, c.pk, k."table", k."to" \
            FROM pragma_table_xinfo(\(.text(name)), 'main') AS c \
            LEFT JOIN pragma_foreign_key_list(\(.text(name)), 'main') AS k ON k."from" = c.name
            """
        for row in try connection.rows(query) { real[row[0].text ?? ""] = Array(row.dropFirst()) }
        let primaryKey: [String] = isJoin ? [Column.source, Column.target] : [Column.key]
        var found: [String] = []
        for column in columns {
            let expected: [SQLValue] = [
                .text(column.type.rawValue), .integer(column.isRequired ? 1 : 0),
                column.defaultLiteral.map(SQLValue.text) ?? .null,
                .integer(primaryKey.firstIndex(of: column.name).map { Int64($0 + 1) } ?? 0),
                column.references.map(SQLValue.text) ?? .null, column.references == nil ? .null : .text(Column.key),
            ]
            guard let actual = real.removeValue(forKey: column.name) else {
                found.append("column \(name).\(column.name) is missing")
                continue
            }
            if actual != expected { found.append("column \(name).\(column.name) is not \(column.definition.text)") }
        }
        return found + Array(real.keys).alphabetical().map { "column \(name).\($0) is no part of the schema" }
    }
}
