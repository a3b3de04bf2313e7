import SchemaPostgres

/// Decides whether a writer that has lost to another, or lost its connection, tries again.
struct Contention {
    /// After so many aborts a `write` runs alone. No other can then abort it, so a busy row starves nobody.
    private static let patientAttempts: Int = 2

    private let store: PostgresStore
    private let wait: LockWait

    init(_ store: PostgresStore, _ wait: LockWait) { (self.store, self.wait) = (store, wait) }

    var writeKind: ServerTransaction.Kind {
        .write(isAlone: wait.attempt >= Contention.patientAttempts, isCancellable: wait.isCancellable)
    }

    /// Runs a save in new transactions until one is not aborted. `work` has to end each.
    ///
    /// The server takes a second to find a deadlock. A shorter wait for locks breaks one sooner, and then grows.
    func save(_ work: (ServerTransaction) throws -> Receipt) throws -> Receipt {
        var lockTimeout: Duration = .milliseconds(wait.mayWait ? 100 : 5)
        while true {
            do {
                return try store.retrying {
                    let transaction = try ServerTransaction(
                        .save(lockTimeout: lockTimeout, mayWait: wait.mayWait), in: store)
                    // What a read threw has been explained on its way through the context, or even caught.
                    do { return try work(transaction) } catch { throw transaction.failure ?? error }
                }
            } catch  where ServerTransaction.isContention(error) {
                guard wait.mayWait, !isOverdue else { throw busy }
                pause(about: lockTimeout / 10)
                lockTimeout = min(lockTimeout * 2, .seconds(1))
            }
        }
    }

    /// Throws `AbortedWrite` if the closure should run again, or `busy` if it is too late for that.
    func prepareToWriteAgain(after failure: any Error) throws {
        if ServerTransaction.isContention(failure) {
            guard wait.attempt == 0 || !isOverdue else { throw busy }
        } else if let loss = failure as? ConnectionLoss {
            guard !loss.isTimeout, wait.attempt <= Contention.patientAttempts else { return }
            store.pool.closeIdleConnections()
        } else {
            // A link that the snapshot could not show has broken a foreign key. But so may a table of the user's own, for ever.
            guard (failure as? ServerError)?.isForeignKeyViolation == true, wait.attempt < 8 else { return }
        }
        pause(about: .milliseconds(2 << min(wait.attempt, 5)))
        throw AbortedWrite()
    }

    private var isOverdue: Bool { wait.start.duration(to: .now) >= store.pool.configuration.busyTimeout }

    private var busy: PersistenceError {
        PersistenceError(.busy, "other writers have kept this one from \(store.pool.configuration) for too long")
    }
}
