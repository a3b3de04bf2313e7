import RuntimeSupport
import Testing

/// The cards ABCDE in a new context, read through one of the kinds of list. Each use reads the model's property anew, as
/// `deck.placed[0]` does.
struct CardList {
    enum Kind: CaseIterable {
        case placed, sorted, plain, results

        static let toManys: [Kind] = [.placed, .sorted, .plain]
    }

    let kind: Kind
    let store: TestStore
    let context: ModelContext
    let deck: Deck
    private let results: Results<Card>

    init(_ kind: Kind, names: [String] = ["A", "B", "C", "D", "E"]) throws {
        self.kind = kind
        store = try TestStore(DeckSchema.self)
        let cards = names.map { Card(name: $0) }
        try store.seed(Deck(name: "deck", placed: cards, sorted: cards, plain: cards))
        context = try store.open()
        deck = try context.one(Deck.all)
        results = context.results(Card.where { !$0.isRead }.order(by: \.rank).order(by: \.name))
    }

    private var list: any RandomAccessCollection<Card> {
        switch kind {
        case .placed: deck.placed
        case .sorted: deck.sorted
        case .plain: deck.plain
        case .results: results
        }
    }

    var names: String { list.map(\.name).joined() }
    var count: Int { list.count }
    var isEmpty: Bool { list.isEmpty }
    var first: Card? { kind == .results ? results.first : list.first }

    var last: Card? {
        switch kind {
        case .placed: deck.placed.last
        case .sorted: deck.sorted.last
        case .plain: deck.plain.last
        case .results: results.last
        }
    }

    var indices: Range<Int> {
        switch kind {
        case .placed: deck.placed.indices
        case .sorted: deck.sorted.indices
        case .plain: deck.plain.indices
        case .results: results.indices
        }
    }

    subscript(position: Int) -> Card {
        switch kind {
        case .placed: deck.placed[position]
        case .sorted: deck.sorted[position]
        case .plain: deck.plain[position]
        case .results: results[position]
        }
    }

    func firstIndex(of card: Card) -> Int? {
        switch kind {
        case .placed: deck.placed.firstIndex(of: card)
        case .sorted: deck.sorted.firstIndex(of: card)
        case .plain: deck.plain.firstIndex(of: card)
        case .results: results.firstIndex(of: card)
        }
    }

    /// A live query has no such call.
    func remove(atOffsets offsets: [Int]) {
        switch kind {
        case .placed: deck.placed.remove(atOffsets: offsets)
        case .sorted: deck.sorted.remove(atOffsets: offsets)
        case .plain: deck.plain.remove(atOffsets: offsets)
        case .results: break
        }
    }

    /// Takes a card out of the list from the card's side.
    func moveAway(_ card: Card) {
        switch kind {
        case .placed: card.placedIn = nil
        case .sorted: card.sortedIn = nil
        case .plain: card.plainIn = nil
        case .results: card.isRead = true
        }
    }

    func card(_ name: String) throws -> Card { try context.one(Card.where { $0.name == name }) }

    /// Checks the list, and again after a save, and that the store holds just those cards.
    func expect(_ expected: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
        #expect(names == expected && count == expected.count, sourceLocation: sourceLocation)
        try context.save()
        #expect(names == expected, sourceLocation: sourceLocation)
        let stored = try store.open().fetch(Card.order(by: \.name)).map(\.name)
        #expect(stored == expected.sorted().map(String.init), sourceLocation: sourceLocation)
    }
}
