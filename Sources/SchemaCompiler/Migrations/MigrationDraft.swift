import SchemaIR

/// A migration that is about to be written, with the decisions of the file that it replaces.
package struct MigrationDraft {
    package let name: String
    package let number: Int
    package let replaced: MigrationFile?
    package let after: String?
    /// Without the `allow` entries whose changes the schemas no longer have.
    package let migration: Migration
    package let step: MigrationStep
    /// Whether it only moves the step past another branch's. Then the file keeps the schemas that it had, to prove that.
    package let isMend: Bool

    init(
        name: String, number: Int, after: String?, from: Schema, to: Schema, replacing file: MigrationFile?,
        isMend: Bool = false
    ) {
        var migration: Migration = file?.migration ?? Migration(name: name, from: from, to: to)
        (migration.from, migration.to) = (from, to)
        if file == nil { migration.format = Migration.currentFormat }
        step = MigrationStep(from: from, to: to, migration: migration)
        let ids: [String] =
            step.diff.changes.filter { $0.risk != .safe || isMend }.map(\.id)
            + step.diff.changes.filter(\.discardsSomethingWhole).map(\.restorationID)
        migration.allowed.removeAll { !ids.contains($0) }
        self.name = name
        self.number = number
        self.after = after
        self.migration = migration
        self.isMend = isMend
        replaced = file
    }
}
