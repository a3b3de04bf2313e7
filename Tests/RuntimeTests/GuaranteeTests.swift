import Foundation
import LabModels
import RuntimeSupport
import SchemaStore
import Testing

/// The guarantees of docs/reference/concurrency.md that no ordinary use of a store would show to be broken.
@Suite struct GuaranteeTests {
    let store: TestStore

    init() throws {
        store = try TestStore(LabSchema.self)
        let counter = Counter(value: 0)
        try store.seed(counter, Entry(number: 0, counter: counter), Entry(number: 0, counter: counter))
    }

    /// No test can cut the power, or wait for 30 seconds. A trigger reads the settings of the connection that saves.
    @Test(arguments: [("synchronous", 2), ("fullfsync", 1), ("busy_timeout", 30_000)] as [(String, Int64)])
    func aSaveRunsWithTheSetting(pragma: String, expected: Int64) throws {
        try store.tamper(
            """
            CREATE TABLE seen (setting);
            CREATE TRIGGER watch AFTER UPDATE ON Counter BEGIN INSERT INTO seen SELECT * FROM pragma_\(pragma); END
            """)
        let context = try store.open()
        try context.one(Counter.all).value = 1
        try context.save()
        #expect(try store.rows("SELECT setting FROM seen") == [[.integer(expected)]])
    }

    @Test func aWriterWaitsForAnother() throws {
        let hook = StatementHook()
        let context = ModelContext(try ModelContainer(for: LabSchema.self, at: store.url, trace: hook.call))
        try context.one(Counter.all).value = 1
        let (isLocked, isSaving) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
        Thread.detachNewThread { [path = store.path] in
            try? Connection(path: path).writing {
                isLocked.signal()
                isSaving.wait()
                // Time for a save that does not wait to fail. One that waits passes however long this takes.
                Thread.sleep(forTimeInterval: 0.2)
            }
            isLocked.signal()
        }
        isLocked.wait()
        defer { isSaving.signal() }
        try hook.running({ isSaving.signal() }, during: context.save)
        #expect(try store.rows("SELECT value FROM Counter") == [[.integer(1)]])
    }

    @Test func aWriterThatStopsWaitingThrowsBusy() throws {
        let (holder, waiter) = (try Connection(path: store.path), try impatientConnection())
        try holder.writing {
            let error = #expect(throws: StoreError.self) { try waiter.writing {} }
            #expect(error?.kind == .busy)
        }
        try waiter.writing {}
    }

    /// A store that nothing else has open is read without locks, so this is a `busy` that takes no waiting.
    @Test func aReadOnlyFetchThatAWriteOverlapsThrowsBusy() throws {
        let hook = StatementHook()
        let context = ModelContext(try ModelContainer(for: LabSchema.self, readOnly: store.url, trace: hook.call))
        // The file grows, since its time of modification may be too coarse to tell.
        let write = { try store.tamper("INSERT INTO Entry (number, padding) VALUES (1, hex(zeroblob(9000)))") }
        expectFailure(.busy) { try hook.running(write) { try context.fetch(Counter.all) } }
        #expect(try context.fetch(Counter.all).count == 1)
    }

    @Test func aContextHoldsNoLockBetweenCallsAndReadsUnderAWriter() throws {
        let context = try store.open()
        try context.one(Counter.all.prefetch(\.entries)).value = 1
        #expect(try context.count(Counter.where { $0.value == 1 }) == 1)
        let rival = try impatientConnection()
        try rival.execute("UPDATE Entry SET number = 1")
        try rival.checkpoint()
        try rival.writing {
            try rival.execute("UPDATE Entry SET number = 2")
            #expect(try context.fetch(Entry.all).map(\.number) == [1, 1])
        }
    }

    /// Before each statement of the fetch, another writer adds one to the counter and to its entries.
    @Test(arguments: [false, true]) func aFetchAndItsPrefetchesReadOneState(isPaged: Bool) throws {
        let hook = StatementHook()
        let context = ModelContext(try ModelContainer(for: LabSchema.self, at: store.url, trace: hook.call))
        let rival = try impatientConnection()
        let advance = {
            try rival.executeScript(
                "BEGIN; UPDATE Counter SET value = value + 1; UPDATE Entry SET number = number + 1; COMMIT")
        }
        let query = Counter.all.prefetch(\.entries)
        var counters: [Counter] = []
        try hook.running(advance) {
            if isPaged {
                try context.forEach(query) { counters.append($0) }
            } else {
                counters = try context.fetch(query)
            }
        }
        let counter = try #require(counters.first)
        #expect(counter.entries.map(\.number) == [counter.value, counter.value])
        let latest = try #require(try rival.value("SELECT value FROM Counter").integer)
        #expect(latest > counter.value, "the other writer must have committed during the fetch")
    }

    /// A connection that throws where it would have waited for a lock.
    private func impatientConnection() throws -> Connection {
        let connection = try Connection(path: store.path)
        try connection.executeScript("PRAGMA busy_timeout = 0")
        return connection
    }
}

/// Acts between the statements of one call, as a container's `trace`. It is used on the test's thread alone.
private final class StatementHook: @unchecked Sendable {
    private var action: (() throws -> Void)?

    func call(_: String) { #expect(throws: Never.self) { try action?() } }

    func running<Result>(_ action: @escaping () throws -> Void, during work: () throws -> Result) rethrows -> Result {
        self.action = action
        defer { self.action = nil }
        return try work()
    }
}
