import SchemaIR

extension SchemaHistory {
    /// The migrations that a store of this schema would have had, where there is no record of them.
    package func inferApplied(to old: Schema) -> [String] {
        let fingerprint: String = old.fingerprint
        let count: Int? =
            migrations.firstIndex { $0.retired.isEmpty && $0.from.fingerprint == fingerprint }
            ?? migrations.lastIndex { migration in
                guard migration.retired.isEmpty else { return true }
                let made: Set<String> = Set(SchemaDiff(from: migration.from, to: old).changes.map(\.id))
                let own: [SchemaChange] = SchemaDiff(from: migration.from, to: migration.to).changes
                let back: SchemaDiff = SchemaDiff(from: old, to: migration.to)
                let pending: Set<String> = Set(back.changes.map(\.id))
                // A step that changes only rows shows in no schema, but one that has grown since is later.
                return (own.isEmpty ? back.risk == .destructive : own.contains { made.contains($0.id) })
                    && !own.contains { $0.risk != .safe && pending.contains($0.id) }
                    && SchemaDiff(from: migration.to, to: old).risk != .destructive
            }.map { $0 + 1 }
        return migrations.prefix(count ?? 0).flatMap(\.names)
    }

    /// The schema that a store has after the last migration: the start of one that is recorded now. It includes
    /// what the history still has and `old` has lost, so that a removal which was committed without a migration can
    /// be allowed afterwards.
    package func end(reachedFrom old: Schema, applied: Set<String>) -> Schema {
        guard let first = migrations.first, let last = migrations.last else { return old }
        let reached: Schema = applied.contains(last.name) ? old : last.to
        var result: Schema = reached
        for carried in [lastMigrationEnd(for: old, applied: applied), lastMigrationEnd(for: first.from, applied: [])]
        where SchemaDiff(from: carried, to: result).risk == .destructive {
            result = IntermediateSchema(from: carried, toward: result, reading: nil).schema
        }
        return result
    }

    /// Where the last migration that a store lacks leaves it.
    func lastMigrationEnd(for stored: Schema, applied: Set<String>) -> Schema {
        SchemaHistory(Schema(name: ""), migrations: migrations).route(from: stored, applied: applied)
            .last { $0.migration != nil }?.diff.matching.new.schema ?? stored
    }
}
