import RuntimeSupport
import Testing

@Suite struct StampTests {
    let store: TestStore
    let context: ModelContext
    let ware = Ware(sku: "a", editedAt: .distantPast, stall: Stall(name: "north"))

    init() throws {
        store = try TestStore(MarketSchema.self)
        context = try store.open()
        context.insert(ware)
        try context.save()
    }

    private var stored: Date? { get throws { try store.open().one(Ware.all).editedAt } }

    @Test func aSaveThatChangesAColumnSetsTheStamp() throws {
        #expect(try stored == .distantPast)
        let recent = context.results(Ware.where { $0.editedAt > .distantPast })
        ware.stock = 1
        #expect(ware.editedAt == .distantPast && recent.isEmpty)
        let before = Date()
        #expect(try notifies({ ware.editedAt }, when: context.save))
        #expect(try (before...Date()).contains(#require(ware.editedAt)) && stored == ware.editedAt)
        #expect(!context.hasChanges && recent.count == 1)
    }

    @Test func nothingElseSetsIt() throws {
        ware.stock = 0
        ware.banners.append(Banner(text: "sale"))
        ware.stall?.level = 1
        try context.save()
        ware.stock = -1
        expectFailure(.invalidValue, context.save)
        #expect(try ware.editedAt == .distantPast && stored == .distantPast)
    }

    @Test(arguments: [Date.distantPast, .distantFuture, nil])
    func theAppsOwnValueStandsForOneSave(value: Date?) throws {
        (ware.stock, ware.editedAt) = (1, value)
        try context.save()
        #expect(try stored == value)
        ware.stock = 2
        try context.save()
        #expect(try stored != value)
    }

    @Test func aDeleteThatEmptiesAToOneSetsIt() throws {
        let other = try store.open()
        try other.delete(Stall.all)
        try other.save()
        #expect(try stored != .distantPast)
    }

    @Test func twoWritersOfDifferentColumnsDoNotConflict() throws {
        let other = try store.open()
        try other.one(Ware.all).name = "theirs"
        ware.stock = 1
        try other.save()
        try context.save()
        let result = try store.open().one(Ware.all)
        #expect(result.name == "theirs" && result.stock == 1 && result.editedAt == ware.editedAt)
    }

    @Test func anUpsertThatChangesSomethingSetsIt() throws {
        try context.upsert(Ware(sku: "a"), by: \.sku)
        #expect(!context.hasChanges)
        try context.upsert(Ware(sku: "a", stock: 1, editedAt: .distantPast), by: \.sku)
        try context.save()
        #expect(try stored == .distantPast)
        try context.upsert(Ware(sku: "a", stock: 2), by: \.sku)
        try context.save()
        #expect(try #require(try stored) > .distantPast)
    }
}
