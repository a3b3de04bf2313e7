import SchemaIR
import SchemaTestSupport
import Testing

/// Definitions, references, the outline and hovers.
@Suite struct NavigationTests {
    private let books = """
        schema: L
        enums:
          Format: [paperback, e-book: { swiftName: eBook }]
        mixins:
          Stamped: { attributes: { at: Date } }
        entities:
          Book:
            doc: "A <b>*book*</b>"
            uses: Stamped
            attributes:
              títle: { type: String, minLength: 1 }
              formats: { type: "[Format]?", default: [e-book] }
            relationships:
              author: { to: Author?, inverse: books }
            indexes: [[-títle, at]]

        """
    private let authors = """
        schema: L
        entities:
          Author:
            swiftName: Writer
            relationships:
              books: { to: [Book], deleteRule: cascade, orderBy: "títle" }
              queue: { to: [Book], ordered: true, inverse: none }
        """

    /// With the cursor in the middle of the first place that has some words.
    private func editor(at words: String, adding extra: String = "") throws -> Editor {
        let editor = try Editor(["B.schema.yaml": authors])
        let bare = words.replacing("‸", with: "")
        let isOwn = books.contains(bare)
        try editor.type(books + extra)
        try editor.type(
            (isOwn ? books + extra : authors).replacing(bare, with: words, maxReplacements: 1),
            in: isOwn ? "A.schema.yaml" : "B.schema.yaml")
        return editor
    }

    @Test(
        arguments: [
            ("Author?‸", "B.schema.yaml:3 Author"), ("inverse: ‸books", "B.schema.yaml:6 books"),
            ("[For‸mat]?", "A.schema.yaml:3 Format"), ("[e-‸book]", "A.schema.yaml:3 e-book"),
            ("uses: S‸tamped", "A.schema.yaml:5 Stamped"), (", at‸]", "A.schema.yaml:5 at"),
            ("\"tí‸tle\"", "A.schema.yaml:11 títle"),
        ], ["", "  Tag:\n    attributes: { name: [\n    half\n"])
    func aNameLeadsToItsDeclarationInAHalfTypedFileToo(place: (String, String), extra: String) throws {
        let editor = try editor(at: place.0, adding: extra)
        #expect(try editor.describe(editor.ask("definition")) == place.1)
    }

    @Test func referencesSpanFilesAndHighlightsDoNot() throws {
        let editor = try editor(at: "‸títle")
        let uses = ["A.schema.yaml:15 títle", "B.schema.yaml:6 títle"]
        for isIncluded in [true, false] {
            let found = try editor.ask("references", ["context": JSON(["includeDeclaration": .bool(isIncluded)])])
            #expect(try found.list.map(editor.describe) == (isIncluded ? ["A.schema.yaml:11 títle"] : []) + uses)
        }
        #expect(try editor.ask("documentHighlight").list.map { $0.at("range.start.line").integer } == [10, 14])
    }

    @Test func theOutlineHasWhatTheFileDeclares() throws {
        let editor = try editor(at: "‸Book")
        func lines(_ symbol: JSON) throws -> [String] {
            let span = ["start", "end"].map { String((symbol.at("range.\($0).line").integer ?? 0) + 1) }.joined(
                separator: "-")
            return try ["\(editor.text(in: symbol.at("selectionRange"))) \(symbol.at("detail").string ?? "") \(span)"]
                + symbol.at("children").list.flatMap(lines).map { "  " + $0 }
        }
        #expect(
            try editor.ask("documentSymbol").list.flatMap(lines) == [
                "Format enum 3-3", "  paperback case 3-3", "  e-book case 3-3", "Stamped mixin 5-5", "  at Date 5-5",
                "Book entity 7-15", "  títle String 11-11", "  formats [Format]? 12-12", "  author Writer? 14-14",
            ])
    }

    @Test(
        arguments: [
            ("‸títle", "```swift\nvar títle: String\n```\n\nMust have at least 1 character when saved."),
            ("[‸e-book]", "```swift\ncase eBook\n```\n\nStored as 'e-book'."),
            ("[‸Format]", "```swift\nenum Format: String\n```\n\n```swift\ncase paperback\ncase eBook\n```"),
            (
                "‸author:",
                """
                ```swift\nvar author: Writer?\n```\n\nThe inverse is Author.books.

                Deleting this `Book` unlinks its `author`, and does not delete it.\n\nDeleting the `Writer` also deletes its `books`.
                """
            ),
            (
                "‸queue",
                """
                ```swift\nvar queue: OrderedToMany<Book>\n```\n\nIt has no inverse.

                Deleting this `Writer` unlinks its `queue`, and does not delete them.\n\nDeleting the Book takes it out of here.
                """
            ),
            ("min‸Length", "The fewest characters, bytes or elements that can be saved."),
            ("cas‸cade", "Deleting the object also deletes the destinations."),
            ("A <b>‸", nil),
        ] as [(String, String?)])
    func aHoverGivesTheSwiftTypeAndTheRules(place: String, expected: String?) throws {
        #expect(try editor(at: place).ask("hover").at("contents.value").string == expected)
    }

    @Test(arguments: [
        ("on‸Update", "sets the date at each save"), ("edited‸At", "sets it to the time of the save"),
        ("delete‸Orphans", "has lost its last owner"), ("ali‸ases", "Saving deletes an object that has left `aliases`"),
    ])
    func aHoverSaysWhatASaveDoesByItself(place: String, words: String) throws {
        let tag = """
              Tag:
                attributes: { editedAt: { type: Date, onUpdate: now } }
                relationships: { aliases: { to: [Tag], inverse: none, deleteOrphans: true } }
            """
        let editor = try Editor(["B.schema.yaml": authors])
        try editor.type(books + tag.replacing(place.replacing("‸", with: ""), with: place))
        #expect(try #require(editor.ask("hover").at("contents.value").string).contains(words))
    }

    @Test func anEntitysHoverSaysWhatADeleteDoesOnlyWhileThatIsCertain() throws {
        let sound = try editor(at: "‸Author?").ask("hover").at("contents.value").string ?? ""
        #expect(sound.hasPrefix("```swift\nclass Writer: PersistentModel\n```"))
        #expect(sound.contains("Deletes\n  every Book in Author.books\n"))
        for extra in ["  Tag: { relationships: { a: Autor } }", "  Tag: { relationships: { a: "] {
            #expect(
                try editor(at: "‸Book:", adding: extra).ask("hover").at("contents.value").string == """
                    ```swift\nclass Book: PersistentModel, Stamped\n```\n\nA \\<b\\>\\*book\\*\\</b\\>

                    What a delete does is shown once the schema has no errors.
                    """)
        }
    }
}
