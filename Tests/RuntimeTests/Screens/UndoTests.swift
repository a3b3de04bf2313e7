import LabModels
import SwiftUISupport
import Testing

@Suite struct UndoTests {
    let store: TestStore
    let container: ModelContainer
    let context: ModelContext
    let basket = Basket(number: 1)
    let ware = Ware(sku: "a")

    init() throws {
        store = try TestStore(MarketSchema.self)
        container = try store.container()
        context = ModelContext(container)
        for quantity in 1...3 {
            _ = BasketRow(quantity: quantity, basket: basket, coupons: [Coupon(code: "\(quantity)")])
        }
        context.insert(contentsOf: [basket, ware])
        try context.save()
        context.isUndoEnabled = true
    }

    @Test func aStepIsASaveAGroupOrTheUnsavedEdits() throws {
        #expect(!context.canUndo && !context.canRedo)
        (ware.stock, ware.stock) = (9, 1)
        try context.save()
        try context.undoGroup {
            ware.stock = 8
            try context.save()
            context.undoGroup { ware.stock = 2 }
        }
        ware.stock = 3
        var seen: [Int] = []
        while context.canUndo {
            try context.undo()
            seen.append(ware.stock)
        }
        while context.canRedo {
            try context.redo()
            seen.append(ware.stock)
        }
        #expect(seen == [2, 1, 0, 1, 2, 3])
    }

    @Test func anEditEndsRedoAndUndoingAllEditsLeavesNoChanges() throws {
        #expect(notifies({ context.canUndo }, when: { context.insert(Keeper(name: "Ann")) }))
        #expect(try notifies({ context.canRedo }, when: context.undo))
        #expect(!context.hasChanges && context.canRedo)
        ware.stock = 0
        #expect(context.canRedo)
        ware.stock = 1
        #expect(!context.canRedo)
    }

    @Test func aHundredStepsAreKept() throws {
        for stock in 1...105 { context.undoGroup { ware.stock = stock } }
        while context.canUndo { try context.undo() }
        #expect(ware.stock == 5)
    }

    @Test func everyTypeOfValueComesBack() throws {
        let lab = try TestStore(LabSchema.self)
        try lab.seed(
            Sample(
                text: String(repeating: "long text ", count: 5), float: 0.1, decimal: 1.5, url: URL(string: "a:b"),
                data: Data([0, 1]), format: .digital, address: Address(street: "Elm"), numbers: [1]))
        let (context, rows) = (try lab.open(), try lab.rows("SELECT * FROM Sample"))
        context.isUndoEnabled = true
        try context.delete(Sample.all)
        try context.save()
        try context.undo()
        try context.save()
        #expect(try lab.rows("SELECT * FROM Sample") == rows)
    }

    @Test func aSavedDeleteComesBackInTheSameObjectsForEveryContext() throws {
        let row = basket.rows[1]
        let (id, screenID) = (try #require(row.persistentID), row.id)
        let watchers = [ModelContext(container), try store.open()]
        let theirs = try watchers.map { try $0.model(for: row) }
        try context.delete(basket)
        try context.save()
        for watcher in watchers { try watcher.refresh() }
        #expect(row.isDeleted && theirs.allSatisfy(\.isDeleted))
        #expect(try notifies({ row.isDeleted }, when: context.undo))
        #expect(
            try basket.rows[1] === row && row.persistentID == id && row.id == screenID && context.model(for: id) === row
        )
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Basket.all).rows.map(\.coupons[0].code) == ["1", "2", "3"])
        }
        for (watcher, own) in zip(watchers, theirs) {
            #expect(try watcher.one(Basket.all).rows[1] === own && !own.isDeleted && own.persistentID == id)
        }
    }

    @Test func aRollbackAfterAnUndoDeletesAgainAndKeepsTheStep() throws {
        try context.delete(ware)
        try context.save()
        try context.undo()
        context.rollback()
        #expect(ware.isDeleted && context.canUndo && !context.canRedo)
        try context.undo()
        #expect(try context.fetch(Ware.all) == [ware])
    }

    @Test func anUndoIsAnEditLikeAnyOtherToAStamp() throws {
        ware.stock = 1
        try context.save()
        let first = try #require(ware.editedAt)
        try context.undo()
        try context.save()
        #expect(try ware.stock == 0 && #require(ware.editedAt) > first)
    }

    @Test func anotherWritersChangeToTheSameValueIsAConflict() throws {
        (ware.stock, ware.name, basket.remark) = (1, "mine", "mine")
        try context.save()
        try container.write { try $0.one(Ware.all).stock = 2 }
        expectFailure(.conflict, at: "Ware.stock", context.undo)
        #expect(!context.hasChanges && basket.remark == "mine" && context.canUndo)
        try container.write { context in
            let ware = try context.one(Ware.all)
            (ware.stock, ware.isLow) = (1, true)
            try context.one(Basket.all).rows.reverse()
        }
        try context.undo()
        try store.checkTwice(context) { context throws in
            let ware = try context.one(Ware.all)
            #expect(try ware.name == "" && ware.isLow && context.one(Basket.all).rows.map(\.quantity) == [3, 2, 1])
        }
    }

    @Test(arguments: 0..<3)
    func anInsertThatAnotherWriterHasBuiltOnIsNotUndone(kind: Int) throws {
        context.insert(Ware(sku: "b"))
        try context.save()
        try container.write { context in
            let new = try context.one(Ware.where { $0.sku == "b" })
            if kind == 0 { new.weight = 1 }
            if kind == 1 { new.banners.append(Banner(text: "sale")) }
            if kind == 2 { try context.one(BasketRow.all).ware = new }
        }
        expectFailure(.conflict, context.undo)
        #expect(!context.hasChanges)
    }

    @Test func aDeleteWhoseOwnerIsGoneIsNotUndone() throws {
        try context.delete(basket.rows[0])
        try context.save()
        try container.write { try $0.delete(Basket.all) }
        expectFailure(.conflict, context.undo)
        #expect(!context.hasChanges)
    }

    @Test func misuseSaysWhatIsWrong() throws {
        expectFailure(.wrongContext) { try context.undoGroup(context.undo) }
        ware.stock = 1
        context.isUndoEnabled = false
        expectFailure(.wrongContext, context.undo)
        context.isUndoEnabled = true
        try context.undo()
        #expect(ware.stock == 1)
    }

    @Test func aRowThatCannotBeReadCanStillBeDeletedAndEndsTheHistory() throws {
        ware.stock = 1
        try context.save()
        try store.tamper("INSERT INTO Coupon (code) VALUES (CAST(x'FF' AS TEXT))")
        try context.delete(Coupon.all)
        try context.save()
        #expect(try !context.canUndo && context.count(Coupon.all) == 0)
    }

    @Test func withoutUndoADeleteReadsNoRows() throws {
        func readsRows(_ context: ModelContext, _ code: String) throws -> Bool {
            try store.sql {
                try context.delete(Coupon.where { $0.code == code })
                try context.save()
            }.contains { $0.contains("t0.\"basket\"") }
        }
        #expect(try readsRows(context, "1") && !readsRows(ModelContext(container), "2"))
    }

    @Test @MainActor func inTheMainContextEachTurnIsAStepAndAnUndoIsAutosaved() async throws {
        let main = container.mainContext
        main.isUndoEnabled = true
        let basket = try main.one(Basket.all)
        basket.rows.remove(at: 1)
        try await eventually { !main.hasChanges }
        basket.rows[0].quantity = 0
        try await eventually { main.saveError != nil }
        try main.undo()
        try await eventually { main.saveError == nil }
        try main.undo()
        try await eventually { try store.open().one(Basket.all).rows.map(\.coupons[0].code) == ["1", "2", "3"] }
        #expect(!main.canUndo && main.canRedo)
    }
}

