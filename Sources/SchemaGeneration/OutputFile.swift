import SchemaCompiler
import SchemaIR

#if canImport(Darwin)
import Darwin
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// A file that a command writes.
package struct OutputFile {
    package let path: String

    package init(_ path: String) { self.path = path }

    package init(_ name: String, in folder: String) {
        path = folder == "." ? name : folder.hasSuffix("/") ? folder + name : folder + "/" + name
    }

    package var exists: Bool { FileManager.default.fileExists(atPath: path) }

    package func holds(_ text: String) -> Bool {
        (try? Data(contentsOf: URL(fileURLWithPath: path))) == Data(text.utf8)
    }

    /// Replaces the file in one step, making its folder if need be. A file that already holds the text is not
    /// touched, so that nothing that depends on it is rebuilt.
    package func write(_ text: String) throws(FileError) {
        guard !holds(text) else { return }
        let url: URL = URL(fileURLWithPath: path)
        let folder: URL = url.deletingLastPathComponent()
        // Foundation's own atomic write goes by way of a folder that a plugin's sandbox may refuse, as Xcode Cloud's does.
        let draft: URL = folder.appending(path: ".\(UUID().uuidString).partial")
        let files: FileManager = FileManager.default
        do {
            try files.createDirectory(at: folder, withIntermediateDirectories: true)
            try Interruption.removing([draft.path]) {
                try Data(text.utf8).write(to: draft)
                try FileDescriptor.synchronize(fileAt: draft.path)
                if let mode = try? files.attributesOfItem(atPath: url.resolvingSymlinksInPath().path)[.posixPermissions]
                {
                    try files.setAttributes([.posixPermissions: mode], ofItemAtPath: draft.path)
                }
                guard rename(draft.path, path) == 0 else { throw FileError.last }
            }
        } catch {
            try? files.removeItem(at: draft)
            throw FileError("cannot write", path, because: error)
        }
    }
}
