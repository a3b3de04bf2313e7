import SchemaIR

/// `FOLDER:Name`, which picks a schema of several files from a folder that has others.
package struct SchemaSelection {
    package let folder: String
    package let name: String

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
    package let name: String
    private let types: Set<String>

    /// Nil for a file that is not YAML, or names no schema.
    package init?(_ file: SourceFile) {
        let entries: [YAMLEntry] = YAMLNode.parse(file, log: DiagnosticLog())?.entries ?? []
        guard let name = entries.first(where: { $0.name == "schema" })?.value.text else { return nil }
        self.name = name
        types = Set(
            entries.filter { Vocabulary.sections.contains($0.name) }.flatMap(\.value.entries).map(\.name))
    }

    package init?(ofFileAt path: String) throws(FileError) { self.init(try SourceFile(contentsOf: path)) }

    /// Whether two files declare the same type of one schema, so that they cannot both be part of it.
    package func isCopy(of other: SchemaOutline) -> Bool { name == other.name && !types.isDisjoint(with: other.types) }

    /// The name of a file's schema. Where the file is not valid YAML, its `schema:` line still tells.
    package static func name(ofFileAt path: String) -> String? {
        guard let file = try? SourceFile(contentsOf: path) else { return nil }
        if let outline = SchemaOutline(file) { return outline.name }
        return file.lines().first { $0.hasPrefix("schema:") }.flatMap {
            SchemaOutline(SourceFile(path: path, text: $0))
        }?.name
    }

    /// The files beside a schema file that hold more of its schema. One that declares the same types is a copy, and no part.
    package static func otherParts(ofFileAt path: String) -> [String] {
        guard SchemaFiles.isSchemaFile(path), !SchemaFiles.isFolder(path), let own = try? SchemaOutline(ofFileAt: path)
        else { return [] }
        let folder: String = SchemaFiles.prefix(of: path)
        return SchemaFiles.names(in: folder + ".").filter(SchemaFiles.isSchemaFile).map { folder + $0 }.filter {
            guard $0 != path else { return false }
            guard let other = try? SchemaOutline(ofFileAt: $0) else { return name(ofFileAt: $0) == own.name }
            return other.name == own.name && !other.isCopy(of: own)
        }
    }
}
