/// A word, a literal, a quoted name with its quotes, an operator, or one other character of some SQL.
package struct SQLToken {
    package var text: String
    /// Whether white space or a comment stands before it.
    package let isSpaced: Bool

    package static func all(in sql: String) -> [SQLToken] {
        let scanner = SQLScanner(bytes: Array(sql.utf8))
        var tokens: [SQLToken] = []
        var start: Int = 0
        var isSpaced: Bool = false
        while start < scanner.bytes.count {
            let blank: Int? = scanner.end(ofBlankAt: start)
            let end: Int = blank ?? scanner.end(ofTokenAt: start)
            if blank == nil {
                let text = String(decoding: scanner.bytes[start..<end], as: UTF8.self)
                tokens.append(SQLToken(text: text, isSpaced: isSpaced))
            }
            (start, isSpaced) = (end, blank != nil)
        }
        return tokens
    }

    /// A keyword, a number or a name, without its quotes. It is nil for a text, a blob or punctuation.
    var word: String? {
        guard let first = text.utf8.first, text.utf8.last != UInt8(ascii: "'") else { return nil }
        return SQLScanner.isWord(Unicode.Scalar(first)) || "\"`[".utf8.contains(first) ? SQLToken.unquoted(text) : nil
    }

    /// A name or a text without its quotes.
    package static func unquoted(_ token: String) -> String {
        guard let mark = token.unicodeScalars.first, "'\"`[".unicodeScalars.contains(mark) else { return token }
        var text: String = ""
        var isDoubled: Bool = false
        for scalar in token.unicodeScalars.dropFirst().dropLast() {
            if !isDoubled { text.unicodeScalars.append(scalar) }
            isDoubled = !isDoubled && scalar == mark && mark != "["
        }
        return text
    }
}

private struct SQLScanner {
    let bytes: [UInt8]

    /// The byte at an offset, or NUL past the end.
    private subscript(offset: Int) -> Unicode.Scalar { Unicode.Scalar(offset < bytes.count ? bytes[offset] : 0) }

    /// Nil unless white space or a comment starts there.
    func end(ofBlankAt start: Int) -> Int? {
        switch (self[start], self[start + 1]) {
        case ("-", "-"): return end(after: "\n", from: start + 2)
        case ("/", "*"):
            var offset: Int = start + 2
            repeat { offset = end(after: "*", from: offset) } while offset < bytes.count && self[offset] != "/"
            return min(offset + 1, bytes.count)
        default: return bytes[start] <= 0x20 ? start + 1 : nil
        }
    }

    func end(ofTokenAt start: Int) -> Int {
        let first: Unicode.Scalar = self[start]
        switch (first, self[start + 1]) {
        case ("[", _): return end(after: "]", from: start + 1)
        case ("'", _), ("\"", _), ("`", _):
            var offset: Int = start
            repeat { offset = end(after: first, from: offset + 1) } while self[offset] == first
            return offset
        case ("x", "'"), ("X", "'"): return end(after: "'", from: start + 2)
        case ("-", ">"): return start + (self[start + 2] == ">" ? 3 : 2)
        case ("|", "|"), ("<", "="), (">", "="), ("<", ">"), ("!", "="), ("=", "="), ("<", "<"), (">", ">"):
            return start + 2
        case ("?", _), ("0", "x"), ("0", "X"): return end(ofWordAt: start + 1)
        case ("0"..."9", _), (".", "0"..."9"): return end(ofNumberAt: start)
        default: return max(start + 1, end(ofWordAt: start))
        }
    }

    private func end(ofNumberAt start: Int) -> Int {
        var offset: Int = end(ofWordAt: start)
        if self[offset] == "." { offset = end(ofWordAt: offset + 1) }
        switch (self[offset - 1], self[offset]) {
        case ("e", "+"), ("e", "-"), ("E", "+"), ("E", "-"): return end(ofWordAt: offset + 1)
        default: return offset
        }
    }

    private func end(ofWordAt start: Int) -> Int {
        var offset: Int = start
        while SQLScanner.isWord(self[offset]) { offset += 1 }
        return offset
    }

    private func end(after mark: Unicode.Scalar, from start: Int) -> Int {
        var offset: Int = start
        while offset < bytes.count, self[offset] != mark { offset += 1 }
        return min(offset + 1, bytes.count)
    }

    static func isWord(_ byte: Unicode.Scalar) -> Bool {
        switch byte {
        case "a"..."z", "A"..."Z", "0"..."9", "_", "$": true
        default: !byte.isASCII
        }
    }
}
