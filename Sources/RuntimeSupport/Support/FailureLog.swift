#if canImport(os)
import os
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// Tells the developer of a failure that no call could throw. An error holds no stored value, so it is not redacted.
func log(_ error: PersistenceError) {
    #if canImport(os)
    Logger(subsystem: "schemagen", category: error.kind.description).error("\(error.description, privacy: .public)")
    #else
    let line: String = "schemagen: \(error.kind): \(error)\n"
    _ = write(STDERR_FILENO, line, line.utf8.count)
    #endif
}
