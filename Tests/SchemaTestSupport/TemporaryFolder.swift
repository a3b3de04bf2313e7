import Foundation

/// A new folder that is removed with this object.
package final class TemporaryFolder: Sendable {
    package let url: URL = FileManager.default.temporaryDirectory.appending(path: "schemagen-\(UUID().uuidString)")

    package init() throws { try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true) }

    deinit { try? FileManager.default.removeItem(at: url) }

    package func path(_ name: String) -> String { url.appending(path: name).path }

    /// Writes a file, making the folders on its way, and returns its path.
    @discardableResult
    package func write(_ name: String, _ text: String) throws -> String {
        let file: URL = url.appending(path: name)
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data(text.utf8).write(to: file)
        return file.path
    }

    package func read(_ name: String) throws -> String { try String(contentsOfFile: path(name), encoding: .utf8) }
}
