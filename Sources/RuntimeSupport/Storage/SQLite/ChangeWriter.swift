import SchemaStore

/// Writes one change set inside a transaction, in an order that SQLite's row-by-row checks accept, and then checks the
/// rules that SQLite does not know.
final class ChangeWriter {
    private(set) var keys: SavedKeys = SavedKeys()
    private(set) var deletedRows: [(entity: String, key: Int64)] = []
    /// The last key that it has given out.
    private(set) var highestKey: Int64?
    private var changes: ChangeSet = ChangeSet()
    private let connection: Connection

    init(_ pooled: PooledConnection) { connection = pooled.connection }

    /// New rows get keys above `reserved`, and above all that the store has had.
    func write(_ changes: ChangeSet, above reserved: Int64) throws {
        self.changes = changes
        try assignKeys(above: reserved)
        if changes.listsDeletedRows { try listDeletedRows() }
        let counted: [(relationship: RelationshipMap, owners: [Int64])] = try ownersLosingDeletedMembers()
        for order in changes.orders where !order.owner.isProvisional { try prepare(order) }
        let rows = RowWriter(connection, keys: keys)
        // Deletes come first and inserts last, so that a unique value may pass from one row to another.
        for group in changes.deletes.reversed() { try rows.delete(group) }
        try rows.update(changes.updates)
        for stamps in changes.stamps { try write(stamps) }
        try rows.insert(changes.inserts)
        for group in changes.deletes { try releaseLinks(to: group) }
        for pairs in changes.pairs { try rows.write(pairs) }
        for order in changes.orders { try write(order) }
        try checkOneToOnes()
        for (relationship, owners) in changes.counted + counted { try checkCounts(relationship, of: saved(owners)) }
    }

    /// Call it before `write`, while the store still shows who holds the rows that are about to go or to sort otherwise.
    func summary(of changes: ChangeSet) throws -> SaveSummary {
        try SaveSummary(changes) { relationship, members, add in
            try connection.forEachRow(relationship.links(at: .member, members)) {
                if !add($0.integer(at: 0)) { $0.finish() }
            }
        }
    }

    /// After a foreign key has failed the commit, finds a new link to a row that is missing.
    func explainMissingRow() throws -> PersistenceError {
        var links: [(relationship: RelationshipMap, members: [Int64])] = []
        for updates in changes.updates { links += updates.entity.links(in: updates.values, of: updates.slots) }
        for inserts in changes.inserts { links += inserts.entity.links(in: inserts.values) }
        for pairs in changes.pairs {
            for (offset, relationship) in [pairs.relationship.inverse, pairs.relationship].enumerated() {
                guard let relationship else { continue }
                links.append((relationship, pairs.added.every(2, from: offset)))
            }
        }
        for (relationship, members) in links {
            let stored: [Int64] = members.filter { !$0.isProvisional }
            guard try connection.rows(relationship.destination.table.kinds(stored)).count < stored.count else {
                continue
            }
            return PersistenceError(destinationDeleted: relationship)
        }
        return PersistenceError(.conflict, "another writer deleted an object that this save links")
    }

    private func saved(_ keys: [Int64]) -> [Int64] { keys.map { self.keys[$0] } }

    private func assignKeys(above reserved: Int64) throws {
        for offset in stride(from: 0, to: changes.restoredKeys.count, by: 2) {
            keys.assign(changes.restoredKeys[offset + 1], to: changes.restoredKeys[offset])
        }
        guard !changes.newKeys.isEmpty else { return }
        var last: Int64 = max(reserved, try StoreMetadata(connection).highestKey())
        guard last < .firstProvisionalKey - 1 - Int64(changes.newKeys.count) else {
            throw PersistenceError(.invalidStoredValue, "another program has used up the store's range of _id values")
        }
        for provisional in changes.newKeys {
            last += 1
            keys.assign(last, to: provisional)
        }
        highestKey = last
        if !changes.inserts.contains(where: { $0.keys.last == changes.newKeys.last }) {
            try StoreMetadata(connection).set(.retiredKey, to: .integer(last))
        }
    }

