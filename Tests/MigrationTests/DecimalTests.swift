import SchemaIR
import SchemaStore
import SchemaTools
import Testing

/// A migration's SQL never leaves a Decimal with the errors of floating point.
struct DecimalTests {
    private static let lines =
        "Line: { attributes: { price: Decimal, quantity: Int }, relationships: { bill: Bill } }\n"
    private let old: Schema
    private let new: Schema
    private let store: TestStore

    init() throws {
        let bill = "relationships: { lines: { to: [Line], deleteRule: cascade } }"
        old = try schema(Self.lines + "Bill: { \(bill) }")
        new = try schema(Self.lines + "Bill: { attributes: { total: 'Decimal?' }, \(bill) }")
        store = try TestStore(
            old, rows: "INSERT INTO Bill VALUES (1); INSERT INTO Line VALUES (2, '19.99', 7, 1), (3, '1.15', 3, 1)")
    }

    private func step(_ total: String) -> Migration {
        Migration(
            name: "m", from: old, to: new, values: ["Bill.total": "(SELECT \(total) FROM Line WHERE bill = Bill._id)"])
    }

    @Test func anInexactRealIsRefused() throws {
        let refusal = try store.refusal(to: new, through: [step("max(CAST(price AS REAL) * quantity)")])
        #expect(refusal.cause == .decision && refusal.reason.contains("round(x, 2)"))
    }

    @Test(arguments: [
        ("sum(price * quantity)", "143.38"), ("max(price) - 19.10", "0.89"), ("sum(quantity) / 100.0", "0.1"),
        ("round(max(price) / 3 * 17, 2)", "113.28"), ("sum(price > 5)", "1"),
        ("schemagen_decimal_sum(schemagen_decimal_mul(price, quantity))", "143.38"),
    ])
    func anExactValueIsStoredAndVerifies(expression: String, expected: String) throws {
        try store.migrate(to: new, through: [step(expression)])
        #expect(try store.rows("SELECT total FROM Bill") == [expected])
        let verifier = MigrationVerifier(SchemaHistory(new, migrations: [step(expression)]))
        #expect(try verifier.verify(from: verifier.recordedStarts()[0]).hasFailed == false)
    }

    @Test func aDecimalIsComputedExactlyForEveryType() throws {
        let line = "Line: { attributes: { price: Decimal"
        let before = try schema(line + " } }")
        let after = try schema(
            line + ", cents: Int, isDear: Bool, half: Double, fifth: Float, parts: [Decimal] } }")
        let store = try TestStore(before, rows: "INSERT INTO Line VALUES (1, '19.99'), (2, '100.1')")
        let values = [
            "Line.cents": "CAST(price * 100 AS INTEGER)", "Line.isDear": "price > 100 -- in euros",
            "Line.half": "price / 2", "Line.fifth": "price / 5", "Line.parts": "json_array(price - 100, json(price))",
        ]
        try store.migrate(to: after, through: [Migration(name: "m", from: before, to: after, values: values)])
        #expect(
            try store.rows(
                "SELECT cents || ' ' || isDear || ' ' || half || ' ' || round(fifth, 3) || ' ' || parts FROM Line")
                == ["1999 0 9.995 3.998 [-80.01,19.99]", "10010 1 50.05 20.02 [0.1,100.1]"])
    }

    @Test func aStructsDecimalIsComputedExactly() throws {
        let shop = try schema(
            "Line: { attributes: { cost: Money } }\n", types: "structs: { Money: { amount: Decimal } }")
        let store = try TestStore(shop, rows: #"INSERT INTO Line VALUES (1, '{"amount":100.1}')"#)
        let values = ["Line.cost": "json_set(cost, '$.amount', json_extract(cost, '$.amount') - 100)"]
        try store.migrate(to: shop, through: [Migration(name: "m", from: shop, to: shop, values: values)])
        #expect(try store.rows("SELECT cost FROM Line") == [#"{"amount":0.1}"#])
    }

    @Test(arguments: [
        (["UPDATE Line SET price = iif(quantity = 7, price * quantity, 5.0)"], ["139.93", "5"]),
        (["UPDATE Line SET quantity = 1, price = price - 19.1 WHERE price > 5;"], ["0.89", "1.15"]),
        (
            ["UPDATE Line SET (price) = (SELECT -max(price) FROM Line AS other WHERE _id = 2) WHERE _id = 3"],
            ["19.99", "-19.99"]
        ),
        (["DELETE FROM Line WHERE price < 2"], ["19.99"]),
        (
            [
                "CREATE TEMP TABLE t AS SELECT 50 most",
                "DELETE FROM Line WHERE price * quantity > (SELECT most FROM t)",
            ], ["1.15"]
        ),
        (
            [
                "UPDATE Line SET price = '0.1234567890123456789' WHERE _id = 2",
                "UPDATE Line SET price = CASE WHEN 0 THEN 1 WHEN 1 THEN price WHEN 0 THEN 2 END, quantity = 1",
                "CREATE TEMP TABLE t AS SELECT price FROM Line", "UPDATE Line SET price = price",
                "INSERT INTO Line (quantity, price, bill) VALUES (1, (SELECT min(price) FROM t), 1)",
            ], ["0.1234567890123456789", "1.15", "0.1234567890123456789"]
        ),
        (
            ["INSERT INTO Line (price, quantity, bill) SELECT sum(price) - 21, 1, 1 FROM Line"],
            ["19.99", "1.15", "0.14"]
        ),
        (
            [
                "CREATE INDEX dear ON Line (price) WHERE price > 5", "CREATE TEMP TABLE sums (n)",
                "INSERT INTO sums SELECT sum(price) FROM Line", "DELETE FROM Line WHERE (SELECT n > 100 FROM sums)",
            ], ["19.99", "1.15"]
        ),
    ])
    func aRepairIsExactAndLeavesTheStoredForm(repairs: [String], prices: [String]) throws {
        try store.migrate(to: old, through: [Migration(name: "m", from: old, to: old, repairs: repairs)])
        #expect(try store.rows("SELECT price FROM Line ORDER BY _id") == prices)
    }
}
