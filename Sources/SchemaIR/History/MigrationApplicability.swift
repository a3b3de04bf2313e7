/// How a migration's SQL applies to a store that shows some of its changes already, without having taken it.
///
/// Such a store was made before the migration was recorded, or on another branch. The SQL would read values that are
/// converted already, or that were made up only to give it a column.
package struct MigrationApplicability: Sendable {
    /// What becomes of one statement in this store.
    package enum Action: Equatable, Sendable {
        case run
        /// For a `set` of a property that the store has already. Only nil and the default are replaced.
        case fillOnly
        /// The store is past it: a repair is left out, and a `set` keeps the stored values.
        case skip
        /// The store may or may not be past it, so it is refused if the statement would change anything.
        case refuseIfChanging(reason: String)
    }

    /// A statement that is missing here runs.
    package private(set) var actions: [Migration.Statement: Action] = [:]
    /// Why the store cannot take the migration at all.
    package private(set) var obstacle: String?
    /// The attributes and fields, under their old names, that have their new type already.
    private(set) var converted: Set<SchemaChange.Subject> = []
    /// Whether the store lacks a change that the migration makes.
    private(set) var isBehind: Bool = true
    /// Whether anything shows that the store is from before the migration. Then what it lacks, it has never had.
    private(set) var isEarlier: Bool = true

    init() {}

    /// The first of `stages` is the last schema that the store truly had, and the rest carry its names forward.
    /// `later` are the migrations after this one that the store has had.
    /// `lacksEarlier` says that it lacked one before it too.
    init(
        of stages: [Schema], before migration: Migration, having later: [Migration], isEarlier: Bool,
        lacksEarlier: Bool,
        current: Schema
    ) {
        let stored: Schema = stages[0]
        let readings: [SQLReading] = SQLReading.all(in: migration)
        obstacle =
            later.lazy.compactMap { MigrationApplicability.conflict(of: readings, in: migration, with: $0) }.first
        guard !stored.isStored(like: migration.from) else { return }
        let recorded: SchemaDiff = SchemaDiff(from: migration.from, to: migration.to)
        let start: SchemaMatching = SchemaMatching(
            from: stored, to: migration.from.recallingRenames(through: stages).undoingRenames(in: stored))
        let end: Schema = migration.to.recallingRenames(through: stages + [migration.from])
        let rest: SchemaDiff = SchemaDiff(from: stored, to: end.undoingRenames(in: stored, except: migration.from))
        // A field that the store lacks altogether has not been converted either.
        let absent: [SchemaChange] = migration.format == 1 ? [] : rest.changes.filter { $0.kind == .fieldAdded }
        let pending: Set<String> = Set(
            rest.changes.map(start.translatedID)
                + absent.map { "\(SchemaChange.Kind.typeChanged.rawValue):\($0.subject)" })
        isBehind = recorded.changes.contains { pending.contains($0.id) }
        // What a migration does to a store must not depend on the releases after it, as it can in format 1.
        let keepers: [Schema] = migration.format == 1 ? [migration.to, current] : [migration.to]
        self.isEarlier = isEarlier || isBehind || recorded.changes.isEmpty || start.addsSomething(keptBy: keepers)
        obstacle =
            obstacle
            ?? MigrationApplicability.confusion(in: start, recorded: recorded, of: migration, readings: readings)
        if migration.format > 1 && lacksEarlier { isBehind = true }
        if readings.isEmpty || migration.format > 1 && lacksEarlier { return }
        func counts(_ item: Evidence) -> Bool { item.isCertain || migration.ifUnsure != .run }
        let evidence: [Evidence] =
            (conversions(in: recorded.matching, of: migration, start: start, rest: rest.matching)
            + removals(in: recorded, start: start)).filter(counts)
        func unsure(_ item: Evidence) -> Action {
            migration.ifUnsure == .skip ? .skip : .refuseIfChanging(reason: item.reason)
        }
        converted = Set(evidence.filter(\.isConversion).map(\.subject))
        for reading in readings {
            guard let key = reading.key else {
                actions[reading.statement] = evidence.first { reading.reads($0.subject) }.map(unsure)
                continue
            }
            let own: [PropertyMatch<Attribute>] = rest.matching.attributes.filter { rest.matching.sets(key, $0) }
            let found: [Evidence] =
                evidence.filter { $0.keys.contains(key) || reading.reads($0.subject) }
                + fieldEvidence(of: own.compactMap(\.new?.property.type), in: recorded, pending: pending).filter(counts)
            guard let item = found.first(where: \.isCertain) ?? found.first else { continue }
            if own.contains(where: { $0.old == nil }) {
                // There is no value to keep or to lose, but neither can one be worked out from what was converted.
                guard let read = found.first(where: \.isConversion) else { continue }
                obstacle =
                    obstacle ?? "the migration '\(migration.name)' sets \(key) from old values, but \(read.reason)"
            } else if item.isCertain {
                actions[.set(key: key)] = .skip
            } else if item.isConversion
                || !own.contains(where: { rest.matching.retypes($0) || isAdded($0, in: recorded) })
            {
                actions[.set(key: key)] = unsure(item)
            }
        }
    }

    package func action(for statement: Migration.Statement) -> Action { actions[statement] ?? .run }

    /// Keeps the stored values under these keys of `set`, unless the store may be past them altogether.
    mutating func fillOnly(_ keys: Set<String>) {
        for key in keys where action(for: .set(key: key)) == .run { actions[.set(key: key)] = .fillOnly }
    }

    /// A change of the migration that the store shows already.
    private struct Evidence {
        var subject: SchemaChange.Subject
        var reason: String
        /// Whether only a store that is past the change looks like this. Otherwise one from long before it may too.
        var isCertain: Bool
        var isConversion: Bool = false
        /// The keys of `set` that make the change.
        var keys: [String] = []
    }

    private func isAdded(_ match: PropertyMatch<Attribute>, in recorded: SchemaDiff) -> Bool {
        recorded.matching.attributes.contains { $0.old == nil && $0.new?.path == match.new?.path }
    }

    private func conversions(
        in recorded: SchemaMatching, of migration: Migration, start: SchemaMatching, rest: SchemaMatching
    )
        -> [Evidence]
    {
        recorded.attributes.filter(recorded.retypes).compactMap { match in
            let keys: [String] = migration.values.keys.filter { recorded.sets($0, match) }
            guard let before = match.old, let after = match.new, !keys.isEmpty,
                rest.attributes.contains(where: { $0.new?.path == after.path && $0.old != nil && !rest.retypes($0) }),
                start.attributes.contains(where: { $0.new?.path == before.path && start.retypes($0) })
            else { return nil }
            // Any other change of type may have been applied with no migration, in either direction.
            let isLossy: Bool = recorded.risk(from: before.property.type, to: after.property.type) == .destructive
            return Evidence(
                subject: SchemaChange.Subject(before.path), reason: "\(before.path) has its new type already",
                isCertain: isLossy, isConversion: true, keys: keys)
        }
    }

    /// A store from before an optional property lacks it too, and there nil is its true value.
    private func removals(in recorded: SchemaDiff, start: SchemaMatching) -> [Evidence] {
        recorded.changes.compactMap { change in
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
                    recorded.old.attribute(at: path)?.lacksInitialValue ?? recorded.old.relationship(at: path)?
                    .isRequired
                    ?? false
            }
            guard isRequired || !isEarlier else { return nil }
            return Evidence(
                subject: change.subject, reason: "the store has no \(change.subject)",
                isCertain: isRequired && !isBehind)
        }
    }

    /// The changes to the fields inside some types, if the store shows them all.
    private func fieldEvidence(of types: [ValueType], in recorded: SchemaDiff, pending: Set<String>) -> [Evidence] {
        let inside: Set<ValueType> = Set(types.flatMap(recorded.new.namedTypes))
        let changes: [SchemaChange] = recorded.changes.filter { change in
            let name: String = change.subject.name
            return change.subject.section == .structs
                && [.fieldAdded, .fieldRemoved, .typeChanged].contains(change.kind)
                && inside.contains(.structure(change.kind.isRemoval ? recorded.matching.structs.translate(name) : name))
        }
        if changes.contains(where: { pending.contains($0.id) }) { return [] }
        return changes.filter { !isEarlier || $0.kind != .fieldRemoved }.map {
            Evidence(
                subject: $0.subject, reason: "\($0.subject) is already as the migration leaves it",
                isCertain: $0.needsValue)
        }
    }
}

