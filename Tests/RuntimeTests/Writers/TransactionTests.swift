import Foundation
import LabModels
import Observation
import RuntimeSupport
import SchemaStore
import Testing

private struct Refusal: Error {}

/// A value that the closures of a test share.
final class Shared<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var stored: Value

    init(_ value: Value) { stored = value }

    var value: Value { lock.withLock { stored } }
    func change(_ body: (inout Value) -> Void) { lock.withLock { body(&stored) } }
}

/// Holds a container's write lock, from a thread of its own, until it is released.
final class OpenWrite: Sendable {
    private let (gate, done) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))

    init(on container: ModelContainer, _ work: @escaping @Sendable (ModelContext) throws -> Void = { _ in }) {
        let entered = DispatchSemaphore(value: 0)
        Thread.detachNewThread { [gate, done] in
            try! container.write { context in
                try work(context)
                entered.signal()
                gate.wait()
            }
            done.signal()
        }
        entered.wait()
    }

    func release() {
        gate.signal()
        done.wait()
    }
}

@Suite struct TransactionTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private func container(inMemory: Bool) throws -> ModelContainer {
        try inMemory ? ModelContainer(inMemoryFor: LabSchema.self) : store.container()
    }

    private func names(in container: ModelContainer) throws -> [String] {
        try ModelContext(container).fetch(Topic.all).map(\.name)
    }

    @Test(arguments: [false, true])
    func aThrowTakesBackInnerSavesAndTheirIdsAreNotUsedAgain(inMemory: Bool) throws {
        let container = try container(inMemory: inMemory)
        var escaped: Topic?
        #expect(throws: Refusal.self) {
            try container.write { context in
                escaped = Topic(name: "lost")
                context.insert(escaped!)
                try context.save()
                #expect(try context.count(Topic.all) == 1)
                #expect(try names(in: container) == [])
                throw Refusal()
            }
        }
        #expect(escaped?.isDeleted == true)
        let lost = try #require(escaped?.persistentID)
        let later = inMemory ? container : try store.container()
        try later.write { $0.insert(Topic(name: "kept")) }
        #expect(try names(in: container) == ["kept"])
        #expect(try ModelContext(container).model(for: lost, as: Topic.self) == nil)
    }

    @Test func anObserverOfTheRollbackCannotSaveIntoTheEndedTransaction() throws {
        let container = try container(inMemory: false)
        try container.write { $0.insert(Topic(name: "old")) }
        nonisolated(unsafe) var failure: PersistenceError?
        #expect(throws: Refusal.self) {
            try container.write { context in
                nonisolated(unsafe) let context = context
                let topic = try context.one(Topic.all)
                topic.name = "new"
                withObservationTracking {
                    _ = topic.name
                } onChange: {
                    context.insert(Topic(name: "stray"))
                    do { try context.save() } catch { failure = error as? PersistenceError }
                }
                throw Refusal()
            }
        }
        #expect(failure?.kind == .busy)
        #expect(try names(in: container) == ["old"])
    }

    @Test func aFailedInnerSaveCanBeMended() throws {
        let container = try store.container()
        try container.write { context in
            context.insert(Topic(name: "a"))
            try context.save()
            let (other, twin) = (Topic(name: "b"), Topic(name: "a"))
            context.insert(contentsOf: [other, twin])
            expectFailure(.uniqueViolation, at: "Topic.name", context.save)
            twin.name = "c"
        }
        #expect(try names(in: container) == ["a", "b", "c"])
    }

    @Test func anInvalidLastEditFailsTheWholeWrite() throws {
        let container = try store.container()
        expectFailure(.invalidValue, at: "Writer.age") {
            try container.write { context in
                context.insert(Topic(name: "a"))
                try context.save()
                return context.insert(Writer(name: "U", age: -1))
            }
        }
        #expect(try names(in: container) == [])
    }

    @Test func aCancellationTakesBackInnerSaves() async throws {
        let container = try store.container()
        let task = Task {
            try await container.write { context in
                context.insert(Topic(name: "lost"))
                try context.save()
                withUnsafeCurrentTask { $0?.cancel() }
            }
        }
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try names(in: container) == [])
    }

    @Test(arguments: [false, true])
    func aCancelledTaskStopsWaiting(forAnotherContainer: Bool) async throws {
        let container = try store.container()
        let open = OpenWrite(on: forAnotherContainer ? try store.container() : container)
        let task = Task { try await container.write { $0.insert(Topic(name: "lost")) } }
        try await Task.sleep(for: .milliseconds(20))
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        open.release()
        try await container.write { $0.insert(Topic(name: "kept")) }
        #expect(try names(in: container) == ["kept"])
    }

    @Test @MainActor func writersTakeTurnsInTheOrderOfTheirArrival() async throws {
        let container = try store.container()
        let open = OpenWrite(on: container)
        var tasks: [Task<Void, any Error>] = []
        for number in 0..<20 {
            let hasStarted = Flag()
            tasks.append(
                Task {
                    hasStarted.isSet = true
                    try await container.write { $0.insert(Topic(name: "\(number)")) }
                })
            while !hasStarted.isSet { await Task.yield() }
        }
        open.release()
        for task in tasks { try await task.value }
        #expect(try names(in: container) == (0..<20).map(String.init))
    }

    @Test func anotherContextCannotWriteInsideAWrite() throws {
        let (container, second) = try (store.container(), store.container())
        try container.write { _ in
            for other in [container, second] {
                let context = ModelContext(other)
                context.insert(Topic(name: "a"))
                expectFailure(.wrongContext, context.save)
                expectFailure(.wrongContext) { try other.write { _ in } }
                expectFailure(.wrongContext, other.compact)
            }
            // Another store is another matter.
            try ModelContainer(inMemoryFor: LabSchema.self).write { $0.insert(Topic(name: "b")) }
        }
    }

    @Test func theWaitForAnotherProcessCanBeSet() async throws {
        let container = try ModelContainer(for: LabSchema.self, at: store.url, busyTimeout: .milliseconds(20))
        let open = OpenWrite(on: try store.container())
        let context = ModelContext(container)
        context.insert(Topic(name: "a"))
        expectFailure(.busy, context.save)
        let error = await #expect(throws: PersistenceError.self) { try await container.write { _ in } }
        #expect(error?.kind == .busy)
        open.release()
        try context.save()
        #expect(try names(in: container) == ["a"])
    }

    @Test(arguments: [false, true])
    func aReadSeesOneStateWhileWritersGoOn(inMemory: Bool) throws {
        let container = try container(inMemory: inMemory)
        try container.write { $0.insert(Counter(value: 1, entries: [Entry(number: 1)])) }
        try container.read { context in
            let counter = try context.one(Counter.all)
            try container.write { other in
                try other.delete(Entry.all)
                try other.one(Counter.all).value = 2
            }
            #expect(counter.entries.map(\.number) == [1])
            #expect(try context.one(Counter.all).value == 1)
            #expect(try context.count(Entry.all) == 1)
        }
        #expect(try container.read { try $0.count(Entry.all) } == 0)
    }

    @Test func aReadCannotSaveOrLeaveEdits() async throws {
        let container = try store.container()
        let error = await #expect(throws: PersistenceError.self) {
            try await container.read { $0.insert(Topic(name: "a")) }
        }
        #expect(error?.kind == .readOnly)
        await #expect(throws: Refusal.self) { try await container.read { _ in throw Refusal() } }
        #expect(try await container.read { try $0.count(Topic.all) } == 0)
    }

    @Test(arguments: [false, true])
    func othersReadTheLastCommitDuringALargeWrite(inMemory: Bool) throws {
        let container = try container(inMemory: inMemory)
        try container.write { $0.insert(Entry(number: -1)) }
        let reader = ModelContext(container)
        #expect(try reader.count(Entry.all) == 1)
        for total in [1, 601] {
            try container.write { context in
                // Enough to spill from SQLite's cache and, the second time, to start its log again.
                for number in 0..<600 {
                    context.insert(Entry(number: number, padding: String(repeating: "x", count: 10_000)))
                }
                try context.save()
                #expect(try reader.count(Entry.all) == total)
            }
        }
        #expect(try reader.count(Entry.all) == 1201)
    }

    @Test func runOnceRunsOnceAndAgainAfterAFailure() async throws {
        let container = try store.container()
        await #expect(throws: Refusal.self) { try await container.runOnce("seed") { _ in throw Refusal() } }
        let containers = try (0..<8).map { _ in try store.container() }
        let runs = try await withThrowingTaskGroup(of: Bool.self) { group in
            for each in containers { group.addTask { try await each.runOnce("seed") { $0.insert(Bead(number: 1)) } } }
            return try await group.reduce(0) { $0 + ($1 ? 1 : 0) }
        }
        #expect(try runs == 1 && ModelContext(container).count(Bead.all) == 1)
        // Names are apart from each other and from the store's own records, and need no other change.
        for name in ["Seed", "format", "", "'; --"] {
            #expect(try await container.runOnce(name) { _ in })
            #expect(try await !store.container().runOnce(name) { _ in })
        }
        #expect(try container.checkIntegrity() == [])
    }

    @Test func racingUpsertsMakeOneRow() async throws {
        let containers = try (0..<4).map { _ in try store.container() }
        try await withThrowingTaskGroup(of: Void.self) { group in
            for number in 0..<40 {
                group.addTask {
                    try await containers[number % 4].write {
                        try $0.findOrInsert(Topic(name: "a"), by: \.name).rank += 1
                    }
                }
            }
            try await group.waitForAll()
        }
        #expect(try store.open().fetch(Topic.all).map(\.rank) == [40])
    }

    @Test func aWriteIsOneChangeWithItsNetEffect() async throws {
        let container = try store.container()
        var changes = container.changes.makeAsyncIterator()
        _ = try? await container.write { context in
            context.insert(Topic(name: "lost"))
            try context.save()
            throw Refusal()
        }
        let id = try await container.write { context in
            let (kept, brief) = (Topic(name: "a"), Topic(name: "b"))
            context.insert(contentsOf: [kept, brief])
            try context.save()
            kept.rank = 1
            try context.delete(brief)
            return kept.persistentID!
        }
        let change = try #require(await changes.next())
        #expect(change.inserted == [id] && change.updated.isEmpty && change.deleted.isEmpty)
    }

    @Test func anOutsideSaveIsNoticedWhileTheContainerIsWriting() async throws {
        let container = try store.container()
        let changes = container.changes
        try store.seed(Topic(name: "outside"))
        let open = OpenWrite(on: container)
        defer { open.release() }
        #expect(await changes.first { $0.isExternal } != nil)
    }

    @Test func aBusyWriterLetsAnotherContainerIn() throws {
        let (busy, other) = try (store.container(), ModelContainer(for: LabSchema.self, at: store.url))
        let (isDone, importers) = (Shared(false), DispatchGroup())
        for _ in 0..<4 {
            importers.enter()
            Thread.detachNewThread {
                while !isDone.value { try? busy.write { $0.insert(Bead(number: 0)) } }
                importers.leave()
            }
        }
        defer {
            isDone.change { $0 = true }
            importers.wait()
        }
        while try ModelContext(busy).count(Bead.all) < 5 { usleep(1000) }
        for number in 0..<3 { try other.write { $0.insert(Topic(name: "\(number)")) } }
        #expect(try names(in: busy) == ["0", "1", "2"])
    }

    @Test func aReadOnlyStoreRefusesAWrite() throws {
        try store.seed(Topic(name: "a"))
        let container = try ModelContainer(for: LabSchema.self, readOnly: store.url)
        expectFailure(.readOnly) { try container.write { _ in Issue.record("The closure ran") } }
        #expect(try container.read { try $0.count(Topic.all) } == 1)
    }
}
