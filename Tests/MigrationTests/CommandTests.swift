import Foundation
import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import SchemaWriting
import Testing

struct CommandTests {
    private let project: GitProject
    private let file = "Migrations/App/0001-drop.migration.yaml"

    /// HEAD and `old.store` have a title and a year. The working tree has lost the year.
    init() throws {
        project = try GitProject()
        try project.write(entities: "Book:\n  attributes:\n    title: String\n    year: Int")
        try project.commit()
        project.run("sample @ -o @/old.store --rows 3")
        try project.write(
            entities: "Book:\n  attributes:\n    title: String\n    note|*: { type: 'String?', swiftName: note }")
    }

    @Test func diffReadsFilesFoldersStoresAndRevisionsAndPrintsEachFormat() throws {
        #expect(
            project.run("diff git:HEAD:@/App.schema.yaml @") == """
                @/App.schema.yaml:6:7: safe: Book.note|* is added as String? [attribute-added:Book.note|*]
                git:HEAD:@/App.schema.yaml:6:7: destructive, breaks source: Book.year is removed, with its values [attribute-removed:Book.year]
                2 changes: 1 safe, 0 conditional, 1 destructive; 1 source-breaking.

                """)
        #expect(project.run("diff @/old.store git:HEAD:@ --fail-on conditional") == "No changes.\n")
        let json = try JSON(
            parsing: project.run("diff @/old.store @/App.schema.yaml --format json --fail-on source", status: 1))
        #expect(json["changes"]?.elements?.map { $0["risk"]?.string } == ["safe", "destructive"])
        #expect(json["changes"]?.elements?.first?["line"] == .integer(6))
        #expect(
            project.run("diff @/old.store @ --format markdown").contains(
                "| safe | no | Book.note\\|\\* is added as String? |"))
        #expect(
            project.run("diff @/old.store @ --format sql").contains("\nALTER TABLE \"Book\" DROP COLUMN \"year\";\n"))
    }

    @Test func aDestructiveChangeFailsUntilItsAuthorDecides() throws {
        let findings = project.run("check @ --against git:HEAD:@", status: 1)
        #expect(findings.contains("App.schema.yaml:3:3: error: no migration allows attribute-removed:Book.year"))
        #expect(project.run("migrate @/old.store --schema @", status: 1).contains("--allow-destructive"))
        #expect(project.run("migration verify --schema @ --from @/old.store", status: 1).contains("FAILED"))
        try project.commit()
        try project.runFix(in: findings.replacing("HEAD", with: "HEAD~1"), naming: "drop")
        #expect(project.run("check @", status: 1).contains("[migration-undecided]"))
        project.run("generate @ -o @/out", status: 1)
        try project.accept(file)
        project.run("check @ --against git:HEAD~1:@ --against @/old.store")
        #expect(project.run("diff @/old.store @").contains("decided by the migration 'drop'"))
        #expect(project.run("migration verify --schema @") == "before drop: ok, on 20 objects\n")

        let before = try Data(contentsOf: project.folder.url.appending(path: "old.store"))
        #expect(project.run("migrate @/old.store --schema @ --dry-run").contains("can be migrated"))
        #expect(try Data(contentsOf: project.folder.url.appending(path: "old.store")) == before)
        #expect(project.run("migrate @/old.store --schema @").contains("was migrated"))
        #expect(project.run("migrate @/old.store --schema @").contains("is up to date"))

        try FileManager.default.removeItem(atPath: project.folder.path(file))
        #expect(project.run("check @ --against @/old.store", status: 1).contains("[history-rewritten]"))
    }

    @Test func oneStoreCanBeMigratedDestructivelyWithNoFile() throws {
        project.run("migrate @/old.store --schema @ --allow-destructive")
        #expect(project.run("diff @/old.store @") == "No changes.\n")
    }

    @Test func aRemovalThatWasCommittedWithNoMigrationCanStillBeRecorded() throws {
        project.run("migration add drop --schema @")
        try project.accept(file)
        try project.write(entities: "Book: { attributes: { title: String } }")
        try project.commit()
        try project.runFix(in: project.run("check @", status: 1), naming: "more")
        #expect(
            try project.folder.read("Migrations/App/0002-more.migration.yaml").contains(
                "TODO attribute-removed:Book.note|*"))
    }

    @Test func aSecondMigrationBeforeACommitStartsWhereTheFirstEnds() throws {
        project.run("migration add drop --schema @")
        try project.accept(file)
        #expect(project.run("migration add data --schema @").contains("0002-data.migration.yaml, with 0 changes"))
        project.run("check @ --against git:HEAD:@")
    }

    @Test func recordingAgainKeepsTheDecisionsThatStillApply() throws {
        project.run("migration add drop --schema @")
        let repair = "repair:\n  # Why.\n  - |\n    DELETE FROM Book -- all\n\n      WHERE title = ': #'\n"
        try project.decide(repair + "allow: [attribute-removed:Book.year]", in: file)
        try project.write(entities: "Book: { attributes: { title: String, issued: { type: Int, renamedFrom: year } } }")
        project.run("migration add drop --schema @")
        let text = try project.folder.read(file)
        #expect(text.contains(repair.dropFirst(7)) && !text.contains("attribute-removed"))
        project.run("check @ --against git:HEAD:@")
    }

    @Test(arguments: [
        ("allow:", "alow:", "[unknown-key]"),
        ("- attribute-removed:Book.year", "- attribute-removed:Book.yeer", "did you mean"),
        ("- attribute-removed:Book.year", "", "[migration-undecided]"),
        ("after: null", "after: gone", "[migration-missing]"),
        ("after: null", "after: drop", "circle"), ("\"entities\":[", "\"entities\":", "[migration-invalid]"),
        ("\nset:", "\nset: { Book.titel: year }", "did you mean 'Book.title'"),
        ("\nset:", "\nset: { Book.title: yeer }", "no such column: yeer"),
        ("\nrepair:", "\nrepair: [DELETE FROM Boook]", "no such table: Boook"),
    ])
    func aFaultInAMigrationFileIsFoundAtItsLine(old: String, new: String, message: String) throws {
        project.run("migration add drop --schema @")
        try project.accept(file)
        try project.folder.write(file, project.folder.read(file).replacing(old, with: new))
        let findings = project.run("check @", status: 1)
        #expect(
            findings.hasPrefix("@/\(file):") && findings.contains(message) && findings.contains("1 error"),
            "\(findings)")
    }

    @Test func aFileAsAnotherEditorSavesItMeansTheSame() throws {
        project.run("migration add drop --schema @")
        try project.decide(
            "repair: |\n  DELETE FROM Book\n  WHERE year < 0\nallow: attribute-removed:Book.year", in: file)
        let clean = try Compiler.compile(paths: [project.folder.url.path]).histories
        try project.folder.write(file, "\u{FEFF}---\r\n" + project.folder.read(file).replacing("\n", with: "\r\n"))
        #expect(try Compiler.compile(paths: [project.folder.url.path]).histories == clean && clean.count == 1)
    }

    @Test func anySchemaAndItsOddNamesSurviveBeingRecorded() throws {
        var lossCount = 0
        for seed in 0..<12 {
            let (old, new) = (
                RandomSchema(seed: seed, name: "App").schema, RandomSchema(seed: seed + 50, name: "App").schema
            )
            let folder = try TemporaryFolder()
            let path = try folder.write("App.schema.yaml", new.yaml())
            project.run("migration add step --schema \(path) --from \(try folder.write("old.yaml", old.yaml()))")
            let log = DiagnosticLog()
            let map = try #require(Compiler.compile([SourceFile(contentsOf: path)]).sourceMaps["App"])
            let read = try #require(MigrationFolder(of: "App", in: map, log: log).files.first, "\(log.diagnostics)")
            #expect(
                [read.from, read.to].map { $0.json(.recorded).text } == [old, new].map { $0.json(.recorded).text })
            // A loss is left open under `allow`, unless it is a new type, which a `set` decides.
            let settable = Set(read.values.map(\.key))
            let losses = SchemaDiff(from: old, to: new).changes.filter { change in
                let isRetyped = [.typeChanged, .destinationChanged].contains(change.kind)
                return change.risk == .destructive && !(isRetyped && settable.contains(change.subject.description))
            }
            #expect(read.allowed.map(\.text) == losses.map { "TODO " + $0.id }, "seed \(seed)")
            lossCount += losses.count
        }
        #expect(lossCount > 0)
    }

    @Test(arguments: [
        ("diff git: @", "git:REF:PATH"), ("diff git:nope:@ @", "git revision nope"),
        ("diff git:HEAD:@/gone @", "has no schema at"),
        ("diff git:--help:@ @", "git revision --help"), ("migrate @/gone --schema @", "cannot open"),
        ("migrate @/App.schema.yaml --schema @", "not a database"),
        ("migration add a/b --schema @", "cannot name a migration"),
        ("sample @ -o @/App.schema.yaml/store", "cannot open"), ("sample @ -o @/x --rows 99999999999", "at most"),
    ])
    func badInputIsNamed(line: String, message: String) {
        #expect(project.run(line, status: 2).contains(message))
    }

    @Test func sampleReplacesNothingAndLeavesNothingWhenItFails() throws {
        #expect(project.run("sample @ -o @/old.store", status: 1).contains("already exists"))
        try project.write(entities: "Flag: { attributes: { isSet: { type: Bool, unique: true } } }")
        #expect(project.run("sample @ -o @/new.store", status: 1).contains("Flag(isSet) is unique"))
        #expect(!FileManager.default.fileExists(atPath: project.folder.path("new.store")))
    }

    @Test func aStoreThatMayBeNewerIsSaidToBe() throws {
        try project.write(entities: "Form: { attributes: { name: String, extra: 'Bool?' } }")
        project.run("sample @ -o @/new.store")
        try project.write(entities: "Form: { attributes: { name: String } }")
        #expect(project.run("migrate @/new.store --schema @", status: 1).contains("written by a newer release"))
        try project.folder.write("App.schema.yaml", project.folder.read("App.schema.yaml") + "version: 2\n")
        #expect(!project.run("migrate @/new.store --schema @", status: 1).contains("newer"))
    }

    @Test func aRevisionIsReadThroughALinkAndAfterItsFolderIsGone() throws {
        try project.folder.write("Old/keep", "")
        try FileManager.default.createSymbolicLink(
            atPath: project.folder.path("Old/App.schema.yaml"), withDestinationPath: "../App.schema.yaml")
        try project.commit()
        #expect(project.run("diff git:HEAD:@/Old @/App.schema.yaml") == "No changes.\n")
        try FileManager.default.removeItem(atPath: project.folder.path("Old"))
        #expect(project.run("diff git:HEAD:@/Old @/App.schema.yaml") == "No changes.\n")
    }
}
