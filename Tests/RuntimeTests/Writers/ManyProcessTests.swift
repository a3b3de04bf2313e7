import Foundation
import LabModels
import RuntimeSupport
import SchemaStore
import SchemaTestSupport
import Testing

@Suite struct ManyProcessTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    @Test func seatsAreBookedExactlyToTheLimitWhileHeartbeatsGoOn() throws {
        _ = try store.container()
        let holder = try Connection(path: store.path)
        try holder.execute("BEGIN IMMEDIATE")
        let workers = try (0..<4).map { _ in try Worker("book", store.path, "500") }
        for worker in workers { worker.awaitFirstLine() }
        try holder.execute("COMMIT")
        let outputs = try workers.map { try $0.lines() }
        #expect(outputs.allSatisfy { $0.count == 2 && $0[0] == "beating" }, "\(outputs)")
        #expect(outputs.compactMap { Int($0.last?.split(separator: " ").last ?? "") }.reduce(0, +) == 500)
        let context = try store.open()
        #expect(try context.fetch(Entry.all).map(\.number) == Array(0..<500))
        #expect(try context.count(Bead.all) == 4 * 3)
    }

    @Test(arguments: ["write", "once"])
    func aKillLeavesAllOrNothingAndNoIdIsUsedTwice(command: String) throws {
        try store.seed(Counter(value: 0))
        var random = SeededGenerator(seed: 16)
        var (shown, interrupted): ([String], Int) = ([], 0)
        for _ in 0..<200 {
            let worker = try Worker(command, store.path)
            // The first line comes from inside a transaction.
            worker.awaitFirstLine()
            usleep(UInt32(random.number(in: 0...6000)))
            worker.stop()
            let lines = try worker.lines()
            shown += lines.filter { $0.hasPrefix("id ") }
            let value = Int(try store.rows("SELECT value FROM Counter")[0][0].integer!)
            let confirmed = lines.compactMap { $0.hasPrefix("saved ") ? Int($0.dropFirst(6)) : nil }.max() ?? 0
            try #require(value >= confirmed, "\(lines)")
            let groups = try store.rows("SELECT number, count(*) FROM Entry GROUP BY 1 ORDER BY 1")
            try #require(groups == (0..<Int64(value)).map { [.integer($0 + 1), .integer(3)] })
            let last = try #require(shown.last.flatMap { PersistentID(text: String($0.dropFirst(3))) })
            if try store.open().model(for: last, as: Entry.self) == nil { interrupted += 1 }
        }
        #expect(Set(shown).count == shown.count)
        #expect(interrupted > 20, "Only \(interrupted) kills came before a commit")
        let container = try store.container()
        #expect(try container.checkIntegrity() == [])
        try container.write { $0.insert(Entry(number: 0)) }
        #expect(!FileManager.default.fileExists(atPath: store.path + "-keys"))
    }

    /// A kill or a full disk can come between making the file and writing the key, or giving the file its permissions.
    @Test(arguments: [0o600, 0], [false, true])
    func theNextInsertRemovesAnEmptyKeysFile(permissions: Int, savesInside: Bool) throws {
        let (container, keys) = (try store.container(), store.path + "-keys")
        try Data().write(to: URL(filePath: keys))
        try FileManager.default.setAttributes([.posixPermissions: permissions], ofItemAtPath: keys)
        try container.write {
            $0.insert(Entry(number: 1))
            if savesInside { try $0.save() }
        }
        #expect(try store.open().count(Entry.all) == 1)
        #expect(!FileManager.default.fileExists(atPath: keys))
    }
}
