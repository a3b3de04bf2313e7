import SchemaIR
import SchemaStore
import Testing

/// Conversions, and the refusals that keep them from changing a value.
struct ValueTests {
    private func box(_ type: String, types: String = "") throws -> Schema {
        try schema("Box: { attributes: { v: \(type) } }", types: types)
    }

    @Test(arguments: [
        ["Int", "Double", "9007199254740992", "9007199254740992.0", "9007199254740993"],
        ["Int", "Double", "-5", "-5.0", "9223372036854775807"], ["Double", "Int", "3.0", "3", "3.5"],
        ["Double", "Int", "-0.0", "0", "9223372036854775808.0"], ["Int", "Int8", "127", "127", "128"],
        ["Double", "Float", "0.5", "0.5", "0.1"], ["Double", "Decimal", "0.1", "0.1", "1e999"],
        ["Decimal", "Double", "'19.99'", "19.99", "'0.12345678901234567890123'"],
        ["Decimal", "Int", "'12'", "12", "'1.5'"],
        ["[Int]", "[Double]", "'[1,2]'", "[1.0,2.0]", "'[9007199254740993]'"],
        ["'Int?'", "Int", "4", "4", "NULL"],
        ["String", "{ type: String, maxLength: 1 }", "'e\u{301}'", "e\u{301}", "'ab'"],
        ["Int", "{ type: Int, unique: true }", "1", "1", "1"],
    ])
    func aValueThatDoesNotFitRefusesAndIsNamed(row: [String]) throws {
        let store = try TestStore(box(row[0]), rows: "INSERT INTO Box VALUES (1, \(row[2])), (7, \(row[4]))")
        let refusal = try store.refusal(to: box(row[1]))
        #expect(refusal.cause == .rows && refusal.rows.last == 7 && refusal.entity == "Box" && refusal.property == "v")
        #expect(refusal.changes.allSatisfy(refusal.description.contains) && !refusal.changes.isEmpty)
        #expect(refusal.description.contains("schemagen migration add"))
        try store.connection.executeScript("DELETE FROM Box WHERE _id = 7")
        try store.migrate(to: box(row[1]))
        #expect(try store.rows("SELECT v FROM Box") == [row[3]])
    }

    @Test func textNeverBecomesANumberByItself() throws {
        let store = try TestStore(box("String"), rows: "INSERT INTO Box VALUES (1, '12'), (2, 'abc')")
        #expect(try store.refusal(to: box("Int")).cause == .destructive)
        let step = try Migration(name: "m", from: box("String"), to: box("Int"), values: ["Box.v": "v"])
        #expect(try store.refusal(to: box("Int"), through: [step]).rows == [2])
    }

    @Test func storedStructsAreRewrittenForNewRenamedAndConvertedFields() throws {
        let old = try box(
            "[Part]",
            types:
                "enums: { Kind: [a, b] }\nstructs: { Part: { note: 'String?', kind: Kind, cost: Decimal, parts: [Part] } }"
        )
        let store = try TestStore(
            old,
            rows: #"""
                INSERT INTO Box VALUES (1, '[{"cost":0.12345678901234567890123,"kind":"a","note":"x","parts":[{"cost":1,"kind":"b","parts":[]}]}]')
                """#)
        let types = """
            enums: { Kind: [{ z: { renamedFrom: a } }, b] }
            structs:
              Part: { memo: { type: 'String?', renamedFrom: note }, kind: Kind, cost: Decimal, parts: [Part], n: { type: Int, default: 7 } }
            """
        try store.migrate(to: box("[Part]", types: types))
        #expect(
            try store.rows("SELECT v FROM Box") == [
                #"[{"cost":0.12345678901234567890123,"kind":"z","memo":"x","n":7,"parts":[{"cost":1,"kind":"b","n":7,"parts":[]}]}]"#
            ])
        #expect(
            try store.refusal(to: box("[Part]", types: types.replacing(", b]", with: "]"))).changes == [
                "case-removed:Kind.b"
            ])
    }

    @Test func generatedDefaultsAreEvaluatedForEachRow() throws {
        let store = try TestStore(box("Int"), rows: "INSERT INTO Box VALUES (1, 1), (2, 2)")
        try store.migrate(
            to: box("Int, id: { type: UUID, default: random, unique: true }, at: { type: Date, default: now }"))
        #expect(
            try store.rows("SELECT count(DISTINCT id), abs(min(at) + 978307200 - strftime('%s')) < 600 FROM Box") == [
                "2|1"
            ])
    }
}
