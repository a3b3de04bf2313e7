import Foundation
import SchemaStore
import SchemagenCSQLite
import Testing

@testable import RuntimeSupport

/// Costs are counted in SQLite's instructions and pages, so they are the same on any machine.
@Suite struct QueryCostTests {
    enum Edits: CaseIterable { case none, few, many }

    /// Each takes the number of messages, and gives a number that does not depend on it.
    private typealias Question = (name: String, answer: Int, ask: (ModelContext, Int) throws -> Int?)

    private var questions: [Question] {
        func count(_ name: String, _ answer: Int, _ query: @escaping (Int) -> Query<some Any>) -> [Question] {
            [
                (name + ", fetch", answer, { try $0.fetch(query($1)).count }),
                (name + ", count", answer, { try $0.count(query($1)) }),
                (name + ", first", 1, { try $0.first(query($1)).map { _ in 1 } }),
            ]
        }
        let conditions: [[Question]] = [
            count("to-one", 10) { _ in Message.where { $0.channel.name == "c7" } },
            count("to-one, by an index", 10) { _ in Message.where { $0.channel.number == 7 } },
            count("to-one, by a range", 30) { size in Message.where { $0.channel.number >= size / 10 - 3 } },
            count("to-one, by several values", 20) { _ in Message.where { $0.channel.name.isIn(["c7", "c9"]) } },
            count("to-one and a common value", 4) { _ in Message.where { $0.mood == 1 && $0.channel.name == "c7" } },
            count("to-one, last 5", 5) { _ in
                Message.where { $0.channel.name == "c7" }.order(by: \.number, .descending).limit(5)
            },
            count("either of two paths", 15) { _ in
                Message.where { $0.channel.name == "c7" || $0.labels.any { $0.name == "l30" } }
            },
            count("to-many", 1) { _ in Channel.where { $0.messages.any { $0.code == "m77" } } },
            count("many-to-many", 5) { _ in Message.where { $0.labels.any { $0.name == "l30" } } },
            count("two to-ones", 20) { _ in Message.where { $0.channel.team.name == "t7" } },
            count("two to-manys", 1) { _ in Team.where { $0.channels.any { $0.messages.any { $0.number == 77 } } } },
            count("to-many, then to-one", 2) { _ in Label.where { $0.messages.any { $0.channel.name == "c7" } } },
            count("to-one, then to-many", 10) { _ in Message.where { $0.channel.messages.any { $0.code == "m77" } } },
            count("to-many, by either of two values", 2) { _ in
                Channel.where { $0.messages.any { $0.number == 7 || $0.number == 77 } }
            },
            count("either of two ranges", 8) { size in Message.where { $0.number < 3 || $0.due > size - 10 } },
            count("no destination", 0) { _ in Channel.where { $0.team == nil && $0.number != 80 && $0.number != 81 } }
                .dropLast(),
            count("a common value and a range", 3) { size in Message.where { $0.mood == 1 && $0.number >= size - 9 } },
            count("a page by a compound index", 20) { size in
                Message.where { $0.mood == 1 && $0.number < size - 100 }.order(by: \.number, .descending).limit(20)
            },
            count("a page by another index", 20) { size in
                Message.where { $0.channel.number > 0 && $0.number > size / 4 }.order(by: \.number).limit(20)
            },
            count("a page with a tie-break", 20) { size in
                Message.where { $0.number > size - 100 || ($0.number == size - 100 && $0.votes > 0) }.order(
                    by: \.number
                ).order(by: \.votes).limit(20)
            },
            count("an early page with a tie-break", 20) { size in
                Message.where { $0.number < size / 10 * 3 || ($0.number == size / 10 * 3 && $0.votes > 0) }.order(
                    by: \.number, .descending
                ).limit(20)
            },
            count("above", 9) { size in Message.where { $0.number > size - 10 } },
            count("below", 10) { _ in Message.where { $0.number < 10 } },
            count("above, in another order", 9) { size in Message.where { $0.number > size - 10 }.order(by: \.votes) },
        ]
        let ends: [Question] = [
            ("first of a subclass", 2, { context, _ in try context.one(Poll.order(by: \.number)).number }),
            ("last of a subclass", 2, { try $1 - $0.one(Poll.order(by: \.number, .descending)).number }),
            ("first by a subclass's own", 2, { context, _ in try context.one(Poll.order(by: \.choices)).choices }),
            ("min of a subclass's own", 2, { context, _ in try context.min(\.choices, of: Poll.all) }),
            ("max of a subclass", 2, { context, size in try context.max(\.number, of: Poll.all).map { size - $0 } }),
            ("first that is not nil", 5, { try $1 - $0.one(Message.where { $0.due != nil }.order(by: \.due)).number }),
            (
                "first with a common value", 1,
                { context, _ in
                    try context.one(Message.where { $0.mood == 1 }.order(by: \.code)).number
                }
            ),
            ("first, descending", 1, { try $1 - $0.one(Message.order(by: \.number, .descending)).number }),
            ("first of many ties", 2, { context, _ in try context.one(Message.order(by: \.mood, .descending)).number }),
            (
                "last 20", 20,
                { context, _ in try context.fetch(Message.order(by: \.number, .descending).limit(20)).count }
            ),
            (
                "first that most pass", 10,
                { context, _ in try context.one(Message.where { $0.channel.number > 0 }).number }
            ),
            (
                "max by a descending index", 1,
                { context, size in
                    try context.max(\.number, of: Message.where { $0.mood == 0 && $0.number < size - 99 }).map {
                        $0 > size - 103 ? 1 : 0
                    }
                }
            ),
            (
                "min above a value", 1,
                { context, size in
                    try context.min(\.number, of: Message.where { $0.number > size - 99 }).map { $0 - (size - 99) }
                }
            ),
            ("min", 0, { context, _ in try context.min(\.number, of: Message.all) }),
            ("max", 1, { context, size in try context.max(\.number, of: Message.all).map { size - $0 } }),
            (
                "max in a channel", 79,
                { context, _ in try context.max(\.number, of: Message.where { $0.channel.name == "c7" }) }
            ),
        ]
        return conditions.joined() + ends
    }

