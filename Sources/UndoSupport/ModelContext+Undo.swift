@_exported import RuntimeSupport

extension ModelContext {
    /// Whether the context keeps its last 100 steps, to undo them. A step is one save, a group, or the unsaved edits.
    ///
    /// ```swift
    /// context.isUndoEnabled = true
    /// try context.delete(author)
    /// try context.save()
    /// try context.undo()   // the author is back with her books, to be saved
    /// ```
    ///
    /// While it is on, a delete copies the rows that it takes. Turning it off forgets all steps.
    public var isUndoEnabled: Bool {
        get {
            RecordedContext(self).observeRecorder()
            return History.of(self) != nil
        }
        set {
            let recorded = RecordedContext(self)
            guard newValue != (recorded.recorder != nil) else { return }
            recorded.recorder = newValue ? History(recorded) : nil
        }
    }

    /// Whether there is a step to undo. It is observable.
    public var canUndo: Bool { observedHistory?.canMove(.undo, in: RecordedContext(self)) ?? false }

    /// Whether a step has been undone, and nothing has been edited since. It is observable.
    public var canRedo: Bool { observedHistory?.canMove(.redo, in: RecordedContext(self)) ?? false }

    /// Takes back the last step, if there is one, by ordinary edits that the next save writes.
    ///
    /// Values, links, order and whole cascades come back, in the same objects and with the same `persistentID`s.
    ///
    /// - Throws: A `PersistenceError`, having changed nothing:
    ///   - `conflict` if another writer has changed the same values, or has edited or linked an object that would go, or if a
    ///     deleted object would return without the attributes that a newer release has added to the store;
    ///   - `wrongContext` if undo is off, or inside `undoGroup(_:)`.
    public func undo() throws { try requireHistory().move(.undo, in: RecordedContext(self)) }

    /// Makes again the last step that was undone, if there is one.
    ///
    /// - Throws: What `undo()` throws.
    public func redo() throws { try requireHistory().move(.redo, in: RecordedContext(self)) }

    /// Makes one step of all the edits and saves in a closure, even if it throws. A group inside another is part of that.
    ///
    /// ```swift
    /// context.undoGroup {
    ///     book.title = "The Lathe of Heaven"
    ///     book.publishedYear = 1971
    /// }
    /// ```
    public func undoGroup<Result>(_ edits: () throws -> Result) rethrows -> Result {
        let (history, recorded): (History?, RecordedContext) = (History.of(self), RecordedContext(self))
        history?.beginGroup(in: recorded)
        defer { history?.endGroup(in: recorded) }
        return try edits()
    }

    private var observedHistory: History? {
        RecordedContext(self).observeHistory()
        return History.of(self)
    }

    private func requireHistory() throws -> History {
        guard let history = History.of(self) else {
            throw PersistenceError(.wrongContext, "undo is off in this context. Set isUndoEnabled before editing")
        }
        return history
    }
}
