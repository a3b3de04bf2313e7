/// A member of `Fields`. It is not for apps to conform to.
public protocol _QueryField {
    /// What it becomes behind an optional to-one or an optional struct.
    associatedtype _Chained
    /// The same field, as that type.
    var _chained: _Chained { get }
}

/// An optional to-one, struct, array or dictionary in a query. It has the members of what it wraps, with no `?` to write, and
/// those are optional in turn: of `author: Author?`, `$0.author.name` is selected as `String?`.
@dynamicMemberLookup
public struct _Optional<Wrapped>: _QueryField {
    let _wrapped: Wrapped

    /// It is optional once.
    public var _chained: Self { self }

    /// A member of what it wraps.
    public subscript<Member: _QueryField>(dynamicMember member: KeyPath<Wrapped, Member>) -> Member._Chained {
        _wrapped[keyPath: member]._chained
    }
}

// What an optional struct, array, dictionary or external type has besides members.
extension _Optional {
    /// Whether it is nil.
    public static func == <Value>(field: Self, null: _OptionalNilComparisonType) -> Condition
    where Wrapped == StructuredField<Value> { field._wrapped == null }

    /// Whether it is not nil.
    public static func != <Value>(field: Self, null: _OptionalNilComparisonType) -> Condition
    where Wrapped == StructuredField<Value> { field._wrapped != null }

    /// Whether it has the value.
    public static func == <Value: Equatable>(field: Self, value: Value) -> Condition
    where Wrapped == StructuredField<Value> {
        field._wrapped == value
    }

    /// Whether it lacks the value.
    public static func != <Value: Equatable>(field: Self, value: Value) -> Condition
    where Wrapped == StructuredField<Value> {
        field._wrapped != value
    }

    /// Whether it has the value, which may be nil.
    @_disfavoredOverload
    public static func == <Value: Equatable>(field: Self, value: Value?) -> Condition
    where Wrapped == StructuredField<Value> {
        field._wrapped == value
    }

    /// Whether it lacks the value, which may be nil.
    @_disfavoredOverload
    public static func != <Value: Equatable>(field: Self, value: Value?) -> Condition
    where Wrapped == StructuredField<Value> {
        field._wrapped != value
    }
}

// With a constraint on the extension, an attribute that has one of these names can still be looked up.
extension _Optional where Wrapped: _QueryField {
    /// Whether it has one of the values.
    public func isIn<Value: Equatable>(_ values: some Sequence<Value>) -> Condition
    where Wrapped == StructuredField<Value> {
        _wrapped.isIn(values)
    }

    /// Whether an optional external type has one of the values.
    public func isIn<Value: Equatable>(_ values: some Sequence<Value>) -> Condition
    where Wrapped == StructuredField<Value?> {
        _wrapped.isIn(values)
    }

    /// Whether an array holds the element.
    public func contains<Element: Equatable>(_ element: Element) -> Condition
    where Wrapped == StructuredField<[Element]> {
        _wrapped.contains(element)
    }
}
