import Foundation
import LabModels
import RuntimeSupport
import Testing

/// A context goes on working with objects that another writer has changed since it read them.
@Suite struct StaleObjectTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private func elsewhere(_ work: (ModelContext) throws -> Void) throws {
        let context = try store.open()
        try work(context)
        try context.save()
    }

    private func linkFirstTwoBeadsElsewhere() throws {
        try elsewhere { try $0.fetch(Bead.all)[0].next = $0.fetch(Bead.all)[1] }
    }

    @Test(arguments: [nil, 2]) func replacingAOneToOneReleasesAPartnerThatWasReadBeforeTheLink(next: Int?) throws {
        try store.seed(Bead(number: 0), Bead(number: 1), Bead(number: 2))
        let context = try store.open()
        let beads = try context.fetch(Bead.all)
        try linkFirstTwoBeadsElsewhere()
        try context.one(Bead.all).next = next.map { beads[$0] }
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Bead.all).map { $0.previous?.number } == [nil, nil, next == nil ? nil : 0])
        }
    }

    @Test func anEditThatReachesOneEndOfAOneToOneIsAConflict() throws {
        let third = Bead(number: 2)
        third.next = Bead(number: 0)
        try store.seed(third, Bead(number: 1))
        let context = try store.open()
        let held = try context.fetch(Bead.where { $0.number > 0 }.order(by: \.number))
        try elsewhere { try $0.one(Bead.where { $0.number == 0 }).next = $0.one(Bead.where { $0.number == 1 }) }
        // The lazy load sees the new link, and the bead that is held does not.
        let first = try #require(held[1].next)
        first.next = nil
        expectFailure(.conflict, at: "Bead.next") { try context.save() }
        context.rollback()
        first.next = nil
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Bead.where { $0.number == 1 }).previous == nil)
        }
    }

    @Test(arguments: [false, true]) func aQuerySeesAnEditOverTheStoresPresentValues(hasQueried: Bool) throws {
        try store.seed(Counter(value: 0))
        let context = try store.open()
        try context.one(Counter.all).label = "edited"
        if hasQueried { #expect(try context.count(Counter.where { $0.value == 0 }) == 1) }
        try elsewhere { try $0.one(Counter.all).value = 1 }
        #expect(try context.delete(Counter.where { $0.value == 0 }) == 0)
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Counter.where { $0.value == 1 && $0.label == "edited" }) == 1)
        }
    }

    @Test(arguments: [false, true]) func writingAValueBackNeverOverwritesAnotherWriters(hasBadEdit: Bool) throws {
        try store.seed(Sample(decimal: 1, url: URL(string: "a:b"), numbers: [1]))
        let context = try store.open()
        let sample = try context.one(Sample.all)
        (sample.decimal, sample.url, sample.numbers) = (1, URL(string: "a:b"), [1])
        if hasBadEdit { sample.address = Address(street: "Elm", rent: .nan) }
        try elsewhere {
            let theirs = try $0.one(Sample.all)
            (theirs.decimal, theirs.url, theirs.numbers) = (2, nil, [2])
        }
        try context.refresh()
        sample.address = nil
        #expect(!context.hasChanges)
        try store.checkTwice(context) { context throws in
            let saved = try context.one(Sample.all)
            #expect(saved.decimal == 2 && saved.url == nil && saved.numbers == [2])
        }
    }

    @Test(arguments: [0, 1, 2]) func anUpsertSetsEveryAttributeOfAnEditedMatch(rank: Int) throws {
        try store.seed(Topic(name: "a"), Writer(name: "Ann", age: 1))
        let context = try store.open()
        try context.one(Topic.all).rank = 1
        try context.one(Writer.all).name = "Bo"
        try elsewhere {
            try $0.one(Topic.all).rank = 2
            try $0.one(Writer.all).age = 2
        }
        try context.upsert(Topic(name: "a", rank: rank), by: \.name)
        try context.upsert(Writer(name: "Bo", age: 1), by: \.name)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Topic.all).rank == rank && context.one(Writer.all).age == 1)
        }
    }

    @Test func aRollbackAfterAConflictLetsTheEditBeMadeAgain() throws {
        try store.seed(Counter(value: 10))
        let context = try store.open()
        let counter = try context.one(Counter.all)
        try elsewhere { try $0.one(Counter.all).value += 5 }
        counter.value -= 1
        expectFailure(.conflict) { try context.save() }
        context.rollback()
        counter.value -= 1
        try store.checkTwice(context) { context throws in #expect(try context.one(Counter.all).value == 14) }
    }

    @Test func neitherAnIdleMoveNorASecondAppendChangesTheOrder() throws {
        let store = try TestStore(WebSchema.self)
        let context = try store.open()
        let (crate, balls) = (Crate(serial: 9), (0..<3).map { Ball(serial: $0) })
        crate.route.append(contentsOf: balls)
        context.insert(crate)
        try context.save()
        try context.delete(balls[0])
        crate.route.move(from: 0, to: 0)
        context.rollback()
        #expect(Array(crate.route) == balls)

        crate.route.move(from: 0, to: 1)
        try context.refresh()
        balls[0].stops.append(crate)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Crate.all).route.map(\.serial) == [1, 0, 2])
        }
    }

    @Test(arguments: [false, true]) func anUnsavedAppendKeepsItsPlaceWhenItIsRepeatedOnAStaleList(byInverse: Bool)
        throws
    {
        let store = try TestStore(WebSchema.self)
        let context = try store.open()
        let (crate, balls) = (Crate(serial: 9), (0..<2).map { Ball(serial: $0) })
        for object in [crate] + balls { context.insert(object) }
        try context.save()
        #expect(crate.route.isEmpty)
        crate.route.append(contentsOf: balls)
        try context.refresh()
        if byInverse { balls[0].stops.append(crate) } else { crate.route.append(balls[0]) }
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Crate.all).route.map(\.serial) == [0, 1])
        }
    }

    @Test(arguments: [false, true]) func linkingANewObjectWithADeletedOneFailsTheSave(fromTheDeleted: Bool) throws {
        try store.seed(Novel(title: "A", writer: Writer(name: "Ann")))
        let context = try store.open()
        let (novel, writer) = (try context.one(Novel.all), try context.one(Writer.all))
        try context.delete(writer)
        if fromTheDeleted { novel.writer = Writer(name: "Bo") } else { _ = Novel(title: "B", writer: writer) }
        expectFailure(.linkToDeletedObject) { try context.save() }
    }

    @Test(arguments: 0..<3) func aDeletedObjectTakesBackALinkThatItWasGiven(way: Int) throws {
        try store.seed(Counter(value: 0), Entry(number: 0))
        let context = try store.open()
        let (counter, entry) = (try context.one(Counter.all), try context.one(Entry.all))
        try context.delete(way == 0 ? entry : counter)
        if way == 0 { entry.counter = counter } else { counter.entries.append(entry) }
        counter.entries.remove(Entry(number: 1))
        expectFailure(.linkToDeletedObject) { try context.save() }
        switch way {
        case 0: entry.counter = nil
        case 1: counter.entries.remove(entry)
        default: counter.entries.removeAll()
        }
        try store.checkTwice(context) { context throws in
            #expect(try (context.count(Counter.all), context.count(Entry.all)) == (way == 0 ? (1, 0) : (0, 1)))
        }
    }

    @Test func aMemberThatAnotherWriterTookAwayIsAppendedOnceToAListWithUnsavedMoves() throws {
        let list = try CardList(.placed)
        let card = list[3]
        list.deck.placed.move(from: 0, to: 1)
        let rival = try list.store.open()
        try rival.one(Card.where { $0.name == "D" }).placedIn = nil
        try rival.save()
        _ = try list.card("D")
        list.deck.placed.append(card)
        try list.expect("BACED")
    }
}
