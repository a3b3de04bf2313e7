import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct RenameTests {
    @Test(arguments: ["\n", "\r\n"])
    func everyUseChangesAndCommentsAndLayoutStay(newline: String) throws {
        let other = """
            \u{FEFF}schema: L   # Books, not Book
            entities:
                Novel: {inherits: 'Book'}
                Author:
                    doc: Writes a Book
                    relationships:
                        books:    [ Book ]    # 😀 Book
                        favorite: {doc: "😀", to: "Book?", inverse: none}

            """.replacing("\n", with: newline)
        let editor = try Editor(["B.schema.yaml": other])
        let own =
            "schema: L\nentities:\n    # A Book\n    ‸Book:  # so\n\n        # first\n        attributes: {n: Int}\n"
        try editor.type(own.replacing("\n", with: newline))
        #expect(try editor.ask("prepareRename").at("placeholder").string == "Book")
        try editor.rename(to: "Œuvre")
        #expect(
            try editor.text()
                == own.replacing("‸Book:  # so", with: "Œuvre:  # so\n        renamedFrom: Book").replacing(
                    "\n", with: newline))
        #expect(
            try editor.text("B.schema.yaml")
                == String(other.dropFirst()).replacing("'Book'", with: "'Œuvre'").replacing(
                    "[ Book ]", with: "[ Œuvre ]"
                )
                .replacing("Book?", with: "Œuvre?"))
    }

    @Test func aNaturalOrderKeepsItsSuffix() throws {
        let editor = try Editor([:])
        let text = """
            schema: L
            entities:
              A:
                attributes: { ‸name: String }
                relationships: { parts: { to: [A], orderBy: -name.natural } }

            """
        try editor.type(text)
        try editor.rename(to: "title")
        #expect(try editor.text().contains("orderBy: -title.natural }"))
    }

    private static let attributes: [(String, String)] = [
        ("‸a: Int # n", "z: { type: Int, renamedFrom: a } # n"),
        ("‸a: Int?", "z: { type: \"Int?\", renamedFrom: a }"),
        ("'‸a': [String: Int]", "'z': { type: [String: Int], renamedFrom: a }"),
        ("‸a:\n    - Int", "z:\n    renamedFrom: a\n    type:\n      - Int"),
        ("‸a: {type: Int}", "z: {type: Int, renamedFrom: a}"),
        ("‸a: { type: Int, }", "z: { type: Int, renamedFrom: a }"),
        ("‸a: {\n    type: Int # n\n  }", "z: { renamedFrom: a,\n    type: Int # n\n  }"),
        ("‸a:\n     type: Int", "z:\n     renamedFrom: a\n     type: Int"),
        ("‸a: { renamedFrom: b, type: Int }", "z: { renamedFrom: [b, a], type: Int }"),
        ("‸a: { renamedFrom: [b, c], type: Int }", "z: { renamedFrom: [b, c, a], type: Int }"),
        ("‸a: { renamedFrom: [], type: Int }", "z: { renamedFrom: a, type: Int }"),
        (
            "‸a:\n    renamedFrom:\n    - b # 1.0\n    type: Int",
            "z:\n    renamedFrom:\n    - b # 1.0\n    - a\n    type: Int"
        ),
        ("‸a: { type: Int, renamedFrom: z }", "z: { type: Int, renamedFrom: a }"),
        ("‸a: { type: Int, renamedFrom: [z, b] }", "z: { type: Int, renamedFrom: [b, a] }"),
        ("‸a: { type: Int?, transient: true }", "z: { type: Int?, transient: true }"),
        ("b: &t Int\n  ‸a: *t", "b: &t Int\n  z: { type: *t, renamedFrom: a }"),
        ("‸a: &t Int?\n  b: *t", "z: { type: &t \"Int?\", renamedFrom: a }\n  b: *t"),
        ("b: &t { type: Int }\n  ‸a: *t", "b: &t { type: Int }\n  z: { <<: *t, renamedFrom: a }"),
        ("‸a: &t { type: Int }\n  b: *t", "z: { <<: &t { type: Int }, renamedFrom: a }\n  b: *t"),
        ("‸a: &t # n\n    type: Int\n  b: *t", "z:\n    renamedFrom: a\n    <<: &t # n\n      type: Int\n  b: *t"),
    ]

    @Test(arguments: attributes)
    func theFormerNameIsWrittenInTheFormThatTheAttributeHas(typed: String, result: String) throws {
        let editor = try Editor()
        func schema(_ attributes: String) -> String {
            "schema: L\nentities:\n  E:\n    attributes:" + ("\n  " + attributes).replacing("\n", with: "\n    ")
        }
        try editor.type(schema(typed))
        try editor.rename(to: "z")
        #expect(try editor.text() == schema(result))
    }

    private static let declarations: [(String, String)] = [
        ("entities:\n  ‸A: # none yet\n  B:", "entities:\n  Z: { renamedFrom: A } # none yet\n  B:"),
        ("entities: { ‸A: {} }", "entities: { Z: { renamedFrom: A } }"),
        (
            "entities: { A: { relationships: { r: ‸A? } } }",
            "entities: { Z: { relationships: { r: Z? }, renamedFrom: A } }"
        ),
        (
            "entities: { E: { relationships: { ‸A: { to: E?, inverse: A } }, unique: [[A]] } }",
            "entities: { E: { relationships: { Z: { to: E?, inverse: Z, renamedFrom: A } }, unique: [[Z]] } }"
        ),
        ("enums: { ‸A: [a, b] }", "enums: { Z: { cases: [a, b], renamedFrom: A } }"),
        (
            "enums:\n  ‸A:\n  - a # 1\n\n  - b\n  # B\n  B: [a]",
            "enums:\n  Z:\n    renamedFrom: A\n    cases:\n    - a # 1\n\n    - b\n  # B\n  B: [a]"
        ),
        (
            "enums: { E: [‸A, b] }\nstructs: { S: { e: { type: [E], default: [b, A] } } }",
            "enums: { E: [Z: { renamedFrom: A }, b] }\nstructs: { S: { e: { type: [E], default: [b, Z] } } }"
        ),
        ("enums:\n  E:\n    - ‸A # first\n    - b", "enums:\n  E:\n    - Z: { renamedFrom: A } # first\n    - b"),
        (
            "enums: { E: [A] }\nentities: { B: { attributes: { e: { type: E, default: ‸A } } } }",
            "enums: { E: [Z: { renamedFrom: A }] }\nentities: { B: { attributes: { e: { type: E, default: Z } } } }"
        ),
        ("enums:\n  E: ‸A", "enums:\n  E: [Z: { renamedFrom: A }]"),
        (
            "structs:\n  ‸A:\n    x: Int\n    more: [A]\n",
            "structs:\n  Z:\n    renamedFrom: A\n    fields:\n      x: Int\n      more: [Z]\n"
        ),
        (
            "structs: { S: { A: Int }, T: { s: { type: S, default: { ‸A: 1 } } } }",
            "structs: { S: { Z: { type: Int, renamedFrom: A } }, T: { s: { type: S, default: { Z: 1 } } } }"
        ),
        (
            "mixins: { ‸A: { attributes: { n: Int } } }\nentities: { E: { uses: A } }",
            "mixins: { Z: { attributes: { n: Int } } }\nentities: { E: { uses: Z } }"
        ),
        (
            "mixins: { M: { attributes: { A: Int } } }\nentities: { E: { uses: M, indexes: [[-‸A]] }, F: { uses: M, indexes: A } }",
            "mixins: { M: { attributes: { Z: { type: Int, renamedFrom: A } } } }\nentities: { E: { uses: M, indexes: [[-Z]] }, F: { uses: M, indexes: Z } }"
        ),
        (
            "x-a: &a { ‸A: Int }\nentities: { E: { attributes: *a }, F: { attributes: { <<: *a }, indexes: A } }",
            "x-a: &a { Z: { type: Int, renamedFrom: A } }\nentities: { E: { attributes: *a }, F: { attributes: { <<: *a }, indexes: Z } }"
        ),
        (
            "entities: { ‸A: { attributes: { n: Nope } } }",
            "entities: { Z: { attributes: { n: Nope }, renamedFrom: A } }"
        ),
    ]

    @Test(arguments: declarations)
    func soItIsForOtherDeclarations(typed: String, result: String) throws {
        let editor = try Editor()
        try editor.type("schema: L\n" + typed)
        try editor.rename(to: "Z")
        #expect(try editor.text() == "schema: L\n" + result)
    }

    @Test(arguments: [
        ("entities: { ‸A: , B: }", "B", "that would be an error: 'B' is written twice"),
        ("entities: { ‸A: }", "a b", "'a b' is not a Swift identifier"),
        ("entities: { ‸A: }", "", "'' cannot be a stored name: it is empty"),
        ("entities: { ‸A: }", "B: {}\nC", "it holds the character ':'"),
        ("‸entities: { A: }", "B", "put the cursor on an entity"),
        ("externalTypes: [‸Money]", "Cash", "'Money' is declared in Swift"),
        ("entities:\n  ‸A:\n  B: { relationships: { a: A", "C", "first fix the YAML syntax of A.schema.yaml"),
        (
            "enums: { E: [‸a, b] }\nentities: { A: { attributes: { e: { type: E, default: &d a }, s: { type: String, default: *d } } } }",
            "c", "that would change more than the name"
        ),
    ])
    func aRenameThatWouldDoHarmIsRefusedWithItsReason(typed: String, name: String, reason: String) throws {
        let editor = try Editor()
        try editor.type("schema: L\n" + typed)
        let refusal = #expect(throws: Editor.Refusal.self) { try editor.rename(to: name) }
        #expect(refusal?.code == -32803 && refusal?.message.contains(reason) == true, "\(refusal?.message ?? "")")
    }
}
