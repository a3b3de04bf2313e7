import Foundation
import SchemaTestSupport

/// How a program exited, and what it wrote to standard output and standard error together.
struct CommandResult {
    let status: Int32
    let output: String
}

extension CommandResult {
    init(running command: [String], in folder: URL) async throws {
        let logs = try TemporaryFolder()
        let log = try FileHandle(forWritingTo: URL(filePath: logs.write("log", "")))
        defer { try? log.close() }
        let process = Process()
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments = command
        process.currentDirectoryURL = folder
        process.standardOutput = log
        process.standardError = log
        let status: Int32 = try await withCheckedThrowingContinuation { continuation in
            process.terminationHandler = { continuation.resume(returning: $0.terminationStatus) }
            do { try process.run() } catch { continuation.resume(throwing: error) }
        }
        self.init(status: status, output: try logs.read("log"))
    }
}
