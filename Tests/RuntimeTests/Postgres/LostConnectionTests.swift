import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import Testing

/// Each save is applied once or not at all, and the app learns which.
@Suite(.enabled(if: TestServer.isRunning)) struct LostConnectionTests {
    private static let cuts: [Proxy.Fate] = [.cutBefore, .cutDuring(0.3), .cutAfter]

    private let store: TestStore
    private let proxy: Proxy

    init() throws {
        (store, proxy) = (try TestStore(LabSchema.self, on: .postgres), try Proxy(to: TestServer.url!))
        try store.seed(Counter(value: 0, entries: [Entry(number: 0)]))
    }

    /// An impatient one soon gives up on a server that is away.
    private func open(isPatient: Bool = true) throws -> ModelContainer {
        var configuration = store.configuration(at: proxy.url)
        configuration.poolSize = 1
        if !isPatient { configuration.connectTimeout = .seconds(2) }
        return try store.container(configuration)
    }

    /// Changes a row, adds one and deletes one.
    @discardableResult
    private func edit(_ context: ModelContext) throws -> Entry {
        let counter = try context.one(Counter.all)
        counter.value += 1
        try context.delete(counter.entries[0])
        return Entry(number: counter.value, counter: counter)
    }

    private func stored() throws -> [Int] {
        let context = try store.open()
        return try context.fetch(Counter.all).map(\.value) + context.fetch(Entry.all).map(\.number)
    }

    @Test(arguments: cuts) func aSaveThatLosesItsCommitIsAppliedOnce(cut: Proxy.Fate) throws {
        let context = ModelContext(try open())
        let entry = try edit(context)
        proxy.atNextCommit(cut)
        try context.save()
        #expect(try stored() == [1, 1] && !context.hasChanges)
        #expect(try store.open().model(for: entry.persistentID!, as: Entry.self)?.number == 1)
    }

    @Test(arguments: cuts) func aWriteThatLosesItsCommitIsAppliedOnce(cut: Proxy.Fate) throws {
        let container = try open()
        var runs = 0
        proxy.atNextCommit(cut)
        try container.write { context in
            runs += 1
            try edit(context)
        }
        #expect(try stored() == [1, 1])
        if case .cutBefore = cut { #expect(runs == 2) } else { #expect(runs == 1) }
    }

    @Test(arguments: cuts) func anUnknownCommitIsSettledByTheNextSave(cut: Proxy.Fate) throws {
        let context = ModelContext(try open(isPatient: false))
        let entry = try edit(context)
        proxy.atNextCommit(cut, thenRefuses: true)
        let error = try #require(throws: PersistenceError.self) { try context.save() }
        #expect(error.kind == .commitUnknown && context.hasChanges)
        proxy.setAway(false)
        // The saved row and the unsaved object would both show.
        expectFailure(.commitUnknown) { try context.fetch(Entry.all) }
        if case .cutBefore = cut {
            #expect(try !context.container.didCommit(despite: error))
        } else {
            #expect(try context.container.didCommit(despite: error))
        }
        try context.save()
        #expect(try stored() == [1, 1] && !context.hasChanges)
        #expect(try context.fetch(Entry.all).elementsEqual([entry], by: ===))
    }

    @Test func aRollbackSettlesItToo() throws {
        let context = ModelContext(try open(isPatient: false))
        let entry = try edit(context)
        proxy.atNextCommit(.cutAfter, thenRefuses: true)
        expectFailure(.commitUnknown) { try context.save() }
        expectFailure(.commitUnknown) { try context.save() }
        proxy.setAway(false)
        context.rollback()
        #expect(try entry.counter?.value == 1 && entry.persistentID != nil && stored() == [1, 1])
    }

    @Test func editsOnTopOfAnUnknownCommitInsertNothingTwice() throws {
        let context = ModelContext(try open(isPatient: false))
        let entry = try edit(context)
        let counter = try #require(entry.counter)
        proxy.atNextCommit(.cutAfter, thenRefuses: true)
        expectFailure(.commitUnknown) { try context.save() }
        proxy.setAway(false)
        entry.number = 7
        expectFailure(.conflict) { try context.save() }
        context.rollback()
        #expect(try stored() == [1, 1] && counter.value == 1 && counter.entries.map(\.number) == [1])
    }

    @Test(arguments: [true, false]) func theAppCanAskAfterAWrite(isCommitted: Bool) throws {
        let container = try open(isPatient: false)
        proxy.atNextCommit(isCommitted ? .cutAfter : .cutBefore, thenRefuses: true)
        let error = try #require(throws: PersistenceError.self) { try container.write { _ = try edit($0) } }
        expectFailure(.commitUnknown) { try container.didCommit(despite: error) }
        proxy.setAway(false)
        #expect(try container.didCommit(despite: error) == isCommitted && stored() == (isCommitted ? [1, 1] : [0, 0]))
    }

    /// Whichever flight is lost, the work goes on, or throws and has written nothing.
    @Test func aCutAtAnyFlightNeverAppliesHalf() throws {
        let container = try open()
        var (applied, failures) = (0, 0)
        for number in 0..<14 {
            for isWrite in [false, true] {
                let count = Tally()
                proxy.decide { _ in count.next() == number ? .cutBefore : .pass }
                do {
                    if isWrite {
                        try container.write { _ = try edit($0) }
                    } else {
                        let context = ModelContext(container)
                        let counter = try context.one(Counter.all)
                        counter.value += 1
                        try context.delete(Entry.all)
                        _ = Entry(number: counter.value, counter: counter)
                        try context.save()
                    }
                    applied += 1
                } catch {
                    failures += 1
                }
                #expect(try stored() == [applied, applied])
            }
        }
        #expect(failures == 0)
    }

    @Test func anOutageIsNeverAnEmptyList() async throws {
        let container = try open(isPatient: false)
        let context = ModelContext(container)
        let (counter, live) = (try context.one(Counter.all), context.results(Entry.all))
        let proxy = proxy
        let error = await #expect(throws: PersistenceError.self) {
            try await container.withBackgroundContext { context in
                let counter = try context.one(Counter.all)
                proxy.setAway(true)
                return counter.entries.count
            }
        }
        #expect(error?.kind == .connectionFailed)
        expectFailure(.connectionFailed) { try context.fetch(Entry.all) }
        expectFailure(.connectionFailed) { try context.count(Entry.all) }
        expectFailure(.connectionFailed) { try container.rows("SELECT 1") }
        #expect(
            context.loadError == nil && counter.entries.isEmpty && live.isEmpty
                && context.loadError?.kind == .connectionFailed)

        proxy.setAway(false)
        expectFailure(.connectionFailed) { try context.save() }
        for isWrite in [false, true] {
            let work: @Sendable (ModelContext) throws -> Int = { context in
                let counter = try context.one(Counter.all)
                proxy.setAway(true)
                return counter.entries.count
            }
            let error = await #expect(throws: PersistenceError.self) {
                try await isWrite ? container.write(work) : container.read(work)
            }
            #expect(error?.kind == .connectionFailed)
            proxy.setAway(false)
        }
        try context.refresh()
        #expect(context.loadError == nil && counter.entries.count == 1 && live.count == 1)
    }

    @Test func aServerThatFallsSilentTimesOut() throws {
        var configuration = store.configuration(at: proxy.url)
        (configuration.statementTimeout, configuration.connectTimeout) = (.seconds(2), .seconds(2))
        let context = ModelContext(try store.container(configuration))
        proxy.decide { _ in .swallow }
        expectFailure(.timedOut) { try context.fetch(Counter.all) }
    }

    @Test func savesSurviveACrashOfTheServerAndAReplicaOnlyReads() throws {
        let server = try OwnServer()
        var configuration = PostgresConfiguration(server.url)
        configuration.connectTimeout = .seconds(5)
        let container = try ModelContainer(for: LabSchema.self, postgres: configuration)
        let (isOver, saves, group) = (Flag(), Tally(), DispatchGroup())
        for writer in 0..<3 {
            DispatchQueue(label: "writer").async(group: group) { [isOver] in
                let context = ModelContext(container)
                while !isOver.isSet {
                    let number = saves.next()
                    context.insert(Counter(value: number, label: "\(writer)", entries: [Entry(number: number)]))
                    while (try? context.save()) == nil { usleep(20_000) }
                }
            }
        }
        for isCrash in [true, false, true] {
            let before = saves.count
            while saves.count < before + 30 { usleep(1000) }
            try isCrash ? server.crash() : server.stop()
            try server.start()
        }
        isOver.isSet = true
        group.wait()
        let context = ModelContext(container)
        let counters = try context.fetch(Counter.order(by: \.value).prefetch(\.entries))
        #expect(
            counters.map(\.value) == Array(0..<saves.count)
                && counters.allSatisfy { $0.entries.map(\.number) == [$0.value] })

        try server.stop()
        try server.becomeReplica()
        try server.start()
        let reader = ModelContext(try ModelContainer(for: LabSchema.self, postgres: configuration))
        reader.insert(Counter(value: -1))
        #expect(try reader.count(Counter.all) == saves.count + 1)
        expectFailure(.readOnly) { try reader.save() }
        expectFailure(.readOnly) { try container.write { $0.insert(Counter(value: -1)) } }
    }
}

final class Tally: @unchecked Sendable {
    private let lock = NSLock()
    private var value = 0

    var count: Int { lock.withLock { value } }

    /// Counts from zero.
    @discardableResult func next() -> Int { lock.withLock { exchange(&value, with: value + 1) } }
}
