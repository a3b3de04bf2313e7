import SchemaCompiler

// Where keys, scalars and the names inside them are written. The tree gives only where each starts.
extension SourceText {
    /// Past the `&anchor` that may stand before a value, and the space after it.
    func skipAnchor(at start: Int) -> Int {
        guard self[start] == "&" else { return start }
        return skip(from: skip(from: start, while: \.continuesWord), while: \.isSpace)
    }

    /// A key, with its quotes.
    func key(_ name: String, at position: SourcePosition) -> Range<Int> {
        let start: Int = skipAnchor(at: offset(of: position))
        guard let quote = self[start], quote.isQuote else {
            return start..<min(start + name.unicodeScalars.count, scalars.count)
        }
        var end: Int = start + 1
        while end < scalars.count {
            let isEscape: Bool = quote == "\"" ? self[end] == "\\" : self[end] == quote && self[end + 1] == quote
            if !isEscape, self[end] == quote { return start..<end + 1 }
            end += isEscape ? 2 : 1
        }
        return start..<scalars.count
    }

    /// A scalar with its quotes, or a collection with its brackets.
    func token(from start: SourcePosition, to end: SourcePosition) -> Range<Int> {
        let last: Int = offset(of: end)
        let first: Int = min(skipAnchor(at: offset(of: start)), last)
        return first..<max(first, skipBack(from: last, while: \.isSpace))
    }

    func token(of node: YAMLNode) -> Range<Int> { token(from: node.position, to: node.end) }

    func unquoted(_ token: Range<Int>) -> Range<Int> {
        token.count >= 2 && self[token.lowerBound]?.isQuote == true ? token.dropFirst().dropLast() : token
    }

    /// The name in a type such as `"[String: Price]?"`.
    func typeName(in token: Range<Int>) -> Range<Int> {
        var name: Range<Int> = unquoted(token)
        if let mark = name.last(where: { self[$0] == "[" || self[$0] == ":" }) { name = mark + 1..<name.upperBound }
        while let first = name.first, self[first] == " " { name.removeFirst() }
        while let last = name.last, " ]?".unicodeScalars.contains(scalars[last]) { name.removeLast() }
        return name
    }

    /// The name in a sort key such as `-title.natural`.
    func memberName(in token: Range<Int>) -> Range<Int> {
        let name: Range<Int> = unquoted(token).prefix { self[$0] != "." }
        return self[name.lowerBound] == "-" ? name.dropFirst() : name
    }

    /// Writes a name in the place of another, in quotes if it has the scalar to itself and needs them.
    func respell(_ name: Range<Int>, of token: Range<Int>, as new: String) -> Edit {
        guard name == unquoted(token) else { return replace(name, with: new) }
        let isBare: Bool = new == "true" || new == "false" || YAMLText.identifier(new) == new
        if name == token { return replace(name, with: isBare ? new : YAMLText.quoted(new)) }
        return isBare ? replace(name, with: new) : replace(token, with: YAMLText.quoted(new))
    }

    /// Each key and scalar of the file under its start, with the value that goes with it.
    func tokens() -> [Int: (range: Range<Int>, value: YAMLNode)] {
        var found: [Int: (range: Range<Int>, value: YAMLNode)] = [:]
        var seen: Set<ObjectIdentifier> = []
        var pending: [YAMLNode] = root.map { [$0] } ?? []
        while let node = pending.popLast() {
            guard seen.insert(ObjectIdentifier(node)).inserted else { continue }
            if node.kind == .scalar, !node.isEmpty { found[offset(of: node.position)] = (token(of: node), node) }
            for entry in node.entries {
                found[offset(of: entry.position)] = (key(entry.name, at: entry.position), entry.value)
            }
            pending += node.elements + node.entries.map(\.value)
        }
        return found
    }
}
