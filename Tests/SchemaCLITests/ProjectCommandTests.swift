import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

struct ProjectCommandTests {
    @Test func commandsTakeTheirPathsFromTheFileAboveThem() throws {
        let project = try GitProject(settings: "")
        #expect(try project.run("check", in: "Sources") == "App: no problems found\n")
        #expect(try project.run("ir", in: "Sources/Models").contains("\"Item\""))
        #expect(try project.run("diagram").contains("Item"))
        #expect(try project.run("explain Item").hasPrefix("Deleting one Item"))
        #expect(try project.run("explain Sources/Models", status: 2).contains("missing ENTITY"))
        try project.run("generate -o out")
        #expect(try project.folder.read("out/Schemas.generated.swift").contains("class Item"))
        try project.write("a: Nope")
        #expect(try project.run("check", in: "Sources", status: 1).hasPrefix("../\(GitProject.schemaPath):3:"))
    }

    @Test func aReleaseAndAMigrationNeedNoPaths() throws {
        let project = try GitProject(settings: "against: git:main...")
        try project.run("release 1")
        try project.commit()
        try project.git("checkout", "--quiet", "-b", "feature")
        try project.write("a: Int")
        try project.commit()
        #expect(try project.run("diff --fail-on destructive", status: 1).contains("attribute-removed:Item.b"))
        #expect(try project.run("diff git:HEAD") == "No changes.\n")
        #expect(try project.run("diff git:main git:HEAD").contains("attribute-removed:Item.b"))
        // The change is committed already, so only the project's base shows it.
        #expect(try project.run("migration add drop").contains("with 1 change"))
        try project.decide(
            "allow: [attribute-removed:Item.b]", in: "Sources/Models/Migrations/App/0001-drop.migration.yaml")
        try project.run("check")
        #expect(try project.run("migration verify").contains("git:main...:Sources/Models: ok"))
        #expect(try !project.run("migration verify --no-against").contains("git:"))
        try project.run("release 2")
        #expect(try project.run("migration retire --through drop").contains("in place of 1 migration"))
    }

    @Test func optionsOverrideTheFile() throws {
        let project = try GitProject(settings: "strict: true\nagainst: git:HEAD")
        try project.write("a: Int, b: Int, id: 'Int?'")
        #expect(try project.run("check", status: 1).contains("warning: "))
        try project.run("check --no-strict")
        try project.run("check --rule weak-id=off")
        #expect(try project.run("check --no-strict --rule weak-id=error", status: 1).contains("error: "))
        try project.write("a: Int")
        try project.run("check", status: 1)
        try project.run("check --no-against")
        try project.run("check --against \(GitProject.schemaPath)")
    }

    @Test func theFilesLevelsHoldForCheckAndGenerate() throws {
        let project = try GitProject(settings: "rules: { weak-id: error }")
        try project.write("id: Int")
        for line in ["check", "generate -o out"] { #expect(try project.run(line, status: 1).contains("[weak-id]")) }
    }

    @Test(arguments: ["check", "generate -o out", "ir", "diff git:HEAD", "migration verify", "release 1"])
    func aWarningThatIsOffIsNotShownBesideAnError(line: String) throws {
        let project = try GitProject(settings: "")
        try project.write("id: Int, a: Nope")
        #expect(try project.run(line, status: 1).contains("[weak-id]"))
        try project.folder.write("schemagen.yaml", "rules: { weak-id: off }\n")
        let findings: String = try project.run(line, status: 1)
        #expect(findings.contains("'Nope'") && !findings.contains("[weak-id]"))
    }

    @Test(arguments: ["naming", "missing-doc", "unused-type", "redundant-index"])
    func anOptionalRuleComesOnWhenAskedFor(rule: String) throws {
        let project = try GitProject(settings: "strict: true")
        try project.folder.write(
            GitProject.schemaPath,
            """
            schema: App
            enums: { Colour: [red] }
            entities:
              Item:
                attributes: { first_name: String, b: Int }
                indexes: [[b], [b, first_name]]
            """)
        try project.run("check")
        #expect(try project.run("check --rule \(rule)=warning", status: 1).contains("[\(rule)]"))
        try project.folder.write("schemagen.yaml", "rules: { \(rule): warning }\n")
        for line in ["check", "generate -o out"] {
            let ids: [Substring] = try project.run(line).matches(of: /warning: .* \[(.*)\]\n/).map(\.1)
            #expect(Set(ids) == [rule[...]])
        }
    }

    @Test(arguments: ["check", "check --staged", "check Sources"])
    func aSchemaFileThatItsNameHidesIsReported(line: String) throws {
        let project = try GitProject(settings: "strict: true")
        try project.folder.write("Sources/Models/More.yaml", GitProject.schema("a: Int", entity: "Extra"))
        try project.git("add", "--all")
        let findings: String = try project.run(line, status: 1)
        #expect(
            findings.hasPrefix("Sources/Models/More.yaml:1:1: warning") && findings.contains("[hidden-schema-file]"))
        try project.run(line + " --rule hidden-schema-file=off")
    }

    @Test func aMistakeInTheFileIsAFindingInTheFormatAskedFor() throws {
        let project = try GitProject(settings: "strct: true")
        #expect(try project.run("check", status: 1).hasPrefix("schemagen.yaml:2:1: error: unknown key 'strct'"))
        for line in ["check --format json", "migration verify --format json"] {
            let finding = try JSON(parsing: project.run(line, status: 1))["diagnostics"]?.elements?.first
            #expect(finding?["fix"] == .string("did you mean 'strict'?"))
        }
        try project.run("ir Sources/Models")
    }

