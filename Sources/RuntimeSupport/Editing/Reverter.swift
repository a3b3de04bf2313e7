/// Takes back all the unsaved changes.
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
                UnitOfWork(graph: graph).outdateQueries(on: node.entity.table)
                if node.state != .inserted, revert(node) { hasLinkEdits = true }
            }
            for node in graph.changes.inserted { detach(node) }
            if hasLinkEdits { Refresher(graph: graph).outdateLinks() }
            graph.positions.advance(.reset)
            Saver(graph: graph).forgetChanges()
            Refresher(graph: graph).catchUp(behind)
            Loader(graph: graph).sweepIfDue()
        }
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
