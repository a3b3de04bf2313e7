import SchemaStore

// Loads relationships, for one object and its siblings when touched, or for many at once when prefetched.
extension Graph {
    @inline(__always)
    func isLoaded(_ list: MemberList, of owner: Node) -> Bool {
        list.isComplete && (list.epoch == epoch || owner.state != .stored)
    }

    /// Runs a load that a getter needs, for the node and, in what looks like a loop, for its siblings. It says
    /// whether the load worked, and records the failure if not.
    func loadLazily(_ side: Side, of node: Node, _ load: ([Node]) throws -> Void) -> Bool {
        if let batch = node.batch, batch.keys.count > 1, !batch.touchedSides.insert(side.number).inserted {
            let start: Int = Int(node.batchOffset) / Batch.size * Batch.size
            let siblings: [Node] = batch.keys.dropFirst(start).prefix(Batch.size).compactMap { key in
                self.node(key, in: node.entity.table).flatMap { $0 !== node && $0.entity.has(side) ? $0 : nil }
            }
            // A sibling's bad row is no reason for this object's load to fail.
            if (try? load([node] + siblings)) != nil { return true }
        }
        do {
            try load([node])
            return true
        } catch {
            record(error)
            return false
        }
    }

    /// Reads the node's to-ones again if the store has changed since they were read.
    @inline(__always)
    func freshenLinks(_ side: Side, of node: Node) {
        guard node.linkEpoch != epoch, node.state == .stored else { return }
        _ = loadLazily(side, of: node) { try freshenLinks(of: $0, in: side.owner.table) }
    }

    private func freshenLinks(of nodes: [Node], in table: TableMap) throws {
        let stale: [Node] = nodes.filter { $0.linkEpoch != epoch && $0.state == .stored }
        try load(stale.map(\.key), of: table, .unheld)
        for node in stale { node.linkEpoch = epoch }
    }

    /// Loads those of the keys that are not in memory, as siblings of each other.
    func loadMissing(_ keys: some Sequence<Int64>, of table: TableMap) throws {
        var seen: KeyMap<Void> = KeyMap()
        let missing: [Int64] = keys.filter { usableNode($0, in: table) == nil && seen.insert((), at: table.tag($0)) }
        let batch: Batch = Batch()
        try load(missing, of: table, .unheld, each: batch.add)
    }

    func loadDestinations(_ side: Side, of owners: [Node]) throws {
        try freshenLinks(of: owners, in: side.owner.table)
        try loadMissing(owners.lazy.compactMap { $0[side] }, of: side.destination.table)
    }

    /// Loads the lists that are not loaded in one query, with their members' rows or with keys alone. A member
    /// that cannot be read keeps its place, and throws once the lists are loaded.
    func loadLists(_ side: Side, of owners: [Node], withRows: Bool) throws {
        let owners: [Node] = owners.filter { $0.state == .stored && !isLoaded($0.makeList(side), of: $0) }
        guard !owners.isEmpty else { return }
        let table: TableMap = side.destination.table
        let first: Int = withRows ? table.columnNames.count : 1
        let batch: Batch = Batch()
        let ownerKeys: [Int64] = owners.map(\.key)
        // The members come owner by owner.
        var members: [Int64] = []
        var positions: [Int64] = []
        var counts: [Int] = Array(repeating: 0, count: owners.count)
        // Where each member's own to-one points, for as long as all of them agree with the store.
        var agreeingSlot: Int? = withRows && !table.isShared ? side.foreignKey?.slot : nil
        var firstUnreadable: (any Error)?
        try access?.withSession { session in
            try session.read(side.members(of: ownerKeys, withRows: withRows)) { row in
                let key: Int64 = row.integer(at: 0)
                let owner: Int = Int(row.integer(at: first))
                guard key.isRowKey else { throw unreadable(side, as: side.declaration.spelling, in: ownerKeys[owner]) }
                if withRows {
                    do {
                        let member: Node = try absorb(row, key: key, of: table, .unheld)
                        if member.batch !== batch { batch.add(member) }
                        if let slot = agreeingSlot, member.values[slot].integer != ownerKeys[owner] {
                            agreeingSlot = nil
                        }
                    } catch {
                        (firstUnreadable, agreeingSlot) = (firstUnreadable ?? error, nil)
                    }
                }
                members.append(key)
                counts[owner] += 1
                if side.isOrdered { positions.append(row[first + 1].integer ?? .max) }
            }
        }
        var range: Range<Int> = 0..<0
        for (owner, count) in zip(owners, counts) {
            range = range.upperBound..<range.upperBound + count
            let keys: [Int64] =
                side.isOrdered ? zip(positions[range], members[range]).sorted(by: <).map(\.1) : Array(members[range])
            let list: MemberList = owner.makeList(side)
            list.compact()
            let isAsStored: Bool = agreeingSlot != nil && list.added.isEmpty
            list.load(isAsStored ? keys : applyingEdits(to: keys, side, of: owner, list), epoch: epoch)
            list.needsSort = !side.isOrdered
        }
        if let firstUnreadable { throw firstUnreadable }
    }

