import SchemaCompiler
import SchemaTestSupport
import Testing

@testable import SchemaCLI

extension Command {
    static let entities = Command(
        name: "entities", operands: ["[SCHEMA]"], summary: "List a schema's entities"
    ) { arguments, console in
        for schema in try Compilation.load(schema: arguments.operands.first).schemas {
            for entity in schema.entities { console.print(entity.name) }
        }
        return .success
    }
}

/// The command above is the example in docs/development/extending.md. It needs the tool's internals, which the other
/// examples of the manual are compiled without.
@Suite struct ExampleCommandTests {
    @Test func theManualShowsThisCode() throws {
        let page = try Repository.read("docs/development/extending.md")
        let example = try #require(page.firstMatch(of: /(?s)```swift\n(.+?)```/)).1
        #expect(try Repository.read("Tests/SchemaCLITests/ExampleCommandTests.swift").contains(example))
    }

    @Test func itListsTheEntities() throws {
        let folder = try TemporaryFolder()
        let path = try folder.write(
            "S.schema.yaml", "schema: S\nentities: { A: { attributes: { x: Int } }, B: { attributes: { y: Int } } }")
        var output = ""
        let console = Console(writeOutput: { output += $0 }, writeError: { Issue.record("\($0)") })
        #expect(try Command.entities.run([path], console: console) == .success)
        #expect(output == "A\nB\n")
    }
}
