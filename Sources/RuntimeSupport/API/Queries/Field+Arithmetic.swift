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

    /// The field with the opposite sign.
    public static prefix func - (field: Field) -> Field where Value: SignedNumeric { field * -1 }
}

extension Field where Value == String {
    /// The two texts joined.
    public static func + (left: Field, right: Field) -> Field { left.applying(.add, right.term) }
    /// The field's text and then the given one.
    public static func + (left: Field, right: String) -> Field { left + Field(.scalar(right)) }
    /// The given text and then the field's.
    public static func + (left: String, right: Field) -> Field { Field(.scalar(left)) + right }
    /// Appends text, in an `update`.
    public static func += (left: inout Field, right: String) { left = left + right }
}

extension Field where Value == Date {
    /// The date some seconds later.
    public static func + (left: Field, right: TimeInterval) -> Field { left.applying(.add, Term(.scalar(right))) }
    /// The date some seconds earlier.
    public static func - (left: Field, right: TimeInterval) -> Field { left + -right }
    /// Adds seconds, in an `update`.
    public static func += (left: inout Field, right: TimeInterval) { left = left + right }
    /// Subtracts seconds, in an `update`.
    public static func -= (left: inout Field, right: TimeInterval) { left = left - right }
}

extension Field where Value == Bool {
    /// Turns true to false, and false or nil to true, in an `update`.
    public mutating func toggle() { self = !self }
}

extension Field {
    fileprivate func applying(_ operation: Term.Operation, _ other: Term) -> Field {
        Field(.computed(term, operation, other, as: Term.OperandKind(Value.self)))
    }
}

extension Term.OperandKind {
    fileprivate init(_ type: Any.Type) {
        self =
            switch type {
            case is String.Type: .text
            case is Decimal.Type: .decimal
            case is Double.Type, is Date.Type: .double
            case is Float.Type: .float
            default: .integer
            }
    }
}
