import SchemaCompiler
import SchemaIR

/// The declarations of one file, with their members.
struct Outline {
    private let path: String
    private let analysis: Analysis

    init(of path: String, in analysis: Analysis) { (self.path, self.analysis) = (path, analysis) }

    var json: JSON {
        guard let schema = analysis.schema(holding: path) else { return .array([]) }
        return .array(schema.declared.filter { $0.position.file.path == path }.compactMap { symbol($0, in: schema) })
    }

    private func symbol(_ draft: Draft, in schema: SchemaDraft) -> JSON? {
        // An editor rejects the whole outline for one empty name.
        guard draft.name.contains(where: { !$0.isWhitespace }) else { return nil }
        let text: SourceText = analysis.text(of: draft.position.file)
        let written = WrittenEntry(draft.name, at: draft.position, value: draft.value, in: text)
        let members: [Draft] = (draft as? TypeDraft)?.members ?? []
        let end: Int = max(written.key.upperBound, written.end)
        let own: [Draft] = members.filter {
            $0.position.file.path == path && (written.start..<end).contains(text.offset(of: $0.position))
        }
        return JSON([
            "name": .string(draft.name), "kind": .integer(draft.kind.symbolKind),
            "detail": .string(SwiftSignature(of: draft, in: schema).type ?? draft.kind.rawValue),
            "range": Span(written.key.lowerBound..<end, in: text).json,
            "selectionRange": Symbol.occurrence(of: draft, in: analysis).name.json,
            "children": own.isEmpty ? nil : .array(own.compactMap { symbol($0, in: schema) }),
        ])
    }
}

extension Draft.Kind {
    /// The protocol's `SymbolKind`.
    fileprivate var symbolKind: Int {
        switch self {
        case .entity: 5
        case .relationship: 7
        case .attribute, .field: 8
        case .enumeration: 10
        case .mixin: 11
        case .enumCase: 22
        case .structure, .external: 23
        }
    }
}
