import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct SchemaCodingTests {
    private let base = """
        schema: S
        entities:
          A:
            attributes: { x: Int, y: String }
            relationships: { bs: [B] }
          B:
            relationships: { a: A? }
        """

    @Test func everySchemaSurvivesItsJSON() throws {
        for seed in 0..<60 {
            let schema = RandomSchema(seed: seed).schema
            #expect(try Schema(json: JSON(parsing: schema.json(.full).prettyText)) == schema, "seed \(seed)")
            #expect(try Schema(json: schema.json(.recorded)).fingerprint == schema.fingerprint, "seed \(seed)")
        }
    }

    @Test(arguments: [
        ("x: Int, y: String", "y: String, x: Int"),
        ("x: Int", "x: { type: Int, doc: Hi, swiftName: z, renamedFrom: w }"),
        ("x: Int", "x: Int, t: { type: Int?, transient: true }"), ("schema: S", "schema: S\naccess: public"),
        ("  A:", "  A:\n    snapshot: true"), ("bs: [B]", "bs: { to: [B], inverse: a }"),
    ])
    func fingerprintIgnoresWhatAStoreDoesNotHold(old: String, new: String) throws {
        #expect(try Compiler.schema(base.replacing(old, with: new)).fingerprint == Compiler.schema(base).fingerprint)
    }

    @Test(arguments: [
        ("x: Int", "x: Int?"), ("x: Int", "x: { type: Int, unique: true }"), ("x: Int", "x: { type: Int, min: 0 }"),
        ("x: Int", "x: { type: Int, default: 1 }"), ("bs: [B]", "bs: { to: [B], ordered: true }"),
        ("bs: [B]", "bs: { to: [B], inverse: none }"), ("schema: S", "schema: S\nversion: 2"),
        ("bs: [B]", "bs: { to: [B], deleteOrphans: true }"),
    ])
    func fingerprintFollowsWhatAStoreHolds(old: String, new: String) throws {
        #expect(try Compiler.schema(base.replacing(old, with: new)).fingerprint != Compiler.schema(base).fingerprint)
    }

    @Test(arguments: [
        ("x: Int", "x: { type: Date, onUpdate: now }", 2), ("bs: [B]", "bs: { to: [B], deleteOrphans: true }", 2),
        ("x: Int", "x: Date", 1), ("bs: [B]", "bs: { to: [B], deleteOrphans: false }", 1),
        ("schema: S", "schema: S\nenums: { E: { cases: [b, a], ordered: true } }", 1),
        ("schema: S", "schema: S\nmixins: { Unused: { attributes: { at: { type: Date, onUpdate: now } } } }", 1),
    ])
    func onlyAKeyThatChangesHowRowsAreWrittenRaisesTheFormat(old: String, new: String, format: Int) throws {
        let schema = try Compiler.schema(base.replacing(old, with: new))
        #expect(schema.format == format)
        #expect(schema.json(.recorded)["formatVersion"] == .integer(format))
        #expect(RecordedTexts().text(of: schema) == schema.json(.recorded).text)
        #expect(try Schema(json: schema.json(.full)) == schema)
    }

    @Test(arguments: [
        (#""formatVersion":1"#, #""formatVersion":3"#), (#""formatVersion":1"#, #""formatVersion":0"#),
        (#""type":"Int""#, #""type":"Nope""#),
        (#""destination":"B""#, #""destination":"C""#), (#""inverse":"a""#, #""inverse":"b""#),
        (#""name":"A""#, #""name":"A","inherits":"A""#), (#""nullify""#, #""explode""#),
    ])
    func refusesJSONThatWasEditedIntoNonsense(old: String, new: String) throws {
        let json = try JSON(parsing: Compiler.schema(base).json(.recorded).text.replacing(old, with: new))
        #expect(throws: MalformedJSON.self) { try Schema(json: json) }
    }
}
