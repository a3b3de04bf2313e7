import SchemaCompiler
import SchemaGate

/// Finds what a git revision has of the present schemas.
///
/// A schema that the revision lacks is new, and passes the gate. So "it is not at its path" must never be taken for "it is
/// new". Say that `Models/App.schema.yaml` moves to `Sources/Store/`, and loses an attribute on the way. The revision has
/// nothing at `Sources/Store`, but it has a file of the schema App that is gone now, and that is the one to compare with.
///
/// Besides the schemas' own paths, the search therefore takes in those of the revision's own project file, and every
/// schema file of the revision that no longer exists.
struct GitBaseSearch {
    private let argument: GitArgument
    private let present: PresentSchemas
    private let git: Git

    init(_ argument: GitArgument, beside present: PresentSchemas) {
        (self.argument, self.present, git) = (argument, present, Git(revision: argument.reference))
    }

    func base() throws -> Base {
        let given: String? = argument.path.map { $0.isEmpty ? "." : $0 }
        let own: [String: [String]] = present.files.filter { name, files in
            guard let given else { return true }
            let selection: SchemaSelection? = SchemaSelection(given)
            return selection?.name ?? name == name
                && files.contains { Paths.isPath($0, in: selection?.folder ?? given) }
        }
        // One file of a schema stands for them all, as it does among the present ones.
        let parts: [String]? = own.values.first { $0.contains { Paths.absolute($0) == given.map(Paths.absolute) } }
        let roots: [String] = parts ?? given.map { [$0] } ?? present.paths
        let top: String = try git.top(for: SchemaSelection(roots[0])?.folder ?? roots[0])
        let exists: Bool = try git.exists(in: top)
        var files: [RevisionFile] = exists ? try roots.flatMap(files(at:)) : []
        guard !own.isEmpty else {
            guard !files.isEmpty else {
                throw FileError("the git revision \(git.revision) has no schema at \(roots[0])")
            }
            return Base(argument: argument.text, revisions: try Revision.load(files, from: git))
        }
        files = try files.filter { try !isOfAnotherSchema($0) }
        if exists {
            files = try addingStrays(to: files, of: Set(own.keys), top: top, isAbsolute: roots[0].hasPrefix("/"))
        }
        return Base(
            argument: argument.text, revisions: try Revision.load(files, from: git), sought: Set(own.keys),
            isAllOwn: given == nil)
    }

    /// For `FOLDER:Name`, those of that name, and those that have taken it since.
    private func files(at root: String) throws -> [RevisionFile] {
        guard let selection = SchemaSelection(try present.workspace.location(of: root)) else {
            return try RevisionFile.all(at: root, in: git)
        }
        return try RevisionFile.all(at: String(root.dropLast(selection.name.count + 1)), in: git).filter {
            try ($0.outline?.name ?? selection.name) == selection.name
                || present.schema(at: $0.entry.path) == selection.name
        }
    }

    /// Whether a file's schema is still there, and is not among those that are compared.
    private func isOfAnotherSchema(_ file: RevisionFile) throws -> Bool {
        guard let name = file.outline?.name, present.maps[name] == nil else { return false }
        return try present.schema(at: file.entry.path) == name
    }

