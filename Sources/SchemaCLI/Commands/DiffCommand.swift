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
        name: "diff", operands: ["[OLD]", "[NEW]"], summary: "List the changes between two schemas, with their risks",
        details: """
            \(Revision.help)
            NEW is any of those too. By default they are the first 'against' of schemagen.yaml, and its 'schemas'.
            """,
        options: [
            .choice("--format", of: DiffReport.Format.self, help: "How to print the changes (default: text)"),
            .choice(
                "--fail-on", of: Threshold.self, isRepeatable: true,
                help: "Exit with 1 on a change of this risk or worse, that breaks source, or that widens a cascade"),
            .namespace,
        ], serverRoles: ["OLD", "NEW"]
    ) { arguments, console in
        let format: DiffReport.Format = try arguments.choice("--format") ?? .text
        let thresholds: [Threshold] = try arguments.choices("--fail-on")
        let (olds, news): ([Revision], [Revision]) = try sides(
            arguments.operands, in: Workspace(servers: arguments.servers))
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

    private static func sides(_ operands: [String], in workspace: Workspace) throws -> (
        olds: [Revision], news: [Revision]
    ) {
        guard
            let old = try operands.first
                ?? workspace.project().flatMap({ try workspace.against(for: $0.schemas).first })
        else { throw UsageError("missing OLD, and no \(ProjectFile.fileName) here or above gives it as 'against'") }
        let needsPath: Bool = GitArgument(old).map { $0.path == nil } ?? false
        func projectPaths() throws -> [String] {
            try workspace.schemas([], missing: operands.count < 2 ? "NEW" : "the PATH of git:REF:PATH")
        }
        var present = PresentSchemas(paths: [], maps: [:], workspace: workspace)
        /// On a server, the other side's schemas say which stores are meant.
        func side(_ argument: String, opposite others: [Revision]) throws -> [Revision] {
            try workspace.servers[argument].map { try Base(argument, on: $0, schemas: others.map(\.schema.name)) }?
                .revisions
                ?? Base(argument, beside: present).revisions
        }
        if operands.count == 2, workspace.servers[operands[1]] != nil {
            if needsPath { present.paths = try projectPaths() }
            let olds: [Revision] = try side(old, opposite: [])
            return (olds, try side(operands[1], opposite: olds))
        }
        let news: [Revision]
        if operands.count == 2, let git = GitArgument(operands[1]) {
            present.paths = try (git.path ?? GitArgument(old)?.path).map { [$0] } ?? projectPaths()
            news = try Base(operands[1], beside: present).revisions
        } else if operands.count == 2, Revision.isStore(operands[1]) || ReleaseRecord.isReleaseFile(operands[1]) {
            if needsPath { present.paths = try projectPaths() }
            news = try Revision.load(at: operands[1])
        } else {
            present.paths = try operands.count == 2 ? workspace.schemas([operands[1]]) : projectPaths()
            // With no path, OLD is the whole of each schema.
            if needsPath { present.paths = try workspace.completing(present.paths) }
            news = try Revision.load(filesAt: present.paths)
            for new in news { present.maps[new.schema.name] = new.map }
        }
        return (try side(old, opposite: news), news)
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
