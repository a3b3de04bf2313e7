/// A property, named by the entity that declares it.
package struct PropertyPath: Hashable, Comparable, Sendable, CustomStringConvertible {
    package var entity: String
    package var name: String

    package init(_ entity: String, _ name: String) {
        self.entity = entity
        self.name = name
    }

    package var description: String { "\(entity).\(name)" }

    package static func < (left: PropertyPath, right: PropertyPath) -> Bool {
        (left.entity, left.name) < (right.entity, right.name)
    }
}

/// A property together with the name of the entity that declares it.
package struct Owned<Property: Declaration>: Equatable, Sendable {
    package let owner: String
    package let property: Property

    package init(_ property: Property, owner: String) {
        self.owner = owner
        self.property = property
    }

    package var path: PropertyPath { PropertyPath(owner, property.name) }
}

/// Answers questions about a schema's names and inheritance without searching it.
package final class SchemaIndex: Sendable {
    package let schema: Schema
    package let entities: [String: Entity]
    package let enums: [String: EnumType]
    package let structs: [String: StructType]
    private let children: [String: [String]]
    private let externalHolders: Set<ValueType>
    private let possibleExternalHolders: Set<ValueType>

    package init(_ schema: Schema) {
        self.schema = schema
        entities = schema.entities.byName()
        enums = schema.enums.byName()
        structs = schema.structs.byName()
        var children: [String: [String]] = [:]
        for entity in schema.entities {
            if let parent = entity.parent { children[parent, default: []].append(entity.name) }
        }
        self.children = children.mapValues { $0.alphabetical() }
        externalHolders = schema.externalTypesAndHolders { $0 }
        possibleExternalHolders = schema.externalTypesAndHolders(through: \.leaf)
    }

    /// Whether every value of the type has one of an external type in it.
    package func holdsExternalType(_ type: ValueType) -> Bool { externalHolders.contains(type) }

    /// Whether some value of the type has one of an external type in it.
    package func mayHoldExternalType(_ type: ValueType) -> Bool { possibleExternalHolders.contains(type.leaf) }

    /// The entity's ancestors from the root down, and then the entity itself.
    @inline(never)
    package func lineage(of name: String) -> [Entity] {
        guard let entity = entities[name] else { return [] }
        if entity.parent == nil { return [entity] }
        return sequence(first: entity) { $0.parent.flatMap { self.entities[$0] } }.reversed()
    }

    package func root(of name: String) -> String {
        children.isEmpty ? name : lineage(of: name).first?.name ?? name
    }

    package func hasChildren(_ name: String) -> Bool { children[name] != nil }

    /// The entity and all that inherit from it, parents before their children.
    package func family(of name: String) -> [Entity] {
        var names: [String] = [name]
        var next: Int = 0
        while next < names.count {
            names += children[names[next]] ?? []
            next += 1
        }
        return names.compactMap { entities[$0] }
    }

    /// Whether every `name` is an `ancestor`, as it is when the two are the same.
    @inline(never)
    package func entity(_ name: String, isKindOf ancestor: String) -> Bool {
        lineage(of: name).contains { $0.name == ancestor }
    }

    /// The entity's attributes in declared order, inherited ones first. Transient ones are included.
    package func attributes(of name: String) -> [Owned<Attribute>] {
        lineage(of: name).flatMap { entity in entity.attributes.map { Owned($0, owner: entity.name) } }
    }

    /// The entity's relationships in declared order, inherited ones first.
    package func relationships(of name: String) -> [Owned<Relationship>] {
        lineage(of: name).flatMap { entity in entity.relationships.map { Owned($0, owner: entity.name) } }
    }

    @inline(never)
    package func inverse(of relationship: Relationship) -> Owned<Relationship>? {
        entities[relationship.destination]?.relationships.first { $0.name == relationship.inverse }
            .map { Owned($0, owner: relationship.destination) }
    }

    /// The names of the entity's properties in the order by which generated code and the runtime number them.
    /// It does not depend on declared order, and an inherited property has the same number in every subclass.
    package func numberedProperties(of name: String) -> [String] {
        lineage(of: name).flatMap { ($0.attributes.map(\.name) + $0.relationships.map(\.name)).alphabetical() }
    }
}

extension Sequence where Element: Declaration {
    /// The declarations under their stored names.
    @inline(never)
    package func byName() -> [String: Element] {
        var named: [String: Element] = Dictionary(minimumCapacity: underestimatedCount)
        for item in reversed() { named[item.name] = item }
        return named
    }

    @inline(never)
    package func sortedByName() -> [Element] { Array(self).sorted(on: { $0.name }) }
}
