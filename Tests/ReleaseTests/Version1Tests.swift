import Foundation
import RuntimeSupport
import SchemaCLI
import SchemaStore
import SchemaTestSupport
import Testing
import Version1Models

/// What version 1.0 wrote must go on working. If one of these fails, mend the code and not the fixture.
struct Version1Tests {
    private static let fixtures = Repository.root.appending(path: "Tests/Fixtures/Version1")
    private let folder: TemporaryFolder
    private let url: URL
    private let id = UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
    private let price = Decimal(string: "1234567890123456789.01")!
    private let place = Place(city: "Zürich \"/\"", floor: nil, since: Date(timeIntervalSinceReferenceDate: 0.25))

    init() throws {
        folder = try TemporaryFolder()
        url = folder.url.appending(path: "store")
        try FileManager.default.copyItem(at: Self.fixtures.appending(path: "archive.store"), to: url)
    }

    @Test func itsStoreOpensWithNoMigrationAndSaves() throws {
        let context = ModelContext(try ModelContainer(for: ArchiveSchema.self, at: url, migrate: .never))
        let shelf = try #require(context.fetch(Shelf.all).first)
        #expect(shelf.code == id && shelf.place == place && shelf.counts == ["a": 1])
        #expect(shelf.items.map(\.title) == ["007", "a\0b"])
        let (film, book) = try (#require(shelf.items[0] as? Film), #require(shelf.items[1] as? Volume))
        #expect(book.price == price && book.kind == .rare && book.cover == Data([0, 255]) && book.pages == .max)
        #expect(film.link?.absoluteString == "https://example.com/a%20b" && film.minutes == 0.1 && film.kind == .common)
        #expect(book.featuredOn === shelf && film.related.first === book)
        try context.delete(shelf)
        try context.save()
        #expect(try context.count(Item.all) == 0)
    }

    @Test func itsSchemaAndMigrationFilesStillMatchItsStoreWhichCanBeMigrated() throws {
        let schema = folder.path("Version1/Archive.schema.yaml")
        try FileManager.default.copyItem(at: Self.fixtures, to: folder.url.appending(path: "Version1"))
        #expect(CommandLineTool.capture(["migrate", url.path, "--schema", schema]).output.contains("is up to date"))
        try folder.write(
            "Version1/Archive.schema.yaml",
            folder.read("Version1/Archive.schema.yaml").replacing("title: String", with: "title: String?"))
        #expect(CommandLineTool.capture(["migrate", url.path, "--schema", schema]).output.contains("was migrated"))
        let context = ModelContext(try ModelContainer(for: ArchiveSchema.self, at: url))
        #expect(try context.fetch(Shelf.all).first?.items.map(\.title) == ["007", "a\0b"])
    }

    @Test func itsStoreGainsTheKeysOfFormatTwoWithAllItsRows() throws {
        func read(_ query: String) throws -> [[SQLValue]] {
            try Connection(path: url.path, mode: .readOnly).rows(SQL(raw: query))
        }
        func contents() throws -> [[[SQLValue]]] {
            try ["sqlite_schema", "Shelf", "Item", #""Item.related""#].map { try read("SELECT * FROM \($0)") }
        }
        let formatQuery = "SELECT value FROM _schemagen WHERE key = 'format'"
        let before = try contents()
        #expect(before.allSatisfy { !$0.isEmpty })
        #expect(try read(formatQuery) == [[.integer(1)]])
        try FileManager.default.copyItem(at: Self.fixtures, to: folder.url.appending(path: "Version1"))
        let schema = try folder.write(
            "Version1/Archive.schema.yaml",
            folder.read("Version1/Archive.schema.yaml")
                .replacing("default: now", with: "default: now, onUpdate: now")
                .replacing("deleteRule: cascade", with: "deleteRule: cascade, deleteOrphans: true"))
        #expect(CommandLineTool.capture(["migrate", url.path, "--schema", schema]).output.contains("was migrated"))
        #expect(try read(formatQuery) == [[.integer(2)]])
        #expect(try contents() == before)
    }
}
