import Foundation
import LabModels
import Testing

@testable import RuntimeSupport

@Suite struct ObjectTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    @Test func thereIsOneObjectPerRowAndItsIdNeverChanges() throws {
        let context = try store.open()
        var writer: Writer? = Writer(name: "Ann")
        let id = writer?.id
        context.insert(try #require(writer))
        #expect(writer?.persistentID == nil && writer?.modelContext === context)
        try context.save()
        #expect(try context.one(Writer.all) === writer && writer?.id == id)
        let handle = try JSONDecoder().decode(PersistentID.self, from: JSONEncoder().encode(writer?.persistentID))
        writer = nil
        Loader(graph: context.graph).sweep()
        #expect(try context.one(Writer.all).id == id)
        #expect(try store.open().model(for: handle, as: Writer.self)?.name == "Ann")
        #expect(try context.model(for: handle, as: Topic.self) == nil)
        expectFailure(.wrongContext) { try TestStore(LabSchema.self).open().model(for: handle, as: Writer.self) as Any }

        try context.delete(Writer.all)
        try context.save()
        try store.seed(Writer(name: "Bo"))
        #expect(try store.open().model(for: handle, as: Writer.self) == nil)
    }

    @Test func anEntityMayHaveItsOwnId() {
        func id<Model: Identifiable>(of model: Model) -> Model.ID { model.id }
        let manual = Manual(id: 4, isDeleted: true, description: "d")
        #expect(id(of: manual) == 4 && manual.isDeleted && manual.description == "d" && manual.hashValue == 7)
        #expect(Set([manual, manual, Manual(id: 4)]).count == 2)
    }

    @Test func aContextKeepsOnlyWhatIsUnsavedAndAnObjectOutlivesItsContext() throws {
        var context: ModelContext? = try store.open()
        weak var weakContext = context
        weak var weakWriter: Writer?
        do {
            let writer = Writer(name: "Ann")
            _ = Novel(title: "A", writer: writer)
            context?.insert(writer)
            weakWriter = writer
        }
        #expect(weakWriter != nil)
        try context?.save()
        #expect(weakWriter == nil)
        context = try store.open()
        #expect(weakContext == nil)
        weakContext = context
        let held = try context?.one(Writer.all)
        context = nil
        #expect(weakContext == nil && held?.works.map(\.title) == ["A"])
    }

    @Test func linkedObjectsInNoContextAreFreed() {
        weak var graph: ObjectGraph?
        do {
            let writer = Writer(name: "Ann")
            writer.works.append(Novel(title: "A"))
            graph = writer.graph
            #expect(graph != nil && writer.works.first?.writer === writer)
        }
        #expect(graph == nil)
    }

