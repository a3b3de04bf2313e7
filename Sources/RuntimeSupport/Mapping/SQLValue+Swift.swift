import SchemaIR
import SchemaStore

extension SQLValue {
    /// The column value of a built-in type or a generated enum. It is nil for what a store cannot hold exactly.
    init?<Value>(scalar value: Value) {
        // A failed cast is slow, so the commonest types are told apart by their metatypes.
        if Value.self == String.self {
            self = .text(unsafeBitCast(value, to: String.self))
        } else if Value.self == Int.self {
            self = .integer(Int64(unsafeBitCast(value, to: Int.self)))
        } else if Value.self == UUID.self {
            self = .text(unsafeBitCast(value, to: UUID.self).storedText)
        } else if Value.self == Bool.self {
            self = .integer(unsafeBitCast(value, to: Bool.self) ? 1 : 0)
        } else if let converted = SQLValue.convert(value) {
            if case .real(let real) = converted, real.isNaN { return nil }
            self = converted
        } else {
            return nil
        }
    }

    init?<Value>(optional value: Value?) {
        if let value { self.init(scalar: value) } else { self = .null }
    }

    init?(decimal: Decimal) {
        guard let text = DecimalText(decimal.description) else { return nil }
        self = .text(text.description)
    }

    init?(url: URL) {
        guard url.baseURL == nil else { return nil }
        self = .text(url.absoluteString)
    }

    private static func convert(_ value: Any) -> SQLValue? {
        switch value {
        case let value as UUID: .text(value.storedText)
        case let value as Date: .real(value.timeIntervalSinceReferenceDate)
        case let value as Decimal: SQLValue(decimal: value)
        case let value as URL: SQLValue(url: value)
        case let value as Data: .blob(Array(value))
        case let value as any BinaryInteger: Int64(exactly: value).map(SQLValue.integer)
        case let value as any BinaryFloatingPoint: .real(Double(value))
        case let value as Bool: .integer(value ? 1 : 0)
        case let value as String: .text(value)
        case let value as any RawRepresentable: convert(value.rawValue)
        case Optional<Any>.none: .null
        default: nil
        }
    }

    /// The column value of a struct, an array, a dictionary or an external type.
    init?(json value: some Encodable) {
        let encoder: JSONEncoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        guard let data = try? encoder.encode(value) else { return nil }
        self = .text(String(decoding: data, as: UTF8.self))
    }

    /// The reverse of `init(json:)`.
    func decoded<Value: Decodable>(as type: Value.Type) -> Value? {
        text.flatMap { try? JSONDecoder().decode(type, from: Data($0.utf8)) }
    }

    /// The reverse of `init(scalar:)`. It is nil unless the value is exactly one of the type.
    func scalar<Value>(as type: Value.Type) -> Value? {
        let result: Any? =
            switch self {
            case .null: nil
            case .blob(let bytes): Data(bytes)
            case .integer(let integer) where type == Bool.self: integer == 0 || integer == 1 ? integer == 1 : nil
            case .integer(let integer) where type == Decimal.self: Decimal(integer)
            // On Linux, CGFloat traps when it is asked to be exactly an integer.
            case .integer(let integer) where type is any BinaryFloatingPoint.Type:
                Double(exactly: integer).flatMap { SQLValue.real($0).scalar(as: type) }
            case .integer(let integer): (type as? any Numeric.Type)?.init(exactly: integer)
            case .real(let real) where type == Date.self: Date(timeIntervalSinceReferenceDate: real)
            case .real(let real): (type as? any BinaryFloatingPoint.Type)?.init(exactly: real)
            case .text(let text) where type == String.self: text
            case .text(let text) where type == UUID.self:
                UUID(uuidString: text).flatMap { $0.uuidString == text ? $0 : nil }
            case .text(let text) where type == URL.self: URL(stored: text)
            case .text(let text) where type == Decimal.self: Decimal(stored: text)
            case .text(let text): (type as? any RawRepresentable.Type)?.make(from: text)
            }
        return result as? Value
    }
}

extension Decimal {
    /// Nil unless the text is a number that a Decimal holds exactly.
    init?(stored text: String) {
        var text: String = text
        guard let decimal = text.withUTF8(SmallDecimal.init(utf8:))?.decimal ?? DecimalText(text)?.decimal else {
            return nil
        }
        self = decimal
    }
}

extension URL {
    /// Nil unless the text is exactly what the URL is stored as.
    init?(stored text: String) {
        guard let url = URL(string: text), url.absoluteString == text else { return nil }
        self = url
    }
}

extension RawRepresentable {
    fileprivate static func make(from text: String) -> Self? { (text as? RawValue).flatMap(Self.init(rawValue:)) }
}

/// The stored names of an enum that the app has made `Comparable`, in the app's order.
func rankedCases(of type: Any.Type) -> [String]? { (type as? any (CaseIterable & Comparable).Type)?.sortedNames }

extension CaseIterable where Self: Comparable {
    fileprivate static var sortedNames: [String] { allCases.sorted().compactMap { SQLValue(scalar: $0)?.text } }
}
