/// What became of a property, for the objects of some entities. It was added if `old` is nil, and removed if `new` is.
package struct PropertyMatch<Property: Declaration>: Sendable {
    package let old: Owned<Property>?
    package let new: Owned<Property>?
    /// The old names of the entities whose own objects this is true of.
    package fileprivate(set) var entities: [String]
    /// Whether its entity is untouched, as `SchemaMatching` defines that.
    var isUntouched: Bool = false
}

/// The correspondence between two schemas. Properties are matched for each entity that can have objects, inherited
/// ones included, so a property that moves within a hierarchy keeps its values.
package final class SchemaMatching: Sendable {
    package let old: SchemaIndex
    package let new: SchemaIndex
    package let entities: NameMap
    package let enums: NameMap
    package let structs: NameMap
    /// Stored attributes only.
    package let attributes: [PropertyMatch<Attribute>]
    package let relationships: [PropertyMatch<Relationship>]
    /// The entities that are declared alike in both schemas, and have no parent or child in either. In a step of a
    /// history that is nearly all of them, so whatever goes through the entities has a short cut for these.
    package let untouched: Set<String>
    private let propertyNames: [String: [String: String]]

    package init(from oldSchema: Schema, to newSchema: Schema) {
        let (old, new): (SchemaIndex, SchemaIndex) = (SchemaIndex(oldSchema), SchemaIndex(newSchema))
        let entities = NameMap(old: oldSchema.entities, new: newSchema.entities)
        var (attributes, relationships) = (PropertyMatcher<Attribute>(), PropertyMatcher<Relationship>())
        var untouched: Set<String> = Set(minimumCapacity: oldSchema.entities.count)
        var propertyNames: [String: [String: String]] = [:]
        for entity in oldSchema.entities.sortedByName() {
            let name: String = entity.name
            guard let successor = entities.newNames[name] else { continue }
            if entity == new.entities[successor], entity.parent == nil, !old.hasChildren(name), !new.hasChildren(name) {
                untouched.insert(name)
                attributes.keep(entity.attributes.filter { !$0.isTransient }, of: name)
                relationships.keep(entity.relationships, of: name)
                continue
            }
            // Its descendants speak for an abstract entity.
            let holder: String? = entity.isAbstract && old.hasChildren(name) ? nil : name
            var names: [String: String] = relationships.match(
                old.relationships(of: name), with: new.relationships(of: successor), for: holder)
            for (former, present) in attributes.match(
                old.storedAttributes(of: name), with: new.storedAttributes(of: successor), for: holder)
            {
                names[former] = present
            }
            propertyNames[name] = names
        }
        (self.old, self.new, self.entities) = (old, new, entities)
        enums = NameMap(old: oldSchema.enums, new: newSchema.enums)
        structs = NameMap(old: oldSchema.structs, new: newSchema.structs)
        (self.attributes, self.relationships) = (attributes.matches, relationships.matches)
        (self.untouched, self.propertyNames) = (untouched, propertyNames)
    }

    /// The new name of a property that an old entity declares or inherits, or nil if the entity has lost it.
    package func newName(ofProperty name: String, of oldEntity: String) -> String? {
        guard untouched.contains(oldEntity) else { return propertyNames[oldEntity]?[name] }
        return old.entities[oldEntity]?.hasStoredProperty(name) == true ? name : nil
    }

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

/// Collects the matches of one kind of property, entity by entity.
private struct PropertyMatcher<Property: Declaration> {
    private(set) var matches: [PropertyMatch<Property>] = []
    private var offsets: [[PropertyPath?]: Int] = [:]

    mutating func keep(_ properties: [Property], of entity: String) {
        let entities: [String] = [entity]
        for property in properties {
            let owned = Owned(property, owner: entity)
            matches.append(PropertyMatch(old: owned, new: owned, entities: entities, isUntouched: true))
        }
    }

    /// Gives the new names under the old. With no entity, it records no match.
    mutating func match(_ before: [Owned<Property>], with after: [Owned<Property>], for entity: String?)
        -> [String: String]
    {
        let names = NameMap(old: before.map(\.property.naming), new: after.map(\.property.naming))
        guard let entity else { return names.newNames }
        let places: [String: Int] = after.map(\.property.name).places
        for from in before {
            add(from, names.newNames[from.property.name].flatMap { places[$0] }.map { after[$0] }, for: entity)
        }
        for to in after where names.oldNames[to.property.name] == nil { add(nil, to, for: entity) }
        return names.newNames
    }

    @inline(never)
    private mutating func add(_ from: Owned<Property>?, _ to: Owned<Property>?, for entity: String) {
        let key: [PropertyPath?] = [from?.path, to?.path]
        if let offset = offsets[key] {
            matches[offset].entities.append(entity)
        } else {
            offsets[key] = matches.count
            matches.append(PropertyMatch(old: from, new: to, entities: [entity]))
        }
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
