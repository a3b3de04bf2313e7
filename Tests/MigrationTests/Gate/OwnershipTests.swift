import SchemaTestSupport
import Testing

/// What becomes of the objects that a removed entity owns.
struct OwnershipTests {
    private static let rows = """
        INSERT INTO Report (_id, _entity) VALUES (1, 'Report'), (2, 'Draft');
        INSERT INTO Page (_id, report) VALUES (3, 1), (4, 2);
        INSERT INTO Line (_id, page) VALUES (5, 3), (6, 4);
        """
    private static let query = "SELECT _id, report FROM Page UNION ALL SELECT _id, page FROM Line"
    private static let allow = "allow: [entity-removed:Draft]\n"

    /// A project that has just removed `Draft`, and has the store `a` from before.
    private func project(owner: String = "'Report?'") throws -> GitProject {
        let rest = """
            Report: { relationships: { pages: { to: [Page], deleteRule: cascade } } }
            Page: { relationships: { report: \(owner), lines: { to: [Line], deleteRule: cascade } } }
            Line: { relationships: { page: Page } }
            """
        let project = try GitProject(entities: rest + "\nDraft: { inherits: Report }")
        try project.makeStore("a", Self.rows)
        try project.write(entities: rest)
        return project
    }

    @Test(arguments: [
        ("'Report?'", "delete", "3,1 5,3"), ("Report", "delete", "3,1 5,3"),
        ("'Report?'", "keep", "3,1 4,NULL 5,3 6,4"),
    ])
    func theAuthorSaysWhetherTheyGo(_ owner: String, _ fate: String, _ rows: String) throws {
        let project = try project(owner: owner)
        project.run("migration add m --schema @")
        #expect(try project.folder.read(project.file(of: "m")).contains("  Draft.pages: TODO"))
        try project.decide(Self.allow, in: project.file(of: "m"))
        let findings = project.gate(status: 1)
        try project.addAdvisedLine(in: findings.replacing(": delete }", with: ": \(fate) }"), to: "m")
        project.gate()
        #expect(try project.migrate("a", reading: Self.query) == rows)
    }

    @Test func theyCannotBeKeptIfTheyNeedAnOwner() throws {
        let project = try project(owner: "Report")
        try project.record("m", Self.allow + "cascade: { Draft.pages: keep }")
        #expect(project.gate(status: 1).contains("[conditional-change]"))
    }

    @Test func aRepairMayGiveThemAnotherOwnerButMustReachThemAll() throws {
        let project = try project()
        let move = "UPDATE Page SET report = (SELECT min(_id) FROM Report WHERE _entity = 'Report')"
        try project.record("m", Self.allow + "repair: \(move) WHERE _id = 0")
        #expect(project.verify(status: 1).contains("leave objects behind with no owner"))
        try project.decide(Self.allow + "repair: \(move)", in: project.file(of: "m"))
        project.gate()
        #expect(try project.migrate("a", reading: Self.query) == "3,1 4,1 5,3 6,4")
    }

    @Test func aFileOfFormatOneKeepsItsEffectOnceItIsReleased() throws {
        let project = try project()
        try project.record("m", Self.allow)
        try project.edit("m") { $0.replacing("format: 2\n", with: "") }
        #expect(project.gate(status: 1).contains("Draft.pages"))
        try project.commit()
        project.gate()
        project.run("migration verify --schema @")
        project.run("generate @ -o @/.out")
        #expect(try project.migrate("a", reading: Self.query) == "3,1 4,NULL 5,3 6,4")
    }

    @Test func whatASurvivingOwnerAlsoHoldsStays() throws {
        let rest = """
            Report: { relationships: { tags: { to: [Tag], inverse: none, deleteRule: cascade, silence: cascade-one-way } } }
            Tag: { attributes: { n: 'Int?' } }
            """
        let project = try GitProject(entities: rest + "\nDraft: { inherits: Report }")
        try project.makeStore(
            "a",
            """
            INSERT INTO Report (_id, _entity) VALUES (1, 'Report'), (2, 'Draft');
            INSERT INTO Tag (_id) VALUES (3), (4), (5);
            INSERT INTO "Report.tags" (source, target) VALUES (1, 3), (2, 3), (2, 4);
            """)
        try project.write(entities: rest)
        try project.record("m", Self.allow + "cascade: { Draft.tags: delete }")
        project.gate()
        #expect(try project.migrate("a", reading: "SELECT _id FROM Tag") == "3 5")
    }
}
