import SchemaIR

/// `schemagen.yaml`: what a project's commands would otherwise be told each time.
///
///     schemas: [Sources/Models]
///     against: git:origin/main...
///     strict: true
///     rules: { naming: error }
///
/// The file gives its paths from its own folder. Here they are joined to that folder, so they lead where they should from
/// wherever `path` does.
package struct ProjectFile: Sendable {
    package static let fileName: String = "schemagen.yaml"
    /// The JSON Schema and docs/reference/project-file.md are tested against this list.
    package static let keys: [String] = ["schemas", "against", "strict", "rules"]
    /// Found only to be refused. Passed over, it would switch the gate off without a word.
    package static let slipOfFileName: String = "schemagen.yml"

    package let path: String
    /// Files and folders. Without the key, the file's own folder.
    package let schemas: [String]
    /// Earlier revisions, each as `--against` takes it.
    package let against: [String]
    package let isStrict: Bool
    package let rules: RuleLevels
    /// The values of `schemas`, and those of `against` that are not in git, as they are written.
    let writtenPaths: (schemas: [YAMLNode], against: [YAMLNode])

    /// Reports the file's mistakes, and keeps what is right. It does not look at the disk; `checkPaths` does.
    package init(_ file: SourceFile, log: DiagnosticLog) {
        let folder: String = SchemaFiles.prefix(of: file.path)
        if file.path == folder + ProjectFile.slipOfFileName {
            log.report(
                .invalidName, "the project file must be called \(ProjectFile.fileName)", at: file.start,
                fix: "rename it")
        }
        let root: YAMLNode = YAMLNode.parse(file, log: log) ?? YAMLNode(.invalid, at: file.start)
        let document = YAMLMapping(root, for: ProjectFile.fileName, keys: ProjectFile.keys, log: log)
        if let node = document["schemas"], node.kind == .list, node.elements.isEmpty {
            log.report(
                .invalidValue, "'schemas' is empty", at: node.position,
                fix: "name a folder or a file, as in 'schemas: [Sources/Models]'")
        }
        let places: [YAMLNode] = ProjectFile.values(of: "schemas", in: document, log: log)
        let olds: [YAMLNode] = ProjectFile.values(of: "against", in: document, log: log)
        path = file.path
        schemas = (document["schemas"] == nil ? ["."] : places.map(\.text)).map { ProjectFile.join(folder, $0) }
        against = olds.compactMap { ProjectFile.revision($0, in: folder, log: log) }
        isStrict = document.flag("strict")
        rules = ProjectFile.levels(document.members("rules"), log: log)
        writtenPaths = (places, olds.filter { !$0.text.hasPrefix(GitArgument.prefix) })
    }

    /// The nearest project file in a folder or above it, as a path that is relative if the folder's is.
    ///
    /// The search ends at the top of a git repository, so a package's checkout does not take the settings of the app that
    /// it lies in.
    package static func find(from folder: String) -> String? {
        var place: URL = URL(fileURLWithPath: SchemaFiles.resolved(folder))
        var climb: String = folder == "." ? "" : folder.hasSuffix("/") ? folder : folder + "/"
        func has(_ name: String) -> Bool { FileManager.default.fileExists(atPath: place.appending(path: name).path) }
        while true {
            if let name = [fileName, slipOfFileName].first(where: has) {
                return folder.hasPrefix("/") ? place.appending(path: name).path : climb + name
            }
            if has(".git") || place.path == "/" { return nil }
            place.deleteLastPathComponent()
            climb += "../"
        }
    }

    /// The folder that the file lies in.
    package var folder: String { ProjectFile.join(SchemaFiles.prefix(of: path), ".") }

    static func join(_ prefix: String, _ path: String) -> String {
        let parts: [Substring] = ((path.hasPrefix("/") ? "" : prefix) + path).split(separator: "/").filter { $0 != "." }
        let start: String = path.hasPrefix("/") || prefix.hasPrefix("/") ? "/" : parts.isEmpty ? "." : ""
        return start + parts.joined(separator: "/")
    }

    /// One text or a list of them. A key with nothing after it is a mistake, not an empty list.
    private static func values(of key: String, in document: YAMLMapping, log: DiagnosticLog) -> [YAMLNode] {
        guard let node = document[key] else { return [] }
        return (node.kind == .list ? node.elements : [node]).filter { item in
            let subject: String = node.kind == .list ? "an item of '\(key)'" : "'\(key)'"
            guard let text = item.text(for: subject, log: log) else { return false }
            if text.isEmpty || text.utf8.contains(0) {
                log.report(.invalidValue, "\(subject) is no path", at: item.position, fix: "write a path, or remove it")
                return false
            }
            return true
        }
    }

    private static func revision(_ node: YAMLNode, in folder: String, log: DiagnosticLog) -> String? {
        guard var argument = GitArgument(node.text) else { return join(folder, node.text) }
        if let advice = argument.advice {
            log.report(
                .invalidValue, "\(node.text.quotedForMessage) is not a git revision", at: node.position, fix: advice)
            return nil
        }
        argument.path = argument.path.map { join(folder, $0) }
        return argument.text
    }

    private static func levels(_ entries: [YAMLEntry], log: DiagnosticLog) -> RuleLevels {
        let ids: [String] = Rule.warnings.map(\.id)
        var levels: [Rule: RuleLevels.Level] = [:]
        for entry in entries {
            guard let rule = Rule.warnings.first(where: { $0.id == entry.name }) else {
                log.report(
                    .unknownKey, "\(entry.name.quotedForMessage) is not the id of a warning", at: entry.position,
                    fix: log.suggestion(
                        for: entry.name, among: ids,
                        otherwise:
                            "an error has no level to set; the warnings are \(Spelling.list(ids, joinedBy: "and"))"
                    ))
                continue
            }
            if let meant = levelSynonyms[entry.value.text.lowercased()] {
                log.report(
                    .invalidValue, "'\(rule.id)' must be off, warning or error, but is \(entry.value.summary)",
                    at: entry.value.position, fix: "did you mean '\(meant.rawValue)'?")
            } else {
                levels[rule] = entry.value.choice(for: "'\(rule.id)'", log: log)
            }
        }
        return RuleLevels(levels)
    }

    /// What other linters call the levels. A formatter that knows only YAML 1.1 also rewrites `off` as `false`.
    private static let levelSynonyms: [String: RuleLevels.Level] = [
        "false": .off, "no": .off, "none": .off, "ignore": .off, "allow": .off, "disabled": .off,
        "warn": .warning, "on": .warning, "true": .warning, "yes": .warning, "deny": .error,
    ]
}
