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

    @Test func aRetryLoopEndsInAnError() throws {
        try store.seed(Counter(value: 0))
        let context = try store.open()
        let counter = try context.one(Counter.all)
        try deleteElsewhere(Counter.all, in: store)
        counter.value += 1
        expectFailure(.conflict) { try context.save() }
        context.rollback()
        counter.value += 1
        expectFailure(.editToMissingObject, at: "Counter.value") { try context.save() }
    }

    @Test func theSameValueOrATransientIsNoEdit() throws {
        let (sample, context) = try missing(Sample(text: "a", numbers: [1]), in: store)
        (sample.text, sample.numbers, sample.colour, sample.isSelected) = ("a", [1], nil, false)
        #expect(!context.hasChanges)
        try context.save()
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
        counter.value = 1
        try await eventually { context.saveError?.kind == .editToMissingObject }
        topic.rank = 1
        try await eventually { try context.saveError == nil && store.open().one(Topic.all).rank == 1 }
    }
}
