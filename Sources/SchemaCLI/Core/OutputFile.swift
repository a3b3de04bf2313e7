import SchemaCompiler

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// A file that a command writes.
struct OutputFile {
    let path: String

    init(_ path: String) { self.path = path }

    init(_ name: String, in folder: String) {
        path = folder == "." ? name : folder.hasSuffix("/") ? folder + name : folder + "/" + name
    }

    var exists: Bool { FileManager.default.fileExists(atPath: path) }

    func holds(_ text: String) -> Bool { (try? Data(contentsOf: URL(fileURLWithPath: path))) == Data(text.utf8) }

    /// Replaces the file in one step, making its folder if need be. A file that already holds the text is not
    /// touched, so that nothing that depends on it is rebuilt.
    func write(_ text: String) throws(FileError) {
        guard !holds(text) else { return }
        let url: URL = URL(fileURLWithPath: path)
        do {
            try FileManager.default.createDirectory(
                at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
            try Data(text.utf8).write(to: url, options: .atomic)
        } catch {
            throw FileError("cannot write", path, because: error)
        }
    }
}
