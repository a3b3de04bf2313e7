import RuntimeSupport
import Testing

extension Urgency: Comparable {
    static func < (left: Urgency, right: Urgency) -> Bool {
        allCases.firstIndex(of: left)! < allCases.firstIndex(of: right)!
    }
}

@Suite struct DeskTests {
    let store: TestStore

    init() throws { store = try TestStore(DeskSchema.self) }

    @Test func queriesFollowTheAppsOrderOfAnEnum() throws {
        let context = try store.open()
        for urgency in [Urgency.medium, .high, .low] { context.insert(Ticket(title: "\(urgency)", urgency: urgency)) }
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Ticket.where { $0.urgency > .low }).map(\.title) == ["medium", "high"])
            #expect(try context.count(Ticket.where { $0.urgency.isIn(.low ... .medium) }) == 2)
            #expect(try context.fetch(Ticket.order(by: \.urgency)).map(\.urgency) == [.low, .medium, .high])
            #expect(
                try context.max(\.urgency, of: Ticket.all) == .high && context.min(\.urgency, of: Ticket.all) == .low)
        }
    }

    @Test func aSortedListFollowsItToo() throws {
        let context = try store.open()
        context.insert(Queue(tickets: [.medium, .high, .low].map { Ticket(title: "", urgency: $0) }))
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Queue.all).tickets.map(\.urgency) == [.high, .medium, .low])
        }
    }

    @Test func aDictionarysValuesMayBeStructsOrArrays() throws {
        let context = try store.open()
        context.insert(Ticket(title: "a", rooms: ["x": Room(number: 1)], floors: ["x": [1]]))
        context.insert(Ticket(title: "b", rooms: ["x": Room(number: 2)]))
        try store.checkTwice(context) { context throws in
            func titles(_ test: (Fields<Ticket>) -> Condition) throws -> [String] {
                try context.fetch(Ticket.where(test)).map(\.title)
            }
            #expect(try titles { $0.rooms["x"] == Room(number: 1) } == ["a"])
            #expect(try titles { $0.rooms["x"] != Room(number: 1) } == ["b"])
            #expect(try titles { $0.rooms["x"].isIn([Room(number: 2), Room(number: 3)]) } == ["b"])
            #expect(try titles { $0.floors["x"] == [1] } == ["a"] && titles { $0.floors["x"] == nil } == ["b"])
        }
    }

    @Test func aPlainBoolMayLeadACondition() throws {
        try store.seed(Ticket(title: "a"), Ticket(title: "b"))
        let context = try store.open()
        for (search, count) in [("", 2), ("a", 1)] {
            #expect(try context.count(Ticket.where { search.isEmpty || $0.title == search }) == count)
        }
    }

    @Test(arguments: [false, true]) func upsertKeepsOneWayLinksAndARandomID(isHolderSaved: Bool) throws {
        let (ticket, first) = (Ticket(title: "a"), Sticker(name: "red"))
        try store.seed(first)
        let context = try store.open()
        context.insert(ticket)
        if isHolderSaved { try context.save() }
        let again = Sticker(name: "red")
        ticket.stickers.append(contentsOf: [again, Sticker(name: "blue")])
        ticket.mainSticker = again
        try context.upsert(again, by: \.name)
        try store.checkTwice(context) { context throws in
            let ticket = try context.one(Ticket.all)
            #expect(ticket.stickers.map(\.name) == ["red", "blue"] && ticket.mainSticker?.id == first.id)
        }
        ticket.stickers.removeAll()
        try store.checkTwice(context) { context throws in #expect(try context.one(Ticket.all).stickers.isEmpty) }
    }

    @Test func deletingByOffsetsDeletesTheChosenResults() throws {
        let context = try store.open()
        for title in ["a", "b", "c", "d"] { context.insert(Ticket(title: title)) }
        try context.save()
        let results = context.results(Ticket.order(by: \.title))
        for offset in [0, 1, 3] { try context.delete(results[offset]) }
        #expect(results.map(\.title) == ["c"])
        context.rollback()
        for ticket in results.reversed() { ticket.title = "0" + ticket.title }
        #expect(results.map(\.title) == ["0a", "0b", "0c", "0d"])
    }

    @Test func hasChangesIsObservable() throws {
        let context = try store.open()
        #expect(notifies({ context.hasChanges }, when: { context.insert(Ticket(title: "a")) }))
        #expect(try notifies({ context.hasChanges }, when: context.save))
        try context.delete(Ticket.all)
        #expect(notifies({ context.hasChanges }, when: context.rollback))
    }
}
