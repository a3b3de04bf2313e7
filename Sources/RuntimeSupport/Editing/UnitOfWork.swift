/// One change that an app makes to an object, apart from a delete, which can throw.
enum Edit {
    case setValue(SlotValue, slot: Int)
    /// Sets a to-one, or appends to a to-many.
    case link(RelationshipMap, to: PersistentObject)
    /// Empties a to-one.
    case clear(RelationshipMap)
    case remove(PersistentObject, from: RelationshipMap)
    case reorder(RelationshipMap, Reordering)
    case insert
}

/// The one way by which edits enter a graph.
///
/// Take `book.author = ursula`. The setter applies `.link`, and this type checks that both objects can take the link.
/// `InverseRules` then changes the book's column and both authors' lists, and calls `markDirty` for each node. That puts
/// the node in the `ChangeLog`, from which queries and the save learn of it, and queues its notices. The `Notifier`
/// delivers them when the edit is over, and so starts the autosave.
struct UnitOfWork {
    let graph: ObjectGraph

    func apply(_ edit: Edit, to object: PersistentObject) {
        let node: Node = object.node
        graph.notifier.operation {
            switch edit {
            case .setValue(let value, let slot): set(slot, of: object, to: value)
            case .link(let relationship, let member): link(object, relationship, to: member)
            case .clear(let relationship): clear(relationship, of: node)
            case .remove(let member, let relationship): remove(member, from: relationship, of: node)
            case .reorder(let relationship, let reordering): reorder(relationship, of: node, reordering)
            case .insert:
                node.marks.isInsertedByName = true
                Inserter(graph: graph).insert(object)
            }
        }
    }

    /// Notes that a slot of a node has changed.
    @inline(__always)
    func markDirty(_ node: Node, at slot: Int, of object: PersistentObject? = nil) {
        markDirty(node, changing: slot, of: object)
        graph.notifier.notify(node, slot)
    }

    /// Without a slot, nothing that a query could name has changed.
    @inline(never)
    func markDirty(_ node: Node, changing slot: Int? = nil, of object: PersistentObject?) {
        guard node.isManaged else { return }
        if graph.changes.add(node) { keepAlive(object ?? node.object) }
        graph.notifier.noteEdit()
        guard graph.freshness.hasLiveQueries, let slot else { return }
        outdateQueries(on: slot == node.lifeSlot ? node.entity.tableNumber : node.entity.properties[slot].topic)
    }

    @inline(never)
    private func keepAlive(_ object: consuming PersistentObject?) {
        if let object { graph.context?.keepAlive(object) }
    }

    /// Takes the number of a table, or a property's `topic`.
    @inline(never)
    func outdateQueries(on topic: Int) {
        graph.freshness.outdateQueries(on: topic)
        graph.notifier.notify(queried: topic)
    }

    /// Call it before an attribute takes a new value, whether by an edit, a rollback or another writer's save.
    @inline(__always)
    func willChange(_ slot: Int, of node: Node) {
        guard graph.mapping.hasSortedRelationships else { return }
        let sorted: [RelationshipMap] = node.entity.attribute(at: slot).sortedRelationships
        guard !sorted.isEmpty else { return }
        graph.positions.sortKeyWillChange(slot, of: node)
        graph.notifier.notify(sorted)
    }

    /// Whether an object has no row to take an edit. Unless the app deleted it itself, that fails the next save.
    @inline(__always)
    func dropsEdit(to node: Node, at slot: Int) -> Bool {
        guard let absence = node.annotations?.absence else { return false }
        graph.errors.dropEdit(absence.error(editing: node.entity.properties[slot]))
        return true
    }

    /// Takes back the refused links of a relationship, or only the one to `member`.
    @inline(__always)
    func withdrawRefusedLinks(_ relationship: RelationshipMap, of node: Node, to member: Node? = nil) {
        guard graph.errors.hasRefusedLinks else { return }
        // The main context can now save what was waiting.
        for holder in graph.errors.withdrawLinks(relationship, of: node, to: member) { markDirty(holder, of: nil) }
    }

    @inline(__always)
    private func set(_ slot: Int, of object: PersistentObject, to value: SlotValue) {
        let node: Node = object.node
        node.willSet(slot)
        if graph.mapping.hasSortedRelationships, !node.entity.attribute(at: slot).sortedRelationships.isEmpty {
            graph.copies.freezeAll(in: graph)
        }
        willChange(slot, of: node)
        node.write(value, at: slot)
        if graph.mapping.hasStamps { node.noteAssignment(to: slot) }
        markDirty(node, changing: slot, of: object)
        node.didSet(slot)
        // Even the value that it shows may be an edit that was never saved.
        _ = dropsEdit(to: node, at: slot)
    }

