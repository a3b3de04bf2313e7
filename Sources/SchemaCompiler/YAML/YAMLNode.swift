/// A YAML value and its position. A scalar stays text: only its reader knows what type it should have.
package final class YAMLNode: Sendable {
    package enum Kind: Sendable {
        case scalar, list, mapping
        /// A value whose fault has been reported already. Readers pass over it in silence.
        case invalid
    }

    package let kind: Kind
    package let position: SourcePosition
    /// Just past the value. A list or a mapping that has no brackets reaches to whatever follows it.
    package let end: SourcePosition
    /// A scalar's text.
    package let text: String
    /// Whether a scalar was written with no quotes and not as a block.
    package let isPlain: Bool
    /// A scalar's anchor.
    let anchor: YAMLAnchor?
    /// A list's values.
    package let elements: [YAMLNode]
    /// A mapping's entries in written order, with those of `<<` merged in. No two have the same name.
    package let entries: [YAMLEntry]

    init(
        _ kind: Kind, at position: SourcePosition, end: SourcePosition? = nil, text: String = "", isPlain: Bool = false,
        anchor: YAMLAnchor? = nil, elements: [YAMLNode] = [], entries: [YAMLEntry] = []
    ) {
        self.kind = kind
        self.position = position
        self.end = end ?? position
        self.text = text
        self.isPlain = isPlain
        self.anchor = anchor
        self.elements = elements
        self.entries = entries
    }

    /// Whether nothing at all was written.
    package var isEmpty: Bool { isPlain && text.isEmpty }

    /// Whether this is empty or one of YAML's spellings of null.
    package var isNull: Bool {
        isPlain && (text.isEmpty || text == "~" || text == "null" || text == "Null" || text == "NULL")
    }

    /// The values where a list is expected. One bare value is a list of one.
    package var items: [YAMLNode] { kind == .list ? elements : isEmpty ? [] : [self] }

    /// How a message refers to the value.
    package var summary: String {
        switch kind {
        case .list: "a list"
        case .mapping: "a mapping"
        case .scalar, .invalid: isEmpty ? "nothing" : text.quotedForMessage
        }
    }
}

/// The `&name` before a value. It changes only while its file is parsed, before any reader has the tree.
final class YAMLAnchor: @unchecked Sendable {
    let name: String
    var isAliased: Bool = false

    init(_ name: String) { self.name = name }
}

/// A key of a mapping, and its value.
package struct YAMLEntry: Sendable {
    package var name: String
    /// Where the key is written.
    package let position: SourcePosition
    package let value: YAMLNode
}

extension String {
    /// The text in single quotes, cut short if it is long.
    package var quotedForMessage: String {
        let start: Substring.UnicodeScalarView = unicodeScalars.prefix(80)
        return "'\(String(start))\(start.endIndex == unicodeScalars.endIndex ? "" : "...")'"
    }
}
