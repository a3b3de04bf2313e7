import SchemaCompiler

/// What `check` is to do: the project file's settings, as the options override them.
struct CheckSettings {
    let paths: [String]
    let against: [String]
    let isStrict: Bool
    let rules: RuleLevels
    /// Says so if the project's `against` is left out unasked, since a pass then tells less than the user may think.
    let notes: [String]

    init(_ arguments: Arguments, in workspace: Workspace) throws {
        try arguments.refuse("--strict", with: "--no-strict")
        try arguments.refuse("--against", with: "--no-against")
        try arguments.operands.forEach(CheckSettings.refuseOtherKind)
        let project: ProjectFile? = try workspace.project()
        paths = try workspace.schemas(arguments.operands)
        let isOverridden: Bool = arguments.flag("--against") || arguments.flag("--no-against")
        against = isOverridden ? arguments.values("--against") : try workspace.against(for: paths)
        if let project, !isOverridden, against.isEmpty, !project.against.isEmpty {
            notes = ["note: \(project.path) lists none of these schemas, so its 'against' is not checked".printable]
        } else {
            notes = []
        }
        isStrict = arguments.flag("--strict") || (project?.isStrict == true && !arguments.flag("--no-strict"))
        rules = try CheckSettings.levels(project?.rules ?? RuleLevels(), overriddenBy: arguments.values("--rule"))
    }

    /// Read as a schema, each of its keys would be an error.
    private static func refuseOtherKind(_ path: String) throws(UsageError) {
        if path.split(separator: "/").last == ProjectFile.fileName[...] {
            throw UsageError("\(path) is a project file, not a schema; give it as '--project \(path)'")
        }
        if MigrationFolder.isHistoryFile(path) {
            throw UsageError("\(path) is part of a schema's history; give the schema, which is checked with it")
        }
    }

    private static func levels(_ levels: RuleLevels, overriddenBy settings: [String]) throws(UsageError) -> RuleLevels {
        var merged: [Rule: RuleLevels.Level] = Dictionary(uniqueKeysWithValues: Rule.warnings.map { ($0, levels[$0]) })
        for setting in settings {
            let id = String(setting.prefix { $0 != "=" })
            guard let rule = Rule.warnings.first(where: { $0.id == id }) else {
                throw UsageError(unknown: "warning", id, among: Rule.warnings.map(\.id))
            }
            guard let level = RuleLevels.Level(rawValue: String(setting.dropFirst(id.count + 1))) else {
                throw UsageError(
                    "--rule takes \(id)=off, \(id)=warning or \(id)=error, not \(setting.quotedForMessage)")
            }
            merged[rule] = level
        }
        return RuleLevels(merged)
    }
}
