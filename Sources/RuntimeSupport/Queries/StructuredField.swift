import SchemaStore

/// A stored struct, array, dictionary or external type in a query. A struct's fields are its members:
/// `$0.address.street == "Elm"`. No index serves these.
public struct StructuredField<Value: Codable> {
    let term: Term

    /// Whether the field has the value, which may be nil.
    public static func == (field: StructuredField, value: Value?) -> Condition {
        Condition(.compare(field.term, .equal, .value(value.map { SQLValue(json: $0) } ?? .null)))
    }

    /// Whether the field lacks the value, which may be nil.
    public static func != (field: StructuredField, value: Value?) -> Condition { !(field == value) }

    /// The value that a dictionary has under a key.
    public subscript<Element>(key: String) -> Field<Element> where Value == [String: Element] {
        Field(.member(term, name: key))
    }

    /// Whether an array holds the element.
    public func contains<Element>(_ element: Element) -> Condition where Value == [Element] {
        Condition(.holds(term, element: SQLValue(json: [element])))
    }

    /// A scalar or enum field of a struct.
    @_spi(V1)
    public func _field<Member>(_ name: String) -> Field<Member> { Field(.member(term, name: name)) }

    /// Any other field of a struct.
    @_spi(V1)
    public func _structured<Member>(_ name: String) -> StructuredField<Member> {
        StructuredField<Member>(term: .member(term, name: name))
    }
}

extension StructuredField where Value: Collection {
    /// The number of elements.
    public var count: Field<Int> { Field(.length(term)) }
    /// Whether there are no elements.
    public var isEmpty: Condition { count == 0 }
}
