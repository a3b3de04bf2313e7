/// What one to-one of one object shows.
struct ToOneReader {
    private let graph: ObjectGraph
    private let relationship: RelationshipMap
    private let owner: Node

    init(_ graph: ObjectGraph, _ relationship: RelationshipMap, of owner: Node) {
        self.graph = graph
        self.relationship = relationship
        self.owner = owner
    }

    private var loader: Loader { Loader(graph: graph) }
    private var table: TableMap { relationship.destination.table }

    /// The node that the to-one holds, deleted or not.
    func linkedNode() -> Node? {
        loader.refreshLinks(relationship, of: owner)
        guard let key = owner[relationship] else { return nil }
        if let node = loader.usableNode(key, in: table) { return checked(node) }
        if graph.objects.tombstones.contains(table.tag(key)) { return nil }
        guard
            loader.loadLazily(
                relationship, of: owner, { try loader.loadDestinations(relationship, of: $0, readsAhead: true) })
        else {
            return nil
        }
        if let node = loader.usableNode(key, in: table) { return checked(node) }
        // Another writer deleted the destination, and so must have moved or deleted the owner too.
        guard owner.state == .stored, !owner.isEdited(relationship.slot) else { return nil }
        var exists: Bool = false
        graph.freshness.outdate(owner)
        loader.loadLazily(relationship, of: owner) { _ in
            try RowReader(graph: graph).load([owner.key], of: relationship.owner.table, .unheld) { _ in exists = true }
        }
        owner.marks.linkEpoch = graph.freshness.epoch
        if owner[relationship] != key { return linkedNode() }
        if exists { graph.errors.record(PersistenceError(unreadable: relationship, key: owner.key)) }
        return nil
    }

    /// The destination as the app sees it. A deleted one is hidden, unless the owner's own delete is pending too.
    func destination() -> Node? {
        guard owner.state != .deleted, let node = linkedNode(), node.state != .deleted else { return nil }
        return !graph.objects.isDeleted(node) || relationship.outlastsDestination || graph.objects.isDeleted(owner)
            ? node : nil
    }

    /// The destination, or else the last one, or else a placeholder.
    func requiredDestination() -> PersistentObject {
        if let node = linkedNode() { return graph.object(for: node) }
        if let key = owner.annotations?.lastDestinations[relationship.slot] {
            try? loader.loadMissing([key], of: table)
            if let node = graph.objects.node(key, in: table), node.entity.isKind(of: relationship.destination) {
                return graph.object(for: node)
            }
        }
        let placeholders = Placeholders(graph: graph)
        return graph.objects.isDeleted(owner)
            ? placeholders.blank(relationship.destination, owner.annotations?.absence)
            : placeholders.unloaded(relationship)
    }

    /// Nil for a row of another entity in the destination's table, which only another program can have linked.
    @inline(__always)
    func checked(_ node: Node) -> Node? {
        if node.entity.isKind(of: relationship.destination) { return node }
        graph.errors.record(PersistenceError(unreadable: relationship, key: owner.key))
        return nil
    }
}