    /// None of the edits changes an answer.
    private func edit(_ context: ModelContext, count: Int) throws {
        for number in 0..<count {
            try context.one(Message.where { $0.number == 500 + 2 * number }).votes += 1
            try context.delete(context.one(Message.where { $0.number == 501 + 2 * number }))
            if number == 0 { try context.delete(context.one(Team.where { $0.name == "t40" })) }
            let channel = Channel(name: "new \(number)", number: 0, team: Team(name: "new \(number)"))
            context.insert(Message(number: 400, channel: channel, labels: [Label(name: "new \(number)")]))
        }
    }

    @Test(arguments: Edits.allCases) func aSelectiveQueryCostsTheSameInATableThirtyTimesTheSize(edits: Edits) throws {
        let costs: [[Int]] = try [1000, 30_000].map { size in
            let store = try TestStore.forum(messages: size)
            let context = try store.open()
            try edit(context, count: [.few: 1, .many: 100][edits] ?? 0)
            return try questions.map { name, answer, ask in
                #expect(try ask(context, size) == answer, "\(name), of \(size)")
                return try context.steps { _ = try ask(context, size) }
            }
        }
        for (question, (small, large)) in zip(questions, zip(costs[0], costs[1])) {
            #expect(large > 0 && large <= small + small / 10, "\(question.name): \(small) steps, then \(large)")
        }
    }

    @Test func aQueryWithNoIndexCostsMoreInALargerTable() throws {
        let costs: [Int] = try [100, 3000].map { size in
            let store = try TestStore.forum(messages: size)
            let context = try store.open()
            return try withExtendedLifetime(store) {
                try context.steps { _ = try context.count(Message.where { $0.votes == 1 }) }
            }
        }
        #expect(costs[1] > 10 * costs[0])
    }

    enum Loop: CaseIterable {
        case deleteFirst, editFirst, insertAfterMax, insertAndFindByPath, editWhileARivalSaves, deleteFirstByPath,
            editFirstOfTwoIndexes
    }

    @Test(arguments: Loop.allCases) func aLoopOfQueriesAndEditsIsLinear(loop: Loop) throws {
        // With a low bound, these small tables are planned for as large ones would be.
        let costs: [Int] = try QueryPlanner.firstBound.withValue(16) { try self.costs(of: loop) }
        #expect(costs[1] <= 5 * costs[0], "\(costs)")
    }

