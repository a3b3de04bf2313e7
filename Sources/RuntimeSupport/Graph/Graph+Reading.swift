import SchemaStore

// What the relationships of an object show.
extension Graph {
    /// The node that a to-one holds, deleted or not.
    func linkedNode(_ side: Side, of owner: Node) -> Node? {
        freshenLinks(side, of: owner)
        let table: TableMap = side.destination.table
        guard let key = owner[side] else { return nil }
        if let node = usableNode(key, in: table) { return checked(node, side, of: owner) }
        if gone.contains(table.tag(key)) { return nil }
        guard loadLazily(side, of: owner, { try loadDestinations(side, of: $0) }) else { return nil }
        if let node = usableNode(key, in: table) { return checked(node, side, of: owner) }
        // Another writer deleted the destination, and so must have moved or deleted the owner too.
        guard owner.state == .stored, !owner.isEdited(side.slot) else { return nil }
        var exists: Bool = false
        (owner.valueEpoch, owner.linkEpoch) = (epoch &- 1, epoch &- 1)
        _ = loadLazily(side, of: owner) { _ in
            try load([owner.key], of: side.owner.table, .unheld) { _ in exists = true }
        }
        owner.linkEpoch = epoch
        if owner[side] != key { return linkedNode(side, of: owner) }
        if exists { record(unreadable(side, as: side.declaration.spelling, in: owner.key)) }
        return nil
    }

    @inline(__always)
    private func checked(_ node: Node, _ side: Side, of owner: Node) -> Node? {
        if node.entity.isKind(of: side.destination) { return node }
        record(unreadable(side, as: side.declaration.spelling, in: owner.key))
        return nil
    }

    /// The destination of a to-one as the app sees it: a delete at either end hides the link.
    func destination(_ side: Side, of owner: Node) -> Node? {
        guard !isDead(owner) || (owner.state != .gone && side.inverse?.outlastsDestination == true),
            let node = linkedNode(side, of: owner)
        else { return nil }
        return !isDead(node) || (side.outlastsDestination && node.state != .gone && !isDead(owner)) ? node : nil
    }

    func requiredDestination(_ side: Side, of owner: Node) -> PersistentObject {
        if let node = linkedNode(side, of: owner) { return object(for: node) }
        if let key = owner.rarities?.lost[side.slot] {
            try? loadMissing([key], of: side.destination.table)
            if let node = node(key, in: side.destination.table), node.entity.isKind(of: side.destination) {
                return object(for: node)
            }
        }
        return placeholder(for: side.destination, isDead(owner) ? owner.rarities?.absence : .unloaded)
    }

    /// The loaded list of an owner that shows one. It is nil if the load failed.
    func loadedList(_ side: Side, of owner: Node, withRows: Bool = false) -> MemberList? {
        if isDead(owner), owner.state == .gone || side.inverse?.outlastsDestination != true { return nil }
        let list: MemberList = owner.makeList(side)
        if !isLoaded(list, of: owner) {
            _ = loadLazily(side, of: owner) { try loadLists(side, of: $0, withRows: withRows) }
            guard isLoaded(list, of: owner) else { return nil }
        }
        list.compact()
        return list
    }

    func memberCount(_ side: Side, of owner: Node) -> Int {
        guard let list = loadedList(side, of: owner) else { return 0 }
        if deletions.isEmpty && gone.isEmpty { return list.keys.count }
        if side.sortKeys.isEmpty || list.view?.stamp == viewStamp { return memberKeys(side, of: owner).count }
        return list.keys.count { !isDead($0, in: side.destination.table) }
    }

