/// A piece of SQL and the values bound to its `?` marks. Interpolation takes no bare string, so nothing goes unquoted
/// by accident: write `\(name: table)`, `\(value)`, `\(list: values)`, another `\(sql)`, or `\(raw: text)`.
///
/// The parts of an interpolation are never inlined, because each of the hundreds of uses would get its own copy.
package struct SQL: Equatable, Sendable, ExpressibleByStringInterpolation, StringInterpolationProtocol {
    package enum Binding: Equatable, Sendable {
        case value(SQLValue)
        case list([SQLValue])
        case keys([Int64])
    }

    package var text: String
    package private(set) var bindings: [Binding]

    package init(raw text: String, values: [SQLValue] = []) {
        self.text = text
        bindings = values.isEmpty ? [] : values.map(Binding.value)
    }

    package init(stringLiteral text: String) { self.init(raw: text) }
    package init(stringInterpolation: SQL) { self = stringInterpolation }

    @inline(never)
    package init(literalCapacity: Int, interpolationCount: Int) {
        self.init(raw: "")
        // Up to 15 bytes need no allocation.
        if literalCapacity > 8 { text.reserveCapacity(literalCapacity + 64 * interpolationCount) }
    }

    package static func name(_ name: String) -> SQL { SQL(raw: enclose(name, in: "\"")) }

    /// A literal where one is exact, so that the SQL reads well and can stand in a definition; else a bound value.
    package static func literal(_ value: SQLValue) -> SQL { value.literal.map { SQL(raw: $0) } ?? "\(value)" }

    @inline(never)
    package mutating func appendLiteral(_ literal: String) { if !literal.isEmpty { text += literal } }
    @inline(never)
    package mutating func appendInterpolation(raw: String) { text += raw }
    @inline(never)
    package mutating func appendInterpolation(name: String) { text += enclose(name, in: "\"") }

    @inline(never)
    package mutating func appendInterpolation(_ sql: SQL) {
        text += sql.text
        if bindings.isEmpty {
            bindings = sql.bindings
        } else if !sql.bindings.isEmpty {
            bindings += sql.bindings
        }
    }

    @inline(never)
    package mutating func appendInterpolation(_ value: SQLValue) {
        text += "?"
        bindings.append(.value(value))
    }

    /// A table of any length, with the one column `value`, that takes a single bound variable. It can follow `IN`.
    package mutating func appendInterpolation(list: [SQLValue]) {
        text += "\(ValueList.name)(?)"
        bindings.append(.list(list))
    }

    /// The same as `list`, for row keys.
    package mutating func appendInterpolation(keys: [Int64]) {
        text += "\(ValueList.name)(?)"
        bindings.append(.keys(keys))
    }

    package static func += (left: inout SQL, right: SQL) { left.appendInterpolation(right) }
}

extension Sequence<SQL> {
    package func joined(_ separator: String = ", ") -> SQL {
        var result: SQL = ""
        for (offset, piece) in enumerated() {
            if offset > 0 { result.appendLiteral(separator) }
            result += piece
        }
        return result
    }
}

extension ArraySlice<SQL> {
    /// Joins one test or more with AND or OR. A balanced tree keeps a long chain within SQLite's limit on depth.
    package func balanced(_ word: String) -> SQL {
        if count == 1 { return self[startIndex] }
        let middle: Int = startIndex + count / 2
        return "(\(self[..<middle].balanced(word)) \(raw: word) \(self[middle...].balanced(word)))"
    }
}
