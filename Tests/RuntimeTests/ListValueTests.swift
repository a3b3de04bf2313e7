import RuntimeSupport
import Testing

/// A to-many is a value.
@Suite struct ListValueTests {
    let list: CardList
    var deck: Deck { list.deck }
    var context: ModelContext { list.context }

    init() throws { list = try CardList(.placed) }

    private func names(_ cards: some Sequence<Card>) -> String { cards.map(\.name).joined() }

    private func expectSaved(_ expected: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
        try list.store.checkTwice(context) { context throws in
            let stored = try context.one(Deck.where { $0.name == "deck" })
            #expect(names(stored.placed) == expected, sourceLocation: sourceLocation)
        }
    }

    @Test func changingACopyLeavesTheModelAlone() throws {
        var draft = deck.placed
        let added = Card(name: "F")
        draft.remove(at: 0)
        draft.append(added)
        draft.insert(added, at: 1)
        draft.swapAt(0, 4)
        #expect(names(draft) == "EFCDB" && names(deck.placed) == "ABCDE")
        #expect(!context.hasChanges && added.modelContext == nil && draft != deck.placed)
        deck.placed = draft
        #expect(draft == deck.placed && added.placedIn === deck)
        try expectSaved("EFCDB")
    }

    @Test(arguments: 0..<9) func aCopyThatWasNeverReadKeepsItsMembers(way: Int) throws {
        let card = try list.card("A")
        if way == 5 { deck.placed.append(Card(name: "F")) }
        let (placed, sorted) = (deck.placed, deck.sorted)
        switch way {
        case 0: deck.placed.append(Card(name: "F"))
        case 1: deck.placed.reverse()
        case 2: card.placedIn = nil
        case 3: try context.delete(card)
        case 4: card.rank = 1
        case 5: context.rollback()
        case 6: try context.delete(Deck.all)
        case 7: context.insert(Deck(name: "other", placed: [card], sorted: [card]))
        default: deck.placed = []
        }
        try context.save()
        #expect(names(placed) == (way == 5 ? "ABCDEF" : "ABCDE") && names(sorted) == "ABCDE" && sorted.count == 5)
    }

    @Test func aCopyKeepsItsMembersThroughAnotherWritersSave() throws {
        let before = deck.placed
        #expect(names(before) == "ABCDE")
        let other = try list.store.open()
        try other.delete(Card.where { $0.name == "B" })
        try other.save()
        try context.refresh()
        #expect(names(before) == "ABCDE" && names(deck.placed) == "ACDE")
    }

    @Test func aCopyRestoresTheList() throws {
        let before = deck.placed
        deck.placed.remove(at: 0)
        deck.placed.replaceAll(with: before)
        try expectSaved("ABCDE")
    }

    @Test(arguments: [false, true]) func membersMoveToAnotherOwner(isEmptiedFirst: Bool) throws {
        let (moving, other) = (deck.placed, Deck(name: "other"))
        if isEmptiedFirst { deck.placed.removeAll() }
        other.placed.append(contentsOf: moving)
        deck.plain = other.plain
        #expect(names(other.placed) == "ABCDE" && names(moving) == "ABCDE" && deck.plain.isEmpty)
        try expectSaved("")
    }

    @Test func literalsOperatorsAndInitialisersEditTheModel() throws {
        let (first, last) = (try list.card("A"), try list.card("E"))
        deck.placed = [last, first, last]
        deck.placed += [Card(name: "F")]
        deck.placed.insert(contentsOf: [Card(name: "G"), Card(name: "H")], at: 1)
        #expect(deck.placed.removeFirst() === last && deck.placed.removeLast().name == "F")
        deck.placed = .init(deck.placed.sorted { $0.name < $1.name })
        #expect(deck.placed.first === first && last.placedIn == nil)
        try expectSaved("AGH")
        let made = Deck(name: "made", placed: [last, first])
        #expect(made.placed == [last, first] && made.modelContext === context && names(deck.placed) == "GH")
    }

    @Test func codeForArraysCompilesAndMeansTheSame() throws {
        let cards = Array(deck.placed)
        #expect(deck.placed == cards && type(of: deck.placed.filter(\.isRead)) == [Card].self)
        deck.placed = deck.placed.filter { $0.name != "B" }
        deck.placed = deck.placed.sorted { $0.name > $1.name }
        deck.placed = [Card(name: "F")] + deck.placed
        deck.placed = deck.placed + [Card(name: "G"), Card(name: "H"), Card(name: "I")]
        #expect(deck.placed.popLast()?.name == "I")
        deck.placed.removeFirst(2)
        deck.placed.removeLast(2)
        try expectSaved("DCA")
    }

    @Test func aFunctionMayChangeAListSeveralTimes() throws {
        func rotate(_ cards: inout OrderedToMany<Card>) {
            let before = cards
            cards.append(cards.removeFirst())
            #expect(names(before) == "ABCDE" && names(deck.placed) == "ABCDE")
        }
        rotate(&deck.placed)
        try expectSaved("BCDEA")
    }

    @Test func assigningWritesOnlyWhatDiffers() throws {
        deck.placed = .init(Array(deck.placed))
        deck.plain = .init(deck.plain.reversed())
        #expect(!context.hasChanges)
        deck.placed = .init(deck.placed.dropFirst() + [deck.placed[0]])
        // One position is cleared, and then written.
        #expect(try list.store.sql(context.save).count { $0.hasPrefix("UPDATE") } == 2)
        try expectSaved("BCDEA")
    }

    @Test func appendingLoadsNothingThroughAKeyPathEither() throws {
        let path = \Deck.plain
        let sql = list.store.sql {
            for name in ["F", "G"] {
                deck.placed.append(Card(name: name))
                deck.sorted += [Card(name: name)]
                deck[keyPath: path].append(Card(name: name))
            }
        }
        #expect(sql.isEmpty && names(deck.plain) == "ABCDEFG")
    }

    @Test(arguments: [false, true]) func aDraftDoesNotBringBackADeletedMember(isSaved: Bool) throws {
        var draft = deck.placed
        draft.reverse()
        try context.delete(list.card("B"))
        if isSaved { try context.save() }
        deck.placed = draft
        try expectSaved("EDCA")
    }

    @Test func observersSeeAnAssignmentWhole() throws {
        nonisolated(unsafe) let deck = deck
        let seen = Flag()
        withObservationTracking({ _ = deck.placed }, onChange: { seen.isSet = deck.placed.map(\.name) == ["F", "G"] })
        deck.placed = [Card(name: "F"), Card(name: "G")]
        #expect(seen.isSet)
    }
}
