import Foundation

/// The checkout that the tests were built from.
package enum Repository {
    package static let root: URL = URL(filePath: #filePath).deletingLastPathComponent().deletingLastPathComponent()
        .deletingLastPathComponent()

    package static func path(_ relative: String) -> String { root.appending(path: relative).path }
    package static func read(_ relative: String) throws -> String {
        try String(contentsOfFile: path(relative), encoding: .utf8)
    }

    /// The files beneath a folder whose names have the suffix, relative to the root and sorted.
    package static func files(in folder: String, suffix: String) -> [String] {
        ((try? FileManager.default.subpathsOfDirectory(atPath: path(folder))) ?? []).filter { $0.hasSuffix(suffix) }
            .sorted().map { "\(folder)/\($0)" }
    }
}
