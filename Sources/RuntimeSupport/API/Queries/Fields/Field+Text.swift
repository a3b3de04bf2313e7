import SchemaIR
import SchemaStore

extension String {
    /// What a search can ignore. No locale is used, so every machine gives the same answer.
    public struct Differences: OptionSet, Hashable, Sendable {
        /// The set as bits.
        public let rawValue: UInt8

        /// Makes a set from its bits.
        public init(rawValue: UInt8) { self.rawValue = rawValue }

        /// Upper and lower case, in every script. "ß" equals "ss".
        public static var `case`: Differences { Differences(rawValue: 1) }
        /// The accents of Latin, Greek and Cyrillic, and the vowel marks of Hebrew and Arabic. "ø" equals "o", and "œ" equals "oe".
        public static var accents: Differences { Differences(rawValue: 2) }

        var folding: TextFolding? {
            rawValue & 3 == 0 ? nil : TextFolding(ignoresCase: rawValue & 1 != 0, ignoresAccents: rawValue & 2 != 0)
        }
    }
}

// No character has a special meaning. Without `ignoring:`, these ignore what the attribute does in the schema.
extension Field where Value._Unwrapped == String {
    /// The text without regard to case, in any script. Sort by it to interleave `a` and `A`.
    public var caseFolded: Field { Field(term.folded(TextFolding(ignoresCase: true))) }

    /// The text, to be sorted as people expect: without regard to case or accents, and with 2 before 10.
    ///
    /// ```swift
    /// let byTitle = Book.order(by: \.title.natural)   // Äpfel, Éclair, item 2, item 10, zebra
    /// ```
    public var natural: Field { Field(term, folding: .natural) }

    /// Whether the text is empty.
    public var isEmpty: Condition { Condition(.compare(term, .equal, Term(.value(.text(""))))) }

    /// Whether the text is the given one.
    public func equals(_ text: String, ignoringCase: Bool = false) -> Condition {
        Condition(ignoring(case: ignoringCase).equals(.text(text)))
    }

    /// Whether the text is the given one, but for some differences.
    public func equals(_ text: String, ignoring differences: String.Differences) -> Condition {
        Condition(ignoring(differences).equals(.text(text)))
    }

    /// Whether the text starts with the given one. Unless it ignores more than the attribute does, it can use an index.
    public func hasPrefix(_ text: String, ignoringCase: Bool = false) -> Condition {
        Condition(ignoring(case: ignoringCase).has(.prefix, text))
    }

    /// Whether the text starts with the given one, but for some differences.
    public func hasPrefix(_ text: String, ignoring differences: String.Differences) -> Condition {
        Condition(ignoring(differences).has(.prefix, text))
    }

    /// Whether the text ends with the given one.
    public func hasSuffix(_ text: String, ignoringCase: Bool = false) -> Condition {
        Condition(ignoring(case: ignoringCase).has(.suffix, text))
    }

    /// Whether the text ends with the given one, but for some differences.
    public func hasSuffix(_ text: String, ignoring differences: String.Differences) -> Condition {
        Condition(ignoring(differences).has(.suffix, text))
    }

    /// Whether the text holds the given one.
    public func contains(_ text: String, ignoringCase: Bool = false) -> Condition {
        Condition(ignoring(case: ignoringCase).has(.contains, text))
    }

    /// Whether the text holds the given one, but for some differences.
    ///
    /// ```swift
    /// let matches = Book.where { $0.title.contains("creme", ignoring: [.case, .accents]) }   // finds "Crème brûlée"
    /// ```
    public func contains(_ text: String, ignoring differences: String.Differences) -> Condition {
        Condition(ignoring(differences).has(.contains, text))
    }

    private func ignoring(_ differences: String.Differences) -> Operand {
        Operand(term, folding: differences.folding, type: String.self)
    }

    private func ignoring(case isIgnored: Bool) -> Operand {
        isIgnored
            ? Operand(term, folding: TextFolding(ignoresCase: true).union(operand.folding), type: String.self) : operand
    }
}
