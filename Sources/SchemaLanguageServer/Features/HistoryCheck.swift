import SchemaCompiler
import SchemaGate

/// The part of a check that grows with a project's age: the migrations, and the way from the recorded releases.
struct HistoryCheck: Sendable {
    private let schemas: Compilation
    private let paths: [String]
    private let edited: [String: SourceFile]
    private let rules: RuleLevels

    /// Nil if the schemas have errors, which come first, or have no folder for migrations to lie in.
    init?(of schemas: Compilation, in scope: Scope) {
        guard !schemas.hasErrors, scope.paths.allSatisfy({ $0.hasPrefix("/") }) else { return nil }
        (self.schemas, paths, edited, rules) = (schemas, scope.paths, scope.documents.files, scope.rules)
    }

    /// What it finds, beyond the schemas' own warnings.
    func run() throws -> [Diagnostic] {
        let compilation: Compilation = try Compilation.gated(
            compile: { try schemas.withMigrations(at: paths, baselines: $0, edited: edited) },
            gate: { try $0.historyDiagnostics() })
        let known: Set<Diagnostic> = Set(schemas.diagnostics)
        return rules.apply(
            to: try compilation.diagnostics.filter { !known.contains($0) } + compilation.historyDiagnostics())
    }
}
