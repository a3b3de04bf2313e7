import Foundation
import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaTools
import Testing

/// Migrations that are killed, and that meet one another.
struct InterruptionTests {
    private let project: GitProject
    private let file = "Migrations/App/0001-step.migration.yaml"

    /// A step that repairs, renames, rebuilds, moves links and indexes. `store` has not taken it.
    init() throws {
        project = try GitProject()
        try project.write(
            entities:
                "Team: { relationships: { people: [Person] } }\nPerson: { attributes: { n: Int16 }, relationships: { team: 'Team?' } }"
        )
        try project.commit()
        project.run("sample @ -o @/store --rows 300")
        try project.write(
            entities: """
                Club: { renamedFrom: Team, relationships: { people: { to: [Person], inverse: team } } }
                Person: { attributes: { n: { type: Double, indexed: true }, tag: String }, relationships: { team: [Club] } }
                """)
        project.run("migration add step --schema @")
        try project.decide("repair: UPDATE Person SET n = n / 2\nset:\n  Person.tag: printf('%500d', n)", in: file)
    }

    private func history() throws -> SchemaHistory {
        try #require(Compiler.compile(paths: [project.folder.url.path]).histories.first)
    }

    private func launch(_ arguments: String...) throws -> (process: Process, output: Pipe) {
        let (process, output) = (Products.process("schemagen", arguments), Pipe())
        process.standardOutput = output
        try process.run()
        return (process, output)
    }

    /// A copy of the files at a moment is what a kill at that moment leaves: SQLite holds back nothing that it has written.
    @Test func theFilesAtAnyStatementAreTheOldStoreAndMigrateAgain() throws {
        let (history, path, images) = try (history(), project.folder.path("store"), TemporaryFolder())
        let original = try TestStore(at: path).dump()
        let store = try TestStore(at: path)
        // With so small a cache, uncommitted pages reach the disk.
        try store.connection.executeScript("PRAGMA cache_size = 2")
        store.connection.trace = { sql in
            guard !sql.hasPrefix("SELECT"), sql != "PRAGMA foreign_keys = ON" else { return }
            let number = ((try? FileManager.default.contentsOfDirectory(atPath: images.url.path)) ?? []).count {
                !$0.hasSuffix("-wal")
            }
            for suffix in ["", "-wal"] {
                try? FileManager.default.copyItem(atPath: path + suffix, toPath: images.path("\(number)\(suffix)"))
            }
        }
        try Migrator(store.connection, to: history).run()
        store.connection.trace = nil
        let migrated = try store.dump()

        let count = try FileManager.default.contentsOfDirectory(atPath: images.url.path).count { !$0.hasSuffix("-wal") }
        #expect(try count > 20 && Data(contentsOf: images.url.appending(path: "\(count - 1)-wal")).count > 100_000)
        for number in 0..<count {
            let survivor = try TestStore(at: images.path("\(number)"))
            #expect(
                try survivor.rows("PRAGMA integrity_check") == ["ok"] && survivor.dump() == original,
                "statement \(number)")
            try Migrator(survivor.connection, to: history).run()
            #expect(try survivor.dump() == migrated, "statement \(number)")
        }
    }

    /// It does not await: the test would go on only after most others, and the process would take a core until then.
    @Test func aProcessThatIsKilledLeavesTheOldStore() throws {
        let path = project.folder.path("store")
        let original = try TestStore(at: path).dump()
        let decided = try project.folder.read(file)
        let endless = "(WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT max(x) FROM c)"
        try project.decide(
            "set:\n  Person.tag: iif(_id < (SELECT max(_id) FROM Person), hex(zeroblob(20000)), \(endless))", in: file)
        let (process, _) = try launch("migrate", path, "--schema", project.folder.url.path)
        while process.isRunning,
            (try? FileManager.default.attributesOfItem(atPath: path + "-wal")[.size] as? Int) ?? 0 < 1_000_000
        {
            usleep(10_000)
        }
        try #require(process.isRunning)
        kill(process.processIdentifier, SIGKILL)
        process.waitUntilExit()
        #expect(try TestStore(at: path).dump() == original)
        try project.folder.write(file, decided)
        #expect(project.run("migrate @/store --schema @").contains("was migrated"))
    }

    @Test func ofProcessesThatOpenAnOldStoreAtOnceOneMigratesAndAllGoOn() async throws {
        let path = project.folder.path("store")
        let store = try TestStore(at: path)
        let expected = try store.rows("SELECT sum(n / 2) * 1.0 FROM Person")
        // Holding the lock for a moment lets each of them see the old store first.
        try store.connection.executeScript("BEGIN IMMEDIATE")
        let runs = try (0..<3).map { _ in try launch("migrate", path, "--schema", project.folder.url.path) }
        try await Task.sleep(for: .milliseconds(700))
        try store.connection.executeScript("COMMIT")
        let outputs = runs.map { String(decoding: $0.output.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self) }
        for run in runs { run.process.waitUntilExit() }
        #expect(runs.map(\.process.terminationStatus) == [0, 0, 0])
        #expect(
            outputs.count { $0.contains("was migrated") } == 1 && outputs.count { $0.contains("is up to date") } == 2)
        #expect(try store.rows("SELECT sum(n) FROM Person") == expected)
    }

    @Test func severalConnectionsCanCreateOneStoreAtOnce() throws {
        let history = try history()
        for round in 0..<10 {
            let path = project.folder.path("new\(round)")
            DispatchQueue.concurrentPerform(iterations: 4) { _ in
                #expect(throws: Never.self) { try Migrator(Connection(path: path), to: history).run() }
            }
            #expect(try StoreLayout(history.schema).differences(in: Connection(path: path)) == [])
        }
    }
}
