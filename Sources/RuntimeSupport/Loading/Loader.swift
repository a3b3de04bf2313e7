import SchemaStore

/// Loads relationships: for one object and its siblings when a getter needs them, or for many at once when prefetched.
struct Loader {
    let graph: ObjectGraph

    private var objects: IdentityMap { graph.objects }
    private var freshness: Freshness { graph.freshness }
    private var rows: RowReader { RowReader(graph: graph) }

    @inline(__always)
    func usableNode(_ key: Int64, in table: TableMap) -> Node? {
        objects.node(key, in: table).flatMap { freshness.isUsable($0) ? $0 : nil }
    }

    /// Call it only where no node is in use that the app does not hold.
    @inline(__always)
    func sweepIfDue(keepingCaches: Bool = true) {
        if objects.isDueForSweep { sweep(keepingCaches: keepingCaches) }
    }

    func sweep(keepingCaches: Bool = true) {
        objects.sweep(keeping: graph.copies.held().compactMap(\.owner), keepingCaches: keepingCaches)
    }

    /// Runs a load that a getter needs, for the node and, in what looks like a loop, for its siblings. It says
    /// whether the load worked, and records the failure if not. The node comes first, and the load may leave out others.
    @discardableResult
    func loadLazily(_ relationship: RelationshipMap, of node: Node, _ load: ([Node]) throws -> Void) -> Bool {
        // A sibling's bad row is no reason for this object's load to fail.
        if let nodes = withSiblings(node, touching: relationship), (try? load(nodes)) != nil { return true }
        do {
            try load([node])
            return true
        } catch {
            graph.errors.record(error)
            return false
        }
    }

    @inline(never)
    private func withSiblings(_ node: Node, touching relationship: RelationshipMap) -> [Node]? {
        guard let keys = node.batch?.siblings(of: node, touching: relationship, in: freshness.epoch) else { return nil }
        return [node]
            + keys.compactMap { key in
                objects.node(key, in: node.entity.table).flatMap {
                    $0 != node && $0.entity.has(relationship) ? $0 : nil
                }
            }
    }

    /// Reads the node's to-ones again if they are stale.
    @inline(__always)
    func refreshLinks(_ relationship: RelationshipMap, of node: Node) {
        if freshness.hasLinks(node) { return }
        loadLazily(relationship, of: node) { try refreshLinks(of: $0, in: relationship.owner.table) }
    }

    /// Loads those of the keys that are not in memory, as siblings of each other.
    func loadMissing(_ keys: [Int64], of table: TableMap, readsAhead: Bool = false) throws {
        var seen: KeyMap<Void> = KeyMap()
        let missing: [Int64] = keys.filter { usableNode($0, in: table) == nil && seen.insert((), at: table.tag($0)) }
        try rows.load(missing, of: table, .unheld, readsAhead: readsAhead, each: Batch().add)
    }

    /// Loads a row for an edit, which cannot throw. It is nil for a row that no longer exists.
    @inline(never)
    func existingNode(_ key: Int64?, in table: TableMap) -> Node? {
        guard let key else { return nil }
        do { try loadMissing([key], of: table) } catch { graph.errors.record(error) }
        return objects.node(key, in: table).flatMap { $0.state == .deleted ? nil : $0 }
    }

    /// The objects for some rows, each once. One that is missing or cannot be read is left out.
    func objects(for groups: [KeyGroup]) -> [PersistentObject] {
        var found: [PersistentObject] = []
        for group in groups {
            try? loadMissing(group.keys, of: group.table)
            for key in group.keys.withoutRepeats() {
                if let node = objects.node(key, in: group.table) { found.append(graph.object(for: node)) }
            }
        }
        return found
    }

    func loadDestinations(_ relationship: RelationshipMap, of owners: [Node], readsAhead: Bool) throws {
        try refreshLinks(of: owners, in: relationship.owner.table)
        try loadMissing(
            owners.compactMap { $0[relationship] }, of: relationship.destination.table, readsAhead: readsAhead)
    }

