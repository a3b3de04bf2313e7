import SchemaIR
import SchemaStore

/// The statements by which a save writes rows and pairs.
struct RowWriter {
    /// One row of some updates, by its offset.
    private typealias Update = (of: ChangeSet.Updates, row: Int)

    private static let batchSize: Int = 48

    private let connection: Connection
    private let keys: SavedKeys

    init(_ connection: Connection, keys: SavedKeys) {
        self.connection = connection
        self.keys = keys
    }

    /// Many rows go in each statement, which spares SQLite from opening the table and its indexes for each. `OR FAIL` spares
    /// it from copying every page that such a statement changes: a failure rolls back the whole save anyway.
    func insert(_ all: [ChangeSet.Inserts]) throws {
        // `OR FAIL` would also overrule the `OR REPLACE` or `OR IGNORE` in an app's own trigger.
        let mayBatch: Bool =
            try all.contains { $0.keys.count >= RowWriter.batchSize }
            && connection.value(
                "SELECT 1 FROM main.sqlite_schema WHERE type = 'trigger' AND name NOT GLOB \(.text(FoldedKey.triggerPattern))"
            ) == .null
        for inserts in all {
            let most: Int =
                connection.variableLimit / (1 + inserts.entity.cells.count + inserts.entity.foldedCells.count)
            try insert(inserts, inBatchesOf: mayBatch ? max(1, min(RowWriter.batchSize, most)) : 1)
        }
    }

    private func insert(_ inserts: ChangeSet.Inserts, inBatchesOf batchSize: Int) throws {
        let entity: EntityMap = inserts.entity
        let cells: UnsafeBufferPointer<Cell> = entity.cells
        let foldedCells: [Int] = entity.foldedCells
        var (row, value): (Int, Int) = (0, 0)
        for size in [batchSize, 1] where inserts.keys.count - row >= size {
            let verb: SQL = size == 1 ? "INSERT" : "INSERT OR FAIL"
            let sql: SQL = "\(verb) INTO \(entity.table.quotedName) \(entity.insertion(after: ["_id"], rows: size))"
            let statement: Statement = try connection.statement(sql.text)
            while inserts.keys.count - row >= size {
                var offset: Int = 0
                for _ in 0..<size {
                    try statement.bind(.integer(keys[inserts.keys[row]]), at: offset)
                    for cell in cells {
                        offset &+= 1
                        try statement.bind(saved(inserts.values[value], isLink: cell.shape == .link), at: offset)
                        value &+= 1
                    }
                    for cell in foldedCells {
                        offset &+= 1
                        try statement.bind(
                            entity.attributes[cell].indexedValue(for: inserts.values[value - cells.count + cell]),
                            at: offset)
                    }
                    (offset, row) = (offset &+ 1, row &+ 1)
                }
                try statement.run()
            }
        }
    }

    /// Writes the edited columns of each row, and throws `conflict` unless they still hold what was expected.
    func update(_ all: [ChangeSet.Updates]) throws {
        var waiting: [Update] = []
        for updates in all { try update(updates, rows: updates.keys.indices, postponing: &waiting) }
        // A row that waits for another to give up a unique value usually finds it free the second time.
        var circular: [Update] = []
        for (updates, row) in waiting { try update(updates, rows: row..<row + 1, postponing: &circular) }
        try exchange(circular)
    }

    func write(_ pairs: ChangeSet.Pairs) throws {
        let table = SQL.name(pairs.relationship.pairs.table)
        for offset in stride(from: 0, to: pairs.removed.count, by: 2) {
            try connection.execute(
                """
                DELETE FROM \(table) WHERE source = \(.integer(pairs.removed[offset])) \
                AND target = \(.integer(pairs.removed[offset + 1]))
                """)
        }
        guard !pairs.added.isEmpty else { return }
        // Without a WHERE, the parser would take ON for the start of a join's condition.
        try connection.execute(
            """
            INSERT INTO \(table) (source, target) SELECT value, next FROM \(keys: pairs.added.map { keys[$0] }) \
            WHERE rowid % 2 = 0 ON CONFLICT DO NOTHING
            """)
    }

    func delete(_ group: KeyGroup) throws {
        for relationship in group.table.outgoing where relationship.writesPairs {
            try connection.execute("DELETE FROM \(name: relationship.pairs.table) WHERE source IN \(keys: group.keys)")
        }
        for relationship in group.table.incoming where relationship.writesPairs {
            try connection.execute("DELETE FROM \(name: relationship.pairs.table) WHERE target IN \(keys: group.keys)")
        }
        try connection.execute("DELETE FROM \(group.table.quotedName) WHERE _id IN \(keys: group.keys)")
    }

    @inline(__always)
    private func saved(_ value: SQLValue, isLink: Bool) -> SQLValue {
        if isLink, case .integer(let key) = value { .integer(keys[key]) } else { value }
    }

