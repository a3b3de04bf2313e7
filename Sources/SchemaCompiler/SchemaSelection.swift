import SchemaIR

/// `FOLDER:Name`, which picks a schema of several files from a folder that has others.
package struct SchemaSelection {
    package let folder: String
    private let name: String

    /// Nil for an ordinary path.
    package init?(_ argument: String) {
        guard let colon = argument.lastIndex(of: ":"), SchemaFiles.isFolder(String(argument[..<colon])),
            !FileManager.default.fileExists(atPath: argument)
        else { return nil }
        (folder, name) = (String(argument[..<colon]), String(argument[colon...].dropFirst()))
    }

    /// With those that cannot be read, which may be the schema's too.
    func files() throws(FileError) -> [String] {
        var found: [String] = []
        for path in try SchemaFiles.find(in: [folder]) where try SchemaOutline(ofFileAt: path)?.name ?? name == name {
            found.append(path)
        }
        guard !found.isEmpty else { throw FileError("no schema called \(name.quotedForMessage) in \(folder)") }
        return found
    }
}

/// What a file says of its schema, before it is checked.
package struct SchemaOutline {
    let name: String
    private let types: Set<String>

    init?(ofFileAt path: String) throws(FileError) {
        let entries: [YAMLEntry] = YAMLNode.parse(try SourceFile(contentsOf: path), log: DiagnosticLog())?.entries ?? []
        guard let name = entries.first(where: { $0.name == "schema" })?.value.text else { return nil }
        self.name = name
        types = Set(
            entries.filter { ["entities", "enums", "structs"].contains($0.name) }.flatMap(\.value.entries).map(\.name))
    }

    /// A file beside a schema file that holds more of its schema. One that declares the same types is a copy, and no part.
    package static func otherPart(ofFileAt path: String) throws(FileError) -> String? {
        guard SchemaFiles.isSchemaFile(path), !SchemaFiles.isFolder(path), let own = try SchemaOutline(ofFileAt: path),
            let folder = SchemaFiles.folders(at: path).first
        else { return nil }
        let names: [String] = (try? FileManager.default.contentsOfDirectory(atPath: folder + ".")) ?? []
        return names.sorted().filter { SchemaFiles.isSchemaFile($0) && !$0.hasPrefix(".") }.map { folder + $0 }.first {
            guard $0 != path, let other = try? SchemaOutline(ofFileAt: $0) else { return false }
            return other.name == own.name && other.types.isDisjoint(with: own.types)
        }
    }
}
