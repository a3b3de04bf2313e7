import SchemaIR
import SchemaStore
import SchemaTools
import Testing

/// What altering and rebuilding tables must not lose.
struct TableTests {
    private static let library = """
        Author:
          attributes: { name: "String?", born: "Int?" }
          relationships: { books: { to: [Book], deleteRule: cascade, ordered: true } }
        Book:
          attributes: { title: String }
          relationships: { author: "Author?" }
        """

    private func store(_ more: String = "") throws -> TestStore {
        try TestStore(
            schema(Self.library),
            rows: """
                INSERT INTO Author (_id, name) VALUES (1, 'Ursula'), (90, 'Gone'); DELETE FROM Author WHERE _id = 90;
                INSERT INTO Book (_id, title, author, _author_position) VALUES (2, 'Second', 1, 20), (3, 'First', 1, 10);
                \(more)
                """)
    }

    private func edited(_ old: String, _ new: String) throws -> Schema {
        try schema(Self.library.replacing(old, with: new))
    }

    @Test(arguments: ["OFF", "ON"]) func aRebuildKeepsChildrenKeysAndTheAutoincrementMark(legacy: String) throws {
        let store = try store()
        try store.connection.executeScript("PRAGMA legacy_alter_table = \(legacy)")
        let renamed = Self.library.replacing("Author:", with: "Writer:\n  renamedFrom: Author").replacing(
            "Author?", with: "Writer?")
        try store.migrate(to: schema(renamed.replacing("name: \"String?\"", with: "name: String")))
        #expect(
            try store.rows("SELECT _id, title, author FROM Book ORDER BY _author_position") == [
                "3|First|1", "2|Second|1",
            ])
        #expect(try store.rows("SELECT seq FROM sqlite_sequence WHERE name = 'Writer'") == ["90"])
        #expect(try store.rows("SELECT \"table\" FROM pragma_foreign_key_list('Book')") == ["Writer"])
        #expect(try store.rows("PRAGMA foreign_keys") == ["1"])
        #expect(try StoreMetadata(store.connection).formerNames() == ["Author": ["Writer"]])
    }

    @Test func theKeysOfADroppedTableNeverComeBack() throws {
        let store = try store()
        let new = try schema("Book: { attributes: { title: String } }")
        let allowed = ["entity-removed:Author", "relationship-removed:Book.author"]
        try store.migrate(
            to: new, through: [Migration(name: "m", from: schema(Self.library), to: new, allowed: allowed)])
        #expect(try StoreMetadata(store.connection).highestKey() == 90)
    }

    @Test func addingAnOptionalAttributeRebuildsAndScansNothing() throws {
        let plan = try MigrationPlan(
            MigrationStep(from: schema(Self.library), to: edited("title: String", "title: String, isbn: 'String?'")))
        #expect(plan.script == "ALTER TABLE \"Book\" ADD COLUMN \"isbn\" TEXT;\n")
    }

    @Test func onlyTheTableThatNeedsItIsRebuilt() throws {
        let plan = try MigrationPlan(
            MigrationStep(from: schema(Self.library), to: edited("name: \"String?\"", "name: String")))
        #expect(plan.script.contains("DROP TABLE \"Author\"") && !plan.script.contains("Book"))
    }

    @Test func theUsersIndexesTriggersAndViewsFollowARenameAndARebuild() throws {
        let store = try store(
            """
            CREATE TABLE log (entry); CREATE INDEX mine ON Author (lower(name)); CREATE VIEW names AS SELECT name FROM Author;
            CREATE TRIGGER audit AFTER INSERT ON Author BEGIN INSERT INTO log VALUES (new.name); END
            """)
        try Migrator(
            store.connection,
            to: SchemaHistory(edited("name: \"String?\"", "alias: { type: String, renamedFrom: name }"))
        ).run()
        try store.connection.executeScript("INSERT INTO Author (alias) VALUES ('Octavia')")
        #expect(try store.rows("SELECT * FROM log") == ["Octavia"])
        #expect(try store.rows("SELECT * FROM names ORDER BY 1") == ["Octavia", "Ursula"])
        #expect(try store.rows("SELECT tbl_name FROM sqlite_schema WHERE name = 'mine'") == ["Author"])
    }

    @Test(arguments: [
        ("INDEX", "ON Author (\"born\")"), ("VIEW", "AS SELECT \"born\" FROM Author"),
        ("TRIGGER", "AFTER INSERT ON Book BEGIN SELECT born FROM Author; END"),
    ])
    func oneThatCannotBeKeptRefusesUntilARepairDropsIt(kind: String, definition: String) throws {
        for name in ["name: \"String?\"", "name: String"] {
            let store = try store("CREATE \(kind) mine \(definition)")
            let new = try edited("name: \"String?\", born: \"Int?\"", name)
            var step = try Migration(
                name: "m", from: schema(Self.library), to: new, allowed: ["attribute-removed:Author.born"])
            let refusal = try store.refusal(to: new, through: [step])
            #expect(refusal.cause == .userObject && refusal.reason.contains("mine"))
            step.repairs = ["DROP \(kind) IF EXISTS mine"]
            try store.migrate(to: new, through: [step])
        }
    }

    @Test(arguments: [
        ("ALTER TABLE Book ADD COLUMN mine TEXT", "column Book.mine is no part of the schema"),
        ("ALTER TABLE Author DROP COLUMN born", "column Author.born is missing"),
        ("ALTER TABLE Author DROP COLUMN born; ALTER TABLE Author ADD COLUMN born TEXT", "column Author.born is not"),
        (
            // SQLite 3.37.0 cannot add a CHECK to a table that has rows and has just lost a column.
            "ALTER TABLE Author DROP COLUMN born; ALTER TABLE Author ADD COLUMN born INTEGER COLLATE NOCASE",
            "other constraints"
        ),
        ("DROP INDEX \"Book.index(author._author_position)\"", "is missing"),
        ("DROP TABLE Book", "table Book is missing"),
    ])
    func aStoreThatWasAlteredByHandIsReportedAndLeftAlone(sql: String, message: String) throws {
        let store = try store(sql)
        let before = try store.dump()
        let history = try SchemaHistory(edited("title: String", "title: String, isbn: 'String?'"))
        let error = try #require(throws: StoreError.self) { try Migrator(store.connection, to: history).run() }
        #expect(error.kind == .storeWasAltered && error.message.contains(message))
        #expect(try store.dump() == before)
    }

    @Test func anEntityAndItsAttributesAreRenamedTogetherOrOnlyInCase() throws {
        let store = try TestStore(
            schema("Note: { attributes: { url: String, a: Int, b: Int } }"),
            rows: "INSERT INTO Note (url, a, b) VALUES ('x', 1, 2)")
        try store.migrate(
            to: schema(
                """
                NOTE:
                  renamedFrom: Note
                  attributes:
                    URL: { type: String, renamedFrom: url }
                    a: Int?
                    b: { type: Int, renamedFrom: a }
                    c: { type: Int, renamedFrom: b }
                """))
        #expect(try store.rows("SELECT name FROM sqlite_schema WHERE name LIKE 'note'") == ["NOTE"])
        #expect(try store.rows("SELECT URL, a, b, c FROM NOTE") == ["x|NULL|1|2"])
    }

    @Test func renamingOneSideOfASelfManyToManyDoesNotFlipIt() throws {
        let store = try TestStore(
            schema(
                "User: { relationships: { followers: { to: [User], inverse: following }, following: { to: [User], ordered: true } } }"
            ),
            rows: """
                INSERT INTO User VALUES (1), (2), (3);
                INSERT INTO "User.followers" (source, target, target_position) VALUES (2, 1, 9), (3, 1, 4)
                """)
        try store.migrate(
            to: schema(
                "User: { relationships: { watchers: { to: [User], inverse: following, renamedFrom: followers }, following: { to: [User], ordered: true } } }"
            ))
        #expect(
            try store.rows("SELECT source, target FROM \"User.following\" ORDER BY source_position") == ["1|3", "1|2"])
    }

    @Test func aSortedRelationshipThatBecomesOrderedKeepsItsOrder() throws {
        let yaml =
            "Shop: { relationships: { items: { to: [Item], orderBy: -price } } }\nItem: { attributes: { price: Decimal } }"
        let store = try TestStore(
            schema(yaml),
            rows: """
                INSERT INTO Shop VALUES (1); INSERT INTO Item VALUES (2, '9'), (3, '10'), (4, '9.5');
                INSERT INTO "Shop.items" VALUES (1, 2), (1, 3), (1, 4)
                """)
        try store.migrate(to: schema(yaml.replacing("orderBy: -price", with: "ordered: true")))
        #expect(try store.rows("SELECT target FROM \"Shop.items\" ORDER BY source_position") == ["3", "4", "2"])
    }

    @Test func thatOrderFollowsAnEnumThatTheAppHasMadeComparable() throws {
        let yaml =
            "Shop: { relationships: { items: { to: [Item], orderBy: size } } }\nItem: { attributes: { size: Size } }"
        let types = "enums: { Size: [small, medium, large] }"
        let store = try TestStore(
            schema(yaml, types: types),
            rows: """
                INSERT INTO Shop VALUES (1); INSERT INTO Item VALUES (2, 'medium'), (3, 'large'), (4, 'small');
                INSERT INTO "Shop.items" VALUES (1, 2), (1, 3), (1, 4)
                """)
        let ordered = try schema(yaml.replacing("orderBy: size", with: "ordered: true"), types: types)
        var migrator = Migrator(store.connection, to: SchemaHistory(ordered))
        migrator.enumOrders = ["Size": ["small", "medium", "large"]]
        try migrator.run()
        #expect(try store.rows("SELECT target FROM \"Shop.items\" ORDER BY source_position") == ["4", "2", "3"])
    }

    @Test func entitiesThatGainACommonParentMoveIntoOneTable() throws {
        let store = try TestStore(
            schema(
                "Cat: { attributes: { name: String } }\nDog: { attributes: { name: String }, relationships: { foe: 'Cat?' } }"
            ),
            rows: "INSERT INTO Cat VALUES (1, 'Tom'); INSERT INTO Dog VALUES (2, 'Spike', 1)")
        try store.migrate(
            to: schema(
                "Pet: { abstract: true, attributes: { name: String } }\nCat: { inherits: Pet }\nDog: { inherits: Pet, relationships: { foe: 'Cat?' } }"
            ))
        #expect(try store.rows("SELECT _id, _entity, name, foe FROM Pet") == ["1|Cat|Tom|NULL", "2|Dog|Spike|1"])
    }

    @Test func progressIsReportedInOrderUpToTheCommit() throws {
        var reports: [MigratorProgress] = []
        var migrator = try Migrator(store().connection, to: SchemaHistory(edited("name: \"String?\"", "name: String")))
        migrator.progress = { reports.append($0) }
        try migrator.run()
        #expect(reports.map(\.completedSteps) == reports.map(\.completedSteps).sorted())
        #expect(reports.contains { $0.activity == "Rebuilding Author" })
        #expect(reports.last?.completedSteps == reports.first?.totalSteps)
    }
}
