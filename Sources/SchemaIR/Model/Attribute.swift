/// A value that an entity holds, or a field of a struct.
package struct Attribute: Declaration {
    package var naming: Naming
    package var type: ValueType
    package var defaultValue: DefaultValue?
    package var bounds: Bounds
    /// Whether the value lives in memory only. Never true of a struct's field.
    package var isTransient: Bool

    package init(
        _ naming: Naming, type: ValueType, defaultValue: DefaultValue? = nil, bounds: Bounds = Bounds(),
        isTransient: Bool = false
    ) {
        self.naming = naming
        self.type = type
        self.defaultValue = defaultValue
        self.bounds = bounds
        self.isTransient = isTransient
    }
}

/// What an attribute holds when it is given nothing.
package enum DefaultValue: Equatable, Sendable {
    /// A value, never null, written as it would stand inside a stored struct: a Date is a number of seconds since
    /// 2001, a Decimal is a canonical number, Data is Base64, a UUID is upper case and an enum case is its stored
    /// name. A struct has every field that is not nil, under its stored name.
    case constant(JSON)
    /// The moment at which the object is made. For a Date.
    case now
    /// A new UUID for each object.
    case random
}

/// Inclusive limits on a value. Nil passes all of them.
package struct Bounds: Equatable, Sendable {
    /// For numbers and dates: the text of a JSON number, a date being seconds since 2001.
    package var min: String?
    package var max: String?
    /// Counts the characters of a String, the bytes of Data, or the elements of an array or a dictionary.
    package var minLength: Int?
    package var maxLength: Int?

    package init(min: String? = nil, max: String? = nil, minLength: Int? = nil, maxLength: Int? = nil) {
        self.min = min
        self.max = max
        self.minLength = minLength
        self.maxLength = maxLength
    }

    package var isEmpty: Bool { min == nil && max == nil && minLength == nil && maxLength == nil }
}
