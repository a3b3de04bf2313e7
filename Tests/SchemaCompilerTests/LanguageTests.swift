import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import SchemaWriting
import Testing

@Suite struct LanguageTests {
    private func attribute(_ declaration: String) throws -> Attribute {
        try Compiler.schema(
            """
            schema: S
            enums: { Answer: [NO, on, nil] }
            structs: { Point: { y: { type: Int, default: 2 }, x: Int, label: String? } }
            entities:
              E:
                attributes:
                  a: \(declaration)
            """
        ).entities[0].attributes[0]
    }

    @Test(arguments: [
        ("Int?", "Int?"), ("[Int]", "[Int]"), ("[[Int?]]", "[[Int?]]"), ("\"[Point]?\"", "[Point]?"),
        ("[String: [Answer]]", "[String: [Answer]]"), ("[String:Int]", "[String: Int]"),
        ("'[ String : [String: Date?] ] ?'", "[String: [String: Date?]]?"),
        ("{ type: [String: URL] }", "[String: URL]"),
    ])
    func readsTypesQuotedOrNot(written: String, spelling: String) throws {
        #expect(try attribute(written).type.spelling == spelling)
    }

    @Test(arguments: [
        ("String", "NO", "\"NO\""), ("String", "on", "\"on\""), ("String", "1.10", "\"1.10\""),
        ("String", "010", "\"010\""),
        ("String", "12:30", "\"12:30\""), ("String", "null", "\"null\""), ("String", "now", "\"now\""),
        ("String?", "'null'", "\"null\""), ("Int", "010", "10"), ("Int", "1_000", "1000"), ("UInt8", "0xFF", "255"),
        ("Int64", "-9223372036854775808", "-9223372036854775808"), ("Bool", "True", "true"), ("Double", "1", "1.0"),
        ("Float", "0.1", "0.1"), ("Decimal", "1.10", "1.1"), ("Date", "2001-01-02", "86400.0"),
        ("Date", "1970-01-01T01:00:00+01:00", "-978307200.0"), ("Date", "2000-12-31T23:59:59.75Z", "-0.25"),
        ("UUID", "123e4567-e89b-12d3-a456-426614174000", "\"123E4567-E89B-12D3-A456-426614174000\""),
        ("Data", "aGk=", "\"aGk=\""), ("Answer", "NO", "\"NO\""), ("Answer", "nil", "\"nil\""),
        ("[Int?]", "[1, null]", "[1,null]"), ("[String: Bool]", "{ b: true, a: false }", #"{"a":false,"b":true}"#),
        ("Point", "{ x: 1 }", #"{"x":1,"y":2}"#),
    ])
    func readsADefaultByItsDeclaredType(type: String, written: String, json: String) throws {
        #expect(
            try attribute("{ type: '\(type)', default: \(written) }").defaultValue == .constant(JSON(parsing: json)))
    }

    @Test func readsGeneratedAndNilDefaults() throws {
        #expect(try attribute("{ type: Date?, default: now }").defaultValue == .now)
        #expect(try attribute("{ type: UUID, default: random }").defaultValue == .random)
        for word in ["nil", "null", "~"] {
            #expect(try attribute("{ type: String?, default: \(word) }").defaultValue == nil)
        }
    }

    @Test func everyDateSurvivesItsText() {
        var random = SeededGenerator(seed: 1)
        for _ in 0..<2000 {
            let seconds =
                Double(random.number(in: -63_000_000_000_000...250_000_000_000_000)) / random.pick([1000, 7777, 1e13])
            #expect(DateText.text(from: seconds).flatMap(DateText.seconds) == seconds)
        }
        #expect(DateText.seconds(from: "2024-02-29") == 730_857_600)
        for text in [
            "2023-02-29", "2024-13-01", "2024-1-1", "2024-01-01T10:00", "2024-01-01T24:00Z", "2024", "01/02/2024",
        ] {
            #expect(DateText.seconds(from: text) == nil, "\(text)")
        }
    }

    @Test(arguments: [
        ("bs: [B]", "a: A?", "a"), ("bs: { to: [B], inverse: a }", "a: [A]", "a"),
        ("bs: B?", "a: { to: A?, inverse: bs }", "a"),
        ("bs: { to: [B], inverse: none }", "a: A?", nil), ("bs: [B]", "", nil),
        ("bs: [B], best: { to: B?, inverse: none }", "a: A?", "a"),
        ("bs: [B], own: { to: [B], inverse: owner }", "a: A?, owner: A?", "a"),
    ])
    func pairsInverses(ofA: String, ofB: String, inverse: String?) throws {
        let schema = try Compiler.schema(
            "schema: S\nentities: { A: { relationships: { \(ofA) } }, B: { relationships: { \(ofB) } } }")
        #expect(schema.entities[0].relationships[0].inverse == inverse)
        #expect(schema.entities[1].relationships.first?.inverse == (inverse == nil ? nil : "bs"))
    }

    @Test func expandsAnchorsMergesAndListsOfOne() throws {
        let short = """
            schema: S
            x-stamps: &stamps { made: &date { type: Date, default: now }, note: String }
            entities:
              A:
                attributes: { first: Int, <<: *stamps, note: Int, seen: { <<: *date, renamedFrom: old } }
                unique: first
                indexes: [first, [note, -made]]
            """
        let long = """
            schema: S
            entities:
              A:
                attributes:
                  first: { type: Int, unique: true, indexed: true }
                  made: { type: Date, default: now }
                  note: Int
                  seen: { type: Date, default: now, renamedFrom: [old] }
                indexes: [[note, -made]]
            """
        #expect(try Compiler.schema(short) == Compiler.schema(long))
    }

    @Test func joinsFilesInAnyOrderAndMapsThemBack() throws {
        let files = [
            SourceFile(
                path: "b.yaml", text: "schema: S\naccess: public\nentities:\n  A:\n    relationships:\n      bs: [B]"),
            SourceFile(path: "a.yaml", text: "schema: S\nentities:\n  B: { relationships: { a: A? } }"),
            SourceFile(path: "c.yaml", text: "schema: Other\nenums: { E: [x, y] }"),
        ]
        let compilation = Compiler.compile(files)
        #expect(compilation.schemas.map(\.name) == ["Other", "S"])
        #expect(compilation.schemas.last?.entities.map(\.relationships[0].inverse) == ["a", "bs"])
        #expect(Compiler.compile(files.reversed()).schemas == compilation.schemas)
        #expect(compilation.sourceMaps["S"]?.position(of: "A", member: "bs")?.description == "b.yaml:6:7")
        #expect(compilation.sourceMaps["Other"]?.position(of: "E", member: "y")?.description == "c.yaml:2:17")
    }

    @Test func readsFilesAsPeopleSaveThem() throws {
        let clean =
            "schema: Café\nentities:\n  Menü:\n    doc: |\n      Süß\n      und 名\n    attributes:\n      name: String\n"
        let expected = try Compiler.schema(clean)
        #expect(expected.entities[0].naming.doc == "Süß\nund 名")
        let saved = [
            "\u{FEFF}" + clean, clean.replacing("\n", with: "\r\n"), clean.replacing("\n", with: "\r"),
            "---\n" + clean + "...\n",
            "%YAML 1.2\n---\n" + clean + "---\n", String(clean.dropLast()), clean.replacing(":\n", with: ":  \n"),
            "# note\n\n" + clean.replacing("  ", with: "    "),
        ]
        for text in saved { #expect(try Compiler.schema(text) == expected, "\(text.debugDescription)") }
    }

    @Test func writtenYAMLCompilesToTheSameSchema() throws {
        for seed in 0..<150 {
            let schema = RandomSchema(seed: seed).schema
            #expect(try Compiler.schema(schema.yaml()) == schema, "seed \(seed)")
        }
    }

    @Test func writesShortFormsAndComments() throws {
        let text = """
            # Imported.
            schema: S

            enums:
              Size: [small, large]

            entities:
              # Was a table.
              A:
                attributes:
                  name: { type: String, unique: true }
                  # One
                  # two
                  tags: "[String]?"
                  size: Size?
                relationships:
                  bs: { to: [B], inverse: a, deleteRule: noAction, silence: no-action }

              B:
                relationships:
                  a: A?

            """
        let annotations = YAMLAnnotations(
            header: ["Imported."], comments: [.init("A"): ["Was a table."], .init("A", member: "tags"): ["One\ntwo"]],
            silenced: [.init("A", member: "bs"): [.noAction]])
        #expect(try Compiler.schema(text).yaml(annotations) == text)
    }
}
