import SchemaIR

extension Rule {
    package static let migrationInvalid: Rule = Rule("migration-invalid")
    package static let migrationUndecided: Rule = Rule("migration-undecided")
    package static let migrationDecision: Rule = Rule("migration-decision")
    package static let migrationSQL: Rule = Rule("migration-sql")
    package static let migrationFork: Rule = Rule("migration-fork")
    package static let migrationMissing: Rule = Rule("migration-missing")
    package static let migrationEdited: Rule = Rule("migration-edited")
    package static let migrationStale: Rule = Rule("migration-stale")
    package static let migrationOrder: Rule = Rule("migration-order")
    package static let migrationFails: Rule = Rule("migration-fails")
    package static let migrationTest: Rule = Rule("migration-test")
    package static let newerSQL: Rule = Rule("newer-sql")
    package static let destructiveChange: Rule = Rule("destructive-change")
    package static let conditionalChange: Rule = Rule("conditional-change")
    package static let historyForgotten: Rule = Rule("history-forgotten")
    package static let historyRewritten: Rule = Rule("history-rewritten")
    package static let unsharedChange: Rule = Rule("unshared-change")
    package static let releaseInvalid: Rule = Rule("release-invalid")
}

/// A `0001-NAME.migration.yaml` file, or the `0001-NAME.retired.yaml` that stands for the migrations up to that one.
package struct MigrationFile: Sendable {
    /// One thing that the author wrote under `repair`, `set`, `allow`, `assume` or `cascade`.
    package struct Decision: Sendable {
        /// The property, for a `set` or a `cascade`.
        package var key: String = ""
        package var text: String
        package var position: SourcePosition
        /// Where the key `sqlite` is, if the SQL is given for each store.
        package var sqlitePosition: SourcePosition?
        /// What stands under the key `postgres`.
        package var postgres: (text: String, position: SourcePosition)?

        /// Whether `migration add` left it for the author, who has not got to it.
        package var isOpen: Bool { Decision.isMark(text) }
        /// The SQL for PostgreSQL, unless there is none or it is still left for the author.
        package var postgresSQL: String? { postgres.flatMap { Decision.isMark($0.text) ? nil : $0.text } }
        /// An id, without the mark.
        var id: String { isOpen ? String(text.dropFirst(MigrationFile.openMark.count + 1)) : text }

        private static func isMark(_ text: String) -> Bool {
            text == MigrationFile.openMark || text.hasPrefix(MigrationFile.openMark + " ")
        }
    }

    /// What becomes of the objects that a removed entity owns.
    enum Fate: String, CaseIterable { case delete, keep }

    package static let openMark: String = "TODO"
    package static let keys: [String] = [
        "after", "format", "changes", "repair", "set", "allow", "assume", "cascade", "tests", "ifUnsure", "amends",
        "silence", "from", "to", "mended",
    ]
    private static let suffixes: [String] = [".migration.yaml", ".migration.yml", ".retired.yaml"]

    package let source: SourceFile
    package let number: Int
    package let name: String
    /// The name of the migration before this one.
    package let after: String?
    package let from: Schema
    package let to: Schema
    package let repairs: [Decision]
    package var values: [Decision]
    package let allowed: [Decision]
    package let assumed: [Decision]
    package let cascades: [Decision]
    package let tests: [MigrationTest]
    /// The digests of the released forms that the author has knowingly departed from.
    package let amended: [String]
    package let allowsNewerSQL: Bool
    /// The schemas that it was recorded with before each fork was mended, oldest first.
    package let originals: [(from: Schema, to: Schema)]
    /// Where each key is written, in order.
    package let sections: [(key: String, position: SourcePosition)]
    private let format: Int
    private let retired: [String]
    private let ifUnsure: Migration.UnsurePolicy?

    package var migration: Migration {
        var migration = Migration(
            name: name, from: from, to: to, allowed: allowed.filter { !$0.isOpen }.map(\.text),
            values: Dictionary(values.filter { !$0.isOpen }.map { ($0.key, $0.text) }) { first, _ in first },
            repairs: repairs.map(\.text), ifUnsure: ifUnsure)
        migration.format = format
        migration.retired = retired
        migration.assumed = assumed.filter { !$0.isOpen }.map(\.text)
        migration.cascades = cascades.filter { $0.text == Fate.delete.rawValue }.map(\.key)
        for value in values where !value.isOpen { migration.postgres.values[value.key] = value.postgresSQL }
        for repair in repairs { migration.postgres.repairs[repair.text] = repair.postgresSQL }
        return migration
    }

    /// The names under which a store records that it has had this.
    package var names: [String] { retired.isEmpty ? [name] : retired }
    package var isRetired: Bool { !retired.isEmpty }
    /// Whether a loss or a value is still marked for the author.
    package var isUndecided: Bool { (allowed + values).contains(where: \.isOpen) }

    /// Where a key is written, or else the start of the file.
    package func position(of key: String) -> SourcePosition {
        sections.first { $0.key == key }?.position ?? source.start
    }

    /// Whether `cascade` says what becomes of the objects.
    package func decides(_ ownership: Ownership) -> Bool { cascades.contains { $0.key == ownership.key && !$0.isOpen } }

    /// Whether the text can name a migration: letters, digits, `-` and `_`, and a letter or digit first.
    package static func isName(_ text: String) -> Bool {
        text.utf8.count <= 100 && text.first.map { $0 != "-" && $0 != "_" } == true
            && text.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "-" || $0 == "_") }
    }

    package static func isMigrationFile(_ path: String) -> Bool { suffixes.contains(where: path.hasSuffix) }

    package static func isRetiredRecord(_ path: String) -> Bool { path.hasSuffix(".retired.yaml") }

    /// The number and the name in a file's name.
    package static func identity(ofFileAt path: String) -> (number: Int, name: String)? {
        let stem: Substring = (path.split(separator: "/").last ?? "").dropLast(
            suffixes.first(where: path.hasSuffix)?.count ?? 0)
        let digits: Substring = stem.prefix { $0.isASCII && $0.isNumber }
        let name: String = String(stem.dropFirst(digits.count + 1))
        guard digits.count <= 9, let number = Int(digits), stem.dropFirst(digits.count).first == "-", isName(name)
        else { return nil }
        return (number, name)
    }

    /// The start of a file's name, such as `0001-split-name`.
    package static func stem(number: Int, name: String) -> String {
        "\(String(repeating: "0", count: max(0, 4 - String(number).count)))\(number)-\(name)"
    }

    /// Reads a file, or reports why it cannot.
    package init?(_ source: SourceFile, reader: RecordedSchemaReader = RecordedSchemaReader(), log: DiagnosticLog) {
        let errors: Int = log.errorCount
        guard let identity = MigrationFile.identity(ofFileAt: source.path) else {
            log.report(
                .migrationInvalid, "a migration's file name must be a number, a '-' and a name", at: source.start,
                fix: "rename the file, as in '0001-split-name.migration.yaml', or remove it if it is a stray copy")
            return nil
        }
        guard let root = YAMLNode.parse(source, log: log) else { return nil }
        let isRetired: Bool = MigrationFile.isRetiredRecord(source.path)
        let file = YAMLMapping(
            root, for: "a migration", keys: isRetired ? ["retired", "schema"] : MigrationFile.keys, log: log)
        func decisions(_ key: String) -> [Decision] {
            file.scalars(key).map { Decision(text: $0.text, position: $0.position) }
        }
        self.source = source
        (number, name) = identity
        sections = file.entries.map { ($0.name, $0.position) }
        after = file["after"]?.isNull == false ? file.text("after") : nil
        retired = isRetired ? file.scalars("retired").map(\.text).filter { $0 != identity.name } + [name] : []
        repairs = (file["repair"]?.items ?? []).compactMap {
            Decision(sql: $0, for: "an item of 'repair'", at: $0.position, log: log)
        }
        (allowed, assumed) = (decisions("allow"), decisions("assume"))
        ifUnsure = file.choice("ifUnsure")
        amended = file.scalars("amends").map(\.text)
        tests = file["tests"]?.items.compactMap { MigrationTest($0, log: log) } ?? []
        values = file.members("set").compactMap {
            Decision(sql: $0.value, key: $0.name, for: "the expression for '\($0.name)'", at: $0.position, log: log)
        }
        cascades = file.members("cascade").map { entry in
            let decision = Decision(key: entry.name, text: entry.value.text, position: entry.position)
            if !decision.isOpen { _ = entry.value.choice(for: "'\(entry.name)'", log: log) as Fate? }
            return decision
        }
        allowsNewerSQL = !file.scalars("silence").isEmpty
        for item in file.scalars("silence") where item.text != Rule.newerSQL.id {
            log.report(
                .invalidValue, "a migration cannot silence \(item.summary)", at: item.position,
                fix: "the only rule that it can silence is '\(Rule.newerSQL.id)'")
        }
        format = file.integer("format", atLeast: 1) ?? 1
        if format > Migration.currentFormat {
            log.report(
                .migrationInvalid, "this migration has format \(format), which a later schemagen wrote",
                at: file["format"]?.position ?? source.start, fix: "update schemagen")
        }
        let keys: (from: String, to: String) = isRetired ? ("schema", "schema") : ("from", "to")
        guard let step = reader.step(in: file, keys: keys, at: source.start, log: log) else { return nil }
        (from, to) = step
        originals = (file["mended"]?.items ?? []).compactMap { node in
            let original = YAMLMapping(node, for: "an item of 'mended'", keys: ["from", "to"], log: log)
            return reader.step(in: original, keys: keys, at: node.position, log: log)
        }
        if log.errorCount > errors { return nil }
    }
}
