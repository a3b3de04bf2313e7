import LabModels
import RuntimeSupport
import Testing

/// An edit has no row to go to, because another writer has deleted it.
@Suite struct LostEditTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    /// An object whose delete the context has taken in.
    private func missing<Model: PersistentObject>(_ model: Model, in store: TestStore) throws -> (Model, ModelContext) {
        let context = try store.open()
        context.insert(model)
        try context.save()
        try deleteElsewhere(Model.all, in: store)
        try context.refresh()
        return (model, context)
    }

    private func deleteElsewhere(_ query: Query<some PersistentObject>, in store: TestStore) throws {
        let other = try store.open()
        try other.delete(query)
        try other.save()
    }

    @Test func itFailsOneSaveAndTheOtherEditsStay() throws {
        let (sample, context) = try missing(Sample(), in: store)
        #expect(notifies({ context.hasChanges }, when: { sample.decimal = 1 }) && context.hasChanges)
        context.insert(Counter(value: 1))
        expectFailure(.editToMissingObject, at: "Sample.decimal") { try context.save() }
        #expect(try store.open().count(Counter.all) == 0)
        try context.save()
        #expect(try store.open().count(Counter.all) == 1)
    }

    @Test(arguments: [false, true]) func aRetryLoopEndsInAnError(refreshes: Bool) throws {
        try store.seed(Counter(value: 0))
        let context = try store.open()
        let counter = try context.one(Counter.all)
        try deleteElsewhere(Counter.all, in: store)
        for kind: PersistenceError.Kind in [.conflict, .editToMissingObject, .editToMissingObject] {
            counter.value = 1
            expectFailure(kind, at: "Counter.value") { try context.save() }
            if refreshes { try context.refresh() } else { context.rollback() }
        }
    }

    @Test func anEditToWhatAnUpsertDiscardedFailsOneSave() throws {
        try store.seed(Topic(name: "a"))
        let (context, topic) = (try store.open(), Topic(name: "a"))
        try context.upsert(topic, by: \.name)
        topic.rank = 1
        expectFailure(.editToMissingObject, at: "Topic.rank") { try context.save() }
        try context.upsert(topic, by: \.name)
        try store.checkTwice(context) { context throws in #expect(try context.one(Topic.all).rank == 1) }
    }

    @Test func aTransientIsNoEdit() throws {
        let (sample, context) = try missing(Sample(), in: store)
        sample.isSelected = false
        #expect(!context.hasChanges)
        try context.save()
    }

    @Test func theUnloadedOwnerThatTheAppDeletedMayBeEdited() throws {
        try store.seed(ManualChapter(title: "a", manual: Manual(id: 1)))
        let context = try store.open()
        let chapter = try context.one(ManualChapter.all)
        try context.delete(Manual.all)
        try context.save()
        chapter.manual.price = 1
        #expect(!context.hasChanges)
    }

    @Test(arguments: [false, true]) func aCascadeThatNewlyReachesAnEditIsAConflict(isEdited: Bool) throws {
        try store.seed(Counter(value: 0), Entry(number: 1))
        let (context, other) = (try store.open(), try store.open())
        let entry = try context.one(Entry.all)
        entry.number = isEdited ? 2 : 1
        try context.delete(Counter.all)
        try other.one(Entry.all).counter = other.one(Counter.all)
        try other.save()
        if isEdited {
            expectFailure(.conflict, rule: "cascade") { try context.save() }
            #expect(try other.count(Entry.all) == 1 && !entry.isDeleted)
            try context.refresh()
        }
        try context.save()
        #expect(try other.count(Entry.all) == 0 && entry.isDeleted)
    }

    @Test func aRollbackTakesItBack() throws {
        let (counter, context) = try missing(Counter(value: 0), in: store)
        counter.value = 1
        context.rollback()
        #expect(!context.hasChanges)
        try context.save()
    }

    @Test(arguments: [false, true]) func whatTheAppDeletedItselfMayStillBeEdited(isAlsoDeletedElsewhere: Bool) throws {
        try store.seed(Counter(value: 0))
        let context = try store.open()
        let counter = try context.one(Counter.all)
        try context.delete(counter)
        if isAlsoDeletedElsewhere {
            try deleteElsewhere(Counter.all, in: store)
            try context.refresh()
        }
        counter.value = 1
        try context.save()
        counter.value = 2
        #expect(!context.hasChanges)
        try context.save()
    }

    @Test func aPlaceholderTakesNoValueNotEvenTheOneItShows() throws {
        let counter = Counter(value: 0)
        counter.entries.append(Entry(number: 5))
        try store.seed(counter)
        let context = try store.open()
        let entries = try context.one(Counter.all).entries
        #expect(entries.count == 1)
        try deleteElsewhere(Entry.all, in: store)
        entries[0].number = 0
        expectFailure(.editToMissingObject, at: "Entry.number") { try context.save() }
    }

    @Test func aOneWayLinkIsAnEditToo() throws {
        let desk = try TestStore(DeskSchema.self)
        let (ticket, context) = try missing(Ticket(title: "a"), in: desk)
        ticket.mainSticker = Sticker(name: "a")
        expectFailure(.editToMissingObject, at: "Ticket.mainSticker") { try context.save() }
        ticket.stickers.append(Sticker(name: "b"))
        expectFailure(.editToMissingObject, at: "Ticket.stickers") { try context.save() }
        #expect(try desk.open().count(Sticker.all) == 0)
    }

    @Test(arguments: [false, true]) func aToOneWithAnInverseFailsOneSave(isNil: Bool) throws {
        try store.seed(Counter(value: 0))
        let (entry, context) = try missing(Entry(number: 1), in: store)
        entry.counter = isNil ? nil : try context.one(Counter.all)
        expectFailure(.editToMissingObject, at: "Entry.counter") { try context.save() }
        try store.checkTwice(context) { context throws in #expect(try context.one(Counter.all).entries.isEmpty) }
    }

    @Test func eachChangeToAListFailsOneSave() throws {
        let web = try TestStore(WebSchema.self)
        try web.seed(Ball(serial: 0))
        let (crate, context) = try missing(Crate(serial: 9), in: web)
        let ball = try context.one(Ball.all)
        let changes: [() -> Void] = [
            { crate.route.append(ball) }, { crate.route.insert(ball, at: 0) }, { crate.route.remove(ball) },
            { crate.route.remove(at: 0) },
            { crate.route.removeAll() }, { crate.route.removeAll { _ in true } },
            { crate.route.replaceAll(with: [ball]) },
            { crate.route.move(from: 0, to: 1) }, { crate.route.move(fromOffsets: [0], toOffset: 2) },
            { crate.route.swapAt(0, 1) },
            { crate.route.sort { $0.serial < $1.serial } }, { crate.route.reverse() },
        ]
        for change in changes {
            change()
            expectFailure(.editToMissingObject, at: "Crate.route") { try context.save() }
            #expect(!context.hasChanges && ball.stops.isEmpty)
        }
    }

    @Test func aDeleteThatWasRolledBackLeavesTheOtherWriters() throws {
        try store.seed(Counter(value: 0))
        let context = try store.open()
        let counter = try context.one(Counter.all)
        try context.delete(counter)
        try deleteElsewhere(Counter.all, in: store)
        try context.refresh()
        context.rollback()
        counter.value = 1
        expectFailure(.editToMissingObject, at: "Counter.value") { try context.save() }
    }

    @Test func aMoveInTheListOfADeletedOwnerIsAConflict() throws {
        let web = try TestStore(WebSchema.self)
        let seeded = Crate(serial: 9)
        seeded.route.append(contentsOf: [Ball(serial: 0), Ball(serial: 1)])
        try web.seed(seeded)
        let context = try web.open()
        try context.one(Crate.all).route.swapAt(0, 1)
        try deleteElsewhere(Crate.all, in: web)
        expectFailure(.conflict, at: "Crate.route") { try context.save() }
        try context.refresh()
        try web.checkTwice(context) { context throws in #expect(try context.count(Crate.all) == 0) }
    }

    @MainActor @Test func theMainContextShowsItAndGoesOnSaving() async throws {
        try store.seed(Counter(value: 0), Topic(name: "a"))
        let context = try store.container().mainContext
        let (counter, topic) = (try context.one(Counter.all), try context.one(Topic.all))
        try deleteElsewhere(Counter.all, in: store)
        try context.refresh()
        (counter.value, topic.rank) = (1, 1)
        try await eventually { context.saveError?.kind == .editToMissingObject }
        #expect(try store.open().one(Topic.all).rank == 1)
        topic.rank = 2
        try await eventually { context.saveError == nil }
    }

    @MainActor @Test func theMainContextShowsItAfterAnotherFailureAndThroughAnIdleSave() async throws {
        try store.seed(Counter(value: 0), Writer(name: "Ann"))
        let context = try store.container().mainContext
        let (counter, writer) = (try context.one(Counter.all), try context.one(Writer.all))
        try deleteElsewhere(Counter.all, in: store)
        try context.refresh()
        (counter.value, writer.age) = (1, -1)
        try await eventually { context.saveError?.kind == .invalidValue }
        writer.age = 1
        try await eventually { context.saveError?.kind == .editToMissingObject }
        // This schedules a save, which the main actor runs before the task after it.
        context.autosaveEnabled = true
        await Task { @MainActor in }.value
        #expect(context.saveError?.kind == .editToMissingObject && !context.hasChanges)
    }
}
