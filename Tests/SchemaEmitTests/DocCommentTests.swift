import SchemaCompiler
import SchemaEmit
import SchemaIR
import Testing

@Suite struct DocCommentTests {
    /// The comment above the first property that is called `p`, without its slashes.
    private func comment(_ declarations: String) throws -> [String] {
        let source = swiftSource(for: [SchemaHistory(try Compiler.schema("schema: S\n" + declarations))])
        let above = source.split(separator: "\n").prefix { !$0.contains("var p:") }.map { $0.drop { $0 == " " } }
        return above.reversed().prefix { $0.hasPrefix("///") }.reversed().map { String($0.dropFirst(4)) }
    }

    @Test(arguments: [
        ("Int, min: -1, max: 5", "be at least -1 and at most 5"), ("'Decimal?', max: 9.99", "be at most 9.99"),
        ("Date, min: 2020-01-01", "be no earlier than 2020-01-01"),
        ("Date, max: '2020-01-01T09:30:00Z'", "be no later than 2020-01-01T09:30:00Z"),
        ("String, minLength: 1", "have at least 1 character"), ("'Data?', maxLength: 16", "have at most 16 bytes"),
        ("String, minLength: 3, maxLength: 3", "have exactly 3 characters"),
        ("[Int], minLength: 1, maxLength: 2", "have at least 1 and at most 2 elements"),
    ])
    func boundsAreGivenForAttributesAndFields(declaration: String, words: String) throws {
        let expected = ["Must \(words) when saved."]
        #expect(try comment("entities: { A: { attributes: { p: { type: \(declaration) } } } }") == expected)
        #expect(try comment("structs: { T: { p: { type: \(declaration) } } }") == expected)
    }

    @Test(arguments: [
        ("[B], inverse: a", "unlinks its `p`, and does not delete them."),
        ("B, inverse: none, deleteRule: noAction", "unlinks its `p`, and does not delete it."),
        ("[B], inverse: a, deleteRule: cascade", "also deletes its `p`."),
        ("B, inverse: none, deleteRule: cascade", "also deletes its `p`, unless another `A` still holds it here."),
        (
            "[B], inverse: a, deleteOrphans: true",
            "unlinks its `p`. Saving deletes an object that has left `p` and has no other owner."
        ),
        (
            "[B], inverse: a, deleteRule: cascade, deleteOrphans: true",
            "also deletes its `p`. Saving deletes an object that has left `p` and has no other owner."
        ),
        ("[B], inverse: a, deleteRule: deny", "throws if its `p` would be left behind."),
        (
            "[B], inverse: a, deleteRule: noAction",
            "leaves its `p` to the app. Saving throws while a to-one still points at the deleted object."
        ),
    ])
    func aDeleteRuleIsPutInWords(declaration: String, words: String) throws {
        let entities = "A: { relationships: { p: { to: \(declaration) } } }, B: { relationships: { a: 'A?' } }"
        #expect(try comment("entities: { \(entities) }") == ["Deleting this `A` " + words])
    }

    @Test func aDateThatSavesSetSaysSoAfterItsBounds() throws {
        #expect(
            try comment("entities: { A: { attributes: { p: { type: Date, min: 2020-01-01, onUpdate: now } } } }") == [
                "Must be no earlier than 2020-01-01 when saved.",
                "A save that changes this object's row sets it to the time of the save, unless the app set it too.",
            ])
    }

    @Test func theUsersTextComesFirstAndStaysText() throws {
        let side = #"{ to: [B], minCount: 2, maxCount: 9, doc: "*/ \\(x) \"a\"\rlet y = 1\n" }"#
        #expect(
            try comment("entities: { A: { relationships: { p: \(side) } }, B: {} }") == [
                #"*/ \(x) "a""#, "let y = 1", "", "Must have at least 2 and at most 9 objects when saved.",
                "Deleting this `A` unlinks its `p`, and does not delete them.",
            ])
    }

    @Test func anAttributeWithNoBoundsHasOnlyItsOwnText() throws {
        #expect(try comment("entities: { A: { attributes: { p: Int } } }") == [])
        #expect(try comment("entities: { A: { attributes: { p: { type: Int, doc: Text } } } }") == ["Text"])
    }
}
