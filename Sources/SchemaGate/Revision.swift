import SchemaCompiler
import SchemaIR
import SchemaSQL

/// A schema as it stands in a file, a folder, a store, a git revision or a release's record.
package struct Revision {
    /// A migration that the revision has.
    package struct AppliedMigration {
        package let name: String
        /// Its file, where that is at hand. It is read only when asked for.
        package var source: (() throws -> SourceFile)?
        /// For the last retired one, the file that lists them all.
        package var record: (() throws -> SourceFile)?
        /// The digest of what it does, where that is on record instead.
        package var digest: String?
        /// The digests of its SQL for PostgreSQL, where those are on record.
        var postgresDigests: [String] = []

        package init(_ name: String, source: (() throws -> SourceFile)? = nil, digest: String? = nil) {
            (self.name, self.source, self.digest) = (name, source, digest)
        }
    }

    /// What messages call it.
    package var label: String
    /// What a command takes to mean it.
    package var argument: String
    package let schema: Schema
    /// Missing for a store or a record.
    package var map: SourceMap?
    /// The migrations that a store of this schema has had, where that is on record.
    package var migrations: [AppliedMigration]?
    /// Every schema that came before it, or nil where that cannot be known.
    package var ancestors: () throws -> [Revision]? = { nil }

    package init(_ argument: String, schema: Schema, map: SourceMap? = nil, migrations: [AppliedMigration]? = nil) {
        (label, self.argument, self.schema, self.map, self.migrations) = (argument, argument, schema, map, migrations)
    }

    package init(_ release: ReleaseRecord) {
        self.init(
            release.source.path, schema: release.schema,
            migrations: release.migrations.map { name, digest in
                var migration = AppliedMigration(name, digest: digest)
                migration.postgresDigests = release.postgres[name] ?? []
                return migration
            })
        label = "release \(release.name)"
    }

    package func applied(in history: SchemaHistory) -> [String] {
        migrations?.map(\.name) ?? history.inferApplied(to: schema)
    }

    /// Whether a store of one needs no change to be a store of the other.
    package func hasSameStores(as other: Revision, in history: SchemaHistory) -> Bool {
        Set(applied(in: history)) == Set(other.applied(in: history)) && schema.fingerprint == other.schema.fingerprint
    }
}

extension Revision.AppliedMigration {
    /// The migrations that some files stand for. Only a record of retired ones has to be read to tell.
    package static func all(in files: [(path: String, source: () throws -> SourceFile)]) throws -> [Revision
        .AppliedMigration]
    {
        var migrations: [Revision.AppliedMigration] = []
        for (path, source) in files.sorted(by: { $0.path < $1.path }) where MigrationFile.isMigrationFile(path) {
            guard let name = MigrationFile.identity(ofFileAt: path)?.name else { continue }
            if MigrationFile.isRetiredRecord(path) {
                migrations += (MigrationFile(try source(), log: DiagnosticLog())?.names ?? [name]).map {
                    Revision.AppliedMigration($0)
                }
                migrations[migrations.count - 1].record = source
            } else {
                migrations.append(Revision.AppliedMigration(name, source: source))
            }
        }
        return migrations
    }

    /// The digest of what it did in that revision, unless only its name is known.
    package func knownDigest() throws -> String? {
        try digest ?? source.flatMap { MigrationFile(try $0(), log: DiagnosticLog())?.migration.effectDigest }
    }

    /// The digests of the SQL for PostgreSQL that it had in that revision.
    package func knownPostgresDigests() throws -> [String] {
        try source.flatMap { MigrationFile(try $0(), log: DiagnosticLog())?.migration.postgresDigests }
            ?? postgresDigests
    }

    /// The form of a present file that does what this step did. It differs where a fork was mended, or `ifUnsure` added.
    /// If no form does, the file has been edited, and this gives the step's digest. It also gives a digest if SQL for PostgreSQL
    /// has been changed or removed. Adding some is no edit, since no store can have run the statement there without it.
    package func compare(with file: MigrationFile, texts: RecordedTexts = RecordedTexts()) throws -> (
        form: Migration?, editedFrom: String?
    ) {
        if file.isRetired { return (file.migration, nil) }
        if let source, try source().bytes == file.source.bytes { return (file.migration, nil) }
        guard let digest = try knownDigest() else { return (nil, nil) }
        let ported: [String] = try knownPostgresDigests()
        let edited: String? =
            Set(ported).isSubset(of: file.migration.postgresDigests) ? nil : shortDigest(of: digest + ported.joined())
        for (from, to) in [(file.from, file.to)] + file.originals {
            var form: Migration = file.migration
            (form.from, form.to) = (from, to)
            if form.effectDigest(texts) == digest { return (form, edited) }
            form.ifUnsure = nil
            if form.effectDigest(texts) == digest { return (form, edited) }
        }
        return (nil, digest)
    }
}

extension Migration {
    /// A digest of what it does to a store. Comments, spacing and the case of SQL's words make no difference, and nor do
    /// `allow` and `assume`, which only let it run. Records of releases hold it, so it must never change.
    package var effectDigest: String { effectDigest(RecordedTexts()) }

    fileprivate func effectDigest(_ texts: RecordedTexts) -> String {
        let parts: [JSON] = [
            .integer(format), .array(repairs.map(plain)),
            .object(values.sorted { $0.key < $1.key }.map { JSON.Member($0.key, plain($0.value)) }),
            .strings(cascades.sorted()), .string(ifUnsure?.rawValue ?? ""),
        ]
        let text: String = "\(JSON.array(parts).text.dropLast()),\(texts.text(of: from)),\(texts.text(of: to))]"
        return shortDigest(of: text)
    }

    /// A digest for each statement that has SQL for PostgreSQL, of its place and that SQL. They stand apart from `effectDigest`,
    /// so that a released migration can gain some. Records of releases hold them, so they must never change.
    package var postgresDigests: [String] {
        let places: [(name: String, statement: Statement)] =
            repairs.enumerated().map { (String($0), .repair($1)) } + values.keys.sorted().map { ($0, .set(key: $0)) }
        return places.compactMap { name, statement in
            guard let sql = postgresSQL(for: statement) else { return nil }
            // SQLite's tokens do not show where a text in dollar quotes, or one with escapes, ends.
            let isOpaque: Bool = sql.utf8.contains { "$\\".utf8.contains($0) }
            return shortDigest(of: JSON.array([.string(name), isOpaque ? .string(sql) : plain(sql)]).text)
        }
    }

    private func plain(_ sql: String) -> JSON {
        let words: [String] = SQLToken.all(in: sql).map {
            "'\"`[".utf8.contains($0.text.utf8.first ?? 0) ? $0.text : $0.text.lowercased()
        }
        return .strings(words.last == ";" ? words.dropLast() : words)
    }
}

private func shortDigest(of text: String) -> String { String(digest(of: text).suffix(12)) }
