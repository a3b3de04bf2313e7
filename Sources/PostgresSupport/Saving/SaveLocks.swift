import SchemaPostgres

/// The first flight of a save, and what it finds out.
///
/// A list that has a limit or an order is locked by writing its owner's row in `_schemagen_lists`. Locking the owner itself
/// would not do: a `write` reads an earlier snapshot, and the server aborts it only for a row that has been written since.
final class SaveLocks {
    typealias Owners = (relationship: RelationshipMap, owners: [Int64])

    private(set) var keys: SavedKeys = SavedKeys()
    private(set) var deletedRows: [(entity: String, key: Int64)] = []
    /// Whose counts the deletes will lower.
    private(set) var losingMembers: [Owners] = []
    /// By the offset of an order in the change set, as much of its stored list as it needs.
    private(set) var storedLists: [Int: [ListPositions.Entry]] = [:]

    private let changes: ChangeSet
    private let map: StoreMap

    init(_ changes: ChangeSet, in map: StoreMap) {
        (self.changes, self.map) = (changes, map)
        for offset in stride(from: 0, to: changes.restoredKeys.count, by: 2) {
            keys.assign(changes.restoredKeys[offset + 1], to: changes.restoredKeys[offset])
        }
    }

    func commands(in transaction: ServerTransaction) -> [Command] {
        var commands: [Command] = transaction.drawing(changes.newKeys.count) { offset, key in
            self.keys.assign(key, to: self.changes.newKeys[offset])
        }
        let rows: [(table: Int, command: Command)] =
            changes.deletes.map { ($0.table.number, lock(deleted: $0)) }
            + changes.updates.map { ($0.entity.table.number, lock(edited: $0)) }
        commands += rows.sorted { $0.table < $1.table }.map(\.command)

        let owners: [Int64] = (changes.counted.flatMap(\.owners) + changes.orders.map(\.owner)).filter {
            !$0.isProvisional
        }
        if !owners.isEmpty { commands.append(Command(lockingLists("SELECT unnest(\(keys: owners)) AS owner"))) }
        for group in changes.deletes {
            commands += group.table.incoming.filter { $0.declaration.minCount > 0 }.map {
                lockLists($0, holding: group.keys)
            }
        }
        let stored: [Int] = changes.orders.indices.filter { !changes.orders[$0].owner.isProvisional }
        for offsets in Dictionary(grouping: stored, by: { changes.orders[$0].relationship.topic }).values {
            commands += readLists(at: offsets)
        }
        return commands
    }

    private func lock(deleted group: KeyGroup) -> Command {
        let columns: ServerSQL = group.table.isShared ? "t0._id, t0._entity" : "t0._id"
        return Command(
            KeyQueries(map).lock(group.keys, of: group.table, "FOR UPDATE", selecting: columns),
            read: { rows in
                guard self.changes.listsDeletedRows else { return }
                self.deletedRows += rows.indices.map {
                    ((group.table.isShared ? rows.text($0, 1) : nil) ?? group.table.name, rows.integer($0, 0))
                }
            })
    }

    /// Throws `conflict` unless the edited columns still hold what the context read.
    private func lock(edited updates: ChangeSet.Updates) -> Command {
        let properties: [Property] = updates.slots.map { updates.entity.properties[$0] }
        func write() -> ServerSQL {
            var selection = ColumnSelection(properties.map { map[$0] })
            selection.add("t0._id")
            return KeyQueries(map).lock(
                updates.keys, of: updates.entity.table, "FOR NO KEY UPDATE", selecting: selection.sql)
        }
        let shape = StoreMap.SaveShape(action: .lock, entity: updates.entity.name, slots: updates.slots)
        return Command(
            updates.keys.count > 1
                ? write() : map.saves.statement(for: shape, binding: updates.keys.map(Parameter.init), write: write),
            read: { rows in
                let places: [Int64: Int] = Dictionary(
                    uniqueKeysWithValues: rows.indices.map { (rows.integer($0, properties.count), $0) })
                for (offset, key) in updates.keys.enumerated() {
                    guard let row = places[key] else {
                        throw PersistenceError(deletedByAnotherWriter: properties[0], key: key)
                    }
                    for column in properties.indices
                    where rows.value(row, column) != updates.expected[offset * properties.count + column] {
                        throw PersistenceError(changedByAnotherWriter: properties[column], key: key)
                    }
                }
            })
    }

    private func lockLists(_ relationship: RelationshipMap, holding members: [Int64]) -> Command {
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        let owners: ServerSQL =
            "SELECT \(pairs.owner) AS owner FROM \(pairs.table) WHERE \(pairs.member) = ANY(\(keys: members))"
        return Command(lockingLists(owners), read: { self.losingMembers.append((relationship, $0.integers())) })
    }

    /// Gives the owners.
    private func lockingLists(_ owners: ServerSQL) -> ServerSQL {
        """
        INSERT INTO \(map.namespace.listLocks) AS l (owner) SELECT DISTINCT owner FROM (\(owners)) AS o WHERE owner IS NOT NULL ORDER BY 1 \
        ON CONFLICT (owner) DO UPDATE SET turns = l.turns + 1 RETURNING owner
        """
    }

    /// Reads a whole list if it is reordered or lacks some position, and otherwise only its last member.
    private func readLists(at offsets: [Int]) -> [Command] {
        let orders: [ChangeSet.Order] = offsets.map { changes.orders[$0] }
        let relationship: RelationshipMap = orders[0].relationship
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        guard let position = pairs.position?.name else { return [] }
        let list: ServerSQL = "FROM \(pairs.table) AS p WHERE p.\(pairs.owner) = o.key"
        func isSound(_ direction: ServerSQL) -> ServerSQL {
            "(SELECT p.\(position) BETWEEN -\(ListPositions.limit) AND \(ListPositions.limit) \(list) ORDER BY p.\(position) \(direction) LIMIT 1)"
        }
        let reordered: [Int64] = orders.filter { !$0.moved.isEmpty }.map(\.owner)
        let read = Command(
            """
            SELECT o.place - 1, m.* FROM unnest(\(keys: orders.map(\.owner)), \(keys: orders.map { $0.moved.isEmpty ? 0 : 1 })) \
            WITH ORDINALITY AS o(key, moves, place), LATERAL (SELECT p.\(pairs.member), p.\(position) \(list) \
            ORDER BY p.\(position) DESC NULLS LAST LIMIT CASE WHEN o.moves = 0 AND \(isSound("NULLS FIRST")) AND \(isSound("DESC NULLS LAST")) THEN 1 END) AS m
            """,
            read: { rows in
                for row in rows.indices {
                    self.storedLists[offsets[Int(rows.integer(row, 0))], default: []].append(
                        (rows.integer(row, 1), rows.bytes(row, 2)?.integer))
                }
            })
        guard !reordered.isEmpty else { return [read] }
        // A move writes only the rows of members, so nothing else would show that their owner is missing.
        let present = Command(
            KeyQueries(map).lock(reordered, of: relationship.table, "FOR KEY SHARE"),
            read: { rows in
                if let key = Set(reordered).subtracting(rows.integers()).first {
                    throw PersistenceError(deletedByAnotherWriter: relationship, key: key)
                }
            })
        return [present, read]
    }
}
