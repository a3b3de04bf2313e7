import LabModels
import RuntimeSupport
import Testing

@Suite struct OneObjectTests {
    let store: TestStore
    let container: ModelContainer
    let context: ModelContext
    let basket = Basket(number: 1)
    let other = Basket(number: 2)
    let ware = Ware(sku: "a", stall: Stall(name: "north", keeper: Keeper(name: "Ann")), banners: [Banner(text: "sale")])

    init() throws {
        store = try TestStore(MarketSchema.self)
        container = try store.container()
        context = ModelContext(container)
        for quantity in 1...3 { _ = BasketRow(quantity: quantity, basket: basket) }
        context.insert(contentsOf: [basket, other, ware])
        try context.save()
    }

    private func quantities(in context: ModelContext) throws -> [[Int]] {
        try context.fetch(Basket.all).map { $0.rows.map(\.quantity) }
    }

    @Test func changedObjectsAreWhatASaveWouldWrite() throws {
        let (new, brief, banner) = (Keeper(name: "Bo"), Keeper(name: "Cy"), ware.banners[0])
        #expect(notifies({ context.changedObjects }, when: { ware.stock = 1 }))
        (basket.remark, basket.remark) = ("x", "")
        context.insert(contentsOf: [new, brief])
        try context.delete([brief, banner])
        #expect(context.changedObjects == [ware, new, banner])
        try context.save()
        #expect(context.changedObjects == [])
    }

    @Test func eachInvalidObjectIsListedWithWhatTheSaveWouldThrow() throws {
        let twin = Stall(name: "north")
        context.insert(twin)
        (ware.stock, basket.rows[0].quantity, other.remark) = (-1, 0, "fine")
        for quantity in 4...6 { _ = BasketRow(quantity: quantity, basket: basket) }
        let invalid = context.invalidObjects()
        #expect(Set(invalid.map(\.object)) == [twin, ware, basket.rows[0], basket])
        #expect(Set(invalid.map(\.error.rule)) == ["unique", "min", "maxCount"])
        expectFailure(.invalidValue, at: "Ware.stock", ware.validate)
        try other.validate()
        for (object, _) in invalid { context.rollback(object) }
        try store.checkTwice(context) { context throws in
            #expect(try quantities(in: context) == [[1, 2, 3], []] && context.count(Stall.all) == 1)
            #expect(try context.fetch(Basket.all).map(\.remark) == ["", "fine"])
        }
    }

    @Test func anObjectInNoContextCanBeValidated() throws {
        let draft = Ware(sku: "b", stock: -1)
        expectFailure(.invalidValue, at: "Ware.stock", draft.validate)
        draft.stock = 0
        try draft.validate()
        expectFailure(.countViolation, at: "Manual.chapters", Manual(id: 1).validate)
        context.insert(draft)
        try context.save()
    }

    @Test func anObjectThatAnotherOnesDeleteBreaksIsListed() throws {
        let lab = try TestStore(LabSchema.self)
        let manual = Manual(id: 1)
        _ = ManualChapter(title: "only", manual: manual)
        try lab.seed(manual)
        let context = try lab.open()
        try context.delete(ManualChapter.all)
        #expect(context.invalidObjects().map { "\(type(of: $0.object)) \($0.error.rule!)" } == ["Manual minCount"])
    }

