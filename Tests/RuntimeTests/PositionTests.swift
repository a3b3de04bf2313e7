import Foundation
import Testing

@testable import RuntimeSupport

/// A position names the member that stood there when the app last counted or iterated the list.
@Suite struct PositionTests {
    @Test(arguments: CardList.Kind.allCases, 0..<4) func deletingByOffsetsDeletesTheChosen(
        kind: CardList.Kind, way: Int
    ) throws {
        let list = try CardList(kind)
        if way & 1 == 1 { #expect(list.count == 5) }
        for offset in IndexSet([0, 1]) { try list.context.delete(list[offset]) }
        if way & 2 == 2 { list.remove(atOffsets: [0, 1]) }
        try list.expect("CDE")
    }

    @Test(arguments: CardList.Kind.allCases) func editingByOffsetsEditsTheChosen(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        // This takes a card out of the live query, and to the end of the sorted list.
        for offset in [0, 1] {
            list[offset].isRead = true
            list[offset].rank = 9
        }
        #expect(try list.context.fetch(Card.where { !$0.isRead && $0.rank == 0 }).map(\.name) == ["C", "D", "E"])
        #expect(list.names == (kind == .results ? "CDE" : kind == .sorted ? "CDEAB" : "ABCDE"))
    }

    @Test(arguments: CardList.Kind.allCases) func indicesAfterADeleteAreThePresentOnes(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        try list.context.delete(list[1])
        for position in list.indices { list[position].rank = position }
        try list.expect("ACDE")
        #expect(try list.context.fetch(Card.order(by: \.name)).map(\.rank) == [0, 1, 2, 3])
    }

    @Test(arguments: CardList.Kind.allCases) func aLoopOnOnePositionAdvances(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        for _ in 0..<3 { try list.context.delete(list[0]) }
        try list.expect("DE")
    }

    /// The benchmarks time it.
    @Test(.sqliteOnly, arguments: CardList.Kind.allCases, 0..<3)
    func emptyingAListReadsItOnce(kind: CardList.Kind, way: Int) throws {
        let list = try CardList(kind, names: (0..<1000).map { "card \($0 + 1000)" })
        var steps = 0
        let sql = try list.store.sql {
            while !list.isEmpty, steps < 2000 {
                try list.context.delete(way == 0 ? list[0] : #require(way == 1 ? list.first : list.last))
                steps += 1
            }
        }
        #expect(steps == 1000 && sql.count { $0.contains(#""isRead""#) } < 5 && sql.count < 1010)
        try list.expect("")
    }

    @Test(arguments: CardList.Kind.allCases, 0..<4)
    func aDeleteAtAShiftedPositionThrows(kind: CardList.Kind, way: Int) throws {
        let list = try CardList(kind)
        try list.context.delete(list[0])
        switch way {
        case 0: #expect(list.count == 4)
        case 1: #expect(list[0].name == "B")
        case 2: for position in list.indices { list[position].rank = position }
        default: try list.context.save()
        }
        let error = #expect(throws: PersistenceError.self) { try list.context.delete(list[1]) }
        #expect(error?.kind == .ambiguousPosition && error?.description.contains("Take the objects first") == true)
        try list.expect("BCDE")
    }

    @Test(arguments: CardList.Kind.allCases, 0..<6) func aDeleteThatIsNotInDoubtGoesAhead(kind: CardList.Kind, way: Int)
        throws
    {
        let list = try CardList(kind)
        let (context, third) = (list.context, try list.card("C"))
        try context.delete(way == 0 ? list.card("A") : list[0])
        #expect(list.count == 4)
        switch way {
        case 0: try context.delete(list[1])
        case 1:
            try context.save()
            try context.delete(list[1])
        case 2: try context.delete(list[#require(list.firstIndex(of: third))])
        case 3: try context.delete([1, 2].map { list[$0] }[0])
        case 4:
            #expect(list[1] === third && list.names == "BCDE")
            try context.delete(third)
        default:
            try context.refresh()
            try context.delete(list[1])
        }
        try list.expect("BDE")
    }

    @Test(arguments: CardList.Kind.allCases) func aLoopOverTheIndicesDeletesEachMember(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        for position in list.indices where list[position].name != "C" { try list.context.delete(list[position]) }
        try list.expect("C")
    }

    @Test(arguments: CardList.Kind.allCases) func aMemberThatACascadeTookKeepsItsPosition(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        try list.card("A").twin = list.card("B")
        for position in list.indices { _ = list[position] }
        for offset in [0, 1, 3] where !list[offset].name.isEmpty { try list.context.delete(list[offset]) }
        try list.expect("CE")
    }

    @Test(arguments: CardList.Kind.allCases) func aCountFixesPositionsBeforeAnyIsRead(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        let (first, second) = (try list.card("A"), try list.card("B"))
        #expect(list.count == 5)
        try list.context.delete(first)
        second.rank = 9
        #expect(list[0] === first && list[1] === second && list[2].name == "C")
    }

    @Test(arguments: CardList.Kind.allCases, [false, true]) func aSaveOrRollbackMovesPositionsOn(
        kind: CardList.Kind, saves: Bool
    ) throws {
        let list = try CardList(kind)
        try list.context.delete(list[0])
        if !saves { #expect(list.count == 4) }
        if saves { try list.context.save() } else { list.context.rollback() }
        #expect(list[1].name == (saves ? "C" : "B"))
    }

    @Test(arguments: CardList.Kind.allCases) func movingMembersAwayByOffsetsMovesTheChosen(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        // A screen has read every position.
        for position in list.indices { _ = list[position] }
        for offset in [0, 1] { list.moveAway(list[offset]) }
        #expect(list.names == "CDE")
    }

    @Test(arguments: CardList.Kind.allCases) func duplicatingByOffsetsCopiesTheChosen(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        let deck = list.deck
        for offset in [0, 2] { _ = Card(name: list[offset].name, placedIn: deck, sortedIn: deck, plainIn: deck) }
        #expect(String(list.names.sorted()) == "AABCCDE")
    }

    @Test(arguments: CardList.Kind.toManys) func aListsOwnEditsShiftPositionsAsAnArraysDo(kind: CardList.Kind) throws {
        let list = try CardList(kind)
        list.remove(atOffsets: [0])
        #expect(list[1].name == "C")
        try list.context.delete(list[1])
        #expect(list.names == "BDE")
    }

    @Test(arguments: CardList.Kind.allCases) func aDeleteThrowsWhereAnInsertOrUnlinkHasShiftedThePosition(
        kind: CardList.Kind
    ) throws {
        let list = try CardList(kind)
        #expect(list.names == "ABCDE")
        if kind == .results {
            list.context.insert(Card(name: "0"))
        } else {
            list.moveAway(list[0])
        }
        expectFailure(.ambiguousPosition) { try list.context.delete(list[0]) }
    }

    @Test(arguments: [false, true]) func removingAnEndAfterDeletingItUnlinksNoOther(isLast: Bool) throws {
        let list = try CardList(.placed)
        try list.context.delete(isLast ? #require(list.last) : list[0])
        if isLast { list.deck.placed.removeLast() } else { list.deck.placed.removeFirst() }
        try list.expect(isLast ? "ABCD" : "BCDE")
    }

    @Test(arguments: [false, true]) func theOtherWaysToRemoveTheLastUnlinkNoOtherEither(pops: Bool) throws {
        let list = try CardList(.placed)
        try list.context.delete(#require(list.last))
        if pops { #expect(list.deck.placed.popLast()?.name == "E") } else { list.deck.placed.removeLast(1) }
        try list.expect("ABCD")
        var popped = ""
        while let card = list.deck.placed.popLast() { popped += card.name }
        #expect(popped == "DCBA")
    }

    @Test(arguments: CardList.Kind.toManys) func removingTheOffsetsAfterASaveFailsTheNextOne(kind: CardList.Kind) throws
    {
        let list = try CardList(kind)
        for offset in [0, 1] { try list.context.delete(list[offset]) }
        try list.context.save()
        list.remove(atOffsets: [0, 1])
        expectFailure(.ambiguousPosition) { try list.context.save() }
        try list.expect("CDE")
    }

    @MainActor @Test func anAwaitInADeleteLoopIsNoCount() async throws {
        let context = try CardList(.placed).store.container().mainContext
        let deck = try context.one(Deck.all)
        try context.delete(deck.placed[0])
        await Task { @MainActor in }.value
        expectFailure(.ambiguousPosition) { try context.delete(deck.placed[1]) }
    }

    @Test func aMoveGoesByThePositionsThatTheAppKnows() throws {
        let list = try CardList(.placed)
        try list.context.delete(list[0])
        list.deck.placed.move(fromOffsets: [1], toOffset: 4)
        try list.expect("CDBE")
        #expect(try list.store.open().one(Deck.all).placed.map(\.name) == ["C", "D", "B", "E"])
    }

    @MainActor @Test func eachTurnOfTheMainActorStartsAfreshEvenWithoutAutosave() async throws {
        let context = try CardList(.placed).store.container().mainContext
        context.autosaveEnabled = false
        context.insert(Deck(name: "main", placed: ["A", "B", "C"].map { Card(name: $0) }))
        let deck = try context.one(Deck.where { $0.name == "main" })
        for offset in [0, 1] {
            try context.delete(deck.placed[offset])
            #expect(deck.placed.count == 2 - offset)
            await Task { @MainActor in }.value
        }
        #expect(deck.placed.map(\.name) == ["B"])
    }
}
