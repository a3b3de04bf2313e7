import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import SchemaWriting
import Testing

/// What mixins, ordered enums and generated text do to stores that exist.
@Suite struct SharedDeclarationTests {
    private let stamped = "mixins: { Stamped: { attributes: { code: { type: String, unique: true }, at: Date? } } }"

    @Test func movingAttributesIntoAMixinChangesNoStore() throws {
        let before = try schema("A: { attributes: { code: { type: String, unique: true }, at: Date?, n: Int } }")
        let after = try schema("A: { uses: Stamped, attributes: { n: Int } }", types: stamped)
        #expect(before.json(.recorded) == after.json(.recorded) && before.fingerprint == after.fingerprint)
    }

    @Test func theWriterAndTheIRKeepTheNewKeys() throws {
        let original = try schema(
            """
            A: { uses: [Stamped], attributes: { id: { type: String, default: { generate: uuid } } }, indexes: [[at]] }
            B: { uses: Stamped }
            """, types: stamped + "\nenums: { Size: { cases: [small, large], ordered: true } }")
        #expect(try Compiler.schema(original.yaml()) == original)
        #expect(try Schema(json: original.json(.full)) == original)
        #expect(try Schema(json: original.json(.recorded)).enums[0].ranking == ["small", "large"])
    }

    @Test func aDictionaryMayStillHaveAKeyCalledGenerate() throws {
        let compiled = try schema("A: { attributes: { m: { type: [String: String], default: { generate: uuid } } } }")
        #expect(compiled.entities[0].attributes[0].defaultValue == .constant(JSON(["generate": .string("uuid")])))
    }

    @Test func eachExistingRowGetsItsOwnText() throws {
        let project = try GitProject(entities: "A: { attributes: { n: Int } }")
        try project.makeStore("old", "INSERT INTO A (n) VALUES (1), (2), (3)")
        try project.write(
            "mixins: { Synced: { attributes: { id: { type: String, unique: true, default: { generate: uuid } } } } }",
            entities: "A: { uses: Synced, attributes: { n: Int } }")
        project.gate()
        #expect(try project.migrate("old", reading: "SELECT count(DISTINCT id), min(length(id)) FROM A") == "3,36")
    }

    @Test func aRenameInAMixinKeepsTheDataOfEveryEntity() throws {
        let entities = "A: { uses: Titled }\nB: { uses: Titled }"
        let project = try GitProject("mixins: { Titled: { attributes: { name: String } } }", entities: entities)
        try project.makeStore("old", "INSERT INTO A (name) VALUES ('a'); INSERT INTO B (name) VALUES ('b')")
        try project.write(
            "mixins: { Titled: { attributes: { title: { type: String, renamedFrom: name } } } }", entities: entities)
        project.gate()
        #expect(try project.migrate("old", reading: "SELECT A.title, B.title FROM A, B") == "'a','b'")
    }

    @Test(
        arguments: [
            (
                "A: { attributes: { code: { type: String, unique: true }, at: Date? } }",
                "A no longer uses the mixin Stamped", 1
            ),
            ("A: { uses: Stamped }\nB: { uses: Stamped }", "entity B is added", 0),
        ] as [(String, String, Int32)])
    func diffSaysWhenAnEntityLosesAProtocol(entities: String, words: String, status: Int32) throws {
        let project = try GitProject(stamped, entities: "A: { uses: Stamped }")
        try project.write(stamped, entities: entities)
        #expect(project.run("diff git:HEAD:@ @ --fail-on source", status: status).contains(words))
    }

    @Test(
        arguments: [
            ("{ cases: [high, low], ordered: true }", "enum Rank now sorts high < low"),
            ("[low, high]", "enum Rank now sorts by its stored names"),
            ("{ cases: [low, medium, high], ordered: true }", nil),
            ("{ cases: [minor: { renamedFrom: low }, high], ordered: true }", nil),
        ] as [(String, String?)])
    func diffSaysWhenAnEnumSortsOtherwise(edited: String, summary: String?) throws {
        let entities = "A: { attributes: { rank: Rank } }"
        let diff = SchemaDiff(
            from: try schema(entities, types: "enums: { Rank: { cases: [low, high], ordered: true } }"),
            to: try schema(entities, types: "enums: { Rank: \(edited) }"))
        #expect(diff.changes.first { $0.kind == .orderChanged }?.summary == summary)
        #expect(diff.changes.allSatisfy { $0.risk == .safe })
    }

    private func list(_ order: String) -> String {
        "List: { relationships: { items: { to: [Item], \(order) } } }\n"
            + "Item: { attributes: { rank: Rank }, relationships: { list: List? } }"
    }

    private func ranks(_ cases: String) -> String { "enums: { Rank: { cases: [\(cases)], ordered: true } }" }

    @Test func aSortedListThatBecomesOrderedKeepsTheOrderThatUsersSaw() throws {
        let project = try GitProject(ranks("low, medium, high"), entities: list("orderBy: rank"))
        try project.makeStore(
            "old",
            "INSERT INTO List DEFAULT VALUES; INSERT INTO Item (rank, list) VALUES ('high', 1), ('low', 1), ('medium', 1)"
        )
        try project.write(ranks("medium, high, minor: { renamedFrom: low }"), entities: list("ordered: true"))
        project.gate()
        let query = "SELECT rank FROM Item ORDER BY _list_position"
        #expect(try project.migrate("old", reading: query) == "'minor' 'medium' 'high'")
    }

    @Test func theGateSeesThatAStoreWhichSkipsAReorderingWouldEndOtherwise() throws {
        let project = try GitProject(ranks("low, high"), entities: list("orderBy: rank"))
        project.run("release 1 --schema @")
        try project.write(ranks("high, low"), entities: list("orderBy: rank"))
        project.run("release 2 --schema @")
        try project.write(ranks("high, low"), entities: list("ordered: true"))
        #expect(project.run("check @", status: 1).contains("[history-forgotten]"))
    }
}
