import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaTools

extension Command {
    private enum Threshold: String, CaseIterable {
        case conditional, destructive, source, cascade

        func isReached(by change: SchemaChange) -> Bool {
            switch self {
            case .conditional: change.risk >= .conditional
            case .destructive: change.risk == .destructive
            case .source: change.breaksSource
            case .cascade: change.kind == .cascadeWidened
            }
        }
    }

    static let diff: Command = Command(
        name: "diff", operands: ["OLD", "NEW"], summary: "List the changes between two schemas, with their risks",
        details: "OLD and NEW are each a schema file or folder, a store, a release's record, or git:REF:PATH.",
        options: [
            .choice("--format", of: DiffReport.Format.self, help: "How to print the changes (default: text)"),
            .choice(
                "--fail-on", of: Threshold.self, isRepeatable: true,
                help: "Exit with 1 on a change of this risk or worse, that breaks source, or that widens a cascade"),
        ]
    ) { arguments, console in
        let format: DiffReport.Format = try arguments.choice("--format") ?? .text
        let thresholds: [Threshold] = try arguments.choices("--fail-on")
        let news: [Revision] = try Revision.load(arguments.operands[1])
        let olds: [Revision] = try Revision.load(arguments.operands[0], beside: news.compactMap(\.map))
        // A store or a record holds one schema, and says nothing of the others in a folder.
        let isPartial: Bool = (olds + news).contains { $0.map == nil }
        var report: DiffReport = DiffReport()
        var paired: Set<String> = []
        for new in news {
            let old: Revision? = olds.counterpart(of: new.schema, isOnly: news.count == 1)
            if old == nil && isPartial { continue }
            paired.insert(old?.schema.name ?? new.schema.name)
            try report.add(
                from: old ?? Revision("", schema: Schema(name: new.schema.name)), to: new,
                files: old == nil ? nil : migrations(of: new))
        }
        guard !paired.isEmpty else { throw UsageError("OLD and NEW have no schema in common") }
        for old in olds where !paired.contains(old.schema.name) && !isPartial {
            try report.add(from: old, to: Revision("", schema: Schema(name: old.schema.name)), files: nil)
        }
        console.write(report.render(as: format))
        return report.entries.contains { entry in thresholds.contains { $0.isReached(by: entry.change) } }
            ? .findings : .success
    }

    /// Nil for a store or a record, which keep only names. After a fork they come by number; judging that is left to `check`.
    private static func migrations(of revision: Revision) throws -> [MigrationFile]? {
        guard revision.map != nil else { return nil }
        let log = DiagnosticLog()
        let folder = MigrationFolder(
            reading: try (revision.migrations ?? []).compactMap { try ($0.source ?? $0.record)?() }, log: log)
        guard log.errorCount == 0 else { throw CompilationFailure(log.diagnostics) }
        let chain: [MigrationFile] = folder.chain(after: nil)
        return chain + folder.files.filter { file in !chain.contains { $0.name == file.name } }
    }
}
