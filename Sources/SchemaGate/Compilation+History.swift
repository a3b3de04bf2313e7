import SchemaCompiler
import SchemaIR

// The checks of a history that need SQLite, which the compiler does without.
extension Compilation {
    /// A gate for each schema.
    package func gates(log: DiagnosticLog) -> [Gate] { histories.compactMap { Gate($0, in: self, log: log) } }

    /// What is wrong with the migrations' SQL, and with the way from the recorded releases.
    package func historyDiagnostics(isBuild: Bool = false) throws -> [Diagnostic] {
        let log = DiagnosticLog()
        for gate in gates(log: log) { try gate.checkHistory(isBuild: isBuild) }
        return log.diagnostics
    }

    /// Compiles schemas for the gate. Where their history has errors, an earlier revision or a recorded release says more
    /// about the cause, as with a former name that was dropped, so the findings are worked out again with those.
    /// - Parameters:
    ///   - baselines: The earlier revision of each schema that has one, under its name.
    ///   - gate: What the gate finds.
    package static func gated(
        _ paths: [String], target: (SourceFile) -> String? = { _ in "" },
        baselines: (Compilation) throws -> [String: Baseline] = { _ in [:] },
        gate: (Compilation) throws -> [Diagnostic]
    ) throws -> Compilation {
        try gated(
            compile: { try Compiler.compile(paths: paths, target: target, baselines: $0) }, baselines: baselines,
            gate: gate)
    }

    /// The same for files that need not be on the disk. `compile` takes the baselines, as `Compiler.compile` does.
    package static func gated(
        compile: ([String: Baseline]?) throws -> Compilation,
        baselines: (Compilation) throws -> [String: Baseline] = { _ in [:] },
        gate: (Compilation) throws -> [Diagnostic]
    ) throws -> Compilation {
        var compilation: Compilation = try compile(nil)
        guard compilation.hasErrors, !compilation.migrationFolders.isEmpty else { return compilation }
        let second: Compilation = try compile(baselines(compilation))
        let found: [Diagnostic] = try second.diagnostics + gate(second)
        if found.contains(where: \.isError) { compilation.diagnostics = found.sorted { $0.position < $1.position } }
        return compilation
    }
}
