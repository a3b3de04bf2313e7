import SchemaIR

/// A value as SQLite holds it. Text is compared by its bytes, as SQLite compares it.
package enum SQLValue: Hashable, Sendable {
    case null
    case integer(Int64)
    case real(Double)
    case text(String)
    case blob([UInt8])

    package static func == (left: SQLValue, right: SQLValue) -> Bool {
        switch (left, right) {
        case (.null, .null): true
        case (.integer(let left), .integer(let right)): left == right
        case (.real(let left), .real(let right)): left == right
        case (.text(let left), .text(let right)): left.hasSameBytes(as: right)
        case (.blob(let left), .blob(let right)): left == right
        default: false
        }
    }

    package var integer: Int64? {
        if case .integer(let value) = self { value } else { nil }
    }

    package var text: String? {
        if case .text(let value) = self { value } else { nil }
    }

    /// The value as an SQL literal, or nil where SQLite might not read a literal back exactly.
    package var literal: String? {
        switch self {
        case .null: "NULL"
        case .integer(let value): String(value)
        case .real(let value): value.hasExactLiteral ? String(value) : nil
        case .text(let value): value.utf8.contains(0) ? nil : enclose(value, in: "'")
        case .blob(let bytes): "x'" + bytes.map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined() + "'"
        }
    }
}

extension String {
    /// Unlike `==`, this tells a composed accent from a decomposed one.
    package func hasSameBytes(as other: String) -> Bool {
        utf8.count == other.utf8.count && utf8.elementsEqual(other.utf8)
    }
}

/// Puts the text between two marks, doubling any that it holds.
func enclose(_ text: String, in mark: Unicode.Scalar) -> String {
    var result: String = String(mark)
    if text.containsByte(where: { $0 == UInt8(ascii: mark) }) {
        for scalar in text.unicodeScalars {
            result.unicodeScalars.append(scalar)
            if scalar == mark { result.unicodeScalars.append(mark) }
        }
    } else {
        result += text
    }
    result.unicodeScalars.append(mark)
    return result
}
