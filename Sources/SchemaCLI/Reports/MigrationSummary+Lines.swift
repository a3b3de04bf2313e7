import SchemaIR
import SchemaTools

extension MigrationSummary {
    /// What `migrate` prints of a store that had steps to take.
    func lines(about place: String, isDryRun: Bool) -> [String] {
        func list(_ heading: String, _ items: [String]) -> [String] {
            items.isEmpty ? [] : [heading] + items.map { "    " + $0 }
        }
        let changes: [String] = steps.flatMap(\.lines) + list("Rows:", rowChanges.map(\.text))
        guard let impact else {
            return changes + ["\(place) \(isDryRun ? "can be migrated, and was left as it is" : "was migrated")."]
        }
        guard isDryRun else {
            let release: String =
                impact.isShared
                ? "The running release can go on."
                : "The release that was running cannot go on: it now throws storeWasMigrated, so start the new one."
            return changes + ["Migrated \(place).", release]
        }
        let locks: [String] =
            list(
                "Locks, until the commit:",
                ["the store, for every release"] + impact.lockedTables.map { "\($0), for other programs too" })
            + list("Reads or rewrites rows, while it is locked:", impact.scans)
            + list("Builds afterwards, while the store is in use:", impact.laterIndexes)
        return changes + locks + [
            "The running release \(impact.isShared ? "could" : "could not") go on.",
            "Nothing was changed in \(place), and no row was read, so the rows may still refuse the migration.",
            "To try them, run '\(Program.postgresName) copy URL URL --to-namespace trial', and migrate that with '--namespace trial'.",
        ]
    }
}

extension MigrationStep {
    /// A heading, and a line for each change and each piece of SQL.
    var lines: [String] {
        let sql: [String] = migration?.sqlLines ?? []
        return [migration.map { "Migration \($0.name):" } ?? "Automatic:"]
            + (assessedChanges.map { "\($0.risk.rawValue): \($0.summary)" } + sql).map { "    " + $0 }
    }
}
