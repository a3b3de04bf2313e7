/// Puts objects in a context, with all that they reach.
struct Inserter {
    let graph: ObjectGraph

    func insert(_ object: PersistentObject) {
        let node: Node = object.node
        if object.graph == nil, node.entity.mapping === graph.mapping { return insertUnlinked(object) }
        guard node.entity.mapping === graph.mapping, Adoption(graph: graph).adopt(object) else {
            return refuse(node, .wrongContext, whyForeign(object))
        }
        if graph.objects.isDeleted(node), !Deleter(graph: graph).undelete(node) {
            return refuse(
                node, .linkToDeletedObject, "has been deleted. Make a new one, and roll back or refresh the context")
        }
        if node.isManaged, node.annotations?.absence == .discardedAlong { clearAbsence(of: node) }
        insertReachable(from: node, of: object)
    }

    /// Takes an object that has no graph. It has never been linked, and so reaches nothing.
    func insertUnlinked(_ object: PersistentObject) {
        graph.objects.add(object.node)
        object.graph = graph
        admit(object.node, of: object)
    }

    /// Takes a node of this graph, and its object if that is at hand.
    @inline(__always)
    func insertReachable(from start: Node, of object: PersistentObject? = nil) {
        if start.state == .detached { insertCluster(from: start, of: object) }
    }

    private func insertCluster(from start: Node, of object: PersistentObject?) {
        let (objects, changes): (IdentityMap, ChangeLog) = (graph.objects, graph.changes)
        var next: Int = changes.inserted.count
        var holdsDeletedMember: Bool = false
        admit(start, of: object)
        while next < changes.inserted.count {
            let current: Node = changes.inserted[next]
            next += 1
            current.forEachLink { relationship, key in
                if key.isProvisional, let other = objects.node(key, in: relationship.destination.table),
                    other.state == .detached
                {
                    admit(other)
                }
                changes.addLink(relationship, from: current, to: key, isLinked: true)
                if relationship.inverse == nil, relationship.declaration.deleteRule == .cascade,
                    objects.deletes.contains(relationship.destination.table.tag(key))
                {
                    holdsDeletedMember = true
                }
            }
        }
        objects.trimDetached()
        // As when a trip is copied, the original is deleted with its album, and only then the copy is inserted.
        if holdsDeletedMember { Deleter(graph: graph).reapplyRules() }
    }

    @inline(__always)
    private func admit(_ node: Node, of object: PersistentObject? = nil) {
        if node.hasLists {
            // In a context, members stand in the order of their arrival there.
            for relationship in node.entity.toManys {
                guard let list = node.list(relationship) else { continue }
                graph.copies.freeze(relationship, of: node, in: graph)
                list.view?.outdate()
            }
        }
        if node.annotations != nil { clearAbsence(of: node) }
        graph.changes.insert(node)
        UnitOfWork(graph: graph).markDirty(node, at: node.lifeSlot, of: object)
        if graph.freshness.hasLiveQueries { graph.freshness.noteInsert(in: node.entity.table) }
    }

    /// What went with a discarded object has lost its links, so saving it would store something else than the app made.
    @inline(never)
    private func clearAbsence(of node: Node) {
        guard node.annotate().absence.take() == .discardedAlong else { return }
        refuse(
            node, .editToMissingObject,
            "is \(Absence.discardedAlong.rawValue). Upsert first, and link to the object that is returned")
    }

    private func whyForeign(_ object: PersistentObject) -> String {
        guard object.node.entity.mapping === graph.mapping else {
            return "is not a model of the schema \(graph.mapping.layout.index.schema.name)"
        }
        return object.isDeletedObject
            ? "was deleted in another context, or saved by a write that failed. Make a new one"
            : "belongs to another context, as does whatever is linked to that one's objects. Pass them through model(for:)"
    }

    private func refuse(_ node: Node, _ kind: PersistenceError.Kind, _ text: String) {
        graph.errors.record(
            PersistenceError(kind, "the inserted \(node.entity.name) \(text)", entity: node.entity.name))
    }
}
