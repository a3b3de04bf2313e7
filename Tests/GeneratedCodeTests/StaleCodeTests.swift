import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport
import Testing

/// Generated code of another release fails to compile, with one error that says what to do.
@Suite struct StaleCodeTests {
    private static let app = "func title() -> String { Note(text: \"a\").text }"

    private func errors(_ models: String, flags: [String] = []) async throws -> [Substring] {
        let program = try ScratchProgram(
            ["Models.swift": models, "App.swift": Self.app], flags: flags + ["-diagnostic-style", "llvm"])
        let failure = try await #require(throws: ScratchProgram.Failure.self) { try await program.typecheck() }
        return failure.description.split(separator: "\n").filter { $0.contains("error:") }
    }

    @Test(arguments: ["", #"placeholderAttributes: [("Note", "tags", [Swift.String].self)],"#])
    func theCodeOfTheFirstReleaseIsRefused(placeholders: String) async throws {
        let errors = try await errors(
            """
            @_spi(V1) public import RuntimeSupport

            nonisolated enum NotesSchema: RuntimeSupport.PersistentSchema {
                static var _definition: RuntimeSupport.SchemaDefinition {
                    .init(fingerprint: "0", migrations: [:], \(placeholders) mapping: { _NotesSchemaMapping })
                }
            }

            @usableFromInline typealias _NotesSchemaImport = RuntimeSupport.PersistentObject

            nonisolated final class Note: RuntimeSupport.PersistentObject, Swift.Identifiable {
                typealias ID = RuntimeSupport.ModelID

                final var text: Swift.String {
                    get { self[_string: 1] }
                    set { self[_string: 1] = newValue }
                }
                final var links: RuntimeSupport.ToMany<Note> { self[_toMany: 0] }
                final var pages: RuntimeSupport.OrderedToMany<Note> { self[_ordered: 2] }
                final var views: Swift.Int { self[_integer: 3] }
                final var stars: Swift.Int? { self[_integerOrNil: 4] }
                final var weight: Swift.Double { self[_real: 5] }
                final var price: Swift.Double? { self[_realOrNil: 6] }

                init(text: Swift.String) {
                    super.init(_backing: _NotesSchemaMapping.new(0))
                    self.text = text
                }

                required init(_backing: RuntimeSupport.ObjectBacking) { super.init(_backing: _backing) }
            }

            nonisolated extension RuntimeSupport.Fields where Model: Note {
                var text: RuntimeSupport.Field<Swift.String> { _field(1) }
                var links: RuntimeSupport.ToManyField<Note> { _toMany(0) }
            }

            private nonisolated let _NotesSchemaMapping: RuntimeSupport.SchemaMapping = .init(
                "{}", models: [Note.self], types: ["Note.tags": [Swift.String].self])
            """)
        #expect(errors.count == 1 && errors[0].contains("Run 'schemagen generate' again"), "\(errors)")
    }

    @Test func todaysCodeIsRefusedByARuntimeThatRetiresItWhateverElseHasChanged() async throws {
        let schema = try Compiler.schema("schema: Notes\nentities: { Note: { attributes: { text: String } } }")
        let later = try TemporaryFolder()
        try later.write("module.modulemap", "module SchemagenRetiresGeneration2 {}")
        // To the compiler, this is a runtime that has none of the names that the code uses.
        let models = swiftSource(for: [SchemaHistory(schema)]).replacing("RuntimeSupport.", with: "RuntimeSupport.Gone")
        let errors = try await errors(models, flags: ["-I", later.url.path])
        #expect(errors.count == 1 && errors[0].contains("Run_schemagen_generate_again"), "\(errors)")
    }
}
