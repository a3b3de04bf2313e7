import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaWriting
import Testing

/// Which changes an older release can live with.
struct SharingTests {
    private static let base = """
        schema: Test
        version: 1
        enums: { Kind: [a, b] }
        structs: { Size: { width: Int } }
        entities:
          Note: { attributes: { text: String, at: { type: Int, indexed: true }, kind: Kind?, size: Size? } }
          Animal: { attributes: { name: String } }
          Cat: { inherits: Animal, attributes: { lives: Int } }
          Dog: { inherits: Animal, attributes: { breed: String } }

        """

    private func schemas(_ before: String, _ after: String) throws -> (old: Schema, new: Schema) {
        let edited = before.isEmpty ? Self.base + "  " + after : Self.base.replacing(before, with: after)
        return (
            try Compiler.schema(Self.base),
            try Compiler.schema(edited.replacing("version: 1", with: "version: 2\nminVersion: 1"))
        )
    }

    private func obstacles(_ old: Schema, _ new: Schema) -> Set<SharingObstacle> {
        let diff = SchemaDiff(from: old, to: new)
        return Set(diff.changes.compactMap(diff.sharingObstacle))
    }

    private static let added: [(String, SharingObstacle?)] = [
        ("Int?", nil), ("{ type: Date?, default: now }", nil), ("{ type: Int, default: 3, indexed: true }", nil),
        ("{ type: Double, default: 0.5 }", nil), ("{ type: Decimal, default: 0.1 }", nil),
        ("{ type: Date, default: 2024-01-31 }", nil), ("{ type: String, default: \"it's\" }", nil),
        ("{ type: [Double], default: [0.1] }", nil), ("{ type: Kind, default: b }", nil),
        ("{ type: Size, default: { width: 1 } }", nil), ("{ type: [String], default: [\"\\0\"] }", nil),
        ("Int", .noConstantDefault), ("{ type: Date, default: now }", .noConstantDefault),
        ("{ type: UUID, default: random }", .noConstantDefault),
        ("{ type: Double, default: 0.1 }", .inexactDefault), ("{ type: Float, default: 0.1 }", .inexactDefault),
        ("{ type: Date, default: 2040-01-01 }", .inexactDefault),
        ("{ type: String, default: \"a\\0\" }", .inexactDefault),
        ("{ type: Date?, onUpdate: now }", .onUpdate), ("{ type: String?, ignoring: case }", .ignoring),
        ("{ type: Int?, unique: true }", .kindOfChange),
    ]

    @Test(arguments: added)
    func anAddedAttributeIsSharedIfAnOlderInsertGivesItAValidValue(type: String, obstacle: SharingObstacle?) throws {
        let (old, new) = try schemas("text: String", "text: String, extra: \(type)")
        #expect(obstacles(old, new) == Set([obstacle].compactMap { $0 }))
        #expect(old.canShare(storeOf: new) == (obstacle == nil))
        let store = try TestStore(new)
        let inserts = (try? store.connection.executeScript("INSERT INTO Note (text, at) VALUES ('', 1)")) != nil
        #expect(inserts == ![.noConstantDefault, .inexactDefault].contains(obstacle))
    }

    private static let edits: [(String, String, SharingObstacle?)] = [
        ("text: String", "text: { type: String, indexed: true }", nil), (", indexed: true", "", nil),
        ("text: String", "text: { type: String, swiftName: body }, seen: { type: Bool?, transient: true }", nil),
        ("name: String", "name: String, age: { type: Int, default: 0 }", nil),
        ("lives: Int", "lives: Int, age: Int?", nil),
        ("Kind: [a, b]", "Kind: [a, b], Mood: [glad]", nil),
        ("", "Log: { attributes: { at: { type: Date, onUpdate: now }, key: { type: String, unique: true } } }", nil),
        ("", "A: { relationships: { bs: [B] } }\n  B: { relationships: { a: A? } }\n  C: { inherits: B }", nil),
        ("lives: Int", "lives: Int, age: { type: Int, default: 0 }", .requiredInSubclass),
        ("lives: Int", "lives: Int, Breed: Int?", .siblingName),
        ("", "Bird: { inherits: Animal }", .subclassOfOldEntity),
        ("", "Log: { relationships: { note: Note? } }", .linkToOldEntity),
        ("", "Log: { relationships: { notes: [Note] } }", .linkToOldEntity),
        ("{ name: String } }", "{ name: String }, relationships: { log: Log? } }\n  Log: {}", .kindOfChange),
        ("[a, b]", "[a, b, c]", .kindOfChange), ("width: Int", "width: Int, height: Int?", .kindOfChange),
        ("text: String", "text: String?", .kindOfChange), ("lives: Int", "lives: Int64", .kindOfChange),
        ("text: String", "text: { type: String, maxLength: 9 }", .kindOfChange),
        ("text: String", "text: { type: String, default: a }", .kindOfChange),
        ("text: String", "text: { type: String, transient: true, default: a }", .kindOfChange),
        ("kind: Kind?", "kind: Kind?, sort: { type: Kind?, renamedFrom: kind }", .kindOfChange),
        ("kind: Kind?", "sort: { type: Kind?, renamedFrom: kind }", .kindOfChange),
        ("schema: Test", "schema: Other", .kindOfChange),
    ]

