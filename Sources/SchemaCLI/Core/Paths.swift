import Foundation
import SchemaCompiler

/// Arithmetic on paths, which need not exist.
enum Paths {
    /// The parts of a path from the root, with `.` and `..` worked out and no link followed.
    static func parts(of path: String) -> [String] {
        var parts: [String] = []
        for part in ((path.hasPrefix("/") ? "" : SchemaFiles.resolved(".") + "/") + path).split(separator: "/") {
            if part == ".." { _ = parts.popLast() } else if part != "." { parts.append(String(part)) }
        }
        return parts
    }

    static func absolute(_ path: String) -> String { "/" + parts(of: path).joined(separator: "/") }

    /// The way to a path from a folder.
    static func relative(_ path: String, from folder: String = ".") -> String {
        let (target, start): ([String], [String]) = (parts(of: path), parts(of: folder))
        let shared: Int = zip(target, start).prefix { $0 == $1 }.count
        let way: [String] = Array(repeating: "..", count: start.count - shared) + target.dropFirst(shared)
        return way.isEmpty ? "." : way.joined(separator: "/")
    }

    /// Whether a path is another or lies beneath it, as they are written or once their links are followed.
    static func isPath(_ path: String, in other: String) -> Bool {
        parts(of: path).starts(with: parts(of: other))
            || parts(of: SchemaFiles.resolved(path)).starts(with: parts(of: SchemaFiles.resolved(other)))
    }

    /// The deepest folder that holds all the files, spelt as they are.
    static func commonFolder(of files: [String]) -> String {
        let folders: [[Substring]] = files.map { $0.split(separator: "/", omittingEmptySubsequences: false).dropLast() }
        let shared: [Substring] = folders.reduce(folders.first ?? []) { zip($0, $1).prefix { $0 == $1 }.map(\.0) }
        return shared.isEmpty ? "." : shared == [""] ? "/" : shared.joined(separator: "/")
    }

    static func exists(_ path: String) -> Bool { FileManager.default.fileExists(atPath: path) }
}
