/// Works out what a delete takes along and whether anything denies it, from the store and a context's edits.
///
/// Through a one-way relationship several owners can hold one member, and its cascade spares the member while any of
/// them survives. Which owners survive depends on the cascade, so it is followed in rounds. Say that two trips hold one
/// album, and the first trip is deleted. The first round reaches the album and its photos, and then finds that the second
/// trip holds the album too. The second round leaves the album alone, and so never reaches the photos. Members that only
/// hold each other still go.
struct DeleteRules {
    typealias Membership = PendingDeletes.Membership

    let graph: ObjectGraph
    let session: any StoreSession

    private var objects: IdentityMap { graph.objects }

    /// Adds the roots and all that they take along, and returns what is newly marked. A throw adds nothing.
    func apply(to roots: [KeyGroup], in deletes: inout PendingDeletes, sparing: Set<Membership> = []) throws
        -> [KeyGroup]
    {
        var spared: Set<Membership> = sparing
        var keepers: [Membership: [Int64]] = [:]
        var found: [KeyGroup] = []
        var marked: [KeyGroup] = []
        do {
            while true {
                found = roots.map { deletes.mark($0, except: objects.tombstones) }
                var kept: [Membership: [Int64]] = [:]
                for (number, members) in try followCascades(from: &found, in: &deletes, sparing: spared) {
                    let relationship: RelationshipMap = graph.mapping.relationships[number]
                    for (owner, member) in try owners(relationship, of: members)
                    where survives(owner, in: relationship.owner.table, deletes) {
                        kept[Membership(relationship: number, member: member), default: []].append(owner)
                    }
                }
                if kept.isEmpty { break }
                deletes.unmark(found)
                spared.formUnion(kept.keys)
                keepers.merge(kept) { $1 }
            }
            marked.merge(found)
            for group in marked { try checkDenies(group, deletes) }
        } catch {
            deletes.unmark(found)
            throw error
        }
        if !keepers.isEmpty { deletes.keepers.merge(keepers) { $1 } }
        deletes.add(marked, for: roots)
        return marked
    }

    /// What deleting one object takes along, or nil if any rule ties that to the rest of the deletes.
    func reach(of root: Node, ifApartFrom all: PendingDeletes) throws -> [KeyGroup]? {
        var own = PendingDeletes()
        let groups: [KeyGroup] = try apply(to: [KeyGroup(table: root.entity.table, keys: [root.key])], in: &own)
        guard all.keepers.isEmpty else { return nil }
        for group in groups {
            let isOwn: (Int64) -> Bool = { all.contains($0) && all.isRoot($0) == ($0 == root.tag) }
            guard group.keys.map(group.table.tag).allSatisfy(isOwn),
                !group.table.outgoing.contains(where: {
                    $0.inverse == nil && ($0.isRequired || $0.declaration.deleteRule == .cascade)
                })
            else { return nil }
            for relationship in group.table.incoming
            where relationship.declaration.deleteRule == .cascade || relationship.declaration.deleteRule == .deny {
                let holders: [Int64] =
                    try relationship.inverse.map { try destinations($0, of: group.keys) }
                    ?? owners(relationship, of: group.keys).map(\.owner)
                let tags: [Int64] = holders.map(relationship.owner.table.tag)
                if tags.contains(where: { all.contains($0) && !own.contains($0) }) { return nil }
            }
        }
        return groups
    }

    /// Follows every cascade to its end, by key and without recursion. Returns what each one-way one has marked.
    private func followCascades(
        from found: inout [KeyGroup], in deletes: inout PendingDeletes, sparing: Set<Membership>
    )
        throws -> [Int: [Int64]]
    {
        var shareable: [Int: [Int64]] = [:]
        var next: Int = 0
        while next < found.count {
            // Taking a whole level at once keeps the number of queries down to the depth of the cascade.
            var level: [KeyGroup] = []
            level.merge(found[next...])
            next = found.count
            for group in level {
                for relationship in group.table.outgoing where relationship.declaration.deleteRule == .cascade {
                    var keys: [Int64] = try destinations(relationship, of: group.keys)
                    if !sparing.isEmpty {
                        keys.removeAll { sparing.contains(Membership(relationship: relationship.number, member: $0)) }
                    }
                    let reached: KeyGroup = deletes.mark(
                        KeyGroup(table: relationship.destination.table, keys: keys), except: objects.tombstones)
                    guard !reached.keys.isEmpty else { continue }
                    found.append(reached)
                    if relationship.inverse == nil { shareable[relationship.number, default: []] += reached.keys }
                }
            }
        }
        return shareable
    }

    func survives(_ key: Int64, in table: TableMap, _ deletes: PendingDeletes) -> Bool {
        !deletes.contains(table.tag(key)) && !objects.tombstones.contains(table.tag(key))
    }

