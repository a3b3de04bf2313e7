import Foundation
import LabModels
import SchemagenCSQLite
import Testing

@testable import RuntimeSupport

@Suite struct LoadingTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private func seedWriters(_ count: Int) throws {
        let context = try store.open()
        for number in 0..<count {
            let writer = Writer(name: "W\(number)")
            for title in ["a", "b"] {
                Novel(title: title, writer: writer).topics.append(Topic(name: "\(title)\(number)"))
            }
            context.insert(writer)
        }
        try context.save()
    }

    @Test func prefetchTakesOneQueryForEachRelationship() throws {
        try seedWriters(700)
        let context = try store.open()
        let sql = try store.sql {
            let writers = try context.fetch(Writer.all.prefetch(\.works.topics))
            #expect(
                writers.allSatisfy { writer in
                    writer.works.map { $0.topics[0].name } == ["a", "b"].map { $0 + writer.name.dropFirst() }
                })
        }
        #expect(sql.count == 3)
        let other = try store.open()
        #expect(
            try store.sql {
                _ = try other.fetch(Work.all.prefetch(\.writer).prefetch(\.topics)).map {
                    ($0.writer?.name, $0.topics.first)
                }
            }.count == 3)
    }

    @Test func aLoopLoadsForSiblingsAndASingleTouchDoesNot() throws {
        try seedWriters(700)
        let writers = try store.open().fetch(Writer.all)
        #expect(store.sql { _ = writers[0].works.map(\.title) }.count == 1)
        #expect(writers[0].graph?.objects.count == 702)
        var sql = store.sql { #expect(writers.flatMap { $0.works.flatMap(\.topics) }.count == 1400) }
        #expect(sql.count < 20)
        let works = try store.open().fetch(Work.all)
        sql = store.sql { #expect(Set(works.compactMap { $0.writer?.name }).count == 700) }
        #expect(sql.count < 6)
        sql = store.sql { #expect(works.compactMap { $0.topics.first }.count == 1400) }
        #expect(sql.count < 20)
    }

    @Test func aListThatWasLoadedDuringAnEditFollowsTheRollback() throws {
        try seedWriters(1)
        let context = try store.open()
        try context.one(Work.all).writer = nil
        let writer = try context.one(Writer.all)
        #expect(writer.works.map(\.title) == ["b"])
        context.rollback()
        #expect(writer.works.map(\.title) == ["a", "b"])
    }

    @Test func countLoadsNoObjectsAndAppendLoadsNothing() throws {
        try seedWriters(3)
        let context = try store.open()
        let (writers, topic) = (try context.fetch(Writer.all), try context.one(Topic.all))
        #expect(writers.map(\.works.count) == [2, 2, 2] && !writers[0].works.isEmpty)
        #expect(context.graph.objects.count == 4)
        let work = try context.one(Work.all)
        #expect(store.sql { topic.works.append(contentsOf: [work, Novel(title: "new"), work]) }.isEmpty)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Topic.all).works.map(\.title) == ["a", "new"])
        }
    }

    @Test func saveWritesOnlyTheChangedColumn() throws {
        try seedWriters(2)
        let context = try store.open()
        let writers = try context.fetch(Writer.all)
        (writers[0].age, writers[1].name) = (30, "W1")
        #expect(try store.sql(context.save) == [#"UPDATE "Writer" SET "age" = ? WHERE _id = ? AND +"age" IS ?"#])
    }

    @Test func findOrCreateCopiesEachUnsavedObjectOnceAndSearchesByIndex() throws {
        let context = try store.open()
        let sql = try store.sql {
            for number in 0..<2000 where try context.first(Topic.where { $0.name == "t\(number / 2)" }) == nil {
                context.insert(Topic(name: "t\(number / 2)"))
            }
        }
        #expect(sql.count < 2000 + 1000 + 20)
        let plan = try context.withConnection {
            try $0.rows("EXPLAIN QUERY PLAN \(raw: sql[sql.count - 1])")
        }
        let steps = plan.compactMap(\.last?.text)
        #expect(steps.count { $0.hasPrefix("SEARCH") } == 2 && !steps.contains { $0.hasPrefix("SCAN") })
        try store.checkTwice(context) { context throws in #expect(try context.count(Topic.all) == 1000) }
    }

    @Test func forEachHoldsAFewPagesAndAllowsSaves() throws {
        let context = try store.open()
        for number in 0..<10_000 { context.insert(Entry(number: number)) }
        try context.save()
        let reader = try store.open()
        reader.insert(Entry(number: -1))
        var (seen, mostNodes) = ([Int](), 0)
        try reader.forEach(Entry.order(by: \.number, .descending)) { entry in
            seen.append(entry.number)
            mostNodes = max(mostNodes, reader.graph.objects.count)
            guard entry.number == 9000 else { return }
            entry.number = -5
            try reader.delete(Entry.where { $0.number == 8999 || $0.number == 10 })
            try reader.save()
            // No lock is held, so another writer gets through.
            try store.seed(Entry(number: 5000))
        }
        #expect(seen == (-1..<10_000).reversed().filter { $0 != 8999 && $0 != 10 })
        #expect(mostNodes < 4000)
    }

    @Test func aLowLimitOnBoundVariablesIsNoObstacle() throws {
        let container = try store.container()
        try container.withConnection { _ = sqlite3_limit($0.handle, SQLITE_LIMIT_VARIABLE_NUMBER, 30) }
        let context = ModelContext(container)
        for number in 0..<200 {
            context.insert(Novel(title: "a", writer: Writer(name: "W\(number)")))
            context.insert(Sample(int: number))
        }
        try context.save()
        let other = ModelContext(container)
        let query = Writer.where { $0.name.isIn((0..<150).map { "W\($0)" }) }
        #expect(try other.fetch(query.prefetch(\.works)).flatMap(\.works).count == 150)
        try other.delete(query)
        try store.checkTwice(other) { context throws in #expect(try context.count(Work.all) == 50) }
    }
}
