import SchemaCompiler

/// A declaration, and every place that names it.
///
/// It is known by where it is written. What a mixin or a YAML alias gives to several entities is one symbol.
struct Symbol {
    /// A name, and the key or the scalar that has it.
    struct Occurrence: Hashable {
        let name: Span
        let token: Range<Int>
    }

    let schema: SchemaDraft
    let draft: Draft
    /// The name under the cursor.
    let found: Span
    /// The declaration, and then its uses in source order.
    let occurrences: [Occurrence]

    var declaration: Span { occurrences[0].name }
    var spans: [Span] { occurrences.map(\.name) }
    var uses: [Span] { Array(spans.dropFirst()) }

    init?(at offset: Int, in text: SourceText, of analysis: Analysis) {
        guard let schema = analysis.schema(holding: text.path) else { return nil }
        let line: Range<Int> = text.line(at: offset)
        func isNear(_ position: SourcePosition) -> Bool {
            position.file.path == text.path && line.contains(text.offset(of: position))
        }
        let near: [(draft: Draft, place: Occurrence)] =
            schema.declarations.filter { isNear($0.position) }.map { ($0, Symbol.occurrence(of: $0, in: analysis)) }
            + schema.references.filter { isNear($0.start) }.map { ($0.target, Symbol.occurrence(of: $0, in: analysis)) }
        // The brackets and the '?' of a type count as its name.
        guard let (draft, place) = near.first(where: { Span($0.place.token, in: text).touches(offset) }) else {
            return nil
        }
        let uses: [Occurrence] = schema.references.filter { $0.target.position == draft.position }
            .sorted { $0.start < $1.start }.map { Symbol.occurrence(of: $0, in: analysis) }
        var seen: Set<Occurrence> = []
        occurrences = ([Symbol.occurrence(of: draft, in: analysis)] + uses).filter { seen.insert($0).inserted }
        (self.schema, self.draft, found) = (schema, draft, place.name)
    }

    static func occurrence(of draft: Draft, in analysis: Analysis) -> Occurrence {
        key(draft.name, at: draft.position, in: analysis)
    }

    private static func occurrence(of reference: SchemaDraft.Reference, in analysis: Analysis) -> Occurrence {
        guard let end = reference.end else { return key(reference.target.name, at: reference.start, in: analysis) }
        let text: SourceText = analysis.text(of: reference.start.file)
        let token: Range<Int> = text.token(from: reference.start, to: end)
        let name: Range<Int> = reference.target is TypeDraft ? text.typeName(in: token) : text.memberName(in: token)
        return Occurrence(name: Span(name, in: text), token: token)
    }

    private static func key(_ name: String, at position: SourcePosition, in analysis: Analysis) -> Occurrence {
        let text: SourceText = analysis.text(of: position.file)
        let token: Range<Int> = text.key(name, at: position)
        return Occurrence(name: Span(text.unquoted(token), in: text), token: token)
    }
}
