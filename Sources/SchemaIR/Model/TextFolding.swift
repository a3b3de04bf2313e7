/// The differences between texts that a comparison ignores. Every folding also ignores whether an accent is composed.
package struct TextFolding: Hashable, Sendable {
    package var ignoresCase: Bool
    package var ignoresAccents: Bool
    /// Whether runs of digits count as numbers, so that 9 comes before 10, and 07 equals 7.
    package var readsNumbers: Bool

    /// Equal where Swift's `==` says so.
    package static var canonical: TextFolding { TextFolding() }
    /// The order in which people expect a list of names.
    package static var natural: TextFolding { TextFolding(ignoresCase: true, ignoresAccents: true, readsNumbers: true) }

    package init(ignoresCase: Bool = false, ignoresAccents: Bool = false, readsNumbers: Bool = false) {
        (self.ignoresCase, self.ignoresAccents, self.readsNumbers) = (ignoresCase, ignoresAccents, readsNumbers)
    }

    /// Reads `words`. Any others are passed over.
    package init(words: [String]) {
        self.init(
            ignoresCase: words.contains("case"), ignoresAccents: words.contains("accents"),
            readsNumbers: words.contains("numbers"))
    }

    /// As a schema's `ignoring` and the SQL function `schemagen_fold` take it.
    package var words: [String] {
        var words: [String] = []
        if ignoresCase { words.append("case") }
        if ignoresAccents { words.append("accents") }
        if readsNumbers { words.append("numbers") }
        return words
    }

    /// Ignores what either does.
    package func union(_ other: TextFolding?) -> TextFolding { TextFolding(words: words + (other?.words ?? [])) }
}
