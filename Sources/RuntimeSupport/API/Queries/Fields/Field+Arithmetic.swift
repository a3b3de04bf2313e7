// As in Swift, both sides have one type. The result is nil if either is. Decimals are exact up to the digits that one holds.
// A result outside the range of 64 bits, or of a Decimal, throws `invalidQuery`.
extension Field where Value._Unwrapped: Numeric {
    /// The sum of two fields.
    public static func + (left: Field, right: Field<Value._Unwrapped>) -> Field {
        Field(left.operand.applying(.add, right.operand))
    }
    /// The sum of a field and an optional one.
    public static func + (left: Field, right: Field<Value._Unwrapped?>) -> Field<Value._Unwrapped?> {
        .init(left.operand.applying(.add, right.operand))
    }
    /// The sum of a field and a value.
    public static func + (left: Field, right: Value._Unwrapped) -> Field {
        Field(left.operand.applying(.add, left.constant(right)))
    }
    /// The sum of a value and a field.
    public static func + (left: Value._Unwrapped, right: Field) -> Field {
        Field(right.constant(left).applying(.add, right.operand))
    }

    /// The difference of two fields.
    public static func - (left: Field, right: Field<Value._Unwrapped>) -> Field {
        Field(left.operand.applying(.subtract, right.operand))
    }
    /// The difference of a field and an optional one.
    public static func - (left: Field, right: Field<Value._Unwrapped?>) -> Field<Value._Unwrapped?> {
        .init(left.operand.applying(.subtract, right.operand))
    }
    /// The difference of a field and a value.
    public static func - (left: Field, right: Value._Unwrapped) -> Field {
        Field(left.operand.applying(.subtract, left.constant(right)))
    }
    /// The difference of a value and a field.
    public static func - (left: Value._Unwrapped, right: Field) -> Field {
        Field(right.constant(left).applying(.subtract, right.operand))
    }

    /// The product of two fields.
    public static func * (left: Field, right: Field<Value._Unwrapped>) -> Field {
        Field(left.operand.applying(.multiply, right.operand))
    }
    /// The product of a field and an optional one.
    public static func * (left: Field, right: Field<Value._Unwrapped?>) -> Field<Value._Unwrapped?> {
        .init(left.operand.applying(.multiply, right.operand))
    }
    /// The product of a field and a value.
    public static func * (left: Field, right: Value._Unwrapped) -> Field {
        Field(left.operand.applying(.multiply, left.constant(right)))
    }
    /// The product of a value and a field.
    public static func * (left: Value._Unwrapped, right: Field) -> Field {
        Field(right.constant(left).applying(.multiply, right.operand))
    }

    /// Adds a field, in an `update`.
    public static func += (left: inout Field, right: Field<Value._Unwrapped>) { left = left + right }
    /// Adds a value, in an `update`.
    public static func += (left: inout Field, right: Value._Unwrapped) { left = left + right }
    /// Subtracts a field, in an `update`.
    public static func -= (left: inout Field, right: Field<Value._Unwrapped>) { left = left - right }
    /// Subtracts a value, in an `update`.
    public static func -= (left: inout Field, right: Value._Unwrapped) { left = left - right }
    /// Multiplies by a field, in an `update`.
    public static func *= (left: inout Field, right: Field<Value._Unwrapped>) { left = left * right }
    /// Multiplies by a value, in an `update`.
    public static func *= (left: inout Field, right: Value._Unwrapped) { left = left * right }

    /// The field with the opposite sign.
    public static prefix func - (field: Field) -> Field where Value._Unwrapped: SignedNumeric { field * -1 }

    /// Explains that there is no division.
    @available(
        *, unavailable, message: "a query cannot divide. Multiply the other side, or divide the values that it gives"
    )
    public static func / <Divisor>(left: Field, right: Divisor) -> Field { left }
    /// Explains that there is no remainder.
    @available(*, unavailable, message: "a query cannot divide. For a remainder, use fetch(_:sql:)")
    public static func % <Divisor>(left: Field, right: Divisor) -> Field { left }
}

extension Decimal {
    /// Explains that a field needs no conversion.
    @available(*, unavailable, message: "multiply by the integer field as it is, as in $0.price * $0.quantity")
    public init<Value>(_: Field<Value>) { self.init() }
}

extension Field where Value._Unwrapped == Decimal {
    /// The exact product of a Decimal and an integer, as of a price and a quantity.
    public static func * (left: Field, right: Field<some _StoredInteger>) -> Field {
        Field(left.operand.applying(.multiply, right.operand))
    }
    /// The exact product of a Decimal and an optional integer.
    public static func * (left: Field, right: Field<(some _StoredInteger)?>) -> Field<Decimal?> {
        Field<Decimal?>(left.operand.applying(.multiply, right.operand))
    }
    /// The exact product of an integer and a Decimal.
    public static func * (left: Field<some _StoredInteger>, right: Field) -> Field { right * left }
    /// The exact product of an optional integer and a Decimal.
    public static func * (left: Field<(some _StoredInteger)?>, right: Field) -> Field<Decimal?> {
        Field<Decimal?>(left.operand.applying(.multiply, right.operand))
    }
}

extension Field where Value._Unwrapped == String {
    /// The two texts joined.
    public static func + (left: Field, right: Field<String>) -> Field {
        Field(left.operand.applying(.add, right.operand))
    }
    /// The two texts joined, of which the second is optional.
    public static func + (left: Field, right: Field<String?>) -> Field<String?> {
        .init(left.operand.applying(.add, right.operand))
    }
    /// The field's text and then the given one.
    public static func + (left: Field, right: String) -> Field {
        Field(left.operand.applying(.add, left.constant(right)))
    }
    /// The given text and then the field's.
    public static func + (left: String, right: Field) -> Field {
        Field(right.constant(left).applying(.add, right.operand))
    }
    /// Appends text, in an `update`.
    public static func += (left: inout Field, right: String) { left = left + right }
}

extension Field where Value._Unwrapped == Date {
    /// The date some seconds later.
    public static func + (left: Field, right: TimeInterval) -> Field {
        Field(left.operand.applying(.add, left.constant(Date(timeIntervalSinceReferenceDate: right))))
    }
    /// The date some seconds earlier.
    public static func - (left: Field, right: TimeInterval) -> Field { left + -right }
    /// Adds seconds, in an `update`.
    public static func += (left: inout Field, right: TimeInterval) { left = left + right }
    /// Subtracts seconds, in an `update`.
    public static func -= (left: inout Field, right: TimeInterval) { left = left - right }
}
