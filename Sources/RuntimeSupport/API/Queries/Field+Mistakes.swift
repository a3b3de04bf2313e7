// Two mistakes would otherwise compile, and make an `update` store the wrong value in every row. The compiler passes over
// an unavailable overload. So these throw, which is an error in a query's closure, and their deprecation says why.

extension DefaultStringInterpolation {
    /// Refuses a field, which would give a description of itself.
    @available(*, deprecated, message: "a field has no value until the query runs. Join text with +")
    public mutating func appendInterpolation<Value>(_: Field<Value>) throws { throw PersistenceError.fieldHasNoValue }
}

/// A field of a query. It is not for apps to conform to.
public protocol _QueryField {}

extension Field: _QueryField {}
extension StructuredField: _QueryField {}
extension Fields: _QueryField {}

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

extension PersistenceError {
    fileprivate static var fieldHasNoValue: PersistenceError {
        PersistenceError(.invalidQuery, "a field has no value until the query runs")
    }
}