    private func costs(of loop: Loop) throws -> [Int] {
        try [300, 1200].map { size in
            let store = try TestStore.forum(messages: size)
            let container = try store.container()
            let (context, rival) = (ModelContext(container), ModelContext(container))
            return try context.steps {
                for step in 0..<size {
                    switch loop {
                    case .deleteFirst: try context.delete(context.one(Message.order(by: \.number)))
                    case .editFirst: try context.one(Message.where { $0.number >= 0 }.order(by: \.number)).number = -1
                    case .deleteFirstByPath:
                        let late = Message.where { $0.channel.team.name > "t" && $0.channel.number >= size / 20 }
                        try context.first(late.order(by: \.number)).map(context.delete)
                    case .editFirstOfTwoIndexes:
                        try context.first(Message.where { $0.mood == 0 && $0.due == nil }.order(by: \.code))?.mood = 1
                    case .insertAfterMax:
                        context.insert(Message(number: 1 + (try context.max(\.number, of: Message.all) ?? 0)))
                    case .insertAndFindByPath:
                        context.insert(Message(number: 0, channel: Channel(name: "new \(step)", number: 0)))
                        let found = try context.count(Message.where { $0.channel.name == "new \(step)" })
                        #expect(found == 1)
                    case .editWhileARivalSaves:
                        try context.one(Message.where { $0.number == step }).votes += 1
                        guard step % 30 == 0 else { continue }
                        rival.insert(Team(name: "new \(step)"))
                        try rival.save()
                    }
                }
                withExtendedLifetime(store) {}
            }
        }
    }

    @Test func aDescendingPageWithoutTiesIsNotSorted() throws {
        let store = try TestStore.forum(messages: 100)
        let context = try store.open()
        let page = Message.where { $0.channel.name == "c7" }.order(by: \.number, .descending).limit(5)
        func sorts() throws -> Int32 {
            try context.withConnection { connection throws in
                #expect(try context.fetch(page).count == 5)
                return sequence(first: nil) { sqlite3_next_stmt(connection.handle, $0).map(Optional.some) }.dropFirst()
                    .reduce(0) { $0 + sqlite3_stmt_status($1, SQLITE_STMTSTATUS_SORT, 1) }
            }
        }
        _ = try sorts()
        #expect(try sorts() == 0)
        try context.one(Message.where { $0.number == 78 }).number = 79
        try context.save()
        #expect(try sorts() > 0)
    }

    @Test func aLongListIsNotReadToFindOneMemberOrAny() throws {
        let costs: [Int] = try [100, 3000].map { size in
            let store = try TestStore.forum(messages: size)
            try store.tamper(
                #"INSERT OR IGNORE INTO "Label.messages" (source, target) SELECT 3000000, _id FROM Message"#)
            let context = try store.open()
            let message = try context.one(Message.where { $0.number == 77 })
            let query = Label.where { $0.name == "l0" && $0.messages.contains(message) && !$0.messages.isEmpty }
            #expect(try context.count(query) == 1)
            return try withExtendedLifetime(store) { try context.steps { _ = try context.count(query) } }
        }
        #expect(costs[0] == costs[1])
    }

    @Test func aConditionOnAnotherColumnDoesNotReadTheData() throws {
        let store = try TestStore(ForumSchema.self)
        try store.seed(Attachment(bytes: Data(count: 1 << 20), title: "a"), Attachment(bytes: Data(count: 1 << 20)))
        let context = try store.open()
        let pages: Int32 = try context.withConnection { connection throws in
            var (count, highest): (Int32, Int32) = (0, 0)
            sqlite3_db_status(connection.handle, SQLITE_DBSTATUS_CACHE_MISS, &count, &highest, 1)
            #expect(try context.count(Attachment.where { $0.title == "a" }) == 1)
            sqlite3_db_status(connection.handle, SQLITE_DBSTATUS_CACHE_MISS, &count, &highest, 1)
            return count
        }
        #expect((1...10).contains(pages))
    }

    @Test func queriesOfOneShapeKeepTheirOwnValues() throws {
        let store = try TestStore.forum(messages: 40)
        let context = try store.open()
        for round in 0..<3 {
            if round == 1 { try context.delete(context.one(Message.where { $0.number == 39 })) }
            if round == 2 { try context.one(Message.where { $0.number == 38 }).votes = 1 }
            // There are more shapes than a connection remembers.
            for conditions in 1...20 {
                for low in [3, 30] {
                    let query = (0..<conditions).reduce(Message.all) { query, _ in query.where { $0.number >= low } }
                    #expect(
                        try context.fetch(query.limit(conditions)).map(\.number)
                            == Array((low..<(round == 0 ? 40 : 39)).prefix(conditions)))
                }
            }
            for code in ["m1", nil, "m2"] {
                #expect(try context.fetch(Message.where { $0.code == code }).map(\.code) == (code == nil ? [] : [code]))
            }
        }
    }
}
