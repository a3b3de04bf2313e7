import SchemaCompiler

/// Changes one key of a declaration, and leaves every comment and every other character where it is.
///
/// A short form is written out as far as the new key needs:
///
///     title: String?  # shown in lists        title: { type: "String?", renamedFrom: name }  # shown in lists
struct DeclarationEditor {
    private let draft: Draft
    private let text: SourceText
    private let written: WrittenEntry

    init(_ draft: Draft, in text: SourceText) {
        (self.draft, self.text) = (draft, text)
        written = WrittenEntry(draft.name, at: draft.position, value: draft.value, in: text)
    }

    /// `value` is YAML.
    func set(_ key: String, to value: String) -> [Edit] {
        if key == shortKey { return [replacingValue(of: written, with: value)] }
        return own(key).map { [replacingValue(of: $0, with: value)] } ?? add("\(key): \(value)")
    }

    /// Adds an item to a list. The list's one item may be written bare.
    func append(_ item: String, to key: String) -> [Edit] {
        let items: [YAMLNode] = shortKey == nil ? draft.keys[key]?.items ?? [] : []
        guard let last = items.last else { return set(key, to: item) }
        guard let entry = own(key), entry.holds(last.position), !entry.isShared else {
            return set(key, to: YAMLText.list(items.map { YAMLText.scalar($0.text) } + [item]))
        }
        let end: Int = text.token(of: last).upperBound
        if entry.form == .block { return [text.insert(line("- " + item, at: entry.contentColumn), at: entry.end)] }
        if entry.node.kind == .list { return [text.insert(", " + item, at: end)] }
        return [text.insert("[", at: entry.start), text.insert(", \(item)]", at: end)]
    }

    /// Takes an item out of a list, and may add another at its end.
    func remove(_ old: String, from key: String, appending new: String? = nil) -> [Edit] {
        let items: [YAMLNode] = shortKey == nil ? draft.keys[key]?.items ?? [] : []
        guard items.contains(where: { $0.text == old }) else { return [] }
        let values: [String] = (items.map(\.text).filter { $0 != old } + (new.map { [$0] } ?? [])).map(YAMLText.scalar)
        if values.isEmpty { return remove(key) }
        guard let entry = own(key), !entry.isShared, values.count == items.count,
            items.allSatisfy({ entry.holds($0.position) })
        else { return set(key, to: values.count == 1 ? values[0] : YAMLText.list(values)) }
        return zip(items, values).map { text.replace(text.token(of: $0), with: $1) }
    }

    /// No edits if the key is not the declaration's own to remove.
    func remove(_ key: String) -> [Edit] {
        guard let entry = own(key) else { return [] }
        let start: Int = entry.key.lowerBound
        if written.form == .block {
            let before: Int = text.line(at: text.line(at: start).lowerBound - 1).upperBound
            return [text.replace(before..<text.line(at: entry.end).upperBound, with: "")]
        }
        let after: Int = text.skip(from: entry.end, while: \.isBlank)
        if text[after] == "," {
            return [text.replace(start..<text.skip(from: after + 1, while: \.isBlank), with: "")]
        }
        let before: Int = text.skipBack(from: start, while: \.isBlank)
        return [text.replace((text[before - 1] == "," ? before - 1 : start)..<entry.end, with: "")]
    }

    /// The key that the whole value stands for, in a short form.
    private var shortKey: String? {
        draft.keys.entries.first { $0.value === draft.value && draft.kind != .external }?.name
    }

    private func own(_ key: String) -> WrittenEntry? {
        guard shortKey == nil, !written.isShared, let entry = draft.keys.entry(key), written.holds(entry.position)
        else { return nil }
        return WrittenEntry(entry, in: text)
    }

    private func replacingValue(of entry: WrittenEntry, with value: String) -> Edit {
        guard entry.form == .inline || entry.form == .alias else {
            return text.replace(entry.key.upperBound..<entry.end, with: ": " + value)
        }
        return text.replace(entry.start..<entry.end, with: value)
    }

    private func add(_ entry: String) -> [Edit] {
        if written.form == .bare {
            // An enum's only case need not be in a list, and could not take a colon there.
            guard text[text.skipBack(from: written.key.lowerBound, while: \.isBlank) - 1] == ":" else {
                return [text.insert(": { \(entry) }", at: written.start)]
            }
            return [text.insert("[", at: written.key.lowerBound), text.insert(": { \(entry) }]", at: written.start)]
        }
        if draft.value.isNull { return [replacingValue(of: written, with: "{ \(entry) }")] }
        if let key = shortKey ?? (written.form == .alias || written.isShared ? "<<" : nil) {
            return written.form == .block ? nestBlock(under: key, beside: entry) : nestInline(under: key, beside: entry)
        }
        if written.form == .block { return [text.insert(line(entry, at: written.contentColumn), at: headerEnd)] }
        let brace: Int = written.end - 1
        let last: Int = text.skipBack(from: brace, while: \.isBlank)
        if text[last - 1] == "{" { return [text.replace(last..<brace, with: " \(entry) ")] }
        // The line before a brace that stands alone may end in a comment, so the key goes first.
        if text[last - 1]?.isLineBreak == true {
            return [text.insert(" \(entry),", at: text.skipAnchor(at: written.start) + 1)]
        }
        return [text.insert((text[last - 1] == "," ? " " : ", ") + entry, at: last)]
    }

    private func nestInline(under key: String, beside entry: String) -> [Edit] {
        let token: Range<Int> = text.token(of: draft.value)
        // Some YAML readers take a '?' inside braces for the start of a key.
        let needsQuotes: Bool = written.form == .inline && draft.value.isPlain && draft.value.text.contains("?")
        return [text.insert("{ \(key): ", at: written.start)]
            + (needsQuotes ? [text.insert("\"", at: token.lowerBound), text.insert("\"", at: token.upperBound)] : [])
            + [text.insert(", \(entry) }", at: written.end)]
    }

    private func nestBlock(under key: String, beside entry: String) -> [Edit] {
        let step: Int = written.contentColumn > written.column ? written.contentColumn - written.column : 2
        let header: String = line(entry, at: written.column + step) + line(key + ":", at: written.column + step)
        // An anchor stays with the value that it names.
        let isAnchored: Bool = text[written.start] == "&" && written.start < headerEnd
        let place: Int = isAnchored ? text.skipBack(from: written.start, while: \.isBlank) : headerEnd
        return [text.insert(header, at: place)]
            + written.lines.filter { !$0.isEmpty }.map { text.insert(spaces(step), at: $0.lowerBound) }
    }

    /// The end of the line that has the declaration's name.
    private var headerEnd: Int { text.line(at: written.key.lowerBound).upperBound }

    private func line(_ content: String, at column: Int) -> String { text.newline + spaces(column) + content }

    private func spaces(_ count: Int) -> String { String(repeating: " ", count: count) }
}
