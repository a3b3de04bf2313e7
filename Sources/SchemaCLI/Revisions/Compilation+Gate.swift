import SchemaCompiler
import SchemaIR
import SchemaTools

// The part of `check` that needs SQLite, git or a store, which the compiler does without.
extension Compilation {
    /// Compiles schemas for the gate. Where their history has errors, OLD or a recorded release says more about the cause, as
    /// with a former name that was dropped, so the findings are worked out again with those.
    static func gated(
        _ paths: [String], against arguments: [String] = [], isBuild: Bool = false,
        target: (SourceFile) -> String? = { _ in "" }
    )
        throws -> Compilation
    {
        var compilation: Compilation = try Compiler.compile(paths: paths, target: target)
        guard compilation.hasErrors, !compilation.migrationFolders.isEmpty else { return compilation }
        var baselines: [String: Baseline] = [:]
        for argument in arguments.prefix(1) {
            for old in try Revision.load(argument, beside: Array(compilation.sourceMaps.values)) {
                baselines[old.schema.name] = Baseline(argument, migrations: Set(old.migrations?.map(\.name) ?? []))
            }
        }
        let second: Compilation = try Compiler.compile(paths: paths, target: target, baselines: baselines)
        let found: [Diagnostic] =
            try second.diagnostics + second.gateDiagnostics(of: paths, against: arguments, isBuild: isBuild)
        if found.contains(where: \.isError) { compilation.diagnostics = found.sorted { $0.position < $1.position } }
        return compilation
    }

    /// What is wrong with the migrations' SQL, and with the way from the recorded releases and from some other revisions.
    func gateDiagnostics(of paths: [String] = [], against arguments: [String] = [], isBuild: Bool = false) throws
        -> [Diagnostic]
    {
        let log = DiagnosticLog()
        let gates: [Gate] = histories.compactMap { Gate($0, in: self, log: log) }
        for gate in gates { try gate.checkHistory(isBuild: isBuild) }
        for argument in arguments where !hasErrors {
            let revisions: [Revision] = try Revision.load(argument, beside: gates.map(\.map))
            let pairs: [(Gate, Revision)] = gates.compactMap { gate in
                revisions.counterpart(of: gate.history.schema, isOnly: gates.count == 1).map { (gate, $0) }
            }
            guard !pairs.isEmpty else { throw UsageError("\(argument) has none of the schemas that are checked") }
            for (gate, old) in pairs { try gate.check(against: old) }
            // A file says nothing of the other schemas in its folder.
            guard paths.allSatisfy(SchemaFiles.isFolder) else { continue }
            for old in revisions where !pairs.contains(where: { $0.1.schema.name == old.schema.name }) {
                reportRemoval(of: old, since: argument, log: log)
            }
        }
        return log.diagnostics
    }

    /// The gate of the schema, for a command that works on one.
    func onlyGate() throws -> Gate {
        guard let gate = Gate(try onlyHistory(), in: self, log: DiagnosticLog()) else {
            throw CompilationFailure(diagnostics)
        }
        return gate
    }

    private func reportRemoval(of old: Revision, since origin: String, log: DiagnosticLog) {
        guard let map = old.map, old.schema.entities.contains(where: { !$0.isAbstract }) else { return }
        log.report(
            .destructiveChange, "the schema \(old.schema.name) is removed since \(origin), so nothing opens its stores",
            at: map.schema, fix: "restore it; or, to give up its stores, check the remaining schemas by their files")
    }
}

extension Gate {
    /// The earlier form of its schema that an argument stands for.
    func revision(_ argument: String) throws -> Revision {
        try Revision.load(argument, beside: [map]).counterpart(of: history.schema, in: argument)
    }
}
