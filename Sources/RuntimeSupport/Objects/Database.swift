/// An open store, those who follow its saves, and those who wait for it. All the contexts of a container share it.
final class Database: Sendable {
    private struct Owner { weak var container: ModelContainer? }

    let definition: SchemaDefinition
    let store: any Store
    let hub: ChangeHub
    let writers: WriteQueue
    /// Each call that they admit has a thread and a connection of its own. They are apart, so that background work
    /// which waits for the write lock keeps no reader waiting.
    let readers: Turnstile
    let workers: Turnstile
    private let owner: Locked<Owner> = Locked(Owner())

    init(_ definition: SchemaDefinition, busyTimeout: Duration, open: (SchemaDefinition) throws -> any Store) throws {
        try definition.preparePlaceholders()
        self.definition = definition
        store = try translatingErrors { try open(definition) }
        hub = ChangeHub(store)
        (readers, workers) = (Turnstile(capacity: store.capacity ?? 8), Turnstile(capacity: store.capacity ?? 8))
        writers = WriteQueue(for: store, busyTimeout: busyTimeout)
    }

    /// A context cannot keep its container, which keeps the main context. If the app has let go of it, this makes another.
    var container: ModelContainer { owner.withLock { $0.container } ?? ModelContainer(self) }

    func adopt(_ container: ModelContainer) { owner.withLock { $0.container = container } }

    func id(of entity: String, key: Int64) -> PersistentID {
        PersistentID(store: store.identity, entity: entity, key: key)
    }
}
