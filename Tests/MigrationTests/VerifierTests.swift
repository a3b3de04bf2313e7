import SchemaIR
import SchemaStore
import SchemaTools
import Testing

struct VerifierTests {
    private static let old = """
        List: { attributes: { name: String }, relationships: { items: { to: [Item], ordered: true } } }
        Item: { attributes: { size: Int16, note: "String?" }, relationships: { list: "List?" } }
        """

    private func verify(_ new: String, values: [String: String] = [:], breaking: (String, String)? = nil) throws
        -> MigrationVerifier.Outcome
    {
        let migration = try Migration(name: "m", from: schema(Self.old), to: schema(new), values: values)
        var verifier = MigrationVerifier(SchemaHistory(migration.to, migrations: [migration]))
        if let (right, wrong) = breaking {
            verifier.planner = { step in
                var plan = MigrationPlan(step)
                #expect(plan.script.contains(right))
                plan.operations = plan.operations.map { operation in
                    guard case .run(let sql, let activity, _) = operation else { return operation }
                    return .run(SQL(raw: sql.text.replacing(right, with: wrong)), activity: activity)
                }
                return plan
            }
        }
        #expect(verifier.recordedStarts().map(\.label) == ["before m"])
        return try verifier.verify(from: verifier.recordedStarts()[0])
    }

    @Test func aSoundMigrationPasses() throws {
        let outcome = try verify(Self.old.replacing("Int16", with: "Double"))
        #expect(!outcome.hasFailed && outcome.planted == [] && outcome.objects == 40)
    }

    @Test(arguments: [
        ["\"Item\".\"note\"", "coalesce(\"Item\".\"note\", '')", "Item.note changed"],
        ["CAST(\"Item\".\"size\" AS REAL)", "abs(\"Item\".\"size\")", "Item.size changed"],
        ["\"Item\".\"_list_position\"", "NULL", "the order of List.items changed"],
        ["\"Item\".\"list\"", "NULL", "the links of List.items changed"],
        ["FROM \"Item\"", "FROM \"Item\" LIMIT 19", "an object of Item is lost"],
        ["CREATE INDEX", "CREATE UNIQUE INDEX", "is different"],
        ["\"size\" REAL NOT NULL", "\"size\" REAL", "column Item.size is not"],
        ["DROP TABLE \"Item\"", "ALTER TABLE \"Item\" RENAME TO spare", "already exists"],
    ])
    func aMigratorThatIsBrokenOnPurposeFails(fault: [String]) throws {
        let outcome = try verify(Self.old.replacing("Int16", with: "Double"), breaking: (fault[0], fault[1]))
        #expect(outcome.failures.contains { $0.message.contains(fault[2]) }, "\(outcome.failures)")
    }

    @Test func anExpressionThatForgetsNilFails() throws {
        let new = Self.old.replacing("size: Int16", with: "size: Int16, label: String")
        #expect(
            try verify(new, values: ["Item.label": "upper(note)"]).failures.first?.message.contains("Item.label is nil")
                == true
        )
        #expect(try verify(new, values: ["Item.label": "upper(coalesce(note, ''))"]).hasFailed == false)
    }
}
