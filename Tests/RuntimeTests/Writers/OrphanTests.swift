import RuntimeSupport
import Testing

@Suite struct OrphanTests {
    let store: TestStore
    let context: ModelContext
    let basket = Basket(number: 1)
    let other = Basket(number: 2)

    init() throws {
        store = try TestStore(MarketSchema.self)
        context = try store.open()
        for quantity in 1...3 {
            _ = BasketRow(quantity: quantity, basket: basket, coupons: [Coupon(code: "\(quantity)")])
        }
        context.insert(contentsOf: [basket, other])
        try context.save()
    }

    private func expectRows(_ quantities: [Int], coupons: [String], sourceLocation: SourceLocation = #_sourceLocation)
        throws
    {
        try context.save()
        for context in [context, try store.open()] {
            #expect(try context.fetch(BasketRow.all).map(\.quantity) == quantities, sourceLocation: sourceLocation)
            #expect(try context.fetch(Coupon.all).map(\.code) == coupons, sourceLocation: sourceLocation)
        }
        #expect(try store.container().checkIntegrity() == [], sourceLocation: sourceLocation)
    }

    @Test func whatHasLeftIsDeletedAtTheSaveWithItsCascade() throws {
        let rows = context.results(BasketRow.all)
        let row = basket.rows.removeFirst()
        #expect(!row.isDeleted && rows.count == 3 && context.invalidObjects().isEmpty)
        try expectRows([2, 3], coupons: ["2", "3"])
        #expect(row.isDeleted && rows.count == 2 && !context.hasChanges)
    }

    @Test func whatHasANewOwnerOrReturnsStays() throws {
        other.rows.append(basket.rows.removeFirst())
        basket.rows.append(basket.rows.removeFirst())
        try expectRows([1, 2, 3], coupons: ["1", "2", "3"])
    }

    @Test func replacingTheMembersDeletesTheOldOnes() throws {
        let brief = BasketRow(quantity: 8, basket: basket)
        basket.rows = [basket.rows[1], BasketRow(quantity: 9, basket: basket)]
        try expectRows([2, 9], coupons: ["2"])
        #expect(brief.isDeleted)
    }

    @Test func deletingTheOwnerLeavesOrphans() throws {
        other.rows.append(basket.rows[0])
        try context.delete(Basket.where { $0.number == 1 })
        try expectRows([1], coupons: ["1"])
    }

    @Test func aReplacedOneToOneGoesUnlessAnotherRelationshipHasTakenIt() throws {
        (basket.coupon, other.coupon) = (Coupon(code: "x"), Coupon(code: "y"))
        context.insert(Coupon(code: "never owned"))
        try context.save()
        basket.coupon = Coupon(code: "z")
        basket.rows[0].coupons.append(other.coupon!)
        other.coupon = nil
        try expectRows([1, 2, 3], coupons: ["1", "2", "3", "y", "never owned", "z"])
    }

    @Test func aSharedMemberGoesWithItsLastOwnerAsTheStoreThenHasThem() throws {
        let (banner, unused) = (Banner(text: "sale"), Banner(text: "unused"))
        let (first, second) = (Ware(sku: "a", banners: [banner]), Ware(sku: "b"))
        context.insert(contentsOf: [first, second, unused])
        try context.save()
        first.banners.remove(banner)
        second.banners.remove(unused)
        try store.container().write { try $0.one(Ware.where { $0.sku == "b" }).banners.append($0.one(Banner.all)) }
        try context.save()
        #expect(!banner.isDeleted)
        try context.delete(second)
        try context.save()
        #expect(try store.open().fetch(Banner.all).map(\.text) == ["unused"])
    }

    @Test func whatAnotherWriterHasMovedIsAConflictAndNotAnOrphan() throws {
        basket.coupon = Coupon(code: "x")
        try context.save()
        basket.coupon = nil
        try store.container().write { try $0.one(Basket.where { $0.number == 2 }).coupon = $0.one(Basket.all).coupon }
        expectFailure(.conflict, context.save)
        #expect(try store.open().count(Coupon.all) == 4)
    }

    @Test func aRollbackForgetsWhatHasLeft() throws {
        basket.rows.removeAll()
        context.rollback()
        basket.remark = "edited"
        try expectRows([1, 2, 3], coupons: ["1", "2", "3"])
    }
}
