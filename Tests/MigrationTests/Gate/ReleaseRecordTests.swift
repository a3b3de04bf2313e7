import Foundation
import SchemaTestSupport
import Testing

/// `release`, `migration retire` and `status`, for one person with neither CI nor commits.
struct ReleaseRecordTests {
    private let project: GitProject

    init() throws {
        project = try GitProject()
        try project.write(entities: "Note: { attributes: { text: String, level: 'Int16?' } }")
        #expect(project.run("release 1.0 --schema @").hasPrefix("Wrote @/Migrations/App/1.0.release.yaml."))
        try project.makeStore("first", "INSERT INTO Note (text) VALUES ('a')")
    }

    private func shipTwoMore() throws {
        try project.write(entities: "Note: { attributes: { text: String } }")
        try project.record("no-level", "allow: [attribute-removed:Note.level]")
        project.run("release 2.0 --schema @")
        try project.makeStore("second", "INSERT INTO Note (text) VALUES ('b')")
        try project.record("shout", "set: { Note.text: upper(text) }")
        project.run("release 3.0 --schema @")
    }

    @Test func everyCommandHoldsTheSchemaAgainstARelease() throws {
        try project.write(entities: "Note: { attributes: { text: String } }")
        for line in ["check @", "generate @ -o @/.out", "migration verify --schema @", "release 2.0 --schema @"] {
            #expect(project.run(line, status: 1).contains("attribute-removed:Note.level, a change since release 1.0"))
        }
        try project.runFix(in: project.run("check @", status: 1), naming: "m")
        try project.accept(project.file(of: "m"))
        for line in ["check @", "generate @ -o @/.out", "release 2.0 --schema @"] { project.run(line) }
        #expect(project.run("migration verify --schema @").contains("release 1.0: ok, on 20 objects"))
    }

    @Test func aReleaseIsNotRecordedWhileVerifyFails() throws {
        try project.write(entities: "Note: { attributes: { text: String, level: Int16 } }")
        try project.record("m", "set: { Note.level: level }")
        #expect(project.run("release 2.0 --schema @", status: 1).contains("was not recorded"))
        #expect(!FileManager.default.fileExists(atPath: project.folder.path("Migrations/App/2.0.release.yaml")))
    }

    @Test func aRecordIsNeverReplaced() throws {
        let record = try project.folder.read("Migrations/App/1.0.release.yaml")
        #expect(project.run("release 1.0 --schema @").contains("is up to date"))
        try project.write(entities: "Note: { attributes: { text: String, level: 'Int32?' } }")
        #expect(project.run("release 1.0 --schema @", status: 1).contains("recorded already"))
        #expect(try project.folder.read("Migrations/App/1.0.release.yaml") == record)
        #expect(project.run("release ../2 --schema @", status: 2).contains("cannot name a release"))
    }

    @Test func aReleasedMigrationIsFixed() throws {
        try shipTwoMore()
        #expect(project.run("migration add shout --schema @", status: 1).contains("release 3.0 has the migration"))
        try project.edit("shout") { $0.replacing("upper", with: "lower") }
        try project.addAdvisedLine(in: project.run("generate @ -o @/.out", status: 1), to: "shout")
        project.run("check @")
        try FileManager.default.removeItem(atPath: project.folder.path(project.file(of: "shout")))
        #expect(project.run("check @", status: 1).contains("[history-rewritten]"))
    }

    @Test func anEarlierReleaseIsRecordedFromItsStore() throws {
        let other = try GitProject(entities: "Note: { attributes: { body: String, level: 'Int16?' } }")
        try other.makeStore("beta")
        project.run("release beta --schema @ --from \(other.folder.path(".git/beta"))")
        #expect(project.run("check @", status: 1).contains("since release beta"))
        try project.write(
            entities: "Note: { attributes: { text: { type: String, renamedFrom: body }, level: 'Int16?' } }")
        project.run("release 1.1 --schema @")
    }

