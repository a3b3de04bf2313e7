import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

extension Command {
    static let status: Command = Command(
        name: "status", operands: ["STORE"], summary: "Show what a store is, and what opening it would do",
        details:
            "It writes nothing. With --schema, it exits with 1 if the schema would refuse the store whatever its rows.",
        options: [
            Option(name: "--schema", value: "SCHEMA", help: "The current schema, with its migrations and releases")
        ]
    ) { arguments, console in
        let path: String = arguments.operands[0]
        let gate: Gate? = try arguments.value("--schema").map { try Compilation.load(schema: $0).onlyGate() }
        let connection = try Connection(path: path, mode: .readOnly)
        let (lines, isRefused): ([String], Bool) = try connection.reading {
            let store: Revision = try Revision(storeAt: connection)
            let opening: (lines: [String], isRefused: Bool) =
                try gate.map { try describeOpening(connection, with: $0.history) } ?? ([], false)
            return (try describe(store, in: connection, gate: gate) + opening.lines, opening.isRefused)
        }
        for line in lines { console.print(line.printable) }
        return isRefused ? .findings : .success
    }

    private static func describe(_ store: Revision, in connection: Connection, gate: Gate?) throws -> [String] {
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
        let layout = StoreLayout(schema)
        let differences: [String] = try layout.differences(in: connection)
        guard differences.isEmpty else { return lines + ["Altered by hand:"] + differences.map { "    " + $0 } }
        return try lines + ["Rows:"]
            + RowCounts.counts(in: connection, layout: layout).sorted { $0.key < $1.key }.map { "    \($0): \($1)" }
    }

    private static func describeOpening(_ connection: Connection, with history: SchemaHistory) throws -> (
        lines: [String], isRefused: Bool
    ) {
        do {
            let steps: [MigrationStep] = try Migrator(connection, to: history).pendingSteps()
            if steps.isEmpty {
                return (["It \(try history.standing(ofUnchanged: connection)). Opening it changes nothing."], false)
            }
            let dependsOnRows: Bool = steps.contains {
                !$0.conditionalChanges.isEmpty || $0.migration?.sqlLines.isEmpty == false
            }
            return (
                [
                    "Opening it would migrate it\(dependsOnRows ? ", if its rows allow. 'schemagen migrate --dry-run' tells whether they do" : "")."
                ]
                    + steps.flatMap(\.lines), false
            )
        } catch let refusal as MigrationRefusal {
            return (["Opening it would be refused: \(refusal)"], true)
        } catch let error as StoreError where error.isRefusal {
            return (["Opening it would be refused: \(error)"], true)
        }
    }
}
