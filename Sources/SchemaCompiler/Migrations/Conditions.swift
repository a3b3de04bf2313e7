import SchemaIR

/// A change that some store's rows could fail, on a store's way to the current schema.
package struct Condition: Sendable {
    package enum Decision: Sendable {
        /// A `set` or a `repair` is meant to make the rows fit. Only running it can tell whether it does.
        case sql
        case assumed
    }

    package let change: SchemaChange
    /// The place in the route of the step that applies it.
    package let step: Int
    package var decision: Decision?
    /// The migration that decides it or should, and the id that the change has there. Nil if a new one is needed.
    package var home: (migration: String, id: String)?
}

extension [MigrationStep] {
    /// The conditions of a route, each with its decision.
    ///
    /// Most are decided by the migration that makes them. But a constraint that a store has not met waits until the end
    /// of its route. If `m1` makes `Team.name` unique and `m2` renames it, the last step has `unique-added:Team(title)`.
    /// So a condition is followed back, through the names that it had, for as long as it was waiting.
    package var conditions: [Condition] {
        var waiting: [Int: [SchemaChange]] = [:]
        var found: [Condition] = []
        for (offset, step) in enumerated() {
            let changes: [SchemaChange] = step.conditionalChanges
            if changes.isEmpty { continue }
            let next: Migration? = step.migration ?? dropFirst(offset + 1).first?.migration
            let start: Schema? = step.migration?.from ?? self[..<offset].last { $0.migration != nil }?.migration?.to
            let end: Schema = step.migration?.to ?? next?.from ?? step.diff.matching.new.schema
            let own: [SchemaChange]? = start.map { SchemaDiff(from: $0, to: end).changes.filter { $0.risk != .safe } }
            for change in changes {
                var condition = Condition(change: change, step: offset, home: next.map { ($0.name, change.id) })
                condition.decision = next?.assumed.contains(change.id) == true ? .assumed : step.decision(on: change)
                let isNew: Bool = own?.contains { $0.id == change.id } ?? true
                if isNew || condition.decision != nil || followBack(&condition, waiting: &waiting),
                    condition.decision != nil || !wasMetAtTheStart(change, onStep: offset)
                {
                    found.append(condition)
                }
            }
        }
        return found
    }

    /// Whether the store had the constraint, and is without it only for a migration of another branch, which lacked it.
    private func wasMetAtTheStart(_ change: SchemaChange, onStep offset: Int) -> Bool {
        guard offset > 0, let start = first?.diff.matching.old.schema else { return false }
        if change.kind.isRemoval {
            return self[..<offset].reversed().reduce(change.subject) { $0.flatMap($1.diff.matching.formerly) } == nil
        }
        let end: Schema = self[offset].diff.matching.new.schema.recallingRenames(along: Array(self[...offset]))
        let direct = SchemaDiff(from: start, to: end)
        return direct.matching.formerly(change.subject) != nil
            && !direct.changes.contains {
                $0.id == change.id || $0.subject == change.subject && $0.risk == .destructive
            }
    }

    /// Gives a condition the decision of a migration that it waited through. False if no rows can fail it after all.
    private func followBack(_ condition: inout Condition, waiting: inout [Int: [SchemaChange]]) -> Bool {
        var change: SchemaChange = self[condition.step].diff.matching.formerly(condition.change)
        var first: (step: Int, change: SchemaChange)?
        for offset in (0..<condition.step).reversed() {
            let step: MigrationStep = self[offset]
            if let migration = step.migration {
                waiting[offset] =
                    waiting[offset] ?? SchemaDiff(from: step.diff.matching.new.schema, to: migration.to).changes
                guard let waited = waiting[offset]?.first(where: { $0.id == change.id }) else { break }
                condition.home = (migration.name, waited.id)
                condition.decision = step.decision(on: waited)
                if condition.decision != nil { return true }
                first = (offset, waited)
            }
            change = step.diff.matching.formerly(change)
        }
        guard let first, let migration = self[first.step].migration else { return true }
        // A unique constraint waits even if its key was new, and so could hold no duplicate.
        let before: MigrationStep = self[
            first.step > 0 && self[first.step - 1].migration == nil ? first.step - 1 : first.step]
        let recorded = MigrationStep(from: migration.from, to: migration.to, migration: migration)
        let gap = MigrationStep(from: before.diff.matching.old.schema, to: migration.from)
        return ![(recorded, first.change.id), (gap, recorded.diff.matching.formerly(first.change).id)].contains {
            step, id in
            step.diff.changes.contains { $0.id == id } && !step.conditionalChanges.contains { $0.id == id }
        }
    }
}

