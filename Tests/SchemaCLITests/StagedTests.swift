import Foundation
import SchemaTestSupport
import Testing

struct StagedTests {
    private let project: GitProject
    private let loss: String = "attribute-removed:Item.b"

    init() throws { project = try GitProject(settings: "against: git:HEAD") }

    /// Stages a schema that has lost an attribute, and puts the attribute back in the working tree.
    private func stageLoss(at path: String = GitProject.schemaPath, in place: String = ".") throws {
        try project.folder.write(place + "/" + path, GitProject.schema("a: Int"))
        try project.git("-C", place, "add", path)
        try project.folder.write(place + "/" + path, GitProject.schema("a: Int, b: Int"))
    }

    @Test(arguments: [
        ("", ""), ("Sources", " Models"), ("Sources/Models", " ."), ("Sources/Models", " App.schema.yaml"),
    ])
    func findingsAreThoseThatTheSameFilesWouldGiveOnTheDisk(place: String, operand: String) throws {
        try project.write("a: Int")
        let expected = try project.run("check" + operand, in: place, status: 1)
        try stageLoss()
        try project.run("check" + operand, in: place)
        #expect(try project.run("check --staged" + operand, in: place, status: 1) == expected)
    }

    @Test func whatIsNotStagedDoesNotCount() throws {
        try project.folder.write("Sources/Models/Intended.schema.yaml", "[")
        try project.git("add", "--intent-to-add", "Sources")
        try project.folder.write("Sources/Models/Untracked.schema.yaml", "[")
        try project.folder.write("schemagen.yaml", "[")
        try project.remove(GitProject.schemaPath)
        #expect(try project.run("check --staged") == "App: no problems found\n")
    }

    @Test func aMigrationCountsOnceItIsStaged() throws {
        try project.write("a: Int")
        try project.git("add", "--all")
        try project.run("migration add drop")
        try project.decide("allow: [\(loss)]", in: "Sources/Models/Migrations/App/0001-drop.migration.yaml")
        try project.run("check")
        #expect(try project.run("check --staged", status: 1).contains(loss))
        try project.git("add", "--all")
        try project.run("check --staged")
    }

    @Test func theStagedReleasesAndProjectFileCount() throws {
        try project.run("release 1")
        try project.folder.write("schemagen.yaml", "rules: { weak-id: error }\n")
        try project.write("a: Int, id: 'Int?'")
        try project.git("add", "--all")
        try project.remove("Sources")
        try project.remove("schemagen.yaml")
        let findings = try project.run("check --staged", status: 1)
        #expect(findings.contains("since release 1") && findings.contains(/error: .*\[weak-id\]/))
    }

    @Test func theIndexThatGitNamesIsRead() throws {
        try stageLoss()
        try FileManager.default.copyItem(
            atPath: project.folder.path(".git/index"), toPath: project.folder.path(".git/other"))
        try project.git("reset", "--quiet")
        try project.run("check --staged")
        try project.folder.write(".git/other.lock", "")
        let findings = try project.run(
            "check --staged", in: "Sources", environment: ["GIT_INDEX_FILE": ".git/other"], status: 1)
        #expect(findings.contains(loss))
    }

    @Test(arguments: [".", ".linked"]) func aHookStopsTheCommit(place: String) throws {
        try project.git("worktree", "add", "--quiet", "-b", "linked", ".linked")
        let tool = Products.folder.appending(path: "schemagen").path
        let hook = try project.folder.write(
            ".git/hooks/pre-commit", "#!/bin/sh\nexec '\(tool)' check --staged >.log 2>&1\n")
        try FileManager.default.setAttributes([.posixPermissions: 0o755], ofItemAtPath: hook)
        try project.folder.write("\(place)/\(GitProject.schemaPath)", GitProject.schema("a: Int"))
        try project.git("-C", place, "commit", "--quiet", "--allow-empty", "--message=Nothing")
        for selection in ["--all", GitProject.schemaPath] {
            #expect(throws: GitProject.Failure.self) {
                try project.git("-C", place, "commit", "--message=Loss", selection)
            }
            #expect(try project.folder.read(place + "/.log").hasPrefix(GitProject.schemaPath + ":3:3: error: "))
        }
    }

    @Test(arguments: [false, true]) func aLinkLeadsToTheStagedFile(isAbsolute: Bool) throws {
        try project.git("mv", GitProject.schemaPath, "shared.txt")
        try project.link(GitProject.schemaPath, to: isAbsolute ? project.folder.path("shared.txt") : "../../shared.txt")
        try project.commit()
        try stageLoss(at: "shared.txt")
        let findings = try project.run("check --staged", status: 1)
        #expect(findings.hasPrefix(GitProject.schemaPath) && findings.contains(loss))
    }

    @Test func aSubmoduleIsReadAtItsStagedCommit() throws {
        let shared = try GitProject(settings: "")
        try project.remove("Sources/Models")
        try project.commit()
        try project.git(
            "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", shared.folder.url.path, "Sources/Models")
        try project.commit()
        try stageLoss(in: "Sources/Models")
        try project.git("-C", "Sources/Models", "commit", "--quiet", "--message=Loss")
        try project.run("check --staged")
        try project.git("add", "Sources/Models")
        #expect(try project.run("check --staged", status: 1).contains(loss))
    }

    @Test(arguments: ["git:HEAD", "git:origin/main..."]) func aFirstCommitHasNoBase(base: String) throws {
        let fresh = try GitProject()
        try fresh.folder.write("schemagen.yaml", "against: \(base)\n")
        try fresh.write("a: Int")
        #expect(try fresh.run("check --staged", status: 2).contains("nothing at schemagen.yaml is staged"))
        try fresh.git("add", "--all")
        #expect(try fresh.run("check --staged").hasSuffix("App: no problems found\n"))
    }

    @Test func aProjectInAFolderOfTheRepositoryCanBeNamed() throws {
        try project.folder.write("ios/keep", "")
        try project.git("mv", "Sources", "schemagen.yaml", "ios")
        try project.commit()
        try stageLoss(at: "ios/" + GitProject.schemaPath)
        #expect(try project.run("check --staged --project ios/schemagen.yaml", status: 1).hasPrefix("ios/Sources/"))
    }

    @Test func whatCannotBeCheckedIsNamed() throws {
        let outside = try TemporaryFolder()
        let path = try outside.write("A.schema.yaml", GitProject.schema("a: Int"))
        #expect(try project.run("check --staged \(path)", status: 2).contains("outside this git repository"))
        #expect(try project.run("check --staged a/b", status: 2).contains("cannot read a/b: no such file"))
        try project.write("a: Int")
        try project.git("stash", "--quiet")
        try project.write("b: Int")
        try project.commit()
        #expect(throws: GitProject.Failure.self) { try project.git("stash", "pop", "--quiet") }
        #expect(try project.run("check --staged", status: 2).contains("\(GitProject.schemaPath) has a merge conflict"))
    }
}
