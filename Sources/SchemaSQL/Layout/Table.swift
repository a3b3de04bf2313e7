import SchemaIR

/// A table of a store: the rows of one root entity and its descendants, or the pairs of one many-to-many.
package struct Table: Equatable, Sendable {
    package var name: String
    package var isJoin: Bool
    package var columns: [Column]
    package var indexes: [TableIndex]
    package var foldedKeys: [FoldedKey] = []

    /// All that makes the table in a new store.
    package var definitions: [SQL] { [definition()] + indexes.map(\.definition) + foldedKeys.map(\.trigger) }

    /// The CREATE TABLE statement, under another name if one is given.
    package func definition(named other: String? = nil) -> SQL {
        var parts: [SQL] = columns.map(\.definition)
        if isJoin { parts.append("PRIMARY KEY (\(name: Column.source), \(name: Column.target))") }
        return "CREATE TABLE \(name: other ?? name) (\(parts.joined())) STRICT\(raw: isJoin ? ", WITHOUT ROWID" : "")"
    }
}

package struct Column: Equatable, Sendable {
    package indirect enum Role: Equatable, Sendable {
        /// The row's identity. Keys are drawn from one sequence for the whole store, and never reused.
        case key
        /// The name of the row's entity, in a table that several entities share.
        case entity
        case attribute(Owned<Attribute>)
        /// The attribute's `FoldedKey`.
        case foldedKey(Owned<Attribute>)
        case toOne(Owned<Relationship>)
        /// A member's place in the given ordered to-many. Null sorts last.
        case position(Owned<Relationship>)
        /// One end of a pair in a join table.
        case end
    }

    package static let key: String = "_id"
    package static let entity: String = "_entity"
    /// The owner of a many-to-many's first side.
    package static let source: String = "source"
    package static let target: String = "target"
    /// SQLite's other names for the key, wherever no column has taken them.
    package static let rowIDAliases: Set<String> = ["ROWID", "OID", "_ROWID_"]

    package var name: String
    package var role: Role
    package var type: StorageClass
    /// Whether the column is NOT NULL. A subclass's columns never are.
    package var isRequired: Bool = false
    /// The DEFAULT literal. It lets a required column be added in place, and helps those who insert rows by hand.
    package var defaultLiteral: String?
    /// The table that a foreign key points at.
    package var references: String?

    package var holdsDecimals: Bool {
        if case .attribute(let attribute) = role { attribute.property.type.scalar == .decimal } else { false }
    }

    /// Whether the DEFAULT is a number such as 0.5. ADD COLUMN leaves the rows that exist without a value of their own,
    /// and in those the integrity check of SQLite 3.42 to 3.45.1 takes such a default for NULL.
    package var hasFractionalDefault: Bool { type == .real && defaultLiteral?.hasSuffix(".0") == false }

    package var definition: SQL {
        var sql: SQL = "\(name: name) \(raw: type.rawValue)"
        if role == .key { sql += " PRIMARY KEY AUTOINCREMENT" }
        if isRequired { sql += " NOT NULL" }
        if let defaultLiteral { sql += " DEFAULT \(raw: defaultLiteral)" }
        // The runtime carries out the delete rules, in any order. The key only guards, at the commit.
        if let references {
            sql += " REFERENCES \(name: references) (\(name: Column.key)) DEFERRABLE INITIALLY DEFERRED"
        }
        return sql
    }
}

package struct TableIndex: Hashable, Sendable {
    package var table: String
    /// The columns. Here a key's `property` is a column's name.
    package var keys: [SortKey]
    package var isUnique: Bool = false
    /// The entities whose rows a partial index covers, or none if it covers all.
    package var entities: [String] = []
    /// Whether it covers only the rows that lack a `FoldedKey`. Its columns are the key and the value.
    package var isPending: Bool = false

    package var coversAllRows: Bool { entities.isEmpty && !isPending }

    /// The name says all that the definition does. It holds a dot and a bracket, so that no table can have it.
    package var name: String {
        "\(table).\(isUnique ? "unique" : "index")(\(keys.map(\.spelling).joined(separator: ".")))"
            + entities.map { "." + $0 }.joined() + (isPending ? " pending" : "")
    }

    /// The WHERE condition of a partial index.
    package var condition: SQL? {
        // In a query, newer releases of SQLite drop `IS NOT NULL` from a NOT NULL column, and then cannot use the index.
        if isPending { return "\(name: keys[0].property) IS NULL AND typeof(\(name: keys[1].property)) <> 'null'" }
        return entities.isEmpty
            ? nil : "\(name: Column.entity) IN (\(entities.map { SQL.literal(.text($0)) }.joined()))"
    }

    package var definition: SQL {
        definition(named: name, on: keys.map { "\(name: $0.property)\(raw: $0.isDescending ? " DESC" : "")" })
    }

    func definition(named name: String, on columns: [SQL]) -> SQL {
        var sql: SQL =
            "CREATE \(raw: isUnique ? "UNIQUE " : "")INDEX \(name: name) ON \(name: table) (\(columns.joined()))"
        if let condition { sql += " WHERE \(condition)" }
        return sql
    }
}

/// Where the (owner, member) pairs of one side of a link are found.
package struct PairColumns: Equatable, Sendable {
    /// The distance between neighbouring positions when there is room to choose.
    package static let positionGap: Int64 = 1 << 20

    package var table: String
    package var isJoin: Bool
    /// The key of the object that has the relationship. For a to-one this is the row's own key.
    package var owner: String
    /// The key of the destination. For the to-many side of a foreign key this is the row's own key.
    package var member: String
    package var position: String?
}
