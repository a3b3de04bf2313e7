import SchemaStore
import SchemaTestSupport
import Testing

/// A pull request's changes are committed when the gate sees them, and its base is another branch.
struct PullRequestTests {
    private static let first = """
        schema: App
        enums: { Status: [open, late, done] }
        entities:
          Task: { attributes: { title: String, status: Status, size: 'Int16?', note: 'String?' } }
          List: { attributes: { name: String, rank: 'Int16?' }, relationships: { tasks: { to: [Task], ordered: true } } }
        """
    private let project: GitProject

    init() throws {
        project = try GitProject()
        try project.folder.write("App.schema.yaml", Self.first)
        try project.commit()
        try project.makeStore("a", "INSERT INTO Task (title, status, note) VALUES ('t', 'open', 'mine')")
        try project.git("checkout", "--quiet", "-b", "feature")
    }

    private func edit(_ changes: (String, String)...) throws {
        let text = try project.folder.read("App.schema.yaml")
        try project.folder.write("App.schema.yaml", changes.reduce(text) { $0.replacing($1.0, with: $1.1) })
    }

    @Test(arguments: [
        (", note: 'String?'", "", "size: 'Int16?'", "size: 'Int16?', note: 'String?'"),
        ("note:", "memo:", "memo: 'String?'", "memo: { type: 'String?', renamedFrom: note }"),
        ("Task", "Todo", "Todo: { ", "Todo: { renamedFrom: Task, "),
        ("ordered: true", "ordered: false", "false", "true"),
    ])
    func aLossThatTheSchemaHasTakenBackIsReported(_ first: String, _ loss: String, _ second: String, _ back: String)
        throws
    {
        try edit((first, loss))
        project.run("migration add m --schema @")
        try project.accept(project.file(of: "m"))
        try edit((second, back))
        try project.commit()
        project.run("diff git:main:@ @ --fail-on destructive", status: 1)
        let findings = project.gate(since: "git:main:@", status: 1)
        #expect(findings.contains("[migration-stale]"))
        try project.runFix(in: findings)
        project.gate(since: "git:main:@")
        project.run("diff git:main:@ @ --fail-on destructive")
        let query = "SELECT \(loss == "memo:" ? "memo" : "note") FROM \(loss == "Todo" ? "Todo" : "Task")"
        #expect(try project.migrate("a", reading: query) == "'mine'")
    }

    @Test func itMayBeMeantToStartEmpty() throws {
        try edit((", note: 'String?'", ""))
        try project.record("m", "allow: [attribute-removed:Task.note]")
        try project.folder.write("App.schema.yaml", Self.first)
        #expect(project.gate(status: 1).contains("list restored-empty:Task.note under 'allow'"))
        try project.edit("m") { $0.replacing("Task.note]", with: "Task.note, restored-empty:Task.note]") }
        project.gate()
        #expect(try project.migrate("a", reading: "SELECT note FROM Task") == "NULL")
    }

    @Test(arguments: ["", " --against git:main:@"])
    func aCommittedMigrationWithATodoIsRecordedAgain(_ against: String) throws {
        try project.record("earlier", "set: { Task.title: trim(title) }")
        try edit(("note:", "memo:"))
        project.run("migration add m --schema @")
        try edit(("memo: 'String?'", "memo: { type: 'String?', renamedFrom: note }"))
        try project.commit()
        try project.runFix(in: project.run("check @" + against, status: 1))
        project.gate(since: "git:main:@")
        #expect(try project.migrate("a", reading: "SELECT memo FROM Task") == "'mine'")
    }

    @Test(arguments: [["alpha", "omega"], ["omega", "alpha"]])
    func aForkIsMendedByMovingWhatTheBaseLacks(_ names: [String]) throws {
        try project.record(names[0], "set: { Task.size: 'coalesce(size, 30)' }")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.record(names[1], "set: { Task.size: size / 2 }")
        try merge()
        project.gate(since: "git:main:@")
        #expect(try project.migrate("a", reading: "SELECT size FROM Task") == "30")
    }

