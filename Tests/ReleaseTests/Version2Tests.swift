import Foundation
import RuntimeSupport
import SchemaCLI
import SchemaTestSupport
import Testing
import Version2Models

/// What the first release with store format 2 wrote must go on working. If one of these fails, mend the code and not the
/// fixture.
struct Version2Tests {
    private static let fixtures = Repository.root.appending(path: "Tests/Fixtures/Version2")
    private let folder: TemporaryFolder
    private let url: URL

    init() throws {
        folder = try TemporaryFolder()
        url = folder.url.appending(path: "store")
    }

    private func copyFixture() throws {
        try FileManager.default.copyItem(at: Self.fixtures.appending(path: "planner.store"), to: url)
    }

    private func status() -> String {
        CommandLineTool.capture(["status", url.path, "--schema", Self.fixtures.path]).output
    }

    /// Expects the rows that `sample --rows 3` gave the fixture, and its three members.
    private func expectWhole(_ container: ModelContainer) throws {
        let context = ModelContext(container)
        let lists = try context.fetch(Checklist.order(by: \.editedAt))
        #expect(lists.map(\.title) == ["50%_\\\n", "title 21", "title 82"])
        #expect(lists.map(\.editedAt.timeIntervalSinceReferenceDate) == [700_000_000.000001, 700_198_000, 700_316_800])
        #expect(lists.map { $0.steps.map(\.text) } == [["é 日本語 👩‍👩‍👧", "text 48"], ["text 98"], []])
        #expect(
            lists.flatMap { $0.steps.map(\.changedAt?.timeIntervalSinceReferenceDate) } == [
                0, 700_133_200, 700_082_800,
            ])
        #expect(lists.map { $0.topics.map(\.name) } == [["name 0", "name 20"], ["name 0", "name 20"], []])
        #expect(
            lists.map(\.reminder?.dueAt.timeIntervalSinceReferenceDate) == [
                700_000_000.000001, 700_136_800, 700_068_400,
            ])
        #expect(try context.fetch(Topic.all).map(\.checklists.count) == [2, 0, 2])
        #expect(try context.fetch(Member.order(by: \.handle)).map(\.handle) == ["Émile", "Łódź", "STRAßE"])
        #expect(try context.count(Member.where { $0.handle.isIn(["emile", "lodz", "strasse"]) }) == 3)
        #expect(try container.checkIntegrity().isEmpty)
    }

    @Test func itsStoreOpensWholeWithNoMigrationAndSaves() throws {
        try copyFixture()
        let container = try ModelContainer(for: PlannerSchema.self, at: url, migrate: .never)
        try expectWhole(container)
        let context = ModelContext(container)
        context.insert(Checklist(title: "New"))
        try context.save()
        #expect(try ModelContext(container).count(Checklist.all) == 4)
    }

    @Test func itsKeysTakeEffectAtASave() throws {
        try copyFixture()
        let container = try ModelContainer(for: PlannerSchema.self, at: url, migrate: .never)
        let start = Date()
        try container.write { context in
            let list = try #require(try context.first(Checklist.order(by: \.editedAt)))
            list.steps.removeFirst()
            list.reminder = nil
        }
        let context = ModelContext(container)
        #expect(try context.count(Step.all) == 2 && context.count(Reminder.all) == 2)
        #expect(try context.count(Checklist.where { $0.editedAt >= start }) == 1)
    }

    @Test func itsSchemaAndReleaseStillMatchItsStore() throws {
        try copyFixture()
        #expect(status().contains("Format: 2,") && status().contains("Release: first\n"))
        #expect(status().contains("It is up to date."))
        #expect(CommandLineTool.capture(["migration", "verify", "--schema", Self.fixtures.path]).status == 0)
    }

    @Test func anAppMakesAStoreOfFormatTwo() throws {
        _ = try ModelContainer(for: PlannerSchema.self, at: url)
        #expect(status().contains("Format: 2,") && status().contains("It is up to date."))
    }

    @Test func itsStoreDropsTheKeysAndAnAppBringsThemBack() throws {
        try copyFixture()
        #expect(try ModelContainer(for: PlannerSchema.self, at: url).runOnce("before") { _ in })
        let plain = try folder.write(
            "Plain/Planner.schema.yaml",
            Repository.read("Tests/Fixtures/Version2/Planner.schema.yaml")
                .replacing(
                    "inverse: checklist, deleteOrphans", with: "inverse: checklist, deleteRule: cascade, deleteOrphans"
                )
                .replacing(/, (onUpdate: now|deleteOrphans: true|ignoring: \[case, accents\])/, with: ""))
        #expect(CommandLineTool.capture(["migrate", url.path, "--schema", plain]).output.contains("was migrated"))
        #expect(!status().contains("Format:") && status().contains("Opening it would migrate it, if its rows allow."))
        let container = try ModelContainer(for: PlannerSchema.self, at: url)
        try expectWhole(container)
        #expect(try !container.runOnce("before") { _ in } && container.runOnce("after") { _ in })
        #expect(status().contains("Format: 2,") && status().contains("It is up to date."))
    }
}