    @Test func oneOfSeveralSchemasIsPickedByName() throws {
        let project = try GitProject(settings: "against: git:HEAD")
        try project.folder.write(
            "Sources/Models/B.schema.yaml", GitProject.schema("a: Int", named: "Log", entity: "Row"))
        try project.commit()
        #expect(try project.run("release 1", status: 2).contains("found the schemas App and Log"))
        #expect(try project.run("release 1 --schema Lgo", status: 2).contains("did you mean 'Log'?"))
        #expect(try project.run("release 1 --schema Log").contains("Migrations/Log/1.release.yaml"))
        #expect(try project.run("check Log") == "Log: no problems found\n")
        let stores = try JSON(parsing: project.run("migration verify --format json"))["stores"]?.elements
        #expect(Set(stores?.compactMap { $0["schema"]?.string } ?? []) == ["App", "Log"])
    }

    @Test(arguments: [("Sources/Models", false), ("Sources/Models/More", true)])
    func checkReadsTheOtherFilesOfASchema(place: String, hasProjectFile: Bool) throws {
        let project = try GitProject(settings: "")
        if !hasProjectFile { try project.remove("schemagen.yaml") }
        try project.write("a: Colour")
        try project.folder.write("\(place)/Enums.schema.yaml", "schema: App\nenums: { Colour: [red] }\n")
        try project.folder.write("\(place)/Other.schema.yaml", "schema: Other\nentities: [")
        try project.commit()
        #expect(try project.run("check \(GitProject.schemaPath) --against git:HEAD") == "App: no problems found\n")
        try project.folder.write("\(place)/Enums.schema.yaml", "schema: App\nenums: { Colour: [red }\n")
        let findings = try project.run("check App.schema.yaml", in: "Sources/Models", status: 1)
        #expect(findings.contains("Enums.schema.yaml:2:") && findings.hasSuffix("1 error, 0 warnings\n"))
    }

    @Test func aFolderWithHalfOfASchemaIsNotTakenForTheWhole() throws {
        let project = try GitProject(settings: "")
        try project.folder.write("More/B.schema.yaml", GitProject.schema("a: Int", entity: "Extra"))
        try project.folder.write("schemagen.yaml", "schemas: [Sources/Models, More]\nagainst: git:HEAD\n")
        try project.commit()
        for line in ["check More", "check More --staged", "check More:App"] {
            #expect(try project.run(line) == "App: no problems found\n")
        }
        #expect(try project.run("diff git:HEAD More") == "No changes.\n")
        for line in ["release 1 --schema More", "migration add a --schema More"] {
            #expect(try project.run(line, status: 2).contains("\(GitProject.schemaPath) holds more of this schema"))
        }
        try project.run("release 1 --schema App")
    }

    @Test func anEarlierCopyBesideASchemaIsNoPartOfIt() throws {
        let project = try GitProject()
        try project.folder.write("new.schema.yaml", GitProject.schema("a: Int"))
        try project.folder.write("old.schema.yaml", GitProject.schema("a: Int", entity: "Thing"))
        let findings = try project.run("check new.schema.yaml --against old.schema.yaml", status: 1)
        #expect(findings.contains("entity-removed:Thing"))
    }

    @Test func anEarlierCopyInTheProjectsFolderIsNoPartOfASchema() throws {
        let project = try GitProject(settings: "")
        try project.folder.write("schemagen.yaml", "")
        try project.folder.write("Old/App.schema.yaml", GitProject.schema("a: Int, b: Int, c: Int"))
        #expect(try project.run("check Sources --against Old", status: 1).contains("attribute-removed:Item.c"))
    }

    @Test func aFileOfMixinsIsAPartAndItsCopyIsNot() throws {
        let project = try GitProject()
        let mixins: String = "schema: App\nmixins: { Named: { attributes: { name: String } } }\n"
        for name in ["a", "copy"] { try project.folder.write("\(name).schema.yaml", mixins) }
        try project.folder.write("b.schema.yaml", "schema: App\nentities: { Item: { uses: [Named] } }\n")
        #expect(try project.run("check a.schema.yaml") == "App: no problems found\n")
    }

    @Test func aSchemaOutsideTheProjectIsNotHeldAgainstItsBase() throws {
        let project = try GitProject(settings: "against: git:HEAD:Sources/Models")
        try project.folder.write("Draft.schema.yaml", GitProject.schema("c: Int", named: "Draft"))
        #expect(
            try project.run("check Draft.schema.yaml")
                == "note: schemagen.yaml lists none of these schemas, so its 'against' is not checked\n"
                + "Draft: no problems found\n")
    }

    @Test func initWritesAProjectFileBesideThePackageAndOnlyOnce() throws {
        let project = try GitProject()
        try project.folder.write("Package.swift", "")
        try project.folder.write("Sources/Models/Models.swift", "")
        #expect(try project.run("init Notes", in: "Sources/Models").contains("Wrote ../../schemagen.yaml"))
        #expect(try project.run("check --strict") == "Notes: no problems found\n")
        let text = try project.folder.read("schemagen.yaml")
        #expect(try project.run("init Mail -o Sources/Mail").contains("Add Sources/Mail to 'schemas'"))
        #expect(try project.folder.read("schemagen.yaml") == text)
        try project.folder.write("schemagen.yaml", text.replacing(/# (?=against|strict|rules)/, with: ""))
        #expect(try project.run("check --no-strict").contains("has no schema Notes yet"))
    }
}
