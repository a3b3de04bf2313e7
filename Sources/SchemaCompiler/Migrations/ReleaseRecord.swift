import SchemaIR

/// A `NAME.release.yaml` file: the schema and the migrations that a release shipped with.
package struct ReleaseRecord: Sendable {
    private static let suffix: String = ".release.yaml"

    package let source: SourceFile
    package let name: String
    /// The releases that were the latest when this one was recorded. It passed the gate against each of them.
    package let follows: [String]
    /// Oldest first, each with the digest of what it does. A retired one has none.
    package let migrations: [(name: String, digest: String?)]
    /// The digests of the SQL for PostgreSQL, under the name of each migration that had any.
    package let postgres: [String: [String]]
    package let schema: Schema

    package static func isReleaseFile(_ path: String) -> Bool { path.hasSuffix(suffix) }
    package static func fileName(of name: String) -> String { name + suffix }

    /// Whether the text can name a release: as for a migration, but with `.` and `+` too.
    package static func isName(_ text: String) -> Bool {
        MigrationFile.isName(String(text.map { $0 == "." || $0 == "+" ? "-" : $0 }))
    }

    /// Reads a file, or reports why it cannot.
    package init?(_ source: SourceFile, reader: RecordedSchemaReader = RecordedSchemaReader(), log: DiagnosticLog) {
        let errors: Int = log.errorCount
        guard let root = YAMLNode.parse(source, log: log) else { return nil }
        let file = YAMLMapping(root, for: "a release", keys: ["follows", "migrations", "postgres", "schema"], log: log)
        self.source = source
        name = String((source.path.split(separator: "/").last ?? "").dropLast(ReleaseRecord.suffix.count))
        follows = file.scalars("follows").map(\.text)
        migrations = file.members("migrations").map {
            ($0.name, $0.value.isNull ? nil : $0.value.text(for: "a digest", log: log))
        }
        postgres = Dictionary(
            file.members("postgres").map {
                ($0.name, $0.value.items.compactMap { $0.text(for: "a digest", log: log) })
            },
            uniquingKeysWith: +)
        let step: (from: Schema, to: Schema)? = reader.step(
            in: file, keys: ("schema", "schema"), at: source.start, rule: .releaseInvalid, log: log)
        guard let step, log.errorCount == errors else { return nil }
        schema = step.to
    }
}
