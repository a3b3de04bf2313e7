import SchemaCompiler

/// A schema file as a git revision has it.
struct RevisionFile {
    let entry: Git.Entry
    /// The file or folder at which it was found.
    let root: String
    /// Its path also names the revision.
    let source: SourceFile
    let outline: SchemaOutline?

    init(_ entry: Git.Entry, root: String, in git: Git) throws(FileError) {
        (self.entry, self.root, source) = (entry, root, try git.source(of: entry))
        outline = SchemaOutline(source)
    }

    var folder: String { Paths.commonFolder(of: [entry.location]) }

    /// Whether it names a schema, and some files have neither it nor a copy of it.
    func isMissing(from files: [RevisionFile]) -> Bool {
        guard let outline else { return false }
        return !files.contains { $0.entry.location == entry.location || $0.outline?.isCopy(of: outline) == true }
    }

    /// The file at a path, whatever its name, or the schema files beneath it.
    static func all(at path: String, in git: Git) throws -> [RevisionFile] {
        try git.entries(at: path).filter { $0.path == path || SchemaFiles.isSchemaFile($0.path) }.map {
            try RevisionFile($0, root: path, in: git)
        }
    }
}

extension Git {
    /// How findings and commands name a path of the revision.
    func argument(for path: String) -> String { "\(GitArgument.prefix)\(revision):\(path)" }

    func source(of entry: Entry) throws(FileError) -> SourceFile {
        SourceFile(path: argument(for: entry.path), bytes: try contents(of: entry), isOnDisk: false)
    }
}
