import RuntimeSupport
import Testing

@Suite struct UpdateTests {
    let store: TestStore
    let container: ModelContainer

    init() throws {
        store = try TestStore(MarketSchema.self)
        container = try store.container()
        try container.write { context in
            let stall = Stall(name: "north", level: 3)
            context.insert(Ware(sku: "a", stock: 1, slot: 1, price: Decimal(string: "0.1")!, weight: 1.5, stall: stall))
            context.insert(Ware(sku: "b", stock: 4, slot: 2, price: 2, stall: stall))
            context.insert(FreshWare(sku: "c", stock: 9, slot: 3))
        }
    }

    private func update(_ query: Query<Ware> = Ware.all, _ assign: (inout Query<Ware>.Assignments) -> Void) throws
        -> Int
    {
        try container.write { try $0.update(query, assign) }
    }

    private func stored<Value>(_ path: KeyPath<Ware, Value>) throws -> [Value] {
        try store.open().fetch(Ware.all).map { $0[keyPath: path] }
    }

    @Test func setsWhatMatchesInOneStatementAndLoadsNothing() throws {
        let sql = try store.sql {
            let count = try update(Ware.where { $0.stock < 5 }) {
                $0.small += 10
                $0.isLow = true
                $0.grade = .fine
                $0.name = "it's"
                $0.origin = Origin(country: "PT")
                $0.weight = nil
            }
            #expect(count == 2)
        }
        #expect(sql.filter { $0.contains("Ware") }.count == 1, "\(sql)")
        #expect(try stored(\.small) == [10, 10, 0] && stored(\.isLow) == [true, true, false])
        #expect(try stored(\.grade) == [.fine, .fine, .plain] && stored(\.name) == ["it's", "it's", ""])
        #expect(try stored(\.origin?.country) == ["PT", "PT", nil] && stored(\.weight) == [nil, nil, nil])
        #expect(try container.checkIntegrity() == [])
    }

    @Test func computesAsSwiftDoes() throws {
        _ = try update {
            $0.stock += 1
            $0.stock *= 2
            $0.slot = $0.stock + 100
            $0.price += Decimal(string: "0.2")!
            $0.weight *= 2
        }
        #expect(try stored(\.stock) == [4, 10, 20] && stored(\.slot) == [104, 110, 120])
        #expect(try stored(\.price).map(\.description) == ["0.3", "2.2", "0.2"])
        #expect(try stored(\.weight) == [3, nil, nil])
        _ = try update(Ware.where { $0.stall != nil }) { $0.stock = ($0.stall.level ?? 0) * $0.stall.wares.count }
        #expect(try stored(\.stock) == [6, 6, 20])
    }

    @Test func computesTextDatesAndFlags() throws {
        _ = try update { $0.editedAt = Date(timeIntervalSinceReferenceDate: 0) }
        _ = try update {
            $0.name = "<" + $0.sku + $0.sku
            $0.name += ">"
            $0.editedAt += 60
            $0.isLow.toggle()
            $0.weight = -$0.weight
        }
        #expect(try stored(\.name) == ["<aa>", "<bb>", "<cc>"] && stored(\.isLow) == [true, true, true])
        #expect(try stored(\.editedAt?.timeIntervalSinceReferenceDate) == [60, 60, 60] && stored(\.weight)[0] == -1.5)
    }

