import Foundation
import SchemaTestSupport
import Testing

/// Runs the tutorial's commands, in a new folder beside a link to this checkout.
///
/// SwiftPM would take minutes to build the package again. So `swift` is played by the generator, the tool and the runtime
/// that were built with the tests. `SCHEMAGEN_REAL_SWIFTPM=1` uses the real one.
struct TutorialTerminal {
    private let root: TemporaryFolder
    private var folder = "."
    private var aliases: [String: [String]] = [:]
    /// The last program that was built, and its sources.
    private var built: (sources: [String: String], program: ScratchProgram)?

    init() throws {
        root = try TemporaryFolder()
        try FileManager.default.createSymbolicLink(
            atPath: root.path("schemagen"), withDestinationPath: Repository.root.path)
    }

    func read(_ file: String) throws -> String { try root.read("\(folder)/\(file)") }
    func write(_ text: String, to file: String) throws { try root.write("\(folder)/\(file)", text) }

    mutating func run(_ command: String) async throws -> CommandResult {
        if let alias = command.wholeMatch(of: /alias (\w+)='(.*)'/) {
            aliases[String(alias.1)] = words(of: alias.2)
        } else if let change = command.wholeMatch(of: /cd (\S+)/) {
            folder += "/\(change.1)"
        } else {
            let typed = words(of: command[...])
            let line = (aliases[typed[0]] ?? [typed[0]]) + typed.dropFirst()
            let isReal = line[0] != "swift" || ProcessInfo.processInfo.environment["SCHEMAGEN_REAL_SWIFTPM"] != nil
            return isReal ? try await execute(line) : try await swift(line.dropFirst())
        }
        return CommandResult(status: 0, output: "")
    }

    private func words(of command: Substring) -> [String] {
        command.matches(of: /"([^"]*)"|\S+/).map { String($0.1 ?? $0.0) }
    }

    private func execute(_ line: [String]) async throws -> CommandResult {
        try await CommandResult(running: line, in: root.url.appending(path: folder))
    }

    private mutating func swift(_ arguments: ArraySlice<String>) async throws -> CommandResult {
        let plugin = ["package", "--allow-writing-to-package-directory", "schemagen"]
        if arguments.starts(with: plugin) {
            return try await execute([product("schemagen")] + arguments.dropFirst(plugin.count))
        }
        try #require(arguments == ["build"] || arguments.starts(with: ["run", "Shelf"]), "swift \(arguments)")
        let generation = try await execute([
            product("SchemagenGenerator"), "--output", ".build", "--schema", "Sources/Shelf/Library.schema.yaml",
        ])
        guard generation.status == 0 else { return generation }
        let sources = [
            "Models.swift": try read(".build/Schemas.generated.swift"),
            "main.swift": try read("Sources/Shelf/main.swift"),
        ]
        if built?.sources != sources {
            let program = try ScratchProgram(sources)
            try await program.build()
            built = (sources, program)
        }
        guard arguments.first == "run", let built else { return generation }
        return try await execute([built.program.executable] + arguments.dropFirst(2))
    }

    private func product(_ name: String) -> String { Products.folder.appending(path: name).path }
}
