/// An edit that carries out a finding's fix. A declaration is given by the position of its name, and values are YAML.
package enum Remedy: Hashable, Sendable {
    /// Writes this in place of the word at the finding.
    case respell(String)
    /// Puts the type at the finding in quotes.
    case quoteType
    case set(key: String, value: String, declaration: SourcePosition)
    /// For a key that takes a list.
    case append(key: String, item: String, declaration: SourcePosition)
    case remove(key: String, declaration: SourcePosition)

    /// A fix that starts "did you mean 'word'?" is always about the word at its finding, so no rule need say so twice.
    init?(suggestedBy fix: String) {
        let opening: String = "did you mean '"
        guard fix.hasPrefix(opening) else { return nil }
        let rest: Substring = fix.dropFirst(opening.count)
        guard let end = rest.indices.first(where: { rest[$0...].hasPrefix("'?") }) else { return nil }
        self = .respell(String(rest[..<end]))
    }
}
