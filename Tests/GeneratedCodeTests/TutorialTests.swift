import Foundation
import SchemaTestSupport
import Testing

/// Follows docs/tutorial.md in an empty folder. It needs no marks in the page, and goes by what a reader sees:
///
/// - A `swift` or `yaml` block is the file whose name ends the sentence before it. A `diff` block edits that file.
/// - An `sh` block is commands.
/// - A `text` block is lines that the last command prints. That command must fail if, and only if, they show an error.
struct TutorialTests {
    private struct Block {
        let language: Substring
        let lines: [String]
        let file: String?

        var text: String { lines.map { $0 + "\n" }.joined() }

        /// One side of a diff: the lines without the other side's sign.
        func side(without sign: Character) -> String {
            lines.filter { $0.first != sign }.map { $0.dropFirst() + "\n" }.joined()
        }
    }

    private func blocks() throws -> [Block] {
        let page = try Repository.read("docs/tutorial.md").replacing(/<!--.*-->\n/, with: "")
        return page.matches(of: /(?s)(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)\n```/).map {
            Block(language: $0.2, lines: $0.3.components(separatedBy: "\n"), file: $0.1.map(String.init))
        }
    }

    @Test func everyStepWorksAndPrintsWhatThePageShows() async throws {
        var terminal = try TutorialTerminal()
        var rest = try blocks()[...]
        while let block = rest.popFirst() {
            switch block.language {
            case "swift", "yaml":
                try terminal.write(block.text, to: try #require(block.file))
            case "diff":
                let file = try #require(block.file)
                let parts = try terminal.read(file).components(separatedBy: block.side(without: "+"))
                try #require(parts.count == 2, "This does not apply:\n\(block.text)to:\n\(parts.joined())")
                try terminal.write(parts.joined(separator: block.side(without: "-")), to: file)
            case "sh":
                let shown = rest.first?.language == "text" ? rest.removeFirst().lines : []
                for command in block.lines.dropLast() { try await run(command, in: &terminal, showing: []) }
                try await run(try #require(block.lines.last), in: &terminal, showing: shown)
            default:
                Issue.record("No step uses this block:\n\(block.text)")
            }
        }
        #expect(try !terminal.read("Sources/Shelf/Migrations/Library/2.0.release.yaml").isEmpty)
    }

    /// The stand-in for SwiftPM does not read the manifest.
    @Test func theManifestAndTheAliasNameWhatThePackageHas() throws {
        let (page, manifest) = try (Repository.read("docs/tutorial.md"), Repository.read("Package.swift"))
        let products = page.matches(of: /name: "(\w+)", package: "schemagen"/).map(\.1)
        #expect(products.count == 2)
        for product in products { #expect(manifest.contains("(name: \"\(product)\", targets:")) }
        let verb = try #require(page.firstMatch(of: /alias schemagen='.* (\S+)'/)).1
        #expect(manifest.contains("verb: \"\(verb)\""))
    }

    private func run(_ command: String, in terminal: inout TutorialTerminal, showing shown: [String]) async throws {
        let result = try await terminal.run(command)
        let transcript: Comment = "$ \(command)\n\(result.output)"
        try #require((result.status != 0) == shown.contains { $0.contains("error:") }, transcript)
        // A build prints whole paths, and lines of its own.
        var printed = result.output.components(separatedBy: "\n")[...]
        for line in shown {
            printed = printed.drop { !$0.hasSuffix(line) }
            #expect(printed.popFirst() != nil, "It does not print '\(line)':\n\(transcript)")
        }
    }
}