    @Test func appsDoNotEmbedRecords() throws {
        project.run("generate @ -o @/.out")
        try FileManager.default.removeItem(atPath: project.folder.path("Migrations"))
        project.run("generate @ -o @/.out --check")
    }

    @Test func aDamagedRecordIsAnErrorAtItsLine() throws {
        let file = "Migrations/App/1.0.release.yaml"
        try project.folder.write(file, project.folder.read(file).replacing("Int16", with: "Int17"))
        let findings = project.run("check @", status: 1)
        #expect(findings.contains("1.0.release.yaml:") && findings.contains("[release-invalid]"))
    }

    @Test func retiringRefusesOnlyTheStoresThatLackTheMigrations() throws {
        try shipTwoMore()
        try project.commit()
        let before = try Data(contentsOf: project.folder.url.appending(path: ".git/first"))
        #expect(project.run("migration retire --through no-level --schema @").contains("those of the release 1.0."))
        #expect(throws: (any Error).self) { try project.folder.read("Migrations/App/0001-no-level.migration.yaml") }
        project.gate()
        project.run("migration verify --schema @")
        project.run("diff git:HEAD:@ @ --fail-on destructive", status: 1)
        #expect(try project.migrate("second", reading: "SELECT text FROM Note") == "'B'")
        for flag in ["", " --allow-destructive"] {
            #expect(project.run("migrate @/.git/first --schema @" + flag, status: 1).contains("too old"))
        }
        #expect(try Data(contentsOf: project.folder.url.appending(path: ".git/first")) == before)
        #expect(project.run("migration add no-level --schema @", status: 1).contains("retired"))

        project.run("migration retire --through shout --schema @")
        try project.record("trim", "set: { Note.text: trim(text) || '!' }")
        project.run("release 4.0 --schema @")
        #expect(try project.file(of: "trim") == "Migrations/App/0003-trim.migration.yaml")
        #expect(try project.migrate("second", reading: "SELECT text FROM Note") == "'B!'")
        try project.makeStore("new")
        #expect(project.run("status @/.git/new").contains("Migrations: no-level, shout, trim\n"))
    }

    @Test func whatTheLatestReleaseLacksCannotBeRetired() throws {
        try project.record("m", "")
        #expect(project.run("migration retire --through m --schema @", status: 1).contains("release 1.0 is the latest"))
        #expect(project.run("migration retire --through n --schema @", status: 2).contains("unknown migration"))
    }

    @Test func aRetirementThatWasInterruptedIsWhole() throws {
        try shipTwoMore()
        let file = try project.file(of: "no-level")
        let text = try project.folder.read(file)
        project.run("migration retire --through shout --schema @")
        try project.folder.write(file, text)
        project.run("check @")
        project.run("migration retire --through shout --schema @")
        #expect(throws: (any Error).self) { try project.folder.read(file) }
    }

    @Test func statusSaysWhatAStoreIsAndWhatOpeningItWouldDo() throws {
        try shipTwoMore()
        let before = try Data(contentsOf: project.folder.url.appending(path: ".git/second"))
        #expect(
            project.run("status @/.git/second --schema @").replacing(/fingerprint \w+/, with: "…") == """
                Schema: App, …
                Release: 2.0
                Migrations: no-level
                Rows:
                    Note: 1
                Opening it would migrate it, if its rows allow. 'schemagen migrate --dry-run' tells whether they do.
                Migration shout:
                    set Note.text: upper(text)

                """)
        #expect(try Data(contentsOf: project.folder.url.appending(path: ".git/second")) == before)
        project.run("migrate @/.git/second --schema @")
        #expect(project.run("status @/.git/second --schema @").contains("Opening it changes nothing."))
        project.run("migration retire --through no-level --schema @")
        #expect(project.run("status @/.git/first --schema @", status: 1).contains("would be refused"))
        #expect(project.run("status @/App.schema.yaml", status: 2).contains("App.schema.yaml"))
    }
}
