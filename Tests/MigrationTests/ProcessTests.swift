import Foundation
import SchemaStore
import SchemaTestSupport
import Testing

/// What depends on the tool's own process: its environment, and the signals that it gets.
struct ProcessTests {
    private let project: GitProject

    init() throws {
        project = try GitProject()
        try project.folder.write(
            "Sources/App.schema.yaml", "schema: App\nentities: { A: { attributes: { a: String } } }\n")
        try project.commit()
    }

    private func start(_ line: String, in folder: String = "", environment: [String: String] = [:]) throws -> Process {
        let process = Products.process("schemagen", line.split(separator: " ").map(String.init))
        process.currentDirectoryURL = URL(filePath: project.folder.path(folder))
        process.environment = ProcessInfo.processInfo.environment.merging(environment) { $1 }
        process.standardOutput = FileHandle.nullDevice
        try process.runHearingSignals()
        return process
    }

    @Test(arguments: [false, true]) func gitsVariablesInAHookDoNotHideTheSchema(hasWorkTree: Bool) throws {
        try project.git("worktree", "add", "--quiet", project.folder.path("linked"))
        let environment =
            hasWorkTree
            ? ["GIT_DIR": "../.git/worktrees/linked", "GIT_WORK_TREE": "."]
            : ["GIT_DIR": project.folder.path(".git/worktrees/linked")]
        let process = try start(
            "check Sources --against git:HEAD:Sources/App.schema.yaml", in: "linked", environment: environment)
        process.waitUntilExit()
        #expect(process.terminationStatus == 0)
    }

    @Test(arguments: ["sample Sources -o out/s --rows 1000000", "import source.db -o out/S.schema.yaml --store out/s"])
    func anInterruptedCommandLeavesNothing(line: String) throws {
        if line.hasPrefix("import") {
            try Connection(path: project.folder.path("source.db")).executeScript(
                "CREATE TABLE t AS WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT 100000) SELECT x FROM c"
            )
        }
        func written() -> [String] {
            (try? FileManager.default.contentsOfDirectory(atPath: project.folder.path("out"))) ?? []
        }
        let process = try start(line)
        while written().isEmpty, process.isRunning { usleep(1000) }
        process.terminate()
        process.waitUntilExit()
        #expect(process.terminationReason == .uncaughtSignal && written() == [])
    }
}
