import SchemaCompiler
import SchemaIR

/// What the build plugin has its tool do for one target.
///
///     SchemagenGenerator --output DIR [--project FILE] [--stamp FILE] [--schema FILE]... [--other FILE]...
///
/// `--project` is the project file that the plugin found, and `--stamp` an input of the step that is its own to change.
/// Each `--other` is a YAML file of the target that is not named as a schema or a migration is.
/// Only the plugin writes these arguments. People use `schemagen generate`.
package struct BuildStep {
    private var output: String?
    private var project: String?
    private var stamp: String?
    private var schemas: [String] = []
    private var others: [String] = []

    /// Runs the step, and returns the status that `schemagen generate` would, with the text for standard error.
    package static func run(_ arguments: [String]) -> (status: Int32, errors: String) {
        guard let step = BuildStep(arguments), let output = step.output else {
            return (2, "SchemagenGenerator is run by SchemagenPlugin. Use 'schemagen generate' instead.\n")
        }
        var diagnostics: [Diagnostic] = []
        do {
            try step.generate(into: output, diagnostics: &diagnostics)
            return (diagnostics.contains(where: \.isError) ? 1 : 0, DiagnosticFormat.text.render(diagnostics))
        } catch {
            return (2, DiagnosticFormat.text.render(diagnostics) + "schemagen: error: \(error)\n")
        }
    }

    private init?(_ arguments: [String]) {
        var rest: ArraySlice<String> = arguments[...]
        while let option = rest.popFirst() {
            guard let value = rest.popFirst() else { return nil }
            switch option {
            case "--output": output = value
            case "--project": project = value
            case "--stamp": stamp = value
            case "--schema": schemas.append(value)
            case "--other": others.append(value)
            default: return nil
            }
        }
    }

    /// A project file that appeared after the plugin ran is no input of the step, so SwiftPM would miss an edit to it.
    /// Until the plugin runs again, each run of the step therefore asks for another by changing the stamp.
    private func currentProject() throws(FileError) -> String? {
        let found: String? = (schemas + others).first.flatMap {
            ProjectFile.find(from: SchemaFiles.prefix(of: $0) + ".")
        }
        if let stamp, found.map(SchemaFiles.resolved) != project.map(SchemaFiles.resolved) {
            try OutputFile(stamp).write(UUID().uuidString)
        }
        return found
    }

    private func generate(into output: String, diagnostics: inout [Diagnostic]) throws {
        let log = DiagnosticLog()
        let rules: RuleLevels =
            try currentProject().map { ProjectFile(try SourceFile(contentsOf: $0), log: log).rules } ?? RuleLevels()
        diagnostics = log.diagnostics
        guard log.errorCount == 0 else { return }
        // A schema's errors may follow from a part that is hidden, so that comes first.
        diagnostics += rules.apply(to: HiddenSchemaFiles.diagnostics(among: others))
        let generation = try Generation(of: schemas, rules: rules)
        diagnostics += generation.diagnostics
        guard !diagnostics.contains(where: \.isError) else { return }
        if let source = generation.source { try OutputFile(Generation.fileName, in: output).write(source) }
    }
}
