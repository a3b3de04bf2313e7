import SchemaCompiler

/// The schemas that a command compares an earlier revision with.
struct PresentSchemas {
    /// As the user gave them, or the project file.
    var paths: [String]
    /// Under each schema's name.
    var maps: [String: SourceMap]
    let workspace: Workspace

    /// The files of each schema, under its name.
    var files: [String: [String]] { maps.mapValues { $0.files.map { workspace.path(at: $0.path) } } }

    /// The name of the schema that a file has now, if there is such a file.
    func schema(at path: String) throws(FileError) -> String? {
        SchemaOutline.name(ofFileAt: try workspace.location(of: path))
    }
}