    @Test func rollingBackAMemberReturnsItToItsPlace() throws {
        let row = basket.rows[1]
        other.rows.append(row)
        (row.quantity, basket.rows[0].quantity) = (8, 9)
        #expect(notifies({ basket.rows.count }, when: { context.rollback(row) }))
        #expect(context.changedObjects == [basket.rows[0]])
        try store.checkTwice(context) { context throws in #expect(try quantities(in: context) == [[9, 2, 3], []]) }
    }

    @Test func rollingBackAnOwnerTakesBackItsListAndItsNewParts() throws {
        let new = BasketRow(quantity: 4, basket: basket, coupons: [Coupon(code: "x")])
        other.rows.append(basket.rows[0])
        basket.rows.removeFirst()
        basket.rows.reverse()
        context.rollback(basket)
        #expect(!context.hasChanges && new.modelContext == nil && new.coupons.count == 1)
        try store.checkTwice(context) { context throws in
            #expect(try quantities(in: context) == [[1, 2, 3], []] && context.count(Coupon.all) == 0)
        }
    }

    @Test func aPartThatTheAppHasInsertedItselfStays() throws {
        let coupon = Coupon(code: "typed")
        context.insert(coupon)
        basket.coupon = coupon
        context.rollback(basket)
        try store.checkTwice(context) { context throws in #expect(try context.one(Coupon.all).basket == nil) }
    }

    @Test func anObjectThatWasRolledBackCanBeInsertedAgain() throws {
        let keepers = ["Bo", "Cy", "Di"].map { Keeper(name: $0) }
        context.insert(contentsOf: keepers)
        for keeper in keepers.prefix(2) { context.rollback(keeper) }
        context.insert(keepers[0])
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Keeper.all).map(\.name) == ["Ann", "Di", "Bo"])
        }
    }

    @Test func rollingBackPairsAndPartnersMendsBothEnds() throws {
        let (banner, stall, kept) = (ware.banners[0], ware.stall!, Banner(text: "kept"))
        context.insert(kept)
        ware.banners = [kept, Banner(text: "only for it")]
        context.rollback(ware)
        #expect(ware.banners == [banner] && banner.wares == [ware] && kept.wares.isEmpty)
        let rival = Stall(name: "south", keeper: stall.keeper)
        context.rollback(rival)
        #expect(stall.keeper?.stall === stall && context.changedObjects == [kept])
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Banner.all).map(\.wares.count) == [1, 0])
        }
    }

    @Test func aLinkThatIsRolledBackIsAsTheStoreNowHasIt() throws {
        let (stall, keeper) = (ware.stall!, ware.stall!.keeper!)
        stall.keeper = nil
        try container.write { try $0.one(Keeper.all).stall = Stall(name: "south") }
        _ = try (context.fetch(Stall.all), stall.keeper, keeper.stall)
        context.rollback(stall)
        #expect(stall.keeper == nil && keeper.stall?.name == "south" && !context.hasChanges)
    }

    @Test func rollingBackADeleteBringsBackItsCascade() throws {
        let row = basket.rows[0]
        row.coupons.append(Coupon(code: "x"))
        try context.save()
        let coupon = row.coupons[0]
        try context.delete([row, basket.rows[1]])
        context.rollback(coupon)
        #expect(coupon.isDeleted)
        context.rollback(row)
        try store.checkTwice(context) { context throws in
            #expect(try quantities(in: context) == [[1, 3], []] && context.count(Coupon.all) == 1)
        }
    }

    @Test func aSequenceIsDeletedAsOne() throws {
        let lab = try TestStore(LabSchema.self)
        let (context, song, free) = (try lab.open(), Song(), Song())
        let album = Album(songs: [song])
        context.insert(contentsOf: [album, free])
        expectFailure(.deleteDenied) { try context.delete([free, album]) }
        #expect(!free.isDeleted)
        try context.delete([album, song])
        #expect(try context.fetch(Song.all) == [free])
    }

    @Test @MainActor func mendingOneObjectLetsTheAutosaveGoOn() async throws {
        let main = container.mainContext
        let (ware, basket) = try (main.one(Ware.all), main.one(Basket.all))
        (ware.stock, basket.remark) = (-1, "same turn")
        try await eventually { main.saveError != nil }
        main.rollback(ware)
        try await eventually { main.saveError == nil && !main.hasChanges }
        #expect(try store.open().one(Basket.all).remark == "same turn")
    }

    @Test func refreshingOneObjectSettlesOnlyItsConflict() throws {
        (ware.name, basket.remark) = ("mine", "mine")
        try container.write { context in
            let ware = try context.one(Ware.all)
            (ware.name, ware.stock, try context.one(Basket.all).remark) = ("theirs", 5, "theirs")
        }
        #expect(context.invalidObjects().map(\.error.kind) == [.conflict, .conflict])
        try context.refresh(ware)
        #expect(ware.name == "mine" && ware.stock == 5)
        expectFailure(.conflict, at: "Basket.remark", context.save)
        context.rollback(basket)
        #expect(basket.remark == "theirs")
        try store.checkTwice(context) { context throws in #expect(try context.one(Ware.all).name == "mine") }
        expectFailure(.wrongContext) { try ModelContext(container).refresh(ware) }
    }

    @Test(arguments: [ModelContext.ConflictPolicy.mineWins, .theirsWin])
    func aPolicyDecidesOnlyWhatBothHaveChanged(policy: ModelContext.ConflictPolicy) throws {
        context.conflictPolicy = policy
        (ware.name, ware.stock, ware.stall, other.remark) = ("mine", 1, nil, "on a deleted one")
        try container.write { context in
            let ware = try context.one(Ware.all)
            (ware.name, ware.isLow, ware.stall) = ("theirs", true, Stall(name: "south"))
            try context.delete(Basket.where { $0.number == 2 })
        }
        try context.save()
        #expect(other.isDeleted)
        try store.checkTwice(context) { context throws in
            let ware = try context.one(Ware.all)
            #expect(ware.name == (policy == .mineWins ? "mine" : "theirs") && ware.stock == 1 && ware.isLow)
            #expect(try context.fetch(Stall.all).map(\.wares.count) == [0, policy == .mineWins ? 0 : 1])
        }
    }

    @Test func aContextHasAContainerAfterTheAppHasLetGoOfIt() throws {
        #expect(try store.open().container.read { try $0.count(Ware.all) } == 1)
    }

    @Test @MainActor func aFormEditsInItsOwnContext() async throws {
        let new = Ware(sku: "new")
        container.mainContext.insert(new)
        #expect(container.mainContext.container === container)
        let sheet = ModelContext(container.mainContext.container)
        let draft = try sheet.model(for: new)
        draft.name = "typed"
        #expect(try draft !== new && new.name == "" && sheet.model(for: draft) === draft)
        try sheet.save()
        try await eventually { new.name == "typed" }
        expectFailure(.notFound) { try sheet.model(for: Ware(sku: "unsaved")) }
        try container.mainContext.delete(new)
        expectFailure(.notFound) { try sheet.model(for: new) }
    }
}
