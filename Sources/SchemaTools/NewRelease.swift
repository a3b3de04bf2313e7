import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaWriting

/// A release's record that is about to be written.
package struct NewRelease {
    private let schema: Schema
    private let follows: [String]
    private let migrations: [(name: String, digest: String?)]
    private let postgres: [String: [String]]

    /// For the present schema, which must have passed the gate. One that has `shipped` already has passed none, so it
    /// follows no other, and stays among the latest until the next release.
    package init(of gate: Gate, shipped: Revision? = nil) throws {
        let present: [(name: String, digest: String?)] = gate.history.migrations.flatMap { migration in
            migration.names.map { ($0, migration.retired.isEmpty ? migration.effectDigest : nil) }
        }
        var ported: [String: [String]] = [:]
        guard let shipped else {
            for migration in gate.history.migrations { ported[migration.name] = migration.postgresDigests }
            postgres = ported.filter { !$0.value.isEmpty }
            (schema, follows, migrations) = (gate.history.schema, gate.folder.latestReleases.map(\.name), present)
            return
        }
        let applied: [Revision.AppliedMigration] =
            shipped.migrations ?? shipped.applied(in: gate.history).map { Revision.AppliedMigration($0) }
        for migration in applied { ported[migration.name] = try migration.knownPostgresDigests() }
        (schema, follows, postgres) = (shipped.schema, [], ported.filter { !$0.value.isEmpty })
        migrations = try applied.map { migration in
            (migration.name, try migration.knownDigest() ?? present.first { $0.name == migration.name }?.digest)
        }
    }

    package var text: String {
        ReleaseRecord.text(of: schema, follows: follows, migrations: migrations, postgres: postgres)
    }

    package func isSame(as record: ReleaseRecord) -> Bool {
        record.schema.json(.recorded) == schema.json(.recorded)
            && record.migrations.elementsEqual(migrations) {
                $0.name == $1.name && ($0.digest == $1.digest || $1.digest == nil)
                    && ($1.digest == nil || Set(record.postgres[$0.name] ?? []).isSubset(of: postgres[$0.name] ?? []))
            }
    }
}
