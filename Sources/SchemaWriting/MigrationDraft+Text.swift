import SchemaCompiler
import SchemaIR

extension MigrationDraft {
    package var fileName: String { MigrationFile.stem(number: number, name: name) + ".migration.yaml" }

    /// The attributes and to-ones that existing objects get no value for, or whose values do not fit their new type.
    private var openValues: [(key: String, change: SchemaChange)] {
        var seen: Set<String> = []
        let uncovered: [SchemaChange] = step.uncovered
        return step.diff.changes.flatMap { change -> [(key: String, change: SchemaChange)] in
            let isRetyped: Bool =
                change.subject.section == .entities && change.kind == .typeChanged && uncovered.contains(change)
            let keys: [String] =
                isRetyped ? [change.subject.description] : step.unsetProperties(after: change).map(\.description)
            return keys.filter { seen.insert($0).inserted }.map { ($0, change) }
        }
    }

    private var openLosses: [SchemaChange] {
        let settable: [SchemaChange] = openValues.map(\.change).filter { $0.subject.section == .entities }
        return step.uncovered.filter { !settable.contains($0) }
    }

    private var openConditions: [SchemaChange] {
        let settable: [SchemaChange] = openValues.map(\.change)
        return step.conditionalChanges.filter { step.decision(on: $0) == nil && !settable.contains($0) }
    }

    private var openOwnerships: [Ownership] {
        isMend ? [] : step.ownerships.filter { replaced?.decides($0) != true && !step.hasSQL(for: $0) }
    }

    /// How many decisions are left to the author.
    package var openCount: Int {
        let unported: Int = ((replaced?.repairs ?? []) + keptValues).count {
            $0.postgresSQL == nil && asksForPostgres($0)
        }
        return openValues.count + openLosses.count + openConditions.count + openOwnerships.count + unported
    }

    private var keptValues: [MigrationFile.Decision] { (replaced?.values ?? []).filter { !$0.isOpen } }

    private var isForPostgres: Bool { migration.to.stores.contains(.postgres) }

    private func asksForPostgres(_ sql: MigrationFile.Decision) -> Bool {
        isForPostgres && migration.needsPostgresSQL(for: sql.key.isEmpty ? .repair(sql.text) : .set(key: sql.key))
    }

    /// A `repair` item or a `set` entry that the author wrote, with its comments.
    private func lines(of sql: MigrationFile.Decision, comments: AuthorText) -> [String] {
        let lead: String = sql.key.isEmpty ? "-" : YAMLText.scalar(sql.key) + ":"
        let above: [String] = comments.above(sql.position)
        guard let postgres = sql.postgresSQL ?? (asksForPostgres(sql) ? MigrationFile.openMark : nil) else {
            return above + MigrationDraft.sql(lead, sql.text)
        }
        func inner(_ position: SourcePosition?) -> [String] {
            position.flatMap { $0.line > sql.position.line ? comments.above($0) : nil } ?? []
        }
        let forms: [String] =
            MigrationDraft.sql("sqlite:", sql.text) + inner(sql.postgres?.position)
            + MigrationDraft.sql("postgres:", postgres)
        guard sql.key.isEmpty else {
            return above + [lead] + MigrationDraft.indented(inner(sql.sqlitePosition) + forms)
        }
        return above + inner(sql.sqlitePosition) + ["- " + forms[0]] + MigrationDraft.indented(forms.dropFirst())
    }

    /// A `set` entry that is left to the author.
    private func lines(settingOpen key: String, for change: SchemaChange) -> [String] {
        let other: String = change.risk == .destructive && !change.needsValue ? "; or allow \(change.id)" : ""
        let note: String = MigrationDraft.note(change.summary + other)
        let written: String? = replaced?.values.first { $0.key == key }?.postgresSQL
        guard isForPostgres || written != nil else {
            return ["\(YAMLText.scalar(key)): \(MigrationFile.openMark)" + note]
        }
        return ["\(YAMLText.scalar(key)):" + note]
            + MigrationDraft.indented(
                ["sqlite: \(MigrationFile.openMark)"]
                    + MigrationDraft.sql("postgres:", written ?? MigrationFile.openMark))
    }