    private func write(_ stamps: ChangeSet.Stamps) throws {
        let owner: EntityMap = stamps.attribute.owner
        try connection.execute(
            """
            UPDATE \(owner.table.quotedName) AS t0 SET \(stamps.attribute.column) = \(.real(changes.time)) \
            WHERE _id IN \(keys: stamps.keys) AND +(\(owner.kindTest(on: "t0") ?? "1"))
            """)
    }

    private func listDeletedRows() throws {
        for group in changes.deletes {
            try connection.forEachRow(group.table.kinds(group.keys)) {
                deletedRows.append(($0[1].text ?? "", $0.integer(at: 0)))
            }
        }
    }

    /// Whose counts the deletes will lower. The store can only tell before they are written.
    private func ownersLosingDeletedMembers() throws -> [(relationship: RelationshipMap, owners: [Int64])] {
        var result: [(relationship: RelationshipMap, owners: [Int64])] = []
        for group in changes.deletes {
            for relationship in group.table.incoming where relationship.declaration.minCount > 0 {
                var owners: Set<Int64> = []
                try connection.forEachRow(relationship.links(at: .member, group.keys)) {
                    owners.insert($0.integer(at: 0))
                }
                result.append((relationship, Array(owners)))
            }
        }
        return result
    }

    private func prepare(_ order: ChangeSet.Order) throws {
        // A move writes only the rows of members, so nothing else would show that their owner is missing.
        if !order.moved.isEmpty, try connection.rows(order.relationship.owner.table.kinds([order.owner])).isEmpty {
            throw PersistenceError(deletedByAnotherWriter: order.relationship, key: order.owner)
        }
        try PositionWriter(order.relationship, of: order.owner, on: connection).normalize()
    }

    private func write(_ order: ChangeSet.Order) throws {
        let positions = PositionWriter(order.relationship, of: keys[order.owner], on: connection)
        // A new join row has no position, but a member's own row still has the one from its last list.
        if !order.relationship.pairs.isJoin { try positions.clear(order.added.filter { !$0.isProvisional }) }
        if order.moved.isEmpty { return try positions.append(saved(order.added)) }
        try positions.clear(saved(order.moved))
        try positions.place(Set(order.moved), in: order.members, savedAs: keys)
    }

    /// Deals with the surviving rows that point at deleted ones. Cascade and deny have left none.
    private func releaseLinks(to group: KeyGroup) throws {
        for relationship in group.table.incoming where !relationship.isToMany {
            if relationship.outlastsDestination {
                try connection.forEachRow(relationship.links(at: .member, group.keys)) { _ in
                    throw PersistenceError(dangling: relationship)
                }
            } else if relationship.isNullified {
                let column: SQL = relationship.column
                try connection.execute(
                    "UPDATE \(name: relationship.pairs.table) SET \(column) = NULL WHERE \(column) IN \(keys: group.keys)"
                )
            }
        }
    }

    /// Each end of a one-to-one has a column. If the two were read at different times, an edit may have reached only one.
    private func checkOneToOnes() throws {
        for updates in changes.updates {
            for relationship in updates.entity.toOnes where updates.slots.contains(relationship.slot) {
                guard let inverse = relationship.inverse, !inverse.isToMany else { continue }
                try connection.forEachRow(relationship.unmirrored(by: inverse, among: updates.keys)) { _ in
                    throw PersistenceError(.conflict, at: relationship, "was changed by another writer")
                }
            }
        }
    }

    private func checkCounts(_ relationship: RelationshipMap, of owners: [Int64]) throws {
        guard !owners.isEmpty,
            let count = try connection.value(relationship.brokenCount(among: owners.sorted(byRanks: owners))).integer
        else { return }
        throw PersistenceError(count: Int(count), breaking: relationship)
    }
}
