import SchemaIR
import SchemaStore
import Testing

/// Several cases of an enum become one.
struct MergedCaseTests {
    private static let merged = "[open, { closed: { renamedFrom: [solved, dropped] } }]"

    private func tickets(_ cases: String, unique: Bool = false, more: String = "") throws -> Schema {
        try schema(
            "Ticket: { attributes: { state: { type: State, unique: \(unique) }, past: '[State]?'\(more) } }",
            types: "enums: { State: \(cases) }")
    }

    private func store(_ cases: [String], unique: Bool = false) throws -> TestStore {
        let rows = cases.map { "('\($0)', '[\"\($0)\"]')" }.joined(separator: ", ")
        return try TestStore(
            tickets("[\(cases.joined(separator: ", "))]", unique: unique),
            rows: "INSERT INTO Ticket (state, past) VALUES \(rows)")
    }

    @Test(arguments: [["open", "solved", "dropped"], ["open", "closed", "solved"], ["open", "dropped", "closed"]])
    func everyFormerCaseArrives(cases: [String]) throws {
        let store = try store(cases)
        try store.migrate(to: tickets(Self.merged))
        #expect(
            try store.rows("SELECT state, past FROM Ticket") == [#"open|["open"]"#]
                + Array(repeating: #"closed|["closed"]"#, count: 2))
    }

    @Test func aStoreThatSkippedTheMergeTakesItOnTheWay() throws {
        let merge = try Migration(name: "merge", from: tickets("[open, solved, dropped]"), to: tickets(Self.merged))
        let later = try tickets("[open, closed]", more: ", note: 'String?'")
        let store = try store(["open", "solved", "dropped"])
        try store.migrate(to: later, through: [merge])
        #expect(try store.rows("SELECT state FROM Ticket") == ["open", "closed", "closed"])
        let steps = SchemaHistory(later, migrations: [merge]).route(from: merge.from, applied: [])
        #expect(SchemaDiff(from: merge.from, to: later.recallingRenames(along: steps)).risk == .safe)
    }

    @Test func aUniqueKeyMakesItConditional() throws {
        let refusal = try store(["open", "solved", "dropped"], unique: true).refusal(
            to: tickets(Self.merged, unique: true))
        #expect(refusal.cause == .rows && refusal.changes == ["case-renamed:State.closed(solved)"])
    }

    @Test func aFormerNameThatWasUsedAgainIsAnotherCase() throws {
        let store = try TestStore(
            tickets("[solved, { closed: { renamedFrom: solved } }]"),
            rows: "INSERT INTO Ticket (state) VALUES ('solved')")
        #expect(
            try store.refusal(to: tickets("[{ closed: { renamedFrom: solved } }]")).changes == [
                "case-removed:State.solved"
            ])
    }
}