    @Test func rollbackRestoresEverythingAndFreesInsertsForReuse() throws {
        let manual = Manual(id: 1)
        manual.chapters.append(contentsOf: ["a", "b"].map { ManualChapter(title: $0, manual: manual) })
        let context = try store.open()
        context.insert(manual)
        try context.save()
        manual.cover.street = "Oak"
        manual.chapters.reverse()
        try context.delete(manual.chapters[0])
        let added = ManualChapter(title: "c", manual: manual)
        let writer = Writer(name: "Ann")
        context.insert(Novel(title: "A", writer: writer))
        context.rollback()
        #expect(manual.cover.street == "Elm" && manual.chapters.map(\.title) == ["a", "b"] && !context.hasChanges)
        #expect(added.modelContext == nil && added.manual === manual)

        let other = try store.open()
        other.insert(writer)
        try store.checkTwice(other) { context throws in #expect(try context.one(Work.all).writer?.name == "Ann") }
    }

    @Test func countsHoldFromEitherSideAndOrphansFail() throws {
        let (first, second) = (Manual(id: 1), Manual(id: 2))
        let context = try store.open()
        context.insert(first)
        expectFailure(.countViolation, at: "Manual.chapters", rule: "minCount") { try context.save() }
        _ = ManualChapter(title: "only", manual: first)
        for title in ["a", "b", "c"] { _ = ManualChapter(title: title, manual: second) }
        context.insert(second)
        try context.save()

        func expect(_ kind: PersistenceError.Kind, rule: String, _ change: (ModelContext) throws -> Void) throws {
            let context = try store.open()
            try change(context)
            expectFailure(kind, rule: rule) { try context.save() }
        }
        let only = ManualChapter.where { $0.title == "only" }
        let full = Manual.where { $0.id == 2 }
        try expect(.countViolation, rule: "maxCount") { _ = ManualChapter(title: "d", manual: try $0.one(full)) }
        try expect(.countViolation, rule: "minCount") { try $0.delete(only) }
        try expect(.countViolation, rule: "minCount") { try $0.one(only).manual = Manual(id: 3) }
        try expect(.missingRelationship, rule: "required") { context in
            let manual = try context.one(full)
            #expect(manual.chapters.remove(at: 0).manual === manual)
        }
    }

    @Test func linksToDeletedObjectsOrOtherContextsFailTheSaveUntilTakenBack() throws {
        try store.seed(Writer(name: "Ann"), Novel(title: "A"), Topic(name: "t"))
        let (context, other) = (try store.open(), try store.open())
        let novel = try context.one(Novel.all)
        novel.writer = try other.one(Writer.all)
        expectFailure(.wrongContext, at: "Work.writer") { try context.save() }
        novel.writer = nil
        let topic = try context.one(Topic.all)
        try context.delete(topic)
        novel.topics.append(topic)
        expectFailure(.linkToDeletedObject, at: "Work.topics") { try context.save() }
        novel.topics.remove(topic)
        try context.save()

        other.insert(novel)
        expectFailure(.wrongContext) { try other.save() }
        expectFailure(.wrongContext) { try other.delete(novel) }
        expectFailure(.wrongContext) { try other.fetch(Playlist.all) }
        other.rollback()
        try other.save()
    }

    @Test func aFailedLoadIsThrownByTheSave() throws {
        try store.seed(Novel(title: "A", writer: Writer(name: "Ann")), Novel(title: "B", writer: Writer(name: "Bo")))
        try store.tamper("DELETE FROM Writer WHERE name = 'Ann'")
        let context = try store.open()
        #expect(try context.fetch(Novel.all).map { $0.writer?.name } == [nil, "Bo"])
        expectFailure(.invalidStoredValue, at: "Work.writer") { try context.save() }
        context.rollback()
        try context.save()
        #expect(try store.container().checkIntegrity().map(\.property) == ["writer"])
    }

    @Test func rowsInsertedByHandMayShareAnIdAcrossTables() throws {
        _ = try store.container()
        try store.tamper(
            "INSERT INTO Writer (name) VALUES ('Ann'); INSERT INTO Work (_entity, title, writer, \"Novel.length\") VALUES ('Novel', 'A', 1, 5)"
        )
        #expect(try store.open().one(Writer.all).works.map(\.title) == ["A"])
    }

    @Test func observersHearOfExactlyWhatTheyRead() throws {
        let (writer, novel, other) = (Writer(name: "Ann"), Novel(title: "A"), Writer(name: "Bo"))
        #expect(notifies({ writer.name }, when: { writer.name = "Anne" }))
        #expect(notifies({ writer.works.count }, when: { novel.writer = writer }))
        let context = try store.open()
        context.insert(writer)
        context.insert(other)
        #expect(try notifies({ writer.persistentID }, when: context.save))
        #expect(!notifies({ writer.name }, when: { (writer.age, other.name) = (3, "Bob") }))
        #expect(notifies({ writer.age }, when: context.rollback))
        #expect(notifies({ novel.writer }, when: { other.works.append(novel) }))
        #expect(notifies({ writer.works.isEmpty }, when: context.rollback))
        #expect(try notifies({ writer.works.count }, when: { try context.delete(novel) }))
        #expect(notifies({ novel.isDeleted }, when: context.rollback))
        try store.tamper("UPDATE Writer SET age = 40")
        #expect(try notifies({ writer.age }, when: { _ = try context.fetch(Writer.all) }))
    }
}
