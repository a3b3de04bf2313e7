import SchemaCompiler

/// How a key and its value are laid out in a file.
struct WrittenEntry {
    enum Form {
        /// A case in a list, with no colon.
        case bare
        /// Nothing follows the colon.
        case empty
        case alias
        /// A scalar, or a collection in brackets.
        case inline
        /// A collection on indented lines.
        case block
    }

    let text: SourceText
    let node: YAMLNode
    let key: Range<Int>
    let form: Form
    /// Where the value starts, with its anchor.
    let start: Int

    init(_ name: String, at position: SourcePosition, value: YAMLNode, in text: SourceText) {
        (self.text, node) = (text, value)
        key = text.key(name, at: position)
        let colon: Int = text.skip(from: key.upperBound, while: \.isBlank)
        let first: Int = WrittenEntry.skipComments(from: colon + 1, in: text)
        if text[colon] != ":" {
            (form, start) = (.bare, key.upperBound)
        } else if value.isEmpty {
            (form, start) = (.empty, colon + 1)
        } else if text[first] == "*" {
            (form, start) = (.alias, first)
        } else {
            let opening: Unicode.Scalar? = text[WrittenEntry.skipComments(from: text.skipAnchor(at: first), in: text)]
            (form, start) = (value.kind == .scalar || opening == "[" || opening == "{" ? .inline : .block, first)
        }
    }

    init(_ entry: YAMLEntry, in text: SourceText) {
        self.init(entry.name, at: entry.position, value: entry.value, in: text)
    }

    /// Just past the value.
    var end: Int {
        switch form {
        case .bare, .empty: start
        case .alias: text.skip(from: start, while: \.continuesWord)
        case .inline: max(start, text.token(of: node).upperBound)
        case .block: lines.last?.upperBound ?? start
        }
    }

    /// The key's column, from 0.
    var column: Int { key.lowerBound - text.line(at: key.lowerBound).lowerBound }

    /// The lines of a block, with the comments among them and those that are indented under it.
    var lines: [Range<Int>] {
        var found: [Range<Int>] = []
        var count: Int = 0
        let column: Int = column
        for line in text.lines(after: key.lowerBound) {
            let first: Int = text.skip(from: line.lowerBound, while: \.isBlank)
            let depth: Int = first - line.lowerBound
            let isOwn: Bool = depth > column || (depth == column && node.kind == .list && text[first] == "-")
            guard isOwn || first == line.upperBound || text[first] == "#" else { break }
            found.append(line)
            if isOwn, first < line.upperBound { count = found.count }
        }
        return Array(found.prefix(count))
    }

    /// The column of a block's keys or dashes.
    var contentColumn: Int {
        let first: Int = WrittenEntry.skipComments(from: text.line(at: key.lowerBound).upperBound, in: text)
        return first - text.line(at: first).lowerBound
    }

    /// Whether an alias repeats the value, so that an edit inside it would show elsewhere.
    var isShared: Bool {
        guard text[start] == "&" else { return false }
        let name: String = text[start + 1..<text.skip(from: start, while: \.continuesWord)]
        return text[start..<text.scalars.count].contains("*" + name)
    }

    /// Whether a place lies in the value as it is written here, and not in one that an alias or `<<` brings in.
    func holds(_ position: SourcePosition) -> Bool {
        position.file.path == text.path && (start..<end).contains(text.offset(of: position))
    }

    private static func skipComments(from start: Int, in text: SourceText) -> Int {
        var offset: Int = text.skip(from: start, while: \.isSpace)
        while text[offset] == "#" { offset = text.skip(from: text.line(at: offset).upperBound, while: \.isSpace) }
        return offset
    }
}
