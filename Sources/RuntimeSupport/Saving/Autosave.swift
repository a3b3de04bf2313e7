/// What makes a context the main one: it saves after each turn of the main actor in which it was edited, and takes in
/// what other contexts save. It is used on the main actor only.
///
/// It never waits for a lock there. If another writer has the store, the turn is held back while a thread queues for it.
final class Autosave: @unchecked Sendable {
    /// A moment in the main context's run of edits.
    struct Mark {
        fileprivate let editCount: Int?
        fileprivate let hadChanges: Bool
    }

    private var isEnabled: Bool = true
    private let signals: Signals = Signals()
    /// The graph keeps this alive, so that an object which outlives its container is still saved.
    private weak var graph: ObjectGraph?
    private var subscription: ChangeHub.Subscription?
    private var turns: TurnSaver = TurnSaver()
    private var isScheduled: Bool = false
    /// Whether a thread is waiting for the store on its behalf.
    private var isQueued: Bool = false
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
        graph?.notifier.observe(.saveError)
        return failure
    }

    var isOn: Bool {
        get {
            signals.access(0)
            return isEnabled
        }
        set {
            signals.willSet(0)
            isEnabled = newValue
            signals.didSet(0)
            schedule()
        }
    }

    var mark: Mark { Mark(editCount: graph?.notifier.editCount, hadChanges: graph?.hasChanges == true) }

    /// The closure of a `write` that does not await can reach the main context's objects. If the write fails, what it did
    /// to them must not be saved a moment later. It is rolled back or, among other unsaved edits, held back.
    func withholdEdits(since mark: Mark) {
        guard isEnabled, let graph, graph.notifier.editCount != mark.editCount else { return }
        guard mark.hadChanges else { return (graph.context ?? ModelContext(graph)).rollback() }
        graph.errors.record(
            PersistenceError(.wrongContext, "the main context was edited inside a write that failed. Roll it back"))
    }

    /// For when the app has saved or rolled back by itself.
    func reset() {
        isWaiting = false
        show(nil)
    }

    private func show(_ error: PersistenceError?, isFinal: Bool = false) {
        isFailureFinal = isFinal
        guard error != failure else { return }
        failure = error
        // An observer may want to write, and so has to wait until the autosave has given up its turn.
        graph?.notifier.operation { graph?.notifier.notify(.saveError) }
    }

    /// Has the turn ended once the main actor is free. Positions move on then, even where nothing is saved.
    private func schedule() {
        if !isWaiting || !isEnabled { isWaiting = isEnabled && graph?.changes.isEmpty == false }
        guard !isScheduled, let current = graph else { return }
        isScheduled = true
        nonisolated(unsafe) let graph: ObjectGraph = current
        Task { @MainActor in
            (isScheduled, isWaiting) = (false, isQueued)
            graph.notifier.operation { graph.positions.advance(.save) }
            graph.recorder?.endTurn(in: RecordedContext(graph), isSaving: isEnabled)
            if isEnabled { saveUnlessBusy(graph, in: nil) }
        }
    }

    /// Saves what would be saved at the end of this turn, or takes a place in the queue of writers for it.
    ///
    /// - Returns: False if it has to wait for another writer.
    @discardableResult
    func endTurn() -> Bool {
        guard isEnabled, let graph, graph.hasChanges else { return true }
        graph.recorder?.endTurn(in: RecordedContext(graph), isSaving: true)
        saveUnlessBusy(graph, in: nil)
        return !isWaiting
    }

    /// Saves what would be saved at the end of this turn, waiting if it has to. It throws if any of it is left unsaved.
    func saveNow() throws {
        guard isEnabled, let graph, graph.hasChanges else { return }
        isWaiting = false
        graph.notifier.operation { if let busy = save(graph) { fail(busy) } }
        if graph.hasChanges, let failure { throw failure }
    }

    private func saveUnlessBusy(_ graph: ObjectGraph, in reserved: Turnstile.Ticket?) {
        guard let database = graph.database else { return }
        var isBusy: Bool = false
        // Observers hear of the save only once it is over, so their own edits belong to the next turn.
        graph.notifier.operation {
            let ticket: Turnstile.Ticket? = reserved ?? database.writers.enterIfFree()
            graph.access.inTurn(ticket, of: database, as: .whole(LockWait(mayWait: false))) {
                isBusy = save(graph) != nil
            }
            isWaiting = isBusy
        }
        guard isBusy, !isQueued else { return }
        isQueued = true
        nonisolated(unsafe) let graph: ObjectGraph = graph
        database.writers.reserveTurn { [self] ticket, failure in
            defer { ticket?.leave() }
            (isQueued, isWaiting) = (false, false)
            guard isEnabled, graph.hasChanges else { return }
            if let failure, failure.kind == .busy { fail(failure) }
            saveUnlessBusy(graph, in: ticket)
        }
    }

    /// Returns the error if the store was busy. It shows any other itself.
    private func save(_ graph: ObjectGraph) -> PersistenceError? {
        let isIdle: Bool = !graph.hasChanges
        let (holdsBack, other): (PersistenceError?, PersistenceError?) = turns.save(graph)
        if holdsBack?.kind == .busy { return holdsBack }
        if let holdsBack {
            show(holdsBack)
        } else if let final = graph.errors.takeDroppedEdit() ?? other {
            show(final, isFinal: true)
        } else if !isIdle || !isFailureFinal {
            show(nil)
        }
        return nil
    }

    private func fail(_ error: PersistenceError) {
        graph?.errors.report(error)
        show(error)
    }

    /// Edited objects are left as they are, so that a conflict is still found.
    func follow() {
        guard let graph else { return }
        // The other writer may have removed what kept a turn from being saved.
        if failure != nil, !isFailureFinal { schedule() }
        do { try Refresher(graph: graph).follow() } catch { fail(PersistenceError(error)) }
    }
}
