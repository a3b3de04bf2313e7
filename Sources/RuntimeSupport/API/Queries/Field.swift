import SchemaStore

/// A stored scalar or enum in a query, or something worked out from stored values.
///
/// It is nil where the attribute is, or where a to-one on the way to it is. Nil means what it means in Swift: it
/// equals nil and differs from every value. It is neither less nor greater than anything.
///
/// `Value` is optional for an optional enum alone. That is what tells `.none`, the case, from `.none`, the nil.
public struct Field<Value> {
    let term: Term

    init(_ term: Term) { self.term = term }
    init(_ kind: Term.Kind) { term = Term(kind) }

    // The tests for an optional are disfavoured, so that `.none` finds a case of that name first. A bare `nil` needs tests
    // of its own that are not: the compiler would rather make the field itself optional, compare that with nil, and pass
    // the Bool to `||`.

    /// Whether the field has the value.
    public static func == (field: Field, value: Value) -> Condition { field.equals(Term(.scalar(value))) }
    /// Whether the field lacks the value.
    public static func != (field: Field, value: Value) -> Condition { !field.equals(Term(.scalar(value))) }
    /// Whether the field has the value, which may be nil.
    @_disfavoredOverload
    public static func == (field: Field, value: Value?) -> Condition { field.equals(Term(.scalar(value))) }
    /// Whether the field lacks the value, which may be nil.
    @_disfavoredOverload
    public static func != (field: Field, value: Value?) -> Condition { !field.equals(Term(.scalar(value))) }
    /// Whether the field is nil.
    public static func == (field: Field, _: _OptionalNilComparisonType) -> Condition {
        field.equals(Term(.value(.null)))
    }
    /// Whether the field is not nil.
    public static func != (field: Field, _: _OptionalNilComparisonType) -> Condition {
        !field.equals(Term(.value(.null)))
    }

    private func equals(_ other: Term) -> Condition { Condition(.compare(term, .equal, other)) }
}

extension Field where Value: _StoredScalar {
    /// Whether two fields have the same value.
    public static func == <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { left.equals(right.term) }

    /// Whether two fields have different values.
    public static func != <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { !left.equals(right.term) }

    /// Whether the field has one of the values. There may be any number of them.
    ///
    /// ```swift
    /// let printed = Book.where { $0.format.isIn([.hardcover, .paperback]) }
    /// ```
    public func isIn(_ values: some Sequence<Value._Unwrapped>) -> Condition {
        Condition(.isIn(term, values.map(Term.Kind.scalar)))
    }
}

/// A test on an object. A Bool attribute is one as it stands, and nil counts as false.
public typealias Condition = Field<Bool>

extension Field where Value == Bool {
    /// Whether both hold.
    public static func && (left: Field, right: Field) -> Field {
        Field(.all(left.term.conjuncts + right.term.conjuncts))
    }
    /// Whether either holds.
    public static func || (left: Field, right: Field) -> Field {
        Field(.any(left.term.disjuncts + right.term.disjuncts))
    }
    /// Whether either holds, the first being known already: `search.isEmpty || $0.title.contains(search)`.
    ///
    /// There is no such `&&`: with it, a mistake in a long condition takes the compiler too long to explain.
    @_disfavoredOverload
    public static func || (left: Bool, right: Field) -> Field { left ? Field(.scalar(true)) : right }
    /// Whether the condition fails.
    public static prefix func ! (condition: Field) -> Field { Field(condition.term.negated) }
}

extension Field where Value: _StoredScalar, Value._Unwrapped: Comparable {
    /// Whether the field is below the value.
    public static func < (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(.compare(field.ordinal, .less, ordinal(of: value)))
    }
    /// Whether the field is at most the value.
    public static func <= (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(.compare(field.ordinal, .lessOrEqual, ordinal(of: value)))
    }
    /// Whether the field is above the value.
    public static func > (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(.compare(ordinal(of: value), .less, field.ordinal))
    }
    /// Whether the field is at least the value.
    public static func >= (field: Field, value: Value._Unwrapped) -> Condition {
        Condition(.compare(ordinal(of: value), .lessOrEqual, field.ordinal))
    }
    /// Whether the first field is below the second.
    public static func < <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { Condition(.compare(left.ordinal, .less, right.ordinal)) }
    /// Whether the first field is at most the second.
    public static func <= <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { Condition(.compare(left.ordinal, .lessOrEqual, right.ordinal)) }
    /// Whether the first field is above the second.
    public static func > <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
    where Other._Unwrapped == Value._Unwrapped { right < left }
    /// Whether the first field is at least the second.
    public static func >= <Other: _StoredScalar>(left: Field, right: Field<Other>) -> Condition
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

    private static func ordinal(of value: Value._Unwrapped) -> Term { Field(.scalar(value)).ordinal }
}

// Text is compared by its UTF-8 bytes, and no character has a special meaning.
extension Field where Value == String {
    /// The text without regard to case, in any script. Sort by it to interleave `a` and `A`.
    ///
    /// ```swift
    /// let byTitle = Book.order(by: \.title.caseFolded)
    /// ```
    public var caseFolded: Field { Field(.folded(term)) }

    /// Whether the text is empty.
    public var isEmpty: Condition { self == "" }

    /// Whether the text is the given one.
    public func equals(_ text: String, ignoringCase: Bool = false) -> Condition {
        ignoringCase ? caseFolded == text.caseFolded : self == text
    }

    /// Whether the text starts with the given one. Unless it ignores case, it can use an index.
    public func hasPrefix(_ text: String, ignoringCase: Bool = false) -> Condition { test(.prefix, text, ignoringCase) }

    /// Whether the text ends with the given one.
    public func hasSuffix(_ text: String, ignoringCase: Bool = false) -> Condition { test(.suffix, text, ignoringCase) }

    /// Whether the text holds the given one.
    ///
    /// ```swift
    /// let matches = Book.where { $0.title.contains("heaven", ignoringCase: true) }
    /// ```
    public func contains(_ text: String, ignoringCase: Bool = false) -> Condition {
        test(.contains, text, ignoringCase)
    }

    private func test(_ test: Term.TextTest, _ text: String, _ ignoringCase: Bool) -> Condition {
        Condition(ignoringCase ? .text(Term(.folded(term)), test, text.caseFolded) : .text(term, test, text))
    }
}
