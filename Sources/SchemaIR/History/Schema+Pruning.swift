extension Schema {
    /// The schema without whatever the changes with these ids remove.
    package func omitting(_ ids: Set<String>) -> Schema {
        if ids.isEmpty { return self }
        func names(_ kind: SchemaChange.Kind, _ parts: String...) -> Bool {
            ids.contains("\(kind.rawValue):\(parts.joined(separator: "."))")
        }
        var result: Schema = self
        result.structs = structs.map { type in
            StructType(type.naming, fields: type.fields.filter { !names(.fieldRemoved, type.name, $0.name) })
        }
        result.entities = entities.filter { !names(.entityRemoved, $0.name) }.map { original in
            var entity: Entity = original
            entity.attributes.removeAll { names(.attributeRemoved, original.name, $0.name) }
            entity.relationships.removeAll { names(.relationshipRemoved, original.name, $0.name) }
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
        for offset in structs.indices { result.structs[offset].fields.removeAll(where: isLoose) }
        for (offset, entity) in entities.enumerated() {
            if let parent = entity.parent, !names.contains(parent) { result.entities[offset].parent = nil }
            result.entities[offset].attributes.removeAll(where: isLoose)
            result.entities[offset].relationships.removeAll { !names.contains($0.destination) }
        }
        let index: SchemaIndex = SchemaIndex(result)
        result.entities = result.entities.map(index.withResolvedKeys)
        return result
    }
}

extension Migration {
    /// The ids in `allowed`, and the same under former names, which another branch may still go by.
    package var losses: [String] {
        func names(of name: String, in items: [some Declaration]) -> [String] {
            [name]
                + (items.first { $0.name == name }?.naming.renamedFrom ?? [])
                .filter { former in !items.contains { $0.name == former } }
        }
        return allowed.flatMap { id -> [String] in
            let parts: [String] = id.split { $0 == ":" || $0 == "." }.map(String.init)
            guard parts.count > 1 else { return [id] }
            let isField: Bool = parts[0] == SchemaChange.Kind.fieldRemoved.rawValue
            let owners: [String] =
                isField ? names(of: parts[1], in: from.structs) : names(of: parts[1], in: from.entities)
            guard parts.count > 2 else { return owners.map { "\(parts[0]):\($0)" } }
            let entity: Entity? = from.entities.first { $0.name == parts[1] }
            let attributes: [Attribute]? =
                isField ? from.structs.first { $0.name == parts[1] }?.fields : entity?.attributes
            let members: [String] =
                names(of: parts[2], in: attributes ?? []) + names(of: parts[2], in: entity?.relationships ?? [])
            return owners.flatMap { owner in members.map { "\(parts[0]):\(owner).\($0)" } }
        }
    }
}

extension SchemaIndex {
    fileprivate func withResolvedKeys(_ original: Entity) -> Entity {
        var entity: Entity = original
        let columns: Set<String> = Set(
            storedAttributes(of: entity.name).map(\.property.name)
                + relationships(of: entity.name).filter { !$0.property.isToMany }.map(\.property.name))
        entity.uniques.removeAll { !$0.allSatisfy(columns.contains) }
        entity.indexes.removeAll { !$0.allSatisfy { columns.contains($0.property) } }
        for (offset, side) in original.relationships.enumerated() {
            let other: Relationship? = inverse(of: side)?.property
            if other?.inverse != side.name || other?.destination != entity.name {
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
