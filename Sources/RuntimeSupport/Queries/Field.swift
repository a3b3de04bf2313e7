import SchemaStore

/// A stored scalar or enum in a query, or something worked out from stored values.
///
/// It is nil where the attribute is, or where a to-one on the way to it is. Nil means what it means in Swift: it
/// equals nil and differs from every value. It is neither less nor greater than anything.
public struct Field<Value> {
    let term: Term

    init(_ term: Term) { self.term = term }

    /// Whether the field has the value, which may be nil.
    public static func == (field: Field, value: Value?) -> Condition { field.compare(.equal, .scalar(value)) }
    /// Whether the field lacks the value, which may be nil.
    public static func != (field: Field, value: Value?) -> Condition { !(field == value) }
    /// Whether two fields have the same value.
    public static func == (left: Field, right: Field) -> Condition { left.compare(.equal, right.term) }
    /// Whether two fields have different values.
    public static func != (left: Field, right: Field) -> Condition { !(left == right) }

    /// Whether the field has one of the values. There may be any number of them.
    public func isIn(_ values: some Sequence<Value>) -> Condition { Condition(.isIn(term, values.map(Term.scalar))) }

    private func compare(_ comparison: Term.Comparison, _ other: Term) -> Condition {
        Condition(.compare(term, comparison, other))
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
    public static prefix func ! (condition: Field) -> Field { Field(.not(condition.term)) }
}

extension Field where Value: Comparable {
    /// Whether the field is below the value.
    public static func < (field: Field, value: Value) -> Condition { field < Field(.scalar(value)) }
    /// Whether the field is at most the value.
    public static func <= (field: Field, value: Value) -> Condition { field <= Field(.scalar(value)) }
    /// Whether the field is above the value.
    public static func > (field: Field, value: Value) -> Condition { Field(.scalar(value)) < field }
    /// Whether the field is at least the value.
    public static func >= (field: Field, value: Value) -> Condition { Field(.scalar(value)) <= field }
    /// Whether the first field is below the second.
    public static func < (left: Field, right: Field) -> Condition {
        Condition(.compare(left.ordinal, .less, right.ordinal))
    }
    /// Whether the first field is at most the second.
    public static func <= (left: Field, right: Field) -> Condition {
        Condition(.compare(left.ordinal, .lessOrEqual, right.ordinal))
    }
    /// Whether the first field is above the second.
    public static func > (left: Field, right: Field) -> Condition { right < left }
    /// Whether the first field is at least the second.
    public static func >= (left: Field, right: Field) -> Condition { right <= left }

    /// Whether the field lies in the range.
    public func isIn(_ range: Range<Value>) -> Condition { self >= range.lowerBound && self < range.upperBound }
    /// Whether the field lies in the range.
    public func isIn(_ range: ClosedRange<Value>) -> Condition { self >= range.lowerBound && self <= range.upperBound }
    /// Whether the field lies in the range.
    public func isIn(_ range: PartialRangeFrom<Value>) -> Condition { self >= range.lowerBound }
}

// Text is compared by its UTF-8 bytes, and no character has a special meaning.
extension Field where Value == String {
    /// The text without regard to case, in any script. Sort by it to interleave `a` and `A`.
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
    public func contains(_ text: String, ignoringCase: Bool = false) -> Condition {
        test(.contains, text, ignoringCase)
    }

    private func test(_ test: Term.TextTest, _ text: String, _ ignoringCase: Bool) -> Condition {
        Condition(ignoringCase ? .text(.folded(term), test, text.caseFolded) : .text(term, test, text))
    }
}
