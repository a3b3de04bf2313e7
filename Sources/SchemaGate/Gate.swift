import SchemaCompiler
import SchemaIR
import SchemaSQL

/// Finds, without any rows, what would lock an earlier store out, or leave two users with different data.
///
/// It works by induction. If every store so far reaches OLD intact, three things make the same true of the present
/// schema. OLD's migrations do what they did. A store of OLD meets no change that nobody has decided. And a store that
/// is older than OLD ends the same whether or not it stops at OLD, which `SkippedReleaseCheck` works out.
package struct Gate {
    package let history: SchemaHistory
    package let map: SourceMap
    package let folder: MigrationFolder
    package var log: DiagnosticLog

    /// Nil unless the schema was compiled from paths, with no error.
    package init?(_ history: SchemaHistory, in compilation: Compilation, log: DiagnosticLog) {
        let name: String = history.schema.name
        guard let map = compilation.sourceMaps[name], let folder = compilation.migrationFolders[name] else {
            return nil
        }
        (self.history, self.map, self.folder, self.log) = (history, map, folder, log)
    }

    /// Checks the stores' limits, the migrations' SQL, and the way from the recorded releases. Each of those passed the gate against the
    /// ones that it follows, so the latest speak for all.
    /// - Returns: Whether all the SQL compiles on this machine.
    @discardableResult
    package func checkHistory(isBuild: Bool = false) throws -> Bool {
        PostgresCheck(gate: self).checkLimits()
        var layout: StoreLayout?
        let compiles: [Bool] = try folder.files.map {
            try SQLCheck(file: $0, isBuild: isBuild, log: log).run(reusing: &layout)
        }
        for release in folder.latestReleases { try check(Revision(release)) }
        SharingCheck(gate: self).checkReleases()
        return !compiles.contains(false)
    }

    /// Checks the way from a revision, unless `checkHistory` does.
    package func check(against old: Revision) throws {
        if !folder.latestReleases.contains(where: { $0.source.path == old.argument }) { try check(old) }
        SharingCheck(gate: self).check(old)
    }

    private func check(_ old: Revision) throws {
        let errors: Int = log.errorCount
        let applied: [String] = old.applied(in: history)
        checkAge(of: old, applied: applied)
        let past: SchemaHistory = try pastHistory(of: old, applied: Set(applied))
        guard log.errorCount == errors else { return }
        checkRoute(from: old, applied: Set(applied))
        PostgresCheck(gate: self).checkMigrations(since: old, applied: applied)
        // Most of what is found so far is answered by a migration, which also records what older stores need.
        guard log.errorCount == errors else { return }
        try SkippedReleaseCheck(gate: self, old: old, past: past).run()
    }

    /// Reports what makes the migrator refuse a store before it looks at its schema.
    private func checkAge(of old: Revision, applied: [String]) {
        let known: Set<String> = Set(history.names)
        for name in applied where !known.contains(name) {
            log.report(
                .historyRewritten, "\(old.label) has the migration '\(name)', so its stores would be refused as newer",
                at: map.schema,
                fix:
                    "restore that migration's file in \(folder.path); 'schemagen migration retire' is the way to drop one"
            )
        }
        if let version = old.schema.version, version > history.schema.version ?? 0 {
            log.report(
                .historyRewritten, "\(old.label) has version \(version), so its stores would be refused as newer",
                at: map.schema, fix: "write 'version: \(version)' or higher")
        }
        guard let record = folder.files.first(where: \.isRetired),
            let name = record.names.last(where: { !applied.contains($0) })
        else { return }
        log.report(
            .historyRewritten,
            "\(old.label) lacks the retired migration '\(name)', so its stores would be refused as too old",
            at: record.position(of: "retired"),
            fix: "restore the retired migrations, and retire them only after a release that has them")
    }

    /// The history as the revision had it. Reports the migrations that have been edited since.
    private func pastHistory(of old: Revision, applied: Set<String>) throws -> SchemaHistory {
        let shipped: [String: Revision.AppliedMigration] = Dictionary(
            (old.migrations ?? []).map { ($0.name, $0) }, uniquingKeysWith: { first, _ in first })
        var past = SchemaHistory(old.schema)
        var hasGap: Bool = false
        let texts = RecordedTexts()
        for file in folder.chain(after: nil) {
            hasGap = hasGap || !applied.contains(file.name)
            guard applied.contains(file.name) else { continue }
            let (form, edited): (Migration?, String?) =
                try shipped[file.name]?.compare(with: file, texts: texts) ?? (nil, nil)
            var migration: Migration = form ?? file.migration
            if form == nil, hasGap, let original = file.originals.first { (migration.from, migration.to) = original }
            // The file no longer allows what only its form before a fork was mended did, and no digest keeps that.
            if (migration.from, migration.to) != (file.from, file.to) {
                migration.allowed = SchemaDiff(from: migration.from, to: migration.to).changes
                    .filter { $0.risk == .destructive }.map(\.id)
            }
            past.migrations.append(migration)
            guard let edited, !file.amended.contains(edited) else { continue }
            log.report(
                .migrationEdited,
                "the migration '\(file.name)' has been edited since \(old.label), and stores that took it will not take the edit",
                at: try editedPosition(in: file, since: shipped[file.name]),
                fix: "undo the edit, and make it in a new migration; or, to accept that stores will differ, "
                    + amendment(edited, of: file))
        }
        return past
    }

    /// How to write the line that accepts a departure from a release.
    func amendment(_ digest: String, of file: MigrationFile) -> String {
        (file.amended.isEmpty ? "add" : "change its line to") + ": amends: "
            + YAMLText.list((file.amended + [digest]).map(YAMLText.quoted))
    }

    /// The first statement or expression that is new. A record keeps no SQL, so there it is the first of all.
    private func editedPosition(in file: MigrationFile, since shipped: Revision.AppliedMigration?) throws
        -> SourcePosition
    {
        let former: MigrationFile? = try shipped?.source.flatMap { MigrationFile(try $0(), log: DiagnosticLog()) }
        let known: [MigrationFile.Decision] = former.map { $0.repairs + $0.values } ?? []
        for sql in file.repairs + file.values {
            guard let before = known.first(where: { $0.key == sql.key && $0.text == sql.text }) else {
                return sql.position
            }
            if let text = before.postgresSQL, text != sql.postgresSQL { return sql.postgres?.position ?? sql.position }
        }
        return file.source.start
    }

    private func checkRoute(from old: Revision, applied: Set<String>) {
        let steps: [MigrationStep] = history.route(from: old.schema, applied: applied)
        var reported: Set<String> = []
        for step in steps {
            guard let file = folder.file(named: step.migration?.name) else { continue }
            if let obstacle = step.applicability.obstacle {
                log.report(
                    .migrationSQL, "a store of \(old.label) would be refused: \(obstacle)", at: file.source.start,
                    fix:
                        "rewrite its SQL for such stores, after: \(folder.command(recording: file.name, from: old.argument))"
                )
            }
            if let ambiguity = step.ambiguity {
                log.report(
                    .migrationUndecided, "for \(old.label), \(ambiguity)", at: file.source.start,
                    fix:
                        "write 'ifUnsure: run' if its stores still need the SQL, or 'ifUnsure: skip' if they are past it"
                )
            }
            for ownership in step.ownerships where !file.decides(ownership) && !step.hasSQL(for: ownership) {
                log.report(undecided: ownership, in: file)
                reported.insert("\(SchemaChange.Kind.entityRemoved.rawValue):\(ownership.entity)")
            }
        }
        let stale = StaleMigrationCheck(gate: self, old: old, steps: steps)
        stale.reportHiddenLosses()
        if stale.reportOutdatedStart() { return }
        for change in steps.flatMap(\.uncovered) {
            log.report(uncovered: change, since: (old.label, old.argument), in: map, folder: folder)
            reported.insert(change.id)
        }
        for condition in steps.conditions where condition.decision == nil && !reported.contains(condition.change.id) {
            report(condition, since: old)
        }
    }

    /// Reports a condition that has no decision.
    package func report(_ condition: Condition, since old: Revision?) {
        let change: SchemaChange = condition.change
        if let home = condition.home, let file = folder.file(named: home.migration) {
            return log.report(undecided: change, id: home.id, since: old?.label, in: file)
        }
        let record: String =
            "decide what becomes of such rows in a migration: " + folder.command(recording: "NAME", from: old?.argument)
        log.report(
            .conditionalChange,
            change.refusal(as: change.id, since: old?.label),
            at: map.position(of: change.subject),
            fix: change.needsValue
                ? "give it a default, make it optional, or \(record)"
                : change.suggestion.map { "\($0); otherwise \(record)" } ?? record,
            remedies: map.renames(mending: change))
    }
}
