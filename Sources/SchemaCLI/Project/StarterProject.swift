import SchemaCompiler
import SchemaGeneration

/// The project file that `init` writes beside a first schema.
enum StarterProject {
    /// Writes one if the schema belongs to no project yet, and returns what to tell the user.
    static func adopt(_ schema: String) throws -> String? {
        let folder: String = Paths.commonFolder(of: [schema])
        let home: String = packageFolder ?? "."
        if let path = ProjectFile.find(from: ".") {
            let project = ProjectFile(try SourceFile(contentsOf: path), log: DiagnosticLog())
            guard Paths.isPath(schema, in: project.folder),
                !project.schemas.contains(where: { Paths.isPath(schema, in: $0) })
            else { return nil }
            return
                "Add \(entry(for: folder, in: project.folder)) to 'schemas' in \(path), so that 'schemagen check' finds it."
        }
        guard Paths.parts(of: schema).starts(with: Paths.parts(of: home)), ProjectFile.find(from: folder) == nil else {
            return nil
        }
        let file = OutputFile(ProjectFile.fileName, in: home)
        try file.write(text(listing: entry(for: folder, in: home)))
        return "Wrote \(file.path), so 'schemagen check' and the other commands need no paths."
    }

    /// The package that the current folder lies in. Inside a target, SwiftPM would warn of a file that it does not know.
    private static var packageFolder: String? {
        var folder: String = "."
        while !Paths.exists(folder + "/Package.swift") {
            if Paths.exists(folder + "/.git") || Paths.parts(of: folder).isEmpty { return nil }
            folder = Paths.relative(folder + "/..")
        }
        return folder
    }

    private static func entry(for folder: String, in home: String) -> String {
        let path: String = Paths.relative(folder, from: home)
        return path == "." ? path : YAMLText.scalar(path)
    }

    private static func text(listing entry: String) -> String {
        """
        # Where the schemas are, from this folder.
        schemas: [\(entry)]

        # In a team: have 'schemagen check' prove that the stores of the main branch survive your changes.
        # against: git:origin/main...

        # Have it fail on warnings too, and set any warning to off, warning or error.
        # strict: true
        # rules: { missing-doc: warning }

        """
    }
}
