/// Collects lines of Swift, and owns their indentation.
struct SwiftWriter {
    private(set) var text: String = ""
    private var indent: String = ""

    mutating func line() { text += "\n" }

    mutating func line(_ content: String) {
        text += indent
        text += content
        text += "\n"
    }

    mutating func open(_ content: String) {
        line(content)
        indent += "    "
    }

    mutating func close(_ content: String = "}") {
        indent.removeLast(4)
        line(content)
    }

    /// Writes a documentation comment: a user's text, whatever it holds, and then our notes as a paragraph of their own.
    mutating func doc(_ text: String?, notes: [String] = []) {
        if text == nil, notes.isEmpty { return }
        var lines: [Substring] = text?.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline) ?? []
        while lines.last?.isEmpty == true { lines.removeLast() }
        if !lines.isEmpty, !notes.isEmpty { lines.append("") }
        for content in lines {
            let scalars: [Unicode.Scalar] = content.unicodeScalars.map { SwiftText.isUnprintable($0) ? " " : $0 }
            line(scalars.isEmpty ? "///" : "/// " + String(String.UnicodeScalarView(scalars)))
        }
        for note in notes { line("/// " + note) }
    }
}
