import Foundation
import RuntimeSupport
import Testing

/// The main context holds back a turn that it cannot save, and goes on saving the others.
@MainActor @Suite struct AutosaveTests {
    let store: TestStore
    let context: ModelContext
    let deck: Deck

    init() throws {
        store = try CardList(.placed).store
        context = try store.container().mainContext
        deck = try context.one(Deck.all)
    }

    /// Makes some edits, and lets the autosave run.
    private func turn(_ work: () throws -> Void) async rethrows {
        try work()
        await Task { @MainActor in }.value
    }

    private func saved(_ query: Query<Deck> = Deck.all) throws -> [String] { try store.open().fetch(query).map(\.name) }
    private func savedCards() throws -> String { try store.open().fetch(Card.all).map(\.name).joined() }

    @Test(arguments: 0..<7) func aLaterTurnIsSavedAfterEachKindOfFailure(way: Int) async throws {
        if way == 2 || way == 3 { try await turn { try context.delete(deck) } }
        if way == 4 { try store.tamper("UPDATE Deck SET name = 'theirs'") }
        if way == 5 { try store.tamper("UPDATE Card SET name = CAST(x'ff' AS TEXT)") }
        try await turn {
            switch way {
            case 0: deck.name = ""
            case 1: context.insert(Deck(name: "deck"))
            case 2: context.insert(deck)
            case 3: deck.placed.append(Card(name: "F", placedIn: deck))
            case 4: deck.name = "mine"
            case 5: deck.name = deck.placed.map(\.name).joined() + "?"
            default: deck.spare = try store.open().one(Card.all)
            }
        }
        let kinds: [PersistenceError.Kind] = [
            .invalidValue, .uniqueViolation, .linkToDeletedObject, .linkToDeletedObject, .conflict, .invalidStoredValue,
            .wrongContext,
        ]
        #expect(context.saveError?.kind == kinds[way])
        let before = try saved()
        await turn { context.insert(Deck(name: "later")) }
        #expect(try saved() == before + ["later"] && !before.contains("?"))
        // A failed insert leaves nothing to hold back.
        #expect(context.saveError?.kind == (way == 2 ? nil : kinds[way]))
    }

    @Test func aTurnIsHeldWholeWithWhatLaterTouchesItsObjects() async throws {
        let (added, other) = (Card(name: "F"), Deck(name: "other"))
        await turn {
            deck.name = ""
            context.insert(added)
        }
        #expect(context.saveError?.description.contains("row") == true)
        await turn {
            added.name = "G"
            context.insert(other)
        }
        await turn { context.insert(Deck(name: "linked", spare: added)) }
        await turn { context.insert(Card(name: "H")) }
        #expect(try saved() == ["deck"] && savedCards() == "ABCDEH" && context.count(Deck.all) == 3)
        await turn { deck.name = "mended" }
        #expect(try saved() == ["mended", "other", "linked"] && savedCards() == "ABCDEHG" && !context.hasChanges)
        #expect(try store.open().one(Deck.where { $0.name == "linked" }).spare?.name == "G" && context.saveError == nil)
    }

    @Test func oneOfTwoHeldTurnsIsSavedOnceItIsMended() async throws {
        let card = try context.one(Card.all)
        await turn { deck.name = "" }
        await turn { card.name = "" }
        await turn { deck.name = "mended" }
        #expect(try saved() == ["mended"] && savedCards() == "ABCDE" && context.saveError?.entity == "Card")
        expectFailure(.invalidValue) { try context.save() }
        context.rollback()
        #expect(deck.name == "mended" && card.name == "A" && context.saveError == nil)
    }

    @Test func aLaterDeleteMayMendAHeldTurn() async throws {
        await turn { context.insert(Deck(name: "deck")) }
        await turn { context.insert(Card(name: "")) }
        try await turn { try context.delete(deck) }
        #expect(try saved() == ["deck"] && savedCards() == "" && context.saveError?.kind == .invalidValue)
    }

    @Test func twoHeldTurnsThatMendEachOtherAreSaved() async throws {
        let other = Deck(name: "other")
        await turn { context.insert(other) }
        await turn { context.insert(Card(name: "")) }
        await turn { deck.name = "other" }
        await turn { other.name = "deck" }
        #expect(try saved() == ["other", "deck"] && context.saveError?.kind == .invalidValue)
    }

    @Test func anotherContextsSaveMayMendAHeldTurn() async throws {
        let container = try store.container()
        await turn { container.mainContext.insert(Deck(name: "deck")) }
        #expect(container.mainContext.saveError?.kind == .uniqueViolation)
        try await container.withBackgroundContext { try $0.one(Deck.all).name = "renamed" }
        try await eventually { container.mainContext.saveError == nil }
        #expect(try saved() == ["renamed", "deck"])
    }

    @Test func aCascadeIsNotSavedWithoutAHeldMoveOutOfItsWay() async throws {
        let context = try store.container().mainContext
        let card = try context.one(Card.all)
        // The deck is not in memory, so this turn does not change it.
        await turn { (card.placedIn, card.name) = (nil, "") }
        try await turn { try context.delete(Deck.all) }
        #expect(try saved() == ["deck"] && savedCards() == "ABCDE")
        await turn { card.name = "Z" }
        #expect(try saved() == [] && savedCards() == "Z")
    }

    @Test func aHeldDeleteStaysPendingWhileAnotherIsSaved() async throws {
        let (cards, bad) = (try context.fetch(Card.all), Deck(name: ""))
        try await turn {
            try context.delete(cards[0])
            context.insert(bad)
        }
        try await turn { try context.delete(cards[1]) }
        #expect(
            try savedCards() == "ACDE" && deck.placed.map(\.name) == ["C", "D", "E"] && context.count(Card.all) == 3)
        context.rollback()
        #expect(deck.placed.map(\.name) == ["A", "C", "D", "E"])
    }

    @Test func eachFailureIsLoggedOnceWithNoStoredValue() async throws {
        let result = try await #require(processExitsWith: .success, observing: [\.standardErrorContent]) {
            try await AutosaveTests().failInSeveralWays()
        }
        let lines = String(decoding: result.standardErrorContent, as: UTF8.self).split(separator: "\n")
            .filter { $0.hasPrefix("schemagen: ") }
        #expect(
            lines.map { $0.split(separator: ": ")[1] } == ["uniqueViolation", "invalidStoredValue", "wrongContext"])
        #expect(!lines.contains { $0.contains("secret") })
    }

    @Test(arguments: [false, true]) func endingBeforeTheAutosaveIsLogged(saves: Bool) async throws {
        let result = try await #require(processExitsWith: .success, observing: [\.standardErrorContent]) {
            [saves = saves as Bool] in
            try await MainActor.run {
                let context = try ModelContainer(inMemoryFor: DeckSchema.self).mainContext
                context.insert(Deck(name: "last"))
                if saves { try context.save() }
                exit(0)
            }
        }
        #expect(String(decoding: result.standardErrorContent, as: UTF8.self).contains("Call save() first") == !saves)
    }

    private func failInSeveralWays() async throws {
        await turn { deck.name = "secret" }
        await turn { context.insert(Deck(name: "secret")) }
        await turn { context.insert(Deck(name: "later")) }
        try store.tamper("UPDATE Card SET name = CAST(x'ff' AS TEXT) WHERE name = 'A'")
        let other = try store.open()
        let theirs = try other.one(Deck.all)
        for _ in 0..<2 { _ = Array(theirs.placed) }
        other.insert(deck)
    }
}
