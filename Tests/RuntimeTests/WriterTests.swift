import Foundation
import LabModels
import RuntimeSupport
import Testing

@Suite struct WriterTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    @Test func editsToOneColumnConflictAndEditsToOthersMerge() throws {
        try store.seed(Counter(value: 10))
        let container = try store.container()
        let contexts = (0..<3).map { _ in ModelContext(container) }
        let counters = try contexts.map { try $0.one(Counter.all) }
        counters[0].value += 5
        counters[1].value -= 1
        counters[2].label = "merged"
        try contexts[0].save()
        expectFailure(.conflict, at: "Counter.value") { try contexts[1].save() }
        try contexts[2].save()
        #expect(try store.rows("SELECT value, label FROM Counter") == [[.integer(15), .text("merged")]])

        // A fetch leaves an edited object alone, so it cannot hide the conflict.
        #expect(try contexts[1].one(Counter.all).value == 9)
        expectFailure(.conflict) { try contexts[1].save() }
        try contexts[1].refresh()
        #expect(counters[1].value == 9 && counters[1].label == "merged")
        try contexts[1].save()
        #expect(try contexts[0].one(Counter.all).value == 9)
    }

    @Test(arguments: [false, true]) func aBookThatIsMovedAwaySurvivesItsAuthor(isLoaded: Bool) throws {
        let ann = Writer(name: "Ann")
        try store.seed(Novel(title: "Moved", writer: ann), Novel(title: "Stays", writer: ann), Writer(name: "Bo"))
        let (deleter, mover) = (try store.open(), try store.open())
        let held = isLoaded ? try deleter.fetch(Work.all) : []
        try deleter.delete(deleter.one(Writer.all))
        _ = Novel(title: "Late", writer: try mover.one(Writer.all))
        try mover.one(Work.all).writer = mover.one(Writer.where { $0.name == "Bo" })
        try mover.save()
        try deleter.save()
        #expect(held.map { $0.writer?.name } == (isLoaded ? ["Bo", nil] : []))
        try store.checkTwice(deleter) { context throws in #expect(try context.fetch(Work.all).map(\.title) == ["Moved"])
        }
    }

    @Test func deniesAndCountsAreWorkedOutAgainUnderTheLock() throws {
        let manual = Manual(id: 1)
        try store.seed(Album(), ManualChapter(title: "a", manual: manual), ManualChapter(title: "b", manual: manual))
        let (first, second) = (try store.open(), try store.open())
        try first.delete(Album.all)
        _ = Song(album: try second.one(Album.all))
        try second.save()
        expectFailure(.deleteDenied, at: "Album.songs") { try first.save() }
        first.rollback()
        try first.delete(ManualChapter.where { $0.title == "a" })
        try second.delete(ManualChapter.where { $0.title == "b" })
        try second.save()
        expectFailure(.countViolation) { try first.save() }
    }

    @Test func editingOrLinkingWhatAnotherWriterDeletedIsAConflict() throws {
        try store.seed(Writer(name: "Ann"))
        let (editor, linker, deleter) = (try store.open(), try store.open(), try store.open())
        let edited = try editor.one(Writer.all)
        edited.age = 1
        _ = Novel(title: "A", writer: try linker.one(Writer.all))
        try deleter.delete(Writer.all)
        try deleter.save()
        expectFailure(.conflict, at: "Writer.age") { try editor.save() }
        expectFailure(.conflict) { try linker.save() }
        try editor.refresh()
        #expect(edited.isDeleted && !editor.hasChanges)
        try linker.refresh()
        try store.checkTwice(linker) { context throws in #expect(try context.one(Work.all).writer == nil) }
    }

    @Test func aContestedOneToOneStaysWhole() throws {
        try store.seed(Bead(number: 0), Bead(number: 1), Bead(number: 2))
        let (first, second) = (try store.open(), try store.open())
        let (mine, theirs) = (try first.fetch(Bead.all), try second.fetch(Bead.all))
        (mine[0].next, theirs[1].next) = (mine[2], theirs[2])
        try second.save()
        expectFailure(.conflict) { try first.save() }
        try first.refresh()
        try store.checkTwice(first) { context throws in
            #expect(try context.fetch(Bead.all).map { $0.next?.number } == [2, nil, nil])
        }
    }

    @Test func aFetchBringsBothSidesOfAnotherWritersMove() throws {
        try store.seed(Novel(title: "A", writer: Writer(name: "Ann")), Writer(name: "Bo"))
        let (reader, mover) = (try store.open(), try store.open())
        let writers = try reader.fetch(Writer.all)
        let work = writers[0].works[0]
        try mover.one(Work.all).writer = mover.fetch(Writer.all)[1]
        try mover.save()
        #expect(writers.map(\.works.count) == [1, 0])
        _ = try reader.fetch(Writer.all)
        #expect(writers.map(\.works.count) == [0, 1] && work.writer === writers[1])
    }

    @Test(arguments: [false, true]) func eightTasksCountExactly(isInMemory: Bool) async throws {
        let container = isInMemory ? try ModelContainer(inMemoryFor: LabSchema.self) : try store.container()
        try await container.withBackgroundContext { $0.insert(Counter(value: 0)) }
        try await withThrowingTaskGroup(of: Void.self) { group in
            for _ in 0..<8 {
                group.addTask {
                    let context = ModelContext(container)
                    var done = 0
                    while done < 50 {
                        try context.one(Counter.all).value += 1
                        await Task.yield()
                        do {
                            try context.save()
                            done += 1
                        } catch let error as PersistenceError where error.kind == .conflict {
                            context.rollback()
                        }
                    }
                }
            }
            try await group.waitForAll()
        }
        #expect(try ModelContext(container).one(Counter.all).value == 400)
    }
}
