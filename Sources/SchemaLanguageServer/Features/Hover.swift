import SchemaCompiler
import SchemaEmit
import SchemaIR

/// What a name is in Swift and what a delete does through it, or what a key means.
struct Hover {
    private enum Block {
        case code(String, language: String)
        /// The schema's own words, which are shown as they were typed.
        case text(String)
        case markdown(String)
    }

    private let span: Span
    private var blocks: [Block] = []

    init?(at offset: Int, in text: SourceText, of analysis: Analysis) {
        if let symbol = Symbol(at: offset, in: text, of: analysis) {
            span = symbol.found
            describe(symbol.draft, in: symbol.schema, checked: { analysis.checked(symbol.schema) })
            return
        }
        guard let path = YAMLPath(to: offset, in: text) else { return nil }
        let context = SchemaContext(path, in: analysis.schema(holding: text.path))
        let key: String? = path.isKey ? path.word : path.steps.last?.key
        let meaning: String? =
            path.isKey
            ? (context.keys.contains(path.word) ? Glossary.meaning(ofKey: path.word, of: context.kind) : nil)
            : (key == "deleteRule" ? DeleteRule(rawValue: path.word).map(Glossary.meaning) : nil)
        guard let meaning else { return nil }
        span = Span(path.token, in: text)
        blocks = [.markdown(meaning)]
    }

    func json(for capabilities: ClientCapabilities) -> JSON {
        let paragraphs: [String] = blocks.map { capabilities.hasMarkdown ? Hover.markdown($0) : Hover.plainText($0) }
        let contents = JSON([
            "kind": .string(capabilities.hasMarkdown ? "markdown" : "plaintext"),
            "value": .string(paragraphs.joined(separator: "\n\n")),
        ])
        return JSON(["contents": contents, "range": span.json])
    }

    private mutating func describe(_ draft: Draft, in schema: SchemaDraft, checked: () -> Schema?) {
        blocks.append(.code(SwiftSignature(of: draft, in: schema).text, language: "swift"))
        if let doc = draft.naming.doc { blocks.append(.text(doc)) }
        if draft.swiftName != draft.name { blocks.append(.text("Stored as '\(draft.name)'.")) }
        if let attribute = (draft as? AttributeDraft)?.attribute {
            blocks += PropertyNotes.on(attribute).map(Block.markdown)
        } else if let side = draft as? RelationshipDraft {
            describe(side, in: schema)
        } else if draft.kind == .entity {
            // A relationship that has an error would be missing from the answer.
            blocks.append(
                checked().map { .code(DeletionExplanation(deleting: draft.name, in: $0).text, language: "text") }
                    ?? .markdown("What a delete does is shown once the schema has no errors."))
        } else if let type = draft as? TypeDraft, !type.members.isEmpty {
            blocks.append(
                .code(
                    type.members.map { SwiftSignature(of: $0, in: schema).text }.joined(separator: "\n"),
                    language: "swift"))
        }
    }

    private mutating func describe(_ side: RelationshipDraft, in schema: SchemaDraft) {
        guard !side.isInverseUnknown else { return }
        blocks.append(.text(side.inverse.map { "The inverse is \($0.path)." } ?? "It has no inverse."))
        for end in [side] + (side.inverse.flatMap { $0 === side ? nil : [$0] } ?? []) {
            guard let relationship = end.relationship, let owner = schema.entity(named: end.owner)?.entity,
                NameRules.isIdentifier(owner.swiftName), NameRules.isIdentifier(relationship.swiftName)
            else { continue }
            let notes: [String] = PropertyNotes.on(relationship, of: owner)
            blocks +=
                (end === side ? notes : notes.suffix(1).map { $0.replacing("Deleting this", with: "Deleting the") })
                .map(Block.markdown)
        }
        guard side.inverse == nil, let name = schema.entity(named: side.destination)?.swiftName else { return }
        blocks.append(
            .text(
                side.cardinality == .one
                    ? "Deleting the \(name) throws while an object that survives holds it here."
                    : "Deleting the \(name) takes it out of here."))
    }

    private static func markdown(_ block: Block) -> String {
        switch block {
        case .markdown(let text): return text
        case .text(let text):
            let escaped: [String] = text.unicodeScalars.map {
                "\\`*_[]<>#|~&".unicodeScalars.contains($0) ? "\\\($0)" : "\($0)"
            }
            return escaped.joined()
        case .code(let text, let language):
            let longest: Int = text.unicodeScalars.split { $0 != "`" }.map(\.count).max() ?? 0
            let fence = String(repeating: "`", count: max(3, longest + 1))
            return "\(fence)\(language)\n\(plainText(block))\n\(fence)"
        }
    }

    private static func plainText(_ block: Block) -> String {
        switch block {
        case .code(let text, _): text.hasSuffix("\n") ? String(text.dropLast()) : text
        case .text(let text), .markdown(let text): text
        }
    }
}
