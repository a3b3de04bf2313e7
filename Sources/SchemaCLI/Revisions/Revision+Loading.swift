import Foundation
import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

extension Revision {
    static let help: String = """
        OLD is a schema file or folder, a store, a release's record, or git:REF[:PATH]. PATH is the schema's own
        by default, and REF... is the commit at which this branch left REF.
        """

    /// All the schemas at a path on the disk. `current` are the schemas that they are compared with.
    static func load(at path: String, beside current: [SourceMap] = []) throws -> [Revision] {
        if isStore(path) { return [try Revision(storeAt: Connection(path: path, mode: .readOnly))] }
        if ReleaseRecord.isReleaseFile(path) { return [try release(at: path)] }
        return try load(filesAt: [path], beside: current)
    }

    static func load(filesAt paths: [String], beside current: [SourceMap] = []) throws -> [Revision] {
        let compilation: Compilation = try Compilation.load(ignoringMigrations: paths)
        return try compilation.schemas.map { schema in
            var revision = Revision(paths[0], schema: schema, map: compilation.sourceMaps[schema.name])
            func places(of map: SourceMap?) -> (files: Set<String>, folders: Set<String>) {
                let files: [String] = map?.files.map(\.path) ?? []
                return (
                    Set(files.map(SchemaFiles.resolved)),
                    Set(MigrationFolder.paths(for: schema.name, besideFiles: files).map(SchemaFiles.resolved))
                )
            }
            let own: (files: Set<String>, folders: Set<String>) = places(of: revision.map)
            // The migrations beside an old copy of a schema are not its own if the current schema lies there too.
            let isCopy: Bool = current.map(places).contains {
                $0.files != own.files && !$0.folders.isDisjoint(with: own.folders)
            }
            let folders: [String] = MigrationFolder.paths(
                for: schema.name, besideFiles: revision.map?.files.map(\.path) ?? []
            )
            .filter(SchemaFiles.isFolder)
            if !isCopy, !folders.isEmpty {
                revision.migrations = try AppliedMigration.all(
                    in: MigrationFolder.sources(in: folders).map { source in (source.path, { source }) })
            }
            return revision
        }
    }

    /// The schemas that some files of a git revision hold.
    static func load(_ files: [RevisionFile], from git: Git) throws -> [Revision] {
        var seen: Set<String> = []
        let distinct: [RevisionFile] = files.filter { seen.insert($0.entry.location).inserted }
        let compilation: Compilation = try Compilation.load(files: distinct.map(\.source))
        return try compilation.schemas.map { schema in
            let map: SourceMap? = compilation.sourceMaps[schema.name]
            let own: [RevisionFile] = distinct.filter { file in map?.files.contains { $0 === file.source } == true }
            let roots: [String] = Set(own.map(\.root)).sorted()
            let entries: [Git.Entry] = try MigrationFolder.paths(for: schema.name, besideFiles: own.map(\.entry.path))
                .flatMap { try git.entries(at: $0) }
            var revision = Revision(
                roots.count == 1 ? git.argument(for: roots[0]) : GitArgument.prefix + git.revision, schema: schema,
                map: map,
                migrations: try AppliedMigration.all(
                    in: entries.map { entry in (entry.path, { try git.source(of: entry) }) }))
            guard !distinct.contains(where: \.entry.isIndirect) else { return revision }
            let isOnly: Bool = compilation.schemas.count == 1
            revision.ancestors = { try ancestors(of: schema, at: roots, in: git, isOnly: isOnly) }
            return revision
        }
    }

    private static func ancestors(of schema: Schema, at roots: [String], in git: Git, isOnly: Bool) throws
        -> [Revision]?
    {
        var commits: [String] = []
        for root in roots {
            guard let changing = try git.commits(changing: root) else { return nil }
            commits += changing
        }
        var seen: Set<String> = []
        return try commits.filter { seen.insert($0).inserted }.compactMap {
            try earlier(schema, at: roots, in: $0, isOnly: isOnly)
        }
    }

    /// A schema as a commit had it. One that was missing or had errors there had no stores.
    private static func earlier(_ schema: Schema, at roots: [String], in commit: String, isOnly: Bool) throws
        -> Revision?
    {
        let git = Git(revision: commit)
        do {
            var revision: Revision? = try load(roots.flatMap { try RevisionFile.all(at: $0, in: git) }, from: git)
                .counterpart(of: schema, isOnly: isOnly)
            revision?.label = "commit \(commit.prefix(10))"
            return revision
        } catch is CompilationFailure {
            return nil
        }
    }

    private static func release(at path: String) throws -> Revision {
        let log = DiagnosticLog()
        guard let record = ReleaseRecord(try SourceFile(contentsOf: path), log: log) else {
            throw CompilationFailure(log.diagnostics)
        }
        return Revision(record)
    }

    static func isStore(_ path: String) -> Bool {
        (try? Data(contentsOf: URL(fileURLWithPath: path), options: .alwaysMapped))?.starts(
            with: "SQLite format 3\0".utf8) == true
    }

    init(storeAt connection: Connection) throws {
        let metadata = StoreMetadata(connection)
        self = try connection.reading {
            guard try metadata.exists() else {
                throw FileError("\(connection.path) is a SQLite database, but not a schemagen store")
            }
            // Its schema would otherwise be called damaged, or be shown without the keys that this release does not know.
            if let format = try metadata.value(.format).integer, format > Schema.latestFormat {
                throw Refusal("\(connection.path) has store format \(format), which needs a newer release of schemagen")
            }
            return Revision(
                connection.path, schema: try metadata.schema(),
                migrations: try metadata.migrations().map { AppliedMigration($0) })
        }
    }
}

extension [Revision] {
    /// The earlier form of a schema: the one of its name, or the only one if it is itself the only one.
    func counterpart(of schema: Schema, isOnly: Bool) -> Revision? {
        first { $0.schema.name == schema.name } ?? (isOnly && count == 1 ? first : nil)
    }
}
