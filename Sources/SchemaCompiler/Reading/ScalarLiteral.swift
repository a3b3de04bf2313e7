import SchemaIR

/// Why a written value cannot be used.
struct LiteralError: Error {
    let message: String
    let fix: String
}

/// Reads a scalar by its declared type, into the one form that the IR has for each value.
package enum ScalarLiteral {
    static func json(of node: YAMLNode, as type: ScalarType) throws(LiteralError) -> JSON {
        let value: JSON? = type == .bool ? node.boolean.map(JSON.bool) : json(of: node.text, as: type)
        if node.kind == .scalar, let value { return value }
        throw LiteralError(message: "\(node.summary) is not a valid \(type.rawValue)", fix: advice(for: node, as: type))
    }

    /// The value that a schema means by the text, or nil if that is not one of the type.
    package static func json(of text: String, as type: ScalarType) -> JSON? {
        switch type {
        case .string: return .string(text)
        case .bool: return Bool(text).map(JSON.bool)
        case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32:
            return NumberText.integer(text).flatMap { type.integerRange?.contains($0) == true ? .integer($0) : nil }
        case .double, .timeInterval: return NumberText.real(text, as: Double.self).map(JSON.number)
        case .float: return NumberText.real(text, as: Float.self).map(JSON.number)
        case .decimal:
            return DecimalText(NumberText.ungrouped(text)).flatMap { $0.decimal == nil ? nil : .number($0.description) }
        case .date: return DateText.seconds(from: text).map { .number(String($0)) }
        case .uuid: return UUID(uuidString: text).map { .string($0.uuidString) }
        case .url: return URL(string: text)?.absoluteString == text ? .string(text) : nil
        case .data:
            return Data(base64Encoded: text.filter { !$0.isWhitespace }).map { .string($0.base64EncodedString()) }
        }
    }

    private static func advice(for node: YAMLNode, as type: ScalarType) -> String {
        switch type {
        case .string: return "put the text in quotes"
        case .bool: return node.booleanAdvice
        case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32:
            return type.integerRange.map { "write a whole number from \($0.lowerBound) to \($0.upperBound)" } ?? ""
        case .decimal: return "write a number of at most 38 digits, such as 9.99"
        case .date: return "write a fixed date, such as 2024-01-31 or 2024-01-31T09:30:00Z"
        case .uuid: return "write a UUID such as 123E4567-E89B-12D3-A456-426614174000"
        case .url:
            return URL(string: node.text).map { "did you mean '\($0.absoluteString)'?" }
                ?? "write a URL such as https://example.com"
        case .data: return "write the bytes in Base64, or \"\" for none"
        case .double, .float, .timeInterval: return "write a finite number that \(type.rawValue) can hold, such as 1.5"
        }
    }
}

/// Numbers as Swift writes them. A leading zero does not mean octal.
enum NumberText {
    static func integer(_ text: String) -> Int64? {
        if let value = Int64(text) { return value }
        let digits: String = ungrouped(text)
        guard digits.hasPrefix("0x") else { return Int64(digits) }
        return digits.dropFirst(2).allSatisfy(\.isHexDigit) ? Int64(digits.dropFirst(2), radix: 16) : nil
    }

    /// The shortest text of the nearest value, or nil if that is infinite, or is zero though the number is not.
    static func real<Real: BinaryFloatingPoint & LosslessStringConvertible>(_ text: String, as: Real.Type) -> String? {
        let digits: String = ungrouped(text)
        guard let exact = DecimalText(digits), let value = Real(digits), value.isFinite else { return nil }
        guard value.isZero else { return value.description }
        return exact == DecimalText("0") ? "0.0" : nil
    }

    static func ungrouped(_ text: String) -> String { text.hasPrefix("_") ? text : text.filter { $0 != "_" } }
}
