import Foundation
import PostgresTestSupport
import SchemaPostgres
import SchemaTestSupport
import SchemaWriting
import Testing

/// Migrations on PostgreSQL. Each `TestStore.migrate` of the other suites is run there too, unless its SQL is SQLite's alone.
@Suite(.enabled(if: TestServer.isRunning)) struct ServerMigrationTests {
    private let seeds = ProcessInfo.processInfo.environment["SCHEMAGEN_MIGRATION_SEEDS"].flatMap { Int($0) } ?? 40

    private func migration(from: Schema, to: Schema, set: [String: (String, String)] = [:], repairs: [String] = [])
        -> Migration
    {
        var migration = Migration(name: "m", from: from, to: to, values: set.mapValues(\.0), repairs: repairs)
        migration.allowed = MigrationStep(from: from, to: to).uncovered.map(\.id)
        migration.postgres.values = set.mapValues(\.1)
        migration.postgres.repairs = Dictionary(uniqueKeysWithValues: repairs.map { ($0, $0) })
        return migration
    }

    @Test func aRandomEditEndsAlikeOnBothStoresOrIsRefusedOnBoth() throws {
        var (applied, refused) = (0, 0)
        for seed in 0..<seeds {
            let old = RandomSchema(seed: seed).schema
            var editor = RandomEditor(old, seed: seed)
            editor.edit(times: 1 + seed % 5)
            let (history, store) = (
                SchemaHistory(editor.schema), try TestStore(sampling: old, seed: seed, isPlain: seed % 3 != 1)
            )
            let story: Comment = "seed \(seed): \(SchemaDiff(from: old, to: editor.schema).changes.map(\.id))"
            guard StoreLayout(editor.schema).postgresLimitProblems().isEmpty,
                let twin = try ServerTwin(of: store.connection, inOwnDatabase: editor.schema.minVersion != nil)
            else { continue }
            do {
                do {
                    _ = try history.migrateAndCompare(store.connection, allowsDestructive: true)
                } catch is MigrationRefusal {
                    let refusal = try twin.refusal(of: history, allowsDestructive: true)
                    #expect(refusal.cause == .rows && !refusal.rows.isEmpty, "\(refusal) \(story)")
                    refused += 1
                    continue
                }
                try twin.migrate(to: history, allowsDestructive: true)
                #expect(try twin.differences(from: store.connection) == [], story)
                applied += 1
            } catch {
                Issue.record(error, story)
            }
        }
        #expect(applied >= seeds / 3 && refused >= seeds / 20, "\(applied) \(refused)")
    }

    @Test func aSetGivesEveryTypeItsValue() throws {
        let old = try schema(
            "Item: { attributes: { name: String, made: Date, sold: 'Date?', cents: Int } }\nShop: { attributes: { name: String } }"
        )
        let new = try schema(
            """
            Item:
              attributes: { code: String, changed: Date, price: Decimal, ratio: Float, isLong: Bool, id: UUID, tags: '[String]', size: Size, data: Data }
              relationships: { shop: { to: Shop, inverse: none } }
            Shop: { attributes: { name: String } }
            """, types: "enums: { Size: [small, large] }")
        let same = { (sql: String) in (sql, sql) }
        let set = [
            "Item.code": ("substr(name, -2)", "right(name, 2)"), "Item.changed": same("coalesce(sold, made)"),
            "Item.price": ("round(cents / 100.0, 2)", "cents / 100.0"),
            "Item.ratio": ("cents / 3.0", "cents / 3.0::float8"),
            "Item.isLong": same("length(name) > 3"), "Item.id": same("'0a000000-0000-0000-0000-000000000001'"),
            "Item.tags": ("json_array(name, 'x')", "json_build_array(name, 'x')"),
            "Item.size": same("CASE WHEN cents > 5 THEN 'large' ELSE 'small' END"),
            "Item.data": ("CAST(name AS BLOB)", "convert_to(name, 'UTF8')"),
            "Item.shop": same("(SELECT min(_id) FROM Shop)"),
        ]
        let store = try TestStore(
            old,
            rows:
                "INSERT INTO Shop VALUES (1, 's'); INSERT INTO Item (_id, name, made, sold, cents) VALUES (2, 'abcd', 0.123456789, NULL, 199), (3, 'é', 1, 800000000.1234567, 5)"
        )
        try store.migrate(to: new, through: [migration(from: old, to: new, set: set)])
        #expect(store.twinCount == 1)
    }

    @Test func noRelationshipsNameCollidesWithAnIndex() throws {
        let old = try schema("Item: { attributes: { name: { type: String, unique: true } } }")
        let sides = ["key", "link", "unique"].map { "\($0): { to: [Item], inverse: none }" }.joined(separator: ", ")
        let new = try schema(
            "Item: { attributes: { name: { type: String, unique: true } }, relationships: { \(sides) } }")
        let store = try TestStore(old, rows: "INSERT INTO Item VALUES (1, 'a')")
        try store.migrate(to: new, through: [migration(from: old, to: new)])
        #expect(store.twinCount == 1)
    }

    @Test func aRemovedEntityTakesAlongWhatItOwns() throws {
        let page =
            "Page: { relationships: { parent: 'Page?', children: { to: [Page], inverse: parent, deleteRule: cascade }DRAFT } }"
        let old = try schema(
            "Draft: { relationships: { pages: { to: [Page], inverse: draft, deleteRule: cascade } } }\n"
                + page.replacing("DRAFT", with: ", draft: 'Draft?'"))
        let new = try schema(page.replacing("DRAFT", with: ""))
        let store = try TestStore(
            old,
            rows:
                "INSERT INTO Draft VALUES (1); INSERT INTO Page (_id, draft, parent) VALUES (2, 1, NULL), (3, NULL, 2), (4, NULL, 3), (5, NULL, NULL)"
        )
        var removal = migration(from: old, to: new)
        removal.cascades = ["Draft.pages"]
        try store.migrate(to: new, through: [removal])
        #expect(try store.rows("SELECT _id FROM Page") == ["5"] && store.twinCount == 1)
    }

    @Test func aNameThatTheServerTakesForAFunctionHasToBeQuoted() throws {
        let (old, new) = (
            try schema("Item: { attributes: { user: String } }"),
            try schema("Item: { attributes: { user: String, owner: String } }")
        )
        let store = try TestStore(old, rows: "INSERT INTO Item VALUES (1, 'ada')")
        let twin = try #require(try ServerTwin(of: store.connection))
        let bare = migration(from: old, to: new, set: ["Item.owner": ("user", "User")])
        #expect(try twin.refusal(of: SchemaHistory(new, migrations: [bare])).reason.contains(#"write "user""#))
        let quoted = #"coalesce("user", item.user, 'user')"#
        try store.migrate(to: new, through: [migration(from: old, to: new, set: ["Item.owner": (quoted, quoted)])])
        #expect(store.twinCount == 1)
    }

    @Test func sqlThatIsSQLitesAloneIsRefusedBeforeAnythingRuns() throws {
        let (old, new) = (
            try schema("Item: { attributes: { name: String } }"),
            try schema("Item: { attributes: { name: String, code: String } }")
        )
        let twin = try #require(
            try ServerTwin(of: TestStore(old, rows: "INSERT INTO Item VALUES (1, 'abcd')").connection))
        let plain = Migration(name: "m", from: old, to: new, values: ["Item.code": "substr(name, -2)"])
        #expect(try twin.refusal(of: SchemaHistory(new, migrations: [plain])).reason.contains("for SQLite alone"))
        #expect(throws: MigrationRefusal.self) {
            try ServerMigrator(twin.store.connect(), twin.store.namespace, to: SchemaHistory(new, migrations: [plain]))
                .preview()
        }
    }

    @Test(arguments: [
        "COMMIT", "ALTER TABLE Item ADD x int", "DROP TABLE Item", "DELETE FROM _schemagen",
        "UPDATE Item SET name = name::int", "UPDATE Item SET name = ''",
    ])
    func aRepairThatOverstepsIsRefused(sql: String) throws {
        let old = try schema("Item: { attributes: { name: { type: String, minLength: 1 } } }")
        let twin = try #require(
            try ServerTwin(of: TestStore(old, rows: "INSERT INTO Item VALUES (1, 'classified')").connection))
        let refusal = try twin.refusal(
            of: SchemaHistory(
                old, migrations: [migration(from: old, to: old, repairs: ["UPDATE Item SET name = name || '!'", sql])]))
        #expect(refusal.cause == .decision && !refusal.description.contains("classified"), "\(refusal)")
    }

    @Test(arguments: 0..<8) func aMigrationThatIsKilledLeavesTheStoreAsItWas(atStep step: Int) throws {
        let old = try schema("Item: { attributes: { name: String, size: Int } }")
        let new = try schema(
            "Thing: { renamedFrom: Item, attributes: { title: { type: String, renamedFrom: name, unique: true }, size: Double } }"
        )
        let store = try TestStore(old, rows: "INSERT INTO Item VALUES (1, 'a', 1), (2, 'b', 2)")
        let twin = try #require(try ServerTwin(of: store.connection))
        let history = SchemaHistory(
            new, migrations: [migration(from: old, to: new, repairs: ["UPDATE Item SET size = size + 1"])])
        let (before, connection) = ((try twin.store.definitions(), try twin.store.contents()), try twin.store.connect())
        let process = try connection.rows("SELECT pg_backend_pid()").integer(0, 0)
        var migrator = ServerMigrator(connection, twin.store.namespace, to: history)
        migrator.progress = {
            if $0.completedSteps == $0.totalSteps * step / 7 {
                _ = try? twin.store.rows("SELECT pg_terminate_backend(\(process), 60000)")
            }
        }
        #expect(throws: ConnectionLoss.self) { try migrator.migrate() }
        #expect(try (twin.store.definitions(), twin.store.contents()) == before)
        try twin.migrate(to: history)
        _ = try history.migrateAndCompare(store.connection)
        #expect(try twin.differences(from: store.connection) == [])
    }

    @Test func theUsersOwnObjectsStayOrStopIt() throws {
        let old = try schema("Item: { attributes: { name: String, note: 'String?', size: Int } }")
        let renamed = try schema(
            "Item: { attributes: { title: { type: String, renamedFrom: name }, note: 'String?', size: Int } }")
        let twin = try #require(
            try ServerTwin(of: TestStore(old, rows: "INSERT INTO Item VALUES (1, 'a', NULL, 1)").connection))
        for sql in [
            "CREATE VIEW names AS SELECT name FROM item", "CREATE INDEX mine ON item (note)",
            "CREATE TABLE audit (id bigint)",
            "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS 'BEGIN INSERT INTO audit VALUES (NEW._id); RETURN NULL; END'",
            "CREATE TRIGGER note AFTER UPDATE ON item FOR EACH ROW EXECUTE FUNCTION note()",
        ] { try twin.store.rows(sql) }
        for entity in [
            "Item: { attributes: { note: 'String?', size: Int } }", "Item: { attributes: { name: String, size: Int } }",
        ] {
            #expect(try twin.refusal(of: SchemaHistory(schema(entity)), allowsDestructive: true).cause == .userObject)
        }
        try twin.migrate(
            to: SchemaHistory(renamed, migrations: [migration(from: old, to: renamed, set: ["Item.size": ("7", "7")])]))
        #expect(
            try twin.store.rows("SELECT name, (SELECT count(*) FROM audit) FROM names") == [[.text("a"), .integer(0)]])
        try twin.store.rows("UPDATE item SET size = size + 1")
        #expect(
            try twin.store.rows("SELECT size, (SELECT count(*) FROM audit) FROM item") == [[.integer(8), .integer(1)]])
    }

    @Test func aStoreThatWasAlteredByHandIsLeftAlone() throws {
        let old = try schema("Item: { attributes: { name: { type: String, unique: true } } }")
        let twin = try #require(try ServerTwin(of: TestStore(old).connection))
        try twin.store.rows(#"ALTER TABLE item DROP CONSTRAINT "Item.unique(name)", ALTER name TYPE varchar(5)"#)
        let error = #expect(throws: StoreError.self) {
            try twin.migrate(to: SchemaHistory(schema("Item: { attributes: { name: String } }")))
        }
        #expect(
            error?.kind == .storeWasAltered
                && error?.message.contains("Item.name is different; constraint Item.unique(name) is missing") == true)
    }

    @Test func namesThatTheServerWouldMistakeAreKeptApart() throws {
        let long = String(repeating: "a", count: 70)
        let entities =
            "Order: { attributes: { xMin: Int, xMin_: Int, \(long)One: { type: Date, unique: true }, \(long)Two: { type: Date, unique: true } } }"
        let store = try TestStore(sampling: schema(entities), isPlain: true)
        try store.migrate(to: schema(entities.replacing("Order: {", with: "User: { renamedFrom: Order,")))
        #expect(store.twinCount == 1)
    }

    @Test func aSharedChangeRewritesNothingAndItsIndexIsFinishedLater() throws {
        let old = try schema("Item: { attributes: { name: String } }", types: "version: 1")
        let new = try schema(
            "Item: { attributes: { name: { type: String, indexed: true }, size: { type: 'Int?', default: 3 }, rank: { type: Int, default: 1 } } }",
            types: "version: 2\nminVersion: 1")
        let store = try TestStore(old, rows: "INSERT INTO Item VALUES (1, 'a'), (2, 'b')")
        let twin = try #require(try ServerTwin(of: store.connection, inOwnDatabase: true))
        let places = "SELECT ctid::text, pg_relation_filenode('item')::bigint FROM item ORDER BY _id"

        try twin.store.rows("INSERT INTO item (name) VALUES (repeat('x', 2601))")
        #expect(try twin.refusal(of: SchemaHistory(new)).reason.contains("too long for its index"))
        try twin.store.rows("DELETE FROM item WHERE _id > 2")

        let (before, connection) = (try twin.store.rows(places), try twin.store.connect())
        let process = try connection.rows("SELECT pg_backend_pid()").integer(0, 0)
        var migrator = ServerMigrator(connection, twin.store.namespace, to: SchemaHistory(new))
        let preview = try migrator.preview()
        #expect(
            preview.isShared && preview.scans == [] && preview.lockedTables == ["Item"]
                && preview.laterIndexes == ["Item.index(name)"])
        migrator.progress = {
            if $0.activity == "Indexing Item" {
                _ = try? twin.store.rows("SELECT pg_terminate_backend(\(process), 60000)")
            }
        }
        #expect(throws: ConnectionLoss.self) { try migrator.migrate() }
        #expect(try !twin.store.definitions().contains { $0.contains("Item.index(name)") })
        try ServerMigrator(twin.store.connect(), twin.store.namespace, to: SchemaHistory(new)).open(mayMigrate: true)
        _ = try SchemaHistory(new).migrateAndCompare(store.connection)
        #expect(try twin.differences(from: store.connection) == [] && twin.store.rows(places) == before)
    }

    @Test func aCopyListsEachRowThatTheServerWouldRefuse() throws {
        let layout = try schema(
            "Item: { attributes: { name: { type: String, indexed: true }, made: Date }, relationships: { next: { to: 'Item?', inverse: none } } }"
        )
        let store = try TestStore(
            layout,
            rows:
                "INSERT INTO Item (_id, name, made) VALUES (1, 'a' || char(0), 0), (2, 'b', 1e14), (3, hex(zeroblob(1400)), 0), (4, 'd', 0)"
        )
        let target = try ScratchStore()
        func refusedRows() throws -> [String] {
            try #require(throws: StoreCopier.Refusal.self) {
                try StoreCopier(FileSnapshot(store.connection)).copy(to: target.namespace, on: target.connect())
            }.rows
        }
        #expect(
            try refusedRows().map { "\($0.prefix(9)) \($0.suffix(1))" } == [
                "Item.name 1", "Item.made 2", "Item.name 3",
            ])
        try store.connection.executeScript(
            "PRAGMA foreign_keys = OFF; DELETE FROM Item WHERE _id < 4; UPDATE Item SET next = 1")
        #expect(
            try refusedRows() == ["Item.next points at no row, in the row with _id 4"] && target.definitions() == [])
    }
}
