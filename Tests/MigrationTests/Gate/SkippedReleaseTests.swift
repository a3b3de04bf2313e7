import Foundation
import SchemaTestSupport
import Testing

/// A store that skips a release must end as one that takes it.
struct SkippedReleaseTests {
    /// How the gate learns of the releases before the last.
    enum Memory: CaseIterable { case log, shallowClone, folder, records }

    /// Ships each schema but the last. `skipper` is a store of the first, and `taker` one that has taken each since.
    private func project(_ attributes: [String], rows: String, _ memory: Memory) throws -> (GitProject, old: String) {
        let project = try GitProject()
        for (number, text) in attributes.enumerated() {
            try project.write(entities: "Guest: { attributes: { \(text) } }")
            if number == attributes.count - 1 { break }
            if number == 0 { for name in ["skipper", "taker"] { try project.makeStore(name, rows) } }
            project.run("migrate @/.git/taker --schema @")
            if memory == .records { project.run("release r\(number) --schema @") }
            try project.commit()
            try project.folder.write(".git/last/App.schema.yaml", project.folder.read("App.schema.yaml"))
        }
        if memory == .shallowClone {
            try project.folder.write(".git/shallow", project.folder.read(".git/refs/heads/main"))
        }
        return (project, memory == .folder ? "@/.git/last" : "git:HEAD:@")
    }

    private func expectTheAdviceToBringBoth(in project: GitProject, since old: String, _ query: String, to rows: String)
        throws
    {
        try project.runFix(in: project.gate(since: old, status: 1), naming: "m")
        project.gate(since: old)
        #expect(try ["skipper", "taker"].map { try project.migrate($0, reading: query) } == [rows, rows])
    }

    @Test(arguments: Memory.allCases)
    func aFormerNameThatIsTidiedAwayAndUsedAgain(_ memory: Memory) throws {
        let (project, old) = try project(
            [
                "note: 'String?'", "privateNote: { type: 'String?', renamedFrom: note }",
                "privateNote: 'String?', note: 'String?'",
            ], rows: "INSERT INTO Guest (note) VALUES ('secret')", memory)
        let findings = project.gate(since: old, status: 1)
        #expect(findings.contains("@/App.schema.yaml:3:26: error: Guest.privateNote forgets its former name"))
        #expect(findings.contains("keep 'renamedFrom: [note]' here"))
        try expectTheAdviceToBringBoth(
            in: project, since: old, "SELECT privateNote, note FROM Guest", to: "'secret',NULL")
    }

    @Test(arguments: Memory.allCases)
    func theDefaultThatAnAddedAttributeWasFilledWith(_ memory: Memory) throws {
        let (project, old) = try project(
            [
                "a: Int", "a: Int, shares: { type: Bool, default: false }",
                "a: Int, shares: { type: Bool, default: true }",
            ],
            rows: "INSERT INTO Guest (a) VALUES (1)", memory)
        #expect(project.gate(since: old, status: 1).contains("get true in Guest.shares, where the others got false"))
        try expectTheAdviceToBringBoth(in: project, since: old, "SELECT shares FROM Guest", to: "0")
    }

    @Test(arguments: Memory.allCases)
    func theDefaultThatReplacedNil(_ memory: Memory) throws {
        let (project, old) = try project(
            ["n: 'Int?'", "n: { type: Int, default: 1 }", "n: { type: Int, default: 2 }"],
            rows: "INSERT INTO Guest (n) VALUES (NULL)", memory)
        try expectTheAdviceToBringBoth(in: project, since: old, "SELECT n FROM Guest", to: "1")
    }

    @Test(arguments: [Memory.log, .records])
    func theDefaultOfAnAttributeThatEveryStoreHasMayChange(_ memory: Memory) throws {
        let (project, old) = try project(
            [
                "n: { type: Int, default: 1 }", "n: { type: Int, default: 1 }, a: 'Int?'",
                "n: { type: Int, default: 2 }, a: 'Int?'",
            ],
            rows: "", memory)
        project.gate(since: old)
    }