    package var text: String {
        let comments: AuthorText = AuthorText(of: replaced)
        var lines: [String] = comments.above(key: "after") + ["after: \(after.map(YAMLText.scalar) ?? "null")"]
        lines += migration.format > 1 ? ["format: \(migration.format)", ""] : [""]
        func section(_ key: String, _ purpose: String, _ items: [String]) {
            lines +=
                comments.above(key: key) + ["\(key):  # \(purpose)"] + MigrationDraft.indented(items) + [""]
        }
        section(
            "changes", "For the reader only.",
            step.assessedChanges.map { "- \($0.risk.rawValue): \(YAMLText.lineScalar($0.summary))" })
        section(
            "repair",
            "SQL statements that run first, on the old tables."
                + (isForPostgres ? " Each has 'sqlite:' and 'postgres:'." : ""),
            (replaced?.repairs ?? []).flatMap { self.lines(of: $0, comments: comments) })
        section(
            "set", "Entity.property: an SQL expression over the old row.",
            keptValues.flatMap { self.lines(of: $0, comments: comments) }
                + openValues.flatMap { self.lines(settingOpen: $0.key, for: $0.change) })
        section(
            "allow", "The destructive changes that you accept.",
            (replaced?.allowed ?? []).filter { migration.allowed.contains($0.text) }
                .flatMap { comments.above($0.position) + ["- " + YAMLText.identifier($0.text)] }
                + openLosses.map { change in
                    "- " + YAMLText.identifier("\(MigrationFile.openMark) \(change.id)")
                        + (change.suggestion.map(MigrationDraft.note) ?? "")
                })
        let known: [String] = step.diff.changes.map(\.id)
        let outdated: [String] = replaced.map { SchemaDiff(from: $0.from, to: $0.to).changes.map(\.id) } ?? []
        section(
            "assume", "The conditional changes that every user's store is known to meet.",
            (replaced?.assumed ?? []).filter { !$0.isOpen && (known.contains($0.text) || !outdated.contains($0.text)) }
                .flatMap { comments.above($0.position) + ["- " + YAMLText.identifier($0.text)] }
                + openConditions.map {
                    "- " + YAMLText.identifier("\(MigrationFile.openMark) \($0.id)")
                        + MigrationDraft.note("Or mend the rows with a 'repair' or a 'set'.")
                })
        let owned: [String] = step.ownerships.map(\.key)
        let fates: [String] =
            (replaced?.cascades ?? []).filter { !$0.isOpen && owned.contains($0.key) }
            .flatMap { comments.above($0.position) + ["\(YAMLText.scalar($0.key)): \($0.text)"] }
            + openOwnerships.map {
                "\(YAMLText.scalar($0.key)): \(MigrationFile.openMark)" + MigrationDraft.note($0.summary)
            }
        if !fates.isEmpty { section("cascade", "What a removed entity owns: delete or keep.", fates) }
        lines += ["tests", "ifUnsure", "amends", "silence"].flatMap(comments.section)
        return (lines + comments.above(key: "from") + schemaLines).map { $0 + "\n" }.joined()
    }

    private var schemaLines: [String] {
        func block(_ heading: String, _ schema: Schema, over base: Schema? = nil, indent: String = "  ") -> [String] {
            [heading] + RecordedSchema.lines(of: schema, over: base).map { indent + $0 }
        }
        var lines: [String] =
            block("from: |  # The schema before. Do not edit it.", migration.from)
            + block(
                "to: |  # The schema after, with a bare name for what stays as it was. Do not edit it.", migration.to,
                over: migration.from)
        guard isMend, let replaced else { return lines }
        lines.append("mended:  # The schemas that it had before it was put after another branch's. Do not edit them.")
        for (from, to) in replaced.originals + [(replaced.from, replaced.to)] {
            lines += block("  - from: |", from, indent: "      ") + block("    to: |", to, over: from, indent: "      ")
        }
        return lines
    }

    private static func note(_ text: String) -> String { "  " + YAMLText.comment(text).joined(separator: " ") }

    /// SQL of several lines stays a block.
    private static func sql(_ lead: String, _ text: String) -> [String] {
        let lines: [String] = text.split(separator: "\n", omittingEmptySubsequences: false).map(String.init)
        let body: [String] = lines.last == "" ? lines.dropLast() : lines
        let isBlock: Bool =
            lines.count > 1 && body.first?.first?.isWhitespace == false && body.last != ""
            && body.allSatisfy { line in line.isEmpty || YAMLText.comment(line) == ["# " + line] }
        guard isBlock else { return ["\(lead) \(YAMLText.lineScalar(text))"] }
        return ["\(lead) \(body.count == lines.count ? "|-" : "|")"] + indented(body)
    }

    private static func indented(_ lines: some Sequence<String>) -> [String] {
        lines.map { $0.isEmpty ? "" : "  " + $0 }
    }
}
