import SchemaCompiler
import SchemaIR

extension ReleaseRecord {
    package static func text(
        of schema: Schema, follows: [String], migrations: [(name: String, digest: String?)],
        postgres: [String: [String]]
    )
        -> String
    {
        let ported: [String] = migrations.compactMap { name, _ in
            postgres[name].map { "  \(YAMLText.scalar(name)): \(YAMLText.list($0.map(YAMLText.quoted)))" }
        }
        let ending: [String] = (ported.isEmpty ? [] : ["postgres:"] + ported) + ["schema: |"]
        let lines: [String] =
            [
                "# What a release shipped with, written by 'schemagen release'. Do not edit it.",
                "follows: \(YAMLText.list(follows.map(YAMLText.scalar)))", "migrations:",
            ] + migrations.map { "  \(YAMLText.scalar($0.name)): \($0.digest.map(YAMLText.quoted) ?? "null")" }
            + ending + RecordedSchema.lines(of: schema).map { "  " + $0 }
        return lines.map { $0 + "\n" }.joined()
    }
}
