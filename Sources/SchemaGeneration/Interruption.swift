#if canImport(Darwin)
import Darwin
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// Removes a command's unfinished files when a signal, such as that of Ctrl-C, ends the process.
package enum Interruption {
    /// Nil unless the tool has the process to itself. A handler may not allocate, so these are C strings already.
    nonisolated(unsafe) private static var files: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?
    private static let capacity: Int = 4096
    nonisolated(unsafe) private static var count: Int = 0

    /// Whether a signal has to wait, and the number of one that does.
    nonisolated(unsafe) private static var isPostponing: Bool = false
    nonisolated(unsafe) private static var postponed: Int32 = 0

    /// Call it once, from `main`.
    package static func watch() {
        files = .allocate(capacity: capacity)
        files?.initialize(repeating: nil, count: capacity)
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let previous: sig_t? = signal(number) { number in
                if Interruption.isPostponing, Interruption.postponed == 0 {
                    Interruption.postponed = number
                    return
                }
                var slot: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>? = Interruption.files
                while let file = slot?.pointee {
                    unlink(file)
                    slot = slot?.successor()
                }
                signal(number, SIG_DFL)
                raise(number)
            }
            // A signal that was being ignored, as under nohup, stays so.
            if previous != nil { signal(number, previous) }
        }
    }

    /// Runs `body` to its end, for work that a handler cannot undo. A signal takes effect afterwards, and a second one at once.
    package static func postponing<Result>(_ body: () throws -> Result) rethrows -> Result {
        guard files != nil else { return try body() }
        isPostponing = true
        defer {
            isPostponing = false
            if postponed != 0 { raise(postponed) }
        }
        return try body()
    }

    /// Runs `body`, during which an interruption removes the files.
    package static func removing<Result>(_ paths: [String], _ body: () throws -> Result) rethrows -> Result {
        guard let files, count + paths.count < capacity else { return try body() }
        for (offset, path) in paths.enumerated() { files[count + offset] = strdup(path) }
        count += paths.count
        defer {
            for _ in paths {
                count -= 1
                free(exchange(&files[count], with: nil))
            }
        }
        return try body()
    }
}
