import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct CompletionTests {
    private static let other = """
        schema: L
        externalTypes: [Money]
        enums: { Format: [paperback, e-book: { swiftName: eBook }] }
        structs: { Größe: { width: Int, format: Format } }
        mixins: { Stamped: { attributes: { at: Date } }, Owned: { attributes: { owner: String } } }
        entities:
          Author:
            attributes: { name: String, tags: [String] }
            relationships: { books: [Book], edited: { to: [Book], inverse: editor }, agent: Author? }
        """
    private static let builtIn = ScalarType.allCases.map(\.rawValue).joined(separator: " ")

    private func offered(_ text: String, in name: String = "A.schema.yaml") throws -> String {
        let editor = try Editor(["B.schema.yaml": Self.other])
        try editor.type(text, in: name)
        return try editor.ask("completion").list.compactMap { $0.at("label").string }.joined(separator: " ")
    }

    private static let common = "doc swiftName renamedFrom silence"
    private static let types = builtIn + " Money Format Größe"
    private static let inEntity: [(String, String)] = [
        ("attributes:\n      title: ‸", types),
        ("attributes:\n      title: Str‸ing?\n      n: Int", types),
        ("attributes:\n      title: [‸\n      n: Int", types),
        ("attributes:\n      title: \"[String: Gr‸", types),
        ("attributes:\n      title: [String: ‸]", types),
        ("attributes:\n      title: { doc: \"😀\", type: ‸", types),
        ("attributes:\n      a: [\n      b\n      title:\n        type: F‸\n      c: { type", types),
        ("attributes:\n      f: { type: Format?, default: ‸ }", "paperback e-book nil"),
        ("attributes:\n      f: { type: [String: Format], default: { ‸ } }", ""),
        ("attributes:\n      f: { type: [String: Größe], default: { a: { format: ‸", "paperback e-book"),
        (
            "attributes:\n      f: { type: Bool, # so\n           ‸\n      g: Int",
            "default \(common) unique indexed transient"
        ),
        ("attributes: { n: Int }\n    indexes: [\n      [‸", "n"),
        ("attributes: { n: Int }\n    indexes:\n      -‸", ""),
        ("relationships:\n      a: { to: [Author], orderBy: [-name, ‸", ""),
        ("attributes:\n      f: { type: [Format], default: [paperback, e-‸", "e-book"),
        ("attributes:\n      f: { type: Größe, default: { width: 1, ‸", "format"),
        ("attributes:\n      f: { type: Größe, default: { format: ‸", "paperback e-book"),
        ("attributes:\n      f: { type: Date, default: ‸", "now"),
        ("attributes:\n      f: { type: String, default: { ‸", "generate"),
        ("attributes:\n      f: { type: String, default: { generate: ‸", "uuid"),
        ("attributes:\n      f: { type: Int, unique: ‸", "true false"),
        ("attributes:\n      ‸", ""),
        ("attributes:\n      title:‸", ""),
        ("doc: a ‸", ""),
        ("doc: |\n      ‸\n      more", ""),
        ("uses: Stamped # ‸", ""),
        ("uses: [Stamped, ‸", "Owned"),
        ("uses: [\n      Stamped,\n      ‸\n    ]", "Owned"),
        ("uses:\n      - ‸", "Stamped Owned"),
        ("inherits: ‸", "Author"),
        ("relationships:\n      author: ‸", "Book Author"),
        ("relationships:\n      authors: { to: [Au‸", "Book Author"),
        ("relationships:\n      author: { to: Author?, inverse: ‸", "books none"),
        ("relationships:\n      editor:\n        inverse: ‸\n        to: Author?", "books edited none"),
        ("relationships:\n      a: { to: [Author], orderBy: [-‸", "name"),
        ("relationships:\n      a: { to: [Author], deleteRule: ‸ }", "nullify cascade deny noAction"),
        ("uses: Stamped\n    relationships: { a: Author?, b: [Author] }\n    indexes: [[‸", "at a"),
        ("‸", Vocabulary.entity.joined(separator: " ")),
        ("rel‸\n    attributes: { n: Int }", Vocabulary.entity.dropFirst().joined(separator: " ")),
        ("attributes:\n      n: { type: Int, ‸", "default min max \(common) unique indexed transient"),
        (
            "relationships:\n      a:\n        to: Author\n        d‸\n  Tag:",
            "inverse deleteRule deleteOrphans " + common
        ),
        ("relationships:\n      a: { to: Author?, inverse: books, ‸", "deleteRule " + common),
        ("relationships:\n      a: { to: [Author], deleteOrphans: ‸", "true false"),
        ("attributes:\n      at: { type: Date, ‸", "default min max \(common) unique indexed transient onUpdate"),
        ("attributes:\n      at: { type: Date, onUpdate: ‸", "now"),
    ]

    @Test(arguments: inEntity)
    func aHalfTypedEntityIsUnderstood(typed: String, expected: String) throws {
        #expect(try offered("schema: L\nentities:\n  Book:\n    " + typed) == expected)
    }

    @Test(arguments: [
        ("‸", "A.schema.yaml", Vocabulary.file.joined(separator: " ")),
        ("schema: ‸", "A.schema.yaml", "L"),
        ("schema: L\r\naccess: p‸\r\n", "A.schema.yaml", "public package internal"),
        (
            "schema: L\nenums:\n  E:\n    cases: [a]\n    ‸", "A.schema.yaml",
            "ordered doc swiftName renamedFrom silence"
        ),
        ("schema: L\nenums:\n  E:\n    - a: { ‸", "A.schema.yaml", "doc swiftName renamedFrom silence"),
        ("schema: L\nstructs:\n  S:\n    doc: ‸", "A.schema.yaml", builtIn + " S Money Format Größe"),
        (
            "schema: L\nx-a: &a { to: ‸ }\nentities: { Book: { relationships: { a: *a } } }", "A.schema.yaml",
            "Book Author"
        ),
        ("strict: true\n‸", "schemagen.yaml", "schemas against rules"),
        ("rules: { naming: ‸", "schemagen.yaml", "off warning error"),
        ("ifUnsure: ‸", "Migrations/L/0001-a.migration.yaml", "run skip"),
        ("set:\n  A.b:\n    ‸", "Migrations/L/0001-a.migration.yaml", "sqlite postgres"),
        ("repair:\n  - sqlite: SELECT 1\n    ‸", "Migrations/L/0001-a.migration.yaml", "postgres"),
        ("schema: L\nstores: [sqlite, ‸", "A.schema.yaml", "postgres"),
    ])
    func soAreOtherPlaces(typed: String, name: String, expected: String) throws {
        #expect(try offered(typed, in: name) == expected)
    }

    @Test(arguments: [
        ("{ doc: 😀, ty‸", "type", "{ doc: 😀, type: "),
        ("{ ty‸po: Int }", "type", "{ type: Int }"),
        ("\"[Grö‸]?\"", "Größe", "\"[Größe]?\""),
        ("{ type: Format, default: e-‸b }", "e-book", "{ type: Format, default: e-book }"),
    ])
    func anItemReplacesTheWordAtTheCursor(typed: String, label: String, result: String) throws {
        let editor = try Editor(["B.schema.yaml": Self.other])
        let start = "schema: L\nentities:\n  Book:\n    attributes:\n      名: "
        try editor.type(start + typed)
        let item = try #require(editor.ask("completion").list.first { $0.at("label").string == label })
        try editor.apply([item.at("textEdit")])
        #expect(try editor.text() == start + result)
    }

    @Test(arguments: [
        "‸", "entities: { E: { ‸", "mixins: { E: { ‸", "enums: { E: { ‸", "structs: { E: { fields: {}, ‸",
        "entities: { E: { attributes: { a: { ‸", "entities: { E: { relationships: { a: { ‸",
    ])
    func everyKeyIsExplained(typed: String) throws {
        let editor = try Editor()
        try editor.type(typed)
        let items = try editor.ask("completion").list
        #expect(!items.isEmpty && items.allSatisfy { $0.at("documentation").string != nil })
    }
}
