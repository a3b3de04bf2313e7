/// Works out the schema that a store takes on just before or just after a recorded migration.
///
/// A store need not stand where the migration was recorded: it may be behind, or have changes that came later or
/// from another branch. It gets the recorded names and shapes, which the migration's SQL reads, but keeps all that
/// it has besides. Constraints that it has not met yet wait for the last step, since a repair may be what meets them. The
/// exception is a unique constraint that the migration's SQL counts on, as `INSERT OR IGNORE` does.
package struct IntermediateSchema {
    private let matching: SchemaMatching
    /// The migration's recorded start, when the target is its recorded end.
    private let base: SchemaIndex?
    /// The migration's SQL, when the target is its recorded start.
    private let sql: [SQLReading]
    /// The tables, in lower case, whose unique constraints cannot wait.
    private var constrained: Set<String> = []
    /// Whether a number stays as wide as the store has it, even if the SQL reads it. Narrowing it could refuse the store.
    private var keepsWiderNumbers: Bool = false
    /// What the store holds as the migration would leave it, and so must not be converted back.
    private var converted: Set<SchemaChange.Subject> = []
    /// Whether a value that the target requires takes its default now, as it did in the stores that took each release.
    private var replacesNil: (SchemaChange.Subject) -> Bool = { _ in false }

    package init(
        from stored: Schema, toward target: Schema, reading migration: Migration?,
        converted: Set<SchemaChange.Subject> = [],
        replacesNil: @escaping (SchemaChange.Subject) -> Bool = { _ in false }
    ) {
        self.replacesNil = replacesNil
        matching = SchemaMatching(from: stored, to: target.undoingRenames(in: stored))
        base = nil
        sql = migration.map(SQLReading.all) ?? []
        constrained = migration?.format == 1 ? [] : Set(sql.compactMap(\.conflictTable))
        keepsWiderNumbers = migration?.format != 1
        self.converted = converted
    }

    init(from stored: Schema, toward target: Schema, recordedStart base: Schema) {
        matching = SchemaMatching(from: stored, to: target.undoingRenames(in: stored, except: base))
        self.base = SchemaIndex(base)
        sql = []
    }

    package var schema: Schema {
        let stored: Schema = matching.old.schema
        var result: Schema = matching.new.schema
        (result.version, result.minVersion) = (stored.version, stored.minVersion)
        result.externalTypes = Array(Set(result.externalTypes + stored.externalTypes)).alphabetical()
        result.enums = result.enums.map(blend) + extras(stored.enums, matching.enums, result.enums, base?.schema.enums)
        result.structs =
            result.structs.map(blend)
            + extras(stored.structs, matching.structs, result.structs, base?.schema.structs).map {
                StructType($0.naming, fields: $0.fields.map(translate))
            }
        result.entities = blendEntities()
        return result.withoutLooseEnds()
    }

    /// What only the store has, unless the migration itself removes it or its name is taken.
    @inline(never)
    @_semantics("optimize.sil.specialize.generic.never")
    private func extras<Item: Declaration>(_ stored: [Item], _ names: NameMap, _ target: [Item], _ recorded: [Item]?)
        -> [Item]
    {
        let unmatched: [Item] = stored.filter { names.newNames[$0.name] == nil }
        if unmatched.isEmpty { return [] }
        let taken: Set<String> = Set((target + (recorded ?? [])).map { $0.name.lowercased() })
        return unmatched.filter { !taken.contains($0.name.lowercased()) }
    }

    @inline(never)
    private func isRead(_ subject: SchemaChange.Subject) -> Bool {
        !converted.contains(subject) && sql.contains { $0.reads(subject) }
    }

    private func translate(_ attribute: Attribute) -> Attribute {
        var result: Attribute = attribute
        result.type = matching.translate(attribute.type)
        return result
    }

    private func blend(_ target: EnumType) -> EnumType {
        guard let name = matching.enums.oldNames[target.name], let stored = matching.old.enums[name] else {
            return target
        }
        let more: [EnumType.Case] = stored.cases.filter { item in
            matching.cases(of: name).newNames[item.name] == nil && !target.cases.contains { $0.name == item.name }
                && base?.enums[name]?.cases.contains { $0.name == item.name } != true
        }
        return EnumType(target.naming, cases: target.cases + more, isOrdered: target.isOrdered)
    }

    private func blend(_ target: StructType) -> StructType {
        guard let name = matching.structs.oldNames[target.name] else { return target }
        let recorded: [String: Attribute] = base?.structs[name]?.fields.byName() ?? [:]
        let fields: [Attribute] = matching.fields(of: name).compactMap { stored, field in
            guard let field else { return stored.flatMap { recorded[$0.name] == nil ? translate($0) : nil } }
            return blend(
                field, stored: stored, recorded: stored.flatMap { recorded[$0.name] },
                at: SchemaChange.Subject(.structs, target.name, field.name))
        }
        return StructType(target.naming, fields: fields)
    }

    private func blend(_ target: Attribute, stored: Attribute?, recorded: Attribute?, at subject: SchemaChange.Subject)
        -> Attribute
    {
        var result: Attribute = target
        guard let stored else {
            if base == nil && target.lacksInitialValue { result.type = .optional(target.type) }
            return result
        }
        if let recorded, matching.translate(recorded.type) != target.type || recorded.bounds != target.bounds {
            return target
        }
        let risk: Risk = matching.risk(from: stored.type.unwrapped, to: target.type.unwrapped)
        let isWider: Bool =
            keepsWiderNumbers && risk == .conditional
            && matching.risk(from: target.type.unwrapped, to: stored.type.unwrapped) == .safe
        if risk == .destructive || isWider || (risk == .conditional && !isRead(subject)) {
            result = translate(stored)
            result.naming = target.naming
            return result
        }
        if stored.type.isOptional, !target.type.isOptional, target.defaultValue == nil || !replacesNil(subject) {
            result.type = .optional(target.type)
        }
        if !target.bounds.admits(stored.bounds) { result.bounds = Bounds() }
        return result
    }

    private func blend(
        _ target: Relationship, stored: Relationship?, recorded: Relationship?, at subject: SchemaChange.Subject
    )
        -> Relationship
    {
        var result: Relationship = target
        if let recorded, recorded.cardinality != target.cardinality { return target }
        guard let stored else {
            if base == nil { result.cardinality = target.order.map { .many(order: $0) } ?? .optional }
            return result
        }
        let staysToMany: Bool = stored.isToMany && (stored.order == .manual || !isRead(subject))
        if target.isToMany || staysToMany {
            let most: Int = max(stored.counts.upperBound, target.counts.upperBound)
            result.cardinality = .many(
                order: stored.order == .manual ? .manual : target.order ?? .arrival,
                minCount: min(stored.counts.lowerBound, target.counts.lowerBound), maxCount: most == .max ? nil : most)
        } else if !stored.isRequired {
            result.cardinality = .optional
        }
        return result
    }

    private func blendEntities() -> [Entity] {
        var entities: [String: Entity] = matching.new.entities
        let stored: [Entity] = matching.old.schema.entities
        for var entity in extras(stored, matching.entities, matching.new.schema.entities, base?.schema.entities) {
            entity.parent = entity.parent.map(matching.entities.translate)
            let inherited: Set<String> = entity.parent.map { propertyNames(in: matching.new.lineage(of: $0)) } ?? []
            entity.attributes = entity.attributes.filter { !inherited.contains($0.name.lowercased()) }.map(translate)
            entity.relationships = entity.relationships.filter { !inherited.contains($0.name.lowercased()) }
                .map(translate)
            entities[entity.name] = entity
        }
        // What an enum or a struct can hold may have changed, though the attribute has not.
        blend(
            matching.attributes.filter { !$0.isUntouched || $0.old?.property.type.leaf.scalar == nil }, \.attributes,
            into: &entities, recorded: { base?.attribute(at: $0) }, translate, blend)
        blend(
            matching.relationships.filter { !$0.isUntouched }, \.relationships, into: &entities,
            recorded: { base?.relationship(at: $0) },
            translate, blend)
        for before in stored where !matching.untouched.contains(before.name) {
            guard let name = matching.entities.newNames[before.name], var entity = entities[name] else { continue }
            if entity.isAbstract && base?.entities[before.name]?.isAbstract != false && !before.isAbstract
                && !hasHandedDown(before)
            {
                entity.isAbstract = false
            }
            entity.indexes = before.indexes.map { matching.translate($0, of: before.name) }
            if constrained.isEmpty || !constrained.contains(matching.new.root(of: name).lowercased()) {
                entity.uniques = before.uniques.filter { !$0.contains { matching.ignoresMore($0, of: before.name) } }
                    .map { matching.translate($0.map { SortKey($0) }, of: before.name) }
                    .map { $0.map(\.property) }.filter(entity.uniques.contains)
            }
            entities[name] = entity
        }
        // An inverse that only the store has stays paired.
        for entity in entities.values.filter({ !matching.untouched.contains($0.name) }).sortedByName() {
            for side in entity.relationships
            where matching.new.relationship(at: PropertyPath(entity.name, side.name)) == nil {
                guard
                    let offset = entities[side.destination]?.relationships.firstIndex(where: { $0.name == side.inverse }
                    ),
                    entities[side.destination]?.relationships[offset].inverse == nil
                else { continue }
                entities[side.destination]?.relationships[offset].inverse = side.name
            }
        }
        return Array(entities.values).sortedByName()
    }

    /// Whether a property that the stored entity has is now only its descendants'. Its own objects would lose that,
    /// so its becoming abstract cannot wait.
    private func hasHandedDown(_ stored: Entity) -> Bool {
        let family: Set<String> = propertyNames(in: matching.new.family(of: matching.entities.translate(stored.name)))
        return matching.old.lineage(of: stored.name).flatMap(\.storedPropertyNames)
            .contains { matching.newName(ofProperty: $0, of: stored.name) == nil && family.contains($0.lowercased()) }
    }

    private func translate(_ side: Relationship) -> Relationship {
        var result: Relationship = side
        result.destination = matching.entities.translate(side.destination)
        result.inverse = side.inverse.map { matching.newName(ofProperty: $0, of: side.destination) ?? $0 }
        return result
    }

    @inline(never)
    private func propertyNames(in entities: [Entity]) -> Set<String> {
        Set(entities.flatMap { $0.attributes.map(\.name) + $0.relationships.map(\.name) }.map { $0.lowercased() })
    }

    private func blend<Property>(
        _ matches: [PropertyMatch<Property>], _ list: WritableKeyPath<Entity, [Property]>,
        into entities: inout [String: Entity], recorded: (PropertyPath) -> Property?,
        _ translate: (Property) -> Property, _ blend: (Property, Property?, Property?, SchemaChange.Subject) -> Property
    ) {
        for match in matches {
            let own: Property? = match.old.flatMap { recorded($0.path) }
            if let target = match.new {
                guard var properties = entities[target.owner]?[keyPath: list],
                    let offset = properties.firstIndex(where: { $0.name == target.property.name })
                else { continue }
                properties[offset] = blend(
                    properties[offset], match.old?.property, own, SchemaChange.Subject(target.path))
                entities[target.owner]?[keyPath: list] = properties
            } else if own == nil, let extra = match.old, let owner = matching.entities.newNames[extra.owner] {
                let relatives: [Entity] = matching.new.lineage(of: owner) + matching.new.family(of: owner)
                let taken: Set<String> = propertyNames(in: relatives.compactMap { entities[$0.name] })
                guard !taken.contains(extra.property.name.lowercased()) else { continue }
                entities[owner]?[keyPath: list].append(translate(extra.property))
            }
        }
    }
}
