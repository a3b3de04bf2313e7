import Foundation
import RuntimeSupport
import SchemaTestSupport
import Testing

@Suite struct PageTests {
    /// With many ties and nils. Some have an index in their own order, some one that helps in part, and some none.
    private static var orders: [Query<Resident>] {
        [
            Resident.all, Resident.order(by: \.age), Resident.order(by: \.age, .descending).order(by: \.nick),
            Resident.order(by: \.isActive).order(by: \.age, .descending),
            Resident.order(by: \.wage, .descending).order(by: \.age).order(by: \.handle, .descending),
            Resident.where { $0.age != 2 }.order(by: \.handle).order(by: \.score, .descending),
            Resident.order(by: \.label.natural, .descending).order(by: \.wage),
        ]
    }

    @Test(arguments: 0..<14) func anUnchangedRowComesOnceWhateverAnotherWriterDoes(seed: Int) throws {
        var random = SeededGenerator(seed: seed)
        let (store, query) = (try TestStore(TownSchema.self), Self.orders[seed % Self.orders.count])
        let (writer, reader) = (try store.open(), try store.container())
        var residents: [Resident] = []
        func scramble(_ row: Resident) {
            (row.age, row.nick) = (random.pick([nil, 1, 2, 3]), random.pick([nil, "a", "b"]))
            (row.isActive, row.wage) = (random.pick([nil, true, false]), random.pick([nil, 9, 10]))
            (row.handle, row.label, row.score) = (
                random.pick([nil, "Öl", "ol", "z"]), random.word(), random.pick([-0.1, 0.1])
            )
        }
        func insert() {
            residents.append(Resident(serial: residents.count))
            scramble(residents.last!)
            writer.insert(residents.last!)
        }
        for _ in 0..<150 { insert() }
        try writer.save()
        let before = try writer.fetch(query).map(\.serial)
        var (seen, changed, cursor): ([Int], Set<Int>, String?) = ([], [], nil)
        repeat {
            let page = try ModelContext(reader).page(query, after: cursor, size: random.number(in: 1...12))
            (seen, cursor) = (seen + page.items.map(\.serial), page.next)
            // Often it is the very row that the cursor stands at.
            for row in [random.pick(residents), residents[random.chance(50) ? seen.last! : 0]] where !row.isDeleted {
                changed.insert(row.serial)
                if random.chance(50) { try writer.delete(row) } else { scramble(row) }
            }
            insert()
            try writer.save()
        } while cursor != nil
        let unchanged = before.filter { !changed.contains($0) }
        #expect(unchanged.count > 50 && seen.filter(unchanged.contains) == unchanged)
    }

    @Test func aCursorAtAnUnsavedObjectOutlastsItsSave() throws {
        let store = try TestStore(CafeSchema.self)
        let (context, query) = (try store.open(), Dish.order(by: \.course))
        context.insert(contentsOf: (0..<6).map { Dish(name: "\($0)") })
        let cursor = try context.page(query, size: 2).next
        expectFailure(.invalidQuery) { try store.open().page(query, after: cursor, size: 2) }
        try context.save()
        #expect(try context.page(query, after: cursor, size: .max).items.map(\.name) == ["2", "3", "4", "5"])
    }

    @Test func aDamagedOrForeignCursorThrows() throws {
        let (store, other) = (try TestStore(CafeSchema.self), try TestStore(CafeSchema.self))
        for store in [store, other] {
            try store.seed(Menu(title: "m", dishes: ["a?>\0é", "b", "c"].map { Dish(name: $0) }))
        }
        func query(in context: ModelContext) throws -> Query<Dish> {
            let menu = try context.one(Menu.all)
            return Dish.where { $0.menu == menu && $0.spice.isIn(Set(0..<20)) }.order(by: \.name)
        }
        let (first, context) = (try store.open(), try store.open())
        let cursor = try #require(try first.page(query(in: first), size: 1).next)
        let same = try query(in: context)
        #expect(cursor.wholeMatch(of: /[A-Za-z0-9_-]+/) != nil)
        #expect(try context.page(same.prefetch(\.menu), after: cursor, size: 5).items.map(\.name) == ["b", "c"])
        var damaged = ["", "null", cursor + "A", cursor + "=", " " + cursor, String(repeating: "W1tb", count: 100_000)]
        for index in cursor.indices {
            damaged += [
                String(cursor[..<index]),
                cursor.replacingCharacters(in: index...index, with: cursor[index] == "A" ? "B" : "A"),
            ]
        }
        for text in damaged { expectFailure(.invalidQuery) { try context.page(same, after: text, size: 1) } }
        for foreign in [Dish.order(by: \.name), same.order(by: \.price), same.where { $0.portions > 0 }] {
            expectFailure(.invalidQuery) { try context.page(foreign, after: cursor, size: 1) }
        }
        let elsewhere = try other.open()
        expectFailure(.invalidQuery) { try elsewhere.page(query(in: elsewhere), after: cursor, size: 1) }
        expectFailure(.invalidQuery) { try context.page(same, size: 0) }
        expectFailure(.invalidQuery) { try context.page(same.limit(2), size: 1) }
    }

    @Test func noPageCostsMuchMoreThanTheFirst() throws {
        let context = try TestStore.forum(messages: 6000).open()
        let queries = [
            Message.all, Message.order(by: \.number, .descending), Message.order(by: \.mood), Message.order(by: \.due),
            Message.order(by: \.mood).order(by: \.number, .descending),
            Message.order(by: \.due, .descending).order(by: \.number),
            Message.where { $0.number > 10 }.order(by: \.number), Message.where { $0.number > 10 },
            Message.where { $0.code.hasPrefix("m") }.order(by: \.code),
            Message.where { $0.mood == 1 }.order(by: \.number, .descending),
            Message.where { $0.channel.number >= 0 }.order(by: \.mood),
            Message.order(by: \.votes).order(by: \.mood, .descending),
        ]
        for (number, query) in queries.enumerated() {
            let total = try context.count(query)
            let cursors = try [nil] + [total / 2, total - 20].map { try context.page(query, size: $0).next }
            let costs = try cursors.map { cursor in
                try context.steps { try #require(try context.page(query, after: cursor, size: 20).items.count == 20) }
            }
            #expect(costs.allSatisfy { $0 < costs[0] * 3 }, "query \(number): \(costs)")
        }
    }
}
