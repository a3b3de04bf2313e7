import SchemaCompiler
import SchemaEmit

extension Command {
    /// The plugin declares this name as its output, so it cannot depend on what the schemas hold.
    private static let generatedFileName: String = "Schemas.generated.swift"

    static let generate: Command = Command(
        name: "generate", operands: ["SCHEMA..."], summary: "Write the Swift models of a target's schemas",
        details: """
            All the schemas go into one file, DIR/\(generatedFileName). It is left as it was if a schema has an error,
            and is not touched if it is up to date.
            """,
        options: [
            Option(name: "--output", short: "-o", value: "DIR", isRequired: true, help: "The folder to write to"),
            Option(name: "--check", help: "Write nothing, and fail if DIR is out of date"),
        ]
    ) { arguments, console in
        let compilation: Compilation = try Compilation.gated(arguments.operands, isBuild: true)
        let diagnostics: [Diagnostic] = try compilation.diagnostics + compilation.gateDiagnostics(isBuild: true)
        console.report(diagnostics)
        guard !diagnostics.contains(where: \.isError) else { return .findings }
        let source: String = swiftSource(for: compilation.histories)
        let file: OutputFile = OutputFile(generatedFileName, in: try arguments.required("--output"))
        if !arguments.flag("--check") {
            try file.write(source)
        } else if !file.holds(source) {
            throw Refusal(
                "\(file.path) is \(file.exists ? "out of date" : "missing"); run this command without --check")
        }
        return .success
    }
}
