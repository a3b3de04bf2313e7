import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct QuickFixTests {
    private static let cases: [(String, String, String)] = [
        (
            "A: { attributes: { a: \"[String: Strng]?\" } }", "Change to 'String'",
            "A: { attributes: { a: \"[String: String]?\" } }"
        ),
        ("A: { atributes: { é: Int } } # 😀", "Change to 'attributes'", "A: { attributes: { é: Int } } # 😀"),
        (
            "A: { attributes: { size: Int }, indexes: [[-sise]] }", "Change to 'size'",
            "A: { attributes: { size: Int }, indexes: [[-size]] }"
        ),
        (
            "A: { attributes: { at: { type: Date, onUpdate: true } } }", "Set 'onUpdate: now' on A.at",
            "A: { attributes: { at: { type: Date, onUpdate: now } } }"
        ),
        (
            "A: { relationships: { a: { to: A?, deleteOrphans: true } } }", "Remove 'deleteOrphans' from A.a",
            "A: { relationships: { a: { to: A? } } }"
        ),
        ("A: { abstract: 'no' }", "Change to 'false'", "A: { abstract: 'false' }"),
        (
            "Cafétéria: { relationships: { a: Cafetéria? } }", "Change to 'Cafétéria'",
            "Cafétéria: { relationships: { a: Cafétéria? } }"
        ),
        (
            "A:\n    attributes:\n      a: [[Int]]? # some", "Put the type in quotes",
            "A:\n    attributes:\n      a: \"[[Int]]?\" # some"
        ),
        (
            "A: { attributes: { id: UUID } }", "Set 'unique: true' on A.id",
            "A: { attributes: { id: { type: UUID, unique: true } } }"
        ),
        (
            "A: { attributes: { id: UUID? } }", "Add 'silence: weak-id' to A.id",
            "A: { attributes: { id: { type: \"UUID?\", silence: weak-id } } }"
        ),
        (
            "A: { attributes: { id: { type: UUID, silence: naming } } }", "Add 'silence: weak-id' to A.id",
            "A: { attributes: { id: { type: UUID, silence: [naming, weak-id] } } }"
        ),
        (
            "A: { relationships: { bs: [B] } }\n  B: { relationships: { a: A } }", "Set 'deleteRule: cascade' on A.bs",
            "A: { relationships: { bs: { to: [B], deleteRule: cascade } } }\n  B: { relationships: { a: A } }"
        ),
        (
            "A: { relationships: { a: { to: A?, ordered: true } } }", "Remove 'ordered' from A.a",
            "A: { relationships: { a: { to: A? } } }"
        ),
        (
            "A: { relationships: { a: { ordered: true, to: A? } } }", "Remove 'ordered' from A.a",
            "A: { relationships: { a: { to: A? } } }"
        ),
        (
            "A: { relationships: { a: { ordered: true, to: A? } } }", "Set 'to: [A]' on A.a",
            "A: { relationships: { a: { ordered: true, to: [A] } } }"
        ),
        (
            "A:\n    relationships:\n      a:\n        ordered: true\n        # why\n        to: A?",
            "Remove 'ordered' from A.a",
            "A:\n    relationships:\n      a:\n        # why\n        to: A?"
        ),
        (
            "A: { attributes: { k: { type: String, unique: true, default: random } } }",
            "Set 'default: { generate: uuid }' on A.k",
            "A: { attributes: { k: { type: String, unique: true, default: { generate: uuid } } } }"
        ),
        (
            "A:\n    attributes: { a: Int, b: Int }\n    unique:\n      - a\n      - b\n    doc: x",
            "Set 'unique: [[a, b]]' on A",
            "A:\n    attributes: { a: Int, b: Int }\n    unique: [[a, b]]\n    doc: x"
        ),
    ]

    @Test(arguments: cases)
    func aFixClearsItsFindingAndTouchesNothingElse(typed: String, title: String, result: String) throws {
        let editor = try Editor()
        let start = "schema: S\nentities:\n  "
        try editor.type(start + typed)
        let finding = try #require(editor.diagnostics().first)
        let at = finding.at("range")
        let fixes = try editor.request(
            "textDocument/codeAction",
            JSON(["textDocument": JSON(["uri": .string(editor.uri("A.schema.yaml"))]), "range": at])
        ).list
        let fix = try #require(fixes.first { $0.at("title").string == title }, "\(fixes.map { $0.at("title") })")
        #expect(fix.at("diagnostics").list == [finding])
        try editor.apply(fix.at("edit"))
        #expect(try editor.text() == start + result)
        #expect(try editor.findings() == [])
    }

    @Test func onlyTheFindingsOnTheCursorsLineHaveTheirFixesOffered() throws {
        let editor = try Editor()
        try editor.type("schema: S\nentities:\n  A: { attributes: { a: Strng } }\n‸  B: { attributes: { b: Boool } }")
        #expect(try editor.ask("codeAction").list.map { $0.at("title").string } == ["Change to 'Bool'"])
    }
}
