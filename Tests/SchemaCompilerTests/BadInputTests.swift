import Foundation
import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import SchemaWriting
import Testing

@Suite struct BadInputTests {
    private func findings(_ text: String) -> [String] {
        Compiler.compile([SourceFile(path: "s.yaml", text: text)]).diagnostics.map(\.rule.id)
    }

    private func lines(_ count: Int, _ line: (Int) -> String) -> String { (0..<count).map { line($0) + "\n" }.joined() }

    @Test func refusesInputPastEachLimit() {
        let aliases = lines(10) { "x-\($0 + 1): &a\($0 + 1) [\(String(repeating: "*a\($0),", count: 10))]" }
        let defaults = lines(40) { "  S\($0): { a: &f\($0) { type: S\($0 + 1), default: {} }, b: *f\($0) }" }
        let inputs = [
            "nesting": "schema: " + String(repeating: "[", count: 40_000),
            "nesting by alias": "x-0: &a0 x\n" + lines(100) { "x-\($0 + 1): &a\($0 + 1) [*a\($0)]" },
            "aliases": "x-0: &a0 x\n" + aliases,
            "size": String(repeating: " ", count: Limits.fileSize + 1),
            "ancestors": "schema: S\nentities:\n  E0:\n" + lines(200) { "  E\($0 + 1): { inherits: E\($0) }" },
            "columns": "schema: S\nentities:\n  E:\n"
                + lines(1989) { "  E\($0): { inherits: E, attributes: { a\($0): Int } }" },
            "attributes": "schema: S\nentities:\n  E:\n    attributes:\n" + lines(1025) { "      a\($0): Int" },
            "to-manys": "schema: S\nentities:\n  F:\n  E:\n    relationships:\n" + lines(1025) { "      a\($0): [F]" },
            "attributes and columns": "schema: S\nentities:\n  E:\n    attributes:\n"
                + lines(2000) { "      a\($0): Int" },
            "fields": "schema: S\nstructs:\n  T:\n" + lines(1025) { "    a\($0): Int" },
            "defaults": "schema: S\nstructs:\n" + defaults + "  S40: { a: Int? }",
        ]
        for (name, text) in inputs { #expect(findings(text) == ["limit-exceeded"], "\(name)") }
    }

    @Test func acceptsAChainOfFiveThousandEntities() {
        let chain = lines(5000) { "  E\($0): { relationships: { next: E\($0 + 1) } }" }
        #expect(findings("schema: S\nentities:\n" + chain + "  E5000:") == [])
        #expect(
            findings("schema: S\nentities:\n" + chain + "  E5000: { relationships: { next: E0 } }") == [
                "required-cycle"
            ])
    }

    @Test func locatesBytesThatAreNotText() {
        let file = SourceFile(path: "s.yaml", bytes: Array("schema: S\n# caf".utf8) + [0xE9, 0x20, 0x20, 0x0A])
        #expect(Compiler.compile([file]).diagnostics.map { "\($0.position.line) \($0.rule.id)" } == ["2 yaml-syntax"])
        #expect(findings("") == ["missing-key"])
    }

    @Test func printersKeepTheAuthorsTextInItsPlace() throws {
        let file = SourceFile(path: "a,b:c.yaml", text: "schema: S\n\"x\\n::error::100%\\e[2J\": 1")
        let diagnostics = Compiler.compile([file]).diagnostics
        let annotation = DiagnosticFormat.github.render(diagnostics)
        #expect(
            annotation.hasPrefix(
                "::error file=a%2Cb%3Ac.yaml,line=2,col=1,title=unknown-key::unknown key 'x\\n::error::100%25"))
        #expect(annotation.count(where: \.isNewline) == 1)
        #expect(!DiagnosticFormat.text.render(diagnostics).contains("\u{1B}"))
        let finding = try JSON(parsing: DiagnosticFormat.json.render(diagnostics))["diagnostics"]?.elements?.first
        #expect(finding?["message"]?.string == diagnostics[0].message)
    }

    /// `SCHEMAGEN_MUTATIONS=100000` runs it for longer.
    @Test func aMutatedSchemaIsRefusedAtAPlaceOrIsSound() throws {
        let count = ProcessInfo.processInfo.environment["SCHEMAGEN_MUTATIONS"].flatMap { Int($0) } ?? 1500
        let samples = (0..<30).map { Array(RandomSchema(seed: $0).schema.yaml().utf8) }
        var accepted = 0
        for seed in 0..<count {
            var random = SeededGenerator(seed: seed)
            var bytes = random.pick(samples)
            for _ in 0..<random.number(in: 1...3) where !bytes.isEmpty { mutate(&bytes, &random) }
            let file = SourceFile(path: "s.yaml", bytes: bytes)
            let compilation = Compiler.compile([file])
            for diagnostic in compilation.diagnostics {
                #expect(diagnostic.position.line >= 1 && diagnostic.position.line <= bytes.count + 1, "seed \(seed)")
                #expect(!diagnostic.fix.isEmpty, "seed \(seed)")
            }
            guard let schema = compilation.schemas.first else {
                #expect(DiagnosticFormat.text.render(compilation.diagnostics).contains(": error: "), "seed \(seed)")
                continue
            }
            accepted += 1
            #expect(try Schema(json: schema.json(.full)) == schema, "seed \(seed)")
            #expect(try Compiler.schema(schema.yaml()) == schema, "seed \(seed)")
        }
        #expect(accepted > count / 50 && accepted < count / 2)
    }

    private func mutate(_ bytes: inout [UInt8], _ random: inout SeededGenerator) {
        let marks = [
            "[", "]", "{", "}", ":", ": ", ",", "?", "\"", "'", "&a ", "*a", "<<: ", "!", "#", "- ", "\t", "\n", "\r",
            "---\n", "|", "\u{2028}",
        ]
        let at = random.number(in: 0...bytes.count - 1)
        let end = min(bytes.count, at + random.number(in: 1...12))
        var lines = bytes.split(separator: 0x0A, omittingEmptySubsequences: false)
        switch random.number(in: 0...7) {
        case 0: bytes[at] = UInt8(random.number(in: 0...255))
        case 1: bytes.removeSubrange(at..<end)
        case 2: bytes.insert(contentsOf: random.pick(marks).utf8, at: at)
        case 3: bytes.removeLast(bytes.count - at)
        case 4:
            lines.swapAt(at % lines.count, random.number(in: 0...lines.count - 1))
            bytes = Array(lines.joined(separator: [0x0A]))
        case 5:
            lines.remove(at: at % lines.count)
            bytes = Array(lines.joined(separator: [0x0A]))
        default:
            // One word in place of another keeps the YAML whole, and so reaches the rules.
            let words = bytes.split { $0 < 0x41 || $0 == 0x5B || $0 == 0x5D || $0 == 0x7B || $0 == 0x7D }
            guard !words.isEmpty else { return }
            let old = random.pick(words)
            bytes.replaceSubrange(
                old.indices,
                with: random.chance(80) ? Array(random.pick(words)) : Array(random.pick(["[]", "{}", "~", ""]).utf8))
        }
    }
}
