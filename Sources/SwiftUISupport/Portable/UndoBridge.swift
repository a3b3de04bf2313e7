import UndoSupport

/// What the bridge needs of an `UndoManager`.
@MainActor
package protocol UndoRegistry: AnyObject, Sendable {
    /// Adds an action to the undo stack or, during an undo, to the redo stack.
    func registerAction(_ action: @escaping @MainActor () -> Void)
}

/// Gives a window's undo manager one action for each of a context's steps.
///
/// An action names its step, and does nothing unless that is the next one. So the two stay in step after a rollback, a call
/// to `undo()`, or an undo in another window.
@MainActor
package final class UndoBridge {
    private weak var context: ModelContext?
    private weak var registry: (any UndoRegistry)?

    private init(_ context: ModelContext, _ registry: any UndoRegistry) {
        (self.context, self.registry) = (context, registry)
    }

    /// It does nothing while undo is off, which is observable, or if the two are connected already.
    package static func connect(_ context: ModelContext, to registry: (any UndoRegistry)?) {
        guard context.isUndoEnabled, let history = History.of(context), let registry else { return }
        history.followers.removeAll { $0.owner == nil }
        guard !history.followers.contains(where: { $0.owner === registry }) else { return }
        let bridge = UndoBridge(context, registry)
        history.followers.append(History.Follower(owner: registry) { bridge.register(.undo, step: $0) })
    }

    private func register(_ direction: History.Direction, step: Int) {
        registry?.registerAction { self.move(direction, step: step) }
    }

    /// A menu item cannot throw, so a step that conflicts is logged and dropped.
    private func move(_ direction: History.Direction, step: Int) {
        guard let context, let history = History.of(context) else { return }
        let recorded = RecordedContext(context)
        do {
            if try history.move(direction, only: step, in: recorded) { register(direction.opposite, step: step) }
        } catch {
            recorded.report(error)
        }
    }
}
