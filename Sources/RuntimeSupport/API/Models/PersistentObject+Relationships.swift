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
    public final subscript<Model>(_toMany slot: Int) -> ToMany<Model> { ToMany(_members: Members(of: self, at: slot)) }

    /// An ordered to-many.
    @inlinable
    public final subscript<Model>(_ordered slot: Int) -> OrderedToMany<Model> {
        OrderedToMany(_members: Members(of: self, at: slot))
    }

    /// Sets a to-many. A subscript's setter would take over the value, where this borrows it.
    @inline(never)
    public final func _setToMany<Model>(_ slot: Int, _ list: ToMany<Model>) { list._members.assign(to: self, at: slot) }

    /// Sets an ordered to-many.
    @inline(never)
    public final func _setOrderedToMany<Model>(_ slot: Int, _ list: OrderedToMany<Model>) {
        list._members.assign(to: self, at: slot)
    }

    /// Gives a new object the members of a to-many.
    @inlinable
    public final func _append(_ slot: Int, _ members: [some PersistentObject]) {
        for member in members { setDestination(member, at: slot) }
    }
}

extension PersistentObject {
    @usableFromInline
    final func destination(at slot: Int) -> PersistentObject? {
        guard let graph else {
            node.access(slot, through: nil)
            return nil
        }
        return observedToOne(at: slot, in: graph).destination().map(graph.object(for:))
    }

    @usableFromInline
    final func requiredDestination(at slot: Int) -> PersistentObject {
        observedToOne(at: slot, in: makeGraph()).requiredDestination()
    }

    @usableFromInline
    final func setDestination(_ destination: PersistentObject?, at slot: Int) {
        let relationship: RelationshipMap = node.entity.relationship(at: slot)
        if let destination { link(relationship, to: destination) } else if graph != nil { apply(.clear(relationship)) }
    }

    final func link(_ relationship: RelationshipMap, to other: PersistentObject) {
        // If only the other has no graph, the edit brings it in.
        if graph == nil, let target = other.graph {
            _ = Adoption(graph: target).adopt(self)
        } else if graph == nil || other.graph != nil && other.graph !== graph {
            Adoption.unite(self, other)
        }
        apply(.link(relationship, to: other))
    }

    private final func observedToOne(at slot: Int, in graph: ObjectGraph) -> ToOneReader {
        graph.notifier.observeRelationship(at: slot, of: node)
        return ToOneReader(graph, node.entity.relationship(at: slot), of: node)
    }
}
