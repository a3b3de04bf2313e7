/// Makes the emptiest value of any Decodable type, for the attributes of a placeholder.
struct BlankDecoder: Decoder, SingleValueDecodingContainer, UnkeyedDecodingContainer {
    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }
    var count: Int? { 0 }
    var isAtEnd: Bool { true }
    var currentIndex: Int { 0 }

    static func make<Value: Decodable>(_ type: Value.Type) throws -> Value {
        let known: Any? =
            switch type {
            case is String.Type: ""
            case is Bool.Type: false
            case is UUID.Type: UUID(uuidString: "00000000-0000-0000-0000-000000000000")
            case is URL.Type: URL(string: "about:blank")
            case let number as any Numeric.Type: number.init(exactly: 0)
            case let cases as any CaseIterable.Type: cases.firstCase
            default: nil
            }
        return try known.flatMap { $0 as? Value } ?? Value(from: BlankDecoder())
    }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Keyed<Key>())
    }

    func unkeyedContainer() -> any UnkeyedDecodingContainer { self }
    func singleValueContainer() -> any SingleValueDecodingContainer { self }
    func decodeNil() -> Bool { true }
    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try BlankDecoder.make(type) }
    func nestedContainer<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        container(keyedBy: type)
    }
    func nestedUnkeyedContainer() -> any UnkeyedDecodingContainer { self }
    func superDecoder() -> any Decoder { self }

    private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
        var codingPath: [any CodingKey] { [] }
        var allKeys: [Key] { [] }

        func contains(_ key: Key) -> Bool { false }
        func decodeNil(forKey key: Key) -> Bool { true }
        func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
            try BlankDecoder.make(type)
        }

        func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Key) -> KeyedDecodingContainer<
            Nested
        > {
            BlankDecoder().container(keyedBy: type)
        }

        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedDecodingContainer { BlankDecoder() }
        func superDecoder() -> any Decoder { BlankDecoder() }
        func superDecoder(forKey key: Key) -> any Decoder { BlankDecoder() }
    }
}

extension CaseIterable {
    fileprivate static var firstCase: Self? { allCases.first }
}
