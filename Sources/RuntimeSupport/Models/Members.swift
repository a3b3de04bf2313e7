/// One to-many of one object, without its element type. `ToMany` and `OrderedToMany` wrap it.
public struct Members {
    let owner: PersistentObject
    let slot: Int

    var side: Side { owner.node.entity.side(at: slot) }

    /// The graph, with the current observer told of the read.
    private var observedGraph: Graph {
        let graph: Graph = owner.home()
        graph.observe(side, of: owner.node)
        return graph
    }

    var count: Int { observedGraph.memberCount(side, of: owner.node) }

    /// The members that the app sees, loaded.
    @usableFromInline
    var keys: [Int64] { observedGraph.memberKeys(side, of: owner.node, withRows: true) }

    @usableFromInline
    func forEach(_ keys: [Int64], _ body: (PersistentObject) -> Void) {
        owner.graph?.forEachMember(keys, side, of: owner.node, body)
    }

    @inlinable
    func objects<Model: PersistentObject>(as _: Model.Type = Model.self) -> [Model] {
        let keys: [Int64] = keys
        var models: [Model] = []
        models.reserveCapacity(keys.count)
        forEach(keys) { models.append(unsafeDowncast($0, to: Model.self)) }
        return models
    }

    subscript(offset: Int) -> PersistentObject { observedGraph.member(at: offset, side, of: owner.node) }

    /// Whether a position is past the end through no mistake of the app's.
    func hasLost(_ position: Int) -> Bool { owner.home().hasLost(position, side, of: owner.node) }

    /// Fails the next save if the owner is missing.
    func refusesEdit() -> Bool { owner.refusesEdit(at: slot) }

    func offset(of member: PersistentObject) -> Int? {
        let graph: Graph = observedGraph
        guard member.graph === graph, member.node.entity.table === side.destination.table else { return nil }
        return graph.memberKeys(side, of: owner.node).firstIndex(of: member.node.key)
    }

    func contains(_ member: PersistentObject) -> Bool {
        let graph: Graph = observedGraph
        guard member.graph === graph, !graph.isDead(member.node) else { return false }
        return graph.loadedList(side, of: owner.node)?.contains(member.node.key) ?? false
    }

    @usableFromInline
    func append(_ member: PersistentObject) {
        if key(behind: member) == nil { owner.link(side, to: member) }
    }

    /// The member that one of this list's own placeholders stands for.
    private func key(behind placeholder: PersistentObject) -> Int64? {
        placeholder.node.rarities?.standsFor.flatMap { $0.owner === owner.node && $0.side === side ? $0.key : nil }
    }

    func remove(_ member: PersistentObject) {
        if refusesEdit() { return }
        owner.withdrawRefusals(of: side, to: member.node)
        if key(behind: member) != nil { owner.graph?.dismiss(member.node) }
        guard let graph = owner.graph, member.graph === graph, !graph.isDead(member.node),
            !graph.isDead(owner.node) || contains(member)
        else { return }
        graph.unlink(owner.node, side, from: member.node)
        graph.deliverNotices()
    }

    func replaceAll(with wanted: [PersistentObject]) {
        if refusesEdit() { return }
        owner.withdrawRefusals(of: side)
        let kept: Set<PersistentObject> = Set(wanted)
        let keptUnseen: Set<Int64> = Set(wanted.compactMap(key(behind:)))
        for member in objects(as: PersistentObject.self)
        where !kept.contains(member) && key(behind: member).map(keptUnseen.contains) != true {
            remove(member)
        }
        for member in wanted { append(member) }
        if side.isOrdered { arrange(wanted) }
    }

    /// Puts the given members first, in the given order.
    func arrange(_ members: [PersistentObject]) {
        let graph: Graph = owner.home()
        reorder { keys in
            var unplaced: Set<Int64> = Set(keys)
            var order: [Int64] = members.filter { $0.graph === graph }.compactMap {
                unplaced.remove(key(behind: $0) ?? $0.node.key)
            }
            order += keys.filter(unplaced.contains)
            // Members that match at the start or the end stay where the store has them.
            let head: Int = zip(order, keys).prefix(while: ==).count
            let tail: Int = zip(order[head...].reversed(), keys.reversed()).prefix(while: ==).count
            keys = order
            return Array(order[head...].dropLast(tail))
        }
    }

    /// `change` returns the keys that it moved.
    func reorder(_ change: (inout [Int64]) -> [Int64]) {
        if refusesEdit() { return }
        let graph: Graph = owner.home()
        graph.reorder(side, of: owner.node, change)
        graph.deliverNotices()
    }
}
