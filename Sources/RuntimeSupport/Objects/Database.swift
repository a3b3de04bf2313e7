/// An open store, those who follow its saves, and those who wait for it. All the contexts of a container share it.
final class Database: Sendable {
    let definition: SchemaDefinition
    let store: any Store
    let hub: ChangeHub
    let writers: WriteQueue
    /// Each call that they admit has a thread and a connection of its own. They are apart, so that background work
    /// which waits for the write lock keeps no reader waiting.
    let readers: Turnstile = Turnstile(capacity: 8)
    let workers: Turnstile = Turnstile(capacity: 8)

    init(_ definition: SchemaDefinition, busyTimeout: Duration, open: (SchemaDefinition) throws -> any Store) throws {
        try definition.preparePlaceholders()
        self.definition = definition
        store = try translatingErrors { try open(definition) }
        hub = ChangeHub(store)
        writers = WriteQueue(for: store, busyTimeout: busyTimeout)
    }

    func id(of entity: String, key: Int64) -> PersistentID {
        PersistentID(store: store.identity, entity: entity, key: key)
    }
}
