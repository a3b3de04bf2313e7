import RuntimeSupport
import SchemaStore
import Testing

/// A large save puts many rows in one statement, and has a larger page cache.
@Suite struct LargeSaveTests {
    let store: TestStore

    init() throws { store = try TestStore.forum(messages: 20) }

    @Test func aDuplicateInTheMiddleLeavesNothingBehind() throws {
        let context = try store.open()
        let messages = (0..<1500).map { Message(code: $0 == 700 ? "m3" : "new \($0)", number: 100 + $0) }
        for message in messages { context.insert(message) }
        try context.withConnection { connection in
            expectFailure(.uniqueViolation, at: "Message.code") { try context.save() }
            let size = try connection.value("PRAGMA cache_size")
            #expect(size == .integer(-2000))
        }
        #expect(try store.open().count(Message.all) == 20)
        messages[700].code = nil
        let inserts = try store.sql { try context.save() }.filter { $0.hasPrefix("INSERT") }
        #expect(inserts.count < 100)
        #expect(try store.open().fetch(Message.all).map(\.number) == Array(0..<20) + Array(100..<1600))
    }

    @Test func anAppsOwnTriggerKeepsItsConflictClause() throws {
        try store.tamper(
            """
            CREATE TABLE latest (mood INTEGER PRIMARY KEY, number INTEGER);
            CREATE TRIGGER noteLatest AFTER INSERT ON Message
            BEGIN INSERT OR REPLACE INTO latest VALUES (new.mood, new.number); END
            """)
        let context = try store.open()
        for number in 0..<200 { context.insert(Message(number: number, mood: number % 2)) }
        try context.save()
        #expect(try store.rows("SELECT number FROM latest ORDER BY mood") == [[.integer(198)], [.integer(199)]])
    }
}
