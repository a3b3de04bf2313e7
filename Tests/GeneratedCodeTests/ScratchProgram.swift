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
                Repository.path("Sources/SchemagenCSQLite"), "-I", Repository.path("Sources/SchemagenCZlib"),
                "-I", Repository.path("Sources/SchemagenCPostgres"),
            ]
            + ["-module-cache-path", Products.folder.appending(path: "ModuleCache").path]
            + (try files.map { try folder.write($0.key, $0.value) }.sorted())
    }

    func typecheck() async throws { try await execute(arguments + ["-typecheck"]) }

    /// Where `build` puts the program.
    var executable: String { folder.path("program") }

    func build() async throws {
        let objects = ["SchemaIR", "SchemaSQL", "SchemaStore", "RuntimeSupport"].flatMap { module in
            Repository.files(in: "Sources/\(module)", suffix: ".swift").map {
                Products.folder.appending(path: "\(module).build/\(URL(filePath: $0).lastPathComponent).o").path
            }
        }
        try await execute(arguments + objects + ["-lsqlite3", "-o", executable])
    }

    /// Builds the program and runs it in `folder`.
    func run() async throws {
        try await build()
        try await execute([executable])
    }

    private func execute(_ command: [String]) async throws {
        let result = try await CommandResult(running: command, in: folder.url)
        guard result.status == 0 else { throw Failure(description: String(result.output.prefix(20_000))) }
    }
}
