// What generated relationships call, by slot.
@_spi(V1)
extension PersistentObject {
    /// An optional to-one.
    @inlinable
    public final subscript<Model: PersistentObject>(_toOneOrNil slot: Int) -> Model? {
        get { destination(at: slot).map { unsafeDowncast($0, to: Model.self) } }
        set { setDestination(newValue, at: slot) }
    }

    /// A required to-one.
    @inlinable
    public final subscript<Model: PersistentObject>(_toOne slot: Int) -> Model {
        get { unsafeDowncast(requiredDestination(at: slot), to: Model.self) }
        set { setDestination(newValue, at: slot) }
    }

    /// A to-many.
    @inlinable
    public final subscript<Model: PersistentObject>(_toMany slot: Int) -> ToMany<Model> { ToMany(members(at: slot)) }

    /// An ordered to-many.
    @inlinable
    public final subscript<Model: PersistentObject>(_ordered slot: Int) -> OrderedToMany<Model> {
        OrderedToMany(members(at: slot))
    }
}

extension PersistentObject {
    @usableFromInline
    final func destination(at slot: Int) -> PersistentObject? {
        let side: Side = node.entity.side(at: slot)
        guard let graph else {
            node.access(slot, in: nil)
            return nil
        }
        graph.observe(side, of: node)
        return graph.destination(side, of: node).map(graph.object(for:))
    }

    @usableFromInline
    final func requiredDestination(at slot: Int) -> PersistentObject {
        let side: Side = node.entity.side(at: slot)
        home().observe(side, of: node)
        return home().requiredDestination(side, of: node)
    }

    @usableFromInline
    final func setDestination(_ destination: PersistentObject?, at slot: Int) {
        let side: Side = node.entity.side(at: slot)
        if let destination { return link(side, to: destination) }
        if refusesEdit(at: slot) { return }
        withdrawRefusals(of: side)
        guard let graph, node[side] != nil || node.linkEpoch != graph.epoch,
            !graph.isDead(node) || graph.destination(side, of: node) != nil
        else { return }
        graph.assign(nil, to: side, of: node)
        graph.deliverNotices()
    }

    @usableFromInline
    final func members(at slot: Int) -> Members {
        node.access(slot, in: graph)
        return Members(owner: self, slot: slot)
    }

    final func link(_ side: Side, to other: PersistentObject) {
        guard let graph = Graph.uniting(self, side, other) else { return }
        graph.link(node, side, to: other.node)
        graph.deliverNotices()
    }
}
