import Foundation
import SchemaTestSupport
import Testing

/// What the commands find before a store is refused.
struct HistoryCheckTests {
    private let project: GitProject

    init() throws {
        project = try GitProject()
        try project.write(entities: "P: { attributes: { a: String } }")
        try project.commit()
    }

    @Test func aRequiredFieldWithNoDefaultIsADecisionForEachHolder() throws {
        func write(_ fields: String, _ more: String) throws {
            try project.folder.write(
                "App.schema.yaml",
                "schema: App\nstructs: { T: { \(fields) } }\nentities: { P: { attributes: { t: T\(more) } } }")
        }
        try write("a: Int", "")
        try project.commit()
        try write("a: Int, c: Int", ", u: 'T?'")
        #expect(project.run("check @ --against git:HEAD:@", status: 1).contains("field-added:T.c"))
        #expect(project.run("migration add m --schema @").contains("1 decision marked"))
        #expect(project.run("check @", status: 1).contains("what P.t is set to"))
        try project.decide("set:\n  P.t: json_set(t, '$.c', 1)", in: "Migrations/App/0001-m.migration.yaml")
        project.run("check @ --against git:HEAD:@")
        #expect(project.run("migration verify --schema @").hasPrefix("before m: ok, on 20 objects\n"))
    }

    @Test func aValueThatNoObjectCanHaveFailsCheckAndVerify() throws {
        try project.write(entities: "P: { attributes: { a: String, n: Int } }")
        #expect(project.run("check @ --against git:HEAD:@", status: 1).contains("attribute-added:P.n"))
        #expect(project.run("migration verify --schema @ --from git:HEAD:@", status: 1).contains("attribute-added:P.n"))
        try project.commit()
        project.run("migration add unrelated --schema @")
        #expect(project.run("check @ --against git:HEAD~1:@", status: 1).contains("made-required:P.n"))
    }

    @Test func migrationsThatNoSchemaClaimsAreReported() throws {
        project.run("migration add m --schema @")
        let other = "schema: Other\nentities: { Q: { attributes: { a: Int } } }"
        try project.folder.write("Other.schema.yaml", other)
        project.run("check @/Other.schema.yaml")
        try project.folder.write("Models/App.schema.yaml", project.folder.read("App.schema.yaml"))
        try FileManager.default.removeItem(atPath: project.folder.path("App.schema.yaml"))
        for path in ["@", "@/Other.schema.yaml"] {
            for line in ["check \(path)", "generate \(path) -o @/.out", "migrate @/.store --schema \(path)"] {
                #expect(project.run(line, status: 1).contains("no schema called App"))
            }
        }
    }

    @Test func aReleaseThatCouldBeOnEitherSideOfAStepNeedsADecision() throws {
        try project.write(entities: "P: { attributes: { a: String, b: 'String?' } }")
        try project.commit()
        try project.write(entities: "P: { attributes: { a: String } }")
        project.run("migration add m --schema @")
        let file = "Migrations/App/0001-m.migration.yaml"
        try project.decide("set:\n  P.a: a || coalesce(b, '')\nallow: attribute-removed:P.b", in: file)
        let lines = ["check @ --against git:HEAD~1:@", "migration verify --schema @ --from git:HEAD~1:@"]
        for line in lines { #expect(project.run(line, status: 1).contains("ifUnsure: run")) }
        try project.folder.write(file, project.folder.read(file) + "ifUnsure: run\n")
        project.run("migration add m --schema @")
        for line in lines { project.run(line) }
    }

    @Test func aSetFollowsARenameWhenItsStepIsRecordedAgain() throws {
        project.run("migration add m --schema @")
        let file = "Migrations/App/0001-m.migration.yaml"
        try project.decide("set: { P.a: trim(a) }", in: file)
        try project.write(entities: "P: { attributes: { b: { type: String, renamedFrom: a }, a: 'String?' } }")
        project.run("migration add m --schema @")
        #expect(try project.folder.read(file).contains("  P.b: trim(a)\n"))
    }

    @Test func aPlainFileThatHasGrownSinceAStepWithNoChangesHasHadIt() throws {
        project.run("migration add first --schema @")
        try project.write(entities: "P: { attributes: { b: { type: String, renamedFrom: a } } }")
        project.run("migration add second --schema @ --from @/App.schema.yaml")
        try project.decide("set: { P.b: upper(b) }", in: "Migrations/App/0002-second.migration.yaml")
        project.run("check @")
    }

    @Test func aSchemaThatIsDeletedFromAFolderIsDestructive() throws {
        try project.folder.write("Other.schema.yaml", "schema: Other\nentities: { Q: { attributes: { a: Int } } }")
        try project.commit()
        try FileManager.default.removeItem(atPath: project.folder.path("Other.schema.yaml"))
        #expect(project.run("check @ --against git:HEAD:@", status: 1).contains("the schema Other is removed"))
        project.run("check @/App.schema.yaml --against git:HEAD:@")
    }

    @Test func diffSeesARenameThatOnlyAMigrationRemembers() throws {
        project.run("sample @ -o @/.store --rows 1")
        try project.write(entities: "Q: { renamedFrom: P, attributes: { b: { type: String, renamedFrom: a } } }")
        project.run("migration add m --schema @")
        try project.write(entities: "Q: { attributes: { b: String } }")
        let changes = project.run("diff @/.store @ --fail-on conditional")
        #expect(changes.contains("[entity-renamed:Q]") && changes.contains("[attribute-renamed:Q.b]"))
    }

    @Test func diffNamesTheEntityThatGainsAnInheritedAttribute() throws {
        try project.write(entities: "A: { attributes: { a: 'Int?' } }\nB: { attributes: { b: Int } }")
        try project.commit()
        try project.write(entities: "A: { attributes: { a: 'Int?' } }\nB: { inherits: A, attributes: { b: Int } }")
        #expect(project.run("diff git:HEAD:@ @").contains("A.a is added to B as Int?"))
    }
}
