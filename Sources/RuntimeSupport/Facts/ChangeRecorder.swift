/// Keeps a history of a context's changes. `UndoSupport` has the only one, and nothing else calls the code in this
/// folder, so an app without undo links none of it.
package protocol ChangeRecorder: AnyObject {
    /// A turn of the main actor is over.
    func endTurn(_ facts: ContextFacts, isSaving: Bool)
    /// Called under the write lock, while the store still has the rows that the save deletes. The save may yet fail.
    func willCommit(_ facts: ContextFacts)
    func didSave(_ facts: ContextFacts)
    func didRollBack(_ facts: ContextFacts)
}

/// A context, seen as a set of facts.
package struct ContextFacts {
    private let graph: ObjectGraph
    /// What the save that is under way deletes.
    private let deletes: PendingDeletes?
    /// What the save that has just ended gave out. Nil if it had nothing to write.
    private let keys: SavedKeys?

    init(_ graph: ObjectGraph, deleting deletes: PendingDeletes? = nil, keys: SavedKeys? = nil) {
        (self.graph, self.deletes, self.keys) = (graph, deletes, keys)
    }

    package init(of context: ModelContext) { self.init(context.graph) }

    package var recorder: (any ChangeRecorder)? {
        get { graph.recorder }
        nonmutating set {
            changingHistory {
                graph.recorder = newValue
                graph.notifier.notify(.recorder)
            }
        }
    }

    /// While it stays the same, so do the unsaved changes.
    package var editCount: Int { graph.notifier.editCount }
    package var hasCommitted: Bool { keys != nil }

    /// How the context differs from the store.
    package func changes() throws -> FactChanges { try changes(deleting: graph.objects.deletes) }

    /// The same with all that the save under way deletes, or nil if that is only what the app has seen deleted.
    package func changesWithOrphans() throws -> FactChanges? {
        guard var all = deletes, !all.isSame(as: graph.objects.deletes) else { return nil }
        // A save of one turn leaves the deletes of the others pending.
        all.add(graph.objects.deletes.groups.map { all.mark($0, except: graph.objects.tombstones) }, for: [])
        return try changes(deleting: all)
    }

    /// Gives new rows the keys that the save has given them.
    package func rekeyed(_ changes: FactChanges) -> FactChanges {
        keys.map { keys in changes.rekeyed { keys[$1] } } ?? changes
    }

    /// Makes ordinary edits that give each fact its value from `before`.
    ///
    /// - Throws: `conflict`, having changed nothing, if a fact has since been given a third value.
    package func revert(_ changes: FactChanges) throws {
        try graph.session?.reading { version in
            Refresher(graph: graph).advance(to: version)
            graph.copies.freezeAll(in: graph)
            if changes.contains(where: { $0.key.kind == .life && $0.value.before.isPresent }) {
                graph.objects.clearTombstones()
            }
            var writer = FactWriter(changes, in: graph)
            try writer.check()
            writer.write()
        }
    }

    /// Forgets edits that cancel out, so that the context no longer has changes.
    package func discardEdits() { Reverter(graph: graph).rollback() }

    /// Runs work whose observers are told only at its end. They include those who have called `observe`.
    package func changingHistory(_ work: () throws -> Void) rethrows {
        try graph.notifier.operation {
            graph.notifier.notify(.history)
            try work()
        }
    }

    /// Has the current observer depend on the edits and on the history.
    package func observe() {
        graph.notifier.observe(.hasChanges)
        graph.notifier.observe(.history)
    }

    /// Has the current observer depend only on whether there is a recorder.
    package func observeRecorder() { graph.notifier.observe(.recorder) }

    /// Logs a failure that no call can throw.
    package func report(_ error: any Error) { graph.errors.report(PersistenceError(error)) }

    private func changes(deleting deletes: PendingDeletes) throws -> FactChanges {
        guard !graph.changes.isEmpty else { return [:] }
        var reader = FactReader(graph, deleting: deletes)
        try graph.notifier.operation {
            try graph.session?.reading { version in
                Refresher(graph: graph).advance(to: version)
                try reader.addEdits()
                try reader.addRows(deletes.groups, withColumns: true)
                try reader.addLinks(of: deletes.groups)
                reader.addDepartures()
                try reader.addOrders()
            }
        }
        return reader.changes.rekeyed { graph.objects.node($1, in: $0)?.lastingKey ?? $1 }
    }
}
