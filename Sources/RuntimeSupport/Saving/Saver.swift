/// Writes a graph's changes to its store.
///
/// A save has three steps. Under the store's lock, the deletes are worked out again if the store has changed, and a
/// `ChangeSetBuilder` describes all that is to be written. The session commits that. Only then does the graph change: new
/// objects take their keys, edits become what the store holds, and deleted objects become tombstones.
struct Saver {
    let graph: ObjectGraph

    /// What an app's own `save()` does. It first throws what getters and setters could not.
    func save() throws {
        try graph.errors.throwFailure()
        if let dropped = graph.notifier.operation(graph.errors.takeDroppedEdit) { throw dropped }
        try write(nil)
    }

    /// Writes all the changes, or only those of a turn that depends on no other.
    func write(_ turn: Turn?) throws {
        let dirty: [Node] = turn.map { graph.changes.dirty.filter($0.contains) } ?? graph.changes.dirty
        let hasDeletes: Bool = turn.map { !$0.pendingRoots(in: graph).isEmpty } ?? !graph.objects.deletes.isEmpty
        let refusal: PersistenceError? = graph.errors.refusal {
            $0.isManaged && !graph.objects.isDeleted($0) && turn?.contains($0) != false
        }
        if let refusal { throw refusal }
        try graph.notifier.operation {
            let behind: [Node] = graph.freshness.editsAreBehind ? dirty : []
            let mayLeaveGarbage: Bool = hasDeletes || !graph.changes.inserted.isEmpty
            if hasDeletes { graph.copies.freezeAll(in: graph) }
            do {
                if hasDeletes || dirty.contains(where: \.hasChanges) { try commit(dirty, of: turn) }
            } catch let error as PersistenceError where error.kind == .conflict {
                graph.freshness.editsAreBehind = true
                throw error
            }
            graph.positions.advance(.save)
            if hasDeletes { graph.notifier.notify(.hasChanges) }
            if hasDeletes, turn == nil { graph.errors.reset() }
            forgetChanges(to: turn == nil ? nil : dirty)
            Refresher(graph: graph).catchUp(behind)
            if mayLeaveGarbage || graph.objects.isOverweight { Loader(graph: graph).sweepIfDue() }
        }
    }

    /// Forgets the changes to some nodes, or all changes, once they have been saved or undone.
    func forgetChanges(to nodes: [Node]? = nil) {
        if !graph.changes.isEmpty { graph.notifier.notify(.hasChanges) }
        if nodes == nil {
            // Failures that come again in an idle context are the same ones, and are not logged again.
            if !graph.changes.isEmpty { graph.errors.reset() }
            graph.objects.replaceDeletes(with: PendingDeletes())
            graph.freshness.editsAreBehind = false
        }
        for node in nodes ?? graph.changes.dirty { graph.objects.weigh(node) }
        graph.changes.clear(nodes)
        graph.session?.forgetUnsavedChanges()
        graph.context?.releaseSavedObjects()
    }

    private func commit(_ dirty: [Node], of turn: Turn?) throws {
        guard let session = graph.session, let database = graph.database else { return }
        var builder: ChangeSetBuilder!
        var save: ChangeHub.Save?
        database.hub.willSave()
        defer { database.hub.didSave(save) }
        let isDetailed: Bool = database.hub.wantsDetails
        let receipt: Receipt = try session.commit { version in
            builder = ChangeSetBuilder(
                graph, dirty: dirty,
                inserted: turn.map { graph.changes.inserted.filter($0.contains) } ?? graph.changes.inserted,
                deletes: try deletes(of: turn, at: version))
            var changes: ChangeSet = try builder.build()
            changes.listsDeletedRows = isDetailed
            return changes
        }
        func ids(_ nodes: [Node]) -> Set<PersistentID> {
            Set((isDetailed ? nodes : []).filter(\.hasChanges).map { id($0.entity.name, receipt.keys[$0.key]) })
        }
        func id(_ entity: String, _ key: Int64) -> PersistentID {
            PersistentID(store: database.store.identity, entity: entity, key: key)
        }
        let change = StoreChange(
            inserted: ids(builder.inserted), updated: ids(builder.edited), deleted: Set(receipt.deletedRows.map(id)),
            isExternal: false)
        save = ChangeHub.Save(change: change, writer: ObjectIdentifier(graph), tables: receipt.tables)
        accept(builder, keys: receipt.keys, isWhole: turn == nil)
        Refresher(graph: graph).advance(to: receipt.before)
        if graph.freshness.refreshedVersion == receipt.before { graph.freshness.refreshedVersion = receipt.after }
        graph.freshness.see(receipt.after)
    }

    private func deletes(of turn: Turn?, at version: StoreVersion) throws -> PendingDeletes {
        let pending: PendingDeletes = graph.objects.deletes
        if pending.isEmpty || (turn == nil && pending.version == version) { return pending }
        let current: PendingDeletes = try Deleter(graph: graph).deletes(
            from: turn?.pendingRoots(in: graph) ?? pending.roots, at: version)
        // Another writer may have put an edited or new object in the way of a cascade, and its edits would go unnoticed.
        for node in graph.changes.dirty
        where current.contains(node.tag) && !pending.contains(node.tag) && node.hasChanges {
            let name: String = node.entity.name
            throw PersistenceError(
                .conflict, "another writer has linked an edited \(name) to an object whose delete would take it along",
                entity: name, rule: "cascade")
        }
        return current
    }

    /// Makes the graph agree with what has been committed.
    private func accept(_ saved: ChangeSetBuilder, keys: SavedKeys, isWhole: Bool) {
        if !saved.inserted.isEmpty {
            for node in graph.changes.dirty { node.rekeyLinks(by: keys) }
            for node in graph.objects.detached { node.rekeyLinks(by: keys) }
        }
        let epoch: Int32 = graph.freshness.epoch
        for node in saved.inserted {
            graph.objects.markSaved(node, as: keys[node.key])
            (node.marks.valueEpoch, node.marks.linkEpoch) = (epoch, epoch)
            graph.notifier.notify(node, node.lifeSlot)
            guard node.hasLists else { continue }
            for slot in node.entity.toManySlots { node.list(at: slot)?.epoch = epoch }
        }
        for node in saved.edited { node.clearEdits() }
        guard !graph.objects.deletes.isEmpty else { return }
        let deleter = Deleter(graph: graph)
        // Another writer may have changed what the cascades reach.
        let areAsPending: Bool = isWhole && graph.objects.deletes.version == saved.deletes.version
        if !areAsPending { deleter.outdate(graph.objects.deletes.groups + saved.deletes.groups) }
        for group in saved.deletes.groups {
            for key in group.keys { graph.objects.markDeleted(key, in: group.table) }
        }
        if areAsPending {
            deleter.notify(of: saved.deletes.groups)
            graph.objects.settleDeletes()
        } else if !isWhole, !saved.deletes.isEmpty {
            graph.objects.withdrawDeletes(saved.deletes.groups)
            graph.objects.addDeletes { $0.version = nil }
        }
    }
}
