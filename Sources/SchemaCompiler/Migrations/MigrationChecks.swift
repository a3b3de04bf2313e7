import SchemaIR

extension Compilation {
    /// Gives each schema the migrations that lie beside it, and checks that they lead to it.
    /// `edited` holds, under their paths, the files to read in place of those on the disk.
    package func withMigrations(at paths: [String], baselines: [String: Baseline]?, edited: [String: SourceFile] = [:])
        throws(FileError) -> Compilation
    {
        var result: Compilation = self
        let log: DiagnosticLog = DiagnosticLog()
        for (offset, schema) in schemas.enumerated() {
            guard let map = sourceMaps[schema.name] else { continue }
            let errors: Int = log.errorCount
            var folder = try MigrationFolder(
                of: schema.name, in: map,
                hasNeighbours: schemas.count > 1 || paths.contains { SchemaSelection($0) != nil }, edited: edited,
                log: log)
            folder.baseline = baselines?[schema.name]
            result.migrationFolders[schema.name] = folder
            // A file that cannot be read would look like a gap in the history.
            if log.errorCount == errors { folder.checkNames(log: log) }
            if log.errorCount == errors { folder.checkOrder(log: log) }
            for file in folder.files where !file.isRetired { DecisionCheck(of: file, in: folder, log: log).run() }
            result.histories[offset].migrations = folder.chain(after: nil).map(\.migration)
            guard log.errorCount == errors, baselines == nil, let first = result.histories[offset].migrations.first
            else { continue }
            for step in result.histories[offset].route(from: first.from, applied: []) {
                for change in step.uncovered { log.report(uncovered: change, in: map, folder: folder) }
            }
        }
        if !hasErrors { try checkOrphanedMigrations(at: paths, log: log) }
        result.diagnostics = (diagnostics + log.diagnostics).sorted { $0.position < $1.position }
        if result.hasErrors { result.histories = [] }
        return result
    }
}

extension SourceMap {
    /// Where a change shows in this schema: at its subject, or else at what held the subject.
    package func position(of subject: SchemaChange.Subject) -> SourcePosition {
        position(of: subject.name, member: subject.member) ?? position(of: subject.name) ?? schema
    }

    /// The ways to say that what a change removes was renamed.
    package func renames(mending change: SchemaChange) -> [Remedy] {
        let subject: SchemaChange.Subject = change.subject
        return change.possibleNewNames.prefix(3).compactMap { name in
            (subject.member == nil ? position(of: name) : position(of: subject.name, member: name)).map {
                .append(key: "renamedFrom", item: YAMLText.scalar(subject.member ?? subject.name), declaration: $0)
            }
        }
    }
}

extension DiagnosticLog {
    /// Reports a destructive change on the way to a schema that no migration allows. `origin` says where from.
    package func report(
        uncovered change: SchemaChange, since origin: (label: String, argument: String)? = nil, in map: SourceMap,
        folder: MigrationFolder
    ) {
        let record: String = "record the decision with: \(folder.command(recording: "NAME", from: origin?.argument))"
        // A type that is gone has no place of its own, and is best shown at the one that may have taken its place.
        let successor: String? = change.subject.member == nil ? change.possibleNewNames.alphabetical().first : nil
        report(
            .destructiveChange,
            "no migration allows \(change.id)\(origin.map { ", a change since \($0.label)" } ?? ""): \(change.summary)",
            at: successor.flatMap { map.position(of: $0) } ?? map.position(of: change.subject),
            fix: change.suggestion.map { "\($0); otherwise \(record)" } ?? record,
            remedies: map.renames(mending: change))
    }
}