    @Test(arguments: [Memory.shallowClone, .folder])
    func whatAMigrationHasRecordedMayBeTidiedEvenWithNoLog(_ memory: Memory) throws {
        let (project, old) = try project(
            [
                "a: Int", "b: { type: Int, renamedFrom: a }, n: { type: Int, default: 1 }",
                "b: Int, n: { type: Int, default: 1 }",
            ],
            rows: "INSERT INTO Guest (a) VALUES (5)", memory)
        try expectTheAdviceToBringBoth(in: project, since: old, "SELECT b, n FROM Guest", to: "5,1")
        try project.commit()
        try project.write(entities: "Guest: { attributes: { b: Int, n: { type: Int, default: 2 } } }")
        project.gate()
    }

    @Test(arguments: [
        "INSERT INTO Guest (t) VALUES ('a') ON CONFLICT (t) DO NOTHING",
        "INSERT OR IGNORE INTO main.Guest (t) VALUES ('a')",
        "UPDATE OR IGNORE \"Guest\" SET t = 'a'",
    ])
    func sqlMayCountOnAUniqueConstraintOfASkippedRelease(_ repair: String) throws {
        let project = try GitProject(entities: "Guest: { attributes: { t: String } }")
        try project.makeStore("skipper", "INSERT INTO Guest (t) VALUES ('a'), ('b'), ('b')")
        try project.write(entities: "Guest: { attributes: { t: { type: String, unique: true } } }")
        try project.record(
            "unique", "repair: DELETE FROM Guest WHERE _id NOT IN (SELECT min(_id) FROM Guest GROUP BY t)")
        try project.commit()
        try project.record("seed", "repair: \(repair)")
        project.gate()
        project.run("migration verify --schema @")
        try project.commit()
        try project.write(entities: "Guest: { attributes: { t: String } }")
        project.gate()
        #expect(try project.migrate("skipper", reading: "SELECT t FROM Guest ORDER BY _id") == "'a' 'b'")
    }

    @Test(arguments: [Memory.log, .records])
    func aDroppedNameIsCalledThatAfterAMigrationToo(_ memory: Memory) throws {
        let project = try GitProject(entities: "Guest: { attributes: { a: 'Int?' } }")
        try project.record("first", "")
        try project.write(entities: "Guest: { attributes: { b: { type: 'Int?', renamedFrom: a } } }")
        if memory == .records {
            project.run("release 1 --schema @ --from git:HEAD:@")
            project.run("release 2 --schema @")
        }
        try project.commit()
        try project.write(entities: "Guest: { attributes: { b: 'Int?' } }")
        try project.commit()
        let findings = project.run(
            memory == .log ? "check @ --against git:HEAD~1:@" : "generate @ -o @/.out", status: 1)
        #expect(findings.contains("Guest.b forgets its former name") && !findings.contains("destructive-change"))
        try project.runFix(in: findings, naming: "m")
        project.gate(since: "git:HEAD~1:@")
    }

    @Test(arguments: [Memory.log, .records])
    func aReleaseMayHaveChangedMoreSinceItsMigration(_ memory: Memory) throws {
        let project = try GitProject(entities: "Guest: { attributes: { a: Int } }")
        if memory == .records { project.run("release 1 --schema @") }
        try project.record("m", "")
        try project.write(entities: "Guest: { attributes: { a: Int, n: { type: Int, default: 1 } } }")
        if memory == .records { project.run("release 2 --schema @") }
        try project.commit()
        try project.write(entities: "Guest: { attributes: { a: Int, n: { type: Int, default: 2 } } }")
        #expect(project.gate(status: 1).contains("get 2 in Guest.n, where the others got 1"))
    }

