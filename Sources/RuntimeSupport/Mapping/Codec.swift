import SchemaIR
import SchemaStore

/// A decoded value, as an object keeps it.
final class Box<Value> {
    let value: Value

    init(_ value: Value) { self.value = value }
}

/// Converts between an attribute's boxed value and its column.
struct Codec {
    /// Gives nil for a value that would not come back exactly.
    let encode: (AnyObject) -> SQLValue?
    let decode: (SQLValue) -> AnyObject?
    let blank: () -> AnyObject?

    init?(for type: ValueType, structured: (any (Codable & Sendable).Type)?) {
        switch type.scalar {
        case .decimal: self = .scalar(Decimal.self)
        case .uuid: self = .scalar(UUID.self)
        case .url: self = .scalar(URL.self)
        case .data: self = .scalar(Data.self)
        default:
            guard let structured else { return nil }
            self = .json(structured)
        }
    }

    private init<Value: Decodable & Sendable>(
        encode: @escaping (Value) -> SQLValue?, decode: @escaping (SQLValue) -> Value?
    ) {
        self.encode = { encode(unsafeDowncast($0, to: Box<Value>.self).value) }
        self.decode = { decode($0).map(Box<Value>.init) }
        blank = { (try? BlankValues.value(of: Value.self)).map(Box<Value>.init) }
    }

    private static func scalar<Value: Decodable & Sendable>(_: Value.Type) -> Codec {
        Codec(encode: { (value: Value) in SQLValue(scalar: value) }, decode: { $0.scalar(as: Value.self) })
    }

    private static func json<Value: Codable & Sendable>(_: Value.Type) -> Codec {
        Codec(encode: { (value: Value) in SQLValue(json: value) }, decode: { $0.decoded(as: Value.self) })
    }
}
