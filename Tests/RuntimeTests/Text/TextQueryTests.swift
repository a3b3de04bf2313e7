import Foundation
import RuntimeSupport
import Testing

@Suite struct TextQueryTests {
    private let store: TestStore
    private let context: ModelContext

    init() throws {
        store = try TestStore(CafeSchema.self)
        context = try store.open()
    }

    private func names(_ query: Query<Dish>, in context: ModelContext) throws -> [String] {
        try context.fetch(query).map(\.name)
    }

    @Test func aSearchCanIgnoreCaseAndAccents() throws {
        let all = ["Crème brûlée", "καφές", "Łódź bun", "Œuf", "Straße", "ısparta", "がんも", "a≠b", "100%"]
        context.insert(contentsOf: all.map { Dish(name: $0) })
        let searches = [
            ("creme", 0), ("BRULEE", 0), ("ΚΑΦΕΣ", 1), ("lodz", 2), ("oeuf", 3), ("STRASSE", 4), ("ISPARTA", 5),
            ("がん", 6),
            ("≠", 7), ("%", 8),
        ]
        try store.checkTwice(context) { context throws in
            for (search, offset) in searches {
                #expect(
                    try names(Dish.where { $0.name.contains(search, ignoring: [.case, .accents]) }, in: context) == [
                        all[offset]
                    ])
            }
            #expect(
                try context.count(
                    Dish.where {
                        $0.name.contains("かん", ignoring: .accents) || $0.name.contains("=", ignoring: .accents)
                    }) == 0)
            #expect(try context.count(Dish.where { $0.name.hasPrefix("creme", ignoring: .case) }) == 0)
            #expect(try context.count(Dish.where { $0.name.hasPrefix("creme", ignoring: .accents) }) == 0)
            #expect(try context.count(Dish.where { $0.name.hasSuffix("ulee", ignoring: .accents) }) == 1)
            #expect(try context.count(Dish.where { $0.name.equals("CRÈME BRÛLÉE", ignoringCase: true) }) == 1)
        }
    }

    @Test func theNaturalOrderServesQueriesAndToManys() throws {
        let sorted = [
            "2", "10", "Äpfel", "Éclair", "item 2", "Item 10", "item 1000000000000000000000", "Mehl", "Öl", "zebra",
            "Zucker",
        ]
        context.insert(Menu(title: "m", dishes: sorted.sorted().map { Dish(name: $0) }))
        try store.checkTwice(context) { context throws in
            #expect(try names(Dish.order(by: \.name.natural), in: context) == sorted)
            #expect(try context.one(Menu.all).dishes.map(\.name) == sorted)
            #expect(try context.max(\.name.natural, of: Dish.all) == "Zucker")
        }
    }

    @Test(arguments: [
        "Résumé", "Việt Nam", "/Users/René/서울특별시/강남구/테헤란로.txt", "K;", "a\u{301}\u{302}\u{303}\u{304}\u{305}\u{323}",
    ])
    func textIsFoundInAnySpelling(text: String) throws {
        let scalars = text.decomposedStringWithCanonicalMapping.unicodeScalars
        let spellings = [
            text.precomposedStringWithCanonicalMapping, String(scalars), text.replacing("K", with: "\u{212A}"),
            String(text.dropLast(5)) + text.suffix(5).decomposedStringWithCanonicalMapping,
        ]
        for stored in spellings {
            try context.delete(Menu.all)
            context.insert(contentsOf: [Menu(title: stored, dishes: [Dish(name: stored)]), Menu(title: stored + "x")])
            try store.checkTwice(context) { context throws in
                for wanted in spellings {
                    #expect(try context.count(Menu.where { $0.title == wanted }) == 1)
                    #expect(try context.count(Menu.where { $0.title != wanted }) == 1)
                    #expect(try context.count(Menu.where { $0.title.isIn([wanted, "other"]) }) == 1)
                    #expect(try context.count(Dish.where { $0.menu.title == wanted && $0.name == wanted }) == 1)
                    #expect(try context.count(Menu.where { $0.title.contains(wanted) }) == 2)
                    let menu = try context.findOrInsert(Menu(title: wanted), by: \.title)
                    #expect(
                        try context.upsert(Dish(name: wanted, menu: menu), by: \.menu, \.name, updating: \.price)
                            === menu.dishes[0])
                    #expect(try context.count(Menu.all) == 2 && context.count(Dish.all) == 1)
                }
            }
        }
    }

    @Test func aStoreThatHoldsBothSpellingsStillUpsertsAndValidates() throws {
        let (composed, decomposed) = (Menu(title: "Caf\u{E9}"), Menu(title: "Cafe\u{301}"))
        context.insert(contentsOf: [composed, decomposed])
        try decomposed.validate()
        try context.save()
        #expect(try context.upsert(Menu(title: "Cafe\u{301}"), by: \.title) === decomposed)
        try context.save()
        #expect(try context.fetch(Menu.all.group { $0.title }.select { $0.count }) == [2])
    }

    @Test(.sqliteOnly) func equalityUsesTheIndexInEverySpelling() throws {
        let folder = "/Users/René/서울특별시/강남구/"
        let costs = try [1000, 20_000].map { count in
            let store = try TestStore(CafeSchema.self)
            let context = try store.open()
            try store.tamper(
                """
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < \(count))
                INSERT INTO Menu (_id, title) SELECT 10 + i, iif(i % 2, '\(folder)', 'Café ') || i FROM n;
                INSERT INTO Dish (_id, _entity, name, menu) SELECT 100000 + _id, 'Dish', title, 11 FROM Menu;
                INSERT INTO Patron (_id, handle, city) SELECT 200000 + _id, 'P' || _id, 'Köln ' || _id FROM Menu
                """)
            context.insert(Menu(title: "new"))
            try context.save()
            let (menu, long) = (try context.one(Menu.all), (folder + "7").decomposedStringWithCanonicalMapping)
            let questions: [() throws -> Bool] = [
                { try context.count(Menu.where { $0.title == "Cafe\u{301} 8" }) == 1 },
                { try context.count(Menu.where { $0.title == long }) == 1 },
                { try context.count(Dish.where { $0.menu == menu && $0.name == long }) == 1 },
                { try context.fetch(Dish.where { $0.menu.title == long }).isEmpty },
                { try context.count(Menu.where { $0.title.hasPrefix("Cafe\u{301} 8x") }) == 0 },
                { try context.fetch(Menu.where { $0.title.hasPrefix("Café") }.order(by: \.title).limit(5)).count == 5 },
                { try context.count(Patron.where { $0.handle == "p17" }) == 1 },
                { try context.count(Patron.where { $0.city.isIn(["KOLN 17", "köln 18"]) }) == 2 },
                { try context.fetch(Patron.order(by: \.city, .descending).limit(5)).count == 5 },
                { try context.min(\.city, of: Patron.all) != nil },
            ]
            return try questions.map { question in try context.steps { try #require(try question()) } }
        }
        #expect(zip(costs[0], costs[1]).allSatisfy { $1 <= $0 * 3 / 2 }, "\(costs)")
    }
}
