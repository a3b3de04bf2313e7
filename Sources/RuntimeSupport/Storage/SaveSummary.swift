/// Which rows and lists one save changed, without their values. With it, another context reads again only those.
final class SaveSummary: @unchecked Sendable {
    /// The tables whose rows or links changed, by number.
    private(set) var tables: Set<Int> = []
    private(set) var updates: [ChangeSet.Updates] = []
    let deletes: [KeyGroup]
    /// The stored owners whose lists gained, lost or moved a member. A key may come twice.
    private(set) var lists: [(relationship: RelationshipMap, owners: [Int64])] = []
    /// How many rows, pairs and holders there are.
    let size: Int

    /// Past this size, only `tables` is filled in. Reading everything again then costs about as much as the save did.
    static let sizeLimit: Int = 20_000

    /// `holders` are the owners whose relationships held a row that is deleted, or whose sort key changes.
    init(_ changes: ChangeSet, holders: [(relationship: RelationshipMap, owners: [Int64])]) {
        size = holders.reduce(changes.rowCount + changes.orders.count) { $0 + $1.owners.count }
        let isDetailed: Bool = size <= SaveSummary.sizeLimit
        deletes = isDetailed ? changes.deletes : []
        for group in changes.deletes { tables.insert(group.table.number) }
        for inserts in changes.inserts {
            tables.insert(inserts.entity.tableNumber)
            if isDetailed { addOwners(in: inserts.entity.links(in: inserts.values)) }
        }
        for rows in changes.updates {
            tables.insert(rows.entity.tableNumber)
            guard isDetailed else { continue }
            updates.append(ChangeSet.Updates(entity: rows.entity, slots: rows.slots, keys: rows.keys))
            addOwners(in: rows.entity.links(in: rows.values + rows.expected, of: rows.slots))
        }
        for pairs in changes.pairs {
            tables.formUnion([pairs.relationship.owner.tableNumber, pairs.relationship.destination.tableNumber])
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