    private func update(_ updates: ChangeSet.Updates, rows: Range<Int>, postponing waiting: inout [Update]) throws {
        let properties: [Property] = updates.slots.map { updates.entity.properties[$0] }
        let isLink: [Bool] = properties.map { $0 is RelationshipMap }
        let folded: [Int] = properties.indices.filter { properties[$0].ignoring != nil }
        let columns: [SQL] = properties.map(\.column) + folded.map { properties[$0].indexedColumn }
        let sql: SQL = """
            UPDATE \(updates.entity.table.quotedName) SET \(columns.map { "\($0) = ?" }.joined()) \
            WHERE _id = ? AND \(properties.map { "+\($0.column) IS ?" }[...].balanced("AND"))
            """
        let statement: Statement = try connection.statement(sql.text)
        let count: Int = properties.count
        for row in rows {
            for offset in 0..<count {
                try statement.bind(saved(updates.values[row * count + offset], isLink: isLink[offset]), at: offset)
                try statement.bind(updates.expected[row * count + offset], at: columns.count + 1 + offset)
            }
            for (place, offset) in folded.enumerated() {
                try statement.bind(
                    properties[offset].indexedValue(for: updates.values[row * count + offset]), at: count + place)
            }
            try statement.bind(.integer(updates.keys[row]), at: columns.count)
            do { try statement.run() } catch let error as StoreError where error.isUniqueViolation {
                waiting.append((updates, row))
                continue
            }
            if connection.changedRows == 0 { throw try conflict(in: (updates, row), over: properties) }
            for offset in folded { try restoreKey(of: properties[offset], in: updates.keys[row]) }
        }
    }

    /// An edit of case or accents alone leaves the key as it is, so the trigger takes it for another program's.
    private func restoreKey(of attribute: Property, in row: Int64) throws {
        guard let key = attribute.ignoring?.key(of: attribute.column) else { return }
        try connection.execute(
            """
            UPDATE \(attribute.table.quotedName) SET \(attribute.indexedColumn) = \(key) \
            WHERE _id = \(.integer(row)) AND \(attribute.indexedColumn) IS NULL AND \(attribute.column) IS NOT NULL
            """)
    }

    private func conflict(in update: Update, over properties: [Property]) throws -> PersistenceError {
        let key: Int64 = update.of.keys[update.row]
        let query: SQL = update.of.entity.table.rows([key], selecting: properties.map { "t0.\($0.column)" }.joined())
        guard let stored = try connection.rows(query).first else {
            return PersistenceError(deletedByAnotherWriter: properties[0], key: key)
        }
        let changed: Int? = stored.indices.first { stored[$0] != update.of.expected[update.row * stored.count + $0] }
        return PersistenceError(changedByAnotherWriter: properties[changed ?? 0], key: key)
    }

    /// Writes rows whose unique values are changing places. SQLite checks after each row, so they all leave the
    /// table before any comes back. Foreign keys are deferred, and have no actions to fire. `RETURNING *` also carries the columns
    /// that only a newer release knows.
    private func exchange(_ all: [Update]) throws {
        var inserts: [SQL] = []
        for (updates, row) in all {
            let table: SQL = updates.entity.table.quotedName
            var edits: [String: SQLValue] = [:]
            for (offset, slot) in updates.slots.enumerated() {
                let property: Property = updates.entity.properties[slot]
                let value: SQLValue = saved(
                    updates.values[row * updates.slots.count + offset], isLink: property is RelationshipMap)
                edits[property.columnName] = value
                edits[property.indexedColumnName] = property.indexedValue(for: value)
            }
            try connection.forEachRow("DELETE FROM \(table) WHERE _id = \(.integer(updates.keys[row])) RETURNING *") {
                old in
                let names: [String] = old.columnNames
                let values: [SQL] = names.indices.map { "\(edits[names[$0]] ?? old[$0])" }
                inserts.append("INSERT INTO \(table) (\(names.map(SQL.name).joined())) VALUES (\(values.joined()))")
            }
        }
        for insert in inserts { try connection.execute(insert) }
    }
}

extension StoreError {
    /// Names the unique constraint that SQLite reports by its columns.
    func explainingDuplicate(in mapping: SchemaMapping) -> PersistenceError {
        func isBroken(_ properties: [Property]) -> Bool {
            [properties.map(\.columnName), properties.map(\.indexedColumnName)].contains { columns in
                message.hasSuffix(": " + columns.map { "\(properties[0].table.name).\($0)" }.joined(separator: ", "))
            }
        }
        for entity in mapping.entities {
            for (owner, properties) in entity.uniques where isBroken(properties) {
                return PersistenceError(duplicate: properties, of: owner)
            }
        }
        if let relationship = mapping.relationships.first(where: { !$0.isToMany && isBroken([$0]) }) {
            return PersistenceError(destinationTaken: relationship)
        }
        return PersistenceError(.uniqueViolation, message, rule: "unique")
    }
}
