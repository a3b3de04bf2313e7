import Foundation
import RuntimeSupport
import SchemaStore
import Testing

/// Attributes with `ignoring`.
@Suite struct IgnoringTests {
    private let store: TestStore
    private let context: ModelContext

    init() throws {
        store = try TestStore(CafeSchema.self)
        try store.seed(
            Patron(handle: "Otter", city: "Öhringen"), Patron(handle: "Émile", city: "aachen"),
            Patron(handle: "zoe", city: "Zug"))
        context = try store.open()
    }

    private func patron(_ handle: String) throws -> Patron { try context.one(Patron.where { $0.handle == handle }) }
    private func keys() throws -> [String?] {
        try store.rows("SELECT _handle_key FROM Patron ORDER BY _id").map { $0[0].text }
    }

    @Test func joinedTextIgnoresWhatItsPartsDo() throws {
        context.insert(Patron(handle: "Badger", city: "Köln"))
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Patron.where { ("@" + $0.handle).contains("@OTTER") }) == 1)
            #expect(try context.count(Patron.where { $0.handle + ", " + $0.city == "BADGER, koln" }) == 1)
            #expect(try context.count(Patron.where { ("@" + $0.handle).contains("@OTTER", ignoring: []) }) == 0)
            #expect(try context.fetch(Patron.all.limit(1).select { "@" + $0.handle }) == ["@Otter"])
        }
    }

    @Test func theValueIsKeptAsTypedAndComparedWithout() throws {
        context.insert(Patron(handle: "Badger", city: "OHRINGEN"))
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Patron.where { $0.handle == "OTTER" }).map(\.handle) == ["Otter"])
            #expect(
                try context.count(Patron.where { $0.handle == "emile" || $0.handle.equals("otter", ignoring: []) }) == 0
            )
            #expect(try context.count(Patron.where { $0.handle == "E\u{301}MILE" && $0.handle.hasPrefix("é") }) == 1)
            #expect(
                try context.fetch(Patron.order(by: \.city)).map(\.city) == ["aachen", "Öhringen", "OHRINGEN", "Zug"])
            #expect(try context.count(Patron.where { $0.city > "B" && $0.city < "p" }) == 2)
            #expect(try context.fetch(Patron.all.group { $0.city }.select { $0.count }) == [1, 2, 1])
        }
    }

    @Test(arguments: ["otter", "Otter", "E\u{301}mile"]) func aDuplicateIsRefused(handle: String) throws {
        let twin = Patron(handle: handle)
        context.insert(twin)
        expectFailure(.uniqueViolation, at: "Patron.handle") { try twin.validate() }
        expectFailure(.uniqueViolation, at: "Patron.handle") { try context.save() }
        context.rollback()
        try patron("zoe").handle = handle
        expectFailure(.uniqueViolation, at: "Patron.handle") { try context.save() }
        expectFailure(.uniqueViolation, at: "Patron.handle") {
            try context.container.write { try $0.update(Patron.where { $0.handle == "ZOE" }) { $0.handle = handle } }
        }
    }

    @Test func aChangeOfCaseAloneKeepsTheKeyTaken() throws {
        try patron("otter").handle = "OTTER"
        context.insert(Patron(handle: "otter"))
        expectFailure(.uniqueViolation) { try context.save() }
        context.rollback()
        try patron("otter").handle = "OTTER"
        try context.save()
        #expect(try keys() == ["otter", "émile", "zoe"])
    }

    @Test func valuesCanChangePlacesBeUpsertedAndBeUpdated() throws {
        let (otter, zoe) = (try patron("otter"), try patron("zoe"))
        (otter.handle, zoe.handle) = ("ZOE", "otter")
        #expect(try context.upsert(Patron(handle: "ÉMILE"), by: \.handle).handle == "ÉMILE")
        context.insert(contentsOf: (0..<100).map { Special(name: "s", code: "Ç\($0)") })
        try context.save()
        #expect(try keys() == ["zoe", "émile", "otter"])
        _ = try context.container.write { try $0.update(Patron.all) { $0.city = "Ü" + $0.handle } }
        #expect(try context.count(Patron.where { $0.city == "uzoe" }) == 1)
        #expect(try context.count(Special.where { $0.code.hasPrefix("c9") }) == 11)
        #expect(try context.container.checkIntegrity() == [])
    }

    @Test(.sqliteOnly) func anotherProgramsEditsAreFoundAtOnceAndKeyedByTheNextSave() throws {
        let reader = ModelContext(try ModelContainer(for: CafeSchema.self, readOnly: store.url))
        for context in [context, reader] { #expect(try context.count(Patron.where { $0.handle == "otter" }) == 1) }
        try store.tamper(
            "UPDATE Patron SET handle = 'Åsa' WHERE handle = 'Otter'; INSERT INTO Patron (_id, handle) VALUES (50, 'Bo')"
        )
        #expect(try keys() == [nil, "émile", "zoe", nil])
        for context in [context, reader] {
            #expect(try context.count(Patron.where { $0.handle == "otter" }) == 0)
            #expect(try context.count(Patron.where { $0.handle == "åSA" }) == 1)
            #expect(try context.fetch(Patron.order(by: \.handle)).map(\.handle) == ["Bo", "zoe", "Åsa", "Émile"])
        }
        context.insert(Patron(handle: "BO"))
        expectFailure(.uniqueViolation) { try context.save() }
        context.rollback()
        #expect(try context.count(Patron.where { $0.handle == "BO" }) == 1)
        context.insert(Menu(title: "m"))
        try context.save()
        #expect(try keys() == ["åsa", "émile", "zoe", "bo"])
        #expect(try !store.sql { _ = try patron("BO") }.joined().contains("schemagen_fold"))
    }

    @Test func aLaunchKeysThemToo() throws {
        try store.tamper("UPDATE Patron SET handle = upper(handle)")
        _ = try store.container()
        #expect(try keys() == ["otter", "émile", "zoe"])
    }

    @Test(.sqliteOnly) func anotherProgramsDuplicateIsReportedAndBlocksNothing() throws {
        #expect(throws: StoreError.self) { try store.tamper("INSERT INTO Patron (_id, handle) VALUES (50, 'Otter')") }
        try store.tamper(
            "INSERT INTO Patron (_id, handle) VALUES (50, 'OTTER'); UPDATE Patron SET _city_key = 'x' WHERE city = 'Zug'"
        )
        let context = try store.open()
        context.insert(Patron(handle: "new"))
        try context.save()
        let twins = try context.fetch(Patron.where { $0.handle == "otter" })
        #expect(twins.map(\.handle) == ["Otter", "OTTER"])
        #expect(try context.container.checkIntegrity().map(\.kind) == [.invalidStoredValue, .uniqueViolation])
        try store.tamper("UPDATE Patron SET _city_key = NULL")
        twins[1].handle = "Otter 2"
        try context.save()
        #expect(try context.container.checkIntegrity() == [])
    }
}
