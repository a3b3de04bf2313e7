import SchemaIR
import SchemaStore

/// The tokens of a definition. SQLite's pragmas say nothing of checks and collations, and give defaults as text.
struct SQLTokens {
    private struct Token {
        let text: String
        /// Whether white space or a comment stands before it.
        let isSpaced: Bool
    }

    private var tokens: [Token] = []

    init(_ sql: String) {
        var rest: ArraySlice<UInt8> = Array(sql.utf8)[...]
        var isSpaced: Bool = false
        while let first = rest.first {
            let isComment: Bool = rest.starts(with: "--".utf8) || rest.starts(with: "/*".utf8)
            let token: ArraySlice<UInt8> = rest.prefix(SQLTokens.length(ofTokenAt: rest))
            rest = rest.dropFirst(token.count)
            let isBlank: Bool = isComment || first <= 0x20
            if !isBlank { tokens.append(Token(text: String(decoding: token, as: UTF8.self), isSpaced: isSpaced)) }
            isSpaced = isBlank
        }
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
        let word: ArraySlice<UInt8> = rest.prefix { byte in
            byte >= 0x80 || (0x61...0x7A).contains(byte | 0x20) || (0x30...0x39).contains(byte)
                || "_$".utf8.contains(byte)
        }
        return max(1, word.count)
    }

    /// The offsets of a keyword. Text and quoted names keep their quotes, so they never match.
    private func offsets(of keyword: String) -> [Int] {
        tokens.indices.filter { tokens[$0].text.uppercased() == keyword }
    }

    /// Each `CHECK (…)`, on one line.
    var checks: [String] {
        offsets(of: "CHECK").map { start in
            var text: String = "CHECK"
            var depth: Int = 0
            for token in tokens[(start + 1)...] {
                text += (token.isSpaced || depth == 0 ? " " : "") + token.text
                depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0
                if depth == 0 { break }
            }
            return text
        }
    }

    /// The distinct words that follow a keyword, in upper case.
    func words(after keyword: String) -> [String] {
        Set(
            offsets(of: keyword).compactMap { tokens.dropFirst($0 + 1).first?.text }.map {
                SQLTokens.unquoted($0).uppercased()
            }
        ).sorted()
    }

    /// The expression in upper case, with no spaces and no brackets around it.
    var compact: String { bare.joined().uppercased() }

    /// The value of an expression that is one literal, or nil.
    var literal: SQLValue? {
        let parts: [String] = bare
        if let known = ["NULL": SQLValue.null, "TRUE": .integer(1), "FALSE": .integer(0)][compact] { return known }
        if parts.count == 1, let mark = parts[0].first, mark == "'" || mark == "\"" {
            return .text(SQLTokens.unquoted(parts[0]))
        }
        if parts.count == 2, parts[0].uppercased() == "X" {
            let digits: [Int] = parts[1].compactMap(\.hexDigitValue)
            return .blob(stride(from: 1, to: digits.count, by: 2).map { UInt8(digits[$0 - 1] * 16 + digits[$0]) })
        }
        if let integer = compact.hasPrefix("0X") ? Int64(compact.dropFirst(2), radix: 16) : Int64(compact) {
            return .integer(integer)
        }
        return DecimalText(compact) == nil ? nil : Double(compact).map(SQLValue.real)
    }

    private var bare: [String] {
        var parts: ArraySlice<String> = tokens.map(\.text)[...]
        while parts.first == "(", parts.last == ")" { parts = parts.dropFirst().dropLast() }
        return Array(parts)
    }

    private static func unquoted(_ token: String) -> String {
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
