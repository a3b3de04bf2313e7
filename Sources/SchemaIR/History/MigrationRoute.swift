/// One step of a store's route to the current schema: a recorded migration, or an automatic change between two.
package struct MigrationStep: Sendable {
    package let diff: SchemaDiff
    /// The migration that decides this step, or nil if it is automatic. The step's schemas are `diff`'s, and may hold
    /// more than the migration's own.
    package let migration: Migration?
    package var applicability: MigrationApplicability = MigrationApplicability()

    package init(from: Schema, to: Schema, migration: Migration? = nil) {
        diff = SchemaDiff(from: from, to: to)
        self.migration = migration
    }

    /// The key and the expression that set a property for an entity, both named as in the new schema.
    package func expression(for property: String, of entity: String) -> (key: String, sql: String)? {
        guard let values = migration?.values, !values.isEmpty else { return nil }
        for ancestor in diff.matching.new.lineage(of: entity).reversed() {
            let key: String = PropertyPath(ancestor.name, property).description
            if let sql = values[key] { return (key, sql) }
        }
        return nil
    }

    /// Whether `set` gives a value to every existing object that the change concerns.
    package func setsValues(for change: SchemaChange) -> Bool {
        let paths: [PropertyPath] =
            change.subject.section == .entities ? Array(change.propertiesToCheck.prefix(1)) : change.propertiesToCheck
        return migration?.values.isEmpty == false && !paths.isEmpty
            && paths.allSatisfy(sets)
    }

    /// Whether `set` gives a property its value in every object that there may be.
    package func sets(_ path: PropertyPath) -> Bool {
        sets(path, for: diff.matching.formerEntities(within: path.entity))
    }

    package func sets(_ path: PropertyPath, for oldEntities: [String]) -> Bool {
        oldEntities.allSatisfy { expression(for: path.name, of: diff.matching.entities.translate($0)) != nil }
    }

    /// The destructive changes that nothing allows. A new type or destination is also decided by setting the values.
    package var uncovered: [SchemaChange] {
        diff.changes.filter { change in
            change.risk == .destructive && migration?.allowed.contains(change.id) != true
                && !([.typeChanged, .destinationChanged].contains(change.kind) && setsValues(for: change))
        }
    }
}

extension SchemaHistory {
    /// The steps that take a store to the current schema, through each migration that it lacks.
    package func route(from stored: Schema, applied: Set<String>) -> [MigrationStep] {
        var steps: [MigrationStep] = []
        var present: Schema = stored
        // The last schema that the store truly had, and those since: a step that it was already past gives it only
        // made-up columns.
        var stages: [Schema] = [stored]
        var isEarlier: Bool = false
        let goal: String = schema.fingerprint
        let lastMissing: Int? = migrations.lastIndex { !applied.contains($0.name) }
        let taken: [Int] = migrations.indices.filter { applied.contains(migrations[$0].name) }
        var loosened: [Int: Set<SchemaChange.Subject>]?
        func staysRequired(_ value: SchemaChange.Subject, from offset: Int) -> Bool {
            loosened = loosened ?? valuesMadeOptional(from: offset)
            return loosened?[offset]?.contains(value) != true
        }
        // After a fork, an earlier migration gives a store its old names back. Those that it has had remember the new.
        var passed: [Schema] = []
        func named(_ target: Schema) -> Schema {
            passed.isEmpty ? target : target.recallingRenames(through: [present] + passed)
        }
        for (offset, recorded) in migrations.enumerated() {
            guard !applied.contains(recorded.name) else {
                if !steps.isEmpty { passed += [recorded.from, recorded.to] }
                continue
            }
            var migration: Migration = recorded
            (migration.from, passed) = (named(recorded.from), [])
            // After a fork, a store may have taken a later migration first. What that removed must not come back.
            let later: [Migration] = taken.filter { $0 > offset }.map { migrations[$0] }
            let discarded: Set<String> = Set(later.flatMap(\.losses))
            let applicability: MigrationApplicability = MigrationApplicability(
                of: stages, before: migration, having: later, isEarlier: isEarlier, lacksEarlier: !steps.isEmpty,
                current: schema)
            let (from, to): (Schema, Schema) = (migration.from.omitting(discarded), migration.to.omitting(discarded))
            let start: Schema = IntermediateSchema(
                from: present, toward: from, reading: migration, converted: applicability.converted,
                replacesNil: { migration.format > 1 && (migration.ifUnsure == .run || staysRequired($0, from: offset)) }
            ).schema
            if !start.isStored(like: present) { steps.append(MigrationStep(from: present, to: start)) }
            let isFinal: Bool = offset == lastMissing && to.fingerprint == goal
            present = isFinal ? to : IntermediateSchema(from: start, toward: to, recordedStart: from).schema
            var step: MigrationStep = MigrationStep(from: start, to: present, migration: migration)
            step.applicability = applicability
            step.applicability.fillOnly(step.keysAlreadyPresent(recordedStart: from))
            steps.append(step)
            stages = applicability.isBehind ? [present] : stages + [start, present]
            isEarlier = applicability.isEarlier
        }
        if present.fingerprint != goal { steps.append(MigrationStep(from: present, to: named(schema))) }
        return steps
    }

