import SchemaCompiler

// A path may hold only some of a schema's files. Checked alone, they would seem to have lost all the rest.
extension Workspace {
    /// The paths, and then the other files of their schemas: those beside a file that is given, and those that the project
    /// lists. `olds` are earlier forms, and no parts.
    func completing(_ paths: [String], without olds: [String] = []) throws -> [String] {
        let listed: [String] = try project()?.schemas ?? []
        let given: [String] = try files(at: paths)
        var parts: [String] = []
        for file in paths where try !SchemaFiles.isFolder(location(of: file)) {
            parts += SchemaOutline.otherParts(ofFileAt: try location(of: file)).map { spelt(path(at: $0), like: file) }
        }
        let places: [String] = given.map(SchemaFiles.resolved)
        for files in try filesOfEachSchema(at: listed) {
            guard let offset = files.compactMap({ places.firstIndex(of: SchemaFiles.resolved($0)) }).min() else {
                continue
            }
            parts += files.map { spelt($0, like: given[offset]) }
        }
        var seen: Set<String> = Set(places)
        return paths
            + parts.filter { part in
                !olds.contains { Paths.isPath(part, in: $0) } && seen.insert(SchemaFiles.resolved(part)).inserted
            }
    }

    private func filesOfEachSchema(at paths: [String]) throws -> [[String]] {
        var found: [String: [String]] = [:]
        for file in try files(at: paths) {
            if let name = SchemaOutline.name(ofFileAt: try location(of: file)) { found[name, default: []].append(file) }
        }
        return found.sorted { $0.key < $1.key }.map(\.value)
    }

    /// The files of one folder must be spelt alike, to agree on where its migrations lie.
    private func spelt(_ path: String, like file: String) -> String {
        let way: String = Paths.relative(path, from: Paths.commonFolder(of: [file]))
        guard way.hasPrefix("../") else { return SchemaFiles.prefix(of: file) + way }
        return file.hasPrefix("/") ? Paths.absolute(path) : Paths.relative(path)
    }
}
