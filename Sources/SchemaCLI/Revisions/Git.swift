import SchemaCompiler

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

#if canImport(Darwin)
import Darwin
#elseif canImport(Glibc)
import Glibc
#else
import Musl
#endif

/// Reads files as a git revision has them.
struct Git {
    private static let linkMode: String = "120000"

    let revision: String

    /// A file of the revision. Its path is as it would be given from the current folder.
    struct Entry {
        let path: String
        fileprivate let folder: String
        fileprivate let mode: String
        fileprivate let object: String
    }

    /// The file at a path, or all those beneath it. The working tree need not have the path any more.
    func entries(at path: String) throws(FileError) -> [Entry] {
        var parts: [Substring] = path.split(separator: "/")
        var rest: [Substring] = []
        func folder() -> String { (path.hasPrefix("/") ? "/" : "") + parts.map { $0 + "/" }.joined() }
        while !parts.isEmpty, !isFolder(folder()) {
            rest.insert(parts.removeLast(), at: 0)
        }
        let pattern: String = "./" + rest.joined(separator: "/")
        let listing: [UInt8] = try run(["ls-tree", "-r", "-z", "--end-of-options", revision, pattern], in: folder())
        return listing.split(separator: 0).compactMap { line in
            let fields: [String] = line.split(maxSplits: 3) { $0 == 0x20 || $0 == 0x09 }
                .map { String(decoding: $0, as: UTF8.self) }
            guard fields.count == 4, fields[1] == "blob" else { return nil }
            return Entry(path: folder() + fields[3], folder: folder(), mode: fields[0], object: fields[2])
        }
    }

    private func isFolder(_ path: String) -> Bool {
        (try? FileManager.default.contentsOfDirectory(atPath: path)) != nil
    }

    /// The bytes of a file, or of the one that a symbolic link leads to.
    func contents(of entry: Entry) throws(FileError) -> [UInt8] {
        var entry: Entry = entry
        for _ in 0..<8 {
            let bytes: [UInt8] = try run(["cat-file", "blob", entry.object], in: entry.folder)
            guard entry.mode == Git.linkMode else { return bytes }
            let parent: String = entry.path.lastIndex(of: "/").map { String(entry.path[...$0]) } ?? ""
            guard let target = try entries(at: parent + String(decoding: bytes, as: UTF8.self)).first else { break }
            entry = target
        }
        throw FileError("cannot read \(entry.path) at \(revision): the link leads to no file of that revision")
    }

    /// `FoundationEssentials` has no `Process`.
    private func run(_ arguments: [String], in folder: String) throws(FileError) -> [UInt8] {
        var (output, errors): ([Int32], [Int32]) = ([0, 0], [0, 0])
        guard pipe(&output) == 0, pipe(&errors) == 0 else { throw failure(errno) }
        #if canImport(Darwin)
        var actions: posix_spawn_file_actions_t?
        #else
        var actions: posix_spawn_file_actions_t = posix_spawn_file_actions_t()
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO)
        posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO)
        let words: [UnsafeMutablePointer<CChar>?] = (["git", "--literal-pathspecs", "-C", folder] + arguments).map {
            strdup($0)
        }
        let variables: [UnsafeMutablePointer<CChar>?] = ProcessInfo.processInfo.environment.map {
            strdup("\($0)=\($1)")
        }
        var child: pid_t = 0
        let code: Int32 = posix_spawnp(&child, "git", &actions, nil, words + [nil], variables + [nil])
        posix_spawn_file_actions_destroy(&actions)
        for pointer in words + variables { free(pointer) }
        close(output[1])
        close(errors[1])
        // What git says of a failure is short, so it cannot fill its pipe while the output is being read.
        let (bytes, complaint): ([UInt8], [UInt8]) = (drain(output[0]), drain(errors[0]))
        guard code == 0 else { throw failure(code) }
        var status: Int32 = 0
        while waitpid(child, &status, 0) < 0, errno == EINTR {}
        guard status == 0 else {
            throw FileError(
                "cannot read the git revision \(revision): \(String(decoding: complaint.prefix { $0 != 0x0A }, as: UTF8.self))"
            )
        }
        return bytes
    }

    private func failure(_ code: Int32) -> FileError { FileError("cannot run git: \(String(cString: strerror(code)))") }

    private func drain(_ descriptor: Int32) -> [UInt8] {
        defer { close(descriptor) }
        var bytes: [UInt8] = []
        var buffer: [UInt8] = Array(repeating: 0, count: 65_536)
        while true {
            let count: Int = read(descriptor, &buffer, buffer.count)
            if count > 0 { bytes += buffer[..<count] } else if count == 0 || errno != EINTR { return bytes }
        }
    }
}
