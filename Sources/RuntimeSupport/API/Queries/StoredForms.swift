import SchemaIR

// Tells the compiler which types a query can look into, so that it refuses the others.

/// A built-in type or a generated enum, which SQL can compare and sort. It is not for apps to conform to.
public protocol _StoredScalar {
    /// The type without its `?`.
    associatedtype _Unwrapped = Self
}

extension Optional: _StoredScalar where Wrapped: _StoredScalar {
    /// The type without its `?`.
    public typealias _Unwrapped = Wrapped
}

extension String: _StoredScalar {}
extension Bool: _StoredScalar {}
extension Int: _StoredScalar {}
extension Int8: _StoredScalar {}
extension Int16: _StoredScalar {}
extension Int32: _StoredScalar {}
extension Int64: _StoredScalar {}
extension UInt8: _StoredScalar {}
extension UInt16: _StoredScalar {}
extension UInt32: _StoredScalar {}
extension Double: _StoredScalar {}
extension Float: _StoredScalar {}
extension Decimal: _StoredScalar {}
extension Date: _StoredScalar {}
extension UUID: _StoredScalar {}
extension URL: _StoredScalar {}
extension Data: _StoredScalar {}

/// A collection whose JSON has one entry for each element. It is not for apps to conform to.
public protocol _StoredCollection {}

extension Array: _StoredCollection {}
extension Set: _StoredCollection {}
extension Optional: _StoredCollection where Wrapped: _StoredCollection {}
extension Dictionary: _StoredCollection where Key == String {}

extension ScalarType {
    /// The type by which a scalar or an enum is read out of JSON.
    init(holding type: Any.Type) {
        switch type {
        case is Bool.Type: self = .bool
        case is any BinaryInteger.Type: self = .int64
        case is Double.Type: self = .double
        case is Float.Type: self = .float
        case is Decimal.Type: self = .decimal
        case is Date.Type: self = .date
        case is Data.Type: self = .data
        default: self = .string
        }
    }
}