    private func applyingEdits(to stored: [Int64], _ side: Side, of owner: Node, _ list: MemberList) -> [Int64] {
        guard let foreignKey = side.foreignKey else {
            if !list.hasEdits { return stored }
            var seen: Set<Int64> = []
            return (stored.filter { !list.removed.contains($0) } + list.added).filter { seen.insert($0).inserted }
        }
        let added: Set<Int64> = Set(list.added)
        let kept: [Int64] = stored.filter { key in
            guard let member = node(key, in: side.destination.table), member.entity.has(foreignKey) else { return true }
            if member.linkEpoch != epoch, !member.isEdited(foreignKey.slot) { member[foreignKey] = owner.key }
            return member[foreignKey] == owner.key && (added.isEmpty || !added.contains(key))
        }
        return list.added.isEmpty ? kept : kept + list.added
    }

    /// Loads whole lists and all their members.
    func loadMembers(_ side: Side, of owners: [Node]) throws {
        let known: [MemberList] = owners.compactMap { owner in
            owner.list(side).flatMap { isLoaded($0, of: owner) ? $0 : nil }
        }
        try loadLists(side, of: owners, withRows: true)
        for list in known { list.compact() }
        try loadMissing(known.lazy.flatMap(\.keys), of: side.destination.table)
    }

    /// Loads each path of slots from the given nodes on, with one query for each relationship.
    func prefetch(_ paths: [[Int]], from nodes: [Node], of entity: EntityMap) throws {
        for slot in Set(paths.compactMap(\.first)).sorted() {
            let side: Side = entity.side(at: slot)
            if side.isToMany { try loadMembers(side, of: nodes) } else { try loadDestinations(side, of: nodes) }
            let rest: [[Int]] = paths.filter { $0.count > 1 && $0[0] == slot }.map { Array($0.dropFirst()) }
            guard !rest.isEmpty else { continue }
            var seen: Set<Int64> = []
            let reached: [Node] = nodes.flatMap {
                side.isToMany ? memberKeys(side, of: $0) : $0[side].map { [$0] } ?? []
            }
            .compactMap { seen.insert($0).inserted ? node($0, in: side.destination.table) : nil }
            try prefetch(rest, from: reached.filter { $0.entity.isKind(of: side.destination) }, of: side.destination)
        }
    }
}

extension EntityMap {
    @inline(__always)
    func has(_ property: Property) -> Bool {
        property.owner === self || (property.slot < properties.count && properties[property.slot] === property)
    }

    @inline(__always)
    func isKind(of other: EntityMap) -> Bool {
        self === other || mapping.layout.index.entity(name, isKindOf: other.name)
    }
}
