#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// A file or folder that could not be read or written, as opposed to one whose contents are wrong.
package struct FileError: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }

    /// Foundation's own descriptions vary with the platform and the locale, so the common causes are worded here.
    package init(_ action: String, _ path: String, because error: any Error) {
        let reason: String =
            switch (error as? CocoaError)?.code {
            case .fileNoSuchFile?, .fileReadNoSuchFile?: "no such file or folder"
            case .fileReadNoPermission?, .fileWriteNoPermission?: "permission denied"
            case .fileWriteFileExists?: "a file is in the way"
            case .fileWriteOutOfSpace?: "the disk is full"
            case .fileWriteVolumeReadOnly?: "the volume is read-only"
            default: "\((error as? CocoaError)?.underlying ?? error)"
            }
        self.init("\(action) \(path): \(reason)")
    }
}
