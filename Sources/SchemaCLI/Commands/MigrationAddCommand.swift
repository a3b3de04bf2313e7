import Foundation
import SchemaCompiler
import SchemaGate
import SchemaGeneration
import SchemaIR
import SchemaTools
import SchemaWriting

extension Command {
    static let migrationAdd: Command = Command(
        name: "migration add", operands: ["NAME"], summary: "Record a step of a schema's history",
        details: """
            It writes Migrations/<Schema>/0001-NAME.migration.yaml beside the schema, and marks with TODO what you have
            to decide. A NAME that exists is recorded again at the end, with its decisions. If OLD or a recorded release
            has it, that is done only to mend a fork.
            \(Revision.help)
            """,
        options: [
            .projectSchema,
            Option(
                name: "--from", value: "OLD",
                help: "The schema before the step (default: the project's 'against', git's HEAD, or the last release)"),
            .namespace,
        ], serverRoles: ["--from"]
    ) { arguments, console in
        let name: String = arguments.operands[0]
        guard MigrationFile.isName(name) else {
            throw UsageError("\(name.quotedForMessage) cannot name a migration; use letters, digits, '-' and '_'")
        }
        let workspace = Workspace(servers: arguments.servers)
        let paths: [String] = try workspace.schemas(of: arguments)
        try Compilation.requireWholeSchema(at: paths, in: workspace)
        let compilation: Compilation = try Compilation.load(ignoringMigrations: paths)
        let current: Schema = try compilation.onlyHistory().schema
        guard let map = compilation.sourceMaps[current.name] else { return .failure }
        let log: DiagnosticLog = DiagnosticLog()
        let folder: MigrationFolder = try MigrationFolder(of: current.name, in: map, log: log)
        let existing: MigrationFile? = folder.files.first { $0.names.contains { $0.lowercased() == name.lowercased() } }
        if log.errorCount == 0 { folder.checkNames(log: log) }
        if log.errorCount == 0, existing == nil { folder.checkOrder(log: log) }
        guard log.errorCount == 0 else { throw CompilationFailure(log.diagnostics) }

        let present = PresentSchemas(paths: paths, maps: compilation.sourceMaps, workspace: workspace)
        // The step starts where `check` will hold it against.
        let bases: [Revision] =
            try arguments.value("--from").map { [try Base($0, beside: present).requiredCounterpart(of: current)] }
            ?? workspace.against(for: paths).compactMap { try Base($0, beside: present).revision(of: current) }
        let given: Revision? = bases.first
        let history = SchemaHistory(current, migrations: folder.chain(after: nil).map(\.migration))
        let drafts: [MigrationDraft]
        if let existing {
            // A revision that lacks the migration before this one is not where it starts.
            let isStart: Bool =
                existing.after.map { after in given?.migrations?.contains { $0.name == after } ?? true } ?? true
            drafts = folder.drafts(moving: existing, from: isStart ? given?.schema : nil, to: current)
            let olds: [Revision] =
                bases.isEmpty ? try committedRevision(of: current, beside: present).map { [$0] } ?? [] : bases
            try refuse(
                drafts, named: name,
                ifReleasedIn: folder.releases.map(Revision.init) + olds.filter { $0.migrations != nil })
        } else {
            let recorded: Revision? =
                folder.latestReleases.last.map(Revision.init)
                ?? history.migrations.last.map {
                    Revision(paths[0], schema: $0.to, migrations: history.names.map { Revision.AppliedMigration($0) })
                }
            guard let old = try given ?? committedRevision(of: current, beside: present) ?? recorded else {
                throw UsageError(
                    "neither git's HEAD nor a recorded release has the schema; give the earlier one with --from")
            }
            drafts = [folder.draft(named: name, from: old.schema, applied: Set(old.applied(in: history)), to: current)]
        }
        for draft in drafts { try write(draft, in: folder, console: console) }
        return .success
    }

    /// The schema at git's HEAD, or nil outside git or before its first commit.
    private static func committedRevision(of schema: Schema, beside present: PresentSchemas) throws -> Revision? {
        do {
            return try Base("git:HEAD", beside: present).revision(of: schema)
        } catch is FileError {
            return nil
        }
    }

    /// Stores that have had a migration never take it again, so a new step under its name would not reach them.
    private static func refuse(_ drafts: [MigrationDraft], named name: String, ifReleasedIn revisions: [Revision])
        throws
    {
        if drafts.first?.replaced?.isRetired == true {
            throw Refusal("'\(name)' is the name of a retired migration, which stores have had; choose another name")
        }
        // No app could be built with a migration that has a TODO.
        for draft in drafts where !draft.isMend && draft.replaced?.isUndecided != true {
            guard let holder = revisions.first(where: { $0.migrations?.contains { $0.name == draft.name } == true })
            else {
                continue
            }
            throw Refusal(
                "\(holder.label) has the migration '\(draft.name)', and a store that has had it never takes it again; choose another "
                    + "name for the new step"
                    + (holder.argument.hasPrefix("git:")
                        ? ". If it has not been released, give a revision without it with --from" : ""))
        }
    }

    private static func write(_ draft: MigrationDraft, in folder: MigrationFolder, console: Console) throws {
        let file: OutputFile = OutputFile(draft.fileName, in: folder.path)
        // Moving first means that an interruption cannot leave two files with one name.
        if let former = draft.replaced?.source.path, former != file.path {
            do {
                try FileManager.default.moveItem(atPath: former, toPath: file.path)
            } catch {
                throw FileError("cannot rename", former, because: error)
            }
        }
        try file.write(draft.text)
        console.print("Wrote \(file.path), with \(counted(draft.step.diff.changes.count, "change")).")
        if draft.replaced == nil, draft.step.diff.changes.isEmpty {
            console.print(
                "If the change is committed already, run this again with --from git:REF, for a REF before it.")
        }
        if draft.openCount > 0 {
            console.print(
                "It has \(counted(draft.openCount, "decision")) marked TODO, and 'check' fails until each is made.")
        }
    }
}
