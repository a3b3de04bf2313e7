import SchemaCompiler
import SchemaIR

extension Command {
    private enum Threshold: String, CaseIterable {
        case conditional, destructive, source

        func isReached(by change: SchemaChange) -> Bool {
            self == .source ? change.breaksSource : change.risk >= (self == .conditional ? .conditional : .destructive)
        }
    }

    static let diff: Command = Command(
        name: "diff", operands: ["OLD", "NEW"], summary: "List the changes between two schemas, with their risks",
        details: "OLD and NEW are each a schema file or folder, a store, or git:REF:PATH.",
        options: [
            .choice("--format", of: DiffReport.Format.self, help: "How to print the changes (default: text)"),
            .choice(
                "--fail-on", of: Threshold.self,
                help: "Exit with 1 on a change of this risk or worse, or on one that breaks source"),
        ]
    ) { arguments, console in
        let format: DiffReport.Format = try arguments.choice("--format") ?? .text
        let threshold: Threshold? = try arguments.choice("--fail-on")
        let olds: [Revision] = try Revision.load(arguments.operands[0])
        let news: [Revision] = try Revision.load(arguments.operands[1])
        // A store holds one schema, and says nothing of the others in a folder.
        let isPartial: Bool = arguments.operands.contains(where: Revision.isStore)
        var report: DiffReport = DiffReport()
        var paired: Set<String> = []
        for new in news {
            let old: Revision? = olds.counterpart(of: new.schema, isOnly: news.count == 1)
            if old == nil && isPartial { continue }
            paired.insert(old?.schema.name ?? new.schema.name)
            report.add(
                from: old ?? Revision(schema: Schema(name: new.schema.name)), to: try history(of: new), map: new.map)
        }
        guard !paired.isEmpty else { throw UsageError("OLD and NEW have no schema in common") }
        for old in olds where !paired.contains(old.schema.name) && !isPartial {
            report.add(from: old, to: SchemaHistory(Schema(name: old.schema.name)), map: nil)
        }
        console.write(report.render(as: format))
        return report.entries.contains { threshold?.isReached(by: $0.change) == true } ? .findings : .success
    }

    /// Only the working tree's migrations are read, and only if they form one line. Judging them is left to `check`.
    private static func history(of revision: Revision) throws -> SchemaHistory {
        guard revision.migrationNames == nil, let map = revision.map else { return SchemaHistory(revision.schema) }
        let log: DiagnosticLog = DiagnosticLog()
        let folder: MigrationFolder = try MigrationFolder(of: revision.schema.name, in: map, log: log)
        folder.checkOrder(log: log)
        return SchemaHistory(
            revision.schema, migrations: log.errorCount > 0 ? [] : folder.chain(after: nil).map(\.migration))
    }
}
