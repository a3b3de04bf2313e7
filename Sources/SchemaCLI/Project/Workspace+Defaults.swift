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

    /// The paths, and the other files of each schema that is given by a file. `olds` are earlier forms, and no parts.
    func completing(_ paths: [String], without olds: [String]) throws -> [String] {
        let singles: [String] = try paths.filter {
            try SchemaFiles.isSchemaFile($0) && !SchemaFiles.isFolder(location(of: $0))
        }
        guard !singles.isEmpty else { return paths }
        let listed: [(path: String, schema: String?)] = try files(at: project()?.schemas ?? []).map {
            ($0, SchemaOutline.name(ofFileAt: try location(of: $0)))
        }
        var seen: Set<String> = Set((try files(at: paths) + olds).map(SchemaFiles.resolved))
        let parts: [String] = try singles.flatMap { file in
            let beside: [String] = SchemaOutline.otherParts(ofFileAt: try location(of: file)).map(path)
            let own: String? = listed.first { SchemaFiles.resolved($0.path) == SchemaFiles.resolved(file) }?.schema
            let elsewhere: [String] = listed.filter { own != nil && $0.schema == own }.map(\.path)
            // Spelt as the file is, so that the files of one folder agree on where its migrations lie.
            return (beside + elsewhere).map { other in
                let way: String = Paths.relative(other, from: Paths.commonFolder(of: [file]))
                guard way.hasPrefix("../") else {
                    return (file.lastIndex(of: "/").map { String(file[...$0]) } ?? "") + way
                }
                return file.hasPrefix("/") ? Paths.absolute(other) : Paths.relative(other)
            }
        }
        return paths + parts.filter { seen.insert(SchemaFiles.resolved($0)).inserted }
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
