import Foundation
import NewRollingRelease
import OldRollingRelease
import RuntimeSupport
import SchemaCLI
import SchemaStore
import SchemaTestSupport
import Testing
import UndoSupport

/// Two releases of an app, of which the older uses the newer one's store.
struct SharedStoreTests {
    private let folder: TemporaryFolder
    private let url: URL

    init() throws {
        folder = try TemporaryFolder()
        url = folder.url.appending(path: "store")
    }

    private func openOld() throws -> ModelContainer { try ModelContainer(for: Old.Schema.self, at: url) }

    /// Opens the store in the newer release, which saves the tickets A and B in a project.
    @discardableResult
    private func runNew() throws -> ModelContainer {
        let container = try ModelContainer(for: New.Schema.self, at: url)
        let context = ModelContext(container)
        let project = New.Project(name: "Launch")
        context.insert(New.Ticket(code: "A", title: "a", assignee: "Ada", priority: 1, project: project))
        context.insert(New.Ticket(code: "B", title: "b", assignee: "Bob", priority: 2, project: project))
        context.insert(New.Notice(text: "Hello"))
        try context.save()
        return container
    }

    private func ticketsInNew() throws -> [String] {
        let container = try ModelContainer(for: New.Schema.self, at: url, migrate: .never)
        #expect(try container.checkIntegrity().isEmpty)
        return try ModelContext(container).fetch(New.Ticket.order(by: \.code)).map {
            "\($0.code) \($0.title) \($0.assignee ?? "nil") \($0.priority)"
        }
    }

    private func stamp() throws -> [[SQLValue]] {
        try Connection(path: url.path, mode: .readOnly).rows(
            "SELECT value FROM _schemagen WHERE key <> 'revision' UNION ALL SELECT sql FROM sqlite_schema")
    }

    /// Migrates the store as a third release would, whose schema is the newer one's with some edits.
    private func migrate(_ edits: [String: String]) throws {
        var yaml = try Repository.read("Tests/NewRollingRelease/Rolling.schema.yaml")
        for (before, after) in edits { yaml = yaml.replacing(before, with: after) }
        let path = try folder.write("Third/Rolling.schema.yaml", yaml)
        #expect(CommandLineTool.capture(["migrate", url.path, "--schema", path]).output.contains("was migrated"))
    }

    private func failure(_ body: () throws -> Any) -> PersistenceError.Kind? {
        #expect(throws: PersistenceError.self) { try body() }?.kind
    }

    @Test func theOlderReleaseWritesToTheNewerStoreAndLeavesItsSchemaAlone() throws {
        try runNew()
        let before = try stamp()
        let container = try openOld()
        let context = ModelContext(container)
        try context.fetch(Old.Ticket.order(by: \.code))[0].title = "edited"
        context.insert(Old.Ticket(code: "C", title: "c"))
        try context.save()
        try container.write { try $0.update(Old.Ticket.where { $0.code == "B" }) { $0.title = "bulk" } }
        #expect(try stamp() == before)
        #expect(try ticketsInNew() == ["A edited Ada 1", "B bulk Bob 2", "C c nil 3"])
    }

    @Test func itsKeysStayClearOfTablesThatItDoesNotKnow() throws {
        try runNew()
        let context = ModelContext(try openOld())
        context.insert(contentsOf: (0..<100).map { Old.Ticket(code: "C\($0)", title: "") })
        try context.save()
        let clashes = try context.container.rows("SELECT _id FROM Ticket INTERSECT SELECT _id FROM Notice")
        #expect(try clashes.isEmpty && ticketsInNew().count { $0.hasSuffix(" nil 3") } == 100)
    }

    @Test func itOpensTheStoreReadOnlyAndWithoutLeaveToMigrate() throws {
        try runNew()
        for container in [
            try ModelContainer(for: Old.Schema.self, readOnly: url),
            try ModelContainer(for: Old.Schema.self, at: url, migrate: .never),
        ] {
            #expect(try ModelContext(container).fetch(Old.Project.all).map(\.tickets.count) == [2])
        }
    }

    @Test func anOpenContainerGoesOnWithItsUnsavedEdits() throws {
        let context = ModelContext(try openOld())
        let saved = Old.Ticket(code: "C", title: "c")
        context.insert(saved)
        try context.save()
        saved.title = "edited"
        context.insert(Old.Ticket(code: "D", title: "d"))
        let query = Old.Ticket.order(by: \.code)
        #expect(try context.fetch(query).map(\.title) == ["edited", "d"])
        try runNew()
        #expect(try context.fetch(query).map(\.title) == ["a", "b", "edited", "d"])
        try context.save()
        #expect(try ticketsInNew() == ["A a Ada 1", "B b Bob 2", "C edited nil 3", "D d nil 3"])
    }

    @Test func uniqueValuesThatChangePlacesKeepTheUnknownColumns() throws {
        let context = ModelContext(try openOld())
        func swapCodes() throws {
            let tickets = try context.fetch(Old.Ticket.order(by: \.code)).suffix(2)
            let codes = tickets.map(\.code)
            for (ticket, code) in zip(tickets, codes.reversed()) { ticket.code = code }
            try context.save()
        }
        // The statements are prepared while the table still has only the older columns.
        context.insert(contentsOf: ["1", "2"].map { Old.Ticket(code: $0, title: $0) })
        try context.save()
        try swapCodes()
        try runNew()
        try swapCodes()
        #expect(try ticketsInNew() == ["1 2 nil 3", "2 1 nil 3", "A b Bob 2", "B a Ada 1"])
    }

