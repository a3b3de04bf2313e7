import SchemaCompiler
import SchemaIR

/// What can be written at the cursor.
///
/// The word there is replaced by a marker and the file is repaired, so that the compiler's own parser says what the place
/// is for, however little has been typed:
///
///     books: { to: [Book], inverse: au        books: { to: [Book], inverse: MARKER}
struct Completion {
    private static let marker: String = "schemagenCursor"

    private let word: Span
    private let candidates: [Candidate]
    private let needsColon: Bool

    init?(in document: Document, at position: EditorPosition, scope: Scope) {
        let text = SourceText(document.file)
        let cursor: Int = text.offset(of: position)
        let start: Int = Completion.wordStart(before: cursor, in: text)
        // A dash that starts a line is an item of a list, which still lacks its space.
        if text[start - 1] == "-", text.skipBack(from: start - 1, while: \.isBlank) == text.line(at: start).lowerBound {
            return nil
        }
        let end: Int = text.skip(from: cursor, while: \.isInName)
        let marked = SourceText(text.applying([text.replace(start..<end, with: Completion.marker)]))
        let repaired: SourceText = Completion.repaired(marked, at: start)
        let marker: Int = repaired.offset(of: text.position(at: start))
        guard let path = YAMLPath(to: marker, in: repaired), Completion.isWholeName(path) else { return nil }
        if scope.holds(document) {
            let files: [SourceFile] = scope.read().map { $0.path == document.path ? repaired.file : $0 }
            let schema: SchemaDraft? = Analysis(files, repairing: true).schema(holding: document.path)
            let others: [SchemaDraft] = path.steps.map(\.key) == ["schema"] ? Analysis(files).schemas : []
            candidates =
                SchemaCandidates(at: path, in: schema).all
                + others.filter { $0.name != Completion.marker }.map { Candidate($0.name, .value) }
        } else if document.isProjectFile {
            candidates = Candidate.inProjectFile(at: path)
        } else if MigrationFile.isMigrationFile(document.path) {
            candidates = Candidate.inMigration(at: path)
        } else {
            return nil
        }
        word = Span(start..<end, in: text)
        needsColon = text[text.skip(from: end) { $0.isBlank || $0.isQuote }] != ":"
    }

    var json: JSON {
        let isQuoted: Bool =
            word.text[word.text.skipBack(from: word.range.lowerBound) { $0 == "[" || $0 == "-" } - 1]?.isQuote == true
        return .array(
            candidates.enumerated().map { offset, candidate in
                let name: String =
                    candidate.kind == .key || candidate.kind == .value || isQuoted
                    ? candidate.label : YAMLText.scalar(candidate.label)
                let edit = Edit(
                    span: word, replacement: name + (candidate.kind == .key && needsColon && !isQuoted ? ": " : ""))
                return JSON([
                    "label": .string(candidate.label), "kind": .integer(candidate.kind.rawValue),
                    "detail": candidate.detail.map(JSON.string), "documentation": candidate.meaning.map(JSON.string),
                    "sortText": .string(String(1_000_000 + offset)), "textEdit": edit.json,
                ])
            })
    }

    /// A dash inside a word is a part of it. One before it means a list's item, or descending order.
    private static func wordStart(before cursor: Int, in text: SourceText) -> Int {
        min(cursor, text.skip(from: text.skipBack(from: cursor, while: \.isInName)) { $0 == "-" })
    }

    /// A word alone on its line is taken for a key, though YAML may be content to read it as the value of the key above.
    private static func repaired(_ text: SourceText, at marker: Int) -> SourceText {
        let line: Range<Int> = text.line(at: marker)
        if text.skipBack(from: marker, while: \.isBlank) == line.lowerBound,
            let edit = SyntaxRepair.completing(line, in: text),
            edit.replacement == ":"
        {
            return SourceText(SyntaxRepair.repaired(text.applying([edit]), cursor: text.position(at: marker)))
        }
        return SourceText(SyntaxRepair.repaired(text.file, cursor: text.position(at: marker)))
    }

    /// Whether the marker is a name of its own, and not a word in other text or one that lacks the space after a colon.
    private static func isWholeName(_ path: YAMLPath) -> Bool {
        let rest: String = path.word.replacing(marker, with: "").replacing("String:", with: "")
        return path.word.contains(marker) && rest.allSatisfy { !path.isKey && "[]?- ".contains($0) }
    }
}

extension Unicode.Scalar {
    fileprivate var isInName: Bool { self == "-" || properties.isXIDContinue }
}
