import SchemaCompiler
import SchemaEmit
import SchemaIR
import Testing

/// The schemas of a history share what their steps leave alone. None may come out otherwise for that.
struct LongHistoryTests {
    private static let others: String = "Other: { attributes: { kind: Kind, untouchedByAnyStep: String } }\n"
    private static let enumeration: String = "enums: { Kind: [a, b] }"

    /// Between them an attribute comes and goes, a default changes only in its bytes, and an enum becomes a struct.
    private func stages() throws -> [Schema] {
        let note = "Note: { attributes: { text: { type: String, default: \"\u{E9}\" } } }"
        return try [
            schema(
                Self.others + "Note: { attributes: { gone: Int } }\nOld: { attributes: { n: Int } }",
                types: Self.enumeration),
            schema(Self.others + note, types: Self.enumeration),
            schema(Self.others + note.replacing("\u{E9}", with: "e\u{301}"), types: Self.enumeration),
            schema(Self.others + note, types: "structs: { Kind: { n: Int } }"),
        ]
        .map { try Schema(json: $0.json(.recorded)) }
    }

    private func migrations() throws -> [Migration] {
        let stages = try stages()
        return [(0, 1), (1, 2), (2, 3), (0, 2)].enumerated().map {
            Migration(name: "m\($0)", from: stages[$1.0], to: stages[$1.1])
        }
    }

    private func expectSame(_ read: [Schema], as migrations: [Migration]) {
        let written = migrations.flatMap { [$0.from, $0.to] }
        #expect(read == written && read.map(\.fingerprint) == written.map(\.fingerprint))
    }

    @Test func anAppReadsTheMigrationsThatWereEmbedded() throws {
        let migrations = try migrations()
        var read: [Migration] = []
        for text in migrations.embeddedTexts { try read.append(Migration(json: JSON(parsing: text), after: read)) }
        expectSame(read.flatMap { [$0.from, $0.to] }, as: migrations)
    }

    @Test func whatNoStepTouchesIsEmbeddedOnce() throws {
        #expect(try migrations().embeddedTexts.joined().ranges(of: "untouchedByAnyStep").count == 1)
    }

    @Test func anEmbeddedMigrationStartsFromTheOneThatItNames() throws {
        let migrations = try migrations()
        let second = try JSON(parsing: migrations.embeddedTexts[1])
        #expect(try Migration(json: second, after: [migrations[0], migrations[2]]) == migrations[1])
        #expect(throws: MalformedJSON.self) { try Migration(json: second, after: [migrations[2]]) }
    }

    @Test func theFilesOfAFolderReadAsEachDoesAlone() throws {
        let migrations = try migrations()
        let sources = migrations.enumerated().map { number, migration in
            let blocks = [migration.from, migration.to].map { schema in
                schema.json(.recorded).text.replacing(/\{"name":"(Note|Old|Other)"/) { "\n   " + $0.output.0 }
            }
            return SourceFile(
                path: "\(number)-\(migration.name).migration.yaml",
                text: "from: |\n  \(blocks[0])\nto: |\n  \(blocks[1])\n")
        }
        let files = MigrationFolder(reading: sources, log: DiagnosticLog()).files
        expectSame(files.flatMap { [$0.from, $0.to] }, as: migrations)
    }

    @Test func sharedTextsAreThoseOfTheRecordedForm() throws {
        let texts = RecordedTexts()
        for stage in try stages() {
            #expect(Array(texts.text(of: stage).utf8) == Array(stage.json(.recorded).text.utf8))
        }
    }
}
