import Foundation
import SchemaCompiler
import SchemaTestSupport
import Testing

/// Each fixture holds schema files, each under a `==> name` line, and then all that `check` prints for them.
/// The files under `unread/` only lie beside the others, and `style.txt` asks for the optional rules.
/// `UPDATE_FIXTURES=1 swift test --filter DiagnosticFixtureTests` rewrites what is expected.
@Suite struct DiagnosticFixtureTests {
    private static let fixtures = Repository.files(in: "Tests/SchemaCompilerTests/Fixtures", suffix: ".txt")
    private static let divider = "==> expected\n"

    @Test(arguments: fixtures)
    func printsWhatTheFixtureExpects(path: String) throws {
        let parts = try Repository.read(path).components(separatedBy: Self.divider)
        let files = parts[0].components(separatedBy: "==> ").dropFirst().map { section in
            let name = section.prefix { $0 != "\n" }
            return SourceFile(path: String(name), text: String(section.dropFirst(name.count + 1)))
        }
        let hidden = files.filter { $0.path.hasPrefix("unread/") }
        let compilation = Compiler.compile(files.filter { !$0.path.hasPrefix("unread/") }) {
            $0.path.hasPrefix("loose/") ? nil : "App"
        }
        let asked = path.hasSuffix("style.txt") ? compilation.optionalDiagnostics : []
        let printed = DiagnosticFormat.text.render(
            compilation.diagnostics + asked + hidden.compactMap(HiddenSchemaFiles.diagnostic))
        if ProcessInfo.processInfo.environment["UPDATE_FIXTURES"] != nil {
            try (parts[0] + Self.divider + printed).write(
                toFile: Repository.path(path), atomically: true, encoding: .utf8)
        } else {
            #expect(printed == parts.last)
        }
        #expect(compilation.histories.isEmpty == compilation.hasErrors)
    }

    @Test func everySchemaRuleHasAFixture() throws {
        let expected = try Self.fixtures.map(Repository.read).joined()
        let ids = try ruleIDs(in: "Sources/SchemaCompiler/Diagnostics")
        #expect(ids.count > 30)
        #expect(ids.filter { !expected.contains("[\($0)]\n") } == [])
    }

    @Test func theRulesPageListsExactlyTheRules() throws {
        let listed = try Repository.read("docs/reference/rules.md").matches(of: /\n\| `([a-z-]+)` \|/).map {
            String($0.1)
        }
        #expect(Set(listed).symmetricDifference(try ruleIDs(in: "Sources")).isEmpty)
    }

    private func ruleIDs(in folder: String) throws -> Set<String> {
        let sources = try Repository.files(in: folder, suffix: ".swift").map(Repository.read).filter {
            $0.contains("Rule(\"")
        }
        return Set(sources.joined().matches(of: /\sRule\("([a-z-]+)"/).map { String($0.1) })
    }
}
