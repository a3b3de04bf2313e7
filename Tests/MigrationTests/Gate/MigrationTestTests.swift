import SchemaIR
import SchemaTestSupport
import Testing

/// A migration's own `tests`, and the SQL that only they can judge.
struct MigrationTestTests {
    private static let conversion = "set: { Ride.metres: km * 1000 }\nallow: [attribute-removed:Ride.km]\n"
    private let project: GitProject

    init() throws {
        project = try GitProject(entities: "Ride: { attributes: { km: Double } }")
        try project.write(entities: "Ride: { attributes: { metres: Int } }")
    }

    private func test(
        given: String = "INSERT INTO Ride (_id, km) VALUES (1, 2.5)", query: String = "SELECT metres FROM Ride",
        expect: String = "[[2500]]"
    ) -> String {
        "tests:\n  - given: \(given)\n    query: \(query)\n    expect: \(expect)"
    }

    @Test func aSetThatSuitsOnlyRealValuesIsAssumedAndTested() throws {
        try project.record("m", Self.conversion)
        let findings = project.verify(status: 1)
        #expect(findings.contains("Ride.metres: km * 1000"))
        try project.addAdvisedLine(in: findings, to: "m")
        #expect(project.run("check @", status: 1).contains("no test shows it"))
        try project.edit("m") { $0 + test() + "\n" }
        project.gate()
        #expect(project.verify().contains("tests: 1 passed"))
    }

    @Test func textBecomesAnEnumByItsTests() throws {
        let project = try GitProject(entities: "Ride: { attributes: { kind: String } }")
        try project.write("enums: { Kind: [road, trail] }", entities: "Ride: { attributes: { kind: Kind } }")
        let test = test(
            given: "INSERT INTO Ride (kind) VALUES ('Road')", query: "SELECT kind FROM Ride", expect: "[[road]]")
        try project.record("m", "set: { Ride.kind: lower(kind) }\n" + test)
        try project.addAdvisedLine(in: project.verify(status: 1), to: "m")
        project.gate()
    }

    @Test(arguments: [
        ("[[2500]]", "[[250]]", "the query gives [[2500]]", "expect: "),
        ("[[2500]]", "[['2500']]", "the query gives [[2500]]", "expect: "),
        ("[[2500]]", "[]", "the query gives [[2500]]", "expect: "),
        ("(1, 2.5)", "(1, 2.50001)", "the migration refuses these rows", "given: "),
        ("(1, 2.5)", "(1, 'far')", "Ride", "given: "),
        ("(_id, km)", "(_id, metres)", "'given' fails", "given: "),
        ("SELECT metres", "SELECT km", "the query fails", "query: "),
        ("SELECT metres", "DELETE", "it is not a SELECT", "query: "),
    ])
    func aFailingTestIsReportedAtItsLine(_ right: String, _ wrong: String, _ words: String, _ line: String) throws {
        try project.record("m", Self.conversion + "assume: [set:Ride.metres]\n" + test().replacing(right, with: wrong))
        let findings = project.verify(status: 1)
        #expect(findings.contains(words) && findings.contains("[migration-test]") && findings.contains(line))
        #expect(findings.contains("tests: 0 passed, 1 FAILED"))
    }

    @Test func expectTakesEachKindOfValue() throws {
        let query = "SELECT NULL, 'a b', 0.5, 1, x'0aff', metres FROM Ride ORDER BY _id"
        let rows = "[[null, a b, 0.5, true, \"x'0AFF'\", 1000], [~, 'a b', 5e-1, 1, \"x'0aff'\", 2000]]"
        let given = "INSERT INTO Ride (km) VALUES (1); INSERT INTO Ride (km) VALUES (2);"
        try project.record(
            "m", Self.conversion + "assume: [set:Ride.metres]\n" + test(given: given, query: query, expect: rows))
        project.gate()
    }

    @Test func recordingAgainKeepsTestsAndAssumptions() throws {
        try project.record("m", Self.conversion + "assume: [set:Ride.metres]\n# From the field.\n" + test())
        try project.write(entities: "Ride: { attributes: { metres: Int, note: 'String?' } }")
        project.run("migration add m --schema @")
        #expect(try project.folder.read(project.file(of: "m")).contains("# From the field.\n" + test()))
        project.gate()
    }

    @Test func appsEmbedNeitherTestsNorAssumptions() throws {
        try project.record("m", Self.conversion + "assume: [set:Ride.metres]\n" + test())
        project.run("generate @ -o @/.out")
        let code = try project.folder.read(".out/Schemas.generated.swift")
        #expect(code.contains("km * 1000") && !code.contains("INSERT") && !code.contains("set:Ride"))
    }

    @Test func verifyGivesItsResultAsJSON() throws {
        let repair = "repair: DELETE FROM Ride WHERE _id > 5\nassume: [set:Ride.metres]\n"
        try project.record("m", Self.conversion + repair + test())
        let report = try JSON(parsing: project.run("migration verify --schema @ --format json"))
        let store = try #require(report["stores"]?.elements?.first)
        #expect(report["ok"] == .bool(true) && report["tests"]?["passed"] == .integer(1))
        #expect(store["from"] == .string("before m") && store["objects"] == .integer(20))
        #expect(store["rows"]?.text == #"[{"entity":"Ride","before":20,"after":5}]"#)

        try project.decide(Self.conversion, in: project.file(of: "m"))
        let failed = try JSON(parsing: project.run("migration verify --schema @ --format json", status: 1))
        #expect(failed["ok"] == .bool(false))
        #expect(failed["diagnostics"]?.elements?.first?["rule"] == .string("migration-fails"))
    }
}
