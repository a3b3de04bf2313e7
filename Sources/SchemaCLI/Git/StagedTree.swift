import Foundation
import SchemaCompiler

/// The YAML files and symbolic links that are about to be committed, laid out in a temporary folder for as long as this
/// object lives. The compiler reads them there as it would read the working tree.
final class StagedTree {
    private let top: String
    private let scratch: URL
    /// Where the copy of `top` lies.
    private let root: String
    /// The other files, which are copied if they are named. The key is the path from `top`.
    private var others: [String: (repository: String, object: String)] = [:]
    /// Each symbolic link's text, under its path from `top`.
    private var links: [String: String] = [:]

    /// Copies the index of the current folder's repository, or the one that GIT_INDEX_FILE names.
    init() throws {
        top = try StagedTree.git(in: ".").top()
        scratch = URL(filePath: SchemaFiles.resolved(FileManager.default.temporaryDirectory.path))
            .appending(path: "schemagen-\(UUID().uuidString)")
        root = scratch.path + "/tree"
        // With a `.git` of its own, the search for the project file ends where it would in the working tree.
        for folder in [".git", Paths.relative(".", from: top)] { try makeFolder(root + "/" + folder) }
        try copy(tree: try writeTree(), of: top, to: "")
        try makeLinks()
    }

    deinit { try? FileManager.default.removeItem(at: scratch) }

    /// Where the copy of a path is or would be. Nil for one outside the repository.
    func location(of path: String) throws(FileError) -> String? {
        guard let inside = pathFromTop(path) else { return nil }
        try copyIfKnown(inside)
        // The slash lets `restoringPaths` tell the current folder, and those above it, from their neighbours.
        let isAbove: Bool = Paths.isPath(".", in: top + "/" + inside)
        return root + "/" + (inside == "." ? "" : inside + (isAbove ? "/" : ""))
    }

    /// A path or a message, with each path of the copy changed to the real one, from the current folder.
    func restoringPaths(in text: String) -> String {
        var restored: String = text
        var folder: [String] = Array(Paths.parts(of: ".").dropFirst(Paths.parts(of: top).count))
        var climb: String = ""
        repeat {
            let pieces: [String] = restored.components(separatedBy: ([root] + folder).joined(separator: "/") + "/")
            restored = pieces.dropFirst().reduce(pieces[0]) { before, piece in
                let isFolderItself: Bool = piece.first.map(" ':".contains) ?? true
                return before + (climb.isEmpty && isFolderItself ? "." : climb) + piece
            }
            climb += "../"
        } while folder.popLast() != nil
        return restored
    }

    func restoringPaths(in diagnostics: [Diagnostic]) -> [Diagnostic] {
        var files: [String: SourceFile] = [:]
        func restored(_ position: SourcePosition) -> SourcePosition {
            let copy: SourceFile = position.file
            let file: SourceFile =
                files[copy.path]
                ?? SourceFile(path: restoringPaths(in: copy.path), bytes: copy.bytes, isOnDisk: copy.isOnDisk)
            files[copy.path] = file
            return SourcePosition(file: file, line: position.line, column: position.column)
        }
        return diagnostics.map { original in
            var diagnostic: Diagnostic = original
            diagnostic.message = restoringPaths(in: original.message)
            diagnostic.fix = restoringPaths(in: original.fix)
            diagnostic.position = restored(original.position)
            diagnostic.notes = original.notes.map {
                Diagnostic.Note(restoringPaths(in: $0.message), at: restored($0.position))
            }
            return diagnostic
        }
    }

    private static func git(in folder: String) -> GitCommand { GitCommand(folder: folder, subject: "git's index") }

    /// Links on the way to the repository are followed. Those inside it are left to the copy, which has them as staged.
    private func pathFromTop(_ path: String) -> String? {
        let parts: [String] = Paths.parts(of: path)
        for count in 0...parts.count {
            let start: String = SchemaFiles.resolved("/" + parts.prefix(count).joined(separator: "/"))
            guard Paths.parts(of: start).starts(with: Paths.parts(of: top)) else { continue }
            return Paths.relative(([start] + parts.dropFirst(count)).joined(separator: "/"), from: top)
        }
        return nil
    }

