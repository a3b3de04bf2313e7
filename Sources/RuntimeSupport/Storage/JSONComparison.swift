import SchemaIR
import SchemaStore

// How every store's queries compare what is stored as JSON.

extension Decodable where Self: Equatable {
    /// A test of whether a JSON array shares an element with these. What cannot be decoded equals nothing.
    ///
    /// Unless the type `isOpaque`, so that only its own `==` can decide, the JSON has to be the same too.
    package static func overlap(with elements: [JSON], isOpaque: Bool) -> (SQLValue) -> Bool {
        let wanted: [Self] = elements.compactMap { SQLValue.text($0.text).decoded(as: Self.self) }
        let isAlike: (SQLValue) -> Bool = isOpaque ? { _ in true } : JSON.sharesElement(with: elements)
        return { isAlike($0) && $0.decoded(as: [Self].self)?.contains(where: wanted.contains) == true }
    }
}

extension SQLValue {
    var json: JSON? { text.flatMap { try? JSON(parsing: $0) } }

    /// JSON in a form that is the same whichever program wrote the value. Anything else gives null.
    package var normalizedJSON: SQLValue { json?.bytes ?? .null }
}

extension JSON {
    fileprivate static func sharesElement(with elements: [JSON]) -> (SQLValue) -> Bool {
        let wanted: Set<SQLValue> = Set(elements.map(\.bytes))
        return { $0.json?.elements?.contains { wanted.contains($0.bytes) } == true }
    }

    fileprivate var bytes: SQLValue { .text(normalized.text) }

    private var normalized: JSON {
        switch self {
        case .number(let digits): .number(DecimalText(digits)?.description ?? digits)
        case .array(let elements): .array(elements.map(\.normalized))
        case .object(let members):
            .object(
                members.filter { $0.value != .null }.map { Member($0.key, $0.value.normalized) }.sorted(on: \.key))
        case .string(let text): .string(text.folded(.canonical))
        case .null, .bool: self
        }
    }
}

extension SchemaIndex {
    /// The type of a struct's field or a dictionary's value.
    package func memberType(_ name: String, of whole: ValueType?) -> ValueType? {
        switch whole {
        case .dictionary(let value): value
        case .structure(let type): structs[type]?.fields.first { $0.name == name }?.type
        default: nil
        }
    }
}