    /// Loads the lists that are not loaded in one query, with their members' rows or with keys alone. A member
    /// that cannot be read keeps its place, and throws once the lists are loaded. One that `readsAhead` stops after the
    /// list with which the rows come to weigh too much.
    func loadLists(_ relationship: RelationshipMap, of owners: [Node], withRows: Bool, readsAhead: Bool) throws {
        var owners: [Node] = owners.filter {
            $0.state == .stored && !freshness.isLoaded($0.makeList(relationship), of: $0)
        }
        guard !owners.isEmpty else { return }
        let table: TableMap = relationship.destination.table
        let first: Int = withRows ? table.columnNames.count : 1
        let batch = Batch()
        let ownerKeys: [Int64] = owners.map(\.key)
        var members: [Int64] = []
        var positions: [Int64] = []
        var counts: [Int] = Array(repeating: 0, count: owners.count)
        // Where each member's own to-one points, for as long as all of them agree with the store.
        var agreeingSlot: Int? = withRows && !table.isShared ? relationship.foreignKey?.slot : nil
        var firstUnreadable: (any Error)?
        let limit: Int = readsAhead ? objects.weight + Batch.weightLimit : .max
        try graph.session?.loadMembers(relationship, of: ownerKeys, withRows: withRows) { row in
            let key: Int64 = row.integer(at: 0)
            let owner = Int(row.integer(at: first))
            guard key.isRowKey else { throw PersistenceError(unreadable: relationship, key: ownerKeys[owner]) }
            if counts[owner] == 0, objects.weight > limit {
                owners.removeLast(owners.count - owner)
                return row.finish()
            }
            if withRows {
                do {
                    let member: Node = try rows.node(for: row, key: key, of: table, .unheld)
                    if member.batch !== batch { batch.add(member) }
                    if let slot = agreeingSlot, member.values[slot].integer != ownerKeys[owner] { agreeingSlot = nil }
                } catch {
                    (firstUnreadable, agreeingSlot) = (firstUnreadable ?? error, nil)
                }
            }
            members.append(key)
            counts[owner] += 1
            if relationship.isOrdered { positions.append(row[first + 1].integer ?? .max) }
        }
        var range: Range<Int> = 0..<0
        for (owner, count) in zip(owners, counts) {
            range = range.upperBound..<range.upperBound + count
            var keys = Array(members[range])
            if relationship.isOrdered { keys = keys.sorted(byRanks: Array(positions[range])) }
            let list: MemberList = owner.makeList(relationship)
            let isAsStored: Bool = agreeingSlot != nil && list.added.isEmpty
            list.load(
                isAsStored ? keys : applyingEdits(to: keys, relationship, of: owner, list), epoch: freshness.epoch)
        }
        if let firstUnreadable { throw firstUnreadable }
    }

    /// Loads whole lists and all their members.
    func loadMembers(_ relationship: RelationshipMap, of owners: [Node], readsAhead: Bool) throws {
        let known: [[Int64]] = owners.map { owner in
            owner.list(relationship).flatMap { freshness.isLoaded($0, of: owner) ? $0.keys : nil } ?? []
        }
        try loadLists(relationship, of: owners, withRows: true, readsAhead: readsAhead)
        try loadMissing(known.first ?? [], of: relationship.destination.table)
        try loadMissing(known.dropFirst().flatMap { $0 }, of: relationship.destination.table, readsAhead: readsAhead)
    }

    /// Loads each path of slots from the given nodes on, with one query for each relationship.
    func prefetch(_ paths: [[Int]], from nodes: [Node], of entity: EntityMap) throws {
        for relationship in entity.relationships where paths.contains(where: { $0.first == relationship.slot }) {
            try relationship.isToMany
                ? loadMembers(relationship, of: nodes, readsAhead: false)
                : loadDestinations(relationship, of: nodes, readsAhead: false)
            let rest: [[Int]] = paths.filter { $0.count > 1 && $0[0] == relationship.slot }.map {
                Array($0.dropFirst())
            }
            guard !rest.isEmpty else { continue }
            let destination: EntityMap = relationship.destination
            var seen: KeyMap<Void> = KeyMap()
            var reached: [Node] = []
            for owner in nodes {
                for key in relationship.isToMany
                    ? owner.list(relationship)?.keys ?? [] : owner[relationship].map({ [$0] }) ?? []
                {
                    guard let node = objects.node(key, in: destination.table), seen.insert((), at: node.tag) else {
                        continue
                    }
                    if node.entity.isKind(of: destination) { reached.append(node) }
                }
            }
            try prefetch(rest, from: reached, of: destination)
        }
    }

    private func refreshLinks(of nodes: [Node], in table: TableMap) throws {
        let stale: [Node] = nodes.filter { !freshness.hasLinks($0) }
        try rows.load(stale.map(\.key), of: table, .unheld)
        for node in stale { node.marks.linkEpoch = freshness.epoch }
    }

    private func applyingEdits(to stored: [Int64], _ relationship: RelationshipMap, of owner: Node, _ list: MemberList)
        -> [Int64]
    {
        guard let foreignKey = relationship.foreignKey else {
            if !list.hasEdits { return stored }
            return (stored.filter { !list.removed.contains($0) } + list.added).withoutRepeats()
        }
        let added = Set(list.added)
        let kept: [Int64] = stored.filter { key in
            guard let member = objects.node(key, in: relationship.destination.table), member.entity.has(foreignKey)
            else { return true }
            if !freshness.hasLinks(member), !member.isEdited(foreignKey.slot) { member[foreignKey] = owner.key }
            return member[foreignKey] == owner.key && (added.isEmpty || !added.contains(key))
        }
        return added.isEmpty ? kept : kept + list.added
    }
}
