/// A word, a literal, a quoted name with its quotes, an operator, or one other character of some SQL.
package struct SQLToken {
    private static let operators: [String] = ["->>", "->", "||", "<=", ">=", "<>", "!=", "==", "<<", ">>"]

    package let text: String
    /// Whether white space or a comment stands before it.
    package let isSpaced: Bool

    package static func all(in sql: String) -> [SQLToken] {
        var tokens: [SQLToken] = []
        var rest: ArraySlice<UInt8> = Array(sql.utf8)[...]
        var isSpaced: Bool = false
        while let first = rest.first {
            let isBlank: Bool = first <= 0x20 || rest.starts(with: "--".utf8) || rest.starts(with: "/*".utf8)
            let token: ArraySlice<UInt8> = rest.prefix(first <= 0x20 ? 1 : length(ofTokenAt: rest))
            rest = rest.dropFirst(token.count)
            if !isBlank { tokens.append(SQLToken(text: String(decoding: token, as: UTF8.self), isSpaced: isSpaced)) }
            isSpaced = isBlank
        }
        return tokens
    }

    /// A keyword, a number or a name, without its quotes. It is nil for a text, a blob or punctuation.
    var word: String? {
        guard let first = text.utf8.first, text.utf8.last != UInt8(ascii: "'") else { return nil }
        return SQLToken.isWord(first) || "\"`[".utf8.contains(first) ? SQLToken.unquoted(text) : nil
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

    private static func length(ofTokenAt rest: ArraySlice<UInt8>) -> Int {
        func through(_ end: String, from start: Int) -> Int {
            rest.dropFirst(start).firstRange(of: Array(end.utf8)).map { $0.upperBound - rest.startIndex } ?? rest.count
        }
        if rest.starts(with: "--".utf8) { return through("\n", from: 2) }
        if rest.starts(with: "/*".utf8) { return through("*/", from: 2) }
        if rest.starts(with: "[".utf8) { return through("]", from: 1) }
        if let quote = ["'", "\"", "`"].first(where: { rest.starts(with: $0.utf8) }) {
            var length: Int = through(quote, from: 1)
            while rest.dropFirst(length).starts(with: quote.utf8) { length = through(quote, from: length + 1) }
            return length
        }
        if rest.starts(with: "x'".utf8) || rest.starts(with: "X'".utf8) { return through("'", from: 2) }
        if let symbol = operators.first(where: { rest.starts(with: $0.utf8) }) { return symbol.utf8.count }
        func word(from start: Int) -> Int { start + rest.dropFirst(start).prefix(while: isWord).count }
        var length: Int = word(from: rest.starts(with: "?".utf8) ? 1 : 0)
        guard isDigit(rest.dropFirst(rest.starts(with: ".".utf8) ? 1 : 0).first),
            !rest.starts(with: "0x".utf8), !rest.starts(with: "0X".utf8)
        else { return max(1, length) }
        if rest.dropFirst(length).starts(with: ".".utf8) { length = word(from: length + 1) }
        let hasSignedExponent: Bool = ["e+", "e-", "E+", "E-"].contains {
            rest.dropFirst(length - 1).starts(with: $0.utf8)
        }
        return hasSignedExponent ? word(from: length + 1) : length
    }

    private static func isWord(_ byte: UInt8) -> Bool {
        byte >= 0x80 || (0x61...0x7A).contains(byte | 0x20) || isDigit(byte) || "_$".utf8.contains(byte)
    }

    private static func isDigit(_ byte: UInt8?) -> Bool { (0x30...0x39).contains(byte ?? 0) }
}
