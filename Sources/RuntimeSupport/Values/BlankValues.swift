import SchemaStore

/// The values that placeholders show. Each is kept once it is made, so a type that passed when a container opened
/// cannot fail later inside a getter.
final class BlankValues: @unchecked Sendable {
    static let shared: BlankValues = BlankValues()

    private let lock: Lock = Lock()
    private var values: [ObjectIdentifier: any Sendable] = [:]

    func value<Value: Decodable & Sendable>(of type: Value.Type) throws(BlankDecoder.Refusal) -> Value {
        if let made = lock.holding({ values[ObjectIdentifier(type)] }), let value = made as? Value { return value }
        // The app's code runs here, so the lock is not held.
        let value: Value = try BlankDecoder().decode(type)
        lock.holding { values[ObjectIdentifier(type)] = value }
        return value
    }
}
