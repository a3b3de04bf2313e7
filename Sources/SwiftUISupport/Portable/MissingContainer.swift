@_spi(V1) import RuntimeSupport

/// A schema with no entities, whose name tells the developer what to do.
private enum MissingContainer: PersistentSchema {
    static let _definition: SchemaDefinition = SchemaDefinition(
        json: #"{"formatVersion":1,"schema":"(none: add .modelContainer(_:) to the scene or the preview)"}"#,
        declarations: [], migrations: [:], mapping: { mapping })

    static let mapping: SchemaMapping = SchemaMapping(_definition)

    static let container: ModelContainer = {
        do { return try ModelContainer(inMemoryFor: MissingContainer.self) } catch {
            preconditionFailure("SQLite cannot make an empty store in memory: \(error)")
        }
    }()
}

extension ModelContext {
    /// What a view gets that has no container above it. Each use fails with `wrongContext`, and is logged.
    package static func withoutContainer() -> ModelContext { ModelContext(MissingContainer.container) }
}
