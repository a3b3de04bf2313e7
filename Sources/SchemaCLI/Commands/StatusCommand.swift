import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore

extension Command {
    static let status: Command = Command(
        name: "status", operands: ["STORE"], summary: "Show what a store is, and what opening it would do",
        details:
            "It writes nothing. With --schema, it exits with 1 if the schema would refuse the store whatever its rows.",
        options: [
            Option(name: "--schema", value: "SCHEMA", help: "The current schema, with its migrations and releases"),
            .namespace,
        ], serverRoles: ["STORE"]
    ) { arguments, console in
        let gate: Gate? = try arguments.value("--schema").map { try Compilation.load(schema: $0).onlyGate() }
        let status: StoreStatus = try arguments.store(
            at: arguments.operands[0], ofSchema: gate?.history.schema.name, mode: .readOnly
        ).status(against: gate?.history)
        let opening: (lines: [String], isRefused: Bool) =
            try gate.map { try describeOpening(status, with: $0.history, in: arguments.program) } ?? ([], false)
        for line in describe(status, gate: gate) + opening.lines { console.print(line.printable) }
        return opening.isRefused ? .findings : .success
    }

    private static func describe(_ status: StoreStatus, gate: Gate?) -> [String] {
        let store: Revision = status.revision
        let schema: Schema = store.schema
        let migrations: [String] = store.migrations?.map(\.name) ?? []
        let versions: String =
            (schema.version.map { ", version \($0)" } ?? "") + (schema.minVersion.map { ", minVersion \($0)" } ?? "")
        var lines: [String] = ["Schema: \(schema.name)\(versions), fingerprint \(schema.fingerprint)"]
        if schema.format > 1 { lines.append("Format: \(schema.format), which schemagen 1.0 cannot open") }
        if let gate {
            let names: [String] = gate.folder.releases.filter {
                Revision($0).hasSameStores(as: store, in: gate.history)
            }.map(\.name)
            lines.append("Release: \(names.isEmpty ? "none that is recorded" : Spelling.list(names))")
        }
        lines.append("Migrations: \(migrations.isEmpty ? "none" : migrations.joined(separator: ", "))")
        guard status.differences.isEmpty else {
            return lines + ["Altered by hand:"] + status.differences.map { "    " + $0 }
        }
        return lines + ["Rows:"] + status.counts.sorted { $0.key < $1.key }.map { "    \($0): \($1)" }
    }

    private static func describeOpening(_ status: StoreStatus, with history: SchemaHistory, in program: Program) throws
        -> (
            lines: [String], isRefused: Bool
        )
    {
        do {
            guard let pending = try status.pending?.get(), !pending.steps.isEmpty else {
                return (["It \(history.standing(ofUnchanged: status.revision)). Opening it changes nothing."], false)
            }
            let dependsOnRows: Bool = pending.steps.contains {
                !$0.conditionalChanges.isEmpty || $0.migration?.sqlLines.isEmpty == false
            }
            let effect: String =
                pending.impact?.isShared == false
                ? "Opening it would not migrate it, since that stops the running release. '\(program.name) migrate' would"
                : "Opening it would migrate it"
            let trial: String =
                pending.impact == nil ? ". '\(program.name) migrate --dry-run' tells whether they do" : ""
            return (
                [effect + (dependsOnRows ? ", if its rows allow\(trial)." : ".")] + pending.steps.flatMap(\.lines),
                false
            )
        } catch let refusal as MigrationRefusal {
            return (["Opening it would be refused: \(refusal)"], true)
        } catch let error as StoreError where error.isRefusal {
            return (["Opening it would be refused: \(error)"], true)
        }
    }
}