    @Test func aBrokenRuleUpdatesNothingAndTheWriteGoesOn() throws {
        try container.write { context in
            expectFailure(.invalidValue, at: "Ware.stock", rule: "max") {
                try context.update(Ware.all) { $0.stock *= 200 }
            }
            expectFailure(.invalidValue, at: "Ware.stock", rule: "min") {
                try context.update(Ware.all) { $0.stock = -1 }
            }
            expectFailure(.invalidValue, at: "Ware.stock") {
                try context.update(Ware.all) { $0.stock = Int?.none }
            }
            expectFailure(.invalidValue, at: "Ware.weight") { try context.update(Ware.all) { $0.weight = .nan } }
            expectFailure(.invalidValue, at: "Ware.name") {
                try context.update(Ware.all) { $0.name = String(repeating: "x", count: 21) }
            }
            expectFailure(.invalidValue, at: "Ware.small") {
                try context.update(Ware.all) { $0.small = ($0.small + 100) * 2 }
            }
            expectFailure(.invalidQuery) { try context.update(Ware.all) { $0.slot *= .max } }
            expectFailure(.invalidQuery) { try context.update(Ware.all) { $0.weight += .nan } }
            expectFailure(.uniqueViolation, at: "Ware.sku") { try context.update(Ware.all) { $0.sku = "same" } }
            try context.update(Ware.where { $0.sku == "c" }) { $0.isLow = true }
        }
        #expect(try stored(\.stock) == [1, 4, 9] && stored(\.sku) == ["a", "b", "c"] && stored(\.slot) == [1, 2, 3])
        #expect(try stored(\.isLow) == [false, false, true])
    }

    @Test func uniqueValuesMayShiftAndSubqueriesSeeTheOldRows() throws {
        #expect(try update { $0.slot += 1 } == 3)
        #expect(try stored(\.slot) == [2, 3, 4])
        #expect(try update(Ware.where { $0.stall.wares.any { $0.stock == 1 } }) { $0.stock += 10 } == 2)
        #expect(try update(Ware.order(by: \.stock, .descending).limit(1)) { $0.stock = 0 } == 1)
        #expect(try stored(\.stock) == [11, 0, 9])
    }

    @Test func worksOnlyInsideWrite() throws {
        expectFailure(.wrongContext) { try ModelContext(container).update(Ware.all) { $0.stock = 1 } }
        expectFailure(.wrongContext) { try container.read { try $0.update(Ware.all) { $0.stock = 1 } } }
    }

    @Test func itsOwnContextSeesItAndItSeesThatOnesEdits() throws {
        try container.write { context in
            let stall = try context.one(Stall.all)
            let (first, low) = (stall.wares[0], context.results(Ware.where { $0.stock < 5 }))
            stall.wares.append(Ware(sku: "d", stock: 2))
            #expect(low.map(\.sku) == ["a", "b", "d"])
            #expect(try context.update(Ware.where { $0.stock < 3 }) { $0.stock += 10 } == 2)
            #expect(first.stock == 11 && low.map(\.sku) == ["b"] && stall.wares.map(\.sku) == ["b", "a", "d"])
            first.stock += 1
        }
        #expect(try stored(\.stock) == [12, 4, 9, 12])
    }

    @Test @MainActor func theMainContextFollowsAndChangesNameTheRows() async throws {
        let low = container.mainContext.results(Ware.where { $0.stock < 5 })
        let first = try #require(low.first)
        var changes = container.changes.makeAsyncIterator()
        try await container.write { try $0.update(Ware.where { $0.stock != 4 }) { $0.stock += 10 } }
        try await eventually { first.stock == 11 && low.map(\.sku) == ["b"] && first.editedAt != nil }
        #expect(await changes.next()?.updated.map(\.entity).sorted() == ["FreshWare", "Ware"])
    }

    @Test(arguments: [false, true])
    func stampsOnlyTheRowsThatChange(withLimit: Bool) throws {
        let query = withLimit ? Ware.all.limit(10) : Ware.all
        #expect(try update(query) { $0.stock = 4 } == 3)
        #expect(try stored(\.editedAt).map { $0 != nil } == [true, false, true])
        #expect(try store.rows("SELECT sku FROM Ware WHERE checkedAt IS NOT NULL") == [[.text("c")]])
        _ = try update(query) {
            $0.stock = 5
            $0.editedAt = .distantPast
        }
        #expect(try stored(\.editedAt) == [.distantPast, .distantPast, .distantPast])
    }
}
