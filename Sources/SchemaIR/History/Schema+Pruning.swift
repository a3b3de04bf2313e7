extension Schema {
    /// The schema without whatever the changes with these ids remove.
    package func omitting(_ ids: Set<String>) -> Schema {
        if ids.isEmpty { return self }
        @inline(never)
        func names(_ kind: SchemaChange.Kind, _ parts: String...) -> Bool {
            ids.contains("\(kind.rawValue):\(parts.joined(separator: "."))")
        }
        var result: Schema = self
        result.structs = structs.map { type in
            StructType(type.naming, fields: type.fields.filter { !names(.fieldRemoved, type.name, $0.name) })
        }
        result.entities = entities.filter { !names(.entityRemoved, $0.name) }.map { original in
            var entity: Entity = original
            entity.attributes = original.attributes.filter { !names(.attributeRemoved, original.name, $0.name) }
            entity.relationships = original.relationships.filter {
                !names(.relationshipRemoved, original.name, $0.name)
            }
            for (offset, side) in entity.relationships.enumerated()
            where side.order == .manual && names(.orderRemoved, original.name, side.name) {
                entity.relationships[offset].cardinality = .many(minCount: side.minCount, maxCount: side.maxCount)
            }
            return entity
        }
        return result.withoutLooseEnds()
    }

    /// Drops every reference that does not resolve, so that a schema which was pieced together can be laid out.
    package func withoutLooseEnds() -> Schema {
        var result: Schema = self
        let names: Set<String> = Set(entities.map(\.name))
        let types: Set<ValueType> = Set(
            enums.map { .enumeration($0.name) } + structs.map { .structure($0.name) }
                + externalTypes.map { .external($0) })
        func isLoose(_ attribute: Attribute) -> Bool {
            attribute.type.leaf.scalar == nil && !types.contains(attribute.type.leaf)
        }
        for offset in structs.indices { result.structs[offset].fields = structs[offset].fields.filter { !isLoose($0) } }
        for (offset, entity) in entities.enumerated() {
            if let parent = entity.parent, !names.contains(parent) { result.entities[offset].parent = nil }
            // An entity that stays as it is remains a copy of the original, which is quick to compare.
            guard
                entity.attributes.contains(where: isLoose)
                    || entity.relationships.contains(where: { !names.contains($0.destination) })
            else { continue }
            result.entities[offset].attributes = entity.attributes.filter { !isLoose($0) }
            result.entities[offset].relationships = entity.relationships.filter { names.contains($0.destination) }
        }
        let index: SchemaIndex = SchemaIndex(result)
        result.entities = result.entities.map(index.withResolvedKeys)
        return result
    }
}

extension Migration {
    /// The ids in `allowed`, and the same under former names, which another branch may still go by.
    package var losses: [String] {
        @inline(never)
        func names(of name: String, in items: [Naming]) -> [String] {
            [name]
                + (items.first { $0.name == name }?.renamedFrom ?? [])
                .filter { former in !items.contains { $0.name == former } }
        }
        return allowed.flatMap { id -> [String] in
            let parts: [String] = id.split { $0 == ":" || $0 == "." }.map(String.init)
            guard parts.count > 1 else { return [id] }
            let isField: Bool = parts[0] == SchemaChange.Kind.fieldRemoved.rawValue
            let owners: [String] =
                names(of: parts[1], in: isField ? from.structs.map(\.naming) : from.entities.map(\.naming))
            guard parts.count > 2 else { return owners.map { "\(parts[0]):\($0)" } }
            let entity: Entity? = from.entities.first { $0.name == parts[1] }
            let attributes: [Attribute]? =
                isField ? from.structs.first { $0.name == parts[1] }?.fields : entity?.attributes
            let members: [String] =
                names(of: parts[2], in: attributes?.map(\.naming) ?? [])
                + names(of: parts[2], in: entity?.relationships.map(\.naming) ?? [])
            return owners.flatMap { owner in members.map { "\(parts[0]):\(owner).\($0)" } }
        }
    }
}

extension SchemaIndex {
    fileprivate func withResolvedKeys(_ original: Entity) -> Entity {
        var entity: Entity = original
        func isColumn(_ name: String) -> Bool {
            let path = PropertyPath(original.name, name)
            return attribute(at: path) != nil || relationship(at: path)?.isToMany == false
        }
        let uniques: [[String]] = entity.uniques.filter { $0.allSatisfy(isColumn) }
        let indexes: [[SortKey]] = entity.indexes.filter { $0.allSatisfy { isColumn($0.property) } }
        if uniques.count < entity.uniques.count { entity.uniques = uniques }
        if indexes.count < entity.indexes.count { entity.indexes = indexes }
        for (offset, side) in original.relationships.enumerated() {
            let other: Relationship? = inverse(of: side)?.property
            if side.inverse != nil, other?.inverse != side.name || other?.destination != entity.name {
                entity.relationships[offset].inverse = nil
            }
            if case .sorted(let keys) = side.order,
                keys.contains(where: { attribute(at: PropertyPath(side.destination, $0.property)) == nil })
            {
                entity.relationships[offset].cardinality = .many(minCount: side.minCount, maxCount: side.maxCount)
            }
        }
        return entity
    }
}
