import SchemaIR

extension Compilation {
    /// Reports the migrations at or beside some paths that no schema reads, as after one is renamed or moved.
    func checkOrphanedMigrations(at paths: [String], log: DiagnosticLog) throws(FileError) {
        let claimed: Set<String> = Set(
            sourceMaps.flatMap { MigrationFolder.paths(for: $0.key, besideFiles: $0.value.files.map(\.path)) }
                .map(SchemaFiles.resolved))
        var seen: Set<String> = []
        for path in paths {
            for parent in SchemaFiles.folders(at: path) where seen.insert(SchemaFiles.resolved(parent + ".")).inserted {
                for name in SchemaFiles.names(in: parent + "Migrations") {
                    let folder: String = parent + "Migrations/" + name
                    guard !claimed.contains(SchemaFiles.resolved(folder)),
                        let file = SchemaFiles.names(in: folder).first(where: MigrationFolder.isHistoryFile),
                        !mayHaveSchema(called: name, in: parent)
                    else { continue }
                    log.report(
                        .historyRewritten,
                        "no schema called \(name) lies beside these migrations, so stores that have had them would be refused as newer",
                        at: try SourceFile(contentsOf: folder + "/" + file).start,
                        fix:
                            "move \(folder) to Migrations/<Schema> beside its schema, or delete it if the schema is gone"
                    )
                }
            }
        }
    }

    /// Asks the files themselves, which need not be among those that are compiled. One that cannot be read may.
    private func mayHaveSchema(called name: String, in folder: String) -> Bool {
        SchemaFiles.names(in: folder + ".").filter(SchemaFiles.isSchemaFile).contains { entry in
            let log: DiagnosticLog = DiagnosticLog()
            guard let file = try? SourceFile(contentsOf: folder + entry), let root = YAMLNode.parse(file, log: log)
            else { return true }
            let document: YAMLMapping = YAMLMapping(
                root, for: "a schema file", keys: Vocabulary.file, ignoringPrefix: "x-", log: log)
            return document["schema"]?.text(for: "'schema'", log: log) ?? name == name
        }
    }
}
