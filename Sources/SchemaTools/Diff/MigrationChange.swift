import SchemaCompiler
import SchemaGate
import SchemaIR

/// A migration that one revision has and another lacks, or has in another form.
package struct MigrationChange {
    package let change: SchemaChange
    package let position: SourcePosition?
    /// Its decisions that run, a line for each.
    package let sql: [String]
    /// Whether the old revision knows every migration that a store records for it, as it must to share that store.
    package let canBeShared: Bool

    /// `files` are the new revision's, oldest first.
    package static func all(from old: Revision, to files: [MigrationFile], in history: SchemaHistory) throws
        -> [MigrationChange]
    {
        let applied: [Revision.AppliedMigration] =
            old.migrations ?? old.applied(in: history).map { Revision.AppliedMigration($0) }
        var found: [MigrationChange] = []
        func add(
            _ kind: SchemaChange.Kind, _ name: String, _ risk: Risk, _ words: String, in file: MigrationFile? = nil
        ) {
            let change = SchemaChange(
                kind, SchemaChange.Subject(.schema, name), risk, "the migration '\(name)' \(words)")
            let sql: [String] = file.map { $0.migration.sqlLines + $0.migration.postgresLines } ?? []
            let isKnown: Bool = file != nil && applied.contains { $0.name == name }
            found.append(MigrationChange(change: change, position: file?.source.start, sql: sql, canBeShared: isKnown))
        }
        for file in files {
            let shipped: Revision.AppliedMigration? = applied.first { $0.name == file.name }
            let deletes: Bool = file.migration.deletesRows
            if file.isRetired {
                guard shipped == nil || shipped?.source != nil || shipped?.digest != nil else { continue }
                add(
                    .migrationRetired, file.name, .destructive,
                    "is retired with those before it, so older stores are refused", in: file)
            } else if shipped == nil {
                add(
                    .migrationAdded, file.name, deletes ? .destructive : .safe,
                    deletes ? "is added, and deletes rows" : "is added", in: file)
            } else if try shipped?.compare(with: file).editedFrom != nil {
                let words: String =
                    "is edited\(deletes ? ", and deletes rows" : ""); stores that took it will not take the edit"
                add(.migrationEdited, file.name, deletes ? .destructive : .conditional, words, in: file)
            } else if let shipped, !file.migration.postgresDigests.isEmpty, try shipped.knownDigest() != nil,
                try shipped.knownPostgresDigests() != file.migration.postgresDigests
            {
                add(.postgresSQLAdded, file.name, .safe, "gains SQL for PostgreSQL", in: file)
            }
        }
        let known: Set<String> = Set(history.names)
        for shipped in applied where !known.contains(shipped.name) {
            add(.migrationRemoved, shipped.name, .destructive, "is removed, so stores that took it are refused")
        }
        return found
    }
}

extension Migration {
    /// Its repairs, cascades and sets, in the order in which they run, and a line for each line of their SQL.
    package var sqlLines: [String] {
        lines(
            of: repairs.map { "repair: \($0)" } + cascades.map { "cascade: delete the objects in \($0)" }
                + values.sorted { $0.key < $1.key }.map { "set \($0): \($1)" })
    }

    /// The same for the SQL that it has for PostgreSQL.
    package var postgresLines: [String] {
        lines(
            of: repairs.compactMap { postgres.repairs[$0] }.map { "repair on PostgreSQL: \($0)" }
                + postgres.values.sorted { $0.key < $1.key }.map { "set \($0) on PostgreSQL: \($1)" })
    }

    private func lines(of items: [String]) -> [String] {
        items.flatMap { $0.split(whereSeparator: \.isNewline).enumerated().map { ($0 == 0 ? "" : "    ") + $1 } }
    }
}
