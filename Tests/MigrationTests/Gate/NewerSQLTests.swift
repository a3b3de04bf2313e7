import SchemaGate
import SchemaStore
import SchemaTestSupport
import SchemaTools
import Testing

/// Scripts/test-sqlite.sh runs these on each supported SQLite, which holds the table of releases against the real ones.
struct NewerSQLTests {
    private func works(_ expression: String) throws -> Bool {
        let value = try? Connection(memoryNamed: "newer-sql").value(SQL(raw: "SELECT \(expression)"))
        return value != nil && value != .null
    }

    @Test(arguments: [
        "format('%d', 1)", "unixepoch('now')", "'[1]' -> 0", "'[1]' ->> 0", "date(1e9, 'auto')",
        "date(2460000, 'julianday')", "1 IS NOT DISTINCT FROM 1", "(SELECT 1 FROM (SELECT 1) RIGHT JOIN (SELECT 2))",
        "(SELECT 1 FROM (SELECT 1) FULL OUTER JOIN (SELECT 2))", "(SELECT count(*) HAVING 1)", "unhex('41')",
        "json_error_position('1')", "time('now', 'subsec')", "octet_length('a')", "timediff('now', 'now')",
        "date('now', '+0001-02-03')", "CONCAT('a')", "concat_ws('', 'a')", "string_agg('a', '')", "strftime('%F')",
        "strftime('%Y %u', 'now')", "group_concat('a' ORDER BY 1)", "jsonb('1')", "jsonb_set('{}', '$.a', 1)",
        "json_valid('1', 1)", "json_pretty('1')", "1_000", "strftime('%V')", "date('now', '+1 month', 'floor')",
        "if(1, 2, 3)", "iif(1, 2)", "iif(0, 1, 1, 2)", "unistr('a')", "unistr_quote('a')",
        "(SELECT count(*) FROM jsonb_each('[]'))", "json_array_insert('[]', '$[0]', 1)",
    ])
    func eachUseIsFoundWithTheReleaseThatBroughtIt(_ expression: String) throws {
        let release = try #require(NewerSQL.all(in: expression).first?.release)
        #expect(try works(expression) == (Connection.minorRelease >= release))
    }

    @Test(arguments: [
        "'concat(a) ->> 1_000'", "1 /* concat(a) */", "iif(1, max(2, 3), 4)", "strftime('%Y-%m-%d %%F')",
        "(SELECT count(*) OVER (ORDER BY 1))", "coalesce((SELECT 1 ORDER BY 1), 2)",
        "(SELECT concat FROM (SELECT 1 AS concat))", "(SELECT count(*) GROUP BY '' HAVING 1)", "2 - -1 > 0",
        "(WITH format(a) AS (SELECT 1) SELECT a FROM format)", "(SELECT \"right\" FROM (SELECT 1 AS \"right\"))",
        "json_extract('[1]', '$[0]')", "date('now', '+1 month', 'start of month')",
        "(WITH a AS (SELECT 1), format(b) AS (SELECT 1) SELECT b FROM format)",
        "(SELECT count(*) FILTER (WHERE 1) OVER w WINDOW w AS (ORDER BY 1))",
    ])
    func whatOnlyLooksNewPasses(_ expression: String) throws {
        #expect(try NewerSQL.all(in: expression).isEmpty && works(expression))
    }

    @Test func itFailsCheckAndTheBuildUntilItIsSilenced() throws {
        let project = try GitProject(entities: "P: { attributes: { a: String } }")
        try project.record("m", "set:\n  P.a: concat(a, '!')")
        let findings = project.run("generate @ -o @/.out", status: 1)
        #expect(findings.contains("needs SQLite 3.44") && findings.contains("  P.a: concat(a, '!')"))
        project.gate(status: 1)
        try project.addAdvisedLine(in: findings, to: "m")
        project.run("check @ --strict --against git:HEAD:@")
        project.run("migration verify --schema @", status: Connection.minorRelease >= 44 ? 0 : 1)
    }

    @Test func aFileOfFormatOneStillBuilds() throws {
        let project = try GitProject(entities: "P: { attributes: { a: String } }")
        try project.record("m", "set:\n  P.a: concat(a, '!')\nrepair: DROP INDEX mine")
        try project.edit("m") { $0.replacing("format: 2\n", with: "") }
        #expect(project.run("generate @ -o @/.out").matches(of: /warning:/).count == 2)

        try project.write(entities: "P: { attributes: { b: 'String?' } }")
        let findings = project.run("generate @ -o @/.out", status: 1)
        #expect(findings.contains("P.a") && !findings.contains(/error: (this repair|the expression)/))
    }

    @Test func theBuildDoesNotEmbedSQLThatCannotBePrepared() throws {
        let project = try GitProject(entities: "P: { attributes: { a: String } }")
        try project.record("m", "set: { P.a: upper(b) }")
        #expect(project.run("generate @ -o @/.out", status: 1).contains("no such column: b"))
        #expect(throws: (any Error).self) { try project.folder.read(".out/Schemas.generated.swift") }
    }
}
