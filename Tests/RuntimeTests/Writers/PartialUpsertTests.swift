import RuntimeSupport
import Testing

@Suite struct PartialUpsertTests {
    let store: TestStore
    let context: ModelContext
    let ware = Ware(sku: "a", name: "old", stock: 7, stall: Stall(name: "north"), banners: [Banner(text: "sale")])

    init() throws {
        store = try TestStore(MarketSchema.self)
        context = try store.open()
        context.insert(ware)
        try context.save()
    }

    @Test func onlyTheNamedPropertiesAreTaken() throws {
        let new = Ware(sku: "a", name: "new", price: 2, origin: Origin(country: "PT"), stall: Stall(name: "south"))
        #expect(try context.upsert(new, by: \.sku, updating: \.name, \.origin) === ware)
        try context.upsert(Ware(sku: "b", name: "other", stock: 1), by: \.sku, updating: \.name)
        try store.checkTwice(context) { context throws in
            let wares = try context.fetch(Ware.all)
            #expect(wares.map(\.name) == ["new", "other"] && wares.map(\.stock) == [7, 1] && wares[0].price == 0)
            #expect(wares[0].origin?.country == "PT" && wares[0].banners.count == 1)
            #expect(try context.fetch(Stall.all).map(\.name) == ["north"] && wares[0].stall?.name == "north")
        }
    }

    @Test func aNamedToOneIsTakenEvenIfItIsNil() throws {
        try context.upsert(Ware(sku: "a"), by: \.sku, updating: \.stall)
        #expect(ware.stall == nil)
        try context.upsert(Ware(sku: "a", stall: Stall(name: "south")), by: \.sku, updating: \.stall)
        try store.checkTwice(context) { context throws in #expect(try context.one(Ware.all).stall?.name == "south") }
    }

    @Test func aPathThroughARelationshipIsRefused() {
        expectFailure(.invalidQuery) { try context.upsert(Ware(sku: "a"), by: \.sku, updating: \.stall.name) }
    }

    private func basket(_ quantities: Int...) -> Basket {
        let basket = Basket(number: 1)
        for quantity in quantities {
            _ = BasketRow(quantity: quantity, basket: basket, ware: ware, coupons: [Coupon(code: "\(quantity)")])
        }
        return basket
    }

    @Test func importingADocumentAgainReplacesOrKeepsItsParts() throws {
        try context.upsert(basket(1, 2), by: \.number, updating: \.rows)
        try context.save()
        try context.upsert(basket(4, 3), by: \.number, updating: \.rows)
        try context.save()
        try context.findOrInsert(basket(5), by: \.number)
        try context.upsert(basket(6), by: \.number, updating: \.remark)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Basket.all).rows.map(\.quantity) == [4, 3])
            #expect(try context.count(BasketRow.all) == 2 && context.fetch(Coupon.all).map(\.code) == ["4", "3"])
            #expect(try context.count(Ware.all) == 1)
        }
    }

    @Test(arguments: [false, true])
    func aParentAndItsChildCanBeUpsertedInEitherOrder(isChildFirst: Bool) throws {
        for level in 1...3 {
            var stall = Stall(name: "south", level: level)
            if !isChildFirst { stall = try context.upsert(stall, by: \.name) }
            // The last is in the context before it is upserted, since it has a saved banner.
            let child = Ware(sku: "b", stall: stall, banners: level == 3 ? [ware.banners[0]] : [])
            try context.findOrInsert(child, by: \.sku)
            if isChildFirst { try context.upsert(stall, by: \.name) }
            try context.save()
        }
        let stalls = try store.open().fetch(Stall.all)
        #expect(stalls.map(\.level) == [0, 3] && stalls.map { $0.wares.map(\.sku) } == [["a"], ["b"]])
    }

    @Test func findOrInsertChangesNothingInWhatItFinds() throws {
        let new = Ware(sku: "a", name: "new")
        #expect(try context.findOrInsert(new, by: \.sku) === ware)
        #expect(!context.hasChanges && ware.name == "old")
        let made = try context.findOrInsert(Banner(text: "new"), by: \.text)
        #expect(try context.findOrInsert(Banner(text: "new"), by: \.text) === made)
    }

    @Test func whatWasLinkedToTheNewObjectGoesToTheOneThatIsFound() throws {
        let other = Ware(sku: "b")
        context.insert(other)
        try context.findOrInsert(Banner(text: "sale", wares: [other]), by: \.text)
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Banner.all).map { $0.wares.map(\.sku) } == [["a", "b"]])
        }
    }

    @Test func aNewMemberGoesToTheOneThatIsFound() throws {
        let banner = Banner(text: "sale")
        let new = Ware(sku: "b", banners: [banner])
        try context.findOrInsert(banner, by: \.text)
        context.insert(new)
        try store.checkTwice(context) { context throws in #expect(try context.one(Banner.all).wares.count == 2) }
    }

    @Test(arguments: [false, true])
    func insertingADiscardedPartFailsTheSave(wasInContext: Bool) throws {
        try context.findOrInsert(basket(), by: \.number)
        let coupon = Coupon(code: "x")
        let new = Basket(number: 1, coupon: coupon)
        if wasInContext { context.insert(new) }
        try context.findOrInsert(new, by: \.number)
        context.insert(coupon)
        expectFailure(.editToMissingObject, context.save)
    }

    @Test func aPartnerThatTheNewObjectDisplacedComesBack() throws {
        let stall = try #require(ware.stall)
        stall.keeper = Keeper(name: "Ann")
        try context.save()
        try context.findOrInsert(Keeper(name: "Ann", stall: stall), by: \.name)
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Keeper.all).map(\.stall?.name) == ["north"])
        }
    }

    @Test func aNamedValueReplacesWhatAnotherWriterSaved() throws {
        ware.stock = 8
        try store.container().write { try $0.one(Ware.all).name = "theirs" }
        try context.upsert(Ware(sku: "a", name: "old"), by: \.sku, updating: \.name)
        try store.checkTwice(context) { context throws in #expect(try context.one(Ware.all).name == "old") }
    }
}
