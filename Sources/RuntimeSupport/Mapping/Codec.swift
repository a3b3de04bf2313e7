import SchemaIR
import SchemaStore

/// A decoded value of any type, and its column's value.
package class AnyBox {
    /// Nil until a value that the app has set is encoded. That waits, so that a run of edits pays for it once.
    @exclusivity(unchecked) final var stored: SQLValue?
}

final class Box<Value>: AnyBox {
    let value: Value

    init(_ value: Value) { self.value = value }
}

/// Converts between an attribute's boxed value and its column.
struct Codec {
    /// Gives nil for a value that would not come back exactly.
    let encode: (AnyBox) -> SQLValue?
    let decode: (String) -> AnyBox?
    let blank: () -> AnyBox?

    init?(for type: ValueType, structured: (any (Codable & Sendable).Type)?) {
        switch type.scalar {
        case .decimal: self.init(encode: SQLValue.init(decimal:), decode: Decimal.init(stored:))
        case .url: self.init(encode: SQLValue.init(url:), decode: URL.init(stored:))
        default:
            guard let structured else { return nil }
            self = .json(structured)
        }
    }

    @inline(never)
    private init<Value: Decodable & Sendable>(
        encode: @escaping (Value) -> SQLValue?, decode: @escaping (String) -> Value?
    ) {
        self.encode = { encode(unsafeDowncast($0, to: Box<Value>.self).value) }
        self.decode = { text in
            let box: AnyBox? = decode(text).map(Box<Value>.init)
            box?.stored = .text(text)
            return box
        }
        blank = { (try? BlankValues.value(of: Value.self)).map(Box<Value>.init) }
    }

    private static func json<Value: Codable & Sendable>(_: Value.Type) -> Codec {
        Codec(
            encode: { (value: Value) in SQLValue(json: value) }, decode: { SQLValue.text($0).decoded(as: Value.self) })
    }
}
