import Foundation
import SchemaCompiler

/// Reads files as a git revision has them.
struct Git {
    private static let linkMode: String = "120000"

    let revision: String

    /// A file of the revision.
    struct Entry {
        /// As it would be given from the current folder.
        var path: String
        /// Whether a symbolic link or a submodule leads to it, so that the log of its path does not tell its history.
        var isIndirect: Bool = false
        /// Where it really lies.
        fileprivate let location: String
        fileprivate let folder: String
        fileprivate let mode: String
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
        for line in try run(["ls-tree", "-r", "-z", "--end-of-options", revision, "./" + rest], in: folder).split(
            separator: 0)
        {
            let fields: [String] = line.split(maxSplits: 3) { $0 == 0x20 || $0 == 0x09 }.map {
                String(decoding: $0, as: UTF8.self)
            }
            guard fields.count == 4,
                !fields[3].dropFirst(rest.count).split(separator: "/").contains(where: { $0.hasPrefix(".") })
            else { continue }
            let entry = Entry(
                path: folder + fields[3], location: SchemaFiles.resolved(folder + ".") + "/" + fields[3],
                folder: folder, mode: fields[0],
                object: fields[2])
            found += fields[1] == "blob" && entry.mode != Git.linkMode ? [entry] : try follow(entry, visited: &visited)
        }
        return found
    }

    /// What a symbolic link or a submodule leads to. One that cannot be followed matters only if schemas are there now.
    private func follow(_ entry: Entry, visited: inout Set<String>) throws(FileError) -> [Entry] {
        do throws(FileError) {
            var target: String = entry.path
            var git = Git(revision: entry.object)
            if entry.mode == Git.linkMode {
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

    /// Inside a submodule, the revision means the commit that the enclosing repository has for it, unless the command is
    /// run from within the submodule.
    private func pinned(for path: String) throws(FileError) -> Git {
        let tops: [String] = try lines(
            ["rev-parse", "--show-toplevel", "--show-superproject-working-tree"], in: Git.split(path).folder)
        guard tops.count == 2, !(SchemaFiles.resolved(".") + "/").hasPrefix(tops[0] + "/") else { return self }
        let place: String = "\(try pinned(for: tops[1]).revision):\(tops[0].dropFirst(tops[1].count + 1))"
        return Git(revision: try lines(["rev-parse", "--verify", "--end-of-options", place], in: tops[1]).first ?? "")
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
        try run(["cat-file", "blob", entry.object], in: entry.folder)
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
        guard
            deleted.allSatisfy({
                $0.hasPrefix(own) || MigrationFile.isMigrationFile($0) || ReleaseRecord.isReleaseFile($0)
            })
        else { return nil }
        return try lines(
            ["rev-list", "--full-history", "--end-of-options", git.revision, "--", "./" + rest], in: folder)
    }

    private func lines(_ arguments: [String], in folder: String, isLiteral: Bool = true) throws(FileError) -> [String] {
        try run(arguments, in: folder, isLiteral: isLiteral).split { $0 == 0x0A || $0 == 0 }.map {
            String(decoding: $0, as: UTF8.self)
        }
    }

    private func run(_ arguments: [String], in folder: String, isLiteral: Bool = true) throws(FileError) -> [UInt8] {
        let (process, output, errors): (Process, Pipe, Pipe) = (Process(), Pipe(), Pipe())
        let ended = DispatchSemaphore(value: 0)
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments = ["git"] + (isLiteral ? ["--literal-pathspecs"] : []) + ["-C", folder] + arguments
        process.environment = Git.environment
        (process.standardOutput, process.standardError) = (output, errors)
        // `waitUntilExit` polls, which would cost each call more than git takes.
        process.terminationHandler = { _ in ended.signal() }
        let bytes: Data?
        let complaint: Data?
        do {
            try process.run()
            // What git says of a failure is short, so it cannot fill its pipe while the output is being read.
            bytes = try output.fileHandleForReading.readToEnd()
            complaint = try errors.fileHandleForReading.readToEnd()
        } catch {
            throw FileError("cannot run", "git", because: error)
        }
        ended.wait()
        guard process.terminationStatus == 0 else {
            let line = String(decoding: complaint?.prefix { $0 != 0x0A } ?? Data(), as: UTF8.self)
            throw FileError("cannot read the git revision \(revision): \(line)")
        }
        return Array(bytes ?? Data())
    }

    /// A hook may be given GIT_DIR alone. Git would then take each folder that it is run in for the top of the working
    /// tree, so it is left to find the repository itself. With GIT_WORK_TREE the two are meant, from the current folder.
    private static var environment: [String: String] {
        var variables: [String: String] = ProcessInfo.processInfo.environment
        let isMeant: Bool = variables["GIT_WORK_TREE"] != nil
        for name in ["GIT_DIR", "GIT_WORK_TREE"] {
            variables[name] = isMeant ? variables[name].map { URL(filePath: $0).path } : nil
        }
        return variables
    }
}
