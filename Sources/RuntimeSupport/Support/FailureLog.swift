#if canImport(os)
import Darwin
import os
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// Tells the developer of a failure that no call could throw. An error holds no stored value, so it is not redacted.
package func logFailure(_ text: String, kind: String) {
    #if canImport(os)
    Logger(subsystem: "schemagen", category: kind).error("\(text, privacy: .public)")
    #else
    let line: String = "schemagen: \(kind): \(text)\n"
    _ = write(STDERR_FILENO, line, line.utf8.count)
    #endif
}

/// Logs if the process ends while a main context still awaits its autosave, as a script's may.
enum ExitWarning {
    private static let waiting: Locked<Int> = {
        atexit {
            guard ExitWarning.waiting.withLock({ $0 > 0 }) else { return }
            logFailure(
                "the process ended before the main context had saved its last edits. Call save() first",
                kind: "autosave")
        }
        return Locked(0)
    }()

    static func note(isWaiting: Bool) { waiting.withLock { $0 += isWaiting ? 1 : -1 } }
}
