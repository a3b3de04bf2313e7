import Foundation
import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport
import Testing

/// Type-checks the Swift blocks in the runtime's `///` comments, against the first schema of the language reference.
///
/// Each block has a scope of its own, and may use the names in `given` without declaring them.
struct DocumentCommentTests {
    private static let given = """
        import PostgresSupport
        import UndoSupport
        var url: URL { fatalError() }
        var oldStoreURL: URL { fatalError() }
        var container: ModelContainer { fatalError() }
        var context: ModelContext { fatalError() }
        var author: Author { fatalError() }
        var book: Book { fatalError() }
        """

    /// The Swift blocks in a file's doc comments, each with the number of its first line.
    private func blocks(in source: String) -> [(line: Int, code: [String])] {
        var lines = Array(
            source.components(separatedBy: "\n").map { $0.wholeMatch(of: /\s*\/\/\/ ?(.*)/).map { String($0.1) } }
                .enumerated())[...]
        var blocks: [(line: Int, code: [String])] = []
        while let (offset, line) = lines.popFirst() {
            guard line == "```swift" else { continue }
            blocks.append((offset + 2, lines.prefix { $0.element != "```" }.compactMap(\.element)))
        }
        return blocks
    }

    @Test func examplesInDocCommentsCompile() async throws {
        var example = DocumentPage.Example(line: 1, declarations: [Self.given])
        var count = 0
        for path in ["RuntimeSupport", "UndoSupport", "CoreDataImport", "PostgresSupport"].flatMap({
            Repository.files(in: "Sources/\($0)", suffix: ".swift")
        }) {
            for block in blocks(in: try Repository.read(path)) {
                example.add(block.code, from: path, at: block.line, isScoped: true)
                count += 1
            }
        }
        #expect(count >= 40)
        let yaml = try #require(try DocumentPage("docs/reference/language.md").examples.compactMap(\.yaml).first)
        let models = swiftSource(for: [SchemaHistory(try Compiler.schema(yaml))])
        try await ScratchProgram(
            ["Models.swift": models, "Example.swift": try #require(example.swift)], allowsWarnings: true
        ).typecheck()
    }

    @Test func aBlockKeepsItsIndentationAndItsLine() {
        let source = """
                /// Saves.
                ///
                /// ```swift
                /// if isReady {
                ///     try context.save()
                /// }
                /// ```
                ///
                /// ```text
                /// no Swift
                /// ```
                func save() {}
            """
        #expect(blocks(in: source).map(\.line) == [4])
        #expect(blocks(in: source).map(\.code) == [["if isReady {", "    try context.save()", "}"]])
    }
}
