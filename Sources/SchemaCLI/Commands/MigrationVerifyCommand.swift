import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaTools

extension Command {
    static let migrationVerify: Command = Command(
        name: "migration verify", operands: [],
        summary: "Prove on generated rows that old stores reach the current schema",
        details: """
            It fills stores at each recorded schema, each recorded release and each OLD, with rows that break each
            conditional change too, and migrates them. The tables must then be those of a new store, and every value, link
            and position that no decision touched must be unchanged. It also runs the migrations' own tests.
            \(Revision.help)
            """,
        options: [
            .schema,
            Option(name: "--from", value: "OLD", isRepeatable: true, help: "Another schema that stores may have"),
            Option(
                name: "--since", value: "OLD", isRepeatable: true,
                help: "The same, and skip the migrations that OLD has"),
            .rows, .seed,
            .choice("--format", of: DiagnosticFormat.self, help: "How to print the result (default: text)"),
        ]
    ) { arguments, console in
        let format: DiagnosticFormat = try arguments.choice("--format") ?? .text
        let compilation: Compilation = try Compilation.gated(
            [arguments.required("--schema")], against: arguments.values("--since") + arguments.values("--from"),
            target: \.path)
        guard !compilation.hasErrors else {
            let report = VerificationReport(verification: Verification(failedWith: compilation.diagnostics), schema: "")
            report.print(as: format, on: console)
            return .findings
        }
        let gate: Gate = try compilation.onlyGate()
        let verification = try Verification(
            of: gate, from: arguments.values("--from").map(gate.revision),
            since: arguments.values("--since").map(gate.revision),
            rows: arguments.rows() ?? 20, seed: arguments.integer("--seed") ?? 1)
        VerificationReport(verification: verification, schema: gate.history.schema.name).print(as: format, on: console)
        return verification.hasFailed ? .findings : .success
    }
}
