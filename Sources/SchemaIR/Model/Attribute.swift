/// A value that an entity holds, or a field of a struct.
package struct Attribute: Declaration {
    private struct Fields: Equatable {
        var naming: Naming
        var type: ValueType
        var defaultValue: DefaultValue?
        var bounds: Bounds
        var isTransient: Bool
        var isSetOnUpdate: Bool
        var ignoring: TextFolding?
    }

    private var fields: Box<Fields>

    package init(
        _ naming: Naming, type: ValueType, defaultValue: DefaultValue? = nil, bounds: Bounds = Bounds(),
        isTransient: Bool = false, isSetOnUpdate: Bool = false, ignoring: TextFolding? = nil
    ) {
        fields = Box(
            Fields(
                naming: naming, type: type, defaultValue: defaultValue, bounds: bounds, isTransient: isTransient,
                isSetOnUpdate: isSetOnUpdate, ignoring: ignoring))
    }

    package var naming: Naming {
        get { fields.value.naming }
        set { fields = fields.with { $0.naming = newValue } }
    }

    package var type: ValueType {
        get { fields.value.type }
        set { fields = fields.with { $0.type = newValue } }
    }

    package var defaultValue: DefaultValue? {
        get { fields.value.defaultValue }
        set { fields = fields.with { $0.defaultValue = newValue } }
    }

    package var bounds: Bounds {
        get { fields.value.bounds }
        set { fields = fields.with { $0.bounds = newValue } }
    }

    /// Whether the value lives in memory only. Never true of a struct's field.
    package var isTransient: Bool {
        get { fields.value.isTransient }
        set { fields = fields.with { $0.isTransient = newValue } }
    }

    /// Whether a save that changes another column of the row sets it to the time of the save: `onUpdate: now`. Only true of
    /// an entity's stored Date that has no `max` and is in no unique constraint.
    package var isSetOnUpdate: Bool {
        get { fields.value.isSetOnUpdate }
        set { fields = fields.with { $0.isSetOnUpdate = newValue } }
    }

    /// What equality, order, indexes and unique constraints ignore: case, accents or both. Only an entity's stored String has it.
    package var ignoring: TextFolding? {
        get { fields.value.ignoring }
        set { fields = fields.with { $0.ignoring = newValue } }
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
    /// A new UUID for each object, or for a String its upper-case text.
    case random

    /// How a schema writes `random` for a String.
    package static var newUUIDText: String { "{ generate: uuid }" }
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
