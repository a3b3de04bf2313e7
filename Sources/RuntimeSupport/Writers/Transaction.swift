/// Runs an app's closure in a new context, as one transaction.
struct Transaction {
    let context: ModelContext
    private let database: Database

    private var graph: ObjectGraph { context.graph }

    init(on container: ModelContainer) { (context, database) = (ModelContext(container), container.database) }

    /// Commits unless `work` throws, or the task is cancelled and the wait `isCancellable`. If the store aborts the transaction,
    /// `work` runs again in a new context.
    ///
    /// - Parameter name: If the store has taken a write of this name, `work` does not run.
    /// - Returns: Whether `work` ran in the transaction that was committed.
    static func write(
        on container: ModelContainer, in ticket: Turnstile.Ticket, waiting wait: LockWait, once name: String?,
        _ work: (ModelContext) throws -> Void
    ) throws -> Bool {
        var wait: LockWait = wait
        while true {
            do {
                return try Transaction(on: container).attempt(in: ticket, waiting: wait, once: name, work)
            } catch is AbortedWrite {
                wait.attempt += 1
            }
        }
    }

    private func attempt(
        in ticket: Turnstile.Ticket, waiting wait: LockWait, once name: String?, _ work: (ModelContext) throws -> Void
    )
        throws -> Bool
    {
        func checkCancellation() throws { if wait.isCancellable { try Task.checkCancellation() } }
        var hasRun: Bool = false
        try graph.access.inTurn(ticket, of: database, as: .step) {
            do {
                try graph.session?.writing(waiting: wait, once: name) {
                    try checkCancellation()
                    try database.writers.holding { try work(context) }
                    graph.access.mode = .turn(.lastStep)
                    try context.save()
                    try checkCancellation()
                    hasRun = true
                }
            } catch {
                // The transaction is over, and an observer of the rollback may try to save.
                graph.access.mode = .turn(nil)
                graph.access.forgetSaves()
                // Objects that have left the closure must not show what was taken back.
                context.rollback()
                if !(error is AbortedWrite) { try? context.refresh() }
                if (error as? PersistenceError)?.kind == .busy { try checkCancellation() }
                throw error
            }
        }
        return hasRun
    }

    /// Throws what a getter could not, since the result may rest on a relationship that read as empty.
    func read(_ work: (ModelContext) throws -> Void) throws {
        graph.access.mode = .readOnly
        try graph.session?.snapshot { try work(context) }
        try graph.errors.throwFailure()
        if graph.hasChanges { try context.save() }
    }
}
