import SchemaCompiler
import SchemaGate
import SchemaIR

/// A migration that one revision has and another lacks, or has in another form.
package struct MigrationChange {
    package let change: SchemaChange
    package let position: SourcePosition?
    /// Its decisions that run, a line for each.
    package let sql: [String]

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
            found.append(
                MigrationChange(change: change, position: file?.source.start, sql: file?.migration.sqlLines ?? []))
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
        let items: [String] =
            repairs.map { "repair: \($0)" } + cascades.map { "cascade: delete the objects in \($0)" }
            + values.sorted { $0.key < $1.key }.map { "set \($0): \($1)" }
        return items.flatMap { $0.split(whereSeparator: \.isNewline).enumerated().map { ($0 == 0 ? "" : "    ") + $1 } }
    }
}
