// Frees the nodes that the app can no longer reach. A sweep waits until the graph has doubled, so its cost per
// object is constant.
extension Graph {
    static let smallestSweep: Int = 2048

    @inline(__always)
    func sweepIfDue(keepingCaches: Bool = true) {
        if nodes.count &+ gone.count > sweepLimit { sweep(keepingCaches: keepingCaches) }
    }

    /// Without `keepingCaches`, an unchanged stored object stays only if the app holds that very object.
    func sweep(keepingCaches: Bool = true) {
        let all: [Node] = nodes.values
        var kept: [Node] = all.filter { $0.isTouched || $0.object != nil }
        for node in kept { node.isMarked = true }
        func keep(_ side: Side, _ key: Int64) {
            guard let other = node(key, in: side.destination.table), !other.isMarked,
                keepingCaches || other.state != .stored
            else { return }
            other.isMarked = true
            kept.append(other)
        }
        var next: Int = 0
        while next < kept.count, kept.count < all.count || !gone.isEmpty {
            let current: Node = kept[next]
            next += 1
            forgetGoneLinks(of: current)
            current.forEachLink(keep)
            for (slot, key) in current.rarities?.lost ?? [:] { keep(current.entity.side(at: slot), key) }
        }
        if kept.count < all.count {
            nodes = KeyMap()
            for node in kept { nodes.insert(node, at: node.tag) }
        }
        loose.removeAll { !$0.isMarked || $0.state != .detached }
        for node in kept { node.isMarked = false }
        gone = KeyMap()
        sweepLimit = max(Graph.smallestSweep, kept.count * 2)
    }

    func forgetGoneLinks(of node: Node) {
        guard !gone.isEmpty else { return }
        for side in node.entity.sides {
            let table: TableMap = side.destination.table
            if side.isToMany {
                node.list(side)?.removeAll { gone.contains(table.tag($0)) }
            } else if let key = node[side], gone.contains(table.tag(key)) {
                node.cut(side)
            }
        }
    }
}
