/// How a migration's SQL applies to a store that shows some of its changes already, without having taken it.
///
/// Such a store was made before the migration was recorded, or on another branch. The SQL would read values that are
/// converted already, or that were made up only to give it a column.
package struct StoreStanding: Sendable {
    /// The keys of `set` whose values stay as they are.
    package private(set) var kept: Set<String> = []
    /// The keys of `set`, and the repairs, that this store may or may not need, each with the reason. They must
    /// change nothing.
    package private(set) var doubtful: [String: String] = [:]
    /// Why the store cannot take the migration at all.
    package private(set) var obstacle: String?
    /// The attributes and fields, under their old names, that have their new type already.
    private(set) var converted: Set<SchemaChange.Subject> = []
    /// Whether the store lacks a change that the migration makes.
    private(set) var isBehind: Bool = true

    init() {}

    /// `later` are the migrations after this one that the store has had.
    init(of stored: Schema, before migration: Migration, having later: [Migration]) {
        let readings: [SQLReading] = SQLReading.all(in: migration)
        obstacle = later.lazy.compactMap { StoreStanding.conflict(of: readings, in: migration, with: $0) }.first
        guard stored.fingerprint != migration.from.fingerprint else { return }
        let step: SchemaDiff = SchemaDiff(from: migration.from, to: migration.to)
        let rest: SchemaDiff = SchemaDiff(
            from: stored, to: migration.to.undoingRenames(in: stored, except: migration.from))
        let pending: Set<String> = Set(rest.changes.map(\.id))
        isBehind = step.changes.contains { pending.contains($0.id) }
        if readings.isEmpty { return }
        let start: SchemaMatching = SchemaMatching(from: stored, to: migration.from.undoingRenames(in: stored))
        let signs: [Sign] =
            conversions(in: step.matching, of: migration, start: start, rest: rest.matching)
            + removals(in: step, start: start)
        converted = Set(signs.filter(\.isConversion).map(\.subject))
        for reading in readings {
            guard let key = reading.key else {
                doubtful[reading.text] = signs.first { reading.reads($0.subject) }?.reason
                continue
            }
            let own: [PropertyMatch<Attribute>] = rest.matching.attributes.filter { rest.matching.sets(key, $0) }
            let found: [Sign] =
                signs.filter { $0.keys.contains(key) || reading.reads($0.subject) }
                + fieldSigns(of: own.compactMap(\.new?.property.type), in: step, pending: pending)
            guard let sign = found.first(where: \.isCertain) ?? found.first else { continue }
            if own.contains(where: { $0.old == nil }) {
                // There is no value to keep or to lose, but neither can one be worked out from what was converted.
                guard let read = found.first(where: \.isConversion) else { continue }
                obstacle =
                    obstacle ?? "the migration '\(migration.name)' sets \(key) from old values, but \(read.reason)"
            } else if sign.isCertain {
                kept.insert(key)
            } else if sign.isConversion || !own.contains(where: { rest.matching.retypes($0) || isAdded($0, in: step) })
            {
                doubtful[key] = sign.reason
            }
        }
    }

    /// A change of the migration that the store shows already.
    private struct Sign {
        var subject: SchemaChange.Subject
        var reason: String
        /// Whether only a store that is past the change looks like this. Otherwise one from long before it may too.
        var isCertain: Bool
        var isConversion: Bool = false
        /// The keys of `set` that make the change.
        var keys: [String] = []
    }

    private func isAdded(_ match: PropertyMatch<Attribute>, in step: SchemaDiff) -> Bool {
        step.matching.attributes.contains { $0.old == nil && $0.new?.path == match.new?.path }
    }

    private func conversions(
        in step: SchemaMatching, of migration: Migration, start: SchemaMatching, rest: SchemaMatching
    )
        -> [Sign]
    {
        step.attributes.filter(step.retypes).compactMap { match in
            let keys: [String] = migration.values.keys.filter { step.sets($0, match) }
            guard let before = match.old, let after = match.new, !keys.isEmpty,
                rest.attributes.contains(where: { $0.new?.path == after.path && $0.old != nil && !rest.retypes($0) }),
                start.attributes.contains(where: { $0.new?.path == before.path && start.retypes($0) })
            else { return nil }
            let isLossy: Bool = step.risk(from: before.property.type, to: after.property.type) == .destructive
            return Sign(
                subject: SchemaChange.Subject(before.path), reason: "\(before.path) has its new type already",
                isCertain: isLossy || !isBehind, isConversion: true, keys: keys)
        }
    }

    /// A store from before an optional property lacks it too, and there nil is its true value.
    private func removals(in step: SchemaDiff, start: SchemaMatching) -> [Sign] {
        step.changes.compactMap { change in
            guard change.kind.isRemoval, change.subject.section == .entities else { return nil }
            var isRequired: Bool = false
            if let former = start.entities.oldNames[change.subject.name] {
                guard let member = change.subject.member else { return nil }
                let names: [String] =
                    start.old.storedAttributes(of: former).map(\.property.name)
                    + start.old.relationships(of: former).map(\.property.name)
                if names.contains(where: { start.newName(ofProperty: $0, of: former) == member }) { return nil }
                let path: PropertyPath = PropertyPath(change.subject.name, member)
                isRequired =
                    step.old.attribute(at: path)?.lacksInitialValue ?? step.old.relationship(at: path)?.isRequired
                    ?? false
            }
            guard isRequired || !isBehind else { return nil }
            return Sign(
                subject: change.subject, reason: "the store has no \(change.subject)",
                isCertain: isRequired && !isBehind)
        }
    }

    /// The changes to the fields inside some types, if the store shows them all.
    private func fieldSigns(of types: [ValueType], in step: SchemaDiff, pending: Set<String>) -> [Sign] {
        let inside: Set<ValueType> = Set(types.flatMap(step.new.namedTypes))
        let changes: [SchemaChange] = step.changes.filter { change in
            let name: String = change.subject.name
            return change.subject.section == .structs
                && [.fieldAdded, .fieldRemoved, .typeChanged].contains(change.kind)
                && inside.contains(.structure(change.kind.isRemoval ? step.matching.structs.translate(name) : name))
        }
        if changes.contains(where: { pending.contains($0.id) }) { return [] }
        return changes.filter { !isBehind || $0.kind != .fieldRemoved }.map {
            Sign(
                subject: $0.subject, reason: "\($0.subject) is already as the migration leaves it",
                isCertain: $0.needsValue)
        }
    }

    /// After a fork, what another branch's migration took from under this one's SQL.
    private static func conflict(of readings: [SQLReading], in migration: Migration, with other: Migration) -> String? {
        if readings.isEmpty { return nil }
        let leg: MigrationLeg = MigrationLeg(from: other.from, to: other.to, migration: other)
        let removed: [SchemaChange.Subject] = leg.diff.changes.filter { $0.kind.isRemoval && $0.risk == .destructive }
            .map(\.subject)
        let matching: SchemaMatching = leg.diff.matching
        let retyped: [SchemaChange.Subject] = matching.attributes.compactMap { match in
            guard let before = match.old, let after = match.new, matching.retypes(match),
                other.values.keys.contains(where: { matching.sets($0, match) })
                    || matching.risk(from: before.property.type, to: after.property.type) == .destructive
            else { return nil }
            return SchemaChange.Subject(before.path)
        }
        return (removed + retyped).first { subject in readings.contains { $0.reads(subject) } }.map {
            "the migration '\(migration.name)' reads \($0), which '\(other.name)' has already "
                + "\(removed.contains($0) ? "removed" : "converted") in this store"
        }
    }
}

extension SchemaMatching {
    fileprivate func retypes(_ match: PropertyMatch<Attribute>) -> Bool {
        guard let before = match.old, let after = match.new else { return false }
        return translate(before.property.type.unwrapped) != after.property.type.unwrapped
    }

    /// Whether a key of `set` gives the attribute a value, for any of the entities.
    fileprivate func sets(_ key: String, _ match: PropertyMatch<Attribute>) -> Bool {
        guard let name = match.new?.property.name else { return false }
        return match.entities.flatMap { new.lineage(of: entities.translate($0)) }
            .contains { PropertyPath($0.name, name).description == key }
    }
}