    @Test(arguments: [
        ("title: String", "title: { type: String, unique: true }"), ("late, ", ""), ("size: 'Int16?'", "size: Int16"),
        ("size: 'Int16?'", "size: 'Int8?'"), ("note: 'String?'", "note: { type: 'String?', maxLength: 9 }"),
    ])
    func mendingAForkKeepsEachBranchsConstraints(_ before: String, _ after: String) throws {
        try edit((before, after))
        project.run("migration add mine --schema @")
        try project.accept(project.file(of: "mine"))
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        let theirs = (
            "name: String, rank: 'Int16?'", "name: { type: String, unique: true }, rank: { type: Int16, min: 0 }"
        )
        try edit(theirs)
        project.run("migration add theirs --schema @")
        try project.accept(project.file(of: "theirs"))
        try merge(into: Self.first.replacing(before, with: after).replacing(theirs.0, with: theirs.1))
        for old in ["main", "feature~1", "main~1"] { project.gate(since: "git:\(old):@") }
    }

    @Test func aMigrationThatMainHasOvertakenIsRecordedAgain() throws {
        try edit(("List: {", "Chore: { inherits: Task, attributes: { x: 'Int?' } }\n  List: {"))
        try project.commit()
        try project.record("m", "set: { Task.title: upper(title) }")
        try edit((", attributes: { x: 'Int?' }", ""), ("title: String", "title: String, x: 'Int?'"))
        try project.git("commit", "--quiet", "--message=Move x up", "App.schema.yaml")
        try project.runFix(in: project.gate(status: 1))
        project.gate()
    }

    @Test func aNumberThatMainHasWidenedIsNotNarrowedForTheSQL() throws {
        try project.record("m", "set: { Task.size: size / 2 }")
        try edit(("size: 'Int16?'", "size: 'Int?'"))
        try project.git("commit", "--quiet", "--message=Widen size", "App.schema.yaml")
        try project.folder.write(".git/main/App.schema.yaml", project.folder.read("App.schema.yaml"))
        project.run("migrate @/.git/a --schema @/.git/main")
        try Connection(path: project.folder.path(".git/a"), mode: .readWrite).executeScript(
            "UPDATE Task SET size = 6000000000")
        project.gate()
        #expect(try project.migrate("a", reading: "SELECT size FROM Task") == "3000000000")
    }

    @Test func aSchemaOfSeveralFilesIsNamedAmongOthersAndNeverRecordedInPart() throws {
        try project.folder.write("Other.schema.yaml", "schema: Other\nentities: { Q: { attributes: { a: Int } } }")
        try project.folder.write("More.schema.yaml", "schema: App\nentities: { R: { attributes: { a: Int, b: Int } } }")
        try project.commit()
        for command in ["release 1", "migration add m"] {
            #expect(
                project.run(command + " --schema @/App.schema.yaml", status: 2).contains("More.schema.yaml holds more"))
            #expect(project.run(command + " --schema @:Ap", status: 2).contains("no schema called 'Ap'"))
        }
        project.run("release 1 --schema @:App")
        try project.folder.write("More.schema.yaml", "schema: App\nentities: { R: { attributes: { a: Int } } }")
        try project.runFix(in: project.run("check @", status: 1), naming: "m")
        try project.accept(project.file(of: "m"))
        project.run("migration verify --schema @:App --since git:HEAD:@")
        project.run("migration add other --schema @:App")
    }

    /// Commits main, merges it into the feature, and follows the advice about the fork.
    private func merge(into schema: String = first) throws {
        try project.commit()
        try project.git("checkout", "--quiet", "feature")
        try project.git("merge", "--quiet", "--no-edit", "--strategy-option=ours", "main")
        try project.folder.write("App.schema.yaml", schema)
        try project.runFix(in: project.gate(since: "git:main:@", status: 1))
    }
}
