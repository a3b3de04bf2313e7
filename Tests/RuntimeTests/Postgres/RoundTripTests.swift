import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import Testing

@Suite(.enabled(if: TestServer.isRunning)) struct RoundTripTests {
    private let store: TestStore
    private let proxy: Proxy
    private let context: ModelContext

    init() throws {
        (store, proxy) = (try TestStore(LabSchema.self, on: .postgres), try Proxy(to: TestServer.url!))
        context = ModelContext(try store.container(store.configuration(at: proxy.url)))
    }

    /// The end of a read is not waited for.
    private func flights(_ work: () throws -> Void) rethrows -> Int {
        try proxy.flights(during: work).count { $0 != ["ROLLBACK"] }
    }

    @Test(arguments: [1, 300, 10_500]) func aPlainSaveIsTwoHoweverManyRowsItHas(count: Int) throws {
        let (writer, topics) = (Writer(name: "W"), (0..<count).map { Topic(name: "\($0)") })
        let novel = Novel(title: "N", writer: writer, topics: topics)
        let manual = Manual(id: 1)
        _ = ManualChapter(title: "1", manual: manual)
        context.insert(novel)
        context.insert(manual)
        #expect(try flights(context.save) == 2)

        for topic in topics { (topic.rank, topic.name) = (1, topic.name + "'") }
        manual.chapters.insert(ManualChapter(title: "0", manual: manual), at: 0)
        context.insert(Sample())
        #expect(try flights(context.save) == 2)

        try context.delete(topics)
        #expect(try flights(context.save) == 2)
        #expect(
            try store.open().count(Topic.all) == 0 && store.open().one(Manual.all).chapters.map(\.title) == ["0", "1"])
    }

    @Test func aCascadeTakesOneMoreForEachLevel() throws {
        context.insert(contentsOf: (0..<50).map { Counter(value: $0, entries: (0..<20).map { Entry(number: $0) }) })
        try context.save()
        try context.delete(Counter.all)
        #expect(try flights(context.save) == 3)
    }

    @Test func aQueryOrALazyLoadIsOne() throws {
        try store.seed(Counter(value: 1, entries: [Entry(number: 1), Entry(number: 2)]))
        context.insert(Counter(value: 2))
        var counter: Counter?
        #expect(try flights { counter = try context.first(Counter.where { $0.value == 1 }) } == 1)
        #expect(flights { _ = counter?.entries.map(\.number) } == 1)
        #expect(try flights { _ = try context.fetch(Counter.all) } == 1)
        #expect(try flights { _ = try context.count(Entry.all) } == 1)
    }

    @Test func aLookUpAmongManyNewObjectsSendsOnlyThoseThatMayMatch() throws {
        context.insert(contentsOf: (0..<2000).map { Topic(name: "topic \($0)") })
        let before = proxy.byteCount
        #expect(try context.first(Topic.where { $0.name == "topic 7" })?.name == "topic 7")
        #expect(proxy.byteCount - before < 5000)
    }
}
