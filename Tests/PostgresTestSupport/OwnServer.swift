import Foundation
import SchemaPostgres
import SchemaTestSupport

/// A server of one test's own, which it can crash and start again.
package final class OwnServer: Sendable {
    private let folder: String = "/tmp/schemagen-postgres.\(UUID().uuidString.prefix(8))"

    package init() throws { try start() }

    deinit {
        try? crash()
        try? FileManager.default.removeItem(atPath: folder)
    }

    package var url: String { "postgres://app@/app?host=\(folder)" }

    package func start() throws { try run("start") }
    package func stop() throws { try run("stop") }
    package func crash() throws { try run("crash") }

    /// From its next start on, it only reads.
    package func becomeReplica() throws { try Data().write(to: URL(filePath: folder + "/data/standby.signal")) }

    /// Foundation's `Process` would wait for the server too, which inherits a socket of its.
    private func run(_ command: String) throws {
        let words: [UnsafeMutablePointer<CChar>?] =
            ([
                "/bin/sh", "-c", "\"$0\" \"$@\" >/dev/null 2>&1", Repository.path("Scripts/postgres.sh"), command,
                folder,
            ] as [String]).map { strdup($0) }
        let variables: [UnsafeMutablePointer<CChar>?] = ProcessInfo.processInfo.environment.map {
            strdup("\($0)=\($1)")
        }
        defer { for text in words + variables { free(text) } }
        #if os(Linux)
        var (attributes, actions) = (posix_spawnattr_t(), posix_spawn_file_actions_t())
        #else
        var (attributes, actions): (posix_spawnattr_t?, posix_spawn_file_actions_t?) = (nil, nil)
        #endif
        // The server must have neither the blocked signals of this thread, nor the pipes that other tests wait on.
        var (none, process, status) = (sigset_t(), pid_t(), Int32(-1))
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))
        posix_spawn_file_actions_init(&actions)
        for descriptor in 3..<Int32(min(getdtablesize(), 8192)) {
            posix_spawn_file_actions_addclose(&actions, descriptor)
        }
        defer {
            posix_spawnattr_destroy(&attributes)
            posix_spawn_file_actions_destroy(&actions)
        }
        if posix_spawn(&process, "/bin/sh", &actions, &attributes, words + [nil], variables + [nil]) == 0 {
            waitpid(process, &status, 0)
        }
        guard status == 0 else { throw StoreError(.connectionFailed, "Scripts/postgres.sh \(command) failed") }
    }
}