    @Test func undoDoesNotBringBackARowWithoutItsUnknownValues() throws {
        try runNew()
        let context = ModelContext(try openOld())
        context.isUndoEnabled = true
        try context.delete(context.fetch(Old.Project.all))
        try context.undo()
        try context.save()
        #expect(try ticketsInNew() == ["A a Ada 1", "B b Bob 2"])
        try context.delete(context.fetch(Old.Project.all))
        try context.save()
        #expect(failure { try context.undo() } == .conflict)
        #expect(try !context.hasChanges && context.count(Old.Project.all) == 0)
    }

    @Test func undoBringsBackARowWhoseEntityHasNotChanged() throws {
        try runNew()
        let context = ModelContext(try openOld())
        let project = Old.Project(name: "Empty")
        context.insert(project)
        try context.save()
        context.isUndoEnabled = true
        try context.delete(project)
        try context.save()
        try context.undo()
        try context.save()
        #expect(try ModelContext(context.container).count(Old.Project.all) == 2)
    }

    @Test func theIntegrityCheckGoesByTheStoresOwnTables() throws {
        try runNew()
        let container = try openOld()
        #expect(try container.checkIntegrity().isEmpty)
        try Connection(path: url.path, mode: .readWrite).executeScript("ALTER TABLE Ticket DROP COLUMN assignee")
        #expect(try container.checkIntegrity().map(\.kind) == [.storeWasAltered])
    }

    @Test func itsBackupIsAWholeStoreOfTheNewerRelease() throws {
        try runNew()
        let copy = folder.url.appending(path: "copy")
        try openOld().backUp(to: copy)
        let context = ModelContext(try ModelContainer(for: New.Schema.self, readOnly: copy))
        #expect(try context.fetch(New.Ticket.order(by: \.code)).map(\.assignee) == ["Ada", "Bob"])
        #expect(try context.count(New.Notice.all) == 1)
    }

    @Test(arguments: [
        ["minVersion: 1": "minVersion: 2"], ["minVersion: 1": ""],
        [
            "version: 2": "version: 3",
            "assignee: String?": "assignee: String?\n      weight: { type: Double, default: 0.1 }",
        ],
        ["version: 2": "version: 3", "name: String": "name: { type: String, unique: true }"],
        ["version: 2": "version: 3", "name: String": "label: { type: String, renamedFrom: name }"],
    ])
    func whatCannotBeSharedIsRefusedWhateverThePromise(_ edits: [String: String]) throws {
        try runNew()
        let context = ModelContext(try openOld())
        #expect(try context.fetch(Old.Project.all).count == 1)
        try migrate(edits)
        let before = try stamp()
        #expect(failure { try context.fetch(Old.Project.all) } == .storeWasMigrated)
        context.insert(Old.Ticket(code: "C", title: "c"))
        #expect(failure { try context.save() } == .storeWasMigrated)
        #expect(failure(openOld) == .storeIsNewer)
        #expect(failure { try ModelContainer(for: Old.Schema.self, readOnly: url) } == .storeIsNewer)
        #expect(try stamp() == before)
    }

    @Test(arguments: [("migrations", "'[\"later\"]'"), ("format", "3")])
    func anUnknownMigrationOrFormatIsRefused(key: String, value: String) throws {
        try runNew()
        let context = ModelContext(try openOld())
        #expect(try context.count(Old.Ticket.all) == 2)
        try Connection(path: url.path, mode: .readWrite).executeScript(
            "UPDATE _schemagen SET value = \(value) WHERE key = '\(key)'")
        #expect(failure { try context.count(Old.Ticket.all) } == .storeWasMigrated)
        #expect(failure(openOld) == .storeIsNewer)
    }

    @Test func aChangeOfOnlyMinVersionReachesTheStoreAndStopsNoReleaseThatItAdmits() throws {
        let context = ModelContext(try runNew())
        try migrate(["minVersion: 1": "minVersion: 2"])
        #expect(try context.count(New.Ticket.all) == 2)
        #expect(failure(openOld) == .storeIsNewer)
        _ = try ModelContainer(for: New.Schema.self, at: url)
        #expect(try ModelContext(openOld()).count(Old.Ticket.all) == 2)
    }

    @Test func aReleaseOfTheSameVersionKeepsWhatALaterOneAdded() throws {
        try runNew()
        try migrate(["text: String": "text: String\n      link: URL?"])
        let before = try stamp()
        #expect(try ModelContext(ModelContainer(for: New.Schema.self, at: url)).count(New.Notice.all) == 1)
        #expect(try stamp() == before)
    }

    @Test func theCommandsLeaveASharedStoreAlone() throws {
        try runNew()
        let before = try stamp()
        let schema = Repository.path("Tests/OldRollingRelease")
        let status = CommandLineTool.capture(["status", url.path, "--schema", schema])
        #expect(status.status == 0 && status.output.contains("Rolling, version 2, minVersion 1,"))
        #expect(status.output.contains("Format: 2,") && status.output.contains("which this one can share. Opening it"))
        let migration = CommandLineTool.capture(["migrate", url.path, "--schema", schema])
        #expect(migration.output == "\(url.path) is a newer release's, which this one can share.\n")
        #expect(try stamp() == before)
    }
}