extension SchemaMatching {
    /// Whether the old schema lacks an entity or a property that the new one and all the others have.
    fileprivate func addsSomething(keptBy others: [Schema]) -> Bool {
        let indexes: [SchemaIndex] = others.map(SchemaIndex.init)
        let paths: [PropertyPath] =
            attributes.compactMap { $0.old == nil ? $0.new?.path : nil }
            + relationships.compactMap { $0.old == nil ? $0.new?.path : nil }
        return new.schema.entities.contains { entity in
            entities.oldNames[entity.name] == nil && indexes.allSatisfy { $0.entities[entity.name] != nil }
        }
            || paths.contains { path in
                indexes.allSatisfy { $0.attribute(at: path) != nil || $0.relationship(at: path) != nil }
            }
    }

    /// The id of a change from the old schema, as it would be if that had the names of the new one.
    fileprivate func translatedID(of change: SchemaChange) -> String {
        guard change.kind.isRemoval else { return change.id }
        var result: SchemaChange = change
        result.subject = translate(change.subject)
        return result.id
    }

    @inline(never)
    func retypes(_ match: PropertyMatch<Attribute>) -> Bool {
        guard let before = match.old, let after = match.new else { return false }
        return translate(before.property.type.unwrapped) != after.property.type.unwrapped
    }

    /// Whether a key of `set` gives the attribute a value, for any of the entities.
    @inline(never)
    func sets(_ key: String, _ match: PropertyMatch<Attribute>) -> Bool {
        guard let name = match.new?.property.name else { return false }
        return match.entities.flatMap { new.lineage(of: entities.translate($0)) }
            .contains { PropertyPath($0.name, name).description == key }
    }
}
