import SchemaStore
import SchemagenCSQLite

/// Shares SQLite's write lock with other processes and containers. Only the writer whose turn it is uses it.
///
/// SQLite has no queue: a waiter can only try again, and its own handler soon sleeps for 100 ms between tries. A container
/// that always has another writer ready would keep the lock for ever. So a waiter here tries every millisecond, and a
/// container that has held the lock for a while without a break leaves it free for long enough to be noticed.
final class LockContention: @unchecked Sendable {
    private static let longestRun: Duration = .milliseconds(200)
    private static let pauseInMilliseconds: Int32 = 3

    private let timeout: Duration
    /// Since when the container has tried in vain. Writers that queued meanwhile count their timeouts from then.
    private var blockedSince: ContinuousClock.Instant?
    private var run: (start: ContinuousClock.Instant, end: ContinuousClock.Instant)?
    private var wait: LockWait = LockWait()

    init(timeout: Duration) { self.timeout = timeout }

    /// Runs statements that take the lock.
    func acquiring(on connection: Connection, _ wait: LockWait, _ body: () throws -> Void) throws {
        self.wait = wait
        if let last = run, wait.mayWait, last.end - last.start > LockContention.longestRun, isUnbroken(last.end) {
            sqlite3_sleep(LockContention.pauseInMilliseconds)
        }
        sqlite3_busy_handler(
            connection.handle,
            { pointer, _ in
                Unmanaged<LockContention>.fromOpaque(pointer.unsafelyUnwrapped).takeUnretainedValue().pause() ? 1 : 0
            }, Unmanaged.passUnretained(self).toOpaque())
        defer { sqlite3_busy_timeout(connection.handle, Connection.busyTimeout) }
        try body()
        blockedSince = nil
        if run.map({ isUnbroken($0.end) }) != true { run = (.now, .now) }
    }

    func didRelease() { run?.end = .now }

    private func isUnbroken(_ end: ContinuousClock.Instant) -> Bool {
        end.duration(to: .now) < .milliseconds(LockContention.pauseInMilliseconds)
    }

    /// Says whether to try again.
    private func pause() -> Bool {
        let since: ContinuousClock.Instant = blockedSince ?? .now
        blockedSince = since
        guard wait.mayWait, max(since, wait.start).duration(to: .now) < timeout,
            !(wait.isCancellable && Task.isCancelled)
        else { return false }
        sqlite3_sleep(1)
        return true
    }
}
