/// Writes a graph's changes to its store.
///
/// A save has three steps. Under the store's lock, the deletes are worked out again if the store has changed, and a
/// `ChangeSetBuilder` describes all that is to be written. The session commits that. Only then does the graph change: new
/// objects take their keys, edits become what the store holds, and deleted objects become tombstones.
struct Saver {
    let graph: ObjectGraph

    /// What an app's own `save()` does. It first throws what getters and setters could not.
    func save() throws {
        if try settle() { return }
        try graph.errors.throwFailure()
        if let dropped = graph.notifier.operation(graph.errors.takeDroppedEdit) { throw dropped }
        try write(nil)
    }

    /// Writes all the changes, or only those of a turn that depends on no other.
    ///
    /// - Parameter committed: An earlier try at the same save, which the store has turned out to have committed.
    func write(_ turn: Turn?, takingIn committed: UnsettledSave? = nil) throws {
        if try settle() { return }
        let hasDeletes: Bool = turn.map { !$0.pendingRoots(in: graph).isEmpty } ?? !graph.objects.deletes.isEmpty
        let refusal: PersistenceError? = graph.errors.refusal {
            $0.isManaged && !graph.objects.isDeleted($0) && turn?.contains($0) != false
        }
        if let refusal { throw refusal }
        try graph.notifier.operation {
            let mayLeaveGarbage: Bool = hasDeletes || !graph.changes.inserted.isEmpty
            if hasDeletes || !graph.mapping.orphanRelationships.isEmpty { graph.copies.freezeAll(in: graph) }
            var saved: (nodes: [Node], keys: SavedKeys?) = (dirty(in: turn), nil)
            do {
                if committed != nil || hasDeletes || saved.nodes.contains(where: \.hasChanges) {
                    saved = try commit(turn, resolving: nil, takingIn: committed)
                }
            } catch let error as PersistenceError where error.kind == .conflict {
                graph.freshness.editsAreBehind = true
                guard graph.access.conflictPolicy != .fail else { throw error }
                saved = try commit(turn, resolving: graph.access.conflictPolicy)
            }
            let behind: [Node] = graph.freshness.editsAreBehind ? saved.nodes : []
            graph.positions.advance(.save)
            if hasDeletes { graph.notifier.notify(.hasChanges) }
            if hasDeletes, turn == nil { graph.errors.reset() }
            forgetChanges(to: turn == nil ? nil : saved.nodes)
            graph.recorder?.didSave(in: RecordedContext(graph), savedKey: saved.keys.map { keys in { keys[$0] } })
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

    private func dirty(in turn: Turn?) -> [Node] {
        turn.map { graph.changes.dirty.filter($0.contains) } ?? graph.changes.dirty
    }

    /// Returns the nodes that were dirty, and the keys that new ones were given.
    private func commit(
        _ turn: Turn?, resolving policy: ModelContext.ConflictPolicy?, takingIn committed: UnsettledSave? = nil
    ) throws -> ([Node], SavedKeys?) {
        guard let session = graph.session, let database = graph.database else { return ([], nil) }
        var result: (nodes: [Node], keys: SavedKeys?) = ([], nil)
        try graph.access.write(to: database) { mode in
            var builder: ChangeSetBuilder!
            var stamps: (rows: [ChangeSet.Stamps], time: Double) = ([], 0)
            let isDetailed: Bool = database.hub.wantsDetails
            func describe(deleting deletes: PendingDeletes) {
                builder = ChangeSetBuilder(
                    graph, dirty: result.nodes,
                    inserted: turn.map { graph.changes.inserted.filter($0.contains) } ?? graph.changes.inserted,
                    deletes: deletes)
            }
            func prepare(at version: StoreVersion) throws -> ChangeSet {
                if let policy { try ConflictResolver(graph: graph).resolve(by: policy) }
                result.nodes = dirty(in: turn)
                var deletes: PendingDeletes = try deletes(of: turn, at: version)
                try Orphans(graph, session: session).add(to: &deletes, among: result.nodes)
                describe(deleting: deletes)
                var changes: ChangeSet = try builder.build()
                if graph.mapping.hasStamps { try Stamper(graph: graph).addStamps(to: &changes, deletes: deletes) }
                (changes.listsDeletedRows, stamps) = (isDetailed, (changes.stamps, changes.time))
                // A save of one turn leaves the deletes of the others pending.
                graph.recorder?.willCommit(
                    in: RecordedContext(graph),
                    deleting: deletes.isSame(as: graph.objects.deletes)
                        ? nil : deletes.groups + graph.objects.deletes.groups)
                return changes
            }
            if let committed {
                (result.nodes, stamps) = (dirty(in: turn), committed.stamps)
                describe(deleting: committed.deletes)
            }
            let receipt: Receipt
            do { receipt = try committed?.commit.receipt ?? session.commit(as: mode, prepare) } catch let commit
                as UncertainCommit
            {
                graph.access.unsettled = UnsettledSave(
                    commit: commit, turn: turn, deletes: builder.deletes, stamps: stamps,
                    editCount: graph.notifier.editCount)
                throw commit.error
            }
            func ids(_ nodes: [Node]) -> Set<PersistentID> {
                let changed: [Node] = (isDetailed ? nodes : []).filter(\.hasChanges)
                return Set(changed.map { database.id(of: $0.entity.name, key: receipt.keys[$0.key]) })
            }
            let change = StoreChange(
                inserted: ids(builder.inserted), updated: ids(builder.edited),
                deleted: Set(receipt.deletedRows.map(database.id)), isExternal: false)
            accept(builder, keys: receipt.keys, isWhole: turn == nil)
            Stamper(graph: graph).show(stamps.rows, at: stamps.time)
            Refresher(graph: graph).advance(to: receipt.before)
            if graph.freshness.refreshedVersion == receipt.before { graph.freshness.refreshedVersion = receipt.after }
            graph.freshness.see(receipt.after)
            result.keys = receipt.keys
            return ChangeHub.Save(change: change, writer: ObjectIdentifier(graph), scope: receipt.scope)
        }
        return result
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
        guard !graph.objects.deletes.isEmpty || !saved.deletes.isEmpty else { return }
        let deleter = Deleter(graph: graph)
        // Another writer may have changed what the cascades reach, and orphans may have joined them.
        let areAsPending: Bool = isWhole && saved.deletes.isSame(as: graph.objects.deletes)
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
        for node in saved.keyed where node.state == .deleted {
            graph.objects.markDeleted(node, as: keys[node.lastingKey])
        }
    }
}
