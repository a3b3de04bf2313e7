import SchemaIR

/// A generated schema, such as `LibrarySchema`. Pass it to a `ModelContainer`.
public protocol PersistentSchema {
    /// What the container needs to open a store. Only generated code provides it.
    static var _definition: SchemaDefinition { get }
}

/// A schema's fingerprint and history, as generated code embeds them. Apps have no use for it.
public struct SchemaDefinition: Sendable {
    let fingerprint: String
    let migrationNames: [String]
    /// A closure, so that opening a current store parses nothing.
    let mapping: @Sendable () -> SchemaMapping
    private let migrations: [String]

    /// Takes each migration's name and JSON, oldest first.
    @_spi(V1)
    public init(
        fingerprint: String, migrations: KeyValuePairs<String, String>, mapping: @escaping @Sendable () -> SchemaMapping
    ) {
        self.fingerprint = fingerprint
        migrationNames = migrations.map(\.key)
        self.migrations = migrations.map(\.value)
        self.mapping = mapping
    }

    func history() throws -> SchemaHistory {
        SchemaHistory(
            mapping().layout.index.schema, migrations: try migrations.map { try Migration(json: JSON(parsing: $0)) })
    }
}
