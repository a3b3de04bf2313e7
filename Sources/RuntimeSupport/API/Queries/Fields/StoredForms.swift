import SchemaIR
import SchemaStore

// Tells the compiler which types a query can look into, so that it refuses the others.

/// A built-in type or a generated enum, or an optional one, which SQL can compare and sort. It is not for apps to conform to.
public protocol _StoredScalar {
    /// The type without its `?`.
    associatedtype _Unwrapped: _StoredScalar = Self
    /// What `==` takes.
    associatedtype _Compared = Self
    /// What `==` takes where it is optional. For an enum that is optional too, so that `.none` means nil.
    associatedtype _ComparedIfOptional = Self?
    /// What `select` gives.
    associatedtype _Selected = Self
    /// What it becomes behind an optional to-one.
    associatedtype _Chained: _StoredScalar = _ChainedCase<Self>

    /// Nil unless the stored value is exactly one of the type.
    static func _decode(_ stored: _StoredValue) -> _Selected?
}

/// A column's value, on its way to `_decode`.
public struct _StoredValue {
    let value: SQLValue
}

/// One of the built-in types. It is not for apps to conform to.
public protocol _BuiltInScalar: _StoredScalar
where _Unwrapped == Self, _Selected == Self, _Chained == Self?, _ComparedIfOptional == Self {}

/// A number, or an optional one. It is not for apps to conform to.
public protocol _StoredNumber: _StoredScalar {
    /// What several add up to.
    associatedtype _Sum: _StoredScalar = Int
    /// What their mean is.
    associatedtype _Mean: _StoredScalar = Double
}

/// An integer of any width. It is not for apps to conform to.
public protocol _StoredInteger: _BuiltInScalar, _StoredNumber, FixedWidthInteger {}

/// A required enum behind an optional to-one. It is selected as an optional, but `== .none` still means its case of that name.
public enum _ChainedCase<Case: _StoredScalar>: _StoredScalar {
    /// The enum.
    public typealias _Unwrapped = Case
    /// The enum.
    public typealias _Compared = Case
    /// It is optional once.
    public typealias _Chained = Self

    /// Reads a case, or nil.
    public static func _decode(_ stored: _StoredValue) -> Case._Selected?? { Case?._decode(stored) }
}

extension Optional: _StoredScalar where Wrapped: _StoredScalar {
    /// The type without its `?`.
    public typealias _Unwrapped = Wrapped
    /// What `==` takes.
    public typealias _Compared = Wrapped._ComparedIfOptional
    /// It is optional once.
    public typealias _Chained = Self

    /// Reads a value, or nil.
    public static func _decode(_ stored: _StoredValue) -> Wrapped._Selected?? {
        if case .null = stored.value { return .some(nil) }
        return Wrapped._decode(stored).map { $0 }
    }
}

extension Optional: _StoredNumber where Wrapped: _StoredNumber {
    /// Nils add nothing.
    public typealias _Sum = Wrapped._Sum
    /// Nils alone have no mean.
    public typealias _Mean = Wrapped._Mean?
}

extension _StoredScalar where Self: RawRepresentable<String> {
    /// Reads an enum's case.
    public static func _decode(_ stored: _StoredValue) -> Self? { stored.value.text.flatMap(Self.init(rawValue:)) }
}

extension _StoredInteger {
    /// Reads an integer that is within the type's range.
    public static func _decode(_ stored: _StoredValue) -> Self? { stored.value.integer.flatMap { Self(exactly: $0) } }
}

extension Int: _StoredInteger {}
extension Int8: _StoredInteger {}
extension Int16: _StoredInteger {}
extension Int32: _StoredInteger {}
extension Int64: _StoredInteger {}
extension UInt8: _StoredInteger {}
extension UInt16: _StoredInteger {}
extension UInt32: _StoredInteger {}

extension Double: _BuiltInScalar, _StoredNumber {
    /// A Double.
    public typealias _Sum = Double

    /// Reads a REAL.
    public static func _decode(_ stored: _StoredValue) -> Double? {
        if case .real(let real) = stored.value { real } else { nil }
    }
}

extension Float: _BuiltInScalar, _StoredNumber {
    /// A Double.
    public typealias _Sum = Double

    /// Reads a REAL that a Float holds exactly.
    public static func _decode(_ stored: _StoredValue) -> Float? {
        Double._decode(stored).flatMap(Float.init(exactly:))
    }
}

extension Decimal: _BuiltInScalar, _StoredNumber {
    /// A Decimal.
    public typealias _Sum = Decimal
    /// A Decimal.
    public typealias _Mean = Decimal

    /// Reads the text of a number.
    public static func _decode(_ stored: _StoredValue) -> Decimal? { stored.value.text.flatMap(Decimal.init(stored:)) }
}

extension String: _BuiltInScalar {
    /// Reads text.
    public static func _decode(_ stored: _StoredValue) -> String? { stored.value.text }
}

extension Bool: _BuiltInScalar {
    /// Reads 0 or 1.
    public static func _decode(_ stored: _StoredValue) -> Bool? {
        stored.value.integer.flatMap { $0 == 0 || $0 == 1 ? $0 == 1 : nil }
    }
}

extension Date: _BuiltInScalar {
    /// Reads the seconds since 2001.
    public static func _decode(_ stored: _StoredValue) -> Date? {
        Double._decode(stored).map(Date.init(timeIntervalSinceReferenceDate:))
    }
}

extension UUID: _BuiltInScalar {
    /// Reads text in upper case.
    public static func _decode(_ stored: _StoredValue) -> UUID? {
        var text: String = stored.value.text ?? ""
        return text.withUTF8(UUID.init(stored:))
    }
}

extension URL: _BuiltInScalar {
    /// Reads the text of a whole URL.
    public static func _decode(_ stored: _StoredValue) -> URL? { stored.value.text.flatMap(URL.init(stored:)) }
}

extension Data: _BuiltInScalar {
    /// Reads a BLOB.
    public static func _decode(_ stored: _StoredValue) -> Data? {
        if case .blob(let bytes) = stored.value { Data(bytes) } else { nil }
    }
}

/// A collection whose JSON has one entry for each element. It is not for apps to conform to.
public protocol _StoredCollection {}

extension Array: _StoredCollection {}
extension Set: _StoredCollection {}
extension Optional: _StoredCollection where Wrapped: _StoredCollection {}
extension Dictionary: _StoredCollection where Key == String {}

extension ScalarType {
    /// The type by which a scalar or an enum is read out of JSON, or bound in raw SQL.
    init(holding type: Any.Type) {
        switch type {
        case is Bool.Type: self = .bool
        case is any BinaryInteger.Type: self = .int64
        case is Double.Type: self = .double
        case is Float.Type: self = .float
        case is Decimal.Type: self = .decimal
        case is Date.Type: self = .date
        case is Data.Type: self = .data
        case is UUID.Type: self = .uuid
        default: self = .string
        }
    }
}
