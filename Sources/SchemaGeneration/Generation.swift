import SchemaCompiler
import SchemaEmit
import SchemaGate

/// The models of a target's schemas, as `schemagen generate` and the build plugin make them.
package struct Generation {
    /// The plugin declares this name as its output, so it cannot depend on what the schemas hold.
    package static let fileName: String = "Schemas.generated.swift"

    /// What the compiler and the gate found, at the levels that the rules give.
    package let diagnostics: [Diagnostic]
    /// The Swift, or nil if there is an error.
    package let source: String?

    /// Compiles the schemas, checks their migrations' SQL, and holds them against their recorded releases.
    package init(of paths: [String], rules: RuleLevels = RuleLevels()) throws {
        let compilation: Compilation = try Compilation.gated(paths) { try $0.historyDiagnostics(isBuild: true) }
        let history: [Diagnostic] = try compilation.historyDiagnostics(isBuild: true)
        diagnostics = rules.apply(to: compilation.diagnostics + history + compilation.optionalDiagnostics)
        source = diagnostics.contains(where: \.isError) ? nil : swiftSource(for: compilation.histories)
    }
}