    /// For each migration from one on, the values that are required at its start and optional at some later time. A
    /// store's nil may be from that time, and has to stay.
    private func valuesMadeOptional(from first: Int) -> [Int: Set<SchemaChange.Subject>] {
        let stages: [Schema] = migrations[first...].flatMap { [$0.from, $0.to] } + [schema]
        var result: [Int: Set<SchemaChange.Subject>] = [:]
        var later: Set<SchemaChange.Subject> = []
        for stage in stages.indices.reversed() {
            let matching = SchemaMatching(from: stages[stage], to: stages[min(stage + 1, stages.count - 1)])
            var optional: Set<SchemaChange.Subject> = []
            func note(_ value: SchemaChange.Subject, _ type: ValueType) {
                guard type.isOptional || later.contains(matching.translate(value)) else { return }
                optional.insert(value)
                if !type.isOptional, stage.isMultiple(of: 2) { result[first + stage / 2, default: []].insert(value) }
            }
            for entity in stages[stage].entities {
                for attribute in matching.old.storedAttributes(of: entity.name) {
                    note(SchemaChange.Subject(.entities, entity.name, attribute.property.name), attribute.property.type)
                }
            }
            for type in stages[stage].structs {
                for field in type.fields { note(SchemaChange.Subject(.structs, type.name, field.name), field.type) }
            }
            later = optional
        }
        return result
    }
}

extension MigrationStep {
    /// The keys of `set` that the migration means to bring into being, but that this store has had for a while.
    fileprivate func keysAlreadyPresent(recordedStart recorded: Schema) -> Set<String> {
        guard let values = migration?.values, !values.isEmpty else { return [] }
        let names: Set<String> = Set(values.keys.map { String($0.drop { $0 != "." }.dropFirst()) })
        let base: SchemaIndex = SchemaIndex(recorded)
        func keys<Property>(_ matches: [PropertyMatch<Property>], isNew: (Owned<Property>, Property) -> Bool)
            -> [String]
        {
            matches.flatMap { match -> [String] in
                guard let before = match.old, let after = match.new, names.contains(after.property.name),
                    isNew(before, after.property)
                else { return [] }
                return match.entities.compactMap {
                    expression(for: after.property.name, of: diff.matching.entities.translate($0))?.key
                }
            }
        }
        let attributes: [String] = keys(diff.matching.attributes) { stored, after in
            guard let own = base.attribute(at: stored.path) else { return true }
            return diff.matching.risk(from: own.type, to: after.type) == .destructive
                && diff.matching.risk(from: stored.property.type, to: after.type) != .destructive
        }
        return Set(
            attributes + keys(diff.matching.relationships) { side, _ in base.relationship(at: side.path) == nil })
    }
}

extension SchemaIndex {
    /// The stored attribute that an entity declares or inherits under a name.
    @inline(never)
    package func attribute(at path: PropertyPath) -> Attribute? {
        for entity in lineage(of: path.entity) {
            for attribute in entity.attributes where attribute.name == path.name && !attribute.isTransient {
                return attribute
            }
        }
        return nil
    }

    /// The relationship that an entity declares or inherits under a name.
    @inline(never)
    package func relationship(at path: PropertyPath) -> Relationship? {
        for entity in lineage(of: path.entity) {
            for relationship in entity.relationships where relationship.name == path.name { return relationship }
        }
        return nil
    }
}
