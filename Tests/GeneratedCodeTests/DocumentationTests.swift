import Foundation
import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport
import Testing

@Suite(.serialized) struct DocumentationTests {
    @Test(arguments: DocumentPage.paths)
    func examplesCompile(path: String) async throws {
        let page = try DocumentPage(path)
        for yaml in page.invalidSchemas { #expect(throws: CompilationFailure.self) { try Compiler.schema(yaml) } }
        for example in page.examples {
            let compilation = Compiler.compile(
                example.yaml.map { [SourceFile(path: "\(path)+\(example.line)", text: $0)] } ?? [])
            if compilation.hasErrors { throw CompilationFailure(compilation.diagnostics) }
            guard let swift = example.swift else { continue }
            // An example may name a result and then not use it.
            try await ScratchProgram(
                ["Models.swift": swiftSource(for: compilation.histories), "Example.swift": swift], allowsWarnings: true
            ).typecheck()
        }
    }

    @Test func theReadmeShowsTheDiagramOfItsSchema() async throws {
        let folder = try TemporaryFolder()
        let yaml = try #require(try DocumentPage("README.md").examples.compactMap(\.yaml).first)
        let schema = try folder.write("Library.schema.yaml", yaml)
        let drawn = try await CommandResult(
            running: [Products.folder.appending(path: "schemagen").path, "diagram", schema], in: folder.url)
        let shown = try #require(try Repository.read("README.md").firstMatch(of: /(?s)```mermaid\n(.*?)```/)).1
        #expect(shown == drawn.output)
    }

    /// Each check above passes on a page where it finds nothing.
    @Test func everyKindOfExampleIsFound() throws {
        #expect(DocumentPage.paths.contains("README.md") && DocumentPage.paths.contains("docs/reference/language.md"))
        let pages = try DocumentPage.paths.map(DocumentPage.init)
        #expect(pages.contains { !$0.invalidSchemas.isEmpty })
        #expect(pages.flatMap(\.examples).contains { $0.yaml != nil && $0.swift != nil })
    }

    @Test func anExampleThatHasRottedIsCaught() async throws {
        let example = try #require(try DocumentPage("docs/reference/language.md").examples.first { $0.swift != nil })
        let schema = try Compiler.schema(try #require(example.yaml).replacing("publishedYear", with: "year"))
        let program = try ScratchProgram(
            ["Models.swift": swiftSource(for: [SchemaHistory(schema)]), "Example.swift": try #require(example.swift)],
            allowsWarnings: true)
        let failure = await #expect(throws: ScratchProgram.Failure.self) { try await program.typecheck() }
        #expect(failure?.description.contains("docs/reference/language.md:") == true)
    }
}
