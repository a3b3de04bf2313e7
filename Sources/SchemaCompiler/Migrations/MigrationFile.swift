import SchemaIR

extension Rule {
    package static let migrationInvalid: Rule = Rule("migration-invalid")
    package static let migrationUndecided: Rule = Rule("migration-undecided")
    package static let migrationDecision: Rule = Rule("migration-decision")
    package static let migrationSQL: Rule = Rule("migration-sql")
    package static let migrationFork: Rule = Rule("migration-fork")
    package static let migrationMissing: Rule = Rule("migration-missing")
    package static let destructiveChange: Rule = Rule("destructive-change")
    package static let historyRewritten: Rule = Rule("history-rewritten")
}

/// A `0001-NAME.migration.yaml` file.
package struct MigrationFile: Sendable {
    /// One thing that the author wrote under `repair`, `set` or `allow`.
    package struct Decision: Sendable {
        /// The property, for a `set`.
        package var key: String = ""
        package var text: String
        package var position: SourcePosition

        /// Whether `migration add` left it for the author, who has not got to it.
        var isOpen: Bool { text == MigrationFile.openMark || text.hasPrefix(MigrationFile.openMark + " ") }
    }

    static let openMark: String = "TODO"
    private static let keys: [String] = ["after", "changes", "repair", "set", "allow", "ifUnsure", "from", "to"]

    package let source: SourceFile
    package let number: Int
    package let name: String
    /// The name of the migration before this one.
    package let after: String?
    let afterPosition: SourcePosition
    package let from: Schema
    package let to: Schema
    package let repairs: [Decision]
    package var values: [Decision]
    package let allowed: [Decision]
    private let ifUnsure: Migration.Presumption?

    package var migration: Migration {
        Migration(
            name: name, from: from, to: to, allowed: allowed.filter { !$0.isOpen }.map(\.text),
            values: Dictionary(values.filter { !$0.isOpen }.map { ($0.key, $0.text) }) { first, _ in first },
            repairs: repairs.map(\.text), ifUnsure: ifUnsure)
    }

    /// Whether the text can name a migration: letters, digits, `-` and `_`, and a letter or digit first.
    package static func isName(_ text: String) -> Bool {
        text.utf8.count <= 100 && text.first.map { $0 != "-" && $0 != "_" } == true
            && text.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "-" || $0 == "_") }
    }

    package static func isMigrationFile(_ path: String) -> Bool {
        path.hasSuffix(".migration.yaml") || path.hasSuffix(".migration.yml")
    }

    /// The number and the name in a file's name.
    package static func identity(ofFileAt path: String) -> (number: Int, name: String)? {
        let stem: Substring = (path.split(separator: "/").last ?? "").dropLast(path.hasSuffix(".yml") ? 14 : 15)
        let digits: Substring = stem.prefix { $0.isASCII && $0.isNumber }
        let name: String = String(stem.dropFirst(digits.count + 1))
        guard digits.count <= 9, let number = Int(digits), stem.dropFirst(digits.count).first == "-", isName(name)
        else { return nil }
        return (number, name)
    }

    /// Reads a file, or reports why it cannot.
    init?(_ source: SourceFile, log: DiagnosticLog) {
        let errors: Int = log.errorCount
        guard let identity = MigrationFile.identity(ofFileAt: source.path) else {
            log.report(
                .migrationInvalid, "a migration's file name must be a number, a '-' and a name", at: source.start,
                fix: "rename the file, as in '0001-split-name.migration.yaml', or remove it if it is a stray copy")
            return nil
        }
        guard let root = YAMLNode.parse(source, log: log) else { return nil }
        let file: YAMLMapping = YAMLMapping(root, for: "a migration", keys: MigrationFile.keys, log: log)
        self.source = source
        (number, name) = identity
        after = file["after"]?.isNull == false ? file.text("after") : nil
        afterPosition = file["after"]?.position ?? source.start
        repairs = file.scalars("repair").map { Decision(text: $0.text, position: $0.position) }
        allowed = file.scalars("allow").map { Decision(text: $0.text, position: $0.position) }
        ifUnsure = file.choice("ifUnsure")
        values = file.members("set").compactMap { entry in
            entry.value.text(for: "the expression for '\(entry.name)'", log: log)
                .map { Decision(key: entry.name, text: $0, position: entry.position) }
        }
        var key: String = "from"
        do {
            let before: JSON = try JSON(parsing: file[key]?.text ?? "")
            from = try Schema(json: before)
            key = "to"
            to = try Schema(json: RecordedSchema.expand(JSON(parsing: file[key]?.text ?? ""), over: before))
        } catch {
            guard file[key] != nil || !file.hasStrayContent else { return nil }
            log.report(
                .migrationInvalid,
                "the schema recorded under '\(key)' is \(file[key] == nil ? "missing" : "damaged: \(error)")",
                at: file[key]?.position ?? source.start,
                fix: "restore it from version control; only 'schemagen migration add' should write it")
            return nil
        }
        if log.errorCount > errors { return nil }
    }
}
