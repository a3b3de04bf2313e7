/// The values that placeholders show. Each is kept once it is made, so a type that passed when a container opened
/// cannot fail later inside a getter.
enum BlankValues {
    private static let values: Locked<[ObjectIdentifier: any Sendable]> = Locked([:])

    static func value<Value: Decodable & Sendable>(of type: Value.Type) throws(BlankDecoder.Refusal) -> Value {
        if let made = values.withLock({ $0[ObjectIdentifier(type)] }), let value = made as? Value { return value }
        // The app's code runs here, so the lock is not held.
        let value: Value = try BlankDecoder().decode(type)
        values.withLock { $0[ObjectIdentifier(type)] = value }
        return value
    }
}
