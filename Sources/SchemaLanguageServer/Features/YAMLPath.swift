import SchemaCompiler

/// The way from the top of a file to the key or the scalar at a place. Lists are no steps of their own.
struct YAMLPath {
    struct Step {
        let key: String
        let value: YAMLNode
    }

    private(set) var steps: [Step] = []
    private(set) var isKey: Bool = false
    private(set) var word: String = ""
    private(set) var token: Range<Int> = 0..<0
    /// The other keys of its mapping, or the other scalars of its list.
    private(set) var siblings: [String] = []

    init?(to offset: Int, in text: SourceText) {
        guard let root = text.root, find(offset, in: root, text: text) else { return nil }
    }

    private mutating func find(_ offset: Int, in node: YAMLNode, text: SourceText) -> Bool {
        if node.kind == .scalar {
            (word, token) = (node.text, text.token(of: node))
            return !node.isEmpty && Span(token, in: text).touches(offset)
        }
        for element in node.elements where find(offset, in: element, text: text) {
            if element.kind == .scalar || element.entries.map(\.name) == [word] {
                siblings = node.elements.filter { $0 !== element }.map(\.text)
            }
            return true
        }
        // What an `x-` key holds means what it does where an alias repeats it.
        for entry in node.entries where !(steps.isEmpty && entry.name.hasPrefix("x-")) {
            token = text.key(entry.name, at: entry.position)
            if Span(token, in: text).touches(offset) {
                (isKey, word, siblings) = (true, entry.name, node.entries.map(\.name).filter { $0 != entry.name })
                return true
            }
            steps.append(Step(key: entry.name, value: entry.value))
            if find(offset, in: entry.value, text: text) { return true }
            steps.removeLast()
        }
        return false
    }
}
