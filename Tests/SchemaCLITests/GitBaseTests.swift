import Foundation
import SchemaTestSupport
import Testing

/// A base that lacks a schema passes, so each way of seeming to lack one must not.
struct GitBaseTests {
    private let project: GitProject
    private let loss: String = "attribute-removed:Item.b"

    init() throws {
        project = try GitProject(settings: "against: git:main...")
        try project.git("checkout", "--quiet", "-b", "feature")
    }

    private func list(_ schemas: String) throws {
        try project.folder.write("schemagen.yaml", "schemas: [\(schemas)]\nagainst: git:main...\n")
    }

    @Test func theMergeBaseLeavesOutWhatTheOtherBranchDidSince() throws {
        try project.folder.write("README", "")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.write("a: Int, b: Int, c: 'Int?'")
        try project.commit()
        try project.git("checkout", "--quiet", "feature")
        try project.run("check")
        #expect(try project.run("check --against git:main", status: 1).contains("attribute-removed:Item.c"))
        // In the middle of a merge, it is the other branch's turn to count.
        try project.git("merge", "--quiet", "--no-commit", "--no-ff", "main")
        try project.write("a: Int, b: Int")
        #expect(try project.run("check", status: 1).contains("attribute-removed:Item.c"))
    }

    @Test func theCommandThatAFindingGivesWorks() throws {
        try project.write("a: Int")
        let findings = try project.run("check", in: "Sources", status: 1)
        let command = try #require(findings.firstMatch(of: /schemagen (migration add .*)/)).1
        #expect(try project.run(String(command), in: "Sources").contains("with 1 change"))
    }

    @Test(arguments: ["", " --against git:main", " Sources/New --against git:main:Sources/New"])
    func aNewSchemaPassesWithANote(options: String) throws {
        try project.folder.write("Sources/New/N.schema.yaml", GitProject.schema("c: Int", named: "New"))
        try list("Sources/Models, Sources/New")
        #expect(try project.run("check" + options).contains("has no schema New yet"))
        #expect(try project.run("diff").contains("entity-added:Item"))
        #expect(try project.run("migration verify --schema New").contains("has no schema New yet"))
    }

    @Test(arguments: [
        ("git:mian...", "did you mean 'main'?"), ("git:main:Sources/Modles", "has no schema at Sources/Modles"),
        ("git:main..", "did you mean 'git:main...'?"),
        ("git:" + String(repeating: "1", count: 40), "no branch, tag or commit"),
    ])
    func aMistypedBaseIsAnError(base: String, message: String) throws {
        #expect(try project.run("check --against \(base)", status: 2).contains(message))
    }

    @Test func aShallowCloneWithNoMergeBaseIsAnError() throws {
        try project.write("a: Int")
        try project.commit()
        try project.git(
            "clone", "--quiet", "--depth=1", "--no-single-branch", project.folder.url.absoluteString, ".clone")
        let message = try project.run("check --against git:origin/main...", in: ".clone", status: 2)
        #expect(message.contains("no commit in common") && message.contains("fetch-depth: 0"))
    }

    @Test(arguments: ["check", "check Sources/Store --against git:main:Sources/Store", "migration verify"])
    func aMovedSchemaIsFollowed(line: String) throws {
        try project.git("mv", "Sources/Models", "Sources/Store")
        try list("Sources/Store")
        #expect(try !project.run(line).contains("note:"))
        try project.folder.write("Sources/Store/App.schema.yaml", GitProject.schema("a: Int"))
        #expect(try project.run(line, status: 1).contains(loss))
    }

    @Test func aSchemaThatIsMovedAndRenamedIsFollowed() throws {
        try project.remove("schemagen.yaml")
        try project.remove("Sources")
        try project.folder.write("Store/Shop.schema.yaml", GitProject.schema("a: Int", named: "Shop"))
        #expect(try project.run("check Store --against git:main", status: 1).contains(loss))
    }

    @Test func aSchemaThatIsCopiedToTheProjectsNewFolderIsFollowed() throws {
        try project.folder.write("Store/App.schema.yaml", GitProject.schema("a: Int"))
        try list("Store")
        #expect(try project.run("check", status: 1).contains(loss))
    }

    @Test func aSchemaThatLeavesALinkBehindIsFollowed() throws {
        try project.git("mv", "Sources/Models", "Shared")
        try project.link("Sources/Models", to: "../Shared")
        try project.write("a: Int")
        #expect(try project.run("check", status: 1).contains(loss))
    }

    @Test func aFileThatIsGoneFromASchemaCounts() throws {
        try project.folder.write("Sources/Models/More.schema.yaml", GitProject.schema("a: Int", entity: "Extra"))
        try project.commit()
        try project.remove("Sources/Models/More.schema.yaml")
        let findings = try project.run("check \(GitProject.schemaPath) --against git:HEAD", status: 1)
        #expect(findings.contains("entity-removed:Extra"))
    }

    @Test func aSchemaThatIsRemovedWithItsEntryFailsAndAnUnlistedOneDoesNot() throws {
        try project.folder.write("Sources/Log/Log.schema.yaml", GitProject.schema("a: Int", named: "Log"))
        try project.folder.write("Tests/Fixture.schema.yaml", GitProject.schema("z: Int"))
        try list("Sources/Models, Sources/Log")
        try project.commit()
        try list("Sources/Models")
        try project.remove("Tests")
        try project.run("check --against git:HEAD")
        try project.remove("Sources/Log")
        #expect(try project.run("check --against git:HEAD", status: 1).contains("the schema Log is removed"))
        try project.run("check \(GitProject.schemaPath) --against git:HEAD")
    }

    @Test(arguments: [false, true]) func aSchemaThatIsLostInAMoveFails(movesProjectFile: Bool) throws {
        let log: String = movesProjectFile ? "Sources/Log/Log.schema.yaml" : "Sources/Models/Log.schema.yaml"
        try project.folder.write(log, GitProject.schema("a: Int", named: "Log", entity: "Row"))
        try list("Sources")
        try project.commit()
        try project.folder.write("ios/keep", "")
        try project.git("rm", "--quiet", log)
        try project.git("mv", "Sources", "ios")
        if movesProjectFile {
            try project.git("mv", "schemagen.yaml", "ios")
        } else {
            try project.remove("schemagen.yaml")
        }
        let findings: String = try project.run("check Sources --against git:HEAD", in: "ios", status: 1)
        #expect(findings.contains("the schema Log is removed"))
        try project.run("check \(GitProject.schemaPath) --against git:HEAD", in: "ios")
    }

    @Test func twoPlacesThatASchemaMayHaveComeFromAreNotGuessedBetween() throws {
        try project.folder.write("Tests/Fixture.schema.yaml", GitProject.schema("a: Int"))
        try project.remove("schemagen.yaml")
        try project.commit()
        try project.git("mv", "Tests", "Store")
        try project.remove("Sources")
        #expect(try project.run("check Store --against git:HEAD", status: 2).contains("say which was moved"))
    }
}
