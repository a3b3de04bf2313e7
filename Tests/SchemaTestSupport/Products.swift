import Foundation

/// What was built along with the tests.
package enum Products {
    private final class Marker {}

    /// On Linux the tests' bundle is the folder of build products, and on macOS it lies in that folder.
    package static let folder: URL = {
        let bundle = Bundle(for: Marker.self).bundleURL
        return bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
    }()

    /// A process for one of the programs, ready to run.
    package static func process(_ name: String, _ arguments: [String]) -> Process {
        let process = Process()
        process.executableURL = folder.appending(path: name)
        process.arguments = arguments
        return process
    }
}

extension Process {
    /// A child inherits the thread's blocked signals, and the threads that run tests block them all.
    package func runHearingSignals() throws {
        var (none, blocked) = (sigset_t(), sigset_t())
        pthread_sigmask(SIG_SETMASK, &none, &blocked)
        defer { pthread_sigmask(SIG_SETMASK, &blocked, nil) }
        try run()
    }
}
