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
            With neither --from nor --since, OLD is each 'against' of schemagen.yaml.
            \(Revision.help)
            """,
        options: [
            .projectSchema,
            Option(name: "--from", value: "OLD", isRepeatable: true, help: "Another schema that stores may have"),
            Option(
                name: "--since", value: "OLD", isRepeatable: true,
                help: "The same, and skip the migrations that OLD has"),
            .noAgainst, .namespace,
            Option(
                name: "--postgres", value: "URL", help: "Migrate on this server too, in scratch namespaces, and compare"
            ),
            .rows, .seed,
            .choice("--format", of: DiagnosticFormat.self, help: "How to print the result (default: text)"),
        ], serverRoles: ["--from", "--since", "--postgres"]
    ) { arguments, console in
        let format: DiagnosticFormat = try arguments.choice("--format") ?? .text
        let (rows, seed): (Int, UInt64) = (try arguments.rows() ?? 20, try arguments.integer("--seed") ?? 1)
        var report = VerificationReport()
        let workspace = Workspace(servers: arguments.servers)
        let rehearsal: (any ServerRehearsal)? = try arguments.value("--postgres").map { argument in
            guard let server = arguments.servers[argument] else {
                throw UsageError("--postgres takes a postgres:// URL or env:NAME")
            }
            return try server.support.rehearsal(at: server.location)
        }
        do {
            let given: [String] = try workspace.schemas(of: arguments)
            let since: [String] = arguments.values("--since")
            let from: [String] =
                ["--from", "--since", "--no-against"].contains(where: arguments.flag)
                ? arguments.values("--from") : try workspace.against(for: given)
            let run = try GateRun(given, against: since + from, in: workspace)
            let compilation: Compilation = try run.compile(target: \.path)
            guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
            let bases: [[String: Revision]] = try run.olds.map { argument in
                let base: Base = try run.base(argument, of: compilation)
                for note in try base.notes(on: compilation.schemas) { console.printError(note) }
                return try base.counterparts(of: compilation.schemas)
            }
            for var gate in compilation.gates(log: DiagnosticLog()) {
                let name: String = gate.history.schema.name
                gate.log = DiagnosticLog()
                let verification = try Verification(
                    of: gate, from: bases.dropFirst(since.count).compactMap { $0[name] },
                    since: bases.prefix(since.count).compactMap { $0[name] }, rows: rows, seed: seed, on: rehearsal)
                report.parts.append((name, verification))
            }
        } catch let failure as CompilationFailure {
            report.parts = [("", Verification(failedWith: workspace.findings(of: failure)))]
        }
        report.print(as: format, on: console)
        return report.hasFailed ? .findings : .success
    }
}
