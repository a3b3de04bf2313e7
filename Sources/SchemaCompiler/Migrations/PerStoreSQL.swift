import SchemaIR

// A `set` value or a `repair` item is SQLite's text, or `{ sqlite: ..., postgres: ... }`.
extension MigrationFile.Decision {
    /// Reads either form, or reports why it cannot.
    init?(sql node: YAMLNode, key: String = "", for subject: String, at position: SourcePosition, log: DiagnosticLog) {
        guard node.kind == .mapping else {
            guard let text = node.text(for: subject, log: log) else { return nil }
            self.init(key: key, text: text, position: position)
            return
        }
        let forms = YAMLMapping(node, for: subject, keys: StoreKind.allCases.map(\.rawValue), log: log)
        let (sqlite, postgres): (String, String) = (StoreKind.sqlite.rawValue, StoreKind.postgres.rawValue)
        guard forms.require(sqlite, of: subject, at: position, example: "...") != nil, let text = forms.text(sqlite)
        else { return nil }
        self.init(key: key, text: text, position: position, sqlitePosition: forms.entry(sqlite)?.position)
        guard let entry = forms.entry(postgres), let other = forms.text(postgres) else { return }
        if SQLToken.all(in: other).isEmpty {
            log.report(
                .invalidValue, "'postgres' holds no SQL", at: entry.position,
                fix: "write the SQL; for a repair that PostgreSQL does not need, write 'SELECT 1'")
        }
        self.postgres = (other, entry.position)
    }
}

extension MigrationFile {
    /// Reports each `postgres: TODO`, and if stores on PostgreSQL will take the migration, each statement that they could not run.
    package func checkPostgresSQL(isRequired: Bool, log: DiagnosticLog) {
        let migration: Migration = migration
        func check(_ sql: Decision, _ statement: Migration.Statement, _ subject: String) {
            guard !sql.isOpen, sql.postgresSQL == nil else { return }
            let isNeeded: Bool = isRequired && migration.needsPostgresSQL(for: statement)
            if let mark = sql.postgres {
                log.report(
                    .migrationUndecided, "nobody has written \(subject) for PostgreSQL", at: mark.position,
                    fix: "replace TODO with PostgreSQL's SQL" + (isNeeded ? "" : ", or remove 'postgres'"))
            } else if isNeeded {
                log.report(
                    .postgresSQL, "\(subject) has no SQL for PostgreSQL, so a store there would be refused",
                    at: sql.position, fix: "give it under both 'sqlite:' and 'postgres:', even if the text is the same")
            }
        }
        for repair in repairs { check(repair, .repair(repair.text), "this repair") }
        for value in values { check(value, .set(key: value.key), "the expression for \(value.key)") }
        checkRepeatedRepairs(log: log)
    }

    /// A repair is known by its text for SQLite.
    private func checkRepeatedRepairs(log: DiagnosticLog) {
        for repair in repairs {
            guard let first = repairs.first(where: { $0.text == repair.text }), first.postgresSQL != repair.postgresSQL
            else { continue }
            log.report(
                .postgresSQL, "two repairs have the same SQL for SQLite, but not for PostgreSQL", at: repair.position,
                fix: "give both the same SQL for PostgreSQL, or tell them apart by a comment in SQLite's",
                notes: [Diagnostic.Note("the other is here", at: first.position)])
        }
    }
}
