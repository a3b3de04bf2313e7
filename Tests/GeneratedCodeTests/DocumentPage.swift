import Foundation
import SchemaTestSupport

/// The examples on a page of the manual.
///
/// A YAML block with a top-level `schema:` is a schema. The Swift blocks after it are compiled against its models, joined
/// as the body of one function, with their type declarations moved to file scope. Comments in the Markdown adjust that:
///
/// - `<!-- example: skip -->` before a block leaves it out.
/// - `<!-- example: scope -->` before a Swift block gives it a scope of its own.
/// - `<!-- example: invalid -->` before a schema says that `check` must refuse it.
/// - `<!-- example: given CODE -->` is a line of Swift that the page does not show.
/// - `<!-- example: schema PATH -->` is a schema that it does not show: a file, or the first on another page.
struct DocumentPage {
    struct Example {
        let line: Int
        var yaml: String?
        var declarations: [String] = []
        var statements: [String] = []

        var swift: String? {
            guard !declarations.isEmpty || !statements.isEmpty else { return nil }
            let lines =
                ["import Foundation", "import RuntimeSupport"] + declarations + [
                    "@MainActor func example() async throws {"
                ]
            return (lines + statements + ["}"]).joined(separator: "\n")
        }

        /// Adds a block of Swift that starts at a line of a file. With `isScoped`, its names are its own.
        mutating func add(_ block: [String], from path: String, at firstLine: Int, isScoped: Bool = false) {
            if isScoped { statements.append("do {") }
            var isDeclaration = false
            for (offset, line) in block.enumerated() {
                if line.first?.isLetter == true || line.hasPrefix("@") || line.hasPrefix("_") {
                    isDeclaration = line.starts(
                        with: /@|(import|nonisolated|extension|struct|final class|class|actor|enum|protocol)\ /)
                }
                // So that the compiler's errors name the file and its line.
                let located = "#sourceLocation(file: \"\(path)\", line: \(firstLine + offset))\n" + line
                let isStart = offset == 0 || line.first?.isLetter == true && !block[offset - 1].hasPrefix("@")
                if isDeclaration {
                    declarations.append(isStart ? located : line)
                } else {
                    statements.append(isStart ? located : line)
                }
            }
            if isScoped { statements.append("}") }
        }
    }

    /// Every Markdown file of the manual, and those at the root of the repository.
    static let paths =
        Repository.files(in: "docs", suffix: ".md")
        + ((try? FileManager.default.contentsOfDirectory(atPath: Repository.root.path)) ?? []).filter {
            $0.hasSuffix(".md")
        }.sorted()

    private(set) var examples = [Example(line: 1)]
    /// Schemas that are there to show an error.
    private(set) var invalidSchemas: [String] = []
    private let path: String

    init(_ path: String) throws {
        self.path = path
        var lines = Array(try Repository.read(path).components(separatedBy: "\n").enumerated())[...]
        var mark = ""
        while let (offset, line) = lines.popFirst() {
            if line.hasPrefix("```") {
                let block = lines.prefix { $0.element != "```" }.map(\.element)
                lines = lines.dropFirst(block.count + 1)
                if mark != "skip" { add(block, language: line.dropFirst(3), at: offset + 2, mark: mark) }
                mark = ""
            } else if let directive = line.wholeMatch(of: /<!-- example: (\w+) ?(.*?) -->/) {
                let argument = String(directive.2)
                switch directive.1 {
                case "given": examples[examples.count - 1].add([argument], from: path, at: offset + 1)
                case "schema":
                    let yaml =
                        argument.hasSuffix(".md")
                        ? try DocumentPage(argument).examples.compactMap(\.yaml).first : try Repository.read(argument)
                    examples.append(Example(line: offset + 1, yaml: yaml))
                default: mark = String(directive.1)
                }
            }
        }
    }

    private mutating func add(_ block: [String], language: Substring, at line: Int, mark: String) {
        if language == "swift" {
            examples[examples.count - 1].add(block, from: path, at: line, isScoped: mark == "scope")
        } else if language == "yaml", mark == "invalid" {
            invalidSchemas.append(block.joined(separator: "\n"))
        } else if language == "yaml", block.contains(where: { $0.hasPrefix("schema:") }) {
            examples.append(Example(line: line, yaml: block.joined(separator: "\n")))
        }
    }
}
