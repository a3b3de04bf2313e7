import SchemaCompiler
import SchemaGate

extension Command {
    private enum CheckFormat: String, CaseIterable {
        case text, json, github, sarif
    }

    static let check: Command = Command(
        name: "check", operands: ["[SCHEMA...]"], summary: "Report the errors and warnings in schemas",
        details: "Given one file of a schema, it reads the others too. Options override schemagen.yaml.\n"
            + Revision.help,
        options: [
            Option(
                name: "--against", value: "OLD", isRepeatable: true,
                help: "Fail unless the stores of OLD, and older ones, arrive with their data"),
            .noAgainst, .namespace,
            Option(name: "--staged", help: "Check what is about to be committed, and not the working tree"),
            Option(name: "--strict", help: "Fail on warnings too"),
            Option(name: "--no-strict", help: "Pass with warnings, whatever schemagen.yaml says"),
            Option(
                name: "--rule", value: "ID=LEVEL", isRepeatable: true, help: "Set a warning to off, warning or error"),
            Option(name: "--project", value: "FILE", help: "The project file (default: the nearest schemagen.yaml)"),
            .choice("--format", of: CheckFormat.self, help: "How to print the findings (default: text)"),
        ], serverRoles: ["--against"]
    ) { arguments, console in
        let format: CheckFormat = try arguments.choice("--format") ?? .text
        let workspace = Workspace(
            staged: arguments.flag("--staged") ? try StagedTree() : nil, project: arguments.value("--project"),
            servers: arguments.servers)
        var (found, names): ([Diagnostic], [String]) = ([], [])
        var (rules, isStrict): (RuleLevels, Bool) = (RuleLevels(), false)
        do {
            let settings = try CheckSettings(arguments, in: workspace)
            (rules, isStrict) = (settings.rules, settings.isStrict)
            let run = try GateRun(settings.paths, against: settings.against, in: workspace)
            let compilation: Compilation = try run.compile {
                SchemaFiles.packageTarget(of: workspace.path(at: $0.path))
            }
            let gate: (diagnostics: [Diagnostic], notes: [String]) = try run.check(compilation)
            for note in settings.notes + gate.notes { console.printError(note) }
            found = compilation.diagnostics + compilation.optionalDiagnostics + gate.diagnostics
            names = compilation.schemas.map(\.name)
        } catch let failure as CompilationFailure {
            // The mistakes of the project file, or of OLD, are findings too, which a program wants in its own format.
            found = failure.diagnostics
        } catch let error as FileError {
            throw FileError(workspace.path(at: error.description))
        }
        let diagnostics: [Diagnostic] = rules.apply(to: workspace.staged?.restoringPaths(in: found) ?? found)
            .sorted { $0.position < $1.position }
        let errors: Int = diagnostics.count(where: \.isError)
        let warnings: Int = diagnostics.count - errors
        switch format {
        case .text where diagnostics.isEmpty: console.print("\(names.joined(separator: ", ")): no problems found")
        case .text:
            console.report(diagnostics)
            console.printError("\(counted(errors, "error")), \(counted(warnings, "warning"))")
        case .json: console.report(diagnostics, as: .json)
        case .github: console.report(diagnostics, as: .github)
        case .sarif: console.print(SARIFLog(diagnostics).json.prettyText)
        }
        return errors > 0 || (warnings > 0 && isStrict) ? .findings : .success
    }
}
