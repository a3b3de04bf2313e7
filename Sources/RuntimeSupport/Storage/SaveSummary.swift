/// Which rows and lists one save changed, without their values. With it, another context reads again only those.
package final class SaveSummary: @unchecked Sendable {
    private(set) var scope: SaveScope = SaveScope()
    private(set) var updates: [ChangeSet.Updates] = []
    private(set) var deletes: [KeyGroup]
    /// The stored owners whose lists gained, lost or moved a member. A key may come twice.
    private(set) var lists: [(relationship: RelationshipMap, owners: [Int64])] = []
    /// How many rows, pairs and holders there are.
    private(set) var size: Int
    /// Whether an undo has brought back deleted rows.
    private(set) var restoresRows: Bool

    /// Past this size, only `scope` is filled in. Reading everything again then costs about as much as the save did.
    static let sizeLimit: Int = 20_000

    /// `holders` are the owners whose relationships held a row that is deleted, or whose sort key changes.
    init(_ changes: ChangeSet, holders: [(relationship: RelationshipMap, owners: [Int64])]) {
        size = holders.reduce(changes.rowCount + changes.orders.count) { $0 + $1.owners.count }
        let isDetailed: Bool = size <= SaveSummary.sizeLimit
        deletes = isDetailed ? changes.deletes : []
        restoresRows = !changes.restoredKeys.isEmpty
        for group in changes.deletes { scope.add(group.table) }
        for inserts in changes.inserts {
            scope.add(inserts.entity.table)
            if isDetailed { addOwners(in: inserts.entity.links(in: inserts.values)) }
        }
        for rows in changes.updates + changes.stamps.map(\.rows) where !rows.keys.isEmpty {
            for slot in rows.slots { scope.add(rows.entity.table, rows.entity.properties[slot]) }
            guard isDetailed else { continue }
            updates.append(ChangeSet.Updates(entity: rows.entity, slots: rows.slots, keys: rows.keys))
            addOwners(in: rows.entity.links(in: rows.values + rows.expected, of: rows.slots))
        }
        for pairs in changes.pairs {
            scope.add(pairs.relationship.owner.table, pairs.relationship)
            scope.add(pairs.relationship.destination.table, pairs.relationship)
            guard isDetailed else { continue }
            let ends: [Int64] = pairs.added + pairs.removed
            add(pairs.relationship, owners: ends.every(2, from: 0))
            add(pairs.relationship.inverse, owners: ends.every(2, from: 1))
        }
        for (relationship, owners) in holders where isDetailed {
            add(relationship, owners: owners)
            guard !relationship.isToMany else { continue }
            updates.append(ChangeSet.Updates(entity: relationship.owner, slots: [relationship.slot], keys: owners))
        }
        for order in changes.orders where isDetailed { add(order.relationship, owners: [order.owner]) }
    }

    /// Asks the store who holds the rows that go, or that sort otherwise. It hands over owners for as long as it is given true.
    package convenience init(
        _ changes: ChangeSet, findOwners: (RelationshipMap, _ members: [Int64], (Int64) -> Bool) throws -> Void
    ) throws {
        var holders: [(relationship: RelationshipMap, owners: [Int64])] = []
        var room: Int = SaveSummary.sizeLimit - changes.rowCount
        func addHolders(_ relationship: RelationshipMap, of members: [Int64]) throws {
            guard room >= 0 else { return }
            var owners: [Int64] = []
            try findOwners(relationship, members) { owner in
                owners.append(owner)
                return owners.count <= room
            }
            room -= owners.count
            if !owners.isEmpty { holders.append((relationship, owners)) }
        }
        for group in changes.deletes {
            for relationship in group.table.incoming where relationship.isToMany || relationship.isNullified {
                try addHolders(relationship, of: group.keys)
            }
        }
        for rows in changes.updates + changes.stamps.map(\.rows) where rows.entity.mapping.hasSortedRelationships {
            for case let attribute as AttributeMap in rows.slots.map({ rows.entity.properties[$0] }) {
                for relationship in attribute.sortedRelationships { try addHolders(relationship, of: rows.keys) }
            }
        }
        self.init(changes, holders: holders)
    }

    /// Adds a later step of the same transaction. Call it only before other threads can see the summary.
    func merge(_ later: SaveSummary) {
        scope.merge(later.scope)
        (size, restoresRows) = (size + later.size, restoresRows || later.restoresRows)
        updates += later.updates
        deletes += later.deletes
        lists += later.lists
        if size > SaveSummary.sizeLimit { (updates, deletes, lists) = ([], [], []) }
    }

    /// The rows that were updated or deleted.
    var rows: [KeyGroup] { updates.map { KeyGroup(table: $0.entity.table, keys: $0.keys) } + deletes }

    private func addOwners(in links: [(relationship: RelationshipMap, members: [Int64])]) {
        for (toOne, destinations) in links { add(toOne.inverse, owners: destinations) }
    }

    private func add(_ relationship: RelationshipMap?, owners: [Int64]) {
        guard let relationship, relationship.isToMany, !owners.isEmpty else { return }
        lists.append((relationship, owners.filter { !$0.isProvisional }))
    }
}

extension ChangeSet.Stamps {
    /// The rows, without values.
    package var rows: ChangeSet.Updates {
        ChangeSet.Updates(entity: attribute.owner, slots: [attribute.slot], keys: keys)
    }
}
