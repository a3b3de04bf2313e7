import LabModels
import RuntimeSupport
import Testing

@MainActor @Suite struct ScreenTests {
    let store: TestStore
    let container: ModelContainer

    init() throws {
        store = try TestStore(LabSchema.self)
        container = try store.container()
    }

    @Test func theMainContextSavesByItselfAndShowsAFailure() async throws {
        let context = container.mainContext
        #expect(
            context === container.mainContext && context.autosaveEnabled && !ModelContext(container).autosaveEnabled)
        let writer = Writer(name: "Ann")
        context.insert(writer)
        try await eventually { try ModelContext(container).count(Writer.all) == 1 }

        let flag = Flag()
        withObservationTracking({ _ = context.saveError }, onChange: { flag.isSet = true })
        writer.age = -1
        try await eventually { flag.isSet }
        #expect(context.saveError?.kind == .invalidValue && writer.age == -1)
        writer.age = 1
        try await eventually { context.saveError == nil }
        #expect(try ModelContext(container).one(Writer.all).age == 1)
    }

    @Test func resultsHoldPositionsNoLongerThanATurn() async throws {
        try store.seed(Counter(value: 0), Counter(value: 1))
        let context = container.mainContext
        let results = context.results(Counter.order(by: \.value))
        try context.delete(results[0])
        let flag = Flag()
        #expect(withObservationTracking({ results[1].isDeleted }, onChange: { flag.isSet = true }) == false)
        #expect(results[1].value == 1)
        try await eventually { flag.isSet }
        #expect(results[0].value == 1)
    }

    @Test func takingBackARefusedLinkSavesWhatWaited() async throws {
        try store.seed(Counter(value: 0), Entry(number: 0))
        let context = container.mainContext
        let (counter, entry) = (try context.one(Counter.all), try context.one(Entry.all))
        try context.delete(counter)
        entry.counter = counter
        try await eventually { context.saveError?.kind == .linkToDeletedObject }
        entry.counter = nil
        try await eventually { context.saveError == nil }
        #expect(try store.open().count(Counter.all) == 0)
    }

    @Test func theMainContextFollowsABackgroundSave() async throws {
        try store.seed(Writer(name: "Ann"))
        let writer = try container.mainContext.one(Writer.all)
        let flag = Flag()
        withObservationTracking({ _ = writer.works.count }, onChange: { flag.isSet = true })
        try await container.withBackgroundContext { context in
            let writer = try context.one(Writer.all)
            writer.age = 5
            _ = Novel(title: "A", writer: writer)
        }
        try await eventually { flag.isSet }
        #expect(writer.age == 5 && writer.works.map(\.title) == ["A"])
    }

    @Test(arguments: [false, true]) func anEditedObjectCatchesUpWhenItsEditsEnd(isSaved: Bool) async throws {
        try store.seed(Counter(value: 0), Counter(value: 0))
        let context = container.mainContext
        context.autosaveEnabled = false
        let counters = try context.fetch(Counter.all)
        counters[0].label = "edited"
        try await container.withBackgroundContext { try $0.forEach(Counter.all) { $0.value = 1 } }
        try await eventually { counters[1].value == 1 }
        #expect(counters[0].value == 0)
        if isSaved { try context.save() } else { context.rollback() }
        #expect(counters[0].value == 1 && counters[0].label == (isSaved ? "edited" : ""))
    }

    @Test(arguments: [false, true]) func resultsFollowEditsAndEverySave(isMain: Bool) async throws {
        let context = isMain ? container.mainContext : ModelContext(container)
        let results = context.results(Topic.where { $0.rank >= 0 }.order(by: \.name))
        let topic = Topic(name: "b")
        #expect(notifies({ results.count }, when: { context.insert(topic) }))
        #expect(Array(results) == [topic] && results.error == nil)
        #expect(!notifies({ results.count }, when: { context.insert(Writer(name: "Unrelated")) }))
        try context.save()

        try await container.withBackgroundContext { $0.insert(Topic(name: "a")) }
        try await eventually { results.map(\.name) == ["a", "b"] }
        try store.seed(Topic(name: "c"))
        try await eventually { results.map(\.name) == ["a", "b", "c"] }
        topic.rank = -1
        #expect(results[1] === topic && results.count == 2 && results[1].name == "c")
        context.rollback()
        #expect(results.count == 3)
    }

    @Test func changesReportsEachSave() async throws {
        var changes = container.changes.makeAsyncIterator()
        let context = ModelContext(container)
        let writer = Writer(name: "Ann")
        let novel = Novel(title: "A", writer: writer)
        context.insert(writer)
        try context.save()
        let ids = Set([writer.persistentID, novel.persistentID].compactMap { $0 })
        writer.age = 1
        try context.save()
        try context.delete(writer)
        try context.save()
        #expect(await changes.next()?.inserted == ids)
        #expect(await changes.next()?.updated == ids.filter { $0 == writer.persistentID })
        #expect(await changes.next()?.deleted == ids)
        try store.seed(Topic(name: "From another container"))
        #expect(await changes.next()?.isExternal == true)
    }
}
