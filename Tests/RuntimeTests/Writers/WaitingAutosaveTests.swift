import LabModels
import RuntimeSupport
import Testing

@MainActor @Suite struct WaitingAutosaveTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private var stored: [String] { get throws { try store.open().fetch(Topic.order(by: \.name)).map(\.name) } }

    @Test(arguments: [false, true])
    func editsWaitForAnotherWriterWithoutBlockingOrFailing(ofAnotherContainer: Bool) async throws {
        let container = try store.container()
        let open = OpenWrite(on: ofAnotherContainer ? try store.container() : container)
        for name in ["a", "b"] {
            container.mainContext.insert(Topic(name: name))
            try await Task.sleep(for: .milliseconds(20))
        }
        container.mainContext.insert(Writer(name: "bad", age: -1))
        try await Task.sleep(for: .milliseconds(20))
        #expect(try container.mainContext.saveError == nil && stored == [])
        open.release()
        try await eventually { try stored == ["a", "b"] }
        #expect(container.mainContext.saveError?.kind == .invalidValue)
    }

    @Test func aTimeoutIsShownAndTheSaveIsStillMade() async throws {
        let container = try ModelContainer(for: LabSchema.self, at: store.url, busyTimeout: .milliseconds(10))
        let open = OpenWrite(on: try store.container())
        container.mainContext.insert(Topic(name: "a"))
        try await eventually { container.mainContext.saveError?.kind == .busy }
        open.release()
        try await eventually { try stored == ["a"] && container.mainContext.saveError == nil }
    }

    @Test func workThatTheMainActorStartsSeesItsEdits() async throws {
        let container = try store.container()
        container.mainContext.insert(Topic(name: "a"))
        #expect(try await container.read { try $0.count(Topic.all) } == 1)
        container.mainContext.insert(Topic(name: "b"))
        #expect(try await container.write { try $0.count(Topic.all) } == 2)
        container.mainContext.insert(Topic(name: "c"))
        #expect(try await container.withBackgroundContext { try $0.count(Topic.all) } == 3)
    }

    @Test func aWriteThatDoesNotAwaitShowsAtOnce() throws {
        let container = try store.container()
        let topic = Topic(name: "a")
        container.mainContext.insert(topic)
        try container.write { try $0.one(Topic.all).rank = 7 }
        #expect(topic.rank == 7)
    }

    @Test(arguments: [false, true])
    func whatAFailedWriteDidToTheMainContextIsNotSaved(hasOtherEdits: Bool) async throws {
        let container = try store.container()
        let counter = Counter(value: 0)
        container.mainContext.insert(counter)
        try container.mainContext.save()
        if hasOtherEdits { container.mainContext.insert(Writer(name: "bad", age: -1)) }
        expectFailure(.wrongContext) { try container.write { $0.insert(Entry(number: 1, counter: counter)) } }
        try await Task.sleep(for: .milliseconds(5))
        container.mainContext.insert(Topic(name: "later"))
        try await eventually { try stored == ["later"] }
        #expect(try store.open().count(Entry.all) == 0 && container.mainContext.hasChanges == hasOtherEdits)
    }

    @Test func leavingTheForegroundSavesAtOnceAndWaitsOnlySoLong() throws {
        let container = try store.container()
        container.mainContext.insert(Topic(name: "a"))
        container.finishAutosave(within: .zero)
        #expect(try stored == ["a"])
        let open = OpenWrite(on: container)
        container.mainContext.insert(Topic(name: "b"))
        container.finishAutosave(within: .milliseconds(20))
        #expect(try stored == ["a"])
        open.release()
        container.finishAutosave(within: .seconds(60))
        #expect(try stored == ["a", "b"])
        container.mainContext.autosaveEnabled = false
        container.mainContext.insert(Topic(name: "draft"))
        container.finishAutosave(within: .zero)
        #expect(try stored == ["a", "b"])
    }
}
