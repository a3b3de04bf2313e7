import SchemaCLI
import SchemaTestSupport
import Testing

extension GitProject {
    /// Writes `App.schema.yaml`.
    func write(_ types: String = "", entities: String) throws {
        let indented = entities.split(separator: "\n").map { "  \($0)\n" }.joined()
        try folder.write("App.schema.yaml", "schema: App\n\(types.isEmpty ? "" : types + "\n")entities:\n\(indented)")
    }

    /// Runs the tool, and gives all that it printed. In both, `@` stands for the project's folder.
    @discardableResult
    func run(_ line: String, status: Int32 = 0, at location: SourceLocation = #_sourceLocation) -> String {
        let result = CommandLineTool.capture(
            line.split(separator: " ").map { String($0.replacing("@", with: folder.url.path)) })
        let text = (result.output + result.errors).replacing(folder.url.path, with: "@")
        #expect(result.status == status, "\(line)\n\(text)", sourceLocation: location)
        return text
    }

    /// Runs the command that a finding gives as its fix.
    func runFix(in findings: String, naming name: String = "NAME") throws {
        run(
            try String(#require(findings.firstMatch(of: /fix: .*schemagen (migration add .*)/)).1).replacing(
                "NAME", with: name
            ).replacing("'", with: ""))
    }

    /// Accepts every loss that a migration marks.
    func accept(_ file: String) throws {
        try folder.write(file, folder.read(file).replacing("- TODO ", with: "- "))
    }
}
