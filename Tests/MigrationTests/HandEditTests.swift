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
}
