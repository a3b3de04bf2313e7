import SchemaIR

/// A migration that is about to be written, with the decisions of the file that it replaces.
package struct MigrationDraft {
    package let name: String
    package let number: Int
    package let replaced: MigrationFile?
    private let after: String?
    /// Without the `allow` entries whose changes the schemas no longer have.
    package let migration: Migration
    package let leg: MigrationLeg

    init(name: String, number: Int, after: String?, from: Schema, to: Schema, replacing file: MigrationFile?) {
        var migration: Migration = file?.migration ?? Migration(name: name, from: from, to: to)
        (migration.from, migration.to) = (from, to)
        leg = MigrationLeg(from: from, to: to, migration: migration)
        let ids: Set<String> = Set(leg.diff.changes.filter { $0.risk == .destructive }.map(\.id))
        migration.allowed.removeAll { !ids.contains($0) }
        self.name = name
        self.number = number
        self.after = after
        self.migration = migration
        replaced = file
    }

    package var fileName: String {
        "\(String(repeating: "0", count: max(0, 4 - String(number).count)))\(number)-\(name).migration.yaml"
    }

    /// The attributes and to-ones that existing objects get no value for, or whose values do not fit their new type.
    private var openValues: [(key: String, change: SchemaChange)] {
        var seen: Set<String> = []
        let uncovered: [SchemaChange] = leg.uncovered
        return leg.diff.changes.flatMap { change -> [(key: String, change: SchemaChange)] in
            let isRetyped: Bool =
                change.subject.section == .entities && change.kind == .typeChanged && uncovered.contains(change)
            let keys: [String] =
                isRetyped ? [change.subject.description] : leg.unsetProperties(after: change).map(\.description)
            return keys.filter { seen.insert($0).inserted }.map { ($0, change) }
        }
    }

    private var openLosses: [SchemaChange] {
        let settable: [SchemaChange] = openValues.map(\.change).filter { $0.subject.section == .entities }
        return leg.uncovered.filter { !settable.contains($0) }
    }

    /// How many decisions are left to the author.
    package var openCount: Int { openValues.count + openLosses.count }

    package var text: String {
        let comments: AuthorComments = AuthorComments(of: replaced?.source)
        var lines: [String] = comments.above(key: "after") + ["after: \(after.map(YAMLText.scalar) ?? "null")", ""]
        func section(_ key: String, _ purpose: String, _ items: [String]) {
            lines +=
                comments.above(key: key) + ["\(key):  # \(purpose)"] + items.map { $0.isEmpty ? "" : "  " + $0 } + [""]
        }
        section(
            "changes", "For the reader only.",
            leg.diff.changes.map { "- \($0.risk.rawValue): \(YAMLText.lineScalar($0.summary))" })
        section(
            "repair", "SQL statements that run first, on the old tables.",
            (replaced?.repairs ?? []).flatMap { comments.above($0.position) + MigrationDraft.sql("-", $0.text) })
        section(
            "set", "Entity.property: an SQL expression over the old row.",
            (replaced?.values ?? []).filter { !$0.isOpen }
                .flatMap { comments.above($0.position) + MigrationDraft.sql(YAMLText.scalar($0.key) + ":", $0.text) }
                + openValues.map { key, change in
                    let other: String =
                        change.risk == .destructive && !change.needsValue ? "; or allow \(change.id)" : ""
                    return "\(YAMLText.scalar(key)): \(MigrationFile.openMark)"
                        + MigrationDraft.note(change.summary + other)
                })
        section(
            "allow", "The destructive changes that you accept.",
            (replaced?.allowed ?? []).filter { migration.allowed.contains($0.text) }
                .flatMap { comments.above($0.position) + ["- " + MigrationDraft.identifier($0.text)] }
                + openLosses.map { change in
                    "- " + MigrationDraft.identifier("\(MigrationFile.openMark) \(change.id)")
                        + (change.suggestion.map(MigrationDraft.note) ?? "")
                })
        if let choice = migration.ifUnsure { lines += comments.above(key: "ifUnsure") + ["ifUnsure: \(choice)", ""] }
        lines += comments.above(key: "from") + ["from: |  # The schema before. Do not edit it."]
        lines += RecordedSchema.lines(of: migration.from).map { "  " + $0 }
        lines += ["to: |  # The schema after, with a bare name for what stays as it was. Do not edit it."]
        lines += RecordedSchema.lines(of: migration.to, over: migration.from).map { "  " + $0 }
        return lines.map { $0 + "\n" }.joined()
    }

    private static func note(_ text: String) -> String { "  " + YAMLText.comment(text).joined(separator: " ") }

    private static func identifier(_ id: String) -> String {
        let rest: String = id.split(separator: ":", maxSplits: 1).joined(separator: "x")
        return YAMLText.scalar(rest) == rest && id.drop(while: { $0 != ":" }).dropFirst().first != " "
            ? id : YAMLText.quoted(id)
    }

    /// SQL of several lines stays a block.
    private static func sql(_ lead: String, _ text: String) -> [String] {
        let lines: [String] = text.split(separator: "\n", omittingEmptySubsequences: false).map(String.init)
        let body: [String] = lines.last == "" ? lines.dropLast() : lines
        let isBlock: Bool =
            lines.count > 1 && body.first?.first?.isWhitespace == false && body.last != ""
            && body.allSatisfy { line in line.isEmpty || YAMLText.comment(line) == ["# " + line] }
        guard isBlock else { return ["\(lead) \(YAMLText.lineScalar(text))"] }
        return ["\(lead) \(body.count == lines.count ? "|-" : "|")"] + body.map { $0.isEmpty ? "" : "  " + $0 }
    }
}

/// The comment lines that the author put above a key or a decision, which stay when the file is recorded again.
private struct AuthorComments {
    private let lines: [String]

    init(of file: SourceFile?) { lines = file?.lines() ?? [] }

    func above(_ position: SourcePosition) -> [String] { above(line: position.line - 1) }

    func above(key: String) -> [String] { lines.firstIndex { $0.hasPrefix(key + ":") }.map(above(line:)) ?? [] }

    private func above(line: Int) -> [String] {
        lines.prefix(line).map { String($0.drop(while: \.isWhitespace)) }.reversed()
            .prefix { $0.hasPrefix("#") || $0.isEmpty }.filter { !$0.isEmpty }.reversed()
    }
}
