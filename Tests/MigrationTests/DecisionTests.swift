import SchemaIR
import SchemaStore
import Testing

/// The author's own SQL.
struct DecisionTests {
    private static let shop = """
        Shelf: { attributes: { code: String }, relationships: { items: { to: [Item], ordered: true, maxCount: 2 } } }
        Item: { attributes: { name: { type: String, minLength: 1 }, place: String }, relationships: { shelf: "Shelf?" } }
        """

    private func store() throws -> TestStore {
        try TestStore(
            schema(Self.shop),
            rows: """
                INSERT INTO Shelf VALUES (1, 'A');
                INSERT INTO Item (_id, name, place, shelf, _shelf_position) VALUES (2, 'pen', 'A', 1, 9), (3, 'ink', 'A', 1, 5),
                    (4, 'nib', 'B', NULL, NULL)
                """)
    }

    private func step(to yaml: String = shop, set: [String: String] = [:], repair: [String] = []) throws -> Migration {
        try Migration(name: "m", from: schema(Self.shop), to: schema(yaml), values: set, repairs: repair)
    }

    @Test(arguments: [
        ("\"nmae\"", "no such column"), ("max(name)", "misuse of aggregate"), ("?", "parameter"), ("NULL", "is nil"),
        ("''", "minLength"), ("x'00'", "not TEXT"), ("name); DROP TABLE Item; --", "exactly one"),
        ("json(name)", "malformed"),
    ])
    func aBadExpressionRefuses(expression: String, message: String) throws {
        let step = try step(set: ["Item.name": expression])
        let refusal = try store().refusal(to: step.to, through: [step])
        #expect(refusal.cause == .decision && refusal.reason.contains(message), "\(refusal)")
    }

    @Test(arguments: [
        ("COMMIT", "may change rows"), ("ALTER TABLE Item ADD COLUMN x ANY", "may change rows"),
        ("DELETE FROM _schemagen", "may change rows"), ("DROP TABLE Shelf", "Shelf"),
        ("DELETE FROM Item; DELETE FROM Shelf", "exactly one"), ("DELETE FROM Shelf", "Item.shelf points at no Shelf"),
        ("UPDATE Item SET name = ''", "minLength"),
        ("UPDATE Item SET shelf = 1", "Shelf.items does not hold at most 2"),
    ])
    func aBadRepairRefuses(statement: String, message: String) throws {
        let step = try step(repair: ["UPDATE Shelf SET code = 'changed'", statement])
        let refusal = try store().refusal(to: step.to, through: [step])
        #expect(refusal.cause == .decision && refusal.reason.contains(message), "\(refusal)")
    }

    @Test func aMigrationThatOnlyChangesDataRunsOnce() throws {
        let store = try store()
        let step = try step(
            set: ["Item.name": "place -- swapped", "Item.place": "name"], repair: ["UPDATE Item SET name = name || '!'"]
        )
        for _ in 0..<2 { try store.migrate(to: step.to, through: [step]) }
        #expect(try store.rows("SELECT name, place FROM Item WHERE _id = 2") == ["A|pen!"])
    }

    @Test func insertedRowsGetUnusedKeysAndAToOneCanBeSetToThem() throws {
        let store = try store()
        let step = try step(
            to: Self.shop.replacing("\"Shelf?\"", with: "Shelf").replacing(
                "ordered", with: "deleteRule: deny, ordered"),
            set: ["Item.shelf": "(SELECT _id FROM Shelf WHERE code = Item.place)"],
            repair: ["INSERT INTO Shelf (code) SELECT place FROM Item EXCEPT SELECT code FROM Shelf"])
        try store.migrate(to: step.to, through: [step])
        #expect(
            try store.rows("SELECT _id, shelf, _shelf_position FROM Item ORDER BY _id") == [
                "2|1|9", "3|1|5", "4|5|NULL",
            ])
    }

    @Test func aTemporaryTableLastsForItsOwnMigration() throws {
        let first = try step(
            set: ["Item.name": "(SELECT name || '+' FROM saved WHERE saved._id = Item._id)"],
            repair: ["CREATE TEMP TABLE saved AS SELECT _id, name FROM Item"])
        var second = first
        second.name = "again"
        let store = try store()
        try store.migrate(to: first.to, through: [first, second])
        #expect(try store.rows("SELECT name FROM Item WHERE _id = 2") == ["pen++"])
    }

    @Test func aToOneThatIsSetToNoObjectRefuses() throws {
        let step = try step(set: ["Item.shelf": "99"])
        #expect(try store().refusal(to: step.to, through: [step]).rows == [2, 3, 4])
    }

    @Test func valuesAreGivenTheirStoredForms() throws {
        let store = try store()
        let step = try step(
            to: Self.shop.replacing("code: String", with: "code: String, d: Decimal, f: Float, u: UUID"),
            set: ["Shelf.d": "1999 / 100.0", "Shelf.f": "0.1", "Shelf.u": "'123e4567-e89b-12d3-a456-426614174000'"])
        try store.migrate(to: step.to, through: [step])
        #expect(
            try store.rows("SELECT d, f, u FROM Shelf") == [
                "19.99|\(Double(Float(0.1)))|123E4567-E89B-12D3-A456-426614174000"
            ])
    }
}
