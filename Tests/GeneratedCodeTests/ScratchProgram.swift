import Foundation
import SchemaTestSupport

/// Swift files that are compiled against the RuntimeSupport that these tests were built with.
struct ScratchProgram {
    struct Failure: Error, CustomStringConvertible {
        let description: String
    }

    let folder: TemporaryFolder
    private let arguments: [String]

    init(_ files: [String: String], flags: [String] = [], allowsWarnings: Bool = false) throws {
        let folder = try TemporaryFolder()
        self.folder = folder
        arguments =
            ["swiftc", "-module-name", "Scratch", "-package-name", "scratch", "-whole-module-optimization"]
            + [allowsWarnings ? "-suppress-warnings" : "-warnings-as-errors"]
            + (flags.contains("-swift-version") ? flags : flags + ["-swift-version", "6"])
            + [
                "-I", Products.folder.appending(path: "Modules").path, "-I",
                Repository.path("Sources/SchemagenCSQLite"),
            ]
            + ["-module-cache-path", Products.folder.appending(path: "ModuleCache").path]
            + (try files.map { try folder.write($0.key, $0.value) }.sorted())
    }

    func typecheck() async throws { try await execute(arguments + ["-typecheck"]) }

    /// Builds the program and runs it in `folder`.
    func run() async throws {
        let objects = ["SchemaIR", "SchemaSQL", "SchemaStore", "RuntimeSupport"].flatMap { module in
            Repository.files(in: "Sources/\(module)", suffix: ".swift").map {
                Products.folder.appending(path: "\(module).build/\(URL(filePath: $0).lastPathComponent).o").path
            }
        }
        try await execute(arguments + objects + ["-lsqlite3", "-o", folder.path("program")])
        try await execute([folder.path("program")])
    }

    private func execute(_ command: [String]) async throws {
        let log = try FileHandle(forWritingTo: URL(filePath: folder.write("log", "")))
        defer { try? log.close() }
        let process = Process()
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments = command
        process.currentDirectoryURL = folder.url
        process.standardOutput = log
        process.standardError = log
        let status: Int32 = try await withCheckedThrowingContinuation { continuation in
            process.terminationHandler = { continuation.resume(returning: $0.terminationStatus) }
            do { try process.run() } catch { continuation.resume(throwing: error) }
        }
        guard status == 0 else { throw Failure(description: String(try folder.read("log").prefix(20_000))) }
    }
}
