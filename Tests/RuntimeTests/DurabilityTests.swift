import Foundation
import LabModels
import SchemaTestSupport
import Testing

@testable import RuntimeSupport

@Suite struct DurabilityTests {
    let store: TestStore

    init() throws {
        store = try TestStore(LabSchema.self)
        try store.seed(Counter(value: 0))
    }

    /// Returns how many saves the store holds, each of which must be whole.
    private func wholeSaves() throws -> Int {
        let context = try store.open()
        let saves = try context.one(Counter.all).value
        #expect(
            try context.count(Entry.all) == 3 * saves
                && context.count(Entry.where { $0.number == saves }) == min(3, 3 * saves))
        return saves
    }

    @Test func aKilledWriterLosesNoAcknowledgedSave() throws {
        var random = SeededGenerator(seed: 1)
        for _ in 0..<200 {
            let worker = try Worker("append", store.path)
            worker.awaitFirstLine()
            usleep(UInt32(random.number(in: 0...8000)))
            worker.stop()
            let acknowledged = try #require(worker.lines().last.flatMap { Int($0.dropFirst("saved ".count)) })
            #expect((acknowledged...acknowledged + 1).contains(try wholeSaves()))
        }
        #expect(try wholeSaves() > 0)
        #expect(try store.container().checkIntegrity() == [])
    }

    @Test func fourProcessesCountExactly() throws {
        let workers = try (0..<4).map { _ in try Worker("increment", store.path, "100") }
        #expect(try workers.flatMap { try $0.lines() } == [])
        #expect(try store.open().one(Counter.all).value == 400)
    }

    @Test func aFileThatCannotGrowLosesNothing() throws {
        let lines = try Worker("fill", store.path, "600000").lines()
        #expect(lines.last == "error diskFull")
        #expect(try lines.dropLast().last == "saved \(wholeSaves())")
    }

    @Test func aFullDiskKeepsTheEditsForAnotherTry() throws {
        let container = try store.container()
        func limit(_ pages: Int) throws {
            try container.withConnection {
                _ = try $0.execute("PRAGMA max_page_count = \(raw: String(pages))")
            }
        }
        try limit(1)
        let context = ModelContext(container)
        let counter = try context.one(Counter.all)
        counter.value = 1
        for _ in 0..<3 { _ = Entry(number: 1, padding: String(repeating: "x", count: 100_000), counter: counter) }
        expectFailure(.diskFull) { try context.save() }
        #expect(try wholeSaves() == 0)
        try limit(100_000)
        try context.save()
        #expect(try wholeSaves() == 1)
    }

    @Test func aReadOnlyFileCanBeReadAndRefusesASave() throws {
        try FileManager.default.setAttributes([.posixPermissions: 0o777], ofItemAtPath: store.folder.url.path)
        try FileManager.default.setAttributes([.posixPermissions: 0o444], ofItemAtPath: store.path)
        #expect(try Worker("unprivileged", store.path).lines() == ["read 0", "error readOnly"])
        #expect(try wholeSaves() == 0)
    }

    @Test func aSaveWorksOnceTheFileIsWritableAgain() throws {
        try FileManager.default.setAttributes([.posixPermissions: 0o777], ofItemAtPath: store.folder.url.path)
        #expect(try Worker("recover", store.folder.path("own.sqlite")).lines() == ["failed", "saved"])
    }

    @Test(arguments: [["-shm"], ["-wal", "-shm"]]) func closingKeepsAnotherProcesssLog(removed: [String]) throws {
        var container: ModelContainer? = try store.container()
        for suffix in removed { try FileManager.default.removeItem(atPath: store.path + suffix) }
        #expect(try Worker("increment", store.path, "3").lines() == [])
        withExtendedLifetime(container) {}
        container = nil
        #expect(try store.open().one(Counter.all).value == 3)
    }

    @Test func aCopyWithoutALogGetsOneAtItsFirstSave() throws {
        let copy = store.folder.path("copy")
        try store.tamper("VACUUM INTO '\(copy)'")
        let container = try ModelContainer(for: LabSchema.self, at: URL(filePath: copy))
        let context = ModelContext(container)
        for mode in ["delete", "wal"] {
            try context.one(Counter.all).value += 1
            #expect(try container.withConnection { try $0.value("PRAGMA journal_mode") }.text == mode)
            try context.save()
        }
    }

    @Test func aRelativeURLIsResolvedWhenTheStoreOpens() throws {
        let depth = FileManager.default.currentDirectoryPath.split(separator: "/").count
        let url = try #require(URL(string: "file:" + String(repeating: "../", count: depth) + store.path.dropFirst()))
        let container = try ModelContainer(for: LabSchema.self, at: url)
        #expect(try container.withConnection(\.path) == store.path)
    }

    @Test func whatIsNotAStoreIsLeftAlone() throws {
        let text = try store.folder.write("notes.txt", String(repeating: "Not a database. ", count: 100))
        let database = store.folder.path("other.sqlite")
        try store.tamper("ATTACH '\(database)' AS other; CREATE TABLE other.t (x)")
        for path in [text, database] {
            let before = try Data(contentsOf: URL(filePath: path))
            expectFailure(.notAStore) { try ModelContainer(for: LabSchema.self, at: URL(filePath: path)) }
            #expect(try Data(contentsOf: URL(filePath: path)) == before)
        }
        expectFailure(.cannotOpen) { try ModelContainer(for: LabSchema.self, at: URL(filePath: text + "/no/store")) }
    }

    @Test(arguments: [false, true]) func aBackupIsAWholeStore(isInMemory: Bool) throws {
        let container = isInMemory ? try ModelContainer(inMemoryFor: LabSchema.self) : try store.container()
        let context = ModelContext(container)
        let writer = Writer(name: "Saved")
        context.insert(writer)
        try context.save()
        context.insert(Writer(name: "Unsaved"))
        let url = store.folder.url.appending(path: "backup.sqlite")
        try container.backUp(to: url)
        expectFailure(.cannotOpen) { try container.backUp(to: url) }
        let copy = ModelContext(try ModelContainer(for: LabSchema.self, at: url, migrate: .never))
        #expect(try copy.fetch(Writer.all) == [copy.model(for: #require(writer.persistentID), as: Writer.self)])
    }

    @Test(arguments: [
        ("DELETE FROM Chapter", "Manual.chapters"), ("UPDATE Writer SET age = -1", "Writer.age"),
        ("UPDATE Bead SET previous = NULL", "Bead.next"),
        ("UPDATE Work SET \"Novel.length\" = NULL", "Novel.length"), ("UPDATE Work SET _entity = 'Work'", "Work."),
        ("ALTER TABLE Topic DROP COLUMN rank", "."),
    ]) func theIntegrityCheckFinds(sql: String, expected: String) throws {
        try store.seed(
            ManualChapter(title: "a", manual: Manual(id: 1)), Novel(title: "A", writer: Writer(name: "Ann")),
            Bead(number: 0, next: Bead(number: 1)))
        try store.tamper(sql)
        #expect(try store.container().checkIntegrity().map { "\($0.entity ?? "").\($0.property ?? "")" } == [expected])
    }
}
