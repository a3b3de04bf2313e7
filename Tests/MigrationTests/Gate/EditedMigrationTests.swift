import Foundation
import SchemaTestSupport
import Testing

/// A store that has had a migration never takes it again, so what a released one does is fixed.
struct EditedMigrationTests {
    private let project: GitProject

    init() throws {
        project = try GitProject(entities: "Ride: { attributes: { n: Int16, t: String } }")
        try project.record("scale", "repair: UPDATE Ride SET t = 'Xy'\nset: { Ride.n: n / 10 }")
        try project.commit()
    }

    @Test(arguments: [("n / 10", "n / 100"), ("'Xy'", "'xy'"), ("set: { Ride.n: n / 10 }", ""), ("format: 2", "")])
    func anEditFailsUntilItIsAmended(_ before: String, _ after: String) throws {
        try project.edit("scale") { $0.replacing(before, with: after) }
        let findings = project.gate(status: 1)
        #expect(findings.contains("0001-scale.migration.yaml:") && findings.contains("[migration-edited]"))
        #expect(project.run("diff git:HEAD:@ @").contains("[migration-edited:scale]"))
        try project.addAdvisedLine(in: findings, to: "scale")
        project.gate()
        try project.commit()
        try project.edit("scale") { $0.replacing("SET t =", with: "SET t = t ||") }
        #expect(project.gate(status: 1).contains("SET t = t ||"))
    }

    @Test(arguments: [
        ("repair:", "# Why.\nrepair:"), ("n / 10", "n/10"), ("UPDATE Ride SET", "update Ride /* all */  set"),
        ("\n", "\r\n"), ("\nfrom:", "\ntests: [{ given: [], query: SELECT 1, expect: [[1]] }]\nfrom:"),
    ])
    func whatChangesNoStoreIsNoEdit(_ before: String, _ after: String) throws {
        try project.edit("scale") { $0.replacing(before, with: after) }
        project.gate()
        #expect(project.run("diff git:HEAD:@ @") == "No changes.\n")
    }

    @Test func aFolderOfOldKnowsItsOwnMigrations() throws {
        let file = try project.file(of: "scale")
        for name in ["App.schema.yaml", file] {
            try project.folder.write(".git/old/" + name, project.folder.read(name))
        }
        try project.edit("scale") { $0.replacing("/ 10", with: "/ 5") }
        #expect(project.gate(since: "@/.git/old", status: 1).contains("[migration-edited]"))
        try FileManager.default.removeItem(atPath: project.folder.path(file))
        #expect(project.gate(since: "@/.git/old", status: 1).contains("[history-rewritten]"))
    }

    @Test(arguments: ["scale", "SCALE"])
    func aReleasedNameIsNotRecordedAgain(_ name: String) throws {
        try project.record("later", "")
        let before = try ["scale", "later"].map { try project.folder.read(project.file(of: $0)) }
        try project.write(entities: "Ride: { attributes: { n: Int16 } }")
        #expect(project.run("migration add \(name) --schema @", status: 1).contains("choose another name"))
        #expect(try ["scale", "later"].map { try project.folder.read(project.file(of: $0)) } == before)
    }

    @Test func mendingAForkIsNoEditForEitherBranch() throws {
        try project.git("checkout", "--quiet", "-b", "other")
        try project.record("trim", "set: { Ride.t: trim(t) }")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.write(entities: "Ride: { attributes: { n: Int32, t: String } }")
        try project.record("double", "set: { Ride.n: n * 2 }")
        try project.commit()
        try project.git("merge", "--quiet", "--no-edit", "other")
        try project.runFix(in: project.run("check @", status: 1))
        for old in ["other", "HEAD~1"] { project.gate(since: "git:\(old):@") }
    }
}
