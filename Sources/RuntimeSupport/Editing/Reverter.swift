/// Takes back unsaved changes: all of them, or those of one object.
struct Reverter {
    let graph: ObjectGraph

    func rollback() {
        graph.notifier.operation {
            let behind: [Node] = graph.freshness.editsAreBehind ? graph.changes.dirty : []
            var hasLinkEdits: Bool = !graph.objects.deletes.isEmpty
            if !graph.changes.isEmpty { graph.copies.freezeAll(in: graph) }
            for node in graph.changes.deletedTwice { node.annotate().absence = .deletedElsewhere }
            Deleter(graph: graph).replaceDeletes(with: PendingDeletes())
            graph.errors.reset()
            graph.errors.clearFailures()
            _ = graph.errors.takeDroppedEdit()
            for node in graph.changes.dirty {
                UnitOfWork(graph: graph).outdateQueries(on: node.entity.tableNumber)
                if node.state != .inserted, revert(node) { hasLinkEdits = true }
            }
            detach(graph.changes.inserted)
            if hasLinkEdits { Refresher(graph: graph).outdateLinks() }
            graph.positions.advance(.reset)
            Saver(graph: graph).forgetChanges()
            Refresher(graph: graph).catchUp(behind)
            Loader(graph: graph).sweepIfDue()
        }
    }

    /// The other ends of its links follow, and the unsaved objects that depend on it leave the context.
    func rollback(_ node: Node) {
        let (work, links): (UnitOfWork, LinkReverter) = (UnitOfWork(graph: graph), LinkReverter(graph: graph))
        graph.notifier.operation {
            graph.copies.freezeAll(in: graph)
            let leaving = Dependents(of: node, in: graph)
            if node.state == .stored, graph.objects.deletes.isRoot(node.tag) {
                _ = Deleter(graph: graph).undelete(node)
            }
            let editCount: Int = graph.notifier.editCount
            for member in leaving.nodes + [node] {
                for relationship in member.entity.relationships { work.withdrawRefusedLinks(relationship, of: member) }
                links.withdrawLinks(of: member, stayTogether: leaving.contains)
            }
            if graph.notifier.editCount != editCount || !leaving.nodes.isEmpty {
                withdrawDeletes(of: node, and: leaving)
                // A link that has come back is as it was read, which may be long ago.
                Refresher(graph: graph).outdateLinks()
            }
            for original in node.originals { links.revert(original.slot, of: node) }
            for member in leaving.nodes + [node] { work.markDirty(member, at: member.lifeSlot) }
            detach(leaving.nodes)
            graph.changes.forget(leaving.nodes)
            node.annotations?.forgetEdits()
            graph.session?.forgetUnsavedChanges()
            graph.positions.advance(.reset)
            if graph.freshness.editsAreBehind { Refresher(graph: graph).catchUp([node]) }
        }
    }

    /// The links that have come back may change what the other deletes take. If they deny one, the save says so.
    private func withdrawDeletes(of node: Node, and leaving: Dependents) {
        let (objects, deleter): (IdentityMap, Deleter) = (graph.objects, Deleter(graph: graph))
        guard !objects.deletes.isEmpty else { return }
        objects.withdrawDeletes(objects.deletes.groups.filtered(leaving.contains))
        objects.addDeletes { $0.version = nil }
        deleter.allowed(objects.deletes.roots.filtered { $0 != node.tag }).map(deleter.replaceDeletes)
    }

    /// Says whether any link changed.
    private func revert(_ node: Node) -> Bool {
        var hasLinkEdits: Bool = false
        for original in node.originals {
            if node.entity.properties[original.slot] is AttributeMap {
                UnitOfWork(graph: graph).willChange(original.slot, of: node)
            } else {
                hasLinkEdits = true
            }
            graph.notifier.notify(node, original.slot)
        }
        node.revertValues()
        for relationship in node.entity.toManys where node.list(relationship) != nil {
            node.list(relationship)?.revert()
            hasLinkEdits = true
        }
        return hasLinkEdits
    }

    /// What an undo has brought back is deleted again.
    private func detach(_ nodes: [Node]) {
        let restored: [Node] = nodes.filter { $0.annotations?.restoredKey != nil }
        var keys = SavedKeys()
        for node in restored { keys.assign(node.lastingKey, to: node.key) }
        for node in nodes {
            if !restored.isEmpty { node.rekeyLinks(by: keys) }
            detach(node)
        }
        for node in restored { graph.objects.markDeleted(node, as: node.lastingKey) }
    }

    /// Takes an unsaved node out of the context. It keeps its links, but for those that a stored object has forgotten.
    private func detach(_ node: Node) {
        for relationship in node.entity.relationships where relationship.inverse != nil {
            if relationship.isToMany {
                node.list(relationship)?.forget { !$0.isProvisional }
            } else if node[relationship]?.isProvisional == false {
                node.cut(relationship)
            }
            graph.notifier.notify(node, relationship.slot)
        }
        graph.objects.markDetached(node)
        graph.notifier.notify(node, node.lifeSlot)
    }
}