    /// Adds the files that lay elsewhere: those of the sought schemas, and those of schemas that have disappeared.
    private func addingStrays(to found: [RevisionFile], of sought: Set<String>, top: String, isAbsolute: Bool) throws
        -> [RevisionFile]
    {
        let project: ProjectFile? = argument.path == nil ? try present.workspace.project() : nil
        let listed: [RevisionFile]? = try project.flatMap { try formerFiles(of: $0, top: top) }
        let gone: [RevisionFile] = try vanishedFiles(top: top, besides: found, isAbsolute: isAbsolute)
        func isSought(_ file: RevisionFile) -> Bool { sought.contains(file.outline?.name ?? "") }
        var files: [RevisionFile] = found
        files += (listed ?? []).filter { isSought($0) && $0.isMissing(from: files) }
        let moved: [RevisionFile] = gone.filter { isSought($0) && $0.isMissing(from: files) }
        try refuseCopies(among: moved)
        files += moved

        // A schema that seems new may be one that has disappeared, under a new name.
        let seemsNew: Bool = !sought.isSubset(of: files.compactMap(\.outline?.name))
        let isWholeProject: Bool = project?.schemas.allSatisfy(present.paths.contains) == true
        let areFolders: Bool = try present.paths.map(present.workspace.location).allSatisfy(SchemaFiles.isFolder)
        let foldersLeft: Set<String> = areFolders ? Set(moved.map(\.folder)) : []
        var suspects: [RevisionFile] = seemsNew || isWholeProject ? listed ?? [] : []
        suspects += gone.filter { file in
            // Where the project file is new or has moved, nothing says which schemas were the project's, so any may be.
            if isWholeProject, listed == nil { return true }
            return foldersLeft.contains(file.folder)
                || seemsNew && Paths.isPath(file.entry.path, in: project?.folder ?? top)
        }
        return try adding(disappearedAmong: suspects.filter { !isSought($0) }, to: files, top: top)
    }

    /// Adds those of the suspects whose schema is nowhere in the repository now.
    private func adding(disappearedAmong suspects: [RevisionFile], to found: [RevisionFile], top: String) throws
        -> [RevisionFile]
    {
        var files: [RevisionFile] = found
        var living: Set<String>?
        for file in suspects where file.isMissing(from: files) {
            guard let name = file.outline?.name, try present.schema(at: file.entry.path) != name else { continue }
            living =
                try living
                ?? Set(SchemaFiles.all(in: present.workspace.location(of: top)).compactMap(SchemaOutline.name))
            if living?.contains(name) == false { files.append(file) }
        }
        return files
    }

    /// The files that the revision's own project file gave, where it differs. Nil if it had none at that path.
    private func formerFiles(of project: ProjectFile, top: String) throws -> [RevisionFile]? {
        guard Paths.isPath(project.path, in: top) else { return [] }
        guard let entry = try git.entries(at: project.path).first else { return nil }
        let former = ProjectFile(
            SourceFile(path: project.path, bytes: try git.contents(of: entry)), log: DiagnosticLog())
        return try former.schemas.filter { !present.paths.contains($0) }.flatMap(files(at:))
    }

    /// The revision's schema files that are gone, and then those that a present schema now reaches by another path.
    private func vanishedFiles(top: String, besides found: [RevisionFile], isAbsolute: Bool) throws -> [RevisionFile] {
        let current: Set<String> = Set(present.maps.values.flatMap(\.files).map { SchemaFiles.resolved($0.path) })
        let known: Set<String> = Set(found.map(\.entry.location))
        var (gone, linked): ([RevisionFile], [RevisionFile]) = ([], [])
        for var entry in try git.schemaFiles(in: top) where !known.contains(entry.location) {
            if !isAbsolute { entry.path = Paths.relative(entry.path) }
            let place: String = try present.workspace.location(of: entry.path)
            if !Paths.exists(place) {
                gone += try RevisionFile.all(at: entry.path, in: git)
            } else if entry.kind == .file, current.contains(SchemaFiles.resolved(place)) {
                entry.isIndirect = true
                linked.append(try RevisionFile(entry, root: entry.path, in: git))
            }
        }
        return gone + linked
    }

    private func refuseCopies(among files: [RevisionFile]) throws(UsageError) {
        for (offset, file) in files.enumerated() {
            guard let outline = file.outline,
                let other = files[..<offset].first(where: {
                    $0.entry.location != file.entry.location && $0.outline?.isCopy(of: outline) == true
                })
            else { continue }
            throw UsageError(
                "\(git.revision) has the schema \(outline.name) at both \(other.entry.path) and \(file.entry.path); "
                    + "say which was moved, as in \(GitArgument.prefix)\(git.revision):\(other.entry.path)")
        }
    }
}
