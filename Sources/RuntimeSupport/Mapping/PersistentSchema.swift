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
    private let placeholderAttributes: [(entity: String, name: String, type: any (Codable & Sendable).Type)]

    /// Takes each migration's name and JSON, oldest first, and the attributes for which a placeholder needs a value of
    /// an external type. A retired migration has no JSON.
    @_spi(V1)
    public init(
        fingerprint: String, migrations: KeyValuePairs<String, String>,
        placeholderAttributes: [(String, String, any (Codable & Sendable).Type)] = [],
        mapping: @escaping @Sendable () -> SchemaMapping
    ) {
        self.fingerprint = fingerprint
        migrationNames = migrations.map(\.key)
        self.migrations = migrations.map(\.value)
        self.placeholderAttributes = placeholderAttributes
        self.mapping = mapping
    }

    /// Throws unless every placeholder can be made. The getter that needs one could only trap.
    func preparePlaceholders() throws {
        for (entity, name, type) in placeholderAttributes {
            do { _ = try BlankValues.value(of: type) } catch {
                throw PersistenceError(
                    .missingPlaceholderValue,
                    "\(entity).\(name) needs a value for placeholders, and \(error.typeName) cannot be decoded from "
                        + "blank values. Conform \(error.typeName) to PlaceholderProviding, or make the attribute optional",
                    entity: entity, property: name, rule: "type")
            }
        }
    }

    func history() throws -> SchemaHistory {
        var history = SchemaHistory(mapping().layout.index.schema)
        for (name, json) in zip(migrationNames, migrations) {
            var retired = Migration(name: name, from: history.schema, to: history.schema)
            retired.retired = [name]
            history.migrations.append(json.isEmpty ? retired : try Migration(json: JSON(parsing: json)))
        }
        return history
    }
}
