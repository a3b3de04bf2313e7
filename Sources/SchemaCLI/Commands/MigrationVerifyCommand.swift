import SchemaCompiler
import SchemaIR
import SchemaTools

extension Command {
    static let migrationVerify: Command = Command(
        name: "migration verify", operands: [],
        summary: "Prove on generated rows that old stores reach the current schema",
        details: """
            It fills a store at each recorded schema and each OLD, and migrates it. The tables must then be those of a new
            store, and every value, link and position that no decision touched must be unchanged.
            \(Revision.help)
            """,
        options: [
            .schema,
            Option(name: "--from", value: "OLD", isRepeatable: true, help: "Another schema that stores may have"),
            .rows, .seed,
        ]
    ) { arguments, console in
        let history: SchemaHistory = try Compilation.load(arguments.required("--schema")).onlyHistory()
        var verifier: MigrationVerifier = MigrationVerifier(history)
        verifier.rows = try arguments.rows() ?? verifier.rows
        verifier.seed = try arguments.integer("--seed") ?? verifier.seed
        let given: [MigrationVerifier.Start] = try arguments.values("--from").map { argument in
            let old: Revision = try Revision.load(argument).counterpart(of: history.schema, in: argument)
            return MigrationVerifier.Start(argument, schema: old.schema, applied: old.applied(in: history))
        }
        let starts: [MigrationVerifier.Start] = verifier.recordedStarts + given
        if starts.isEmpty {
            console.print("Nothing to verify: \(history.schema.name) has no migration, and no --from is given.")
        }
        var hasFailed: Bool = false
        for start in starts {
            let outcome: MigrationVerifier.Outcome = try verifier.verify(from: start)
            hasFailed = hasFailed || !outcome.failures.isEmpty
            let proof: String =
                outcome.objects > 0 ? "ok, on \(counted(outcome.objects, "object"))" : "ok, but only on an empty store"
            console.print("\(start.label): \(outcome.failures.isEmpty ? proof : "FAILED")")
            for failure in outcome.failures { console.print("    " + failure.printable) }
            for change in outcome.conditional {
                console.print("    depends on real rows: \(change.summary) [\(change.id)]".printable)
            }
        }
        return hasFailed ? .findings : .success
    }
}
