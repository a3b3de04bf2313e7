import Foundation
import RuntimeSupport
import SchemaStore
import SchemagenCSQLite

extension TestStore {
    /// A store of the Forum schema. Message `n` is in channel `n / 10` and has label `n / 5`, and a team has two
    /// channels. Each is named by its initial and its number. A third of the messages have the highest mood, 2.
    /// Every fourth is a poll with `n` choices, and the last five are due.
    static func forum(messages count: Int) throws -> TestStore {
        let store = try TestStore(ForumSchema.self)
        _ = try store.container()
        func numbers(below end: Int) -> String {
            "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < \(end))"
        }
        try store.tamper(
            """
            BEGIN;
            \(numbers(below: count / 20)) INSERT INTO Team (_id, name) SELECT 1000000 + i, 't' || i FROM n;
            \(numbers(below: count / 10)) INSERT INTO Channel (_id, name, number, team)
                SELECT 2000000 + i, 'c' || i, i, 1000000 + i / 2 FROM n;
            \(numbers(below: count / 5)) INSERT INTO Label (_id, name) SELECT 3000000 + i, 'l' || i FROM n;
            \(numbers(below: count)) INSERT INTO Message (_id, _entity, code, number, mood, channel, choices, due)
                SELECT 4000000 + i, iif(i % 4 = 2, 'Poll', 'Message'), 'm' || i, i, i % 3, 2000000 + i / 10,
                    iif(i % 4 = 2, i, NULL), iif(i >= \(count - 5), i, NULL) FROM n;
            \(numbers(below: count)) INSERT INTO "Label.messages" (source, target)
                SELECT 3000000 + i / 5, 4000000 + i FROM n;
            COMMIT
            """)
        return store
    }
}

extension ModelContext {
    /// How many instructions of SQLite's virtual machine some work takes on the context's connection.
    func steps(_ work: () throws -> Void) throws -> Int {
        let count = UnsafeMutablePointer<Int>.allocate(capacity: 1)
        count.initialize(to: 0)
        defer { count.deallocate() }
        // The context holds one connection for as long as this runs.
        return try withConnection { connection in
            sqlite3_progress_handler(
                connection.handle, 1,
                {
                    $0?.assumingMemoryBound(to: Int.self).pointee += 1
                    return 0
                }, count)
            defer { sqlite3_progress_handler(connection.handle, 0, nil, nil) }
            try work()
            return count.pointee
        }
    }
}
