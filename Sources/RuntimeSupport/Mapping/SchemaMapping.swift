import SchemaIR
import SchemaStore

/// Ties a schema's entities to their classes, slots and columns. Generated code keeps it for the life of the
/// process, so its parts refer to each other without counting references, and never change once it is built.
@_spi(V1)
public final class SchemaMapping: @unchecked Sendable {
    let layout: StoreLayout
    private(set) var tables: [TableMap] = []
    @exclusivity(unchecked) private(set) var entities: [EntityMap] = []
    private(set) var relationships: [RelationshipMap] = []
    @exclusivity(unchecked) private(set) var hasSortedRelationships: Bool = false
    private var entitiesByName: [String: EntityMap] = [:]
    private var entitiesByType: [ObjectIdentifier: EntityMap] = [:]

    /// Takes the schema's JSON, the classes in the order of their entities' names, and the Swift type of each
    /// attribute that is stored as JSON, under `Entity.attribute`.
    public init(_ json: String, models: [PersistentObject.Type], types: [String: any (Codable & Sendable).Type]) {
        guard let schema = try? Schema(json: JSON(parsing: json)), schema.entities.count == models.count else {
            preconditionFailure("The generated code was edited or is damaged. Generate it again.")
        }
        layout = StoreLayout(schema)
        for (entity, model) in zip(schema.entities, models) {
            let map: EntityMap = EntityMap(entity, model: model, in: self)
            entities.append(map)
            entitiesByName[entity.name] = map
            entitiesByType[ObjectIdentifier(model)] = map
        }
        for root in entities where root.declaration.parent == nil {
            tables.append(TableMap(number: tables.count, family: family(of: root)))
        }
        for table in tables {
            for entity in table.family { addProperties(to: entity, types: types) }
        }
        for relationship in relationships { relationship.resolve(in: self) }
        hasSortedRelationships = relationships.contains { !$0.sortKeys.isEmpty }
    }

    /// The storage for a new object of the entity with the given number.
    public func new(_ entity: Int) -> ObjectBacking { ObjectBacking(node: Node(entities[entity]), graph: nil) }

    func entity(named name: String) -> EntityMap? { entitiesByName[name] }

    func entity(of model: PersistentObject.Type) throws -> EntityMap {
        guard let entity = entitiesByType[ObjectIdentifier(model)] else {
            throw PersistenceError(.wrongContext, "\(model) is not a model of the schema \(layout.index.schema.name)")
        }
        return entity
    }

    func family(of entity: EntityMap) -> [EntityMap] {
        layout.index.family(of: entity.name).compactMap { entitiesByName[$0.name] }
    }

    /// The entity's parent has its properties already.
    private func addProperties(to entity: EntityMap, types: [String: any (Codable & Sendable).Type]) {
        let attributes: [String: Attribute] = entity.declaration.attributes.byName()
        let declared: [String: Relationship] = entity.declaration.relationships.byName()
        var properties: [Property] = entity.declaration.parent.flatMap { entitiesByName[$0] }?.properties ?? []
        for name in layout.index.numberedProperties(of: entity.name).dropFirst(properties.count) {
            let path: PropertyPath = PropertyPath(entity.name, name)
            let slot: Int = properties.count
            if let attribute = attributes[name] {
                properties.append(
                    AttributeMap(attribute, path: path, slot: slot, of: entity, type: types[path.description]))
            } else if let relationship = declared[name] {
                let map = RelationshipMap(relationship, path: path, slot: slot, of: entity, number: relationships.count)
                relationships.append(map)
                properties.append(map)
            }
        }
        entity.define(properties)
    }
}
