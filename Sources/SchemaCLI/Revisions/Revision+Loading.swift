import Foundation
import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

extension Revision {
    static let help: String = "OLD is a schema file or folder, a store, a release's record, or git:REF:PATH."

    /// All the schemas that an argument stands for. `current` are the schemas that they are compared with.
    static func load(_ argument: String, beside current: [SourceMap] = []) throws -> [Revision] {
        guard argument.hasPrefix("git:") else {
            if isStore(argument) { return [try Revision(storeAt: Connection(path: argument, mode: .readOnly))] }
            if ReleaseRecord.isReleaseFile(argument) { return [try release(at: argument)] }
            return try files(at: argument, beside: current)
        }
        let parts: [Substring] = argument.split(separator: ":", maxSplits: 2, omittingEmptySubsequences: false)
        guard parts.count == 3, !parts[1].isEmpty else {
            throw UsageError("write a git revision as git:REF:PATH, not \(argument.quotedForMessage)")
        }
        return try load(String(parts[2]), from: Git(revision: String(parts[1])))
    }

    private static func files(at path: String, beside current: [SourceMap]) throws -> [Revision] {
        let compilation: Compilation = try Compilation.load(ignoringMigrations: path)
        return try compilation.schemas.map { schema in
            var revision = Revision(path, schema: schema, map: compilation.sourceMaps[schema.name])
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

    static func load(_ path: String, from git: Git) throws -> [Revision] {
        let entries: [Git.Entry] = try git.entries(at: path).filter {
            $0.path == path || SchemaFiles.isSchemaFile($0.path)
        }
        guard !entries.isEmpty else { throw MissingSchema(revision: git.revision, path: path) }
        let prefix: String = "git:\(git.revision):"
        func source(of entry: Git.Entry) throws -> SourceFile {
            SourceFile(path: prefix + entry.path, bytes: try git.contents(of: entry), isOnDisk: false)
        }
        let compilation: Compilation = try Compilation.load(entries.map(source))
        return try compilation.schemas.map { schema in
            let map: SourceMap? = compilation.sourceMaps[schema.name]
            let paths: [String] = (map?.files ?? []).map { String($0.path.dropFirst(prefix.count)) }
            let files: [Git.Entry] = try MigrationFolder.paths(for: schema.name, besideFiles: paths).flatMap {
                try git.entries(at: $0)
            }
            var revision = Revision(
                prefix + path, schema: schema, map: map,
                migrations: try AppliedMigration.all(in: files.map { entry in (entry.path, { try source(of: entry) }) })
            )
            guard !entries.contains(where: \.isIndirect) else { return revision }
            revision.ancestors = {
                try git.commits(changing: path)?.compactMap {
                    try earlier(schema, at: path, in: $0, isOnly: compilation.schemas.count == 1)
                }
            }
            return revision
        }
    }

    /// A schema as a commit had it. One that was missing or had errors there had no stores.
    private static func earlier(_ schema: Schema, at path: String, in commit: String, isOnly: Bool) throws -> Revision?
    {
        do {
            var revision: Revision? = try load(path, from: Git(revision: commit)).counterpart(
                of: schema, isOnly: isOnly)
            revision?.label = "commit \(commit.prefix(10))"
            return revision
        } catch is CompilationFailure {
            return nil
        } catch is MissingSchema {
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
            return Revision(
                connection.path, schema: try metadata.schema(),
                migrations: try metadata.migrations().map { AppliedMigration($0) })
        }
    }
}

struct MissingSchema: Error, CustomStringConvertible {
    let revision: String
    let path: String

    var description: String { "the git revision \(revision) has no schema at \(path)" }
}

extension Compilation {
    /// Compiles SCHEMA alone, so that it can be read while its history needs mending.
    static func load(ignoringMigrations path: String) throws -> Compilation {
        try load(SchemaFiles.find(in: [path]).map(SourceFile.init(contentsOf:)))
    }

    fileprivate static func load(_ files: [SourceFile]) throws -> Compilation {
        let compilation: Compilation = Compiler.compile(files, target: \.path)
        guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
        return compilation
    }
}

extension [Revision] {
    /// The earlier form of a schema: the one of its name, or the only one if it is itself the only one.
    func counterpart(of schema: Schema, isOnly: Bool) -> Revision? {
        first { $0.schema.name == schema.name } ?? (isOnly && count == 1 ? first : nil)
    }

    /// The earlier form of the one schema that a command works on.
    func counterpart(of schema: Schema, in argument: String) throws(UsageError) -> Revision {
        guard let revision = counterpart(of: schema, isOnly: true) else {
            throw UsageError("\(argument) has no schema called \(schema.name)")
        }
        return revision
    }
}
