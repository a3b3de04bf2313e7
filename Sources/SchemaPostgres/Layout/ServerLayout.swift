/// A schema's `StoreLayout` in one namespace of a server.
package struct ServerLayout: Sendable {
    package let source: StoreLayout
    package let namespace: Namespace
    package let tables: [ServerTable]
    private let places: [String: Int]

    package init(_ layout: StoreLayout, in namespace: Namespace) {
        (source, self.namespace) = (layout, namespace)
        tables = layout.tables.map { ServerTable($0, in: namespace) }
        places = layout.tables.map(\.name).places
    }

    /// A table by its name in the layout.
    package subscript(table: String) -> ServerTable { tables[places[table] ?? 0] }

    /// Throws unless PostgreSQL can hold the schema.
    package func checkLimits() throws {
        let problems: [String] = source.postgresLimitProblems()
        guard !problems.isEmpty else { return }
        throw StoreError(.cannotOpen, "the schema does not fit PostgreSQL: " + problems.joined(separator: "; "))
    }

    /// Makes the tables, without their constraints and indexes, which are quicker to make once the rows are in.
    func tableDefinitions() throws -> [ServerSQL] { try tables.map { try $0.definition() } }

    /// Foreign keys come last, since they need the keys that they point at.
    var parts: [(table: ServerTable, part: ServerTable.Part)] {
        let all: [(table: ServerTable, part: ServerTable.Part)] = tables.flatMap { table in
            table.parts.map { (table, $0) }
        }
        return all.filter { $0.part.target == nil } + all.filter { $0.part.target != nil }
    }

    /// The tables and columns that a server calls by more than another case of their names.
    var renamed: JSON {
        var members: [JSON.Member] = []
        for table in source.tables {
            for (path, name) in [(table.name, table.name)]
                + table.columns.map({ ("\(table.name).\($0.name)", $0.name) })
            where serverName(name).lowercased() != name.lowercased() {
                members.append(JSON.Member(path, .string(serverName(name))))
            }
        }
        return .object(members)
    }

    /// Says how the real tables differ from these. What the user has added makes no difference, unless it is a column.
    /// Nor does a missing plain index, which the next migration builds.
    package func differences(in connection: ServerConnection) throws -> [String] {
        let found: ResultRows = try connection.rows(
            """
            SELECT c.relname, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull, a.attgenerated <> '', \
            coalesce(o.collname, 'C') = 'C' \
            FROM pg_class AS c JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped \
            LEFT JOIN pg_collation AS o ON o.oid = a.attcollation \
            WHERE c.relnamespace = \(namespace.oid) AND c.relkind IN ('r', 'p')
            """)
        var columns: [String: [String: [SQLValue?]]] = [:]
        for row in found.indices {
            columns[found.text(row, 0) ?? "", default: [:]][found.text(row, 1) ?? ""] = (2...5).map {
                found.value(row, $0)
            }
        }
        let constraints: ResultRows = try connection.rows(
            "SELECT conname FROM pg_constraint WHERE connamespace = \(namespace.oid) AND convalidated")
        let present: Set<String?> = Set(constraints.indices.map { constraints.text($0, 0) })
        return tables.flatMap { table -> [String] in
            guard let real = columns[serverName(table.source.name)] else {
                return ["table \(table.source.name) is missing"]
            }
            return table.differences(from: real)
                + table.parts.filter { $0.kind != .index && !present.contains($0.name) }.map {
                    "constraint \($0.name) is missing"
                }
        }
    }
}

extension ServerTable.Part {
    /// The table that a foreign key points at.
    package var target: String? { if case .foreignKey(let table) = kind { table } else { nil } }
}

extension Namespace {
    /// NULL if the namespace is missing.
    var oid: ServerSQL { "(SELECT oid FROM pg_namespace WHERE nspname = \(text: name))" }
}

extension ServerTable {
    /// Takes each real column's type, and whether it is required, generated, and ordered by its bytes.
    fileprivate func differences(from columns: [String: [SQLValue?]]) -> [String] {
        var (real, found): ([String: [SQLValue?]], [String]) = (columns, [])
        let spellings: [ColumnType: String] = [.double: "double precision", .date: "timestamp with time zone"]
        for column in self.columns {
            for (offset, name) in column.names.enumerated() {
                let type: ColumnType = offset == 0 ? column.type : .double
                let isRequired: Bool = offset > 0 || column.source.isRequired || column.source.role == .key
                let expected: [SQLValue?] =
                    [.text(spellings[type] ?? type.rawValue)]
                    + [isRequired, column.isGenerated, true].map { .integer($0 ? 1 : 0) }
                let actual: [SQLValue?]? = real.removeValue(forKey: name)
                if actual != expected {
                    found.append("column \(source.name).\(name) is \(actual == nil ? "missing" : "different")")
                }
            }
        }
        return found + Array(real.keys).alphabetical().map { "column \(source.name).\($0) is no part of the schema" }
    }
}
