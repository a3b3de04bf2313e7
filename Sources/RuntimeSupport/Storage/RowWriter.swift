import SchemaIR
import SchemaStore

/// The statements by which a save writes rows and pairs.
struct RowWriter {
    let connection: Connection
    /// The last UPDATE, since a loop tends to change the same columns of many rows.
    private var lastUpdate: (entity: EntityMap, slots: [Int], statement: Statement)?

    init(_ connection: Connection) { self.connection = connection }

    func highestKey() throws -> Int64 { try StoreMetadata(connection).highestKey() }

    func countSave() throws { try connection.execute("UPDATE _schemagen SET value = value + 1 WHERE key = 'revision'") }

    /// Inserts rows of one entity.
    @inline(__always)
    func insert(_ nodes: [Node], of entity: EntityMap, key: (Node) -> Int64, link: (Node, Side) -> SQLValue) throws {
        try write(count: nodes.count, width: 1 + entity.attributes.count + entity.toOnes.count) { rows in
            "INSERT INTO \(name: entity.table.name) \(entity.insertion(after: ["_id"], rows: rows))"
        } bind: { row, statement, start in
            let node: Node = nodes[row]
            var offset: Int = start
            try statement.bind(.integer(key(node)), at: offset)
            for attribute in entity.attributes {
                offset &+= 1
                try statement.bind(node.values[attribute.slot], at: offset)
            }
            for side in entity.toOnes {
                offset &+= 1
                try statement.bind(link(node, side), at: offset)
            }
        }
    }

    /// Inserts the pairs that the join table lacks.
    func insert(_ pairs: [(source: Int64, target: Int64)], into side: Side) throws {
        try write(count: pairs.count, width: 2) { rows in
            """
            INSERT INTO \(name: side.pairs.table) (source, target) \
            VALUES \(repeatElement("(?, ?)" as SQL, count: rows).joined()) ON CONFLICT DO NOTHING
            """
        } bind: { row, statement, start in
            try statement.bind(.integer(pairs[row].source), at: start)
            try statement.bind(.integer(pairs[row].target), at: start + 1)
        }
    }

    /// Writes several rows with each statement, which spares SQLite from opening the table and its indexes for each.
    @inline(__always)
    private func write(count: Int, width: Int, sql: (Int) -> SQL, bind: (Int, Statement, Int) throws -> Void) throws {
        var row: Int = 0
        for size in [max(1, min(64, connection.variableLimit / width)), 1] where count - row >= size {
            let statement: Statement = try connection.statement(sql(size).text)
            while count - row >= size {
                for offset in 0..<size { try bind(row + offset, statement, offset * width) }
                try statement.run()
                row += size
            }
        }
    }

    /// Writes a node's edited columns if they still hold what it read, and says whether they did.
    @inline(__always)
    mutating func update(_ node: Node, value: (Int) -> SQLValue) throws -> Bool {
        let count: Int = node.originals.count
        if lastUpdate?.entity !== node.entity
            || lastUpdate?.slots.elementsEqual(node.originals.lazy.map(\.slot)) != true
        {
            let properties: [Property] = node.originals.map { node.entity.properties[$0.slot] }
            let sql: SQL = """
                UPDATE \(name: node.entity.table.name) SET \(properties.map { "\($0.column) = ?" }.joined()) \
                WHERE _id = ? AND \(properties.map { "+\($0.column) IS ?" }.joined(" AND "))
                """
            lastUpdate = (node.entity, properties.map(\.slot), try connection.statement(sql.text))
        }
        guard let statement = lastUpdate?.statement else { return false }
        for (offset, original) in node.originals.enumerated() {
            try statement.bind(value(original.slot), at: offset)
            try statement.bind(original.value, at: count + 1 + offset)
        }
        try statement.bind(.integer(node.key), at: count)
        try statement.run()
        return connection.changedRows > 0
    }

    /// Writes rows whose unique values are changing places. SQLite checks after each row, so they all leave the
    /// table before any comes back. Foreign keys are deferred, and have no actions to fire.
    func exchange(_ nodes: [Node], value: (Node, Int) -> SQLValue) throws {
        var inserts: [SQL] = []
        for node in nodes {
            let table: SQL = .name(node.entity.table.name)
            try connection.forEachRow("DELETE FROM \(table) WHERE _id = \(.integer(node.key)) RETURNING *") { row in
                let names: [SQL] = row.columnNames.map(SQL.name)
                let values: [SQL] = names.enumerated().map { offset, name in
                    let edit: Node.Original? = node.originals.first { node.entity.properties[$0.slot].column == name }
                    return "\(edit.map { value(node, $0.slot) } ?? row[offset])"
                }
                inserts.append("INSERT INTO \(table) (\(names.joined())) VALUES (\(values.joined()))")
            }
        }
        for insert in inserts { try connection.execute(insert) }
    }

    /// The stored row in the order of the table's `columnNames`, or nil if it is gone.
    func row(_ key: Int64, of table: TableMap) throws -> [SQLValue]? { try connection.rows(table.rows([key])).first }

    func delete(_ group: KeyGroup) throws {
        for side in group.table.outgoing where side.writesPairs {
            try connection.execute("DELETE FROM \(name: side.pairs.table) WHERE source IN \(keys: group.keys)")
        }
        for side in group.table.incoming where side.writesPairs {
            try connection.execute("DELETE FROM \(name: side.pairs.table) WHERE target IN \(keys: group.keys)")
        }
        try connection.execute("DELETE FROM \(name: group.table.name) WHERE _id IN \(keys: group.keys)")
    }

    func delete(_ members: Set<Int64>, from side: Side, of owner: Int64) throws {
        try connection.execute(
            "DELETE FROM \(name: side.pairs.table) WHERE source = \(.integer(owner)) AND target IN \(keys: Array(members))"
        )
    }

    /// Empties a to-one wherever it points at one of the keys.
    func nullify(_ side: Side, pointingAt keys: [Int64]) throws {
        try connection.execute(
            "UPDATE \(name: side.pairs.table) SET \(side.column) = NULL WHERE \(side.column) IN \(keys: keys)")
    }

    /// Names the constraint that SQLite reports by its columns.
    static func explainDuplicate(_ error: StoreError, in mapping: SchemaMapping) -> PersistenceError {
        func isBroken(_ properties: [Property]) -> Bool {
            let columns: [String] = properties.map { "\($0.owner.table.name).\(mapping.layout.column(of: $0.path))" }
            return error.message.hasSuffix(": " + columns.joined(separator: ", "))
        }
        if let (owner, properties) = mapping.entities.lazy.flatMap(\.uniques).first(where: { isBroken($0.properties) })
        {
            let names: String = properties.map(\.path.name).joined(separator: ", ")
            return PersistenceError(
                .uniqueViolation,
                "\(owner.name).\(properties.count > 1 ? "(\(names))" : names) is unique, and two objects have the same value",
                entity: owner.name, property: names, rule: "unique")
        }
        if let side = mapping.sides.first(where: { !$0.isToMany && isBroken([$0]) }) {
            return PersistenceError(.conflict, at: side, "was given a destination that another writer has taken")
        }
        return PersistenceError(.uniqueViolation, error.message, rule: "unique")
    }
}
