import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import Testing

/// `write`, `read` and plain saves, where several of them truly run at once.
@Suite(.enabled(if: TestServer.isRunning)) struct ServerWriterTests {
    private func store(on kind: StoreKind = .postgres) throws -> (TestStore, ModelContainer) {
        let store = try TestStore(LabSchema.self, on: kind)
        try store.seed(Counter(value: 0))
        return (store, try store.container())
    }

    /// Saves from another thread, as another machine would.
    private func meanwhile(in store: TestStore, _ work: @escaping @Sendable (ModelContext) throws -> Void) {
        let done = DispatchSemaphore(value: 0)
        Thread.detachNewThread {
            do {
                let context = try store.open()
                try work(context)
                try context.save()
            } catch {
                Issue.record(error)
            }
            done.signal()
        }
        done.wait()
    }

    @Test(arguments: StoreKind.servers) func writesBehaveAsIfTheyRanOneAfterAnother(on kind: StoreKind) async throws {
        let (store, container) = try store(on: kind)
        let containers = [container, try store.container()]
        try await withThrowingTaskGroup { group in
            for number in 0..<60 {
                group.addTask {
                    try await containers[number % 2].write { context in
                        try context.one(Counter.all).value += 1
                        if try context.count(Entry.all) < 10 { context.insert(Entry(number: number)) }
                        try context.findOrInsert(Topic(name: "t\(number % 5)"), by: \.name).rank += 1
                    }
                }
            }
            try await group.waitForAll()
        }
        let context = ModelContext(container)
        #expect(try context.one(Counter.all).value == 60 && context.count(Entry.all) == 10)
        #expect(try context.fetch(Topic.all).map(\.rank) == [12, 12, 12, 12, 12])
    }

    @Test func anUpsertThatLosesToAPlainSaveRunsAgain() throws {
        let (store, container) = try store()
        var runs = 0
        try container.write { context in
            runs += 1
            try context.findOrInsert(Topic(name: "new"), by: \.name).rank += 1
            if runs == 1 { meanwhile(in: store) { $0.insert(Topic(name: "new", rank: 10)) } }
        }
        #expect(try runs == 2 && store.open().fetch(Topic.all).map(\.rank) == [11])
    }

    @Test func aCountHoldsAgainstAPlainSaveThatTheSnapshotDoesNotShow() throws {
        let (store, container) = try store()
        let manual = Manual(id: 1)
        for title in ["1", "2"] { _ = ManualChapter(title: title, manual: manual) }
        try store.seed(manual)
        var runs = 0
        expectFailure(.countViolation) {
            try container.write { context -> Void in
                runs += 1
                _ = ManualChapter(title: "mine", manual: try context.one(Manual.all))
                if runs == 1 {
                    meanwhile(in: store) { _ = ManualChapter(title: "theirs", manual: try $0.one(Manual.all)) }
                }
            }
        }
        #expect(try store.open().one(Manual.all).chapters.map(\.title) == ["1", "2", "theirs"])
    }

    @Test func aCascadeTakesAMemberThatTheSnapshotDoesNotShow() throws {
        let (store, container) = try store()
        var runs = 0
        try container.write { context in
            runs += 1
            try context.delete(Counter.all)
            if runs == 1 { meanwhile(in: store) { _ = Entry(number: 1, counter: try $0.one(Counter.all)) } }
        }
        #expect(try runs == 2 && store.open().count(Entry.all) == 0)
    }

    @Test func aClosureThatCatchesItsAbortStillRunsAgain() throws {
        let (store, container) = try store()
        var runs = 0
        try container.write { context in
            runs += 1
            try context.one(Counter.all).value += 1
            if runs == 1 { meanwhile(in: store) { try $0.one(Counter.all).value += 10 } }
            if (try? context.save()) == nil { context.rollback() }
        }
        #expect(try runs == 2 && store.open().one(Counter.all).value == 11)
    }

    @Test(arguments: StoreKind.all) func aWriteGoesOnAfterAFailedStepOrQuery(on kind: StoreKind) throws {
        let (store, container) = try store(on: kind)
        var runs = 0
        try container.write { context in
            runs += 1
            context.insert(Topic(name: "a", rank: .max))
            try context.save()
            context.insert(Topic(name: "a"))
            expectFailure(.uniqueViolation, at: "Topic.name") { try context.save() }
            context.rollback()
            expectFailure(.invalidQuery) { try context.fetch(Topic.where { $0.rank * 2 > 0 }) }
            expectFailure(.invalidQuery) { try context.fetch(Topic.self, sql: "DELETE FROM Topic RETURNING _id") }
            #expect(try context.update(Topic.all) { $0.rank -= 1 } == 1)
            context.insert(Topic(name: "b"))
        }
        #expect(try runs == 1 && store.open().fetch(Topic.all).map(\.rank) == [.max - 1, 0])
    }

    @Test func runOnceRunsOnceAmongRivals() async throws {
        let (store, _) = try store()
        let containers = try (0..<4).map { _ in try store.container() }
        let ran = try await withThrowingTaskGroup { group in
            for container in containers {
                group.addTask { try await container.runOnce("seed") { $0.insert(Entry(number: 1)) } }
            }
            return try await group.reduce(0) { $0 + ($1 ? 1 : 0) }
        }
        #expect(try ran == 1 && store.open().count(Entry.all) == 1)
    }

    @Test func aReadSeesOneState() throws {
        let (store, container) = try store()
        try container.read { context in
            let counter = try context.one(Counter.all)
            meanwhile(in: store) { _ = Entry(number: 1, counter: try $0.one(Counter.all)) }
            #expect(try counter.entries.isEmpty && context.count(Entry.all) == 0)
        }
    }

    @Test func aPoolOfOneServesManyTasksAndContexts() async throws {
        let (store, _) = try store()
        var configuration = store.configuration()
        configuration.poolSize = 1
        let container = try store.container(configuration)
        let idle = (0..<20).map { _ in ModelContext(container) }
        for context in idle {
            context.insert(Entry(number: 0))
            #expect(try context.count(Entry.all) == 1)
        }
        try await withThrowingTaskGroup { group in
            for _ in 0..<30 {
                group.addTask { try await container.write { try $0.one(Counter.all).value += 1 } }
                group.addTask { try await container.withBackgroundContext { $0.insert(Entry(number: 1)) } }
                group.addTask { _ = try await container.read { try $0.count(Entry.all) } }
            }
            try await group.waitForAll()
        }
        #expect(try idle[0].one(Counter.all).value == 30 && idle[0].count(Entry.all) == 31)
    }

    @Test func aClosureThatUsesTheContainerDoesNotWaitForItsOwnConnection() async throws {
        let (store, _) = try store()
        var configuration = store.configuration()
        configuration.poolSize = 2
        let container = try store.container(configuration)
        let work: @Sendable (ModelContext) throws -> Int = { context in
            try context.count(Counter.all) + container.rows("SELECT 1").count
                + ModelContext(container).count(Counter.all)
        }
        try await withThrowingTaskGroup { group in
            for _ in 0..<8 {
                group.addTask { try await container.read(work) }
                group.addTask { try await container.write(work) }
            }
            for try await sum in group { #expect(sum == 3) }
        }
    }

    @Test func aLockedRowIsBusyAndASlowStatementTimesOut() throws {
        let (store, _) = try store()
        var configuration = store.configuration()
        (configuration.busyTimeout, configuration.statementTimeout) = (.milliseconds(200), .seconds(2))
        let context = ModelContext(try store.container(configuration))
        let other = try store.server!.connect()
        try other.inTransaction {
            try other.rows("UPDATE counter SET label = 'theirs'")
            try context.one(Counter.all).value = 1
            expectFailure(.busy) { try context.save() }
        }
        try context.save()
        expectFailure(.timedOut) { try context.container.rows("SELECT 1 FROM pg_sleep(600)") }
        #expect(try store.rows("SELECT value, label FROM counter") == [[.integer(1), .text("theirs")]])
    }

    @Test(arguments: StoreKind.servers) func aCancelledTaskCancelsItsStatement(on kind: StoreKind) async throws {
        let (store, container) = try store(on: kind)
        let task = Task {
            try await container.write { context in
                context.insert(Entry(number: 1))
                try context.save()
                _ = try context.fetch(Entry.self, sql: "SELECT _id FROM Entry, pg_sleep(600)")
            }
        }
        let sleepers =
            "SELECT FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE wait_event = 'PgSleep' AND relation = 'entry'::regclass"
        try await eventually { try !store.rows(sleepers).isEmpty }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        try await eventually { try store.rows(sleepers).isEmpty }
        #expect(try ModelContext(container).count(Entry.all) == 0)
    }

    @MainActor @Test(arguments: StoreKind.servers) func anotherMachinesSaveIsNoticed(on kind: StoreKind) async throws {
        let (store, container) = try store(on: kind)
        var changes = container.changes.makeAsyncIterator()
        let live = container.mainContext.results(Entry.all)
        #expect(live.isEmpty)
        try store.seed(Entry(number: 1))
        #expect(await changes.next(isolation: #isolation)?.isExternal == true)
        try await eventually { live.count == 1 }
    }

    @Test func oldReceiptsAreFoldedIntoOne() throws {
        let (store, _) = try store()
        try store.seed(Entry(number: 1))
        try store.tamper("UPDATE _schemagen_receipts SET used = now() - interval '2 days'")
        _ = try store.container()
        #expect(try store.rows("SELECT writer, saves FROM _schemagen_receipts") == [[.integer(0), .integer(2)]])
    }
}
