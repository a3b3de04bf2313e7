import Dispatch

/// The order in which one container's writers go to the store's write lock. Only the first waits for that lock itself.
/// A store on a server has no such lock, and takes as many as it has connections.
final class WriteQueue: Sendable {
    /// The threads that are inside a `write`, each with the name of the lock that it holds.
    private static let holders: Locked<[(thread: UInt, lock: String)]> = Locked([])
    /// How long a turn is kept for the main actor, which may be busy, or even waiting for the next writer.
    private static let reservation: DispatchTimeInterval = .milliseconds(100)

    let turnstile: Turnstile
    private let store: any Store
    /// How long a call that blocks waits for the writers ahead of it. One of them may be waiting for that very call.
    private let patience: Int

    init(for store: any Store, busyTimeout: Duration) {
        (self.store, turnstile) = (store, Turnstile(capacity: store.capacity ?? 1))
        patience = Int(min(max(30, busyTimeout.components.seconds), 1 << 30))
    }

    /// Blocks until it is the caller's turn.
    func enter() throws -> Turnstile.Ticket {
        let own: (thread: UInt, lock: String) = (currentThread(), store.lockName)
        guard !WriteQueue.holders.withLock({ $0.contains { $0 == own } }) else {
            throw PersistenceError(
                .wrongContext,
                "inside write, only the closure's own context can write: another would wait for it for ever")
        }
        let ticket: Turnstile.Ticket = turnstile.take()
        guard ticket.wait(seconds: patience) else {
            throw PersistenceError(.busy, "the container's other writers have held the store for \(patience) seconds")
        }
        return ticket
    }

    /// The caller's turn, if no writer is ahead of it.
    func enterIfFree() -> Turnstile.Ticket? {
        let ticket: Turnstile.Ticket = turnstile.take()
        ticket.withdraw()
        return ticket.isAdmitted ? ticket : nil
    }

    /// Runs an app's closure under the write lock.
    func holding(_ work: () throws -> Void) rethrows {
        let own: (thread: UInt, lock: String) = (currentThread(), store.lockName)
        WriteQueue.holders.withLock { $0.append(own) }
        defer { WriteQueue.holders.withLock { $0.removeAll { $0 == own } } }
        try work()
    }

    /// Waits on another thread for a turn and for the lock to come free, and then calls the main actor. The call gets the
    /// turn unless it comes too late, and the reason if the wait failed.
    func reserveTurn(then call: @escaping @MainActor @Sendable (Turnstile.Ticket?, PersistenceError?) -> Void) {
        let (ticket, wait): (Turnstile.Ticket, LockWait) = (turnstile.take(), LockWait())
        ticket.whenDecided { [store] in
            let failure: PersistenceError?
            do {
                try store.awaitWriteLock(wait)
                failure = nil
            } catch {
                failure = PersistenceError(error)
                ticket.leave()
            }
            let unclaimed: Locked<Turnstile.Ticket?> = Locked(failure == nil ? ticket : nil)
            let claimed = DispatchSemaphore(value: 0)
            // A short busy timeout must not make the main actor try again without a pause.
            if failure != nil { _ = claimed.wait(timeout: .now() + WriteQueue.reservation) }
            Task { @MainActor in
                let turn: Turnstile.Ticket? = unclaimed.withLock { $0.take() }
                claimed.signal()
                call(turn, failure)
            }
            _ = claimed.wait(timeout: .now() + WriteQueue.reservation)
            unclaimed.withLock { $0.take() }?.leave()
        }
    }
}
