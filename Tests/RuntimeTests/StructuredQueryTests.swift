import RuntimeSupport
import Testing

@Suite struct StructuredQueryTests {
    let store: TestStore

    init() throws { store = try TestStore(AtticSchema.self) }

    private func expect(_ cases: [((Fields<Trunk>) -> Condition, [Int])], among trunks: Trunk...) throws {
        let context = try store.open()
        for trunk in trunks { context.insert(trunk) }
        try store.checkTwice(context) { context throws in
            for (number, (test, expected)) in cases.enumerated() {
                #expect(try context.fetch(Trunk.where(test)).map(\.number) == expected, "case \(number)")
            }
        }
    }

    @Test func anExternalTypeIsComparedByItsOwnEquality() throws {
        let words = (0..<40).map(String.init)
        let stored = Labels(words: Set(words))
        // A larger table has another order.
        var equal = stored
        equal.words.reserveCapacity(4096)
        try #require(Array(equal.words) != Array(stored.words))
        let other = Labels(words: ["1"])
        try expect(
            [
                ({ $0.labels == equal }, [1]), ({ $0.labels != equal }, [2, 3]), ({ $0.labels == nil }, [3]),
                ({ $0.piles.contains(equal) }, [1]), ({ $0.piles == [other, equal] }, [1]),
                ({ $0.piles == [equal, other] }, []), ({ $0.shelves["top"] == equal }, [1]),
                ({ $0.shelves["top"] == nil }, [2, 3]), ({ $0.lid.labels == equal }, [1]),
                ({ $0.handle == Handle(text: "BRASS") }, [1]), ({ $0.sizes == [3, 2, 1] }, [1]),
                ({ $0.sizes.count == 3 }, [1]), ({ $0.postcode != nil }, [2]), ({ $0.lid == nil }, [2, 3]),
                ({ $0.labels.isIn([equal, other]) }, [1, 2]), ({ $0.labels.isIn([]) }, []),
            ],
            among: Trunk(
                number: 1, labels: stored, handle: Handle(text: "Brass"), sizes: [1, 2, 3],
                lid: Lid(labels: stored, width: 1), piles: [other, stored], shelves: ["top": stored]),
            Trunk(number: 2, labels: other, postcode: Postcode(code: "N1"), piles: [other]), Trunk(number: 3))
    }

    @Test func aDictionaryValueIsAFieldOfItsOwnKind() throws {
        try expect(
            [
                ({ $0.prices["a"] > 9.5 }, [1]), ({ $0.prices["a"] == 9.5 }, [2]), ({ $0.wear["a"] == .worn }, [1]),
                ({ $0.wear["a"].isIn([.mint]) }, []), ({ $0.counts["a"] > 1 }, [1]),
                ({ $0.counts["a"] == nil }, [2, 3]),
                ({ $0.counts == [:] }, [3]), ({ $0.counts == ["a": nil] }, [2]),
                ({ $0.notes["a"].text.hasPrefix("h") }, [1]), ({ $0.notes["a"] == Note(text: "hi") }, [1]),
                ({ $0.notes["a"] == nil }, [2, 3]), ({ $0.lists["a"].count == 2 }, [1]),
            ],
            among: Trunk(
                number: 1, prices: ["a": 10], wear: ["a": .worn], counts: ["a": 2], notes: ["a": Note(text: "hi")],
                lists: ["a": ["x", "y"]]),
            Trunk(number: 2, prices: ["a": 9.5], counts: ["a": nil]), Trunk(number: 3))
    }

    @Test func nullIsNilOnlyWhereTheValueIsOptional() throws {
        let none: Note? = nil
        try expect(
            [
                ({ $0.readings["a"] == Reading(nil) }, [1]), ({ $0.readings["a"] == nil }, [2]),
                ({ $0.slips["a"] == nil }, [1]), ({ $0.slips["a"] == Note(text: "hi") }, [2]),
                ({ $0.slips["a"].text == "hi" }, [2]), ({ $0.slips["a"] == none }, [1]),
                ({ $0.slips["a"] != none }, [2]), ({ $0.slips["a"].isIn([none]) }, [1]),
                ({ $0.slips["b"].isIn([none]) }, [1, 2]), ({ $0.slips["a"].isIn([Note(text: "hi"), none]) }, [1, 2]),
                ({ $0.counts["a"].isIn([none?.text.count]) }, [1, 2]), ({ $0.readings["a"].isIn([Reading(nil)]) }, [1]),
                ({ $0.rows["a"].contains(1) }, [2]), ({ $0.counts["a"] == none?.text.count }, [1, 2]),
            ],
            among: Trunk(number: 1, slips: ["a": nil], readings: ["a": Reading(nil)]),
            Trunk(number: 2, slips: ["a": Note(text: "hi")], rows: ["a": [1]]))
    }

    @Test func textInsideJSONIsFoundInEitherSpelling() throws {
        let (composed, decomposed) = ("\u{e9}", "e\u{301}")
        try expect(
            [
                ({ $0.lists["a"].contains(composed) }, [1, 2]), ({ $0.lists == ["a": [decomposed]] }, [1, 2]),
                ({ $0.notes["a"] == Note(text: composed) }, [1, 2]),
            ],
            among: Trunk(number: 1, notes: ["a": Note(text: composed)], lists: ["a": [composed]]),
            Trunk(number: 2, notes: ["a": Note(text: decomposed)], lists: ["a": [decomposed]]))
    }

    @Test func aConstantThatCannotBeDecodedSpoilsNoOther() throws {
        let (good, bad) = (Postcode(code: "N1"), Postcode(code: ""))
        try expect(
            [({ $0.codes["a"].isIn([Code(bad), Code(good)]) }, [1])], among: Trunk(number: 1, codes: ["a": Code(good)]))
    }

    @Test func aValueThatCannotBeDecodedEqualsNothing() throws {
        try store.seed(Trunk(number: 1, labels: Labels(words: [])))
        try store.tamper("UPDATE Trunk SET labels = '7'")
        #expect(try store.open().count(Trunk.where { $0.labels == Labels(words: []) }) == 0)
    }
}
