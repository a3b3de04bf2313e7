import SchemaCompiler
import SchemaGate

/// Where a command's files come from: the working tree or git's index, with the project file that goes with them.
///
/// Paths here are those that the user knows. `location(of:)` gives the place to read one from.
final class Workspace {
    let staged: StagedTree?
    /// Those that the arguments name, under their labels.
    let servers: [String: Server]
    private let givenProject: String?
    /// Read when first needed, so that a mistake in it stops no command that has no use for it.
    private lazy var loaded: Result<ProjectFile?, any Error> = Result(catching: readProject)

    init(staged: StagedTree? = nil, project: String? = nil, servers: [String: Server] = [:]) {
        (self.staged, givenProject, self.servers) = (staged, project, servers)
    }

    /// - Throws: `CompilationFailure` with the file's mistakes.
    func project() throws -> ProjectFile? { try loaded.get() }

    /// A failure's findings, with the warnings among them at the project's levels.
    func findings(of failure: CompilationFailure) -> [Diagnostic] {
        ((try? project())?.rules ?? RuleLevels()).apply(to: failure.diagnostics)
    }

    /// No commit changes what lies outside the repository, so that is always read where it is.
    func location(of path: String) throws(FileError) -> String { try staged?.location(of: path) ?? path }

    /// The reverse of `location(of:)`.
    func path(at location: String) -> String { staged?.restoringPaths(in: location) ?? location }

    /// The place to read an earlier schema from. It may be one that git does not track, as a store is.
    func revisionLocation(of path: String) throws(FileError) -> String {
        guard staged != nil, !Revision.isStore(path) else { return path }
        let copy: String = try location(of: path)
        return Paths.exists(copy) || SchemaSelection(copy) != nil ? copy : path
    }

    /// The schema files at some paths.
    func files(at paths: [String]) throws(FileError) -> [String] {
        try SchemaFiles.find(in: paths.map(location)).map(path)
    }

    /// Refuses a path that the working tree has and the commit would not.
    func requireStaged(_ path: String) throws {
        guard let staged, Paths.exists(path) else { return }
        guard let copy = try staged.location(of: path) else {
            throw UsageError("\(path) is outside this git repository, so --staged cannot check it")
        }
        guard !Paths.exists(copy) else { return }
        throw FileError("nothing at \(path) is staged or committed; add it with 'git add'")
    }

    private func readProject() throws -> ProjectFile? {
        if let givenProject { try requireStaged(givenProject) }
        guard let found = try givenProject ?? ProjectFile.find(from: location(of: ".")).map(path) else { return nil }
        let log = DiagnosticLog()
        let bytes: [UInt8] = try SourceFile(contentsOf: location(of: found)).bytes
        let project = ProjectFile(SourceFile(path: found, bytes: bytes), log: log)
        for path in project.schemas where try location(of: path) != path { try requireStaged(path) }
        try project.checkPaths(locate: location, log: log)
        guard log.errorCount == 0 else { throw CompilationFailure(log.diagnostics) }
        return project
    }
}
