import SchemaCompiler

/// Reads files as a git revision has them.
struct Git {
    /// Whatever git takes for a commit or a tree, or `A...B` for a merge base.
    let revision: String

    /// A file of the revision.
    struct Entry {
        /// As it would be given from the current folder.
        var path: String
        /// Whether a symbolic link or a submodule leads to it, so that the log of its path does not tell its history.
        var isIndirect: Bool = false
        /// Where it really lies.
        let location: String
        fileprivate let folder: String
        let kind: GitTreeItem.Kind
        fileprivate let object: String
    }

    /// The file at a path, or all those beneath it that are not hidden, through symbolic links and submodules. The working
    /// tree need not have the path any more.
    func entries(at path: String) throws(FileError) -> [Entry] {
        var visited: Set<String> = []
        var seen: Set<String> = []
        return try pinned(for: path).entries(at: path, visited: &visited).filter { seen.insert($0.location).inserted }
    }

    private func entries(at path: String, visited: inout Set<String>) throws(FileError) -> [Entry] {
        let (folder, rest): (String, String) = Git.split(path)
        guard visited.count < 1000, visited.insert(SchemaFiles.resolved(folder + ".") + "/" + rest).inserted else {
            return []
        }
        var found: [Entry] = []
        for item in try command(in: folder).items(of: revision, at: "./" + rest)
        where !item.path.dropFirst(rest.count).split(separator: "/").contains(where: { $0.hasPrefix(".") }) {
            let entry = Entry(
                path: folder + item.path, location: SchemaFiles.resolved(folder + ".") + "/" + item.path,
                folder: folder, kind: item.kind, object: item.object)
            found += item.kind == .file ? [entry] : try follow(entry, visited: &visited)
        }
        return found
    }

    /// What a symbolic link or a submodule leads to. One that cannot be followed matters only if schemas are there now.
    private func follow(_ entry: Entry, visited: inout Set<String>) throws(FileError) -> [Entry] {
        do throws(FileError) {
            var target: String = entry.path
            var git = Git(revision: entry.object)
            if entry.kind == .link {
                let text = String(decoding: try contents(of: entry), as: UTF8.self)
                // The link's own folder may be gone from the working tree, so `..` cannot be left to the file system.
                var (base, rest): ([Substring], Substring) = (
                    entry.path.dropFirst(entry.folder.count).split(separator: "/").dropLast(), text[...]
                )
                while rest.hasPrefix("../"), base.popLast() != nil { rest = rest.dropFirst(3) }
                target = text.hasPrefix("/") ? text : entry.folder + (base + [rest]).joined(separator: "/")
                git = try pinned(for: target)
            }
            let (folder, rest): (String, String) = Git.split(target)
            return try git.entries(at: target, visited: &visited).map { original in
                var moved: Entry = original
                let inside: Substring = original.path.dropFirst((folder + rest).count).drop { $0 == "/" }
                (moved.path, moved.isIndirect) = (inside.isEmpty ? entry.path : entry.path + "/" + inside, true)
                return moved
            }
        } catch {
            guard
                SchemaFiles.isSchemaFile(entry.path)
                    || SchemaFiles.isFolder(entry.path) && (try? SchemaFiles.find(in: [entry.path])) != nil
            else { return [] }
            throw FileError("cannot follow \(entry.path) at \(revision): \(error)")
        }
    }

    /// Inside a submodule, the revision means the commit that the enclosing repository has for it.
    private func pinned(for path: String) throws(FileError) -> Git {
        let (top, enclosing): (String, String?) = try repositories(of: path)
        guard let enclosing else { return try resolvingMergeBase(in: top) }
        let place: String = "\(try pinned(for: enclosing).revision):\(top.dropFirst(enclosing.count + 1))"
        return Git(
            revision: try lines(["rev-parse", "--verify", "--end-of-options", place], in: enclosing).first ?? "")
    }

    /// The top of a path's repository, and of the one that has it as a submodule, unless the command is run from within
    /// that submodule.
    private func repositories(of path: String) throws(FileError) -> (top: String, enclosing: String?) {
        let tops: [String] = try lines(
            ["rev-parse", "--show-toplevel", "--show-superproject-working-tree"], in: Git.split(path).folder)
        let top: String = tops.first ?? ""
        return (top, (SchemaFiles.resolved(".") + "/").hasPrefix(top + "/") ? nil : tops.dropFirst().first)
    }

    /// The top of the repository whose revision is meant for a path.
    func top(for path: String) throws(FileError) -> String {
        let (own, enclosing): (String, String?) = try repositories(of: path)
        guard let enclosing else { return own }
        return try top(for: enclosing)
    }

    /// Every schema file of the revision that is not hidden, under its absolute path. Links are not followed.
    func schemaFiles(in top: String) throws(FileError) -> [Entry] {
        let resolved: String = SchemaFiles.resolved(top)
        return try command(in: top).items(of: resolvingMergeBase(in: top).revision)
            .filter {
                SchemaFiles.isSchemaFile($0.path) && !$0.path.split(separator: "/").contains { $0.hasPrefix(".") }
            }
            .map {
                Entry(
                    path: top + "/" + $0.path, location: resolved + "/" + $0.path, folder: top, kind: $0.kind,
                    object: $0.object)
            }
    }

    /// The longest start of a path that is a folder now, as a prefix, and the rest.
    private static func split(_ path: String) -> (folder: String, rest: String) {
        var parts: [Substring] = path.split(separator: "/")
        var rest: [Substring] = []
        func folder() -> String { (path.hasPrefix("/") ? "/" : "") + parts.map { $0 + "/" }.joined() }
        while !parts.isEmpty, !SchemaFiles.isFolder(folder()) { rest.insert(parts.removeLast(), at: 0) }
        return (folder(), rest.joined(separator: "/"))
    }

    func contents(of entry: Entry) throws(FileError) -> [UInt8] {
        try command(in: entry.folder).run(["cat-file", "blob", entry.object])
    }

    /// The commits up to the revision that changed something at a path. Nil if its schemas may have had a life before
    /// those: the clone is shallow, or a schema file has been moved or deleted elsewhere.
    func commits(changing path: String) throws(FileError) -> [String]? {
        let (folder, rest): (String, String) = Git.split(path)
        let git: Git = try pinned(for: path)
        let facts: [String] = try lines(["rev-parse", "--is-shallow-repository", "--show-prefix"], in: folder)
        let own: String = (facts.dropFirst().first ?? "") + rest
        let patterns: [String] = ["*.schema.yaml", "*.schema.yml"] + (rest.isEmpty ? [] : ["*.yaml", "*.yml"])
        guard facts.first == "false" else { return nil }
        let deleted: [String] = try lines(
            [
                "log", "--no-renames", "--diff-filter=D", "--name-only", "--format=", "-z", "--end-of-options",
                git.revision, "--",
            ]
                + patterns.map { ":(top)" + $0 }, in: folder, isLiteral: false)
        guard deleted.allSatisfy({ $0.hasPrefix(own) || MigrationFolder.isHistoryFile($0) }) else { return nil }
        return try lines(
            ["rev-list", "--full-history", "--end-of-options", git.revision, "--", "./" + rest], in: folder)
    }

    func lines(_ arguments: [String], in folder: String, isLiteral: Bool = true) throws(FileError) -> [String] {
        try command(in: folder, isLiteral: isLiteral).lines(arguments)
    }

    func command(in folder: String, isLiteral: Bool = true) -> GitCommand {
        GitCommand(folder: folder, subject: "the git revision \(revision)", isLiteral: isLiteral)
    }
}
