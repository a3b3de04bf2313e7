import Foundation
import RuntimeSupport
import SchemaCLI
import SchemaStore
import SchemaTestSupport
import Testing

/// The generated code of a schema whose first migration is retired, and whose second has a cascade.
struct RetirementTests {
    private let folder: TemporaryFolder
    private let url: URL

    /// Makes a store of the release before the retirement.
    init() throws {
        folder = try TemporaryFolder()
        url = folder.url.appending(path: "store")
        let schema = try Repository.read("Tests/ReleaseTests/Diary.schema.yaml") + "  Draft: { inherits: Entry }\n"
        let path = try folder.write("Diary.schema.yaml", schema)
        #expect(CommandLineTool.capture(["sample", path, "-o", url.path, "--rows", "0"]).status == 0)
        try Connection(path: url.path, mode: .readWrite).executeScript(
            """
            INSERT INTO Entry (_id, _entity, text) VALUES (1, 'Entry', 'kept'), (2, 'Draft', 'gone');
            INSERT INTO Photo (_id, entry) VALUES (3, 1), (4, 2);
            """)
    }

    @Test func aStoreThatHasHadTheRetiredMigrationOpens() throws {
        try Connection(path: url.path, mode: .readWrite).executeScript(
            #"REPLACE INTO _schemagen VALUES ('migrations', '["no-mood"]')"#)
        let context = ModelContext(try ModelContainer(for: DiarySchema.self, at: url))
        #expect(try context.fetch(Photo.all).map(\.entry?.text) == ["kept"])
    }

    @Test func anOlderOneIsRefusedAndLeftAsItIs() throws {
        let before = try Data(contentsOf: url)
        let error = #expect(throws: PersistenceError.self) { try ModelContainer(for: DiarySchema.self, at: url) }
        #expect(error?.kind == .storeIsTooOld && error?.description.contains("no-mood") == true)
        #expect(try Data(contentsOf: url) == before)
    }

    @Test func aNewStoreOpensAgain() throws {
        let new = folder.url.appending(path: "new")
        _ = try ModelContainer(for: DiarySchema.self, at: new)
        #expect(try ModelContext(ModelContainer(for: DiarySchema.self, at: new, migrate: .never)).count(Entry.all) == 0)
    }
}
