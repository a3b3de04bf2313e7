import SchemaCompiler
import SchemaGate
import SchemaGeneration
import SchemaIR
import SchemaTools

extension Command {
    static let release: Command = Command(
        name: "release", operands: ["NAME"], summary: "Record the schema and the migrations that a release ships with",
        details: """
            It writes Migrations/<Schema>/NAME.release.yaml, if 'migration verify' passes for what is new since the last
            release. From then on 'check', 'migration verify' and the build hold the schema against it. Apps do not embed it.
            \(Revision.help)
            """,
        options: [
            .projectSchema,
            Option(name: "--from", value: "OLD", help: "Record a release that has shipped already, as OLD has it"),
            .namespace,
        ], serverRoles: ["--from"]
    ) { arguments, console in
        let name: String = arguments.operands[0]
        guard ReleaseRecord.isName(name) else {
            throw UsageError(
                "\(name.quotedForMessage) cannot name a release; use letters, digits, '.', '+', '-' and '_'")
        }
        let workspace = Workspace(servers: arguments.servers)
        let paths: [String] = try workspace.schemas(of: arguments)
        try Compilation.requireWholeSchema(at: paths, in: workspace)
        let compilation: Compilation = try Compilation.load(paths)
        let gate: Gate = try compilation.onlyGate()
        let present = PresentSchemas(paths: paths, maps: compilation.sourceMaps, workspace: workspace)
        let shipped: Revision? = try arguments.value("--from").map {
            try Base($0, beside: present).requiredCounterpart(of: gate.history.schema)
        }
        let record = try NewRelease(of: gate, shipped: shipped)
        let file = OutputFile(ReleaseRecord.fileName(of: name), in: gate.folder.path)
        if let existing = gate.folder.releases.first(where: { $0.name.lowercased() == name.lowercased() }) {
            guard record.isSame(as: existing) else {
                throw Refusal(
                    "the release \(existing.name) is recorded already, with another schema or other migrations; choose a new name, "
                        + "or delete \(existing.source.path) if it never shipped")
            }
            console.print("\(existing.source.path) is up to date.")
            return .success
        }
        if shipped == nil {
            let verification = try Verification(
                of: gate, from: [], since: gate.folder.latestReleases.map(Revision.init))
            guard !verification.hasFailed else {
                VerificationReport(parts: [(gate.history.schema.name, verification)]).print(
                    as: .text, on: console)
                throw Refusal("the release \(name) was not recorded")
            }
        }
        try file.write(record.text)
        console.print("Wrote \(file.path).")
        if gate.folder.releases.isEmpty, shipped == nil {
            console.print(
                "It is the first on record. If users have stores of earlier releases, record each of those with --from."
            )
        }
        return .success
    }
}
