// Generated structs code their fields through these, because synthesized coding keys cannot have every name.

private struct FieldKey: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
}

/// Decodes the fields of a generated struct by their stored names.
@_spi(V1)
public struct FieldReader {
    private let container: KeyedDecodingContainer<FieldKey>

    /// Starts on an object.
    public init(_ decoder: any Decoder) throws { container = try decoder.container(keyedBy: FieldKey.self) }

    /// A field that must be there.
    public func required<Value: Decodable>(_ name: String) throws -> Value {
        try container.decode(Value.self, forKey: FieldKey(stringValue: name))
    }

    /// A field that takes its default if it is missing.
    public func required<Value: Decodable>(_ name: String, default value: @autoclosure () -> Value) throws -> Value {
        container.contains(FieldKey(stringValue: name)) ? try required(name) : value()
    }

    /// A field that may be missing or null.
    public func optional<Value: Decodable>(_ name: String) throws -> Value? {
        try container.decodeIfPresent(Value.self, forKey: FieldKey(stringValue: name))
    }
}

/// Encodes the fields of a generated struct under their stored names.
@_spi(V1)
public struct FieldWriter {
    private let encoder: any Encoder

    /// Starts an object.
    public init(_ encoder: any Encoder) {
        self.encoder = encoder
        // A struct whose fields are all nil is still an object.
        _ = encoder.container(keyedBy: FieldKey.self)
    }

    /// Writes a field, unless it is nil.
    public func write<Value: Encodable>(_ value: Value?, _ name: String) throws {
        var container: KeyedEncodingContainer<FieldKey> = encoder.container(keyedBy: FieldKey.self)
        try container.encodeIfPresent(value, forKey: FieldKey(stringValue: name))
    }
}
