// Why a store of another branch cannot take a migration at all.
extension MigrationApplicability {
    /// A name that the migration uses for one thing, and the store for another.
    static func confusion(
        in start: SchemaMatching, recorded: SchemaDiff, of migration: Migration, readings: [SQLReading]
    )
        -> String?
    {
        start.reusedNames.first { subject, _ in
            readings.contains { $0.reads(subject) || $0.key == subject.description }
                || recorded.changes.contains { change in
                    change.subject == subject || subject.member == nil && change.subject.name == subject.name
                }
        }
        .map {
            "the migration '\(migration.name)' was recorded for the \($0) that this store has renamed to \($1), "
                + "and the store has another of that name"
        }
    }

    /// After a fork, what another branch's migration took from under this one's SQL.
    static func conflict(of readings: [SQLReading], in migration: Migration, with other: Migration) -> String? {
        if readings.isEmpty { return nil }
        let step: MigrationStep = MigrationStep(from: other.from, to: other.to, migration: other)
        let removed: [SchemaChange.Subject] = step.diff.changes.filter { $0.kind.isRemoval && $0.risk == .destructive }
            .map(\.subject)
        let matching: SchemaMatching = step.diff.matching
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
    /// The declarations of the new schema whose names the old one, which is ahead of it, has freed by a rename and
    /// then given to something else. Each comes with the name that it goes by there.
    fileprivate var reusedNames: [(subject: SchemaChange.Subject, later: String)] {
        @inline(never)
        func find(
            _ stored: [Naming], _ newName: (String) -> String?, as subject: (String) -> SchemaChange.Subject
        )
            -> [(subject: SchemaChange.Subject, later: String)]
        {
            stored.filter { newName($0.name) == nil }.flatMap { later in
                later.renamedFrom.filter { newName($0) == $0 }.map { (subject($0), later.name) }
            }
        }
        var found: [(subject: SchemaChange.Subject, later: String)] = find(
            old.schema.entities.map(\.naming), { entities.newNames[$0] }, as: { SchemaChange.Subject(.entities, $0) })
        for entity in old.schema.entities {
            func name(_ property: String) -> String? { newName(ofProperty: property, of: entity.name) }
            func subject(_ property: String) -> SchemaChange.Subject {
                SchemaChange.Subject(.entities, entities.translate(entity.name), property)
            }
            found += find(entity.attributes.filter { !$0.isTransient }.map(\.naming), name, as: subject)
            found += find(entity.relationships.map(\.naming), name, as: subject)
        }
        for type in old.schema.structs {
            let names: NameMap = fieldNames(of: type.name)
            found += find(
                type.fields.map(\.naming), { names.newNames[$0] },
                as: { SchemaChange.Subject(.structs, structs.translate(type.name), $0) })
        }
        for type in old.schema.enums {
            let names: NameMap = cases(of: type.name)
            found += find(
                type.cases.map(\.naming), { names.newNames[$0] },
                as: { SchemaChange.Subject(.enums, enums.translate(type.name), $0) }
            )
        }
        return found
    }
}