    @Test func aStoreFromBeforeAFieldIsNotPastItsConversion() throws {
        let entities = "Guest: { attributes: { p: P } }"
        let project = try GitProject("structs: { P: { x: Int } }", entities: entities)
        try project.makeStore("skipper", #"INSERT INTO Guest (p) VALUES ('{"x":1}')"#)
        try project.write("structs: { P: { x: Int, y: 'Int?' } }", entities: entities)
        try project.commit()
        try project.write("structs: { P: { x: Int, y: String } }", entities: entities)
        try project.record("m", "set: { Guest.p: \"json_set(p, '$.y', 'none')\" }\nallow: [type-changed:P.y]")
        project.gate()
        #expect(try project.migrate("skipper", reading: "SELECT json_extract(p, '$.y') FROM Guest") == "'none'")
    }

    @Test func aSchemaThatWasMovedKeepsItsPast() throws {
        let (project, _) = try project(
            ["a: Int", "a: Int, n: { type: Int, default: 1 }", "a: Int, n: { type: Int, default: 1 }"], rows: "", .log)
        let text = try project.folder.read("App.schema.yaml")
        try project.git("rm", "--quiet", "App.schema.yaml")
        try project.folder.write("Models/App.schema.yaml", text)
        try project.commit()
        try project.folder.write("Models/App.schema.yaml", text.replacing("default: 1", with: "default: 2"))
        #expect(project.run("check @/Models --against git:HEAD:@/Models", status: 1).contains("[history-forgotten]"))
    }

    @Test(arguments: ["Outer", "Inner"])
    func theDefaultThatAnAddedFieldWasFilledWith(_ owner: String) throws {
        let entities = "Guest: { attributes: { outer: 'Outer?' } }"
        func types(_ field: String) -> String {
            "structs: { Outer: { inner: 'Inner?' }, Inner: { n: Int } }"
                .replacing("\(owner): { ", with: "\(owner): { \(field)")
        }
        let project = try GitProject(types(""), entities: entities)
        try project.write(types("rank: { type: Int, default: 1 }, "), entities: entities)
        try project.commit()
        try project.write(types("rank: { type: Int, default: 2 }, "), entities: entities)
        #expect(project.gate(status: 1).contains("get 2 in \(owner).rank, where the others got 1"))
    }

    @Test func aNilThatWasReplacedBetweenTwoMigrationsAndIsAllowedAgain() throws {
        func entities(_ type: String) -> String { "Guest: { attributes: { n: Int16, rank: { type: \(type) } } }" }
        let project = try GitProject(entities: entities("'Int?'"))
        project.run("release 1 --schema @")
        for name in ["skipper", "taker"] { try project.makeStore(name, "INSERT INTO Guest (n) VALUES (8)") }
        for name in ["first", "second"] {
            try project.record(name, "set: { Guest.n: n / 2 }")
            try project.write(entities: entities("Int, default: 2"))
            project.run("release \(name) --schema @")
            project.run("migrate @/.git/taker --schema @")
            try project.commit()
        }
        try project.write(entities: entities("'Int?', default: 2"))
        try project.addAdvisedLine(in: project.gate(status: 1), to: "second")
        project.gate()
        #expect(
            try ["skipper", "taker"].map { try project.migrate($0, reading: "SELECT rank FROM Guest") } == ["2", "2"])
    }

    @Test func aNilInAValueThatAStoreHadBeforeTheMigrationWhichAddsIt() throws {
        func entities(_ rank: String) -> String { "Guest: { attributes: { n: Int16, \(rank) } }" }
        let project = try GitProject(entities: entities(""))
        try project.write(entities: entities("rank: 'Int?'"))
        for name in ["skipper", "taker"] { try project.makeStore(name, "INSERT INTO Guest (n) VALUES (8)") }
        try project.commit()
        try project.write(entities: entities("rank: { type: Int, default: 2 }"))
        project.run("migration add m --schema @ --from git:HEAD~1:@")
        project.gate()
        project.run("migrate @/.git/taker --schema @")
        try project.commit()
        try project.write(entities: entities("rank: { type: 'Int?', default: 2 }"))
        try project.runFix(in: project.gate(status: 1), naming: "again")
        try project.addAdvisedLine(in: project.gate(status: 1), to: "again")
        project.gate()
        let ranks = try ["skipper", "taker"].map { try project.migrate($0, reading: "SELECT rank FROM Guest") }
        #expect(ranks == ["2", "2"])
    }

    @Test func aStoreThatOnlyLooksPastAConversionIsComparedWithTheOthers() throws {
        let project = try GitProject(entities: "Guest: { attributes: { note: String } }")
        try project.git("checkout", "--quiet", "-b", "other")
        try project.write(entities: "Guest: { attributes: { code: { type: String, renamedFrom: note } } }")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.write(entities: "Guest: { attributes: { note: String, code: 'Int?' } }")
        try project.commit()
        try project.write(entities: "Guest: { attributes: { code: { type: String, renamedFrom: note } } }")
        try project.record("m", "set: { Guest.code: \"'new'\" }\nallow: [attribute-removed:Guest.note]")
        #expect(project.gate(since: "git:other:@", status: 1).contains("end with another Guest.code"))
    }