    @Test(arguments: edits) func otherChanges(before: String, after: String, obstacle: SharingObstacle?) throws {
        let (old, new) = try schemas(before, after)
        let found = obstacles(old, new)
        #expect(obstacle.map(found.contains) ?? found.isEmpty, "\(found)")
        #expect(old.canShare(storeOf: new) == (obstacle == nil))
    }

    @Test(
        arguments: [
            (nil, 0, true), (nil, 1, false), (2, 3, false), (3, 3, true), (5, 3, true), (6, 3, false), (4, nil, false),
        ] as [(Int?, Int?, Bool)])
    func onlyThePromisedVersionsShare(version: Int?, minVersion: Int?, shares: Bool) throws {
        var old = try Compiler.schema(Self.base)
        var new = old
        (old.version, new.version, new.minVersion) = (version, 5, minVersion)
        #expect(old.canShare(storeOf: new) == shares)
    }

    @Test func aNewIndexReachesAStoreOfTheSameVersion() throws {
        let (plain, indexed) = (
            try schemas("", "").new, try schemas("text: String", "text: { type: String, indexed: true }").new
        )
        let store = try TestStore(plain)
        try store.migrate(to: indexed)
        #expect(try StoreMetadata(store.connection).schema().fingerprint == indexed.fingerprint)
    }

    /// The judgement works on the schemas, and this holds it against the tables.
    @Test func whateverIsSharedKeepsTheOlderTablesAndTakesTheirInserts() {
        var shared = 0
        for seed in 0..<600 {
            let old = RandomSchema(seed: seed).schema
            var editor = RandomEditor(old, seed: seed)
            editor.edit(times: 1)
            var new = editor.schema
            (new.version, new.minVersion) = (9, 0)
            let (before, after) = (StoreLayout(old).tables, StoreLayout(new).tables)
            guard old.canShare(storeOf: new), before != after else { continue }
            shared += 1
            for table in before {
                let successor = after.first { $0.name == table.name }
                let (own, all) = (table.columns.map(\.definition.text), successor?.columns ?? [])
                #expect(Set(own).isSubset(of: all.map(\.definition.text)), "seed \(seed)")
                for column in all where !own.contains(column.definition.text) {
                    #expect(
                        column.references == nil && (!column.isRequired || column.defaultLiteral != nil), "seed \(seed)"
                    )
                }
                #expect(successor?.indexes.filter(\.isUnique) == table.indexes.filter(\.isUnique), "seed \(seed)")
            }
            for table in after where !before.contains(where: { $0.name == table.name }) {
                #expect(
                    Set(table.columns.compactMap(\.references)).isDisjoint(with: before.map(\.name)), "seed \(seed)")
            }
        }
        #expect(shared > 10)
    }

    @Test func theKeysSurviveJSONAndYAMLAndOnlyMinVersionIsInTheFingerprint() throws {
        let plain = try schema("Note: {}", types: "version: 2")
        let ported = try schema("Note: {}", types: "version: 2\nstores: [postgres, sqlite]")
        let shared = try schema("Note: {}", types: "version: 2\nminVersion: 1")
        #expect(ported.stores == [.sqlite, .postgres] && ported.fingerprint == plain.fingerprint && ported.format == 1)
        #expect(shared.minVersion == 1 && shared.fingerprint != plain.fingerprint && shared.format == 2)
        for schema in [ported, shared] {
            #expect(try Schema(json: schema.json(.recorded)) == schema && Compiler.schema(schema.yaml()) == schema)
        }
    }
}
