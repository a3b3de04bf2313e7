import SchemaIR

extension ProjectFile {
    /// Reports the paths of `schemas` that lead to no schema.
    ///
    /// `locate` gives the place to look for a path, where that is not the path itself.
    package func checkPaths(locate: (String) throws -> String = { $0 }, log: DiagnosticLog) rethrows {
        for node in writtenPaths.schemas {
            let place: String = try locate(ProjectFile.join(SchemaFiles.prefix(of: path), node.text))
            guard SchemaSelection(place) != nil || FileManager.default.fileExists(atPath: place) else {
                let advice: String =
                    node.text.contains("*")
                    ? "name the folder, which is searched to any depth; patterns are not read"
                    : "write the path from the folder of \(ProjectFile.fileName), with '/' between its parts"
                try report(missing: node, otherwise: advice, locate: locate, log: log)
                continue
            }
            guard SchemaFiles.isFolder(place), (try? SchemaFiles.all(in: place))?.isEmpty == true else { continue }
            log.report(
                .invalidValue, "\(node.text.quotedForMessage) holds no *.schema.yaml or *.schema.yml file",
                at: node.position, fix: "name the folder that the schemas are in")
        }
    }

    /// Reports the files and folders of `against` that do not exist.
    package func checkPathsOfRevisions(locate: (String) throws -> String = { $0 }, log: DiagnosticLog) rethrows {
        for node in writtenPaths.against {
            let place: String = try locate(ProjectFile.join(SchemaFiles.prefix(of: path), node.text))
            guard SchemaSelection(place) == nil, !FileManager.default.fileExists(atPath: place) else { continue }
            try report(
                missing: node, otherwise: "for a branch or a tag, write '\(GitArgument.prefix)\(node.text)'",
                locate: locate, log: log)
        }
    }

    private func report(
        missing node: YAMLNode, otherwise advice: String, locate: (String) throws -> String, log: DiagnosticLog
    ) rethrows {
        let meant: String? = ProjectFile.respelt(node.text, in: try locate(folder), log: log)
        log.report(
            .invalidValue, "\(node.text.quotedForMessage) does not exist", at: node.position,
            fix: meant.map { "did you mean '\($0)'?" } ?? advice)
    }

    /// The path with each part that does not exist replaced by the nearest that does.
    private static func respelt(_ path: String, in folder: String, log: DiagnosticLog) -> String? {
        var found: String = path.hasPrefix("/") ? "/" : ""
        for part in path.split(whereSeparator: { $0 == "/" || $0 == "\\" }).map(String.init) {
            let place: String = join(folder + "/", found)
            let names: [String] = ((try? FileManager.default.contentsOfDirectory(atPath: place)) ?? []) + [".", ".."]
            guard let name = names.contains(part) ? part : log.nearest(to: part, among: names) else { return nil }
            found += name + "/"
        }
        return String(found.dropLast())
    }
}