    /// The keys of the members that the app sees, in order.
    func memberKeys(_ side: Side, of owner: Node, withRows: Bool = false) -> [Int64] {
        guard let list = loadedList(side, of: owner, withRows: withRows || !side.sortKeys.isEmpty) else { return [] }
        let table: TableMap = side.destination.table
        if list.needsSort, owner.state != .detached {
            (list.needsSort, list.view) = (false, nil)
            if !zip(list.keys, list.keys.dropFirst()).allSatisfy({ rank(of: $0, in: table) < rank(of: $1, in: table) })
            {
                list.keys = list.keys.map { (rank(of: $0, in: table), $0) }.sorted(by: <).map(\.1)
            }
        }
        if deletions.isEmpty && gone.isEmpty && side.sortKeys.isEmpty { return list.keys }
        if let view = list.view, view.stamp == viewStamp { return view.keys }
        var keys: [Int64] = list.keys.filter { !isDead($0, in: table) }
        if !side.sortKeys.isEmpty { keys = sorted(keys, side, of: owner) }
        list.view = (keys, viewStamp)
        return keys
    }

    @inline(__always)
    func rank(of key: Int64, in table: TableMap) -> Int64 {
        key.isProvisional ? node(key, in: table)?.rank ?? key : key
    }

    private func sorted(_ keys: [Int64], _ side: Side, of owner: Node) -> [Int64] {
        var rows: [[SQLValue]] = []
        forEachMember(keys, side, of: owner) { member in
            try? member.node.encodeBoxes()
            rows.append(side.sortKeys.map { member.node.values[$0.attribute.slot] })
        }
        let isDecimal: [Bool] = side.sortKeys.map { $0.attribute.declaration.type.scalar == .decimal }
        return keys.indices.sorted { left, right in
            for (offset, key) in side.sortKeys.enumerated() {
                let pair: (SQLValue, SQLValue) = (rows[left][offset], rows[right][offset])
                if pair.0.precedes(pair.1, isDecimal: isDecimal[offset]) { return !key.isDescending }
                if pair.1.precedes(pair.0, isDecimal: isDecimal[offset]) { return key.isDescending }
            }
            return left < right
        }
        .map { keys[$0] }
    }

    /// Hands over an object for every key. One whose row has gone is a placeholder, so that a list never changes its length
    /// while it is being read.
    func forEachMember(_ keys: [Int64], _ side: Side, of owner: Node, _ body: (PersistentObject) -> Void) {
        let table: TableMap = side.destination.table
        var hasLoaded: Bool = false
        for key in keys {
            if let node = usableNode(key, in: table) {
                body(table.isShared ? member(node, key, side, of: owner) : object(for: node))
                continue
            }
            if !hasLoaded { _ = loadLazily(side, of: owner) { try loadMembers(side, of: $0) } }
            hasLoaded = true
            body(member(usableNode(key, in: table), key, side, of: owner))
        }
    }

    /// One member. Only its page of the list is loaded.
    func member(at offset: Int, _ side: Side, of owner: Node) -> PersistentObject {
        let keys: [Int64] = memberKeys(side, of: owner)
        let table: TableMap = side.destination.table
        if offset >= keys.count, hasLost(offset, side, of: owner) {
            return placeholder(for: side.destination, .lostPosition)
        }
        if usableNode(keys[offset], in: table) == nil {
            let start: Int = offset / Batch.size * Batch.size
            _ = loadLazily(side, of: owner) { owners in
                let lists: [[Int64]] = [keys] + owners.dropFirst().compactMap { $0.list(side)?.keys }
                do {
                    try loadMissing(lists.lazy.flatMap { $0.dropFirst(start).prefix(Batch.size) }, of: table)
                } catch {
                    // A neighbour's bad row is no failure until the app asks for it.
                    if usableNode(keys[offset], in: table) == nil { try loadMissing([keys[offset]], of: table) }
                }
            }
        }
        return member(usableNode(keys[offset], in: table), keys[offset], side, of: owner)
    }

    @inline(__always)
    private func member(_ node: Node?, _ key: Int64, _ side: Side, of owner: Node) -> PersistentObject {
        node.flatMap { checked($0, side, of: owner) }.map(object(for:))
            ?? placeholder(for: key, in: side, of: owner)
    }
}
