import SchemaIR
import SchemaStore
import Testing

/// Rows and tables that were added with the `sqlite3` shell.
struct HandEditTests {
    private let apart = "A: { attributes: { a: 'Int?' } }\nB: { attributes: { a: 'Int?', b: 'Int?' } }"
    private let joined = "A: { attributes: { a: 'Int?' } }\nB: { inherits: A, attributes: { b: 'Int?' } }"

    @Test func equalKeysInTablesThatMergeRefuseUntilOneIsChanged() throws {
        let store = try TestStore(
            schema(apart), rows: "INSERT INTO A (a) VALUES (1); INSERT INTO B (b) VALUES (2), (3)")
        let refusal = try store.refusal(to: schema(joined))
        #expect(refusal.rows == [1] && refusal.changes == ["parent-changed:B"])
        try store.connection.executeScript("UPDATE B SET _id = 3 WHERE _id = 1")
        try store.migrate(to: schema(joined))
    }

    @Test(arguments: ["TABLE note (x)", "INDEX Note ON A (a)", "VIEW Note AS SELECT 1"])
    func aNameThatTheSchemaNeedsRefuses(definition: String) throws {
        let store = try TestStore(schema(apart), rows: "CREATE \(definition)")
        let refusal = try store.refusal(to: schema(apart + "\nNote: { attributes: { x: Int } }"))
        #expect(refusal.cause == .userObject && refusal.reason.contains("needs the name"))
    }

    @Test func aForeignKeyThatWouldLoseItsTableOrItsRowsRefuses() throws {
        let merging = try TestStore(schema(apart), rows: "CREATE TABLE notes (b REFERENCES b (_id))")
        #expect(try merging.refusal(to: schema(joined)).reason.contains("the table B, which is dropped"))
        let parting = try TestStore(
            schema(joined),
            rows:
                "INSERT INTO A (_id, _entity) VALUES (1, 'B'); CREATE TABLE notes (b REFERENCES A (_id)); INSERT INTO notes VALUES (1)"
        )
        #expect(try parting.refusal(to: schema(apart)).reason.contains("move to another table"))
        try parting.connection.executeScript("DELETE FROM notes")
        try Migrator(parting.connection, to: SchemaHistory(schema(apart))).migrate()
    }

    @Test func aForeignKeyKeepsItsColumnAndItsValues() throws {
        let old = try schema("A: { attributes: { code: { type: String, unique: true } } }")
        let store = try TestStore(
            old,
            rows:
                "INSERT INTO A VALUES (1, 'x'); CREATE TABLE notes (a REFERENCES A (code)); INSERT INTO notes VALUES ('x')"
        )
        #expect(
            try store.refusal(to: schema("A: { attributes: { code: String } }")).reason.contains("no longer unique"))
        var step = Migration(name: "m", from: old, to: old, repairs: ["DELETE FROM A"])
        #expect(try store.refusal(to: old, through: [step]).reason.contains("rows that are removed or changed"))
        (step.repairs, step.values) = ([], ["A.code": "upper(code)"])
        #expect(try store.refusal(to: old, through: [step]).reason.contains("rows that are removed or changed"))
        step.repairs = ["UPDATE notes SET a = upper(a)"]
        try Migrator(store.connection, to: SchemaHistory(old, migrations: [step])).migrate()
        #expect(try store.rows("SELECT code, a FROM A, notes") == ["X|X"])
    }

    @Test(arguments: [
        "TRIGGER mine AFTER UPDATE OF a ON B BEGIN UPDATE B SET b = 1; END",
        "TRIGGER mine BEFORE DELETE ON A BEGIN INSERT INTO trash SELECT * FROM A; END",
        "VIEW mine (id, a) AS SELECT * FROM A",
    ])
    func aTriggerOrAViewThatWouldStopCompilingRefuses(definition: String) throws {
        let store = try TestStore(schema(apart), rows: "CREATE TABLE trash (id, a); CREATE \(definition)")
        let new = try schema("A: { attributes: { a: 'Int?', c: 'Int?' } }\nB: { attributes: { a: 'Int?' } }")
        let step = try Migration(name: "m", from: schema(apart), to: new, allowed: ["attribute-removed:B.b"])
        let refusal = try store.refusal(to: new, through: [step])
        #expect(refusal.cause == .userObject && refusal.reason.contains("mine"), "\(refusal)")
    }

    @Test func aTriggerThatCallsTheAppsOwnFunctionIsKept() throws {
        let store = try TestStore(
            schema(apart), rows: "CREATE TRIGGER mine AFTER INSERT ON A BEGIN SELECT tell(new.a); END")
        try store.migrate(to: schema(apart + "\nC: {}"))
        #expect(try store.rows("SELECT name FROM sqlite_schema WHERE type = 'trigger'") == ["mine"])
    }
}
