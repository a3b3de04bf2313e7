import SchemaCompiler
import SchemaIR
import SchemaSQL

/// Checks that a migration's SQL compiles, here and on the oldest supported SQLite.
struct SQLCheck {
    let file: MigrationFile
    /// In a build, a file of format 1 gets warnings for what release 1.0 built, and a device may be able to run.
    let isBuild: Bool
    let log: DiagnosticLog

    /// Whether it compiles here, or the author has said that it need not.
    /// `layout` is that of an earlier migration, if any, and becomes this one's.
    func run(reusing layout: inout StoreLayout?) throws -> Bool {
        guard !file.repairs.isEmpty || !file.values.isEmpty else { return true }
        var results: [Bool] = []
        let matching = SchemaMatching(from: file.from, to: file.to)
        let start = StoreLayout(matching.old, resembling: layout)
        layout = start
        let rehearsal = try SQLRehearsal(on: start)
        for repair in file.repairs {
            results.append(
                report(
                    repair, "this repair", problem: try rehearsal.problem(withRepair: repair.text),
                    fix: "write one statement for each item, over the tables as they are before this migration"))
        }
        for value in file.values {
            let entities: [String] = matching.formerEntities(within: String(value.key.prefix { $0 != "." }))
            let problems: [String] = try entities.compactMap {
                try rehearsal.problem(withExpression: value.text, over: $0)
            }
            results.append(
                report(
                    value, "the expression for \(value.key)", problem: problems.first,
                    fix:
                        "use the columns as they are before this migration; text goes in quotes twice, as in \"'none'\""
                ))
        }
        return !results.contains(false)
    }

    private func report(_ sql: MigrationFile.Decision, _ subject: String, problem: String?, fix: String) -> Bool {
        let isLenient: Bool = isBuild && file.migration.format == 1
        let newer: [NewerSQL] = NewerSQL.all(in: sql.text)
        for use in newer where !file.allowsNewerSQL {
            let need: String = use.release.map { "needs SQLite 3.\($0)" } ?? "only some builds of SQLite have"
            log.report(
                Rule(Rule.newerSQL.id, isLenient ? .warning : .error),
                "\(subject) uses \(use.feature), which \(need), and a store may be opened with \(NewerSQL.oldestRelease)",
                at: sql.position,
                fix:
                    "\(use.substitute.map { "use \($0)" } ?? "do without it"); or, if every device has it, add: silence: \(Rule.newerSQL.id)"
            )
        }
        guard let problem else { return true }
        // This machine's SQLite may be too old to judge the rest.
        guard newer.allSatisfy({ $0.release ?? .max <= Connection.minorRelease }) else { return file.allowsNewerSQL }
        let mayBeTheApps: Bool = ["table", "index", "view", "trigger"].contains { problem.hasPrefix("no such \($0)") }
        log.report(
            Rule(Rule.migrationSQL.id, isLenient && mayBeTheApps ? .warning : .error), "\(subject) fails: \(problem)",
            at: sql.position, fix: fix)
        return false
    }
}
