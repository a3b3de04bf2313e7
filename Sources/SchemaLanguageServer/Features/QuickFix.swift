import SchemaCompiler
import SchemaIR

/// One of the compiler's fixes, as edits.
struct QuickFix {
    private let title: String
    private let edits: [Edit]
    private let diagnostic: Diagnostic
    private let findings: Findings
    /// Whether an editor may apply it unasked. One that decides what happens to data is never that.
    private var isPreferred: Bool = false

    /// `span` is the finding's, and `value` the value there, or that of the key there.
    /// Nil where the fix cannot be written in the way that the file is laid out.
    init?(
        _ remedy: Remedy, for diagnostic: Diagnostic, at span: Span, value: YAMLNode?, in analysis: Analysis,
        findings: Findings
    ) {
        (self.diagnostic, self.findings) = (diagnostic, findings)
        func editor(at position: SourcePosition) -> (editor: DeclarationEditor, name: String)? {
            analysis.draft(at: position).map { (DeclarationEditor($0, in: analysis.text(of: position.file)), $0.path) }
        }
        switch remedy {
        case .respell(let word):
            title = "Change to '\(word)'"
            edits = [QuickFix.respelling(span, value: value, as: word, for: diagnostic.rule)]
            isPreferred = diagnostic.rule != .migrationDecision && diagnostic.rule != .migrationMissing
        case .quoteType:
            title = "Put the type in quotes"
            edits = QuickFix.quotingType(endingAt: span.range.lowerBound, in: span.text)
            isPreferred = true
        case .set(let key, let value, let position):
            guard let (editor, name) = editor(at: position) else { return nil }
            (title, edits) = ("Set '\(key): \(value)' on \(name)", editor.set(key, to: value))
        case .append(let key, let item, let position):
            guard let (editor, name) = editor(at: position) else { return nil }
            (title, edits) = ("Add '\(key): \(item)' to \(name)", editor.append(item, to: key))
        case .remove(let key, let position):
            guard let (editor, name) = editor(at: position) else { return nil }
            (title, edits) = ("Remove '\(key)' from \(name)", editor.remove(key))
        }
        guard let text = edits.first?.span.text, text.root == nil || SourceText(text.applying(edits)).root != nil else {
            return nil
        }
    }

    func json(among documents: Documents, for capabilities: ClientCapabilities) -> JSON {
        JSON([
            "title": .string(title), "kind": .string("quickfix"), "isPreferred": .bool(isPreferred),
            "diagnostics": .array([findings.json(diagnostic, among: documents)]),
            "edit": documents.workspaceEdit(edits, for: capabilities),
        ])
    }

    private static func respelling(_ span: Span, value: YAMLNode?, as word: String, for rule: Rule) -> Edit {
        let text: SourceText = span.text
        // A missing migration is reported at the key `after`.
        let token: Range<Int> = (rule == .migrationMissing ? value : nil).map(text.token) ?? span.range
        let name: Range<Int> =
            switch rule {
            case .unknownType, .unknownEntity: text.typeName(in: token)
            case .unknownProperty: text.memberName(in: token)
            case .yamlSyntax: token.dropFirst()
            default: text.unquoted(token)
            }
        return text.respell(name, of: token, as: word)
    }

    /// Quotes a type such as `[String]?`, given the place of its `?`.
    private static func quotingType(endingAt mark: Int, in text: SourceText) -> [Edit] {
        var depth: Int = 0
        for offset in (text.line(at: mark).lowerBound..<mark).reversed() {
            if text[offset] == "]" { depth += 1 }
            if text[offset] == "[" { depth -= 1 }
            guard depth <= 0 else { continue }
            return text[offset] == "[" ? [text.insert("\"", at: offset), text.insert("\"", at: mark + 1)] : []
        }
        return []
    }
}
