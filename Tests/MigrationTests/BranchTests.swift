import SchemaTestSupport
import Testing

/// Two branches that each add migrations.
struct BranchTests {
    /// The blank entities keep git from seeing the two branches' edits as one conflict.
    private func entities(person: String, note: String) -> String {
        "Person: { attributes: { \(person) } }\nA: {}\nB: {}\nNote: { attributes: { \(note) } }"
    }

    private func record(_ name: String, number: Int, deciding decisions: String, in project: GitProject) throws {
        project.run("migration add \(name) --schema @")
        try project.decide(decisions, in: "Migrations/App/000\(number)-\(name).migration.yaml")
        project.run("check @")
        try project.commit()
    }

    private func snapshot(_ name: String, of project: GitProject, in stores: TemporaryFolder) {
        project.run("sample @ -o \(stores.path(name)) --rows 0")
    }

    @Test func aMergeFailsCheckAndThePrintedFixWorksForStoresOfBothBranches() throws {
        let (project, stores) = try (GitProject(), TemporaryFolder())
        let (person, note) = ("name: String, age: String", "text: String, draft: Bool")
        func keepStore(_ name: String, _ rows: String) throws {
            snapshot(name, of: project, in: stores)
            try TestStore(at: stores.path(name)).connection.executeScript(rows)
        }
        let oldPerson = "INSERT INTO Person (_id, name, age) VALUES (1, 'Ada', '36');"
        let oldNote = "INSERT INTO Note (_id, text, draft) VALUES (2, 'Hello', 1);"
        try project.write(entities: entities(person: person, note: note))
        try project.commit()
        try keepStore("base", oldPerson + oldNote)

        try project.git("switch", "--quiet", "--create", "notes")
        try project.write(
            entities: entities(person: person, note: "body: { type: String, renamedFrom: text }, state: String"))
        try record(
            "states", number: 1,
            deciding: "set:\n  # Mine.\n  Note.state: iif(draft, 'draft', 'sent')\nallow: attribute-removed:Note.draft",
            in: project)
        try project.write(
            entities: entities(
                person: person, note: "body: { type: String, renamedFrom: text }, state: String, size: Int"))
        try record("sizes", number: 2, deciding: "set: { Note.size: length(body) }", in: project)
        try keepStore("notes", oldPerson + "INSERT INTO Note (_id, body, state, size) VALUES (2, 'Hello', 'draft', 5)")

        try project.git("switch", "--quiet", "main")
        try project.write(entities: entities(person: "initial: String, age: Int", note: note))
        try record(
            "people", number: 1,
            deciding:
                "set:\n  Person.initial: substr(name, 1, 1)\n  Person.age: age + 0\nallow: attribute-removed:Person.name",
            in: project)
        try keepStore("main", oldNote + "INSERT INTO Person (_id, initial, age) VALUES (1, 'A', 36)")

        try project.git("merge", "--quiet", "--no-edit", "notes")
        let findings = project.run("check @", status: 1)
        #expect(findings.contains("[migration-fork]") && findings.contains("1 error"))
        project.run("migration add other --schema @", status: 1)
        try project.runFix(in: findings)

        project.run("check @ --against git:notes:@ --against git:HEAD^1:@ --against git:HEAD^1~1:@")
        let proof = project.run("migration verify --schema @ --from git:notes:@ --from git:HEAD^1:@")
        #expect(!proof.contains("empty store"), "\(proof)")
        #expect(
            try project.folder.read("Migrations/App/0002-states.migration.yaml").contains("  # Mine.\n  Note.state:"))
        #expect(try project.folder.read("Migrations/App/0003-sizes.migration.yaml").contains("after: states"))
        for name in ["base", "notes", "main"] {
            project.run("migrate \(stores.path(name)) --schema @")
            let rows = try TestStore(at: stores.path(name)).rows(
                "SELECT initial, age, body, state, size FROM Person, Note")
            #expect(rows == ["A|36|Hello|draft|5"], "\(name)")
        }
    }

    @Test func aMigrationStillAppliesAfterTheOtherBranchRenamedWhatItSets() throws {
        let project = try GitProject()
        try project.write(entities: "Person: { attributes: { name: String } }")
        try project.commit()
        project.run("sample @ -o @/.store --rows 0")
        try TestStore(at: project.folder.path(".store")).connection.executeScript(
            "INSERT INTO Person VALUES (1, 'Ada')")
        try project.write(entities: "Person: { attributes: { name: String, size: Int } }")
        project.run("migration add sizes --schema @")
        try project.decide("set: { Person.size: length(name) }", in: "Migrations/App/0001-sizes.migration.yaml")
        try project.git("stash", "--quiet", "--include-untracked", "--", "Migrations")
        let renamed = "Human: { renamedFrom: Person, attributes: { title: { type: String, renamedFrom: name }"
        try project.write(entities: renamed + " } }")
        project.run("migration add humans --schema @")
        try project.git("stash", "pop", "--quiet")
        try project.write(entities: renamed + ", size: Int } }")

        try project.runFix(in: project.run("check @", status: 1))
        project.run("check @")
        project.run("migration verify --schema @")
        project.run("migrate @/.store --schema @")
        #expect(try TestStore(at: project.folder.path(".store")).rows("SELECT title, size FROM Human") == ["Ada|3"])
    }

    @Test(arguments: [
        (
            "name: String, nick: 'String?'", "set: { Person.name: trim(name) }",
            "full: { type: String, renamedFrom: name }, name: { type: 'String?', renamedFrom: nick }", "1|Ann|Annie"
        ),
        ("name: String", "allow: attribute-removed:Person.nick", "name: String, nick: 'String?'", "1| Ann |NULL"),
    ])
    func mendingAForkDoesNotAimAStepAtWhatTookItsNamesLater(step: String, decision: String, later: String, row: String)
        throws
    {
        let project = try GitProject()
        try project.write(entities: "Person: { attributes: { name: String, nick: 'String?' } }")
        try project.commit()
        project.run("sample @ -o @/.store --rows 0")
        let store = project.folder.path(".store")
        try TestStore(at: store).connection.executeScript("INSERT INTO Person VALUES (1, ' Ann ', 'Annie')")
        try project.git("switch", "--quiet", "--create", "theirs")
        try project.write(entities: "Person: { attributes: { \(step) } }")
        try record("theirs", number: 1, deciding: decision, in: project)
        try project.write(entities: "Person: { attributes: { \(later) } }")
        try project.commit()
        try project.git("switch", "--quiet", "main")
        project.run("migration add ours --schema @")
        try project.commit()
        try project.git("merge", "--quiet", "--no-edit", "theirs")
        project.run("migration add theirs --schema @")
        project.run("migrate @/.store --schema @")
        let columns = later.hasPrefix("full") ? "full, name" : "name, nick"
        #expect(try TestStore(at: store).rows("SELECT _id, \(columns) FROM Person") == [row])
    }

    @Test(arguments: ["ours", "theirs"]) func whatABranchRenamedAndThenDroppedStaysDropped(last: String) throws {
        let project = try GitProject()
        try project.write(entities: "Person: { attributes: { name: String, fax: String } }")
        try project.commit()
        try project.git("switch", "--quiet", "--create", "theirs")
        try project.write(entities: "Person: { attributes: { name: String, old: { type: String, renamedFrom: fax } } }")
        try project.commit()
        try project.write(entities: "Person: { attributes: { name: String } }")
        try record("theirs", number: 1, deciding: "allow: attribute-removed:Person.old", in: project)
        try project.git("switch", "--quiet", "main")
        try record("ours", number: 1, deciding: "set: { Person.name: trim(name) }", in: project)
        try project.git("merge", "--quiet", "--no-edit", "theirs")
        project.run("migration add \(last) --schema @")
        project.run("check @ --against git:theirs:@ --against git:HEAD^1:@")
        project.run("migration verify --schema @ --from git:theirs:@ --from git:HEAD^1:@")
    }
}
