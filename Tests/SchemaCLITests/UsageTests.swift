import SchemaTestSupport
import Testing

@testable import SchemaCLI

@Suite struct UsageTests {
    @Test func everyCommandHasHelpAndIsInTheManual() throws {
        let usages = try Repository.read("docs/reference/cli.md").split(separator: "\n").filter {
            $0.hasPrefix("schemagen ") || $0.hasPrefix("schemagen-postgres ")
        }
        for command in CommandLineTool.commands {
            let help = CommandLineTool.capture(command.words + ["--help"])
            let (program, usage) = (
                command.needsPostgres ? "schemagen-postgres" : "schemagen", command.usage(in: .plain)
            )
            #expect(help.status == 0 && help.output.hasPrefix("usage: \(program) \(command.name) "))
            #expect(CommandLineTool.capture(["--help"]).output.contains(command.summary) != command.needsPostgres)
            #expect(usages.contains(usage[...]), "docs/reference/cli.md lacks the line: \(usage)")
        }
        #expect(CommandLineTool.capture(["--version"]) == (0, "1.0.0\n", ""))
    }

    @Test(arguments: [
        ("", "usage: schemagen COMMAND"), ("chek", "did you mean 'check'?"),
        ("check", "missing SCHEMA, and there is no schemagen.yaml"),
        ("check a --strct", "did you mean '--strict'?"), ("check a --format", "--format needs a value"),
        ("check a --format xml", "takes text, json, github or sarif"), ("diff", "missing OLD"),
        ("release 1", "missing --schema SCHEMA"), ("check a --strict --no-strict", "not both"),
        ("check a --rule nameing=off", "did you mean 'naming'?"), ("check a --rule naming", "takes naming=off"),
        ("check 0001-a.migration.yaml", "give the schema"),
        ("check ios/schemagen.yaml", "give it as '--project ios/schemagen.yaml'"),
        ("check a --strict=1", "takes no value"),
        ("generate a", "missing -o DIR"), ("generate a -o --check", "-o needs a value"),
        ("generate a -o x -o y", "given twice"), ("ir a b", "unexpected argument 'b'"),
        ("ir -- --help", "cannot read --help"),
    ])
    func badUsageExitsWithTwo(line: String, message: String) {
        let result = CommandLineTool.capture(line.split(separator: " ").map(String.init))
        #expect(result.status == 2 && result.output.isEmpty)
        #expect(result.errors.contains(message))
    }

    @Test(arguments: [
        (true, [:], true), (false, [:], false), (true, ["NO_COLOR": "1"], false), (true, ["TERM": "dumb"], false),
    ])
    func colorIsOnlyForATerminalThatWantsIt(isTerminal: Bool, environment: [String: String], isColored: Bool) throws {
        let folder = try TemporaryFolder()
        var errors = ""
        let console = Console(
            isTerminal: isTerminal, environment: { environment[$0] }, writeOutput: { _ in },
            writeError: { errors += $0 })
        #expect(CommandLineTool.run(["check", try folder.write("s.schema.yaml", "[")], console: console) == .findings)
        #expect(errors.contains("\u{1B}[") == isColored)
    }

    @Test func outputThatCannotBeWrittenIsAFailure() {
        let console = Console(writeOutput: { _ in throw Refusal("the disk is full") }, writeError: { _ in })
        #expect(CommandLineTool.run(["--version"], console: console) == .failure)
    }
}
