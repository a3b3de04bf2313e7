import SchemaIR
import SchemaStore

/// A stored scalar or enum in a query, or something worked out from stored values.
///
/// `Value` is optional where the attribute is, or where a to-one on the way to it is. Nil means what it means in Swift: it
/// equals nil and differs from every value. It is neither less nor greater than anything.
public struct Field<Value: _StoredScalar> {
    let operand: Operand

    var term: Term { operand.term }

    init(_ term: Term, folding: TextFolding? = nil) {
        operand = Operand(term, folding: folding, type: Value._Unwrapped.self)
    }
    init(_ kind: Term.Kind) { self.init(Term(kind)) }
    init(_ operand: Operand) { self.operand = operand }

    // The tests for an optional are disfavoured, so that `.none` finds a case of that name first. A bare `nil` needs tests
    // of its own that are not: the compiler would rather make the field itself optional, compare that with nil, and pass
    // the Bool to `||`.

    /// Whether the field has the value.
    public static func == (field: Field, value: Value._Compared) -> Condition { field.equals(SQLValue(scalar: value)) }
    /// Whether the field lacks the value.
    public static func != (field: Field, value: Value._Compared) -> Condition { !field.equals(SQLValue(scalar: value)) }
    /// Whether the field has the value, which may be nil.
    @_disfavoredOverload
    public static func == (field: Field, value: Value._Compared?) -> Condition {
        field.equals(SQLValue(optional: value))
    }
    /// Whether the field lacks the value, which may be nil.
    @_disfavoredOverload
    public static func != (field: Field, value: Value._Compared?) -> Condition {
        !field.equals(SQLValue(optional: value))
    }
    /// Whether the field is nil.
    public static func == (field: Field, _: _OptionalNilComparisonType) -> Condition { field.equals(.null) }
    /// Whether the field is not nil.
    public static func != (field: Field, _: _OptionalNilComparisonType) -> Condition { !field.equals(.null) }

    /// Whether two fields have the same value.
    public static func == <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { Condition(left.operand.equals(right.operand)) }

    /// Whether two fields have different values.
    public static func != <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { !Condition(left.operand.equals(right.operand)) }

    /// Whether the field has one of the values. There may be any number of them.
    ///
    /// ```swift
    /// let printed = Book.where { $0.format.isIn([.hardcover, .paperback]) }
    /// ```
    public func isIn(_ values: some Sequence<Value._Unwrapped>) -> Condition {
        Condition(operand.isIn(values.map { SQLValue(scalar: $0) }))
    }

    /// The field's value, or another where it is nil.
    ///
    /// ```swift
    /// let names = try context.fetch(Book.all.select { $0.author.name ?? "Anonymous" })
    /// ```
    public static func ?? (field: Field, value: Value._Unwrapped) -> Field<Value._Unwrapped> {
        Field<Value._Unwrapped>(Term(.either(field.term, field.constant(value).term)), folding: field.operand.folding)
    }

    /// The first field's value, or the second's where that is nil.
    public static func ?? <Other>(field: Field, other: Field<Other>) -> Field<Other>
    where Other._Unwrapped == Value._Unwrapped {
        Field<Other>(Term(.either(field.term, other.term)), folding: field.operand.folding ?? other.operand.folding)
    }

    func constant(_ value: Value._Unwrapped) -> Operand {
        Operand(Term(.value(SQLValue(scalar: value))), type: operand.type)
    }

    private func equals(_ value: SQLValue?) -> Condition { Condition(operand.equals(value)) }
}

extension Field: _QueryField {
    /// The field behind an optional to-one.
    public var _chained: Field<Value._Chained> { Field<Value._Chained>(operand) }
}

extension Field where Value._Unwrapped: Comparable {
    /// Whether the field is below the value.
    public static func < (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(field.operand.compared(.less, to: field.constant(value)))
    }
    /// Whether the field is at most the value.
    public static func <= (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(field.operand.compared(.lessOrEqual, to: field.constant(value)))
    }
    /// Whether the field is above the value.
    public static func > (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(field.constant(value).compared(.less, to: field.operand))
    }
    /// Whether the field is at least the value.
    public static func >= (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(field.constant(value).compared(.lessOrEqual, to: field.operand))
    }
    /// Whether the first field is below the second.
    public static func < <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { Condition(left.operand.compared(.less, to: right.operand)) }
    /// Whether the first field is at most the second.
    public static func <= <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { Condition(left.operand.compared(.lessOrEqual, to: right.operand)) }
    /// Whether the first field is above the second.
    public static func > <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { right < left }
    /// Whether the first field is at least the second.
    public static func >= <Other>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { right <= left }

    /// Whether the field lies in the range.
    ///
    /// ```swift
    /// let seventies = Book.where { $0.publishedYear.isIn(1970..<1980) }
    /// ```
    public func isIn(_ range: Range<Value._Unwrapped>) -> Condition {
        self >= range.lowerBound && self < range.upperBound
    }
    /// Whether the field lies in the range.
    public func isIn(_ range: ClosedRange<Value._Unwrapped>) -> Condition {
        self >= range.lowerBound && self <= range.upperBound
    }
    /// Whether the field lies in the range.
    public func isIn(_ range: PartialRangeFrom<Value._Unwrapped>) -> Condition { self >= range.lowerBound }
}
