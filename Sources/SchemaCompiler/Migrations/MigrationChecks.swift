import SchemaIR

extension Compilation {
    /// Gives each schema the migrations that lie beside it, and checks that they lead to it.
    func withMigrations(at paths: [String]) throws(FileError) -> Compilation {
        var result: Compilation = self
        let log: DiagnosticLog = DiagnosticLog()
        for (offset, schema) in schemas.enumerated() {
            guard let map = sourceMaps[schema.name] else { continue }
            let errors: Int = log.errorCount
            let folder: MigrationFolder = try MigrationFolder(of: schema.name, in: map, log: log)
            result.migrationFolders[schema.name] = folder
            // A file that cannot be read would look like a gap in the history.
            if log.errorCount == errors { folder.checkNames(log: log) }
            if log.errorCount == errors { folder.checkOrder(log: log) }
            for file in folder.files { file.checkDecisions(in: folder, log: log) }
            result.histories[offset].migrations = folder.chain(after: nil).map(\.migration)
            guard log.errorCount == errors, let first = folder.chain(after: nil).first else { continue }
            for leg in result.histories[offset].route(from: first.from, applied: []) {
                for change in leg.uncovered { log.report(uncovered: change, in: map, folder: folder) }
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
}

extension DiagnosticLog {
    /// Reports a destructive change on the way to a schema that no migration allows. `origin` says where from.
    package func report(
        uncovered change: SchemaChange, since origin: String? = nil, in map: SourceMap, folder: MigrationFolder
    ) {
        let record: String = "record the decision with: \(folder.command(recording: "NAME", from: origin))"
        report(
            .destructiveChange,
            "no migration allows \(change.id)\(origin.map { ", a change since \($0)" } ?? ""): \(change.summary)",
            at: map.position(of: change.subject), fix: change.suggestion.map { "\($0); otherwise \(record)" } ?? record)
    }
}

extension MigrationFile {
    fileprivate func checkDecisions(in folder: MigrationFolder, log: DiagnosticLog) {
        let leg: MigrationLeg = MigrationLeg(from: from, to: to, migration: migration)
        let ids: [String] = leg.diff.changes.filter { $0.risk == .destructive }.map(\.id)
        let errors: Int = log.errorCount
        for decision in allowed {
            if decision.isOpen {
                log.report(
                    .migrationUndecided,
                    "nobody has decided to allow \(decision.text.dropFirst(MigrationFile.openMark.count + 1))",
                    at: decision.position,
                    fix:
                        "delete 'TODO' to accept the loss, or change the schema and run: \(folder.command(recording: name))"
                )
            } else if !ids.contains(decision.text) {
                log.report(
                    .migrationDecision, "\(decision.text.quotedForMessage) is no destructive change of this migration",
                    at: decision.position, fix: log.suggestion(for: decision.text, among: ids, otherwise: "remove it"))
            }
        }
        let targets: [String] = values.isEmpty ? [] : leg.diff.matching.settableKeys
        for decision in values {
            if !targets.contains(decision.key) {
                log.report(
                    .migrationDecision,
                    "\(decision.key.quotedForMessage) is no stored attribute or to-one of an entity that had objects",
                    at: decision.position,
                    fix: log.suggestion(
                        for: decision.key, among: targets,
                        otherwise: "write 'Entity.property', as they are called after this migration"))
            } else if decision.isOpen {
                log.report(
                    .migrationUndecided, "nobody has decided what \(decision.key) is set to", at: decision.position,
                    fix:
                        "replace TODO with an SQL expression over the old row; text goes in quotes twice, as in \"'none'\""
                )
            }
        }
        guard log.errorCount == errors else { return }
        for change in leg.uncovered {
            log.report(
                .migrationUndecided, "this migration does not allow \(change.id): \(change.summary)", at: source.start,
                fix: "list it under 'allow', or change the schema and run: \(folder.command(recording: name))")
        }
    }
}

extension SchemaMatching {
    /// What `set` can name: the stored attributes and to-ones of the entities that may have objects already.
    fileprivate var settableKeys: [String] {
        new.schema.entities.filter { !formerEntities(within: $0.name).isEmpty }.flatMap { entity in
            (new.storedAttributes(of: entity.name).map(\.property.name)
                + new.relationships(of: entity.name).filter { !$0.property.isToMany }.map(\.property.name))
                .map { PropertyPath(entity.name, $0).description }
        }
    }
}
