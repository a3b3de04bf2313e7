import Foundation
import PostgresTestSupport
import SchemaTestSupport
import Testing

@Suite(.enabled(if: TestServer.isRunning)) struct ServerVerificationTests {
    private static let both = "stores: [sqlite, postgres]"
    private let verify = "migration verify --schema @ --rows 8 --postgres URL"

    /// A migration that adds attributes to a Person, who has a name and tags.
    private func project(
        adding attributes: String, _ decisions: String, header: String = both, inOwnDatabase: Bool = false
    ) throws -> CommandProject {
        let project = try CommandProject(inOwnDatabase: inOwnDatabase)
        try project.write("Person: { attributes: { name: String, tags: [String] } }", header: header)
        try project.git.commit()
        try project.write("Person: { attributes: { name: String, tags: [String], \(attributes) } }", header: header)
        try project.addMigration(decisions)
        return project
    }

    private func set(_ name: String, _ sqlite: String, _ postgres: String) -> String {
        "  Person.\(name):\n    sqlite: \(sqlite)\n    postgres: \(postgres)\n"
    }

    private func scratchCount(in project: CommandProject) throws -> Int {
        try project.server.rows("SELECT 1 FROM pg_namespace WHERE nspname LIKE '%schemagen_verify%'").count
    }

    @Test func theSameTextThatMeansSomethingElseIsCaught() throws {
        let project = try project(
            adding: "suffix: String", "set:\n" + set("suffix", "substr(name, -2)", "substr(name, -2)"))
        project.run("migration verify --schema @")
        let text = project.run(verify, status: 1)
        #expect(
            text.contains("0001-step.migration.yaml") && text.contains("the stores end up different: Person.suffix is"))
    }

    @Test func rightSQLPassesBesideValuesThatVary() throws {
        let project = try project(
            adding:
                "suffix: String, coin: Int, seen: Date, at: { type: Date, default: now }, token: { type: UUID, default: random }",
            "set:\n" + set("suffix", "substr(name, -2)", "right(name, 2)")
                + set("coin", "random() & 1", "(random() > 0.5)::int")
                + set("seen", "strftime('%s', 'now') - 978307200", "now()"))
        let text = project.run(verify)
        #expect(
            text.contains("PostgreSQL: the same contents in")
                && text.contains("as they vary: Person.at, Person.coin, Person.") && !text.contains(", Person.suffix"),
            "\(text)")
    }

    @Test func aRepairThatDeletesOtherRowsIsCaught() throws {
        let repair = "DELETE FROM Person WHERE 'A' LIKE 'a'"
        let project = try project(adding: "note: 'String?'", "repair:\n  - sqlite: \(repair)\n    postgres: \(repair)")
        #expect(project.run(verify, status: 1).contains("only PostgreSQL has the Person"))
    }

    @Test func whatIsAssumedIsRefusedByBothAndTheOtherRowsAreCompared() throws {
        let project = try CommandProject()
        try project.write("Person: { attributes: { name: 'String?' } }")
        try project.git.commit()
        try project.write("Person: { attributes: { name: String } }")
        try project.addMigration("assume: [made-required:Person.name]")
        #expect(project.run(verify).contains("the same contents in 1 store; 1 refused by both"))
    }

    @Test func generatedRowsThatPostgresCannotHoldAreNotReported() throws {
        let project = try CommandProject()
        let attributes = "title: { type: String, indexed: true, maxLength: 3000 }, at: { type: Date, indexed: true }"
        try project.write("Person: { attributes: { \(attributes) } }")
        try project.git.commit()
        try project.write("Person: { attributes: { \(attributes.replacing("3000", with: "2900")) } }")
        let repair = "DELETE FROM Person WHERE length(title) > 2900"
        try project.addMigration(
            """
            repair:
              - sqlite: \(repair)
                postgres: \(repair)
            tests:
              - given: INSERT INTO Person (title, at) VALUES ('a' || char(0), 1e15)
                query: SELECT count(*) FROM Person
                expect: [[1]]
            """)
        #expect(project.run(verify).contains("the same contents in 4 stores"))
    }

    @Test func theRowsOfAMigrationsTestsAreComparedToo() throws {
        let tests =
            "tests:\n  - given: INSERT INTO Person (name, tags) VALUES ('Zed', '[]')\n    query: SELECT isZed FROM Person\n    expect: [[true]]"
        let project = try project(
            adding: "isZed: Bool", "set:\n" + set("isZed", "name LIKE 'zed'", "name LIKE 'zed'") + tests)
        #expect(project.run(verify, status: 1).contains("Person.isZed is 1 on SQLite and 0 on PostgreSQL"))
    }

    @Test func missingSQLIsAFindingUnlessItIsFromBeforePostgresWasListed() throws {
        let project = try project(adding: "suffix: String", "set:\n  Person.suffix: substr(name, -2)", header: "")
        #expect(project.run(verify, status: 1).contains("has no SQL for PostgreSQL"))
        try project.write("Person: { attributes: { name: String, tags: [String], suffix: String } }", header: Self.both)
        #expect(project.run(verify).contains("not tried, since the migration 'step' is from before"))
    }

    @Test func noScratchNamespaceOutlastsAFailureAnInterruptionOrTheNextRun() throws {
        let project = try project(
            adding: "n: Int", "set:\n" + set("n", "1 + 1", "(SELECT 1 / (_id - _id) FROM pg_sleep(0.3))"),
            inOwnDatabase: true)
        try project.server.rows("CREATE SCHEMA _schemagen_verify_killed")
        #expect(project.run(verify, status: 1).contains("PostgreSQL refuses a store that SQLite migrates"))
        #expect(try scratchCount(in: project) == 0)

        let process = Products.process("schemagen-postgres", project.words(verify))
        try process.runHearingSignals()
        while try process.isRunning && scratchCount(in: project) == 0 { usleep(10_000) }
        process.terminate()
        process.waitUntilExit()
        #expect(try process.terminationReason == .uncaughtSignal && scratchCount(in: project) == 0)
    }
}