    /// The tree that a commit would have. Git locks an index to write it, so it is given a copy.
    private func writeTree() throws(FileError) -> String {
        var git: GitCommand = StagedTree.git(in: top)
        if let unmerged = try git.lines(["ls-files", "--unmerged", "-z"]).first {
            let path: String = top + "/" + unmerged.drop { $0 != "\t" }.dropFirst()
            throw FileError("\(Paths.relative(path).printable) has a merge conflict; resolve it, and stage the result")
        }
        let given: String = try git.lines(["rev-parse", "--git-path", "index"]).first ?? ""
        let original: String = given.hasPrefix("/") ? given : top + "/" + given
        let copy: String = scratch.path + "/index"
        do {
            // There is none until something is staged.
            if Paths.exists(original) { try Data(contentsOf: URL(filePath: original)).write(to: URL(filePath: copy)) }
        } catch {
            throw FileError("cannot copy", original, because: error)
        }
        git.index = copy
        return try git.lines(["write-tree"]).first ?? ""
    }

    private func copy(tree: String, of repository: String, to prefix: String) throws(FileError) {
        var wanted: [GitTreeItem] = []
        for item in try StagedTree.git(in: repository).items(of: tree) {
            if item.kind == .submodule {
                // One that is not checked out is an empty folder, as it is in the working tree.
                guard Paths.exists("\(repository)/\(item.path)/.git") else { continue }
                try copy(tree: item.object, of: repository + "/" + item.path, to: prefix + item.path + "/")
            } else if item.kind == .link || StagedTree.isYAML(item.path) {
                wanted.append(item)
            } else {
                others[prefix + item.path] = (repository, item.object)
            }
        }
        for (item, bytes) in zip(wanted, try contents(of: wanted.map(\.object), in: repository)) {
            if item.kind == .link {
                links[prefix + item.path] = String(decoding: bytes, as: UTF8.self)
            } else {
                try write(bytes, to: prefix + item.path)
            }
        }
    }

    private static func isYAML(_ path: String) -> Bool { path.hasSuffix(".yaml") || path.hasSuffix(".yml") }

    /// All in one run of git, which answers each with a line that ends in its size, then its bytes and a line break.
    private func contents(of objects: [String], in repository: String) throws(FileError) -> [ArraySlice<UInt8>] {
        let list: URL = scratch.appending(path: "objects")
        do { try Data(objects.map { $0 + "\n" }.joined().utf8).write(to: list) } catch {
            throw FileError("cannot write", list.path, because: error)
        }
        var rest: ArraySlice<UInt8> = try StagedTree.git(in: repository).run(["cat-file", "--batch"], input: list)[...]
        return try objects.map { object throws(FileError) in
            let header: ArraySlice<UInt8> = rest.prefix { $0 != 0x0A }
            guard let word = header.split(separator: 0x20).last, let size = Int(String(decoding: word, as: UTF8.self))
            else { throw FileError("cannot read git's index: the object \(object) is missing") }
            defer { rest = rest.dropFirst(header.count + size + 2) }
            return rest.dropFirst(header.count + 1).prefix(size)
        }
    }

    /// A link leads into the copy if it leads into the repository, and otherwise to the real place.
    private func makeLinks() throws(FileError) {
        var targets: [String: String] = [:]
        for (path, text) in links {
            let folder: String = Paths.absolute("\(top)/\(path)/..")
            let target: String = Paths.absolute(text.hasPrefix("/") ? text : folder + "/" + text)
            let inside: String? = pathFromTop(target)
            if let inside, StagedTree.isYAML(path) { try copyIfKnown(inside) }
            try makeFolder(Paths.absolute("\(root)/\(path)/.."))
            targets[root + "/" + path] = inside.map { root + "/" + $0 } ?? target
        }
        for (link, target) in targets {
            do { try FileManager.default.createSymbolicLink(atPath: link, withDestinationPath: target) } catch {
                throw FileError("cannot write", link, because: error)
            }
        }
    }

    private func copyIfKnown(_ path: String) throws(FileError) {
        guard let (repository, object) = others.removeValue(forKey: path) else { return }
        for bytes in try contents(of: [object], in: repository) { try write(bytes, to: path) }
    }

    private func write(_ bytes: ArraySlice<UInt8>, to path: String) throws(FileError) {
        let file: URL = URL(filePath: root + "/" + path)
        try makeFolder(file.deletingLastPathComponent().path)
        do { try Data(bytes).write(to: file) } catch { throw FileError("cannot write", file.path, because: error) }
    }

    private func makeFolder(_ path: String) throws(FileError) {
        do {
            try FileManager.default.createDirectory(
                atPath: Paths.absolute(path), withIntermediateDirectories: true, attributes: [.posixPermissions: 0o700])
        } catch {
            throw FileError("cannot write", path, because: error)
        }
    }
}