    /// Two branches each ship a migration and are merged. `other` has a store, and lacks the one that comes first.
    private func merged(_ types: String = "", base: String, main: (String, String), other: (String, String)) throws
        -> GitProject
    {
        let project = try GitProject(types, entities: base)
        try project.git("branch", "other")
        for (branch, (entities, decisions)) in [("other", other), ("main", main)] {
            try project.git("checkout", "--quiet", branch)
            try project.write(types, entities: entities)
            try project.record(branch, decisions)
            project.run("release \(branch) --schema @")
            try project.makeStore(branch, "INSERT INTO Guest (n) VALUES (8)")
            try project.commit()
        }
        try project.git("merge", "--quiet", "--no-edit", "other")
        try project.runFix(in: project.run("check @", status: 1))
        return project
    }

    @Test(arguments: [false, true])
    func aMigrationThatABranchHasHadRemembersItsRenames(isFollowed: Bool) throws {
        func entities(_ memo: String) -> String { "Guest: { attributes: { n: Int16, \(memo) } }" }
        let base = entities("note: { type: String, default: kept }")
        let project = try merged(
            base: base, main: (base, "set: { Guest.n: n / 2 }"),
            other: (entities("memo: { type: String, default: kept, renamedFrom: note }"), ""))
        try project.write(entities: entities("memo: { type: String, default: new }"))
        try project.commit()
        if isFollowed { try project.record("last", "") }
        #expect(try project.migrate("other", reading: "SELECT n, memo FROM Guest") == "4,'kept'")
    }

    @Test func theFormerNameOfACaseDoesNotMatterOnceNothingHoldsItsEnum() throws {
        let (base, bare) = ("Guest: { attributes: { n: Int16, mood: 'Mood?' } }", "Guest: { attributes: { n: Int16 } }")
        let project = try merged(
            "enums: { Mood: [calm, cross] }", base: base, main: (bare, "allow: [attribute-removed:Guest.mood]"),
            other: (base, "set: { Guest.n: n / 2 }"))
        try project.write("enums: { Mood: [{ calm: { renamedFrom: cross } }] }", entities: bare)
        project.run("release merged --schema @")
        try project.commit()
        try project.write("enums: { Mood: [calm] }", entities: bare)
        project.gate()
        #expect(try project.migrate("other", reading: "SELECT n FROM Guest") == "8")
    }

    @Test func aMergeThatKeepsWhatOneBranchRemovedIsReported() throws {
        let project = try GitProject(entities: "Guest: { attributes: { n: Int16, note: 'String?' } }")
        try project.git("checkout", "--quiet", "-b", "other")
        try project.write(entities: "Guest: { attributes: { n: Int16 } }")
        try project.record("remove", "allow: [attribute-removed:Guest.note]")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.write(entities: "Guest: { attributes: { n: Int16, memo: { type: 'String?', renamedFrom: note } } }")
        try project.record("halve", "set: { Guest.n: n / 2 }")
        try project.commit()
        try project.git("merge", "--quiet", "--no-edit", "--strategy-option=ours", "other")
        try project.runFix(in: project.run("check @", status: 1))
        #expect(project.gate(since: "git:other:@", status: 1).contains("Guest.memo"))
    }

    @Test func twoBranchesWhoseOrderMattersAreReportedUntilThatIsAccepted() throws {
        let project = try GitProject(entities: "Guest: { attributes: { n: Int16 } }")
        try project.git("checkout", "--quiet", "-b", "other")
        try project.record("halve", "set: { Guest.n: n / 2 }")
        try project.commit()
        try project.git("checkout", "--quiet", "main")
        try project.record("cap", "set: { Guest.n: 'min(n, 10)' }")
        try project.commit()
        try project.git("merge", "--quiet", "--no-edit", "other")
        try project.runFix(in: project.run("check @", status: 1))
        project.gate(since: "git:HEAD~1:@")
        let findings = project.gate(since: "git:other:@", status: 1)
        #expect(findings.contains("[migration-order]"))
        let line = try #require(findings.firstMatch(of: /amends: .*/)).0
        try project.edit("halve") { $0 + line + "\n" }
        project.gate(since: "git:other:@")
    }
}
