import SchemaIR
import SchemaStore

/// All that a store holds, by the names of its schema and not by those of its tables.
package struct StoreContents: Equatable {
    package struct Object: Equatable {
        package var entity: String
        package var values: [String: SQLValue] = [:]
        /// The keys of each relationship's destinations, in its order. An empty one is left out.
        package var links: [String: [Int64]] = [:]
    }

    /// The objects under their keys.
    package private(set) var objects: [Int64: Object] = [:]

    package init(of connection: Connection, layout: StoreLayout) throws {
        try connection.addMigrationFunctions()
        let index: SchemaIndex = layout.index
        for table in layout.tables where !table.isJoin {
            let isShared: Bool = index.hasChildren(table.name)
            let columns: SQL = table.columns.map { SQL.name($0.name) }.joined()
            var lineages: [String: Set<String>] = [:]
            for entity in index.family(of: table.name) {
                lineages[entity.name] = Set(index.lineage(of: entity.name).map(\.name))
            }
            for row in try connection.rows("SELECT \(columns) FROM \(name: table.name)") {
                var object: Object = Object(entity: isShared ? row[1].text ?? "" : table.name)
                for (column, value) in zip(table.columns, row) {
                    guard case .attribute(let attribute) = column.role,
                        lineages[object.entity]?.contains(attribute.owner) == true
                    else { continue }
                    object.values[attribute.property.name] = value
                }
                objects[row[0].integer ?? 0] = object
            }
        }
        for entity in index.schema.entities {
            for side in entity.relationships {
                var order: SQL = "position IS NULL, position, member"
                if case .sorted(let keys) = side.order {
                    order = layout.ordering(keys, ofMembersOf: side.destination, key: "pair.member")
                }
                let pairs: SQL = layout.pairQuery(of: Owned(side, owner: entity.name))
                try connection.forEachRow("SELECT owner, member FROM (\(pairs)) AS pair ORDER BY \(order)") { row in
                    objects[row.integer(at: 0)]?.links[side.name, default: []].append(row.integer(at: 1))
                }
            }
        }
    }
}

extension StoreLayout {
    /// Says which rules of the schema a store's rows break, with a row for each.
    package func invalidRows(in connection: Connection) throws -> [String] {
        try index.schema.entities.flatMap(checks(of:)).compactMap { check in
            try connection.rows(foundBy: check, limit: 1).first.map { row in
                "\(row.dropFirst().first?.text ?? check.problem), in row \(row[0].integer ?? 0)"
            }
        }
    }
}
