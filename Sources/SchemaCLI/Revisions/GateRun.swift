import SchemaCompiler
import SchemaGate
import SchemaIR

/// The part of `check` and `migration verify` that holds schemas against earlier revisions, and so needs git or a store.
struct GateRun {
    /// The OLD arguments.
    let olds: [String]
    /// Those that were given, and the other files of their schemas.
    private let paths: [String]
    /// A file says nothing of the other schemas in its folder, so only a folder can show that one has been removed.
    private let isOfFolders: Bool
    private let workspace: Workspace

    init(_ given: [String], against olds: [String], in workspace: Workspace) throws {
        (self.olds, self.workspace) = (olds, workspace)
        paths = try workspace.completing(given, without: olds)
        isOfFolders = try given.map(workspace.location).allSatisfy(SchemaFiles.isFolder)
    }

    /// Compiles the schemas, with the first OLD to explain any errors in their history.
    func compile(target: (SourceFile) -> String?) throws -> Compilation {
        try Compilation.gated(
            paths.map(workspace.location), target: target, baselines: baselines, gate: { try check($0).diagnostics })
    }

    /// What is wrong with the migrations' SQL, and with the way from the recorded releases and from each OLD.
    func check(_ compilation: Compilation) throws -> (diagnostics: [Diagnostic], notes: [String]) {
        let log = DiagnosticLog()
        let gates: [Gate] = compilation.gates(log: log)
        var notes: [String] = []
        for gate in gates { try gate.checkHistory() }
        for argument in olds where !compilation.hasErrors {
            let base: Base = try base(argument, of: compilation)
            let counterparts: [String: Revision] = try base.counterparts(of: compilation.schemas)
            for gate in gates { try counterparts[gate.history.schema.name].map(gate.check) }
            notes += try base.notes(on: compilation.schemas)
            guard base.isAllOwn || isOfFolders else { continue }
            for old in base.revisions where !counterparts.values.contains(where: { $0.schema.name == old.schema.name })
            {
                reportRemoval(of: old, since: argument, log: log)
            }
        }
        return (log.diagnostics, notes)
    }

    func base(_ argument: String, of compilation: Compilation) throws -> Base {
        var base = try Base(
            argument, beside: PresentSchemas(paths: paths, maps: compilation.sourceMaps, workspace: workspace))
        guard workspace.servers[argument] != nil else { return base }
        // A store on a server needs PostgreSQL's SQL, even if it was copied there before its schema listed that.
        base.revisions = base.revisions.map { old in
            var schema: Schema = old.schema
            schema.stores = compilation.schemas.first { $0.name == schema.name }?.stores ?? schema.stores
            var revision = Revision(old.argument, schema: schema, migrations: old.migrations)
            revision.label = old.label
            return revision
        }
        return base
    }

    private func baselines(of compilation: Compilation) throws -> [String: Baseline] {
        var baselines: [String: Baseline] = [:]
        for argument in olds.prefix(1) {
            for old in try base(argument, of: compilation).revisions {
                baselines[old.schema.name] = Baseline(argument, migrations: Set(old.migrations?.map(\.name) ?? []))
            }
        }
        return baselines
    }

    private func reportRemoval(of old: Revision, since origin: String, log: DiagnosticLog) {
        guard let map = old.map, old.schema.entities.contains(where: { !$0.isAbstract }) else { return }
        log.report(
            .destructiveChange, "the schema \(old.schema.name) is removed since \(origin), so nothing opens its stores",
            at: map.schema, fix: "restore it; or, to give up its stores, check the remaining schemas by their files")
    }
}
