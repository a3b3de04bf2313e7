/// A piece of PostgreSQL's SQL, with the values that it binds. As with `SQL`, interpolation takes no bare string: write
/// `\(name: column)`, `\(text: literal)`, a parameter, a number, another piece, or `\(raw: text)`.
package struct ServerSQL: Equatable, Sendable, ExpressibleByStringInterpolation, StringInterpolationProtocol {
    /// A NUL, which no SQL can hold, marks the place of each parameter. So pieces are joined with nothing to renumber.
    package private(set) var text: String
    private(set) var parameters: [Parameter] = []

    package init(raw text: String) { self.text = text }
    package init(stringLiteral text: String) { self.text = text }
    package init(stringInterpolation: ServerSQL) { self = stringInterpolation }

    package init(literalCapacity: Int, interpolationCount: Int) {
        text = ""
        if literalCapacity > 8 { text.reserveCapacity(literalCapacity + 160 * interpolationCount) }
    }

    /// A name exactly as the server has it.
    package static func name(_ name: String) -> ServerSQL {
        ServerSQL(raw: "\"" + doubling("\"", in: name) + "\"")
    }

    package mutating func appendLiteral(_ literal: String) { text += literal }
    package mutating func appendInterpolation(raw: String) { text += raw }
    package mutating func appendInterpolation(name: String) { text += ServerSQL.name(name).text }
    package mutating func appendInterpolation(_ number: Int) { text += String(number) }

    /// A text constant that means the same whatever `standard_conforming_strings` is.
    package mutating func appendInterpolation(text constant: String) {
        let quoted: String = "'" + ServerSQL.doubling("'", in: constant) + "'"
        text += constant.utf8.contains(UInt8(ascii: "\\")) ? "E" + ServerSQL.doubling("\\", in: quoted) : quoted
    }

    package mutating func appendInterpolation(_ sql: ServerSQL) {
        text += sql.text
        if parameters.isEmpty { parameters = sql.parameters } else { parameters += sql.parameters }
    }

    /// The cast makes the text tell apart statements that differ only in the types of their values.
    package mutating func appendInterpolation(_ parameter: Parameter) {
        text += "\0"
        text += parameter.cast
        parameters.append(parameter)
    }

    /// An array of keys whose length the planner cannot see, so that it plans the statement once and not at every run.
    package mutating func appendInterpolation(keys: [Int64]) {
        appendInterpolation("(SELECT \(Parameter(keys: keys)))::bigint[]" as ServerSQL)
    }

    /// What follows a column, to test that it holds one of some keys.
    package mutating func appendInterpolation(isAmong keys: [Int64]) {
        appendInterpolation(keys.count == 1 ? "= \(Parameter(keys[0]))" : "= ANY(\(keys: keys))" as ServerSQL)
    }

    /// The same text, with other values in the places of its own.
    package func binding(_ values: [Parameter]) -> ServerSQL {
        var copy = ServerSQL(raw: text)
        copy.parameters = values
        return copy
    }

    package static func += (left: inout ServerSQL, right: ServerSQL) { left.appendInterpolation(right) }

    /// The text with `$1`, `$2` and so on.
    package var numbered: String {
        guard !parameters.isEmpty else { return text }
        var (bytes, number): ([UInt8], Int) = ([], 0)
        bytes.reserveCapacity(text.utf8.count + 4 * parameters.count)
        for byte in text.utf8 {
            if byte != 0 {
                bytes.append(byte)
            } else {
                number += 1
                bytes += "$\(number)".utf8
            }
        }
        return String(decoding: bytes, as: UTF8.self)
    }

    private static func doubling(_ mark: Unicode.Scalar, in text: String) -> String {
        guard text.containsByte(where: { $0 == UInt8(ascii: mark) }) else { return text }
        return String(String.UnicodeScalarView(text.unicodeScalars.flatMap { $0 == mark ? [$0, $0] : [$0] }))
    }
}

extension Sequence<ServerSQL> {
    package func joined(_ separator: String = ", ") -> ServerSQL {
        var result: ServerSQL = ""
        for (offset, piece) in enumerated() {
            if offset > 0 { result.appendLiteral(separator) }
            result += piece
        }
        return result
    }
}
