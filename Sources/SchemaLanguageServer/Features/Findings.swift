import SchemaCompiler
import SchemaGate
import SchemaIR

/// What `schemagen check` would say of the files as they are in the editor. Earlier revisions in git are left to that.
final class Findings {
    private let analysis: Analysis
    private var diagnostics: [Diagnostic]
    /// Why the migrations could not be checked, such as a folder that cannot be read.
    private(set) var failure: String?
    private var tokens: [String: [Int: (range: Range<Int>, value: YAMLNode)]] = [:]

    init(in scope: Scope) {
        analysis = Analysis(of: scope, repairing: false)
        let schemas: Compilation = analysis.compilation
        diagnostics = schemas.diagnostics
        let edited: [String: SourceFile] = scope.documents.files
        do {
            if scope.paths.allSatisfy({ $0.hasPrefix("/") }) {
                let compilation: Compilation = try Compilation.gated(
                    compile: { try schemas.withMigrations(at: scope.paths, baselines: $0, edited: edited) },
                    gate: { try $0.historyDiagnostics() })
                diagnostics = try compilation.diagnostics + compilation.historyDiagnostics()
            }
        } catch {
            failure = "cannot check the migrations: \(error)"
        }
        diagnostics = scope.rules.apply(to: diagnostics + schemas.optionalDiagnostics)
    }

    /// For the project file, or for YAML that is no part of a schema.
    init(inOther document: Document, scope: Scope) {
        analysis = Analysis([])
        let log = DiagnosticLog()
        if document.isProjectFile { ProjectFile(document.file, log: log).checkPaths(locate: { $0 }, log: log) }
        let hidden: Diagnostic? = document.isProjectFile ? nil : HiddenSchemaFiles.diagnostic(for: document.file)
        diagnostics = scope.rules.apply(to: log.diagnostics + (hidden.map { [$0] } ?? []))
    }

    /// Under the paths of their files.
    func json(among documents: Documents) -> [String: [JSON]] {
        Dictionary(grouping: diagnostics, by: \.position.file.path).mapValues { $0.map { json($0, among: documents) } }
    }

    /// The fixes for the findings on some lines, and those that edit a declaration there. A removal is reported at its
    /// entity, while the cursor is on the name that took its place.
    func fixes(in path: String, between range: (start: EditorPosition, end: EditorPosition)) -> [QuickFix] {
        func isNear(_ position: SourcePosition?) -> Bool {
            guard let position, position.file.path == path else { return false }
            let text: SourceText = analysis.text(of: position.file)
            let line: Int = text.position(at: text.offset(of: position)).line
            return range.start.line <= line && line <= range.end.line
        }
        return diagnostics.flatMap { diagnostic in
            diagnostic.remedies.filter { isNear(diagnostic.position) || isNear($0.declaration) }.compactMap {
                QuickFix(
                    $0, for: diagnostic, at: span(at: diagnostic.position),
                    value: token(at: diagnostic.position)?.value,
                    in: analysis, findings: self)
            }
        }
    }

    func json(_ diagnostic: Diagnostic, among documents: Documents) -> JSON {
        let notes: [JSON] = diagnostic.notes.map {
            JSON(["location": documents.location(of: span(at: $0.position)), "message": .string($0.message)])
        }
        return JSON([
            "range": span(at: diagnostic.position).json, "severity": .integer(diagnostic.isError ? 1 : 2),
            "code": .string(diagnostic.rule.id), "source": .string("schemagen"),
            "message": .string("\(diagnostic.message)\nfix: \(diagnostic.fix)"),
            "relatedInformation": notes.isEmpty ? nil : .array(notes),
        ])
    }

    private func token(at position: SourcePosition) -> (range: Range<Int>, value: YAMLNode)? {
        let text: SourceText = analysis.text(of: position.file)
        if tokens[text.path] == nil { tokens[text.path] = text.tokens() }
        return tokens[text.path]?[text.offset(of: position)]
    }

    /// The key or the scalar at a position, or else the word, as far as the end of its line.
    private func span(at position: SourcePosition) -> Span {
        let text: SourceText = analysis.text(of: position.file)
        let start: Int = text.offset(of: position)
        let range: Range<Int> =
            token(at: position)?.range
            ?? start..<max(start + 1, text.skip(from: start) { $0.continuesWord && $0 != ":" })
        let end: Int = min(range.upperBound, text.line(at: range.lowerBound).upperBound)
        return Span(range.lowerBound..<max(range.lowerBound, end), in: text)
    }
}

extension Remedy {
    fileprivate var declaration: SourcePosition? {
        switch self {
        case .respell, .quoteType: nil
        case .set(_, _, let position), .append(_, _, let position), .remove(_, let position): position
        }
    }
}
