import SchemaIR
import SchemaStore

// Edits to a store of generated rows.
extension Connection {
    static let twinCount: Int = 6

    /// Deletes some objects of a generated store, and then those that are left with too few or too many links.
    package func prune(_ keys: [Int64], in layout: StoreLayout) throws {
        let checks: [RowCheck] = layout.index.schema.entities.flatMap { entity in
            entity.relationships.compactMap { layout.countCheck(of: Owned($0, owner: entity.name)) }
        }
        var pending: [Int64] = keys
        repeat {
            var next: [Int64] = []
            for table in layout.tables where !pending.isEmpty {
                for column in table.columns where column.role == .key || column.references != nil {
                    let rows: SQL = "WHERE \(name: column.name) IN \(keys: pending)"
                    if table.isJoin || column.role == .key {
                        try execute("DELETE FROM \(name: table.name) \(rows)")
                    } else if column.isRequired {
                        next += try self.rows("SELECT \(name: Column.key) FROM \(name: table.name) \(rows)").compactMap
                        { $0[0].integer }
                    } else {
                        try execute("UPDATE \(name: table.name) SET \(name: column.name) = NULL \(rows)")
                    }
                }
            }
            pending = try next + checks.flatMap { try rows($0.query) }.compactMap { $0[0].integer }
        } while !pending.isEmpty
    }

    /// The keys of the objects of some entities that share a table.
    func keys(of entities: [String], in layout: StoreLayout) throws -> [Int64] {
        guard let first = entities.first else { return [] }
        return try rows("\(layout.keys(of: entities, in: layout.table(of: first))) ORDER BY 1").compactMap {
            $0[0].integer
        }
    }

    /// Makes the first few objects of each entity as like the very first as the store's constraints allow. Text that must
    /// be unique differs only in case, or by a space.
    func makeTwins(
        of entities: [String], in layout: StoreLayout, sharing isShared: (_ entity: String, _ property: String) -> Bool
    ) throws {
        var models: [PropertyPath: SQLValue] = [:]
        for entity in entities {
            let table: SQL = .name(layout.table(of: entity))
            let keys: [Int64] = Array(try self.keys(of: [entity], in: layout).prefix(Connection.twinCount))
            let toOnes: [PropertyPath] = layout.index.relationships(of: entity)
                .filter { !$0.property.isToMany && layout.index.link(of: $0).kind == .manyToOne }.map(\.path)
            for path in layout.index.storedAttributes(of: entity).map(\.path) + toOnes where isShared(entity, path.name)
            {
                let column: SQL = .name(layout.column(of: path))
                let model: SQLValue =
                    try models[path]
                    ?? value(
                        "SELECT \(column) FROM \(table) WHERE \(name: Column.key) IN \(keys: keys) AND \(column) NOTNULL"
                    )
                models[path] = model
                let attribute: Attribute? = layout.index.attribute(at: path)
                let variants: [SQLValue] =
                    attribute?.type.scalar == .string
                    ? model.text.map { [.text($0.uppercased()), .text($0 + " ")] } ?? [] : []
                let valid: [SQLValue] = variants.filter { value in
                    attribute.flatMap { layout.index.problem(with: value, for: $0) } == nil
                }
                for key in keys where model != .null {
                    _ = try ([model] + valid).first { value in
                        try execute(
                            "UPDATE OR IGNORE \(table) SET \(column) = \(value) WHERE \(name: Column.key) = \(.integer(key))"
                        ) > 0
                    }
                }
            }
        }
    }

    /// Gives all but the first two twins texts that differ in the case, the form or the presence of an accent. SQL's own
    /// `lower` and `NOCASE` know only ASCII, so a repair that counts on them leaves these.
    func respellTwins(_ attribute: Owned<Attribute>, of entity: String, in layout: StoreLayout) throws {
        let (table, column): (SQL, SQL) = (.name(layout.table(of: entity)), .name(layout.column(of: attribute.path)))
        let twins: [Int64] = Array(try keys(of: [entity], in: layout).prefix(Connection.twinCount))
        let model: SQLValue = try value(
            "SELECT max(\(column)) FROM \(table) WHERE \(name: Column.key) IN \(keys: twins)")
        guard let stem = model.text?.dropLast() else { return }
        for (key, ending) in zip(twins.reversed(), ["é", "É", "e", "e\u{301}"]) {
            let value: SQLValue = .text(stem + ending)
            guard layout.index.problem(with: value, for: attribute.property) == nil else { continue }
            try execute(
                "UPDATE OR IGNORE \(table) SET \(column) = \(value) WHERE \(name: Column.key) = \(.integer(key))")
        }
    }
}
