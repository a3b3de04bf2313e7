import PostgresTestSupport
import Testing

@Suite(.enabled(if: TestServer.isRunning)) struct ServerStoreCommandTests {
    private let people = "Person: { attributes: { name: String, age: Int } }"

    @Test func migrateShowsItsPlanAndThenTheRows() throws {
        let project = try CommandProject()
        try project.write(people + "\nDraft: {}", header: "stores: [sqlite, postgres]")
        try project.git.commit()
        project.run("sample @ --rows 6 -o STORE")
        #expect(project.run("status STORE --schema @").contains("    Draft: 6\n    Person: 6\nIt is up to date."))
        try project.write(
            "Member: { renamedFrom: Person, attributes: { name: String, age: Int } }",
            header: "stores: [sqlite, postgres]")
        #expect(project.run("diff STORE @").contains("Draft"))
        project.run("check @ --against STORE", status: 1)
        project.run("status STORE --schema @", status: 1)
        #expect(project.run("migrate STORE --schema @", status: 1).contains("--allow-destructive"))

        let repair = "DELETE FROM Person WHERE _id = (SELECT min(_id) FROM Person)"
        project.run("migration add step --schema @ --from STORE")
        try project.git.decide(
            "allow: [entity-removed:Draft]\nrepair:\n  - sqlite: \(repair)\n    postgres: \(repair)",
            in: "Migrations/App/0001-step.migration.yaml")
        project.run("check @ --against STORE")
        #expect(
            project.run("status STORE --schema @").contains("'schemagen-postgres migrate' would, if its rows allow."))
        let before = try project.server.contents()
        let plan = project.run("migrate STORE --schema @ --dry-run")
        #expect(plan.contains("    Person, for other programs too") && plan.contains("could not go on"))
        #expect(try plan.contains("the rows may still refuse") && project.server.contents() == before)

        let done = project.run("migrate STORE --schema @")
        #expect(
            done.contains("Rows:\n    Draft: 6 rows before, 0 after\n    Member: 6 rows before, 5 after\n"), "\(done)")
        #expect(done.contains("cannot go on") && project.run("migrate STORE --schema @").contains("is up to date"))
    }

    @Test func aDryRunReadsNoRowAndTheRowsMayStillRefuse() throws {
        let project = try CommandProject()
        try project.write(people)
        project.run("sample @ --rows 0 -o STORE")
        try project.execute("INSERT INTO person (name, age) VALUES ('private-a', 1), ('private-a', 2)")
        try project.write("Person: { attributes: { name: { type: String, unique: true }, age: Int } }")
        let holder = try project.server.connect()
        try holder.inTransaction(["BEGIN", "LOCK person IN EXCLUSIVE MODE"]) {
            #expect(project.run("migrate STORE --schema @ --dry-run").contains("Reads or rewrites rows"))
        }
        #expect(project.run("migrate STORE --schema @", status: 1).contains("was not migrated"))
    }

    @Test func theNamespaceIsTheSchemasOrTheOnlyOne() throws {
        let project = try CommandProject(inOwnDatabase: true)
        try project.write(people, header: "version: 1")
        #expect(project.run("status URL", status: 2).contains("has no schemagen store"))
        project.run("sample @ -o URL")
        #expect(project.run("status URL").contains("Person: 20"))
        project.run("copy URL URL --to-namespace trial")
        #expect(project.run("status URL", status: 2).contains("several stores; give --namespace with 'app' or 'trial'"))
        #expect(project.run("status URL --namespace nope", status: 2).contains("in the namespace 'nope'"))

        try project.write(
            "Person: { attributes: { name: String, age: { type: Int, indexed: true } } }",
            header: "version: 2\nminVersion: 1")
        #expect(project.run("diff @ URL").contains("age") && project.run("diff URL @").contains("age"))
        #expect(
            project.run("migrate URL --schema @ --dry-run").contains(
                "while the store is in use:\n    Person.index(age)"))
        #expect(project.run("migrate URL --schema @").contains("The running release can go on."))
        #expect(project.run("status URL --schema @ --namespace trial").contains("Opening it would migrate it."))
    }

    @Test func aSampleLeavesOutWhatNoIndexHolds() throws {
        let project = try CommandProject()
        try project.write(people + "\nEssay: { attributes: { text: { type: Data, indexed: true, minLength: 3000 } } }")
        #expect(project.run("sample @ --rows 3 -o STORE").contains("with 3 objects.\nLeft out 3 objects"))
    }

    @Test func aVariableHoldsTheAddressAndAPoolerOnlyReads() throws {
        let project = try CommandProject()
        try project.write(people)
        project.run("sample @ -o env:SCHEMAGEN_POSTGRES --namespace NS")
        try project.write("Person: { attributes: { name: String, age: Int, note: 'String?' } }")
        guard TestServer.pooledURL != nil else { return }
        #expect(project.run("status env:SCHEMAGEN_PGBOUNCER --namespace NS").contains("Person: 20"))
        #expect(project.run("migrate env:SCHEMAGEN_PGBOUNCER --namespace NS --schema @", status: 1).contains("pooler"))
    }
}
