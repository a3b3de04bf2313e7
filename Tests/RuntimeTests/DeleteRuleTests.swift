import LabModels
import RuntimeSupport
import Testing

@Suite struct DeleteRuleTests {
    enum Setting: CaseIterable { case unsaved, loaded, unloaded }

    @Test(arguments: Setting.allCases) func everyPairOfRulesFromEachSide(setting: Setting) throws {
        let store = try TestStore(RulesSchema.self)
        let container = try store.container()
        let reopened = try store.container()
        #expect(RulePair.all.count == 48)
        for (number, pair) in RulePair.all.enumerated() {
            try check(
                LeftEnd(), pair.left, RightEnd(), pair.right, setting, "left of pair \(number)", container, reopened)
            try store.wipe()
            try check(
                RightEnd(), pair.right, LeftEnd(), pair.left, setting, "right of pair \(number)", container, reopened)
            try store.wipe()
        }
    }

    private func check<Own, Other>(
        _ own: Own, _ end: End<Own, Other>, _ other: Other, _ inverse: End<Other, Own>, _ setting: Setting,
        _ name: Comment,
        _ container: ModelContainer, _ reopened: ModelContainer
    ) throws {
        var context = ModelContext(container)
        var own = own
        end.link(own, other)
        context.insert(own)
        if setting != .unsaved { try context.save() }
        if setting == .unloaded {
            context = ModelContext(container)
            own = try context.one(Own.all)
        }

        var expected = (own: 0, other: 1, links: 0)
        if end.rule == .deny {
            expectFailure(.deleteDenied, rule: "deny") { try context.delete(own) }
            expected = (1, 1, 1)
        } else {
            try context.delete(own)
            // The other side's rule never matters: all that it holds is being deleted already.
            if end.rule == .cascade { expected.other = 0 }
        }
        if end.rule == .noAction, !inverse.isToMany {
            #expect(try inverse.read(context.one(Other.all)) == [own], name)
            expectFailure(.linkToDeletedObject, rule: "noAction") { try context.save() }
            #expect(try ModelContext(reopened).count(Own.all) == (setting == .unsaved ? 0 : 1), name)
            try context.delete(context.one(Other.all))
            expected.other = 0
        }
        func check(_ context: ModelContext) throws {
            let others = try context.fetch(Other.all)
            #expect(try (context.count(Own.all), others.count, others.flatMap(inverse.read).count) == expected, name)
        }
        if setting != .unloaded { try check(context) }
        try context.save()
        try check(context)
        try check(ModelContext(reopened))
    }

    @Test func denyOnlyCountsWhatSurvivesTheWholeCascade() throws {
        let store = try TestStore(LabSchema.self)
        let artist = Artist()
        try store.seed(Song(artist: artist, album: Album(artist: artist)))
        let context = try store.open()
        expectFailure(.deleteDenied, at: "Album.songs") { try context.delete(context.one(Album.all)) }
        let guest = try Song(album: context.one(Album.all))
        expectFailure(.deleteDenied, at: "Album.songs") { try context.delete(context.one(Artist.all)) }
        #expect(try context.count(Song.all) == 2)
        guest.album = nil
        try context.delete(context.one(Artist.all))
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Song.all) == 1 && context.count(Album.all) == 0)
        }
    }

    @Test func aRequiredOneWayLinkDenies() throws {
        let store = try TestStore(LabSchema.self)
        try store.seed(ManualChapter(title: "One", manual: Manual(id: 1)))
        let context = try store.open()
        let manual = try context.one(Manual.all)
        let bookmark = Bookmark(manual: manual)
        #expect(bookmark.modelContext == nil && !context.hasChanges)
        context.insert(bookmark)
        try store.checkTwice(context) { context throws in
            expectFailure(.deleteDenied, at: "Bookmark.manual") { try context.delete(context.one(Manual.all)) }
        }
        try context.delete(bookmark)
        try context.delete(manual)
        try store.checkTwice(context) { context throws in #expect(try context.count(ManualChapter.all) == 0) }
    }

    @Test func aDeletedObjectStaysReadable() throws {
        let store = try TestStore(LabSchema.self)
        try store.seed(ManualChapter(title: "One", manual: Manual(id: 1)))
        let context = try store.open()
        let (chapter, unread) = (try context.one(ManualChapter.all), try store.open().one(ManualChapter.all))
        let manual = chapter.manual
        try context.delete(manual)
        try context.save()
        #expect(chapter.isDeleted && chapter.title == "One" && chapter.manual === manual && manual.chapters.isEmpty)
        #expect(context.isDeleted(manual) && !manual.isDeleted)
        let placeholder = unread.manual
        #expect(
            context.isDeleted(placeholder) && placeholder.id == 0 && placeholder.cover.street == ""
                && placeholder.price == 0)
    }

    @Test func deletingInsideALoopVisitsEveryMember() throws {
        let store = try TestStore(LabSchema.self)
        let counter = Counter(value: 0)
        counter.entries.append(contentsOf: (0..<5).map { Entry(number: $0) })
        try store.seed(counter)
        let context = try store.open()
        var seen: [Int] = []
        for entry in try context.one(Counter.all).entries {
            try context.delete(entry)
            try context.save()
            seen.append(entry.number)
        }
        #expect(seen == [0, 1, 2, 3, 4])
    }

    @Test func deleteByQueryObeysTheRulesAndLoadsNothing() throws {
        let store = try TestStore(LabSchema.self)
        try store.seed(
            Novel(title: "A", writer: Writer(name: "Ann")), Novel(title: "B", writer: Writer(name: "Bo")),
            Song(album: Album()))
        let context = try store.open()
        let sql = try store.sql { () throws in #expect(try context.delete(Writer.where { $0.name == "Ann" }) == 1) }
        #expect(!sql.contains { $0.contains("title") || $0.contains("\"age") })
        expectFailure(.deleteDenied) { try context.delete(Album.all) }
        try store.checkTwice(context) { context throws in #expect(try context.fetch(Work.all).map(\.title) == ["B"]) }
    }

    @Test func insertingAgainTakesADeleteBack() throws {
        let store = try TestStore(LabSchema.self)
        try store.seed(Novel(title: "A", writer: Writer(name: "Ann")))
        let context = try store.open()
        let writer = try context.one(Writer.all)
        try context.delete(writer)
        #expect(try context.count(Work.all) == 0)
        context.insert(writer)
        try store.checkTwice(context) { context throws in #expect(try context.one(Writer.all).works.count == 1) }
    }
}

extension TestStore {
    fileprivate func wipe() throws {
        guard server == nil else {
            let deletes = try rows(
                "SELECT format('DELETE FROM %I;', tablename) FROM pg_tables WHERE schemaname = current_schema() AND tablename ILIKE '%End%'"
            )
            return try tamper("DO $$ BEGIN \(deletes.compactMap(\.first?.text).joined()) END $$")
        }
        let tables = try rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE '%End%'").compactMap(
            \.first?.text)
        try tamper("PRAGMA synchronous = OFF; BEGIN;" + tables.map { "DELETE FROM \"\($0)\";" }.joined() + "COMMIT")
    }
}
