/// Finds the schemas that the build plugin passes over, because their files are not named `*.schema.yaml`.
package enum HiddenSchemaFiles {
    /// Whether the path names a YAML file that is not read as a schema.
    package static func isCandidate(_ path: String) -> Bool {
        let name: String = path.lowercased()
        return (name.hasSuffix(".yaml") || name.hasSuffix(".yml")) && !SchemaFiles.isSchemaFile(path)
            && !MigrationFolder.isHistoryFile(path)
    }

    /// Files that cannot be read are none of ours, and are passed over.
    package static func diagnostics(among paths: [String]) -> [Diagnostic] {
        paths.filter(isCandidate).compactMap { (try? SourceFile(contentsOf: $0)).flatMap(diagnostic) }
    }

    /// For those of `paths` that are folders. A file that is itself among the paths is read, and so is not hidden.
    static func diagnostics(beneath paths: [String]) -> [Diagnostic] {
        let given: Set<String> = Set(paths.map(SchemaFiles.resolved))
        let files: [String] = Set(paths.filter(SchemaFiles.isFolder).flatMap(SchemaFiles.folders)).flatMap { folder in
            SchemaFiles.names(in: folder + ".").filter(isCandidate).map { folder + $0 }
        }
        return diagnostics(among: files.filter { !given.contains(SchemaFiles.resolved($0)) })
    }

    /// Other tools' files have a `schema` key too, so it takes a schema's name and declarations.
    package static func diagnostic(for file: SourceFile) -> Diagnostic? {
        let log = DiagnosticLog()
        guard isCandidate(file.path), let root = YAMLNode.parse(file, log: log) else { return nil }
        let document = YAMLMapping(entries: root.entries, log: log)
        guard let entry = document.entry("schema"), NameRules.isSchemaName(entry.value.text),
            Vocabulary.sections.contains(where: { document[$0]?.kind == .mapping }),
            !document.silencedRules(log: log).contains(.hiddenSchemaFile)
        else { return nil }
        return Diagnostic(
            .hiddenSchemaFile, "this file is left out of the schema '\(entry.value.text)', because of its name",
            at: entry.position,
            fix: "rename it to end in '.schema.yaml'; if it is intended, add 'silence: \(Rule.hiddenSchemaFile.id)'")
    }
}
