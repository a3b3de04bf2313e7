import Foundation
import SchemaCompiler
import SchemaGate
import SchemaTools

extension Command {
    static let check: Command = Command(
        name: "check", operands: ["SCHEMA..."], summary: "Report the errors and warnings in schemas",
        details: Revision.help,
        options: [
            Option(
                name: "--against", value: "OLD", isRepeatable: true,
                help: "Fail unless the stores of OLD, and older ones, arrive with their data"),
            Option(name: "--strict", help: "Fail on warnings too"),
            .choice("--format", of: DiagnosticFormat.self, help: "How to print the findings (default: text)"),
        ]
    ) { arguments, console in
        let format: DiagnosticFormat = try arguments.choice("--format") ?? .text
        let olds: [String] = arguments.values("--against")
        let compilation: Compilation = try Compilation.gated(arguments.operands, against: olds, target: packageTarget)
        let diagnostics: [Diagnostic] = try
            (compilation.diagnostics
            + compilation.gateDiagnostics(of: arguments.operands, against: olds)).sorted {
                $0.position < $1.position
            }
        console.report(diagnostics, as: format)
        let errors: Int = diagnostics.count(where: \.isError)
        let warnings: Int = diagnostics.count - errors
        if format == .text {
            let counts: String = "\(counted(errors, "error")), \(counted(warnings, "warning"))"
            let names: String = compilation.schemas.map(\.name).joined(separator: ", ")
            if diagnostics.isEmpty { console.print("\(names): no problems found") } else { console.printError(counts) }
        }
        return errors > 0 || (warnings > 0 && arguments.flag("--strict")) ? .findings : .success
    }

    /// The SwiftPM target that a file lies in, going by the usual layout of a package.
    private static func packageTarget(of file: SourceFile) -> String? {
        let folders: [String] = URL(fileURLWithPath: file.path).standardized.pathComponents.dropLast()
        return folders.dropLast().lastIndex { $0 == "Sources" || $0 == "Tests" }
            .map { folders[...($0 + 1)].joined(separator: "/") }
    }
}
