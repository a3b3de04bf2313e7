import Foundation
import RuntimeSupport
import SchemaStore
import SchemaTestSupport
import Testing

@Suite struct ListCostTests {
    enum Place: CaseIterable { case front, second, middle, beforeLast }

    /// Each insert halves a gap between two positions, so now and then a save has to move the neighbours.
    @Test(arguments: Place.allCases) func insertingAtOnePlaceRewritesFewPositions(place: Place) throws {
        let container = try ModelContainer(inMemoryFor: DeckSchema.self)
        let context = ModelContext(container)
        let deck = Deck(name: "deck")
        context.insert(deck)
        var names: [String] = []
        let count = 600
        let changes: Int64? = try context.withConnection { connection in
            for step in 0..<count {
                let index = [.second: min(step, 1), .middle: step / 2, .beforeLast: max(0, step - 1)][place] ?? 0
                deck.placed.insert(Card(name: "\(step)"), at: index)
                names.insert("\(step)", at: index)
                try context.save()
            }
            return try connection.value("SELECT total_changes()").integer
        }
        #expect(try #require(changes) < 10 * count)
        #expect(try ModelContext(container).one(Deck.all).placed.map(\.name) == names)
    }

    @Test func aSliceHasItsListsIndicesAndLoadsNoOtherMember() throws {
        let store = try TestStore.forum(messages: 20)
        let messages = try store.open().one(Channel.all).messages
        let slice = messages[4..<7]
        #expect(slice.indices == 4..<7 && slice.map(\.number) == [4, 5, 6] && slice[5] === messages[5])
        #expect(messages[10...].isEmpty && messages[10...].startIndex == 10)
    }

    @Test func aSortedListFollowsAnyNumberOfEditsBetweenReads() throws {
        var random = SeededGenerator(seed: 1)
        let context = ModelContext(try ModelContainer(inMemoryFor: ForumSchema.self))
        var messages = (0..<30).map { Message(number: $0) }
        let label = Label(name: "all", messages: messages)
        context.insert(label)
        for _ in 0..<300 {
            for _ in 0..<random.pick([1, 1, 2, 5, 12]) {
                random.pick(messages).votes = random.number(in: 0...9)
                if random.chance(10) { #expect(label.messages.count == messages.count) }
                if random.chance(5) { try context.save() }
                guard random.chance(3) else { continue }
                messages.append(Message(number: messages.count))
                label.messages.append(messages[messages.count - 1])
            }
            let expected = messages.sorted { ($0.votes, $0.number) < ($1.votes, $1.number) }
            #expect(label.messages.last === expected.last && label.messages.map(\.number) == expected.map(\.number))
        }
    }

    @Test func takingBackDeletesOneByOneKeepsTheOthers() throws {
        let store = try TestStore.forum(messages: 100)
        let context = try store.open()
        let channels = try context.fetch(Channel.all)
        let messages = try context.fetch(Message.all)
        try context.delete(messages[25])
        for channel in channels { try context.delete(channel) }
        for channel in channels where channel.number % 2 == 0 { context.insert(channel) }
        // One that was taken back may be deleted again.
        try context.delete(channels[8])
        #expect(try context.count(Message.all) == 39)
        context.insert(channels[8])
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Message.all).map(\.number) == (0..<100).filter { $0 / 10 % 2 == 0 && $0 != 25 })
            #expect(try context.fetch(Channel.all).map(\.messages.count) == [10, 9, 10, 10, 10])
        }
    }
}