extension MigrationStep {
    /// What this step's migration does about a change, which is named as at the step's end.
    package func decision(on change: SchemaChange) -> Condition.Decision? {
        guard let migration else { return nil }
        if migration.assumed.contains(change.id) { return .assumed }
        let readings: [SQLReading] = SQLReading.all(in: migration).filter { $0.key == nil }
        let matching: SchemaMatching = diff.matching
        func isRepaired(_ entity: String) -> Bool {
            matching.formerEntities(within: entity).contains { name in
                readings.contains { $0.reads(SchemaChange.Subject(.entities, matching.old.root(of: name))) }
            }
        }
        func isDecided(_ path: PropertyPath) -> Bool {
            if sets(path) || isRepaired(path.entity) { return true }
            guard let side = matching.new.relationship(at: path) else { return false }
            let inverse: PropertyPath? = matching.new.inverse(of: side)?.path
            let formers: [PropertyPath] = matching.relationships.filter {
                $0.new?.path == path || $0.new?.path == inverse
            }
            .compactMap(\.old?.path)
            return inverse.map(sets) == true || isRepaired(side.destination)
                || formers.contains { former in readings.contains { $0.reads(former) } }
        }
        let isSettled: Bool =
            switch change.kind {
            case .uniqueAdded: change.keys.contains { isDecided(PropertyPath(change.subject.name, $0)) }
            case .abstractChanged: isRepaired(change.subject.name)
            case .entityRemoved: shortOfMembers(after: change).allSatisfy(isDecided)
            case _ where change.needsValue: unsetProperties(after: change).allSatisfy { isRepaired($0.entity) }
            case _ where change.subject.section == .entities: change.propertiesToCheck.prefix(1).allSatisfy(isDecided)
            default: change.propertiesToCheck.allSatisfy(isDecided)
            }
        return isSettled ? .sql : nil
    }

    /// The properties whose existing objects a change leaves without a value that they must have. For a field these
    /// are the attributes that hold its struct.
    package func unsetProperties(after change: SchemaChange) -> [PropertyPath] {
        guard change.needsValue else { return [] }
        let matching: SchemaMatching = diff.matching
        guard change.subject.section == .structs else { return change.propertiesToCheck.prefix(1).filter { !sets($0) } }
        let type: ValueType = .structure(matching.structs.oldNames[change.subject.name] ?? change.subject.name)
        return matching.attributes.compactMap { match in
            guard let before = match.old?.property, let after = match.new,
                change.propertiesToCheck.contains(after.path),
                matching.old.namedTypes(within: before.type).contains(type),
                matching.risk(from: before.type, to: after.property.type) != .destructive
            else { return nil }
            return sets(after.path, for: match.entities) ? nil : after.path
        }
    }

    /// Why it is unknown whether the store needs the migration's SQL, if the author has not said what happens then.
    package var ambiguity: String? {
        let reasons: [String] = applicability.actions.values.compactMap {
            if case .refuseIfChanging(let reason) = $0 { reason } else { nil }
        }
        guard let migration, migration.ifUnsure == nil, let reason = reasons.min() else { return nil }
        return "nothing tells whether a store is before the migration '\(migration.name)' or past it: \(reason)"
    }
}

extension SchemaMatching {
    /// A change with its subject and keys named as in the old schema.
    fileprivate func formerly(_ change: SchemaChange) -> SchemaChange {
        var result: SchemaChange = change
        if change.kind.isRemoval { return result }
        result.subject = formerly(change.subject) ?? change.subject
        result.keys = change.keys.map {
            formerly(SchemaChange.Subject(change.subject.section, change.subject.name, $0))?.member ?? $0
        }
        return result
    }

    /// A declaration of the new schema under its old names, or nil if it is new.
    package func formerly(_ subject: SchemaChange.Subject) -> SchemaChange.Subject? {
        let owners: NameMap = subject.section == .entities ? entities : subject.section == .enums ? enums : structs
        guard let name = owners.oldNames[subject.name] else { return nil }
        guard let member = subject.member else { return SchemaChange.Subject(subject.section, name) }
        let former: String? =
            switch subject.section {
            case .enums: cases(of: name).oldNames[member]
            case .structs: fieldNames(of: name).oldNames[member]
            default: old.numberedProperties(of: name).first { newName(ofProperty: $0, of: name) == member }
            }
        return former.map { SchemaChange.Subject(subject.section, name, $0) }
    }
}
