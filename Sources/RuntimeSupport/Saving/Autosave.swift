/// What makes a context the main one: it saves after each turn of the main actor in which it was edited, and takes in
/// what other contexts save. It is used on the main actor only.
final class Autosave: @unchecked Sendable {
    private var isEnabled: Bool = true
    private let signals: Signals = Signals()
    /// The graph keeps this alive, so that an object which outlives its container is still saved.
    private weak var graph: ObjectGraph?
    private var subscription: ChangeHub.Subscription?
    private var turns: TurnSaver = TurnSaver()
    private var isScheduled: Bool = false
    /// Whether there are edits that only the end of this turn would save.
    private var isWaiting: Bool = false {
        didSet { if isWaiting != oldValue { ExitWarning.note(isWaiting: isWaiting) } }
    }
    private var failure: PersistenceError?
    /// Whether the failure left nothing unsaved. Only a save that writes something clears such a one.
    private var isFailureFinal: Bool = false

    @MainActor
    init(_ graph: ObjectGraph) {
        self.graph = graph
        graph.notifier.onEdit = { [self] in schedule() }
        let own = ObjectIdentifier(graph)
        subscription = graph.database?.hub.follow(.ownSaves) { [weak self] save in
            if save.writer != own { Task { @MainActor [self] in self?.follow() } }
        }
    }

    var error: PersistenceError? {
        signals.access(0)
        return failure
    }

    var isOn: Bool {
        get {
            signals.access(1)
            return isEnabled
        }
        set {
            signals.willSet(1)
            isEnabled = newValue
            signals.didSet(1)
            schedule()
        }
    }

    /// For when the app has saved or rolled back by itself.
    func reset() {
        isWaiting = false
        show(nil)
    }

    private func show(_ error: PersistenceError?, isFinal: Bool = false) {
        isFailureFinal = isFinal
        guard error != failure else { return }
        signals.willSet(0)
        failure = error
        signals.didSet(0)
    }

    /// Has the turn ended once the main actor is free. Positions move on then, even where nothing is saved.
    private func schedule() {
        if !isWaiting || !isEnabled { isWaiting = isEnabled && graph?.changes.isEmpty == false }
        guard !isScheduled, let current = graph else { return }
        isScheduled = true
        nonisolated(unsafe) let graph: ObjectGraph = current
        Task { @MainActor in
            (isScheduled, isWaiting) = (false, false)
            graph.notifier.operation { graph.positions.advance(.save) }
            if isEnabled { save(graph) }
        }
    }

    /// Saves what would be saved at the end of this turn, and throws if any of it is left unsaved.
    func saveNow() throws {
        guard isEnabled, let graph, graph.hasChanges else { return }
        isWaiting = false
        save(graph)
        if graph.hasChanges, let failure { throw failure }
    }

    private func save(_ graph: ObjectGraph) {
        let isIdle: Bool = !graph.hasChanges
        // Observers hear of the save only once it is over, so their own edits belong to the next turn.
        graph.notifier.operation {
            let (holdsBack, other): (PersistenceError?, PersistenceError?) = turns.save(graph)
            if let holdsBack { return show(holdsBack) }
            if let final = graph.errors.takeDroppedEdit() ?? other { return show(final, isFinal: true) }
            if !isIdle || !isFailureFinal { show(nil) }
        }
    }

    /// Edited objects are left as they are, so that a conflict is still found.
    private func follow() {
        guard let graph else { return }
        // The other writer may have removed what kept a turn from being saved.
        if failure != nil, !isFailureFinal { schedule() }
        do { try Refresher(graph: graph).follow() } catch {
            graph.errors.report(PersistenceError(error))
            show(PersistenceError(error))
        }
    }
}
