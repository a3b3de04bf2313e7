import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

/// The changes between two revisions of some schemas, in each form that `diff` prints.
struct DiffReport {
    enum Format: String, CaseIterable { case text, json, markdown, sql }

    struct Entry {
        let schema: String
        let change: SchemaChange
        let position: SourcePosition?
        /// The migration that decides a destructive change.
        var migration: String?
        /// What a migration that is added or edited runs.
        var sql: [String] = []
        /// What keeps the old release from a store that has had the change.
        var sharingObstacle: SharingObstacle? = .kindOfChange
    }

    private(set) var entries: [Entry] = []
    /// The schemas that have a `version`. Only those can be shared, so the text says nothing of sharing for the others.
    private var versioned: Set<String> = []
    private var routes: [(SchemaHistory, Revision)] = []

    /// `files` are the new schema's migrations, oldest first, where they are at hand.
    mutating func add(from old: Revision, to new: Revision, files: [MigrationFile]?) throws {
        let history = SchemaHistory(new.schema, migrations: files?.map(\.migration) ?? [])
        routes.append((history, old))
        if new.schema.version != nil { versioned.insert(new.schema.name) }
        let steps: [MigrationStep] =
            history.migrations.isEmpty ? [] : history.route(from: old.schema, applied: Set(old.applied(in: history)))
        let direct = MigrationStep(from: old.schema, to: new.schema.recallingRenames(along: steps))
        var deciders: [String: String] = [:]
        for step in steps {
            let open: [SchemaChange] = step.uncovered
            for change in step.diff.changes where change.risk == .destructive && !open.contains(change) {
                deciders[change.id] = step.migration?.name
            }
        }
        let conditions: [Condition] = steps.conditions
        for condition in conditions where condition.decision != nil {
            deciders[condition.change.id] = deciders[condition.change.id] ?? condition.home?.migration
        }
        var changes: [SchemaChange] = direct.assessedChanges
        // A key that is new holds no duplicates, unless a `set` fills it.
        for (offset, change) in changes.enumerated()
        where change.kind == .uniqueAdded && conditions.contains(where: { $0.change.id == change.id }) {
            changes[offset].risk = .conditional
        }
        changes += direct.diff.widerCascades + direct.diff.formatChanges + direct.diff.storeChanges
        if old.map != nil, new.map != nil { changes += direct.diff.initializerChanges + direct.diff.mixinChanges }
        entries += changes.map { change in
            let source: SourceMap? = change.kind.isRemoval ? old.map ?? new.map : new.map
            return Entry(
                schema: new.schema.name, change: change, position: source?.position(of: change.subject),
                migration: deciders[change.id], sharingObstacle: direct.diff.sharingObstacle(to: change))
        }
        entries += HiddenLoss.all(along: steps, unlike: direct.diff).map {
            Entry(
                schema: new.schema.name, change: $0.change, position: new.map?.position(of: $0.successor),
                migration: $0.migration)
        }
        entries +=
            try files.map { try MigrationChange.all(from: old, to: $0, in: history) }?.map {
                Entry(
                    schema: new.schema.name, change: $0.change, position: $0.position, sql: $0.sql,
                    sharingObstacle: $0.canBeShared ? nil : .kindOfChange)
            } ?? []
    }

    func render(as format: Format) -> String {
        switch format {
        case .text: lines(entries.flatMap(text) + [summary])
        case .json: JSON(["formatVersion": .integer(1), "changes": .array(entries.map(json))]).prettyText + "\n"
        case .markdown: markdown
        case .sql: sql
        }
    }

    private func lines(_ lines: [String]) -> String { lines.map { $0 + "\n" }.joined() }

    private var summary: String {
        if entries.isEmpty { return "No changes." }
        let counts: [String] = Risk.allCases.map { risk in
            "\(entries.count { $0.change.risk == risk }) \(risk.rawValue)"
        }
        return "\(counted(entries.count, "change")): \(counts.joined(separator: ", ")); "
            + "\(entries.count(where: \.change.breaksSource)) source-breaking."
    }

    private func remark(_ entry: Entry) -> String? {
        entry.migration.map { "decided by the migration '\($0)'" } ?? entry.change.suggestion
    }

