import SchemaCompiler

extension Option {
    static let projectSchema: Option = Option(
        name: "--schema", value: "SCHEMA", help: "The current schema (default: that of schemagen.yaml)")
    static let noAgainst: Option = Option(name: "--no-against", help: "Leave out the 'against' of schemagen.yaml")
}

// What the project file supplies where a command's arguments leave something out.
extension Workspace {
    /// The paths that some SCHEMA arguments stand for, or the project's if there are none. `missing` is what to call them.
    func schemas(_ given: [String], missing: String = "SCHEMA") throws -> [String] {
        guard given.isEmpty else { return try given.flatMap(paths) }
        if let project = try project() { return project.schemas }
        if staged != nil, let unstaged = ProjectFile.find(from: ".") { try requireStaged(unstaged) }
        throw UsageError("missing \(missing), and there is no \(ProjectFile.fileName) in this folder or above it")
    }

    /// The paths of `--schema`.
    func schemas(of arguments: Arguments) throws -> [String] {
        try schemas(arguments.values("--schema"), missing: "--schema SCHEMA")
    }

    /// The project's `against`, unless the paths hold none of the project's schemas.
    func against(for paths: [String]) throws -> [String] {
        guard let project = try project(), !project.against.isEmpty else { return [] }
        let own: Set<String> = Set(try files(at: project.schemas).map(SchemaFiles.resolved))
        guard try files(at: paths).contains(where: { own.contains(SchemaFiles.resolved($0)) }) else { return [] }
        let log = DiagnosticLog()
        try project.checkPathsOfRevisions(locate: revisionLocation(of:), log: log)
        guard log.errorCount == 0 else { throw CompilationFailure(log.diagnostics) }
        return project.against
    }

    /// A path stands for itself. A word that is no file or folder may be the name of one of the project's schemas.
    private func paths(for argument: String) throws -> [String] {
        try requireStaged(argument)
        guard NameRules.isSchemaName(argument), !Paths.exists(try location(of: argument)), let project = try project()
        else { return [argument] }
        var known: Set<String> = []
        let found: [String] = try project.schemas.compactMap { path in
            let place: String = try location(of: path)
            let names: [String] = try SchemaFiles.find(in: [place]).compactMap(SchemaOutline.name)
            known.formUnion(names)
            guard names.contains(argument) else { return nil }
            return SchemaFiles.isFolder(place) ? path + ":" + argument : path
        }
        guard !found.isEmpty else {
            throw UsageError(unknown: "schema, file or folder", argument, among: known.sorted())
        }
        return found
    }
}