    private func checkDenies(_ group: KeyGroup, _ deletes: PendingDeletes) throws {
        func survivors(_ keys: [Int64], in table: TableMap) -> Int {
            Set(keys.filter { survives($0, in: table, deletes) }).count
        }
        for relationship in group.table.outgoing where relationship.declaration.deleteRule == .deny {
            let count: Int = survivors(
                try destinations(relationship, of: group.keys), in: relationship.destination.table)
            guard count > 0 else { continue }
            throw PersistenceError(
                .deleteDenied, at: relationship, rule: "deny",
                "has the delete rule deny, and still holds \(count) \(relationship.destination.name) that would not be deleted"
            )
        }
        for relationship in group.table.incoming where relationship.isRequired && relationship.inverse == nil {
            let count: Int = survivors(
                try owners(relationship, of: group.keys).map(\.owner), in: relationship.owner.table)
            guard count > 0 else { continue }
            throw PersistenceError(
                .deleteDenied, at: relationship, rule: "required",
                "is required, and \(count) \(relationship.owner.name) would be left without its \(relationship.destination.name)"
            )
        }
    }

    /// The owner's node, if it has unsaved changes. Unedited values in memory may be stale, and a cascade must never
    /// rest on those.
    @inline(__always)
    private func dirtyOwner(_ key: Int64, of relationship: RelationshipMap) -> Node? {
        guard !graph.changes.dirty.isEmpty, let node = objects.node(key, in: relationship.owner.table) else {
            return nil
        }
        return node.marks.isDirty && node.entity.has(relationship) ? node : nil
    }

    /// The destinations by the store and this context's edits. A key may come twice.
    func destinations(_ relationship: RelationshipMap, of keys: [Int64]) throws -> [Int64] {
        var result: [Int64] = []
        for key in keys {
            guard let owner = dirtyOwner(key, of: relationship) else { continue }
            result += unsavedLinks(relationship, of: owner)
        }
        if let foreignKey = relationship.foreignKey {
            // An appended member may have moved on since.
            let owners: Set<Int64> = result.isEmpty ? [] : Set(keys)
            result.removeAll { objects.node($0, in: foreignKey.owner.table)?[foreignKey].map(owners.contains) != true }
            try forEachStoredLink(foreignKey, at: .member, keys) { member, _ in result.append(member) }
        } else {
            try forEachStoredLink(relationship, at: .owner, keys) { result.append($1) }
        }
        return result
    }

    /// Who holds each of some members through a to-many or a one-to-one. A pair may come twice.
    func holders(_ relationship: RelationshipMap, of members: [Int64]) throws -> [(owner: Int64, member: Int64)] {
        guard let inverse = relationship.inverse else { return try owners(relationship, of: members) }
        var pairs: [(owner: Int64, member: Int64)] = []
        for key in members {
            guard let member = dirtyOwner(key, of: inverse) else { continue }
            for owner in unsavedLinks(inverse, of: member) { pairs.append((owner, key)) }
        }
        try forEachStoredLink(inverse, at: .owner, members) { pairs.append(($1, $0)) }
        return pairs
    }

    /// Who holds a member by a link that is not saved.
    func newHolders(_ relationship: RelationshipMap, of member: Int64) throws -> [Int64] {
        var found: [Int64] = []
        if let inverse = relationship.inverse {
            found = dirtyOwner(member, of: inverse).map { unsavedLinks(inverse, of: $0) } ?? []
        } else if graph.changes.newHolders(through: relationship)?[member] != nil {
            found = try owners(relationship, of: [member]).map(\.owner)
        }
        guard !found.isEmpty else { return [] }
        try session.loadLinks(relationship, at: .member, [member]) { owner, _ in found.removeAll { $0 == owner } }
        return found
    }

    /// Who holds each of some members through a one-way relationship. A pair may come twice.
    private func owners(_ relationship: RelationshipMap, of members: [Int64]) throws -> [(owner: Int64, member: Int64)]
    {
        var pairs: [(owner: Int64, member: Int64)] = []
        try forEachStoredLink(relationship, at: .member, members) { pairs.append(($0, $1)) }
        guard let newHolders = graph.changes.newHolders(through: relationship) else { return pairs }
        // A link that was made may have been taken back since.
        var unsaved: [Int64: Set<Int64>] = [:]
        for member in members {
            for owner in newHolders[member] ?? [] {
                if unsaved[owner] == nil {
                    unsaved[owner] = dirtyOwner(owner, of: relationship).map { Set(unsavedLinks(relationship, of: $0)) }
                }
                if unsaved[owner]?.contains(member) == true { pairs.append((owner, member)) }
            }
        }
        return pairs
    }

    private func unsavedLinks(_ relationship: RelationshipMap, of owner: Node) -> [Int64] {
        if relationship.isToMany { return owner.unsavedMembers(relationship) }
        guard owner.state == .inserted || owner.isEdited(relationship.slot), let key = owner[relationship] else {
            return []
        }
        return [key]
    }

    /// Gives the owner and the member of each link in the store that the context has not undone.
    private func forEachStoredLink(
        _ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64], _ body: (Int64, Int64) -> Void
    ) throws {
        try session.loadLinks(relationship, at: end, keys) { key, member in
            let owner: Node? = dirtyOwner(key, of: relationship)
            let isUndone: Bool? =
                relationship.isToMany
                ? owner?.list(relationship)?.removed.contains(member) : owner?.isEdited(relationship.slot)
            if key.isRowKey, member.isRowKey, isUndone != true { body(key, member) }
        }
    }
}
