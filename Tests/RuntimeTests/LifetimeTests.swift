import Testing

@testable import RuntimeSupport

/// What an object still has after it is deleted, or after the app lets go of something.
@Suite struct LifetimeTests {
    let list: CardList
    var context: ModelContext { list.context }

    init() throws { list = try CardList(.plain) }

    @Test func aDeletedObjectShowsItsOwnLinksUntilTheSave() throws {
        let (deck, card) = (list.deck, try list.card("A"))
        try context.delete(card)
        card.plainIn?.name = "edited"
        #expect(deck.name == "edited" && list.names == "BCDE")
        try context.save()
        #expect(card.plainIn == nil)
    }

    @Test func theMembersOfADeletedOwnerCanBeRescued() throws {
        let (deck, inbox) = (list.deck, Deck(name: "inbox"))
        deck.placed = []
        context.insert(inbox)
        try context.delete(deck.plain[0])
        try context.delete(deck)
        for card in deck.plain { card.plainIn = inbox }
        try list.store.checkTwice(context) { context throws in
            #expect(try context.one(Deck.all).plain.map(\.name) == ["B", "C", "D", "E"])
        }
    }

    @Test(arguments: [false, true]) func aDeletedOwnerShowsWhatItsCascadeTakes(removes: Bool) throws {
        let deck = list.deck
        try context.delete(deck)
        #expect(
            deck.placed.map(\.name).joined() == "ABCDE"
                && deck.placed.allSatisfy { $0.isDeleted && $0.placedIn === deck })
        for _ in 0..<9 where !deck.placed.isEmpty {
            if removes { deck.placed.removeLast() } else { try context.delete(deck.placed[0]) }
        }
        #expect(deck.placed.isEmpty)
        try list.store.checkTwice(context) { context throws in #expect(try context.count(Card.all) == 0) }
    }

    @Test func anObjectHasAContextAfterTheAppLetsGoOfIt() throws {
        weak var graph: ObjectGraph?
        do {
            let deck = try list.store.open().one(Deck.all)
            deck.name = "Paris"
            #expect(deck.modelContext === deck.modelContext && deck.modelContext?.hasChanges == true)
            try deck.modelContext?.save()
            deck.name = "never saved"
            graph = deck.graph
        }
        #expect(try list.store.open().one(Deck.all).name == "Paris" && graph == nil)
    }

    @Test func aCopyOfAListOutlivesItsOwnersObject() throws {
        let context = try list.store.open()
        let cards = try context.one(Deck.all).plain
        Loader(graph: context.graph).sweep()
        try context.one(Deck.all).plain.append(Card(name: "F"))
        try context.save()
        #expect(cards.count == 5)
    }

    @Test func aTransientValueLastsAsLongAsTheContext() throws {
        let context = try list.store.open()
        try context.one(Deck.all).isOpen = true
        let token = try context.one(Deck.all).token
        context.insert(Deck(name: "new", isOpen: true))
        try context.save()
        Loader(graph: context.graph).sweep(keepingCaches: false)
        #expect(try context.fetch(Deck.all).map(\.isOpen) == [true, true] && context.one(Deck.all).token == token)
        #expect(try list.store.open().one(Deck.all).isOpen == false)
    }
}
