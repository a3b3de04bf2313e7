// As in Swift, both sides have one type. The result is nil if either is. Decimals are exact, and a result that does not
// fit in 64 bits, or in a Decimal, throws `invalidQuery`.
extension Field where Value: _StoredScalar & Numeric {
    /// The sum of two fields.
    public static func + (left: Field, right: Field) -> Field { left.applying(.add, right.term) }
    /// The sum of a field and a value.
    public static func + (left: Field, right: Value) -> Field { left.applying(.add, Term(.scalar(right))) }
    /// The difference between two fields.
    public static func - (left: Field, right: Field) -> Field { left.applying(.subtract, right.term) }
    /// The difference between a field and a value.
    public static func - (left: Field, right: Value) -> Field { left.applying(.subtract, Term(.scalar(right))) }
    /// The product of two fields.
    public static func * (left: Field, right: Field) -> Field { left.applying(.multiply, right.term) }
    /// The product of a field and a value.
    public static func * (left: Field, right: Value) -> Field { left.applying(.multiply, Term(.scalar(right))) }

    /// Adds a field, in an `update`.
    public static func += (left: inout Field, right: Field) { left = left + right }
    /// Adds a value, in an `update`.
    public static func += (left: inout Field, right: Value) { left = left + right }
    /// Subtracts a field, in an `update`.
    public static func -= (left: inout Field, right: Field) { left = left - right }
    /// Subtracts a value, in an `update`.
    public static func -= (left: inout Field, right: Value) { left = left - right }
    /// Multiplies by a field, in an `update`.
    public static func *= (left: inout Field, right: Field) { left = left * right }
    /// Multiplies by a value, in an `update`.
    public static func *= (left: inout Field, right: Value) { left = left * right }

    private func applying(_ operation: Term.Operation, _ other: Term) -> Field {
        Field(.computed(term, operation, other, as: Term.NumberKind(Value.self)))
    }
}

extension Term.NumberKind {
    fileprivate init(_ type: Any.Type) {
        self = type == Decimal.self ? .decimal : type == Double.self ? .double : type == Float.self ? .float : .integer
    }
}
