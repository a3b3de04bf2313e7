import SchemaIR
import SchemaStore
import SchemaTestSupport
import Testing

/// Adding, changing and removing `ignoring`.
struct IgnoringTests {
    private func account(_ keys: String, name: String = "handle") -> String {
        "Account: { attributes: { \(name): { type: String, \(keys) } } }"
    }

    private static let rows = "INSERT INTO Account (_id, handle) VALUES (1, 'Émile'), (2, 'émile'), (3, 'Emile')"

    @Test(arguments: [
        ("unique: true", "unique: true, ignoring: case", Risk.conditional),
        ("unique: true, ignoring: case", "unique: true, ignoring: [case, accents]", .conditional),
        ("unique: true, ignoring: case", "unique: true, ignoring: accents", .conditional),
        ("unique: true, ignoring: [case, accents]", "unique: true, ignoring: accents", .safe),
        ("unique: true, ignoring: case", "unique: true", .safe),
        ("indexed: true", "indexed: true, ignoring: case", .safe),
    ])
    func onlyIgnoringMoreOfAUniqueValueIsConditional(before: String, after: String, risk: Risk) throws {
        let (old, new) = (try schema(account(before)), try schema(account(after)))
        let changes = SchemaDiff(from: old, to: new).changes
        #expect(
            changes.map(\.id).sorted() == ["ignoring-changed:Account.handle"]
                + (risk == .safe ? [] : ["unique-added:Account(handle)"]))
        #expect(changes.map(\.risk).max() == risk)
        try TestStore(sampling: old, isPlain: true).migrate(to: new)
    }

    @Test func duplicatesRefuseTheMigration() throws {
        let store = try TestStore(schema(account("unique: true")), rows: Self.rows)
        let refusal = try store.refusal(to: schema(account("unique: true, ignoring: case")))
        #expect(refusal.reason.contains("Account(handle) has duplicates"))
    }

    @Test(arguments: [
        "Account: { attributes: { handle: { type: 'String?', unique: true, ignoring: case } } }",
        "User: { renamedFrom: Account, attributes: { handle: { type: String, unique: true, ignoring: case } } }",
        "Account: { attributes: { handle: { type: String, unique: true, ignoring: case } } }\nAdmin: { inherits: Account }",
    ])
    func anotherProgramsDuplicatesDoNotStopAMigrationThatKeepsTheirConstraint(entities: String) throws {
        let store = try TestStore(schema(account("unique: true, ignoring: case")), rows: Self.rows)
        try store.migrate(to: schema(entities))
        let table = entities.prefix { $0 != ":" }
        #expect(try store.rows("SELECT count(*) || ' ' || count(_handle_key) FROM \(table)") == ["3 2"])
    }

    @Test func keysAndTheTriggerFollowEachChange() throws {
        let store = try TestStore(schema(account("indexed: true")), rows: Self.rows)
        try store.migrate(to: schema(account("indexed: true, ignoring: case")))
        #expect(try store.rows("SELECT _handle_key FROM Account ORDER BY _id") == ["émile", "émile", "emile"])
        try store.migrate(to: schema(account("indexed: true, ignoring: accents, renamedFrom: handle", name: "nick")))
        #expect(try store.rows("SELECT _nick_key FROM Account ORDER BY _id") == ["Emile", "emile", "Emile"])
        try store.migrate(
            to: schema("User: { renamedFrom: Account, attributes: { nick: { type: 'String?', ignoring: accents } } }"))
        try store.connection.executeScript("UPDATE User SET nick = 'x' WHERE _id = 2")
        #expect(try store.rows("SELECT _nick_key FROM User ORDER BY _id") == ["Emile", "NULL", "Emile"])
        #expect(try store.rows("SELECT value FROM _schemagen WHERE key = 'format'") == ["2"])
        try store.migrate(to: schema("User: { attributes: { nick: 'String?' } }"))
        #expect(try store.rows("SELECT count(*) FROM sqlite_schema WHERE sql LIKE '%nick_key%'") == ["0"])
        #expect(try store.rows("SELECT value FROM _schemagen WHERE key = 'format'") == ["1"])
    }

    @Test(arguments: ["unique: true", "maxLength: 30"])
    func theGateWantsARepairThatKnowsMoreThanASCII(before: String) throws {
        let project = try GitProject(entities: account(before))
        try project.makeStore("old", Self.rows)
        try project.write(
            entities: account("unique: true, maxLength: 30, ignoring: [case, accents]").replacing(
                before == "unique: true" ? "maxLength: 30, " : "§", with: ""))
        #expect(project.gate(status: 1).contains("unique-added:Account(handle)"))
        try project.record(
            "m", "repair: DELETE FROM Account WHERE _id NOT IN (SELECT min(_id) FROM Account GROUP BY lower(handle))")
        #expect(project.verify(status: 1).contains("duplicates"))
        try project.edit("m") {
            $0.replacing("GROUP BY lower(handle)", with: "GROUP BY schemagen_fold(handle, 'case')")
        }
        project.verify(status: 1)
        try project.edit("m") { $0.replacing("(handle, 'case')", with: "(handle, 'case', 'accents')") }
        project.gate()
        #expect(try project.migrate("old", reading: "SELECT handle, _handle_key FROM Account") == "'Émile','emile'")
    }

    @Test func aStoreThatSkippedTheReleaseStillGetsItsRepairFirst() throws {
        let project = try GitProject(entities: account("unique: true"))
        try project.makeStore("old", Self.rows)
        try project.write(entities: account("unique: true, ignoring: case"))
        try project.record(
            "m",
            "repair: DELETE FROM Account WHERE _id NOT IN (SELECT min(_id) FROM Account GROUP BY schemagen_fold(handle, 'case'))"
        )
        project.gate()
        try project.commit()
        try project.makeStore("newer", "INSERT INTO Account (_id, handle) VALUES (1, 'Admin')")
        try project.record("seed", "repair: INSERT OR IGNORE INTO Account (handle) VALUES ('admin'), ('ÉMILE')")
        project.gate()
        #expect(
            try project.migrate("old", reading: "SELECT _handle_key FROM Account ORDER BY _id")
                == "'émile' 'emile' 'admin'")
        #expect(try project.migrate("newer", reading: "SELECT handle FROM Account ORDER BY _id") == "'Admin' 'ÉMILE'")
    }

    @Test func aListThatBecomesOrderedKeepsItsNaturalOrder() throws {
        func shelf(_ order: String) throws -> Schema {
            try schema(
                "Shelf: { relationships: { jars: { to: [Jar], \(order) } } }\nJar: { attributes: { name: String }, relationships: { shelf: 'Shelf?' } }"
            )
        }
        let store = try TestStore(
            shelf("orderBy: -name.natural"),
            rows:
                "INSERT INTO Shelf VALUES (1); INSERT INTO Jar (_id, name, shelf) VALUES (2, 'Öl 9', 1), (3, 'Zimt', 1), (4, 'ol 10', 1)"
        )
        try store.migrate(to: shelf("ordered: true"))
        #expect(try store.rows("SELECT name FROM Jar ORDER BY _shelf_position") == ["Zimt", "ol 10", "Öl 9"])
    }
}
