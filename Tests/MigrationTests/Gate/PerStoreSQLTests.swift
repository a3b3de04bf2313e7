import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport
import Testing

/// A `set` or a `repair` may have a text for each store.
struct PerStoreSQLTests {
    private static let listed = "stores: [sqlite, postgres]"
    private static let entities = "Ride: { attributes: { n: Int, t: String } }"
    private static let plain = "repair: [UPDATE Ride SET n = 1]\nset: { Ride.t: 'substr(t, -2)' }"
    private static let both = """
        repair:
          # Why.
          - sqlite: UPDATE Ride SET n = 1
            postgres: |
              UPDATE ride
              SET n = 1
        set:
          Ride.t:
            # The last two.
            sqlite: substr(t, -2)
            # A negative start differs there.
            postgres: right(t, 2)
        """
    private let project: GitProject

    init() throws { project = try GitProject(entities: Self.entities) }

    private func migration() throws -> Migration {
        try #require(Compiler.compile(paths: [project.folder.url.path]).histories.first?.migrations.last)
    }

    private func decide(_ decisions: String) throws { try project.decide(decisions, in: project.file(of: "cut")) }

    @Test func sqliteRunsItsOwnTextAndTheOtherReachesTheApp() throws {
        try project.makeStore("old", "INSERT INTO Ride (n, t) VALUES (5, 'abcd')")
        try project.record("cut", Self.both)
        project.gate()
        #expect(try project.migrate("old", reading: "SELECT n, t FROM Ride") == "1,'cd'")
        let text = try [migration()].embeddedTexts[0]
        let embedded = try Migration(json: JSON(parsing: text), after: [])
        let routed = try #require(
            SchemaHistory(embedded.to, migrations: [embedded]).route(from: embedded.from, applied: []).last?.migration)
        #expect(routed.postgresSQL(for: .set(key: "Ride.t")) == "right(t, 2)")
        #expect(routed.postgresSQL(for: .repair("UPDATE Ride SET n = 1")) == "UPDATE ride\nSET n = 1\n")
        try decide(Self.plain)
        #expect(try ![migration()].embeddedTexts[0].contains("postgres"))
        #expect(try migration().postgresSQL(for: .set(key: "Ride.t")) == nil)
    }

    @Test(arguments: [
        ("1", false), ("-1.5e3", false), ("+ .5", false), ("0x1F", false), ("'it''s'", false), ("''", false),
        ("x'0aff'", false), ("null -- none", false), ("TRUE", false), ("False", false), ("'\u{301}'", false),
        ("n", true), ("nan", true), ("-n", true), ("-'1'", true), ("1 + 1", true), ("(1)", true), ("'a' || 'b'", true),
        ("\"t\"", true), ("'open", true), ("CURRENT_DATE", true), ("- -1", true), ("", true),
    ])
    func onlyALiteralNeedsNoTextOfItsOwn(sql: String, needs: Bool) {
        let empty = Schema(name: "S")
        let migration = Migration(name: "m", from: empty, to: empty, values: ["A.b": sql], repairs: [sql])
        #expect(migration.needsPostgresSQL(for: .set(key: "A.b")) == needs)
        #expect(migration.needsPostgresSQL(for: .repair(sql)))
    }

    @Test(arguments: [
        ("set: { Ride.t: { postgres: t } }", "missing-key"),
        ("set: { Ride.t: { sqlite: t, mysql: t } }", "unknown-key"),
        ("set: { Ride.t: { sqlite: t, postgres: [t] } }", "invalid-value"),
        ("repair: [{ sqlite: SELECT 1, postgres: '' }]", "invalid-value"),
        ("set: { Ride.t: { sqlite: t, postgres: TODO } }", "migration-undecided"),
        ("set: { Ride.t: { sqlite: nothing(t), postgres: t } }", "migration-sql"),
        ("repair: [DELETE FROM Ride, { sqlite: DELETE FROM Ride, postgres: TRUNCATE ride }]", "postgres-sql"),
    ])
    func mistakesAreReported(decisions: String, rule: String) throws {
        try project.record("cut", decisions)
        #expect(project.run("check @", status: 1).contains("[\(rule)]"))
    }

    @Test func onlyMigrationsFromAfterPostgresWasListedNeedIt() throws {
        try project.record("early", Self.plain)
        try project.commit()
        try project.write(Self.listed, entities: Self.entities)
        project.gate()
        try project.record("cut", Self.plain)
        #expect(project.run("check @", status: 1).matches(of: /0002-cut.*\[postgres-sql\]/).count == 2)
        try decide("set: { Ride.n: -1 }")
        project.gate()
        try decide(Self.both)
        project.gate()
    }

    @Test func aMigrationFromABranchWithoutPostgresNeedsItOnceMerged() throws {
        try project.git("checkout", "--quiet", "-b", "other")
        try project.record("cut", Self.plain)
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.write(Self.listed, entities: Self.entities)
        try project.commit()
        try project.git("merge", "--quiet", "--no-edit", "other")
        #expect(project.gate(since: "git:HEAD~1:@", status: 1).contains("[postgres-sql]"))
        try decide(Self.both)
        project.gate(since: "git:HEAD~1:@")
    }

    @Test func migrationAddLeavesBothFormsToTheAuthor() throws {
        try project.write(Self.listed, entities: "Ride: { attributes: { n: Int, t: String, m: Int } }")
        project.run("migration add cut --schema @")
        try project.edit("cut") { $0.replacing("sqlite: TODO", with: "sqlite: n") }
        #expect(
            project.run("check @", status: 1).contains("nobody has written the expression for Ride.m for PostgreSQL"))
        try project.edit("cut") { $0.replacing("postgres: TODO", with: "postgres: n::bigint") }
        project.gate()
        try decide(Self.plain)
        #expect(project.run("migration add cut --schema @").contains("3 decisions marked TODO"))
        #expect(try project.folder.read(project.file(of: "cut")).matches(of: /postgres: TODO/).count == 3)
    }

    @Test func recordingItAgainKeepsBothTextsAndTheirComments() throws {
        try project.record("cut", Self.both)
        try project.write(entities: "Ride: { attributes: { n: Int, u: { type: String, renamedFrom: t } } }")
        project.run("migration add cut --schema @")
        let text = try project.folder.read(project.file(of: "cut"))
        for part in Self.both.replacing("Ride.t", with: "Ride.u").split(separator: /repair:|\nset:/) {
            #expect(text.contains(part), "\(text)")
        }
        #expect(try migration().postgresSQL(for: .set(key: "Ride.u")) == "right(t, 2)")
    }

    @Test(arguments: [false, true]) func aReleasedMigrationMayGainItButNotChangeIt(isRecorded: Bool) throws {
        func ship(_ name: String) throws {
            if isRecorded { project.run("release \(name) --schema @") } else { try project.commit() }
        }
        let check = isRecorded ? "check @" : "check @ --against git:HEAD:@"
        try project.record("cut", Self.plain)
        try ship("1.0")
        try decide(Self.both)
        project.run(check)
        if isRecorded { #expect(project.run("release 1.0 --schema @").contains("is up to date")) }
        let diff = project.run("diff \(isRecorded ? "@/Migrations/App/1.0.release.yaml" : "git:HEAD:@") @")
        #expect(diff.contains("[postgres-sql-added:cut]") && diff.contains("set Ride.t on PostgreSQL: right(t, 2)"))
        try ship("2.0")
        try decide(Self.both.replacing("right(t, 2)", with: "RIGHT(t,2)"))
        project.run(check)
        try decide(Self.plain)
        #expect(project.run(check, status: 1).contains("[migration-edited]"))
        try decide(Self.both.replacing("right(t, 2)", with: "right(t, 3)"))
        let findings = project.run(check, status: 1)
        #expect(findings.contains("[migration-edited]"))
        try project.addAdvisedLine(in: findings, to: "cut")
        project.run(check)
    }

    @Test func retiringAMigrationIsNoEditOfItsTexts() throws {
        try project.write(Self.listed, entities: Self.entities)
        try project.record("cut", Self.both)
        project.run("release 1.0 --schema @")
        try project.commit()
        project.run("migration retire --through cut --schema @")
        project.gate()
        #expect(project.run("release 1.0 --schema @").contains("is up to date"))
    }
}
