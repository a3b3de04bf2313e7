/// An open store, and those who follow its saves. All the contexts of a container share it.
final class Database: Sendable {
    let definition: SchemaDefinition
    let store: any Store
    let hub: ChangeHub

    init(_ definition: SchemaDefinition, open: (SchemaDefinition) throws -> any Store) throws {
        try definition.preparePlaceholders()
        self.definition = definition
        store = try translatingErrors { try open(definition) }
        hub = ChangeHub(store)
    }
}
