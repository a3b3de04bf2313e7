/// How one context's saves reach the store: by waiting for a turn of their own, or in a turn that the context holds.
final class WriteAccess {
    enum Mode {
        /// Each save waits for its turn.
        case queueing
        /// The context has the container's turn, or without one throws `busy` at once.
        case turn(SaveMode?)
        /// The context of a `read`.
        case readOnly
    }

    var mode: Mode = .queueing
    var conflictPolicy: ModelContext.ConflictPolicy = .fail
    /// What has been saved in this turn. Followers hear of it afterwards, since their observers may want to write.
    private var unpublished: ChangeHub.Save?

    /// Set while it is not known whether the last save was committed.
    var unsettled: UnsettledSave?

    var isInTransaction: Bool {
        if case .turn(.step) = mode { true } else { false }
    }

    /// Runs one write to the store, which says what it did.
    func write(to database: Database, _ work: (SaveMode) throws -> ChangeHub.Save) throws {
        try database.store.requireWritable()
        switch mode {
        case .readOnly: throw PersistenceError(.readOnly, "the context of a read cannot save. Use write")
        case .turn(nil): throw PersistenceError(.busy, "another of the container's writers has the store")
        case .turn(let saveMode?):
            let save: ChangeHub.Save = try work(saveMode)
            if unpublished?.merge(save) == nil { unpublished = save }
        case .queueing:
            let wait = LockWait()
            try inTurn(database.writers.enter(), of: database, as: .whole(wait)) { try write(to: database, work) }
        }
    }

    /// Runs some saves in a turn, ends that, and then tells the followers of what was saved.
    func inTurn(_ ticket: Turnstile.Ticket?, of database: Database, as saveMode: SaveMode, _ work: () throws -> Void)
        rethrows
    {
        let outer: Mode = exchange(&mode, with: .turn(ticket == nil ? nil : saveMode))
        var isOver: Bool = true
        defer {
            mode = outer
            if isOver { ticket?.leave() }
            if let save = unpublished.take() { database.hub.publish(save) }
        }
        do { try work() } catch {
            // The next attempt keeps the turn.
            isOver = !(error is AbortedWrite)
            throw error
        }
    }

    /// For a transaction that has been rolled back.
    func forgetSaves() { unpublished = nil }
}