    private func sharing(_ entry: Entry) -> (verdict: String, reason: String?)? {
        guard versioned.contains(entry.schema) else { return nil }
        return (entry.sharingObstacle == nil ? "can be shared" : "cannot be shared", entry.sharingObstacle?.reason)
    }

    private func text(_ entry: Entry) -> [String] {
        let verdict: String = [
            entry.change.risk.rawValue, entry.change.breaksSource ? "breaks source" : nil, sharing(entry)?.verdict,
        ]
        .compactMap { $0 }.joined(separator: ", ")
        let remarks: [String] = [remark(entry), sharing(entry)?.reason].compactMap { $0 }
        let line: String =
            (entry.position.map { "\($0): " } ?? "") + "\(verdict): \(entry.change.summary) [\(entry.change.id)]"
        return [line.printable] + (remarks + entry.sql).map { "    " + $0.printable }
    }

    private func json(_ entry: Entry) -> JSON {
        let change: SchemaChange = entry.change
        let fields: JSON = JSON([
            "id": .string(change.id), "schema": .string(entry.schema), "kind": .string(change.kind.rawValue),
            "risk": .string(change.risk.rawValue), "breaksSource": .bool(change.breaksSource),
            "canBeShared": .bool(entry.sharingObstacle == nil), "summary": .string(change.summary),
            "suggestion": change.suggestion.map(JSON.string),
            "migration": entry.migration.map(JSON.string), "sql": entry.sql.isEmpty ? nil : .strings(entry.sql),
        ])
        return .object((fields.members ?? []) + (entry.position?.jsonMembers ?? []))
    }

    /// The riskiest changes come first, since those are what a reviewer has to read.
    private var markdown: String {
        if entries.isEmpty { return lines([summary]) }
        let rows: [String] = Risk.allCases.reversed().flatMap { risk in entries.filter { $0.change.risk == risk } }.map
        { entry in
            let change: SchemaChange = entry.change
            let cells: [String] = [
                change.risk == .destructive ? "**destructive**" : change.risk.rawValue,
                change.breaksSource ? "yes" : "no",
                escaped(
                    [change.summary, remark(entry), sharing(entry)?.verdict].compactMap { $0 }.joined(separator: "; ")),
                escaped(change.id),
                escaped(entry.position.map { "\($0.file.path):\($0.line)" } ?? ""),
            ]
            return "| " + cells.joined(separator: " | ") + " |"
        }
        // No text can end an indented block, as it could a fenced one.
        let blocks: [String] = entries.filter { !$0.sql.isEmpty }.flatMap {
            ["", "The migration \(escaped($0.change.subject.name)) runs:", ""] + $0.sql.map { "    " + $0.printable }
        }
        return lines(
            [summary, "", "| Risk | Breaks source | Change | Id | Where |", "|---|---|---|---|---|"] + rows + blocks)
    }

    /// GitHub makes a link of a URL or an email address even where its marks are escaped, since it looks for them in the
    /// finished text. An empty comment parts that text in two.
    private func escaped(_ text: String) -> String {
        let marked: String = text.printable.unicodeScalars
            .map { "\\`*_[]<>|~&$@#".unicodeScalars.contains($0) ? "\\\($0)" : String($0) }.joined()
        return marked.replacing(/(?i)(?=:\/\/)|www(?=\.)|@/.matchingSemantics(.unicodeScalar)) { $0.output + "<!---->" }
    }

    private var sql: String {
        let steps: [MigrationStep] = routes.flatMap { $0.route(from: $1.schema, applied: Set($1.applied(in: $0))) }
        if steps.isEmpty { return "-- No changes.\n" }
        let parts: [String] = steps.map { step in
            lines(
                ["-- " + (step.migration.map { "Migration \($0.name)" } ?? "Automatic")]
                    + step.uncovered.map { "-- Refused unless allowed: \($0.id.printable)" })
                + MigrationPlan(step).script.printableLines
        }
        return "-- For reading. 'schemagen migrate' runs this in one transaction with foreign keys off, defines the\n"
            + "-- schemagen_ functions, and records the new schema in the store.\n\n" + parts.joined(separator: "\n")
    }
}
