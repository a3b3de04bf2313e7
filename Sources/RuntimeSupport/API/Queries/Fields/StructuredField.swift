import SchemaIR
import SchemaStore

/// A stored struct, array, dictionary or external type in a query. A struct's fields are its members:
/// `$0.address.street == "Elm"`. No index serves these.
///
/// `Value` is optional for an optional external type, which may have a `.none` of its own.
public struct StructuredField<Value: Codable>: _QueryField {
    let term: Term

    /// The field behind an optional to-one or struct.
    public var _chained: _Optional<Self> { _Optional(_wrapped: self) }

    /// A scalar or enum field of a struct.
    @_spi(V1)
    public func _field<Member>(_ name: String) -> Field<Member> {
        Field(.member(term, name: name, as: ScalarType(holding: Member._Unwrapped.self)))
    }

    /// Any other field of a struct.
    @_spi(V1)
    public func _structured<Member>(_ name: String) -> StructuredField<Member> {
        StructuredField<Member>(term: Term(.member(term, name: name, as: nil)))
    }

    /// An optional one.
    @_spi(V1)
    public func _optionalStructured<Member>(_ name: String) -> _Optional<StructuredField<Member>> {
        _structured(name)._chained
    }

    fileprivate var isNil: Condition { Condition(.compare(term, .equal, Term(.value(.null)))) }

    /// A value that cannot be stored equals nothing.
    fileprivate func overlaps<Element: Codable & Equatable>(_ values: some Sequence<Element>, isArray: Bool)
        -> Condition
    {
        Condition(
            .overlaps(term, isArray: isArray, json: values.compactMap { SQLValue(json: $0)?.text }, as: Element.self))
    }
}

// `Field` explains how the comparisons are ranked.
extension StructuredField {
    /// Whether the field is nil. Unlike the test for a value, it needs no `Equatable`.
    public static func == (field: StructuredField, _: _OptionalNilComparisonType) -> Condition { field.isNil }

    /// Whether the field is not nil.
    public static func != (field: StructuredField, _: _OptionalNilComparisonType) -> Condition { !field.isNil }

    /// Explains why a type that is not `Equatable` cannot be compared.
    @available(*, unavailable, message: "Conform the type to 'Equatable', or compare its fields.")
    public static func == (field: StructuredField, _: Value?) -> Condition { field.isNil }

    /// Explains why a type that is not `Equatable` cannot be compared.
    @available(*, unavailable, message: "Conform the type to 'Equatable', or compare its fields.")
    public static func != (field: StructuredField, _: Value?) -> Condition { !field.isNil }

    /// Whether an array holds the element.
    public func contains<Element: Equatable>(_ element: Element) -> Condition where Value == [Element] {
        overlaps([element], isArray: true)
    }
}

extension StructuredField where Value: Equatable {
    /// Whether the field has the value. An external type is compared by its own `==`.
    public static func == (field: StructuredField, value: Value) -> Condition { field.isIn([value]) }

    /// Whether the field lacks the value.
    public static func != (field: StructuredField, value: Value) -> Condition { !field.isIn([value]) }

    /// Whether the field has the value, which may be nil.
    @_disfavoredOverload
    public static func == (field: StructuredField, value: Value?) -> Condition {
        value.map { field.isIn([$0]) } ?? field.isNil
    }

    /// Whether the field lacks the value, which may be nil.
    @_disfavoredOverload
    public static func != (field: StructuredField, value: Value?) -> Condition { !(field == value) }

    /// Whether the field has one of the values.
    public func isIn(_ values: some Sequence<Value>) -> Condition {
        let values: [Value] = Array(values)
        let present: [Value] = values.filter { if case Optional<Any>.none = $0 as Any { false } else { true } }
        let matches: Condition = overlaps(present, isArray: false)
        return present.count < values.count ? (present.isEmpty ? isNil : matches || isNil) : matches
    }

    /// Whether an optional field has one of the values.
    public func isIn<Element>(_ values: some Sequence<Element>) -> Condition where Value == Element? {
        overlaps(values.map(Optional.some), isArray: false)
    }
}

extension StructuredField where Value: _StoredCollection & ExpressibleByDictionaryLiteral, Value.Value: _StoredScalar {
    /// The scalar or enum that a dictionary has under a key. A nil value counts as a missing one.
    public subscript(key: String) -> Field<Value.Value._Chained> { _field(key) }
}

extension StructuredField {
    /// Any other value that a dictionary has under a key.
    @_disfavoredOverload
    public subscript<Element>(key: String) -> _Optional<StructuredField<Element>> where Value == [String: Element] {
        _optionalStructured(key)
    }

    /// Any other value that a dictionary of optionals has under a key. A nil value counts as a missing one.
    @_disfavoredOverload
    public subscript<Element>(key: String) -> _Optional<StructuredField<Element>> where Value == [String: Element?] {
        _optionalStructured(key)
    }
}

extension StructuredField where Value: _StoredCollection {
    /// The number of elements.
    public var count: Field<Int> { Field(.length(term)) }
    /// Whether there are no elements.
    public var isEmpty: Condition { count == 0 }
}
