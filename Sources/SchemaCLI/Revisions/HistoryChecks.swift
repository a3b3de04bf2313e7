import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTools

// The part of `check` that needs SQLite, git or a store, which the compiler does without.
extension Compilation {
    /// What is wrong with the migrations' SQL, and with the way from each of some earlier revisions.
    func historyDiagnostics(of paths: [String], against arguments: [String]) throws -> [Diagnostic] {
        guard !hasErrors else { return [] }
        let log: DiagnosticLog = DiagnosticLog()
        for file in migrationFolders.values.flatMap(\.files) { try checkSQL(of: file, log: log) }
        for argument in arguments {
            let revisions: [Revision] = try Revision.load(argument)
            let pairs: [(SchemaHistory, Revision)] = histories.compactMap { history in
                revisions.counterpart(of: history.schema, isOnly: histories.count == 1).map { (history, $0) }
            }
            guard !pairs.isEmpty else { throw UsageError("\(argument) has none of the schemas that are checked") }
            for (history, old) in pairs { check(history, against: old, named: argument, log: log) }
            // A file says nothing of the other schemas in its folder.
            guard paths.allSatisfy(SchemaFiles.isFolder) else { continue }
            for old in revisions where !pairs.contains(where: { $0.1.schema.name == old.schema.name }) {
                reportRemoval(of: old, since: argument, log: log)
            }
        }
        return log.diagnostics
    }

    private func reportRemoval(of old: Revision, since origin: String, log: DiagnosticLog) {
        guard let map = old.map, old.schema.entities.contains(where: { !$0.isAbstract }) else { return }
        log.report(
            .destructiveChange, "the schema \(old.schema.name) is removed since \(origin), so nothing opens its stores",
            at: map.schema, fix: "restore it; or, to give up its stores, check the remaining schemas by their files")
    }

    private func checkSQL(of file: MigrationFile, log: DiagnosticLog) throws {
        guard !file.repairs.isEmpty || !file.values.isEmpty else { return }
        let rehearsal: SQLRehearsal = try SQLRehearsal(on: file.from)
        for repair in file.repairs {
            guard let problem = try rehearsal.problem(withRepair: repair.text) else { continue }
            log.report(
                .migrationSQL, "this repair fails: \(problem)", at: repair.position,
                fix: "write one statement for each item, over the tables as they are before this migration")
        }
        let matching: SchemaMatching = SchemaMatching(from: file.from, to: file.to)
        for value in file.values {
            let entities: [String] = matching.formerEntities(within: String(value.key.prefix { $0 != "." }))
            guard
                let problem = try entities.compactMap({ try rehearsal.problem(withExpression: value.text, over: $0) })
                    .first
            else { continue }
            log.report(
                .migrationSQL, "the expression for \(value.key) fails: \(problem)", at: value.position,
                fix: "use the columns as they are before this migration; text goes in quotes twice, as in \"'none'\"")
        }
    }

    private func check(_ history: SchemaHistory, against old: Revision, named origin: String, log: DiagnosticLog) {
        guard let map = sourceMaps[history.schema.name], let folder = migrationFolders[history.schema.name] else {
            return
        }
        let applied: [String] = old.applied(in: history)
        for name in applied where !history.migrations.contains(where: { $0.name == name }) {
            log.report(
                .historyRewritten, "\(origin) has the migration '\(name)', so its stores would be refused as newer",
                at: map.schema, fix: "restore that migration's file in \(folder.path)")
        }
        if let version = old.schema.version, version > history.schema.version ?? 0 {
            log.report(
                .historyRewritten, "\(origin) has version \(version), so its stores would be refused as newer",
                at: map.schema, fix: "write 'version: \(version)' or higher")
        }
        let legs: [MigrationLeg] = history.route(from: old.schema, applied: Set(applied))
        for obstacle in legs.compactMap(\.standing.obstacle) {
            log.report(
                .migrationSQL, "a store of \(origin) would be refused: \(obstacle)", at: map.schema,
                fix:
                    "record that migration again with --from \(origin) and rewrite its SQL, unless no such store has to be kept"
            )
        }
        for leg in legs {
            guard let doubt = leg.openDoubt, let file = folder.files.first(where: { $0.name == leg.migration?.name })
            else { continue }
            log.report(
                .migrationUndecided, "for \(origin), \(doubt)", at: file.source.start,
                fix: "write 'ifUnsure: run' if its stores still need the SQL, or 'ifUnsure: skip' if they are past it")
        }
        for change in legs.unmeetable where change.risk != .destructive || !legs.flatMap(\.uncovered).contains(change) {
            log.report(
                .migrationUndecided, "no object from \(origin) can meet \(change.id): \(change.summary)",
                at: map.position(of: change.subject),
                fix: "give it a default, make it optional, or set it in a migration: "
                    + folder.command(recording: "NAME", from: origin))
        }
        for change in legs.flatMap(\.uncovered) {
            log.report(uncovered: change, since: origin, in: map, folder: folder)
        }
    }
}
