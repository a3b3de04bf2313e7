import SchemaCompiler
import SchemaGeneration

extension Command {
    static let generate: Command = Command(
        name: "generate", operands: ["[SCHEMA...]"], summary: "Write the Swift models of a target's schemas",
        details: """
            All the schemas go into one file, DIR/\(Generation.fileName). It is left as it was if a schema has an error,
            and is not touched if it is up to date.
            """,
        options: [
            Option(name: "--output", short: "-o", value: "DIR", isRequired: true, help: "The folder to write to"),
            Option(name: "--check", help: "Write nothing, and fail if DIR is out of date"),
        ]
    ) { arguments, console in
        let workspace = Workspace()
        let generation = try Generation(
            of: workspace.schemas(arguments.operands), rules: workspace.project()?.rules ?? RuleLevels())
        console.report(generation.diagnostics)
        guard let source = generation.source else { return .findings }
        let file: OutputFile = OutputFile(Generation.fileName, in: try arguments.required("--output"))
        if !arguments.flag("--check") {
            try file.write(source)
        } else if !file.holds(source) {
            throw Refusal(
                "\(file.path) is \(file.exists ? "out of date" : "missing"); run this command without --check")
        }
        return .success
    }
}
