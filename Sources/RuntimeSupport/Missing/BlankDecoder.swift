/// Makes the emptiest value of a Decodable type, for the attributes of a placeholder.
struct BlankDecoder: Decoder, SingleValueDecodingContainer, UnkeyedDecodingContainer {
    /// The innermost type that has no blank value.
    struct Refusal: Error {
        let typeName: String
    }

    /// The types that are being decoded, so that one which contains itself comes to an end.
    var enclosing: [ObjectIdentifier] = []

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }
    var count: Int? { 0 }
    var isAtEnd: Bool { true }
    var currentIndex: Int { 0 }

    // Otherwise an app has a copy of this for each of the types that a decoder must handle.
    @inline(never)
    @_semantics("optimize.sil.specialize.generic.never")
    func decode<Value: Decodable>(_ type: Value.Type) throws(Refusal) -> Value {
        if let known = BlankDecoder.knownValue(of: type), let value = known as? Value { return value }
        if !enclosing.contains(ObjectIdentifier(type)) {
            do {
                return try Value(from: BlankDecoder(enclosing: enclosing + [ObjectIdentifier(type)]))
            } catch let refusal as Refusal {
                throw refusal
            } catch {
                if type is any RawRepresentable.Type, let value = firstPlainCase(of: type) { return value }
            }
        }
        throw Refusal(typeName: String(describing: type))
    }

    /// Foundation's types are listed because how they decode differs between systems.
    private static func knownValue(of type: Any.Type) -> Any? {
        switch type {
        case let provider as any PlaceholderProviding.Type: provider.placeholder
        case is String.Type: ""
        case is Bool.Type: false
        case is Data.Type: Data()
        case is UUID.Type: UUID(uuidString: "00000000-0000-0000-0000-000000000000")
        case is URL.Type: URL(string: "about:blank")
        case is TimeZone.Type: TimeZone(secondsFromGMT: 0)
        case is Locale.Type: Locale(identifier: "")
        case is Calendar.Type: Calendar(identifier: .gregorian)
        case let number as any Numeric.Type: number.zero
        case let cases as any CaseIterable.Type: cases.firstCase
        default: nil
        }
    }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Keyed<Key>(decoder: self))
    }

    func unkeyedContainer() -> any UnkeyedDecodingContainer { self }
    func singleValueContainer() -> any SingleValueDecodingContainer { self }
    func decodeNil() -> Bool { true }
    func nestedContainer<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        container(keyedBy: type)
    }
    func nestedUnkeyedContainer() -> any UnkeyedDecodingContainer { self }
    func superDecoder() -> any Decoder { self }

    private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
        let decoder: BlankDecoder

        var codingPath: [any CodingKey] { [] }
        /// An enum without raw values takes the one key that it finds for its case.
        var allKeys: [Key] { firstPlainCase(of: Key.self).map { [$0] } ?? [] }

        func contains(_ key: Key) -> Bool { false }
        func decodeNil(forKey key: Key) -> Bool { true }
        func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value { try decoder.decode(type) }

        func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Key) -> KeyedDecodingContainer<
            Nested
        > {
            decoder.container(keyedBy: type)
        }

        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedDecodingContainer { decoder }
        func superDecoder() -> any Decoder { decoder }
        func superDecoder(forKey key: Key) -> any Decoder { decoder }
    }
}

/// The first case of an enum that does not list its cases. Swift's ABI lays out an enum without payloads as a tag that
/// counts from zero, and two bytes have no room for a reference, so zeros are a whole value.
private func firstPlainCase<Value>(of _: Value.Type) -> Value? {
    guard MemoryLayout<Value>.size <= MemoryLayout<UInt16>.size, MemoryLayout<Value>.alignment <= 2 else { return nil }
    let value: Value = withUnsafeBytes(of: UInt16.zero) { $0.load(as: Value.self) }
    let mirror: Mirror = Mirror(reflecting: value)
    return mirror.displayStyle == .enum && mirror.children.isEmpty ? value : nil
}

extension CaseIterable {
    fileprivate static var firstCase: Self? { allCases.first }
}
