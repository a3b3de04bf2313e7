/// Finds the destinations that have lost their last owner through a relationship with `deleteOrphans`.
///
/// Each object that leaves such a relationship notes that in its `departures`. Whether it is an orphan is decided at the save,
/// under the lock: a line that leaves one order and joins another stays, and so does a tag that another writer has just
/// used. Deleting an owner makes its members leave too, so orphans are sought again until a round finds none.
struct Orphans {
    private let graph: ObjectGraph
    private let rules: DeleteRules

    init(_ graph: ObjectGraph, session: any StoreSession) {
        (self.graph, rules) = (graph, DeleteRules(graph: graph, session: session))
    }

    /// Adds the orphans, and all that their delete rules take along.
    ///
    /// - Parameters:
    ///   - dirty: The objects that are being saved.
    ///   - onDenied: If it is given, it takes each orphan that cannot be deleted, and the others still are.
    func add(to deletes: inout PendingDeletes, among dirty: [Node], onDenied: ((KeyGroup, any Error) -> Void)? = nil)
        throws
    {
        guard !graph.mapping.orphanRelationships.isEmpty else { return }
        var candidates: [[Int64]] = Array(repeating: [], count: graph.mapping.relationships.count)
        for node in dirty {
            for number in node.annotations?.departures ?? [] { candidates[number].append(node.key) }
        }
        var deleted: [KeyGroup] = deletes.groups
        repeat {
            var roots: [KeyGroup] = []
            for relationship in graph.mapping.orphanRelationships {
                var members: [Int64] = exchange(&candidates[relationship.number], with: [])
                let owners: [Int64] = deleted.keys(in: relationship.owner.table)
                if !owners.isEmpty { members += try rules.destinations(relationship, of: owners) }
                let keys: [Int64] = try orphans(among: members.withoutRepeats(), of: relationship, deletes)
                roots.merge([KeyGroup(table: relationship.destination.table, keys: keys)])
            }
            do { deleted = roots.isEmpty ? [] : try rules.apply(to: roots, in: &deletes) } catch {
                guard let onDenied else { throw error }
                deleted = []
                for group in roots {
                    for root in group.keys.map({ KeyGroup(table: group.table, keys: [$0]) }) {
                        do { deleted.merge(try rules.apply(to: [root], in: &deletes)) } catch { onDenied(root, error) }
                    }
                }
            }
        } while !deleted.isEmpty
    }

    private func orphans(among members: [Int64], of relationship: RelationshipMap, _ deletes: PendingDeletes) throws
        -> [Int64]
    {
        let table: TableMap = relationship.destination.table
        var members: [Int64] = members.filter { rules.survives($0, in: table, deletes) }
        guard !members.isEmpty else { return [] }
        // A saved object that has no owner in the store stays, as it would if it had never been linked and unlinked.
        var wereOwned: Set<Int64> = []
        try rules.session.loadLinks(relationship, at: .member, members) { wereOwned.insert($1) }
        members.removeAll { !$0.isProvisional && !wereOwned.contains($0) }
        var owned: Set<Int64> = []
        for (owner, member) in try rules.holders(relationship, of: members)
        where rules.survives(owner, in: relationship.owner.table, deletes) {
            owned.insert(member)
        }
        if let toOne = relationship.inverse, !toOne.isToMany {
            // Another writer has moved it meanwhile. It is left to fail the save with a conflict.
            try rules.session.loadLinks(toOne, at: .owner, members) { member, owner in
                guard let node = graph.objects.node(member, in: table), node.isEdited(toOne.slot) else { return }
                if node.originalKey(at: toOne.slot) != owner { owned.insert(member) }
            }
        }
        return try members.filter { try !owned.contains($0) && !hasAnotherOwner($0, leaving: relationship, deletes) }
    }

    /// Whether it has moved to another relationship that owns its members, as from a cart to an order.
    private func hasAnotherOwner(_ key: Int64, leaving left: RelationshipMap, _ deletes: PendingDeletes) throws -> Bool
    {
        guard left.inverse?.isRequired != true else { return false }
        return try left.destination.table.incoming.contains { other in
            guard other !== left, other.ownsMembers else { return false }
            return try rules.newHolders(other, of: key).contains { rules.survives($0, in: other.owner.table, deletes) }
        }
    }
}
