import Foundation
import LabModels
import RuntimeSupport
import Testing

/// Another program spoils part of a store that is in use.
@Suite struct DamagedStoreTests {
    let store: TestStore
    let context: ModelContext
    let counter: Counter

    init() throws {
        store = try TestStore(LabSchema.self)
        let seeded = Counter(value: 0)
        seeded.entries.append(contentsOf: (0..<3).map { Entry(number: $0) })
        try store.seed(seeded)
        context = try store.open()
        counter = try context.one(Counter.all)
    }

    private func spoilSecondEntry() throws {
        try store.tamper("UPDATE Entry SET padding = CAST(x'ff' AS TEXT) WHERE number = 1")
    }

    @Test func aPositionOfResultsThatFailedToLoadIsAPlaceholder() throws {
        try spoilSecondEntry()
        let results = context.results(Entry.all)
        #expect(try context.count(Entry.all) == 3 && results[2].isDeleted)
        #expect(results.error?.kind == .invalidStoredValue)
        results[2].number = 7
        expectFailure(.editToMissingObject, at: "Entry.number") { try context.save() }
    }

    @Test(arguments: [false, true]) func onlyTheUnreadableMemberIsAPlaceholder(isCountedFirst: Bool) throws {
        try spoilSecondEntry()
        if isCountedFirst { #expect(counter.entries.count == 3) }
        #expect(counter.entries.map(\.isDeleted) == [false, true, false] && counter.entries[2].number == 2)
        expectFailure(.invalidStoredValue, at: "Entry.padding") { try context.save() }
    }

    @Test func aHealthyMemberCanBeEditedBesideAnUnreadableOne() throws {
        try spoilSecondEntry()
        counter.entries[2].number = 7
        try context.save()
        #expect(try store.rows("SELECT number FROM Entry ORDER BY _id").map(\.first?.integer) == [0, 1, 7])
    }

    @Test func deletingAPlaceholderLeavesItsRow() throws {
        try spoilSecondEntry()
        try context.delete(counter.entries[1])
        #expect(counter.entries.map(\.number) == [0, 2])
        expectFailure(.invalidStoredValue) { try context.save() }
        try context.refresh()
        try context.save()
        #expect(try context.count(Entry.all) == 3 && counter.entries.count == 3)
    }

    @Test(arguments: [false, true]) func aHeldObjectsBadRowKeepsNoOtherEditFromBeingSaved(isDeleted: Bool) throws {
        let held = try context.one(Entry.where { $0.number == 1 })
        counter.label = "work"
        try store.tamper("UPDATE Entry SET padding = CAST(x'ff' AS TEXT)")
        #expect(counter.entries[0].isDeleted)
        if isDeleted {
            try context.delete(Entry.all)
            try context.refresh()
        } else {
            expectFailure(.invalidStoredValue, at: "Entry.padding") { try context.refresh() }
        }
        try context.save()
        #expect(try store.open().one(Counter.all).label == "work" && held.isDeleted == isDeleted)
    }

    @Test func aBadRowThatIsOnlyCachedFailsNoRefresh() throws {
        #expect(counter.entries.map(\.number) == [0, 1, 2])
        try spoilSecondEntry()
        try context.refresh()
        #expect(counter.entries.map(\.isDeleted) == [false, true, false])
    }

    @Test func anOldPlaceholderDoesNotHideAMendedMember() throws {
        try spoilSecondEntry()
        let placeholder = counter.entries[1]
        try store.tamper("UPDATE Entry SET padding = ''")
        try context.refresh()
        #expect(counter.entries.count == 3)
        try context.delete(placeholder)
        #expect(counter.entries.map(\.number) == [0, 1, 2])
    }

    @Test func theHighestPossibleKeyFailsAnInsert() throws {
        try store.tamper("UPDATE sqlite_sequence SET seq = 9223372036854775807")
        context.insert(Counter(value: 1))
        expectFailure(.invalidStoredValue) { try context.save() }
    }

    @Test(arguments: [false, true]) func aSaveFailsOnceTheFileIsDeletedOrReplaced(isReplaced: Bool) throws {
        let backup = store.folder.path("backup")
        try store.container().backUp(to: URL(filePath: backup))
        for suffix in ["", "-wal", "-shm"] { try FileManager.default.removeItem(atPath: store.path + suffix) }
        if isReplaced { try FileManager.default.moveItem(atPath: backup, toPath: store.path) }
        counter.value = 1
        expectFailure(.cannotOpen) { try context.save() }
        #expect(context.hasChanges && counter.value == 1)
    }

    @Test(arguments: ["-wal", "-shm"], [false, true])
    func aSaveFailsOnceTheLogIsDeletedOrReplaced(suffix: String, isReplaced: Bool) throws {
        try FileManager.default.removeItem(atPath: store.path + suffix)
        if isReplaced { try Data().write(to: URL(filePath: store.path + suffix)) }
        counter.value = 1
        expectFailure(.cannotOpen) { try context.save() }
        #expect(context.hasChanges)
    }

    @Test func theLogIsFoundBehindASymbolicLink() throws {
        let link = store.folder.path("link")
        try FileManager.default.createSymbolicLink(atPath: link, withDestinationPath: store.path)
        let linked = ModelContext(try ModelContainer(for: LabSchema.self, at: URL(filePath: link)))
        linked.insert(Counter(value: 1))
        try linked.save()
        try FileManager.default.removeItem(atPath: store.path + "-wal")
        linked.insert(Counter(value: 2))
        expectFailure(.cannotOpen) { try linked.save() }
    }
}
