/// Makes deletes, takes them back, and works them out again when the store has changed. `DeleteRules` says what each
/// one takes along.
struct Deleter {
    let graph: ObjectGraph

    private var objects: IdentityMap { graph.objects }

    /// Deletes them as one, so that a rule which one of them would break alone does not count. A throw changes nothing.
    func delete(_ all: [PersistentObject]) throws {
        var roots: [KeyGroup] = []
        for object in all where object.node.isManaged {
            let node: Node = object.node
            guard object.graph === graph else {
                let name: String = node.entity.name
                throw PersistenceError(.wrongContext, "the deleted \(name) belongs to another context", entity: name)
            }
            try graph.positions.checkDelete(of: node)
            roots.add(node.key, in: node.entity.table)
        }
        try delete(roots)
        for object in all where object.node.state == .deleted && object.graph === graph {
            graph.notifier.operation { Placeholders(graph: graph).delete(object.node) }
        }
    }

    /// A throw changes nothing.
    func delete(_ roots: [KeyGroup]) throws {
        guard let session = graph.session, !roots.isEmpty else { return }
        try graph.notifier.operation {
            graph.copies.freezeAll(in: graph)
            let asksStore: Bool = roots.contains(where: \.table.hasDeleteRules)
            var marked: [KeyGroup] = []
            func mark(at version: StoreVersion?) throws {
                try objects.addDeletes { deletes in
                    let isFirst: Bool = deletes.isEmpty
                    marked = try DeleteRules(graph: graph, session: session).apply(to: roots, in: &deletes)
                    if isFirst || asksStore { deletes.version = isFirst || deletes.version == version ? version : nil }
                }
            }
            try asksStore ? session.reading(mark) : mark(at: graph.freshness.version)
            graph.changes.addDelete(of: roots, marking: marked)
            graph.notifier.noteEdit()
            // An object that a cascade took leaves its deleted owner's list when it is deleted itself.
            notify(of: marked.isEmpty ? roots : marked)
        }
    }

    /// Takes back a delete that has not been saved. It fails if a cascade would delete the object anyway, or if
    /// the other deletes are then denied.
    func undelete(_ node: Node) -> Bool {
        guard node.state != .deleted else { return false }
        if let groups = separateDelete(of: node) {
            graph.copies.freezeAll(in: graph)
            outdate(groups)
            objects.withdrawDeletes(groups)
            graph.session?.forgetUnsavedChanges()
            graph.notifier.noteEdit()
            return true
        }
        guard let remaining = allowed(objects.deletes.roots.filtered { $0 != node.tag }),
            !remaining.contains(node.tag)
        else { return false }
        replaceDeletes(with: remaining)
        return true
    }

    /// Works the deletes out again, for when links have changed behind them.
    func reapplyRules() {
        guard !objects.deletes.isEmpty else { return }
        if let remaining = allowed(objects.deletes.roots) { return replaceDeletes(with: remaining) }
        // The save then works the rules out again, and throws what went wrong.
        objects.addDeletes { $0.version = nil }
    }

    /// Works the rules out afresh. The session must be on a snapshot of the given version.
    func deletes(from roots: [KeyGroup], at version: StoreVersion) throws -> PendingDeletes {
        var result = PendingDeletes()
        guard let session = graph.session, !roots.isEmpty else { return result }
        result.version = version
        // An object that was spared must not go after all because the app has since moved it out of its keeper.
        result.keepers = objects.deletes.keepers.filter { membership, keepers in
            let relationship: RelationshipMap = graph.mapping.relationships[membership.relationship]
            return !objects.isDeleted(membership.member, in: relationship.destination.table)
                && keepers.contains {
                    objects.node($0, in: relationship.owner.table).map { $0.marks.isDirty && $0.isManaged } == true
                }
        }
        _ = try DeleteRules(graph: graph, session: session).apply(
            to: roots, in: &result, sparing: Set(result.keepers.keys))
        return result
    }

    /// What deleting some roots would take now, or nil if it would fail.
    func allowed(_ roots: [KeyGroup]) -> PendingDeletes? {
        var result: PendingDeletes?
        try? graph.session?.reading { result = try deletes(from: roots, at: $0) }
        return result
    }

    func replaceDeletes(with others: PendingDeletes) {
        guard !objects.deletes.isEmpty || !others.isEmpty else { return }
        graph.copies.freezeAll(in: graph)
        for deletes in [objects.deletes, others] { outdate(deletes.groups) }
        objects.replaceDeletes(with: others)
        graph.session?.forgetUnsavedChanges()
        graph.notifier.noteEdit()
    }

    /// For rows that have come back, or have been deleted by other means than a further pending delete.
    func outdate(_ groups: [KeyGroup]) {
        for group in groups { graph.freshness.outdateQueries(on: group.table.number) }
        notify(of: groups)
    }

    /// What one delete took, if the other deletes would be the same without it. Then they need not be worked out again.
    private func separateDelete(of node: Node) -> [KeyGroup]? {
        guard let session = graph.session else { return nil }
        var groups: [KeyGroup]?
        try? session.reading { version in
            guard version == objects.deletes.version else { return }
            groups = try DeleteRules(graph: graph, session: session).reach(of: node, ifApartFrom: objects.deletes)
        }
        return groups
    }

    func notify(of groups: [KeyGroup]) {
        for group in groups {
            graph.notifier.notify(queried: group.table.number)
            graph.notifier.notify(group.table.incoming)
            graph.notifier.notify(group.table.outgoing)
            for key in group.keys {
                if let node = objects.node(key, in: group.table) { graph.notifier.notify(node, node.lifeSlot) }
            }
        }
    }
}

extension TableMap {
    /// Whether a delete has to ask the store.
    fileprivate var hasDeleteRules: Bool {
        outgoing.contains { $0.declaration.deleteRule == .cascade || $0.declaration.deleteRule == .deny }
            || incoming.contains { $0.isRequired && $0.inverse == nil }
    }
}
