import SchemaCompiler
import SchemaIR

/// What `schemagen check` would say of the files as they are in the editor. Earlier revisions in git are left to that.
final class Findings {
    private let analysis: Analysis
    private let own: [Diagnostic]
    /// What remains to be checked.
    private(set) var historyCheck: HistoryCheck?
    private var history: [Diagnostic] = []
    /// The history's findings for an earlier text. They stand until the new ones are known, or they would flicker.
    private var earlier: Findings?
    private var tokens: [String: [Int: (range: Range<Int>, value: YAMLNode)]] = [:]

    init(in scope: Scope, after previous: Findings?) {
        analysis = Analysis(of: scope, repairing: false)
        own = scope.rules.apply(to: analysis.compilation.diagnostics + analysis.compilation.optionalDiagnostics)
        historyCheck = HistoryCheck(of: analysis.compilation, in: scope)
        if historyCheck != nil { earlier = previous?.earlier ?? previous }
    }

    /// For the project file, or for YAML that is no part of a schema.
    init(inOther document: Document, scope: Scope) {
        analysis = Analysis([])
        let log = DiagnosticLog()
        if document.isProjectFile { ProjectFile(document.file, log: log).checkPaths(locate: { $0 }, log: log) }
        let hidden: Diagnostic? = document.isProjectFile ? nil : HiddenSchemaFiles.diagnostic(for: document.file)
        own = scope.rules.apply(to: log.diagnostics + (hidden.map { [$0] } ?? []))
    }

    func complete(with found: [Diagnostic]) { (history, historyCheck, earlier) = (found, nil, nil) }

    /// Under the paths of their files.
    func json(among documents: Documents) -> [String: [JSON]] {
        let all: [(Findings, Diagnostic)] =
            (own + history).map { (self, $0) } + (earlier.map { old in old.history.map { (old, $0) } } ?? [])
        return Dictionary(grouping: all, by: \.1.position.file.path).mapValues {
            $0.map { $0.json($1, among: documents) }
        }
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
        return (own + history).flatMap { diagnostic in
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
