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
