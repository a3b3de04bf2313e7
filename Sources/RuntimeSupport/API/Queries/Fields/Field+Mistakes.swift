// Two mistakes would otherwise compile, and make an `update` store the wrong value in every row. The compiler passes over
// an unavailable overload. So these throw, which is an error in a query's closure, and their deprecation says why.

extension DefaultStringInterpolation {
    /// Refuses a field, which would give a description of itself.
    @available(*, deprecated, message: "a field has no value until the query runs. Join text with +")
    public mutating func appendInterpolation<Value>(_: Field<Value>) throws { throw PersistenceError.fieldHasNoValue }
}

// A field's own tests give a `Condition`, and come first. Where a Bool is needed, Swift would make the field optional.
extension _QueryField {
    /// Refuses `if field == nil`, which would always be false.
    @available(
        *, deprecated, message: "a field has no value until the query runs. Put the test in the query's condition"
    )
    public static func == (_: Self, _: _OptionalNilComparisonType) throws -> Bool {
        throw PersistenceError.fieldHasNoValue
    }

    /// Refuses `if field != nil`, which would always be true.
    @available(
        *, deprecated, message: "a field has no value until the query runs. Put the test in the query's condition"
    )
    public static func != (_: Self, _: _OptionalNilComparisonType) throws -> Bool {
        throw PersistenceError.fieldHasNoValue
    }
}

// These also keep a mistake in a long condition quick to explain. The compiler first tries Swift's own `&&`, and without a
// comparison that gives a Bool it would go through every overload of every operator in each part.
extension Field {
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func == (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func == <Other>(_: Field, _: Field<Other>?) throws -> Bool
    where Other._Unwrapped == Value._Unwrapped { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func != (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func != <Other>(_: Field, _: Field<Other>?) throws -> Bool
    where Other._Unwrapped == Value._Unwrapped { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func < (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func < <Other>(_: Field, _: Field<Other>?) throws -> Bool where Other._Unwrapped == Value._Unwrapped {
        throw PersistenceError.fieldHasNoValue
    }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func <= (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func <= <Other>(_: Field, _: Field<Other>?) throws -> Bool
    where Other._Unwrapped == Value._Unwrapped { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func > (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func > <Other>(_: Field, _: Field<Other>?) throws -> Bool where Other._Unwrapped == Value._Unwrapped {
        throw PersistenceError.fieldHasNoValue
    }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func >= (_: Field, _: Value._Unwrapped?) throws -> Bool { throw PersistenceError.fieldHasNoValue }
    /// Refuses a comparison where a Bool is needed, as in an `if`.
    @_disfavoredOverload @available(*, deprecated, message: "a field has no value until the query runs")
    public static func >= <Other>(_: Field, _: Field<Other>?) throws -> Bool
    where Other._Unwrapped == Value._Unwrapped { throw PersistenceError.fieldHasNoValue }
}

// Without these, the compiler would blame some other overload for a misspelt case, and not name it.
extension Field where Value._Unwrapped: CaseIterable {
    /// Explains what an enum is compared with.
    @available(*, unavailable, message: "compare an enum with one of its cases")
    public static func == <Other>(_: Field, _: Other) -> Condition { .always }
    /// Explains what an enum is compared with.
    @available(*, unavailable, message: "compare an enum with one of its cases")
    public static func != <Other>(_: Field, _: Other) -> Condition { .always }
}

// Without these, it would blame `StringProtocol`.
extension Field {
    /// Explains that only text is compared with text.
    @available(*, unavailable, message: "the field is not a String, so compare it with a value of its own type")
    public static func == (_: Field, _: String) -> Condition { .always }
    /// Explains that only text is compared with text.
    @available(*, unavailable, message: "the field is not a String, so compare it with a value of its own type")
    public static func != (_: Field, _: String) -> Condition { .always }
}

// Without these, it would try every type that the literal can have.
extension Field where Value._Unwrapped: BinaryInteger {
    /// Explains that both sides have one type.
    @available(*, unavailable, message: "an integer field cannot be computed with a Double")
    public static func + (field: Field, _: Double) -> Field { field }
    /// Explains that both sides have one type.
    @available(*, unavailable, message: "an integer field cannot be computed with a Double")
    public static func - (field: Field, _: Double) -> Field { field }
    /// Explains that both sides have one type.
    @available(*, unavailable, message: "an integer field cannot be computed with a Double")
    public static func * (field: Field, _: Double) -> Field { field }
}

extension PersistenceError {
    fileprivate static var fieldHasNoValue: PersistenceError {
        PersistenceError(.invalidQuery, "a field has no value until the query runs")
    }
}
