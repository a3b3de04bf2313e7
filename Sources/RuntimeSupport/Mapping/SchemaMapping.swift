import SchemaIR
import SchemaStore

/// Ties a schema's entities to their classes, slots and columns. Generated code keeps it for the life of the
/// process, so its parts refer to each other without counting references, and never change once it is built.
@_spi(V1)
public final class SchemaMapping: @unchecked Sendable {
    package let layout: StoreLayout
    /// The cases of each enum that the app has made `Comparable`, least first, under the enum's stored name.
    package let enumOrders: [String: [String]]
    package private(set) var tables: [TableMap] = []
    @exclusivity(unchecked) package private(set) var entities: [EntityMap] = []
    private(set) var relationships: [RelationshipMap] = []
    @exclusivity(unchecked) private(set) var hasSortedRelationships: Bool = false
    /// Whether any attribute has `onUpdate`.
    @exclusivity(unchecked) private(set) var hasStamps: Bool = false
    /// Those with `deleteOrphans`.
    @exclusivity(unchecked) private(set) var orphanRelationships: [RelationshipMap] = []
    /// Those of all the tables.
    @exclusivity(unchecked) private(set) var foldedKeys: [FoldedKey] = []
    /// How many tables and properties there are.
    private(set) var topicCount: Int = 0
    private var entitiesByName: [String: EntityMap] = [:]
    private var entitiesByType: [ObjectIdentifier: EntityMap] = [:]
    private var declarations: [String: SchemaDeclaration] = [:]

    /// Parses the schema. The definition's declarations can belong to one mapping only.
    public init(_ definition: SchemaDefinition) {
        guard let schema = try? Schema(json: JSON(parsing: definition.json)) else {
            preconditionFailure("The generated code was edited or is damaged. Generate it again.")
        }
        layout = StoreLayout(schema)
        var enumOrders: [String: [String]] = [:]
        for (type, declaration) in zip(schema.enums, definition.declarations) {
            enumOrders[type.name] = declaration.enumeration.flatMap(rankedCases)
        }
        self.enumOrders = enumOrders
        for (entity, declaration) in zip(schema.entities, definition.declarations.suffix(schema.entities.count)) {
            guard let model = declaration.model else { continue }
            let map: EntityMap = EntityMap(entity, model: model, in: self)
            declaration.entity = map
            entities.append(map)
            entitiesByName[entity.name] = map
            entitiesByType[ObjectIdentifier(model)] = map
            declarations[entity.name] = declaration
        }
        var layouts: [String: Int] = [:]
        for (offset, table) in layout.tables.enumerated() { layouts[table.name] = offset }
        for root in entities where root.declaration.parent == nil {
            guard let offset = layouts[root.name] else { continue }
            tables.append(TableMap(number: tables.count, family: family(of: root), layout: layout.tables[offset]))
        }
        topicCount = tables.count
        for table in tables {
            for entity in table.family { addProperties(to: entity) }
        }
        for relationship in relationships { relationship.resolve(in: self) }
        hasSortedRelationships = relationships.contains { !$0.sortKeys.isEmpty }
        hasStamps = tables.contains { !$0.stamps.isEmpty }
        foldedKeys = layout.tables.flatMap(\.foldedKeys)
        orphanRelationships = relationships.filter(\.deletesOrphans)
    }

    /// The storage for a new object of an entity.
    public func new(_ declaration: SchemaDeclaration) -> ObjectBacking {
        ObjectBacking(node: Node(declaration.entity), graph: nil)
    }

    /// The type of an attribute that is stored as JSON, without its outermost `?`.
    func swiftType(of attribute: PropertyPath) -> (any (Codable & Sendable).Type)? {
        declarations[attribute.entity]?.types[attribute.name]
    }

    /// Call it only while the mapping is built.
    func addTopic() -> Int {
        topicCount += 1
        return topicCount - 1
    }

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
    private func addProperties(to entity: EntityMap) {
        let attributes: [String: Attribute] = entity.declaration.attributes.byName()
        let declared: [String: Relationship] = entity.declaration.relationships.byName()
        var properties: [Property] = entity.declaration.parent.flatMap { entitiesByName[$0] }?.properties ?? []
        for name in layout.index.numberedProperties(of: entity.name).dropFirst(properties.count) {
            let path: PropertyPath = PropertyPath(entity.name, name)
            let slot: Int = properties.count
            if let attribute = attributes[name] {
                let map = AttributeMap(attribute, path: path, slot: slot, of: entity, type: swiftType(of: path))
                if attribute.isSetOnUpdate { entity.table.stamps.append(map) }
                properties.append(map)
            } else if let relationship = declared[name] {
                let map = RelationshipMap(relationship, path: path, slot: slot, of: entity, number: relationships.count)
                relationships.append(map)
                properties.append(map)
            }
        }
        entity.define(properties)
    }
}
