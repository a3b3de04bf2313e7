/// What became of a property, for the objects of some entities. It was added if `old` is nil, and removed if `new` is.
package struct PropertyMatch<Property: Declaration>: Sendable {
    package let old: Owned<Property>?
    package let new: Owned<Property>?
    /// The old names of the entities whose own objects this is true of.
    package fileprivate(set) var entities: [String]
}

/// The correspondence between two schemas. Properties are matched for each entity that can have objects, inherited
/// ones included, so a property that moves within a hierarchy keeps its values.
package struct SchemaMatching: Sendable {
    package let old: SchemaIndex
    package let new: SchemaIndex
    package let entities: NameMap
    package let enums: NameMap
    package let structs: NameMap
    /// Stored attributes only.
    package private(set) var attributes: [PropertyMatch<Attribute>] = []
    package private(set) var relationships: [PropertyMatch<Relationship>] = []
    private var propertyNames: [String: [String: String]] = [:]

    package init(from oldSchema: Schema, to newSchema: Schema) {
        old = SchemaIndex(oldSchema)
        new = SchemaIndex(newSchema)
        entities = NameMap(old: oldSchema.entities, new: newSchema.entities)
        enums = NameMap(old: oldSchema.enums, new: newSchema.enums)
        structs = NameMap(old: oldSchema.structs, new: newSchema.structs)
        attributes = match { $0.storedAttributes(of: $1) }
        relationships = match { $0.relationships(of: $1) }
    }

    private mutating func match<Property>(_ properties: (SchemaIndex, String) -> [Owned<Property>])
        -> [PropertyMatch<Property>]
    {
        var matches: [PropertyMatch<Property>] = []
        var offsets: [[PropertyPath?]: Int] = [:]
        for entity in old.schema.entities.sortedByName() {
            guard let successor = entities.newNames[entity.name] else { continue }
            let before: [Owned<Property>] = properties(old, entity.name)
            let after: [Owned<Property>] = properties(new, successor)
            let names: NameMap = NameMap(old: before.map(\.property), new: after.map(\.property))
            propertyNames[entity.name, default: [:]].merge(names.newNames) { first, _ in first }
            // Its descendants speak for an abstract entity.
            if entity.isAbstract && old.hasChildren(entity.name) { continue }
            // Most entities are untouched by a step, and share no property with another.
            if before == after, entity.parent == nil, !old.hasChildren(entity.name), !new.hasChildren(successor) {
                matches += before.map { PropertyMatch(old: $0, new: $0, entities: [entity.name]) }
                continue
            }
            let named: [String: Owned<Property>] = Dictionary(after.map { ($0.property.name, $0) }) { first, _ in first
            }
            let pairs: [(Owned<Property>?, Owned<Property>?)] =
                before.map { ($0, names.newNames[$0.property.name].flatMap { named[$0] }) }
                + after.filter { names.oldNames[$0.property.name] == nil }.map { (nil, $0) }
            for (from, to) in pairs {
                if let offset = offsets[[from?.path, to?.path]] {
                    matches[offset].entities.append(entity.name)
                } else {
                    offsets[[from?.path, to?.path]] = matches.count
                    matches.append(PropertyMatch(old: from, new: to, entities: [entity.name]))
                }
            }
        }
        return matches
    }

    /// The new name of a property that an old entity declares or inherits, or nil if the entity has lost it.
    package func newName(ofProperty name: String, of oldEntity: String) -> String? { propertyNames[oldEntity]?[name] }

    /// The old entities whose objects are now of the given new entity, or of one of its descendants.
    package func formerEntities(within newEntity: String) -> [String] {
        new.family(of: newEntity).compactMap { entities.oldNames[$0.name] }
            .filter { old.entities[$0]?.isAbstract == false }
    }

    /// The cases of an old enum, matched with those that it has now.
    package func cases(of oldEnum: String) -> NameMap {
        NameMap(
            cases: old.enums[oldEnum]?.cases ?? [], new: enums.newNames[oldEnum].flatMap { new.enums[$0] }?.cases ?? [])
    }

    /// The fields of an old struct, matched with those that it has now.
    package func fieldNames(of oldStruct: String) -> NameMap {
        NameMap(old: old.structs[oldStruct]?.fields ?? [], new: newFields(of: oldStruct))
    }

    /// The fields of an old struct, each with what it became.
    package func fields(of oldStruct: String) -> [(old: Attribute?, new: Attribute?)] {
        fieldNames(of: oldStruct).pairs(old: old.structs[oldStruct]?.fields ?? [], new: newFields(of: oldStruct))
    }

    private func newFields(of oldStruct: String) -> [Attribute] {
        structs.newNames[oldStruct].flatMap { new.structs[$0] }?.fields ?? []
    }

    /// An old type under the names that its enums and structs have now.
    package func translate(_ type: ValueType) -> ValueType {
        switch type {
        case .scalar, .external: type
        case .enumeration(let name): .enumeration(enums.translate(name))
        case .structure(let name): .structure(structs.translate(name))
        case .array(let inner): .array(translate(inner))
        case .dictionary(let inner): .dictionary(translate(inner))
        case .optional(let inner): .optional(translate(inner))
        }
    }

    /// An old declaration under the names that it has now. What is gone keeps its name.
    package func translate(_ subject: SchemaChange.Subject) -> SchemaChange.Subject {
        var result: SchemaChange.Subject = subject
        let (name, member): (String, String?) = (subject.name, subject.member)
        switch subject.section {
        case .schema: break
        case .entities:
            result.name = entities.translate(name)
            result.member = member.map { newName(ofProperty: $0, of: name) ?? $0 }
        case .structs:
            result.name = structs.translate(name)
            result.member = member.map(fieldNames(of: name).translate)
        case .enums:
            result.name = enums.translate(name)
            result.member = member.map(cases(of: name).translate)
        }
        return result
    }

    /// Sorts the entities that a relationship could hold by whether it still can.
    package func members(from before: Relationship, to after: Relationship) -> MemberFates {
        var fates: MemberFates = MemberFates()
        for name in old.concreteFamily(of: before.destination) {
            guard let successor = entities.newNames[name] else {
                fates.removed.append(name)
                continue
            }
            if new.entity(successor, isKindOf: after.destination) {
                fates.kept.append(name)
            } else {
                fates.excluded.append(name)
            }
        }
        let isNarrowed: Bool =
            entities.newNames[before.destination].map { new.entity(after.destination, isKindOf: $0) } ?? false
        fates.isRetargeted = fates.kept.isEmpty && !fates.excluded.isEmpty && !isNarrowed
        return fates
    }
}

/// The old entities that a relationship could hold.
package struct MemberFates: Sendable {
    package var kept: [String] = []
    /// Those that still exist, but that it can no longer hold.
    package var excluded: [String] = []
    package var removed: [String] = []

    /// Whether it now points at something else altogether, so that none of its links can stay.
    package var isRetargeted: Bool = false
}

extension SchemaIndex {
    /// The attributes that have columns, inherited ones first.
    package func storedAttributes(of name: String) -> [Owned<Attribute>] {
        attributes(of: name).filter { !$0.property.isTransient }
    }

    /// The names of the entity and its descendants, without the abstract ones.
    package func concreteFamily(of name: String) -> [String] { family(of: name).filter { !$0.isAbstract }.map(\.name) }

    /// Every named type that a value of this type can hold, at any depth.
    package func namedTypes(within type: ValueType) -> Set<ValueType> {
        var found: Set<ValueType> = []
        var pending: [ValueType] = [type.leaf]
        while let next = pending.popLast() {
            guard next.scalar == nil, found.insert(next).inserted, case .structure(let name) = next else { continue }
            pending += structs[name]?.fields.map(\.type.leaf) ?? []
        }
        return found
    }
}
