import Dispatch

/// Admits a limited number of callers at a time, in the order of their arrival. Any thread may use it.
///
/// A caller takes a ticket, and then waits in the way that suits it. A thread blocks, and a task suspends.
final class Turnstile: Sendable {
    /// A place in the queue.
    final class Ticket: @unchecked Sendable {
        fileprivate enum State { case waiting, admitted, over }

        private let turnstile: Turnstile
        /// Left when the ticket stops waiting.
        fileprivate let waiting: DispatchGroup = DispatchGroup()
        /// Guarded by the turnstile's lock.
        fileprivate var state: State = .waiting

        fileprivate init(_ turnstile: Turnstile) {
            self.turnstile = turnstile
            waiting.enter()
        }

        var isAdmitted: Bool { turnstile.state.withLock { _ in state == .admitted } }

        /// Blocks until the ticket is admitted, and says whether it was. Otherwise it has been withdrawn.
        func wait(seconds: Int) -> Bool {
            if waiting.wait(timeout: .now() + .seconds(seconds)) == .timedOut { withdraw() }
            return isAdmitted
        }

        /// Runs work that may block, once the ticket is admitted or withdrawn. A serial queue gets a thread of its own,
        /// where a concurrent one would take it from those that run Swift's tasks.
        func whenDecided(_ work: @escaping @Sendable () -> Void) {
            waiting.notify(queue: DispatchQueue(label: "schemagen"), execute: work)
        }

        /// Gives up the place, unless the ticket has been admitted.
        func withdraw() { turnstile.end(self, if: .waiting) }

        /// Lets the next caller in. A second call does nothing.
        func leave() { turnstile.end(self, if: .admitted) }
    }

    /// There is a free place only while nobody waits.
    private let state: Locked<(free: Int, queue: ArraySlice<Ticket>)>

    init(capacity: Int) { state = Locked((capacity, [])) }

    func take() -> Ticket {
        let ticket = Ticket(self)
        state.withLock { state in
            state.queue.append(ticket)
            Turnstile.admit(&state)
        }
        return ticket
    }

    private func end(_ ticket: Ticket, if expected: Ticket.State) {
        state.withLock { state in
            guard ticket.state == expected else { return }
            ticket.state = .over
            if expected == .waiting { return ticket.waiting.leave() }
            state.free += 1
            Turnstile.admit(&state)
        }
    }

    private static func admit(_ state: inout (free: Int, queue: ArraySlice<Ticket>)) {
        while state.free > 0, let next = state.queue.popFirst() {
            guard next.state == .waiting else { continue }
            (state.free, next.state) = (state.free - 1, .admitted)
            next.waiting.leave()
        }
        if state.queue.isEmpty { state.queue = [] }
    }
}

extension Turnstile {
    /// Suspends until it is admitted, and then runs `work` on a thread that may block. `work` is still part of the
    /// calling task, with its task-local values and its cancellation.
    ///
    /// - Throws: `CancellationError` if the wait `isCancellable`, and the task is cancelled before it is over.
    func run(
        isCancellable: Bool, isolation: isolated (any Actor)?, _ work: @Sendable (Ticket) throws -> Void
    ) async throws {
        let ticket: Ticket = take()
        try await withTaskCancellationHandler(
            operation: { try await TicketHolder(ticket).run(work) },
            onCancel: { if isCancellable { ticket.withdraw() } }, isolation: isolation)
    }
}

/// Runs one call, when its ticket's wait is over.
///
/// The waiting is its executor's. So an admitted task needs no thread of the cooperative pool to go on, and cannot be
/// kept from its turn by tasks that block the pool in `save()` while they queue behind it.
private actor TicketHolder {
    private final class Executor: SerialExecutor {
        let ticket: Turnstile.Ticket

        init(_ ticket: Turnstile.Ticket) { self.ticket = ticket }

        func enqueue(_ job: consuming ExecutorJob) {
            let job = UnownedJob(job)
            ticket.whenDecided { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
        }
    }

    private nonisolated let executor: Executor

    init(_ ticket: Turnstile.Ticket) { executor = Executor(ticket) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

    func run(_ work: @Sendable (Turnstile.Ticket) throws -> Void) throws {
        guard executor.ticket.isAdmitted else { throw CancellationError() }
        defer { executor.ticket.leave() }
        try work(executor.ticket)
    }
}
