import SchemaIR

/// A generated schema, such as `LibrarySchema`. Pass it to a `ModelContainer`.
public protocol PersistentSchema {
    /// What the container needs to open a store. Only generated code provides it.
    static var _definition: SchemaDefinition { get }
}

/// A schema and its history, as generated code embeds them. Apps have no use for it.
public struct SchemaDefinition: Sendable {
    let fingerprint: String
    let migrationNames: [String]
    /// A closure, so that opening a current store need not parse the schema.
    package let mapping: @Sendable () -> SchemaMapping
    /// The enums, the structs and then the entities, each in the order of their stored names.
    let declarations: [SchemaDeclaration]
    private let settings: String
    private let hasExternalTypes: Bool
    private let migrations: [String]

    /// Takes the JSON of the schema without its declarations, in the two forms that a `SchemaDeclaration` has, and each
    /// migration's name and JSON, oldest first. A retired migration has no JSON.
    @_spi(V1)
    public init(
        identity: String? = nil, json: String, hasExternalTypes: Bool = false, declarations: [SchemaDeclaration],
        migrations: KeyValuePairs<String, String>, mapping: @escaping @Sendable () -> SchemaMapping
    ) {
        fingerprint = digest(of: SchemaDefinition.join(identity ?? json, declarations) { $0.identity })
        migrationNames = migrations.map(\.key)
        self.mapping = mapping
        self.declarations = declarations
        settings = json
        self.hasExternalTypes = hasExternalTypes
        self.migrations = migrations.map(\.value)
    }

    /// The whole schema, in the recorded form.
    var json: String { SchemaDefinition.join(settings, declarations) { $0.json } }

    /// Gives byte for byte what `Schema.json(_:)` does, since a store's fingerprint is the digest of that.
    private static func join(
        _ settings: String, _ declarations: [SchemaDeclaration], part: (SchemaDeclaration) -> String
    )
        -> String
    {
        var text: String = settings
        text.removeLast()
        var current: String?
        for declaration in declarations {
            let section: String =
                declaration.model != nil ? "entities" : declaration.enumeration != nil ? "enums" : "structs"
            text += section == current ? "," : (current == nil ? ",\"" : "],\"") + section + "\":["
            text += part(declaration)
            current = section
        }
        return text + (current == nil ? "}" : "]}")
    }

    /// Throws unless every placeholder can be made. The getter that needs one could only trap.
    ///
    /// A placeholder stands in for the destination of a required to-one, or for a member of a to-many. Only a value of an
    /// external type can be impossible to make.
    func preparePlaceholders() throws {
        guard hasExternalTypes else { return }
        let mapping: SchemaMapping = mapping()
        for relationship in mapping.relationships where relationship.isRequired || relationship.isToMany {
            for attribute in relationship.destination.attributes {
                guard mapping.layout.index.holdsExternalType(attribute.declaration.type),
                    let type = mapping.swiftType(of: attribute.path)
                else { continue }
                do { _ = try BlankValues.value(of: type) } catch {
                    throw PersistenceError(
                        .missingPlaceholderValue,
                        "\(attribute.path) needs a value for placeholders, and \(error.typeName) cannot be decoded from "
                            + "blank values. Conform \(error.typeName) to PlaceholderProviding, or make the attribute optional",
                        entity: attribute.path.entity, property: attribute.path.name, rule: "type")
                }
            }
        }
    }

    /// The type that an attribute which is stored as JSON has in Swift.
    package func swiftType(of attribute: PropertyPath) -> (any Codable.Type)? { mapping().swiftType(of: attribute) }

    package func history() throws -> SchemaHistory {
        var history = SchemaHistory(mapping().layout.index.schema)
        for (name, json) in zip(migrationNames, migrations) {
            var retired = Migration(name: name, from: history.schema, to: history.schema)
            retired.retired = [name]
            let migration: Migration =
                json.isEmpty ? retired : try Migration(json: JSON(parsing: json), after: history.migrations)
            history.migrations.append(migration)
        }
        return history
    }
}