    private func link(_ source: PersistentObject, _ relationship: RelationshipMap, to object: PersistentObject) {
        let (owner, member): (Node, Node) = (source.node, object.node)
        if dropsEdit(to: owner, at: relationship.slot) { return }
        if !relationship.isToMany { withdrawRefusedLinks(relationship, of: owner) }
        if object.graph == nil {
            if owner.isManaged, !graph.objects.isDeleted(owner) {
                Inserter(graph: graph).insertUnlinked(object)
            } else {
                _ = Adoption(graph: graph).adopt(object)
            }
        }
        guard object.graph === graph, !graph.objects.isDeleted(owner), !graph.objects.isDeleted(member) else {
            return refuseLink(from: owner, relationship, to: object)
        }
        if owner.isManaged {
            Inserter(graph: graph).insertReachable(from: member, of: object)
        } else if member.isManaged, relationship.inverse != nil {
            Inserter(graph: graph).insertReachable(from: owner, of: source)
        }
        InverseRules(graph: graph).link(owner, relationship, to: member)
        if graph.session == nil { Loader(graph: graph).sweepIfDue() }
    }

    private func refuseLink(from owner: Node, _ relationship: RelationshipMap, to object: PersistentObject) {
        let member: Node = object.node
        let isMemberDeleted: Bool = object.graph?.objects.isDeleted(member) == true
        if !graph.objects.isDeleted(owner) {
            let name: String = member.entity.name
            let orphanHint: String =
                relationship.deletesOrphans ? ". A save deletes one that has left its last owner" : ""
            let (kind, text): (PersistenceError.Kind, String) =
                isMemberDeleted
                ? (.linkToDeletedObject, "a deleted \(name)\(orphanHint)")
                : (.wrongContext, "a \(name) of another context")
            refuse(owner, relationship, member, kind, text, inserting: isMemberDeleted && relationship.inverse != nil)
        } else if let inverse = relationship.inverse {
            let other = UnitOfWork(graph: object.makeGraph())
            other.graph.notifier.operation {
                other.refuse(
                    member, inverse, owner, .linkToDeletedObject, "a deleted \(owner.entity.name)", inserting: true)
            }
        }
    }

    /// A link to a deleted object would have brought the holder into the context, and only there can it fail a save.
    private func refuse(
        _ holder: Node, _ relationship: RelationshipMap, _ other: Node, _ kind: PersistenceError.Kind, _ given: String,
        inserting: Bool
    ) {
        graph.errors.refuseLink(
            from: holder, relationship, to: other, PersistenceError(kind, at: relationship, "was given \(given)"))
        if inserting, graph.session != nil { Inserter(graph: graph).insertReachable(from: holder) }
        markDirty(holder, of: nil)
    }

    private func clear(_ relationship: RelationshipMap, of owner: Node) {
        if dropsEdit(to: owner, at: relationship.slot) { return }
        withdrawRefusedLinks(relationship, of: owner)
        if graph.objects.isDeleted(owner) {
            // A link between two deleted objects stays, or a cascade that is worked out again would spare one of them.
            guard let destination = ToOneReader(graph, relationship, of: owner).destination(),
                !graph.objects.isDeleted(destination)
            else { return }
        }
        InverseRules(graph: graph).assign(nil, to: relationship, of: owner)
    }

    private func remove(_ object: PersistentObject, from relationship: RelationshipMap, of owner: Node) {
        let member: Node = object.node
        if dropsEdit(to: owner, at: relationship.slot) { return }
        withdrawRefusedLinks(relationship, of: owner, to: member)
        if member.unloadedKey(in: relationship, of: owner) != nil { Placeholders(graph: graph).dismiss(member) }
        guard object.graph === graph,
            !graph.objects.isDeleted(owner) || ListReader(graph, relationship, of: owner).contains(object)
        else { return }
        if !graph.objects.isDeleted(member) {
            InverseRules(graph: graph).unlink(owner, relationship, from: member)
        } else if graph.objects.isDeleted(owner) {
            // It went with its owner and stays deleted, but as one that the app has named, which the list does not show.
            try? Deleter(graph: graph).delete([KeyGroup(table: member.entity.table, keys: [member.key])])
        }
    }

    private func reorder(_ relationship: RelationshipMap, of owner: Node, _ reordering: Reordering) {
        let reader = ListReader(graph, relationship, of: owner)
        guard !dropsEdit(to: owner, at: relationship.slot), !graph.objects.isDeleted(owner), let list = reader.load()
        else { return }
        let view: ListView = reader.numberedView(of: list)
        let (formerCount, isLogged): (Int, Bool) = (view.positions.longestCount, owner.state == .stored)
        graph.copies.freeze(relationship, of: owner, in: graph)
        if view.isCurrent, view.positions.keys.count == list.keys.count {
            guard list.reorder(reordering, formerCount: formerCount, isLogged: isLogged) else { return }
        } else {
            var order = Array(view.positions.keys)
            let moved: [Int64] = reordering.apply(to: &order, formerCount: formerCount)
            guard !moved.isEmpty else { return }
            list.move(moved, asIn: order, isLogged: isLogged)
        }
        markDirty(owner, at: relationship.slot)
    }
}
