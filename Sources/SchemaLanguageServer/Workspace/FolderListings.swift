import Foundation
import SchemaCompiler

/// Remembers which schema files lie beneath a folder, since a target may have thousands of other files.
///
/// Not every editor says when a file appears, so a listing also lapses, after fifty times as long as it took to make.
/// That of a small folder is gone by the next keystroke, and a large one is searched for a fiftieth of the time.
final class FolderListings: @unchecked Sendable {
    private let lock: NSLock = NSLock()
    private var listings: [String: (files: [String], expiry: ContinuousClock.Instant)] = [:]

    /// The files that a path of the project file stands for. One that leads nowhere is reported on that file.
    func files(at path: String) -> [String] {
        let start: ContinuousClock.Instant = .now
        if let known = lock.withLock({ listings[path] }), start < known.expiry { return known.files }
        let files: [String] = ((try? SchemaFiles.find(in: [path])) ?? []).map(Documents.normalized)
        lock.withLock { listings[path] = (files, .now + (.now - start) * 50) }
        return files
    }
}
