import SchemaCompiler
import SchemaIR
import SchemaStore

/// A table of the source, in SQLite's terms. Columns are referred to by their offsets.
package struct SourceTable {
    package struct Column {
        package let name: String
        let declaredType: String
        let isNotNull: Bool
        let defaultText: String?
        let isGenerated: Bool
        /// Nil in SQLite, where the values have a say in the type.
        var typing: ColumnTyping?
    }

    package struct ForeignKey {
        let columns: [Int]
        let parent: String
        /// Empty where the key refers to the parent's primary key.
        let parentColumns: [String]
        let onDelete: String
        let onUpdate: String

        package init(columns: [Int], parent: String, parentColumns: [String], onDelete: String, onUpdate: String) {
            (self.columns, self.parent, self.parentColumns) = (columns, parent, parentColumns)
            (self.onDelete, self.onUpdate) = (onDelete, onUpdate)
        }
    }

    package struct Index {
        let name: String
        /// A column is nil where the key is an expression.
        let keys: [(column: Int?, isDescending: Bool, collation: String)]
        let isUnique: Bool
        let isPartial: Bool

        var columns: [Int]? { keys.allSatisfy { $0.column != nil } ? keys.compactMap(\.column) : nil }
    }

    let name: String
    let definition: SQLDefinition
    let checks: [CheckConstraint]
    let columns: [Column]
    let primaryKey: [Int]
    let foreignKeys: [ForeignKey]
    let indexes: [Index]
    /// The names of the columns that tell rows apart: the rowid, or the primary key of a table that has none.
    let identity: [String]
    /// Whether the primary key is the rowid, which SQLite fills in by itself.
    let isNumbered: Bool
    /// Set where messages may show no value. It gives the condition that finds a row in the source, by its identity.
    var locate: ((Int64) -> String)?
    /// What the source has besides, and the schema cannot.
    var omissions: [String] = []
    /// What is different here.
    var changes: [String] = []
}

extension SourceTable {
    init(_ name: String, sql: String, hasRowID: Bool, in connection: Connection) throws {
        func pragma(_ columns: SQL, _ function: SQL, of subject: String, order: SQL) throws -> [[SQLValue]] {
            try connection.rows("SELECT \(columns) FROM pragma_\(function)(\(.text(subject))) ORDER BY \(order)")
        }
        self.name = name
        definition = SQLDefinition(sql)
        checks = definition.checks
        let info: [[SQLValue]] = try pragma(
            "name, type, \"notnull\", dflt_value, hidden, pk", "table_xinfo", of: name, order: "cid")
        try SourceTable.checkWidth(info.count, of: name)
        let columns: [Column] = info.map { row in
            Column(
                name: row[0].text ?? "", declaredType: row[1].text ?? "", isNotNull: row[2] != .integer(0),
                defaultText: row[3].text, isGenerated: row[4] != .integer(0))
        }
        self.columns = columns
        primaryKey = info.indices.filter { info[$0][5] != .integer(0) }.sorted {
            info[$0][5].integer ?? 0 < info[$1][5].integer ?? 0
        }

        let references: [[SQLValue]] = try pragma(
            "id, \"from\", \"table\", \"to\", on_delete, on_update", "foreign_key_list", of: name, order: "id, seq")
        foreignKeys = Dictionary(grouping: references) { $0[0].integer ?? 0 }.sorted { $0.key > $1.key }.map {
            _, rows in
            ForeignKey(
                columns: rows.compactMap { row in columns.firstIndex { $0.name == row[1].text } },
                parent: rows[0][2].text ?? "",
                parentColumns: rows.compactMap { $0[3].text }, onDelete: rows[0][4].text ?? "",
                onUpdate: rows[0][5].text ?? "")
        }

        let list: [[SQLValue]] = try pragma("name, \"unique\", partial, origin", "index_list", of: name, order: "name")
        indexes = try list.map { row in
            let keys: [[SQLValue]] = try pragma(
                "cid, \"desc\", coll, key", "index_xinfo", of: row[0].text ?? "", order: "seqno")
            return Index(
                name: row[0].text ?? "",
                keys: keys.filter { $0[3] == .integer(1) }.map { key in
                    (
                        key[0].integer.flatMap { $0 < 0 ? nil : Int($0) }, key[1] == .integer(1),
                        key[2].text?.uppercased() ?? ""
                    )
                }, isUnique: row[1] == .integer(1), isPartial: row[2] == .integer(1))
        }
        isNumbered = primaryKey.count == 1 && !list.contains { $0[3] == .text("pk") }

        let rowID: String? = ["rowid", "_rowid_", "oid"].first { alias in
            !columns.contains { $0.name.lowercased() == alias }
        }
        identity = (hasRowID ? rowID.map { [$0] } : nil) ?? primaryKey.map { columns[$0].name }
        if identity.isEmpty {
            throw ImportError("the table '\(name)' has no primary key, and its columns hide its rowid")
        }
    }

    static func checkWidth(_ count: Int, of table: String) throws(ImportError) {
        guard count > Limits.parameters else { return }
        throw ImportError("the table '\(table)' has \(count) columns, and the limit is \(Limits.parameters)")
    }

    /// The sets of columns that are unique in all rows, the primary key first.
    var uniqueKeys: [[Int]] {
        let all: [[Int]] = [primaryKey] + indexes.filter { $0.isUnique && !$0.isPartial }.compactMap(\.columns)
        var seen: Set<Set<Int>> = [[]]
        return all.filter { seen.insert(Set($0)).inserted }
    }

    func list(_ offsets: [Int]) -> String { "(\(offsets.map { columns[$0].name }.joined(separator: ", ")))" }

    /// A column of the row that a query calls `own`.
    func sql(_ offset: Int) -> SQL { "own.\(name: columns[offset].name)" }

    /// A query of every row in order. It gives all columns, then the identity, and then the further expressions.
    func query(adding further: [SQL] = []) -> SQL {
        let order: [SQL] = identity.map { "own.\(name: $0)" }
        return
            "SELECT \((columns.indices.map(sql) + order + further).joined()) FROM \(name: name) AS own ORDER BY \(order.joined())"
    }

    /// One of its values, for a message.
    func show(_ value: SQLValue) -> String { locate == nil ? value.shown : "a value" }

    /// A condition that finds the row on which a `query` stands.
    func label(of row: Statement) -> String {
        if let locate { return locate(row.integer(at: columns.count)) }
        let isKeyed: Bool = !primaryKey.isEmpty && primaryKey.allSatisfy { row[$0] != .null }
        let parts: [(name: String, offset: Int)] =
            isKeyed ? primaryKey.map { (columns[$0].name, $0) } : identity.enumerated().map { ($1, columns.count + $0) }
        return parts.map { "\($0.name) = \(row[$0.offset].shown)" }.joined(separator: " and ")
    }
}

extension String {
    /// SQLite compares names without regard to case, for ASCII letters only.
    package var sqliteKey: String {
        String(decoding: utf8.map { (0x41...0x5A).contains($0) ? $0 | 0x20 : $0 }, as: UTF8.self)
    }
}