/// As `UndoManager` does, it puts what is registered during an undo on the redo stack.
@MainActor private final class Manager: UndoRegistry {
    private(set) var (undos, redos): ([@MainActor () -> Void], [@MainActor () -> Void]) = ([], [])
    private var isUndoing: Bool?

    func registerAction(_ action: @escaping @MainActor () -> Void) {
        if isUndoing == true { redos.append(action) } else { undos.append(action) }
        if isUndoing == nil { redos = [] }
    }

    func run(isUndo: Bool) {
        isUndoing = isUndo
        (isUndo ? undos.popLast() : redos.popLast())?()
        isUndoing = nil
    }
}

@MainActor @Suite struct UndoBridgeTests {
    let container: ModelContainer
    let ware = Ware(sku: "a")
    private let manager = Manager()

    init() throws {
        container = try ModelContainer(inMemoryFor: MarketSchema.self)
        container.mainContext.insert(ware)
        try container.mainContext.save()
        container.mainContext.isUndoEnabled = true
        for _ in 0..<2 { UndoBridge.connect(container.mainContext, to: manager) }
    }

    private func edit(stock: Int) async throws {
        let count = manager.undos.count
        ware.stock = stock
        try await eventually { manager.undos.count == count + 1 }
    }

    @Test(arguments: [false, true])
    func eachTurnIsOneAction(autosaves: Bool) async throws {
        container.mainContext.autosaveEnabled = autosaves
        for stock in 1...2 { try await edit(stock: stock) }
        var seen: [Int] = []
        for isUndo in [true, true, false, true, false, false] {
            manager.run(isUndo: isUndo)
            try await Task.sleep(for: .milliseconds(1))
            seen.append(ware.stock)
        }
        #expect(seen == [1, 0, 1, 0, 1, 2] && manager.undos.count == 2 && manager.redos.isEmpty)
    }

    @Test func anActionNeverTakesAnotherStep() async throws {
        for stock in 1...2 { try await edit(stock: stock) }
        try container.mainContext.undo()
        manager.run(isUndo: true)
        #expect(ware.stock == 1)
        manager.run(isUndo: true)
        #expect(ware.stock == 0)
    }

    @Test func aStepThatConflictsIsDroppedAndTheNextStillWorks() async throws {
        container.mainContext.undoGroup { ware.name = "mine" }
        try await edit(stock: 1)
        try await container.write { try $0.one(Ware.all).stock = 5 }
        manager.run(isUndo: true)
        manager.run(isUndo: true)
        #expect(ware.stock == 5 && ware.name == "" && manager.redos.count == 1)
    }

    @Test func aViewConnectsOnceUndoIsTurnedOn() {
        let (context, other) = (ModelContext(container), Manager())
        #expect(notifies({ UndoBridge.connect(context, to: other) }, when: { context.isUndoEnabled = true }))
        #expect(
            !notifies(
                { UndoBridge.connect(context, to: other) },
                when: { context.undoGroup { context.insert(Keeper(name: "Ann")) } }))
        #expect(other.undos.count == 1)
    }
}
