import RuntimeSupport
import SwiftUISupport
import Testing

@Suite struct LiveListTests {
    let store: TestStore
    let container: ModelContainer

    init() throws {
        store = try TestStore(MarketSchema.self)
        container = try store.container()
        try container.write { context in
            context.insert(Stall(name: "north", wares: [Ware(sku: "ab", stock: 2), Ware(sku: "bc", stock: 1)]))
        }
    }

    @Test func aListFollowsANewQuery() throws {
        let list = ModelContext(container).results(Ware.all)
        func search(_ text: String) -> Query<Ware> { Ware.where { $0.sku.contains(text) }.order(by: \.stock) }
        #expect(list[0].sku == "ab")
        #expect(notifies({ list.count }, when: { list.query = search("b") }))
        #expect(list[0].sku == "bc" && list.count == 2 && list.query == search("b"))
        #expect(!notifies({ list.count }, when: { list.query = search("b") }))
        #expect(store.sql { _ = list.count } == [])
        list.query = search("a")
        #expect(list.map(\.sku) == ["ab"])
    }

    @Test func queriesAreEqualOnlyIfTheySayTheSame() throws {
        let context = ModelContext(container)
        let (stall, other) = (try context.one(Stall.all), Stall(name: "south"))
        func queries() -> [Query<Ware>] {
            [
                Ware.all, Ware.all.limit(1), Ware.all.offset(1), Ware.all.prefetch(\.banners), Ware.order(by: \.sku),
                Ware.order(by: \.sku, .descending), Ware.order(by: \.name), Ware.where { $0.sku == "a" },
                Ware.where { $0.name == "a" }, Ware.where { $0.sku != "a" }, Ware.where { $0.sku.hasPrefix("a") },
                Ware.where { $0.sku.hasSuffix("a") }, Ware.where { $0.stock < 1 }, Ware.where { $0.stock <= 1 },
                Ware.where { $0.stock > 1 }, Ware.where { $0.stall == stall }, Ware.where { $0.stall == other },
                Ware.where { $0.stock.isIn([1, 2]) }, Ware.where { $0.stock + 1 == 2 },
                Ware.where { $0.stock - 1 == 2 },
                Ware.where { $0.stall.wares.any { $0.isLow } },
                Ware.where { ware in ware.stall.wares.any { _ in ware.isLow } },
                Ware.where { $0.sku < "\u{E9}" }, Ware.where { $0.sku < "e\u{301}" },
            ]
        }
        #expect(queries() == queries() && Set(queries() + queries()).count == queries().count)
    }

    @Test @MainActor func aListRunsAgainOnlyForWhatItsQueryNames() async throws {
        let context = container.mainContext
        let list = context.results(Ware.where { $0.stall.level == 0 }.order(by: \.stock))
        let ware = try #require(list.first)
        func runsAgain(after change: () throws -> Void) throws -> Bool {
            let isNotified = try notifies({ list.count }, when: change)
            let runs = !store.sql { _ = list.count }.isEmpty
            #expect(isNotified == runs)
            return runs
        }
        #expect(try !runsAgain { (ware.name, ware.stall!.name) = ("x", "y") })
        #expect(try !runsAgain { ware.banners.append(Banner(text: "sale")) })
        #expect(try !runsAgain(after: context.save))
        #expect(try !runsAgain { try container.write { try $0.one(Ware.where { $0.sku == "bc" }).name = "z" } })
        #expect(try !runsAgain { _ = try container.write { try $0.update(Ware.all) { $0.isLow = true } } })
        #expect(ware.name == "z" && ware.isLow)
        #expect(try runsAgain { ware.stock = 5 })
        #expect(try runsAgain { _ = try container.write { try $0.update(Ware.all) { $0.stock += 1 } } })
        #expect(try runsAgain { ware.stall = nil })
        #expect(try runsAgain { try container.write { try $0.one(Stall.all).level = 1 } })
        #expect(list.isEmpty)
    }

    @Test func aFetchKeepsItsListUntilTheQueryOrTheContextDiffers() throws {
        let (state, context) = (FetchState<Ware>(), ModelContext(container))
        let list = state.results(for: Ware.where { $0.stock > 1 }, in: context)
        #expect(state.results(for: Ware.where { $0.stock > 1 }, in: context) === list && list.count == 1)
        #expect(!notifies({ list.count }, when: { _ = state.results(for: Ware.all, in: context) }))
        #expect(state.results(for: Ware.all, in: context).count == 2)
        let sheet = ModelContext(container)
        #expect(state.results(for: Ware.all, in: sheet).first?.modelContext === sheet)
    }

    @Test func withoutAContainerEachUseSaysWhatToDo() throws {
        let context = ModelContext.withoutContainer()
        let list = context.results(Ware.all)
        #expect(list.isEmpty && list.error?.description.contains(".modelContainer") == true)
        context.insert(Ware(sku: "a"))
        let error = #expect(throws: PersistenceError.self, performing: context.save)
        #expect(error?.description.contains(".modelContainer") == true)
    }

    @Test func anIdHasATextFormAndServesInAQuery() throws {
        let context = ModelContext(container)
        let (ware, stall) = try (context.one(Ware.all), context.one(Stall.all))
        let id = try #require(ware.persistentID)
        #expect(id.entity == "Ware" && PersistentID(text: id.text) == id)
        for text in [
            "", "Ware", "Ware.1", ".1.a", "Ware.1.", "Ware.-1.a", "Ware.01.a", "Ware.x.a", "Ware.\(Int64.max).a",
        ] {
            #expect(PersistentID(text: text) == nil, "\(text)")
        }
        #expect(try context.fetch(Ware.where { $0.persistentID == id }) == [ware])
        #expect(try context.count(Ware.where { $0.persistentID != id }) == 1)
        #expect(try context.count(Ware.where { $0.persistentID.isIn([id, stall.persistentID!]) }) == 1)
        #expect(try context.count(Ware.where { $0.stall.persistentID == stall.persistentID }) == 2)
        #expect(try context.count(Ware.where { $0.persistentID == nil }) == 0)
        // Imported tables can share keys.
        let twin = try #require(PersistentID(text: "Stall" + id.text.dropFirst(4)))
        #expect(try context.count(Ware.where { $0.persistentID == twin }) == 0)
        let foreign = ModelContext(try ModelContainer(inMemoryFor: MarketSchema.self))
        expectFailure(.wrongContext) { try foreign.count(Ware.where { $0.persistentID == id }) }
    }
}
