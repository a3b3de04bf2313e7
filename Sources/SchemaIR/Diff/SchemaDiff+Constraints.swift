extension SchemaMatching {
    /// Keys over an old entity's properties, under the names that those have now.
    package func translate(_ keys: [SortKey], of oldEntity: String) -> [SortKey] {
        keys.map { $0.renamed(newName(ofProperty: $0.property, of: oldEntity) ?? $0.property) }
    }

    /// Whether a property of an old entity now ignores something more, so that values which differed may be equal.
    @inline(never)
    func ignoresMore(_ property: String, of oldEntity: String) -> Bool {
        let successor = PropertyPath(entities.translate(oldEntity), newName(ofProperty: property, of: oldEntity) ?? "")
        guard let now = new.attribute(at: successor)?.ignoring else { return false }
        let before: TextFolding? = old.attribute(at: PropertyPath(oldEntity, property))?.ignoring
        return now.union(before) != before
    }
}

extension SchemaDiff {
    /// The changes to unique constraints and indexes.
    func constraintChanges() -> [SchemaChange] {
        new.schema.entities.flatMap { entity -> [SchemaChange] in
            if matching.untouched.contains(entity.name) { return [] }
            let before: Entity? = matching.entities.oldNames[entity.name].flatMap { old.entities[$0] }
            let name: String = before?.name ?? ""
            let uniques: [[String]] = (before?.uniques ?? []).map {
                matching.translate($0.map { SortKey($0) }, of: name).map(\.property)
            }
            var found: [SchemaChange] = []
            for keys in entity.uniques {
                let holds: Bool = alreadyHolds(keys, of: entity)
                guard !holds || (before != nil && !uniques.contains(keys)) else { continue }
                var ignored: TextFolding = .canonical
                for key in keys { ignored = ignored.union(new.attribute(at: PropertyPath(entity.name, key))?.ignoring) }
                let manner: String =
                    ignored == .canonical ? "" : ", ignoring " + ignored.words.joined(separator: " and ")
                found.append(
                    change(.uniqueAdded, keys, of: entity, holds ? .safe : .conditional, "must be unique" + manner))
            }
            guard let before else { return found }
            let indexes: [[SortKey]] = before.indexes.map { matching.translate($0, of: name) }
            found += uniques.filter { !entity.uniques.contains($0) }
                .map { change(.uniqueRemoved, $0, of: entity, .safe, "need no longer be unique") }
            found += entity.indexes.filter { !indexes.contains($0) }
                .map { change(.indexAdded, $0.map(\.spelling), of: entity, .safe, "is indexed") }
            found += indexes.filter { !entity.indexes.contains($0) }
                .map { change(.indexRemoved, $0.map(\.spelling), of: entity, .safe, "is no longer indexed") }
            return found
        }
    }

    private func change(_ kind: SchemaChange.Kind, _ keys: [String], of entity: Entity, _ risk: Risk, _ verb: String)
        -> SchemaChange
    {
        var change: SchemaChange = SchemaChange(
            kind, SchemaChange.Subject(.entities, entity.name), risk,
            "\(entity.name)(\(keys.joined(separator: ", "))) \(verb)")
        change.keys = keys
        return change
    }

    /// Whether no store of the old schema can break the constraint.
    private func alreadyHolds(_ keys: [String], of entity: Entity) -> Bool {
        let exposed: [String] = matching.formerEntities(within: entity.name).filter { name in
            !keys.contains { startsDistinct($0, of: entity, in: name) }
        }
        guard let first = exposed.first else { return true }
        return old.lineage(of: first).contains { owner in
            owner.uniques.contains { former in
                // The same old property must fill the same key for every object.
                let names: Set<[String?]> = Set(
                    exposed.map { name in former.map { matching.newName(ofProperty: $0, of: name) } })
                return names.count == 1 && exposed.allSatisfy { old.entity($0, isKindOf: owner.name) }
                    && names.joined().allSatisfy { $0.map(keys.contains) ?? false }
                    && !exposed.contains { name in former.contains { matching.ignoresMore($0, of: name) } }
            }
        }
    }

    /// Whether the property is new to an old entity's objects, and starts as nil or as a random value in each.
    private func startsDistinct(_ name: String, of entity: Entity, in oldEntity: String) -> Bool {
        let former: [String] =
            old.storedAttributes(of: oldEntity).map(\.property.name)
            + old.relationships(of: oldEntity).map(\.property.name)
        if former.contains(where: { matching.newName(ofProperty: $0, of: oldEntity) == name }) { return false }
        if let attribute = new.attributes(of: entity.name).first(where: { $0.property.name == name })?.property {
            return attribute.defaultValue == .random || attribute.defaultValue == nil
        }
        guard let side = new.relationships(of: entity.name).first(where: { $0.property.name == name }) else {
            return false
        }
        guard let inverse = new.inverse(of: side.property)?.path else { return true }
        return !matching.relationships.contains { $0.new?.path == inverse && $0.old != nil }
    }
}
