import SchemaIR

/// The revision that a schema is being checked against, so that findings can give commands that suit it.
package struct Baseline: Sendable {
    /// What a command takes to mean it.
    package let argument: String
    package let migrations: Set<String>

    package init(_ argument: String, migrations: Set<String>) {
        (self.argument, self.migrations) = (argument, migrations)
    }
}

/// The migrations and the recorded releases of one schema, which lie in `Migrations/<Schema>` beside one of its files.
package struct MigrationFolder: Sendable {
    /// Where a new file goes.
    package let path: String
    /// What to pass as `--schema`, for the commands that messages suggest.
    let schemaPath: String
    /// The folders that there are.
    private let present: [String]
    /// By number, and then by name.
    package private(set) var files: [MigrationFile] = []
    /// By name.
    package private(set) var releases: [ReleaseRecord] = []
    var baseline: Baseline?

    /// The releases that no other follows. There are several after branches that each had a release are merged.
    package var latestReleases: [ReleaseRecord] {
        let followed: Set<String> = Set(releases.flatMap(\.follows))
        let latest: [ReleaseRecord] = releases.filter { !followed.contains($0.name) }
        // Only files that were edited can follow one another in a circle.
        return latest.isEmpty ? releases : latest
    }

    /// The folders in which a schema's migrations may lie.
    package static func paths(for schema: String, besideFiles files: [String]) -> [String] {
        Set(files.map { SchemaFiles.prefix(of: $0) + "Migrations/" + schema }).sorted()
    }

    /// Whether a path names a migration or the record of a release.
    package static func isHistoryFile(_ path: String) -> Bool {
        MigrationFile.isMigrationFile(path) || ReleaseRecord.isReleaseFile(path)
    }

    /// Reads the files, and reports those that cannot be read. It does not judge what they say.
    /// `hasNeighbours` says that other schemas may lie among its files.
    package init(
        of schema: String, in map: SourceMap, hasNeighbours: Bool = false, edited: [String: SourceFile] = [:],
        log: DiagnosticLog
    )
        throws(FileError)
    {
        let sources: [String] = map.files.map(\.path)
        let candidates: [String] = MigrationFolder.paths(for: schema, besideFiles: sources)
        present = candidates.filter { FileManager.default.fileExists(atPath: $0) }
        path = present.first ?? candidates.first ?? ""
        var common: String = SchemaFiles.prefix(of: sources.first ?? "")
        while !sources.allSatisfy({ $0.hasPrefix(common) }) {
            common = SchemaFiles.prefix(of: String(common.dropLast()))
        }
        schemaPath =
            sources.count == 1 ? sources[0] : (common.isEmpty ? "." : common) + (hasNeighbours ? ":" + schema : "")
        read(try MigrationFolder.sources(in: present).map { edited[$0.path] ?? $0 }, log: log)
    }

    /// For files that need not be on the disk, and that nothing is added to.
    package init(reading sources: [SourceFile], log: DiagnosticLog) {
        (path, schemaPath, present) = ("", "", [])
        read(sources, log: log)
    }

    private mutating func read(_ sources: [SourceFile], log: DiagnosticLog) {
        let reader = RecordedSchemaReader()
        for source in sources {
            if ReleaseRecord.isReleaseFile(source.path) {
                if let release = ReleaseRecord(source, reader: reader, log: log) { releases.append(release) }
            } else if let file = MigrationFile(source, reader: reader, log: log) {
                files.append(file)
            }
        }
        files.sort { ($0.number, $0.name, $0.source.path) < ($1.number, $1.name, $1.source.path) }
        // Retiring writes its record first and then deletes the files, so an interruption leaves some that it stands for.
        guard let record = files.last(where: \.isRetired) else { return }
        files.removeAll { $0.number <= record.number && $0.source !== record.source && record.names.contains($0.name) }
    }

    /// The migration files and release records in some folders, unread.
    package static func sources(in folders: [String]) throws(FileError) -> [SourceFile] {
        var sources: [SourceFile] = []
        for folder in folders {
            let names: [String]
            do {
                names = try FileManager.default.contentsOfDirectory(atPath: folder)
            } catch {
                throw FileError("cannot read", folder, because: error)
            }
            for name in names.sorted() where isHistoryFile(name) && !name.hasPrefix(".") {
                sources.append(try SourceFile(contentsOf: folder + "/" + name))
            }
        }
        return sources
    }

    package func sources() throws(FileError) -> [SourceFile] { try MigrationFolder.sources(in: present) }

    package func file(named name: String?) -> MigrationFile? { files.first { $0.name == name } }

    /// The command that records a migration of this schema.
    package func command(recording name: String, from old: String? = nil) -> String {
        command(moving: name) + ((old ?? baseline?.argument).map { " --from \(shellWord($0))" } ?? "")
    }

    /// The command that puts a migration last, and leaves its start as it is.
    private func command(moving name: String) -> String {
        "schemagen migration add \(name) --schema \(shellWord(schemaPath))"
    }

    private func shellWord(_ text: String) -> String {
        if text.allSatisfy({ $0.isLetter || $0.isNumber || "/._-:".contains($0) }) { return text }
        return "'" + text.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }

    /// The files that follow one another from the one after `name`. At a fork it takes one that is released,
    /// and otherwise the lowest number.
    package func chain(after name: String?, without excluded: Set<String> = []) -> [MigrationFile] {
        var chain: [MigrationFile] = []
        var seen: Set<String> = excluded
        let successors: [String?: [MigrationFile]] = Dictionary(grouping: files, by: \.after)
        while let rivals = successors[chain.last?.name ?? name]?.filter({ !seen.contains($0.name) }),
            let next = (rivals.count > 1 ? rivals.first(where: \.isRetired) ?? rivals.first(where: isReleased) : nil)
                ?? rivals.first
        {
            seen.insert(next.name)
            chain.append(next)
        }
        return chain
    }

    /// Whether a recorded release or the baseline has the migration.
    package func isReleased(_ file: MigrationFile) -> Bool {
        file.isRetired || baseline?.migrations.contains(file.name) == true
            || releases.contains { $0.migrations.contains { $0.name == file.name } }
    }

    /// Reports two files with one name.
    package func checkNames(log: DiagnosticLog) {
        var holders: [String: MigrationFile] = [:]
        for file in files {
            for name in file.names {
                guard let twin = holders.updateValue(file, forKey: name.lowercased()) else { continue }
                log.report(
                    .migrationInvalid, "two migrations are called '\(name)'", at: file.source.start,
                    fix: "a store knows a migration by its name, so rename the one that has not been released",
                    notes: [Diagnostic.Note("the other is here", at: twin.source.start)])
            }
        }
    }

    /// Reports files that do not form one line.
    package func checkOrder(log: DiagnosticLog) {
        let main: Set<String> = Set(chain(after: nil).map(\.name))
        let errors: Int = log.errorCount
        for file in files where !main.contains(file.name) {
            if let after = file.after, self.file(named: after) == nil {
                log.report(
                    .migrationMissing, "'\(file.name)' comes after '\(after)', which does not exist",
                    at: file.position(of: "after"),
                    fix: log.suggestion(
                        for: after, among: files.map(\.name),
                        otherwise: "restore it, or if no release had it run: \(command(recording: file.name))"))
            } else if let rival = files.first(where: {
                $0.after == file.after && $0.name != file.name && main.contains($0.name)
            }) {
                log.report(
                    .migrationFork,
                    "the history forks: '\(file.name)' and '\(rival.name)' both come \(file.after.map { "after '\($0)'" } ?? "first")",
                    at: file.position(of: "after"),
                    fix:
                        "put last the one that users' stores lack; for '\(file.name)', run: \(command(moving: file.name))",
                    notes: [Diagnostic.Note("the other is here", at: rival.position(of: "after"))])
            }
        }
        if log.errorCount == errors, let file = files.first(where: { !main.contains($0.name) }) {
            log.report(
                .migrationMissing, "no first migration leads to '\(file.name)', because 'after' goes round in a circle",
                at: file.position(of: "after"), fix: "put it last with: \(command(recording: file.name))")
        }
    }
}
