import Foundation
import RuntimeSupport
import Testing

/// What the random queries leave out: errors, the edges of numbers, and the ways to write a query.
@Suite struct ReportTests {
    private let store: TestStore
    private let context: ModelContext

    init() throws {
        store = try TestStore(CafeSchema.self)
        context = try store.open()
    }

    private func money(_ text: String) -> Decimal { Decimal(string: text)! }

    @Test func sumsOfDecimalsAreExactAtAnySize() throws {
        let prices = ["0.1", "0.2", "922337203685477580", "922337203685477580.7", "-0.000000000000000001"]
        context.insert(contentsOf: prices.map { Dish(name: $0, price: money($0), portions: 30) })
        try store.checkTwice(context) { context throws in
            let (sum, mean) = try context.fetch(
                Dish.all.group { $0.course }.select { ($0.sum { $0.price * $0.portions }, $0.average { $0.price }) })[0]
            #expect(sum == money("55340232221128654829.99999999999999997"))
            #expect(mean == money("368934881474191032.1999999999999999998"))
            #expect(try context.sum(of: Dish.all.limit(2)) { $0.price * $0.price } == money("0.05"))
        }
    }

    @Test func aDecimalWithTooManyDigitsIsRounded() throws {
        let third = money("33.333333333333333333333333333333333333")
        context.insert(contentsOf: [third, 1000, 1000].map { Dish(name: "d", price: $0) })
        try store.checkTwice(context) { context throws in
            #expect(try context.sum(\.price, of: Dish.all) == money("2033.3333333333333333333333333333333333"))
            #expect(
                try context.fetch(Dish.all.select { $0.price * money("1.07") })
                    == [money("35.666666666666666666666666666666666666"), 1070, 1070])
            let shifted = try context.fetch(Dish.all.group { $0.name }.select { $0.average { $0.price } + 9000 })
            #expect(abs(shifted[0] - money("9677.7777777777777777777777777777777778")) < money("1e-33"))
            #expect(
                try context.sum(of: Dish.all) { $0.price * money("1.07") }
                    == money("2175.6666666666666666666666666666666667"))
            expectFailure(.invalidQuery) {
                try context.fetch(Dish.all.select { $0.price * money("1e100") * money("1e100") })
            }
            expectFailure(.invalidQuery) {
                try context.sum(of: Dish.all) { $0.price * money("1e100") * money("1e100") }
            }
            expectFailure(.invalidQuery) { try context.sum(of: Dish.all) { $0.price * Decimal.nan } }
        }
    }

    @Test func aToManyBehindANilToOneHasNoMembers() throws {
        context.insert(contentsOf: [Dish(name: "a"), Dish(name: "b", menu: Menu(title: "m"))])
        try store.checkTwice(context) { context throws in
            let counts: [Int] = try context.fetch(Dish.all.select { $0.menu.dishes.count })
            #expect(counts == [0, 1])
        }
    }

    @Test func oneValueIsSelectedInEveryWay() throws {
        context.insert(Dish(name: "a", spice: 2, menu: Menu(title: "m")))
        let isShort = context.hasChanges
        #expect(try context.fetch(Dish.all.select { isShort ? $0.name : $0.name + "!" }) == ["a"])
        #expect(try context.fetch(Dish.all.group(by: \.spice).select(\.key)) == [2])
        let labels = Dish.all.select { $0.name + " (" + $0.name + ", " + ($0.menu.title ?? "") + ")" + " " + $0.name }
        #expect(try context.fetch(labels) == ["a (a, m) a"])
    }

    @Test func tuplesOfAnyLengthAreUsedAsSwiftsOwn() throws {
        context.insert(contentsOf: [Dish(name: "a", portions: 3, spice: 2), Dish(name: "b", portions: 4, spice: 1)])
        let first = try context.fetch(Dish.all.select { (name: $0.name, spice: $0.spice) }).first?.1
        let total = try context.fetch(Dish.all.select { ($0.name, $0.spice, $0.portions) }).reduce(0) { $0 + $1.2 }
        #expect(first == 2 && total == 7)
        let groups = Dish.all.group { ($0.course, $0.name, $0.spice) }.order(by: \.key.2)
        #expect(try context.fetch(groups.select { $0.key.1 }) == ["b", "a"])

        let many = Dish.all.group { ($0.name, $0.spice, $0.portions, $0.portions + 2, $0.portions + 3) }
        let rows: [Any] = [
            try context.fetch(many.select { ($0.key.0, $0.count, $0.key.1, $0.key.2) })[0],
            try context.fetch(many.select { ($0.key.0, $0.count, $0.key.1, $0.key.2, $0.key.3) })[0],
            try context.fetch(many.select { ($0.key.0, $0.count, $0.key.1, $0.key.2, $0.key.3, $0.key.4) })[0],
            try context.fetch(
                many.select { ($0.key.0, $0.count, $0.key.1, $0.key.2, $0.key.3, $0.key.4, $0.key.1, $0.count) })[0],
        ]
        #expect(
            rows.map { "\($0)" } == [
                #"("a", 1, 2, 3)"#, #"("a", 1, 2, 3, 5)"#, #"("a", 1, 2, 3, 5, 6)"#, #"("a", 1, 2, 3, 5, 6, 2, 1)"#,
            ])
    }

    @Test func anIntegerThatOverflowsThrows() throws {
        context.insert(contentsOf: [Dish(name: "a", portions: .max, spice: 100), Dish(name: "b", portions: 1)])
        try store.checkTwice(context) { context throws in
            expectFailure(.invalidQuery) { try context.count(Dish.where { $0.portions + 1 > 0 }) }
            expectFailure(.invalidQuery) { try context.fetch(Dish.all.select { $0.spice * 2 }) }
            expectFailure(.invalidQuery) {
                try context.fetch(Dish.all.group { $0.course }.select { $0.sum { $0.portions } })
            }
            #expect(try context.count(Dish.where { $0.spice * 2 > 100 }) == 1)
        }
        try context.one(Dish.all).portions = 0
        #expect(try context.count(Dish.where { $0.portions + 1 > 0 }) == 2)
    }

    @Test func spellingsShareAGroupEvenIfOneAloneWouldBeLeftOut() throws {
        context.insert(contentsOf: ["a", "a", "\u{E9}", "e\u{301}", "z"].map { Dish(name: $0) })
        try store.checkTwice(context) { context throws in
            let groups = Dish.all.group { $0.name }.where { $0.count > 1 }
            #expect(try context.fetch(groups.select { $0.key }) == ["a", "é"])
            #expect(try context.fetch(groups.limit(1).offset(1).select { $0.count }) == [2])
            #expect(try context.fetch(Dish.order(by: \.name).select { $0.name }.distinct()) == ["a", "é", "z"])
        }
    }

    @Test(.sqliteOnly) func aGroupWorksOutItsKeyOnceAndInOneStatement() throws {
        context.insert(Dish(name: "Crème", menu: Menu(title: "Été")))
        try context.save()
        for isEdited in [false, true] {
            if isEdited { try context.one(Menu.all).title = "Noël" }
            let statements = try store.sql {
                _ = try context.fetch(
                    Dish.all.group { ($0.menu.title, $0.menu.dishes.count) }.select { ($0.key.0, $0.key.1) })
            }.filter { $0.contains("GROUP BY") }
            #expect(statements.map { $0.ranges(of: #""Menu" AS"#).count + $0.ranges(of: "count(*)").count } == [2])
        }
    }

    @Test func anOrderedEnumKeepsItsOrder() throws {
        context.insert(contentsOf: [Course.dessert, .starter, .main, .dessert].map { Dish(name: "d", course: $0) })
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Dish.all.select { $0.course }.distinct()) == [.starter, .main, .dessert])
            let ends = try context.fetch(
                Dish.all.group { $0.name }.select { ($0.min { $0.course }, $0.max { $0.course }) })
            #expect(ends.map(\.0) == [.starter] && ends.map(\.1) == [.dessert])
            #expect(
                try context.fetch(
                    Dish.all.group { $0.course }.select { $0.key }.order(by: \.count, .descending).limit(2)) == [
                        .dessert, .starter,
                    ])
            #expect(try context.max(\.course, of: Dish.all.limit(3).offset(1)) == .dessert)
        }
    }

    @Test(.sqliteOnly) func aBadValueOrAMissingDestinationThrows() throws {
        let patron = Patron(handle: "p")
        context.insert(contentsOf: [Dish(name: "a"), Bill(total: 1, patron: patron)] as [PersistentObject])
        try context.save()
        try store.tamper("UPDATE Dish SET name = CAST(x'ff' AS TEXT), course = 'soup', spice = 300, allergens = '{'")
        expectFailure(.invalidStoredValue) { try context.fetch(Dish.all.select { $0.name }) }
        expectFailure(.invalidStoredValue) { try context.fetch(Dish.all.select { $0.course }) }
        expectFailure(.invalidStoredValue) { try context.fetch(Dish.all.select { $0.spice }) }
        expectFailure(.invalidStoredValue) { try context.fetch(Dish.all.select { $0.allergens }) }
        expectFailure(.invalidStoredValue) { try context.snapshots(Dish.all) }
        try store.tamper("DELETE FROM Patron")
        expectFailure(.missingRelationship) { try context.fetch(Bill.all.select { $0.patron.handle }) }
        expectFailure(.missingRelationship) { try context.fetch(Bill.all.select { $0.patron }) }
    }

    @Test func anAggregateIsRefusedAsAValueOfOneObject() throws {
        expectFailure(.invalidQuery) {
            try context.fetch(Dish.all.group { $0.course }.select { group in group.sum { $0.portions * group.count } })
        }
    }

    @Test func aSnapshotMakesAnObjectAndEditsOne() throws {
        let (dish, special) = (Dish(name: "Soup", price: 4, allergens: ["celery"]), Special(name: "Pie", code: "π"))
        context.insert(contentsOf: [dish, special])
        try context.save()
        #expect(try context.snapshots(Dish.all).map(\.name) == ["Soup", "Pie"])
        #expect(try context.snapshots(Special.all).map(\.code) == ["π"])
        #expect(Dish(dish.snapshot).snapshot == dish.snapshot && Special(special.snapshot).code == "π")
        #expect(Bill(Bill.Snapshot(total: 5), patron: Patron(handle: "p")).patron.handle == "p")
        dish.apply(dish.snapshot)
        #expect(!context.hasChanges)
        var draft = dish.snapshot
        draft.price = 5
        dish.apply(draft)
        try context.save()
        #expect(dish.price == 5 && dish.editedAt != nil)
    }

    @Test func whereTakesBranchesAndLoops() throws {
        context.insert(contentsOf: [Dish(name: "fish soup", spice: 1), Dish(name: "fish pie"), Dish(name: "pea soup")])
        func names(_ words: [String], mild: Bool?) throws -> [String] {
            try context.fetch(
                Dish.where { dish in
                    for word in words { dish.name.contains(word) }
                    if mild == true {
                        dish.spice == 0
                    } else if mild == false {
                        dish.spice > 0
                    }
                }
            ).map(\.name)
        }
        #expect(try names([], mild: nil).count == 3 && names(["soup", "fish"], mild: nil) == ["fish soup"])
        #expect(try names(["soup"], mild: true) == ["pea soup"] && names([], mild: false) == ["fish soup"])
    }

    private static let menu: [Query<Dish>.Order] = [.init(\.name), .init(\.menu.title, .descending).then(by: \.spice)]

    @Test func anOrderIsAValue() throws {
        let lunch = Menu(title: "Lunch")
        context.insert(contentsOf: [
            Dish(name: "b", spice: 2, menu: lunch), Dish(name: "a"), Dish(name: "c", spice: 1, menu: lunch),
        ])
        let orders = Self.menu + [Self.menu[1].reversed]
        #expect(
            try orders.map { try context.fetch(Dish.order(using: $0)).map(\.name).joined() } == ["abc", "cba", "abc"])
        #expect(Set(orders + [.init(\.name), .init(\.name.natural)]).count == 4)
        #expect(try context.fetch(Dish.order(.descending) { $0.spice * 2 }).map(\.name) == ["b", "c", "a"])
    }

    @Test func sqlFetchesObjects() throws {
        let dishes = [
            Dish(name: "a", price: money("1.5")), Special(name: "b", price: 10), Dish(name: "c", price: 9),
            Dish(name: "d"),
        ]
        context.insert(Menu(title: "m", dishes: dishes))
        try context.save()
        try context.delete(dishes[3])
        let (column, prices, none): (String, Set<Decimal>, [Int]) = ("price", [10, money("1.50"), 9, 0], [])
        let found = try context.fetch(
            Dish.self, sql: "SELECT _id FROM Dish WHERE \(identifier: column) IN \(prices) ORDER BY price DESC")
        #expect(found == [dishes[1], dishes[2], dishes[0]])
        #expect(
            try context.fetch(Special.self, sql: "SELECT * FROM Dish WHERE name IN (\(["a", "b"]));") == [dishes[1]])
        #expect(try context.fetch(Dish.self, sql: "SELECT _id FROM Dish WHERE spice IN \(none)").isEmpty)
        #expect(try context.fetch(Menu.self, sql: "SELECT DISTINCT menu AS _id FROM Dish").map(\.title) == ["m"])
        let mistakes: [RawSQL] = [
            "SELECT name, price FROM Dish", "SELECT _id FROM Menu", "SELECT * FROM Dish CROSS JOIN Menu", "SELECT NULL",
            "SELECT _id FROM Dish WHERE name = \(["a"])", "SELECT _id FROM Dish WHERE name IN ('c', \(["a", "b"]))",
            "SELECT count(*) FROM Dish", "SELECT rowid AS id FROM Dish", "SELECT _id FROM Dish WHERE name = '\("a")'",
            "SELECT _id FROM Dish; PRAGMA foreign_keys = OFF", "DELETE FROM Dish RETURNING _id",
            "WITH x AS (SELECT 1) DELETE FROM Dish RETURNING _id",
        ]
        for sql in mistakes { expectFailure(.invalidQuery) { try context.fetch(Dish.self, sql: sql) } }
        let inWrite = try context.container.write { context in
            context.insert(Dish(name: "e"))
            try context.save()
            return try context.fetch(Dish.self, sql: "SELECT _id FROM Dish WHERE name = 'e'").count
        }
        #expect(inWrite == 1)
    }
}
