/// A table of a layout, as a server has it.
package struct ServerTable: Sendable {
    /// A constraint or an index.
    package struct Part: Equatable, Sendable {
        package enum Kind: Equatable, Sendable {
            case primaryKey
            /// It names the table that it points at, as the layout does.
            case foreignKey(String)
            case unique(TableIndex)
            case index
        }

        package let kind: Kind
        /// The server's name for it.
        package let name: String
        /// As the layout names them.
        package let columns: [String]
        /// What follows `ADD CONSTRAINT name`, or `CREATE INDEX name ON table`.
        let definition: ServerSQL

        package var isUnique: Bool { if case .unique = kind { true } else { false } }
    }

    /// The most bytes that one row may put in an index. The server's own limit depends on how well they compress.
    package static let indexedByteLimit: Int = 2600
    package static let overflowExplanation: String =
        "is too long for its index, which on PostgreSQL holds 2,600 bytes of a row"

    package let source: Table
    /// With its namespace.
    package let name: ServerSQL
    package let columns: [ServerColumn]
    package private(set) var parts: [Part] = []
    private let namespace: Namespace
    private let places: [String: Int]

    init(_ table: Table, in namespace: Namespace) {
        (source, self.namespace, name) = (table, namespace, namespace[serverName(table.name)])
        columns = table.columns.map(ServerColumn.init)
        places = table.columns.map(\.name).places

        let key: [String] = table.isJoin ? [Column.source, Column.target] : [Column.key]
        // Indexes share their names with tables. The brackets keep it from the join table of a relationship named `key`.
        add(.primaryKey, "\(table.name).key()", key, "PRIMARY KEY (\(key.map { self[$0].name }.joined()))")
        for index in table.indexes where !index.isPending { add(index) }
        for column in columns {
            guard let target = column.source.references else { continue }
            // The runtime carries out the delete rules, in any order. The key only guards, at the commit.
            add(
                .foreignKey(target), "\(table.name).link(\(column.source.name))", [column.source.name],
                "FOREIGN KEY (\(column.name)) REFERENCES \(namespace[serverName(target)]) (_id) DEFERRABLE INITIALLY DEFERRED"
            )
        }
    }

    /// A column by its name in the layout.
    package subscript(column: String) -> ServerColumn { columns[places[column] ?? 0] }

    /// The columns that a writer gives values to.
    package var writtenColumns: [ServerColumn] { columns.filter { !$0.isGenerated } }

    /// The table alone, without its parts.
    func definition() throws -> ServerSQL {
        let definitions: [ServerSQL] = try columns.flatMap {
            $0.definitions(
                in: source, of: namespace, isRequired: $0.source.isRequired, defaults: try $0.defaults(in: namespace))
        }
        return "CREATE TABLE \(name) (\(definitions.joined()))"
    }

    func creation(of part: Part, concurrently: Bool = false) -> ServerSQL {
        part.kind == .index
            ? "CREATE INDEX \(concurrently ? "CONCURRENTLY " : "")\(name: part.name) ON \(name) \(part.definition)"
            : "ALTER TABLE \(name) ADD CONSTRAINT \(name: part.name) \(part.definition)"
    }

    /// Inserts rows, given an array for each of some columns.
    package func insertion(of values: [ValueArray], into columns: [ServerColumn]) -> ServerSQL {
        "INSERT INTO \(name) (\(columns.flatMap(\.parts).joined())) \(values.rows)"
    }

    /// The first index that a row would be too long for. `value` gives what the row has in a column that is not generated.
    package func overflowedIndex(_ value: (String) -> SQLValue?) -> Part? {
        func length(of column: String) -> Int {
            if let key = source.foldedKeys.first(where: { $0.column == column }) {
                return value(key.value)?.text?.folded(key.folding).utf8.count ?? 0
            }
            return value(column)?.byteCount ?? 0
        }
        return parts.first { $0.columns.reduce(0) { $0 + length(of: $1) } > ServerTable.indexedByteLimit }
    }

    /// The columns whose values may be too long for an index that holds them, or their folded keys.
    package var boundedColumns: Set<String> {
        let indexed: Set<String> = Set(parts.flatMap(\.columns))
        let long: [ServerColumn] = columns.filter { $0.attribute != nil && [.text, .data].contains($0.type) }
        return Set(
            long.map(\.source.name).filter { indexed.contains($0) || indexed.contains(FoldedKey.column(for: $0)) })
    }

    private mutating func add(_ kind: Part.Kind, _ name: String, _ columns: [String], _ definition: ServerSQL) {
        parts.append(Part(kind: kind, name: serverName(name), columns: columns, definition: definition))
    }

    private mutating func add(_ index: TableIndex) {
        let names: [String] = index.keys.map(\.property)
        let all: [ServerSQL] = names.flatMap { self[$0].parts }
        guard index.isUnique else {
            // Nil sorts first, and ties come in the order of arrival.
            let keys: [ServerSQL] = index.keys.flatMap { key in
                let column: ServerColumn = self[key.property]
                return ServerTable.ordering(
                    column.parts, isDescending: key.isDescending, mayBeNil: !column.source.isRequired)
            }
            return add(.index, index.name, names, "(\((source.isJoin ? keys : keys + ["_id"]).joined()))")
        }
        // Only a constraint that can be deferred lets two rows swap their values.
        let definition: ServerSQL =
            index.entities.isEmpty
            ? "UNIQUE (\(all.joined())) DEFERRABLE"
            : "EXCLUDE USING btree (\(all.map { "\($0) WITH =" }.joined())) WHERE (_entity IN (\(names: index.entities))) DEFERRABLE"
        add(.unique(index), index.name, names, definition)
    }

    /// The terms of an ORDER BY or an index for one value. An index serves an order only if both place nulls alike.
    package static func ordering(_ parts: [ServerSQL], isDescending: Bool, mayBeNil: Bool) -> [ServerSQL] {
        let direction: ServerSQL = isDescending ? " DESC" : ""
        let nulls: ServerSQL = !mayBeNil ? "" : isDescending ? " NULLS LAST" : " NULLS FIRST"
        return parts.indices.map { "\(parts[$0])\(direction)\($0 == 0 ? nulls : "")" }
    }
}

extension SQLValue {
    /// The length of a text or of data.
    package var byteCount: Int { if case .blob(let bytes) = self { bytes.count } else { text?.utf8.count ?? 0 } }
}

extension ServerSQL {
    /// Text constants, to follow IN.
    package mutating func appendInterpolation(names: [String]) {
        appendInterpolation(names.isEmpty ? "NULL" : names.map { "\(text: $0)" }.joined())
    }
}
