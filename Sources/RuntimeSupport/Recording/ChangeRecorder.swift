/// Keeps a history of a context's changes. `UndoSupport` has the only one, and this folder is all that it sees of a graph.
package protocol ChangeRecorder: AnyObject {
    /// A turn of the main actor is over.
    func endTurn(in context: RecordedContext, isSaving: Bool)
    /// Called under the write lock, while the store still has the rows that the save deletes. The save may yet fail.
    ///
    /// - Parameter deletes: All that is then deleted, or nil if that is only what the app has seen deleted.
    func willCommit(in context: RecordedContext, deleting deletes: [KeyGroup]?)
    /// - Parameter savedKey: What the save has made of a key. It is nil if the save had nothing to write.
    func didSave(in context: RecordedContext, savedKey: ((Int64) -> Int64)?)
    func didRollBack(in context: RecordedContext)
}

/// A context, as its recorder sees it.
package struct RecordedContext {
    let graph: ObjectGraph

    init(_ graph: ObjectGraph) { self.graph = graph }
    package init(_ context: ModelContext) { graph = context.graph }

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
    package var isClean: Bool { graph.changes.isEmpty }

    /// Whether the first or the last changed object shows at a glance that the context differs from the store.
    package var plainlyHasChanges: Bool {
        [graph.changes.dirty.first, graph.changes.dirty.last].contains { node in
            guard let node, !graph.objects.isDeleted(node), node.hasChanges else { return false }
            return node.state == .inserted
                || node.originals.contains { node.entity.properties[$0.slot] is AttributeMap }
        }
    }

    /// Runs work on one snapshot of the store, with the context brought up to that.
    package func withRows(_ work: (RowInspector, RowEditor) throws -> Void) throws {
        try graph.notifier.operation {
            try graph.session?.reading { version in
                Refresher(graph: graph).advance(to: version)
                try work(RowInspector(graph: graph), RowEditor(graph: graph))
            }
        }
    }

    /// Forgets edits that cancel out, so that the context no longer has changes.
    package func discardEdits() { Reverter(graph: graph).rollback() }

    /// Runs work whose observers are told only at its end. They include those who have called `observeHistory`.
    @inline(never)
    package func changingHistory(_ work: () throws -> Void) rethrows {
        try graph.notifier.operation {
            graph.notifier.notify(.history)
            try work()
        }
    }

    /// Has the current observer depend on the edits and on the history.
    package func observeHistory() {
        graph.notifier.observe(.hasChanges)
        graph.notifier.observe(.history)
    }

    /// Has the current observer depend only on whether there is a recorder.
    package func observeRecorder() { graph.notifier.observe(.recorder) }

    /// Logs a failure that no call can throw.
    package func report(_ error: any Error) { graph.errors.report(PersistenceError(error)) }
}
