import SchemaTestSupport
import Testing

/// A change that some rows could fail needs a decision, and `verify` tries the decision on such rows.
struct ConditionTests {
    struct Change: CustomTestStringConvertible, Sendable {
        let id: String
        let before: String
        let after: String
        let right: String
        /// SQL that names the right things and leaves some rows as they were.
        let wrong: String

        var testDescription: String { id }
    }

    private static func item(_ attributes: String, _ types: String = "") -> String {
        "\(types)\nentities: { Item: { attributes: { \(attributes) } } }"
    }

    private static func linked(_ box: String, _ items: String = "[Item]") -> String {
        "entities: { Item: { relationships: { box: \(box) } }, Box: { relationships: { items: \(items) } } }"
    }

    static let changes = [
        Change(
            id: "case-removed:Status.late", before: item("s: Status", "enums: { Status: [open, late, done] }"),
            after: item("s: Status", "enums: { Status: [open, done] }"),
            right: "repair: UPDATE Item SET s = 'open' WHERE s = 'late'",
            wrong: "repair: UPDATE Item SET s = 'open' WHERE s = 'done'"),
        Change(
            id: "made-required:Item.n", before: item("n: 'Int?'"), after: item("n: Int"),
            right: "set: { Item.n: 'coalesce(n, 0)' }", wrong: "set: { Item.n: n }"),
        Change(
            id: "bounds-changed:Item.n", before: item("n: Int"), after: item("n: { type: Int, min: 0, max: 9 }"),
            right: "set: { Item.n: 'max(0, min(n, 9))' }", wrong: "set: { Item.n: 'min(n, 9)' }"),
        Change(
            id: "bounds-changed:Item.t", before: item("t: String"), after: item("t: { type: String, maxLength: 900 }"),
            right: "set: { Item.t: 'substr(t, 1, 900)' }", wrong: "set: { Item.t: trim(t) }"),
        Change(
            id: "type-changed:Item.n", before: item("n: Int"), after: item("n: Int16"),
            right: "set: { Item.n: n % 1000 }", wrong: "set: { Item.n: 'min(n, 1000)' }"),
        Change(
            id: "unique-added:Item(t)", before: item("t: String"), after: item("t: { type: String, unique: true }"),
            right: "repair: DELETE FROM Item WHERE _id NOT IN (SELECT min(_id) FROM Item GROUP BY t)",
            wrong: "repair: DELETE FROM Item WHERE t = ''"),
        Change(
            id: "field-added:P.y", before: item("p: P", "structs: { P: { x: Int } }"),
            after: item("p: P", "structs: { P: { x: Int, y: Int } }"),
            right: "set: { Item.p: \"json_set(p, '$.y', 0)\" }", wrong: "set: { Item.p: p }"),
        Change(
            id: "made-required:Item.box", before: linked("'Box?'", "{ to: [Item], deleteRule: cascade }"),
            after: linked("Box", "{ to: [Item], deleteRule: cascade }"),
            right: "repair: DELETE FROM Item WHERE box IS NULL", wrong: "repair: DELETE FROM Item WHERE box = 0"),
        Change(
            id: "count-changed:Box.items", before: linked("'Box?'"),
            after: linked("'Box?'", "{ to: [Item], maxCount: 30 }"),
            right:
                "repair: UPDATE Item SET box = NULL WHERE box IN (SELECT box FROM Item GROUP BY 1 HAVING count(*) > 30)",
            wrong:
                "repair: UPDATE Item SET box = NULL WHERE box IN (SELECT box FROM Item GROUP BY 1 HAVING count(*) > 99)"
        ),
    ]

    @Test(arguments: changes)
    func needsADecisionThatWorks(_ change: Change) throws {
        let project = try GitProject()
        try project.folder.write("App.schema.yaml", "schema: App\n" + change.before)
        try project.commit()
        try project.folder.write("App.schema.yaml", "schema: App\n" + change.after)
        let findings = project.gate(status: 1)
        #expect(findings.contains("@/App.schema.yaml:") && findings.contains(change.id))
        try project.runFix(in: findings, naming: "m")
        #expect(project.run("check @", status: 1).contains("TODO"))

        try project.decide(change.wrong, in: project.file(of: "m"))
        #expect(project.verify(status: 1).contains("0001-m.migration.yaml:"))
        try project.decide(change.right, in: project.file(of: "m"))
        project.gate()
        #expect(project.verify().contains("ok, on rows made to break \(change.id)"))
    }

    @Test(arguments: ["maxCount: 30", "minCount: 1"], [0, 1])
    func aRepairThatHappensToDeleteAFailingRowProvesNothing(_ limit: String, _ parity: Int) throws {
        let project = try GitProject(entities: "Item: { relationships: { tags: [Tag] } }\nTag: {}")
        try project.write(entities: "Item: { relationships: { tags: { to: [Tag], \(limit) } } }\nTag: {}")
        try project.record(
            "m",
            """
            repair:
              - DELETE FROM "Item.tags" WHERE source % 2 = \(parity)
              - DELETE FROM Item WHERE _id % 2 = \(parity)
            """)
        #expect(project.verify(status: 1).contains("count-changed:Item.tags"))
    }

    @Test func aRepairOfTooManyLinksDoesNotHideTooFew() throws {
        func entities(_ limits: String) -> String {
            "Item: { relationships: { tags: { to: [Tag], \(limits) } } }\nTag: { relationships: { item: 'Item?' } }"
        }
        let project = try GitProject(entities: entities("minCount: 1"))
        try project.write(entities: entities("minCount: 2, maxCount: 30"))
        try project.record(
            "m",
            """
            repair: DELETE FROM Tag WHERE (SELECT count(*) FROM Tag t WHERE t.item = Tag.item AND t._id < Tag._id) >= 30
            """)
        #expect(project.verify(status: 1).contains("count-changed:Item.tags"))
    }

    @Test(arguments: [0, 1])
    func aRepairThatHappensToDeleteAFailingValueProvesNothing(_ parity: Int) throws {
        let project = try GitProject(entities: "Item: { attributes: { n: Int } }\nTag: {}")
        try project.write(entities: "Item: { attributes: { n: { type: Int, max: 9223372036854775806 } } }\nTag: {}")
        try project.record("m", "repair: DELETE FROM Item WHERE _id % 2 = \(parity)")
        #expect(project.verify(status: 1).contains("Item.n"))
    }

    @Test func aRepairThatDeletesTheOnlyMemberOfAList() throws {
        let project = try GitProject(
            entities:
                "Item: { relationships: { tags: { to: [Tag], minCount: 1 } } }\nTag: { attributes: { n: 'Int?' } }"
        )
        try project.record(
            "m",
            """
            repair:
              - DELETE FROM Tag WHERE _id = (SELECT min(_id) FROM Tag WHERE n ISNULL)
              - DELETE FROM "Item.tags" WHERE target NOT IN (SELECT _id FROM Tag)
            """)
        #expect(project.verify(status: 1).contains("Item.tags does not hold at least 1"))
    }

    @Test(arguments: [0, 1])
    func aRepairIsNotProvedByTheFewRowsThatAUniqueKeyHasRoomFor(_ parity: Int) throws {
        let base = "Item: { attributes: { flag: { type: Bool, unique: true } } }\nOther: { inherits: Item }\n"
        let project = try GitProject(entities: base + "Part: { inherits: Item, attributes: { n: 'Int?' } }")
        try project.write(entities: base + "Part: { inherits: Item, attributes: { n: Int } }")
        try project.record("m", "repair: DELETE FROM Item WHERE _id % 2 = \(parity)")
        #expect(project.verify(status: 1).contains("made-required:Part.n"))
    }

    @Test func aRepairThatDeletesFailingRowsOnlyBesideOthers() throws {
        let item = "Item: { attributes: { rank: 'Int?' } }\n"
        let project = try GitProject(entities: item + "Part: { inherits: Item, attributes: { n: 'Int?' } }")
        try project.write(entities: item + "Part: { inherits: Item, attributes: { n: Int } }")
        try project.record(
            "m",
            """
            repair:
              - DELETE FROM Item WHERE n ISNULL AND rank ISNULL
              - DELETE FROM Item WHERE n ISNULL AND EXISTS (SELECT 1 FROM Item WHERE n NOTNULL)
            """)
        #expect(project.verify(status: 1).contains("made-required:Part.n"))
    }

    @Test func anAssumedChangeIsGreenAndVerifySaysWhatItLeftOut() throws {
        let project = try GitProject(entities: "Item: { attributes: { n: 'Int?' } }")
        try project.makeStore("nil", "INSERT INTO Item (n) VALUES (NULL)")
        try project.write(entities: "Item: { attributes: { n: Int } }")
        project.run("migration add m --schema @")
        try project.accept(project.file(of: "m"))
        project.gate()
        let report = project.verify()
        #expect(report.contains("broke what is assumed, and were left out") && report.contains("assumed: "))
        #expect(!report.contains("ok, on 20 objects"))
        #expect(project.run("migrate @/.git/nil --schema @", status: 1).contains("made-required:Item.n"))
    }

    @Test func aDefaultReplacesNilWithNoMigration() throws {
        let project = try GitProject(
            "structs: { P: { x: 'Int?' } }", entities: "Item: { attributes: { n: 'Int?', p: [P] } }")
        try project.makeStore("a", #"INSERT INTO Item (n, p) VALUES (NULL, '[{}]'), (3, '[{"x":4}]')"#)
        try project.write(
            "structs: { P: { x: { type: Int, default: 8 } } }",
            entities: "Item: { attributes: { n: { type: Int, default: 7 }, p: [P] } }")
        project.gate()
        project.run("diff git:HEAD:@ @ --fail-on conditional")
        #expect(try project.migrate("a", reading: "SELECT n, json_extract(p, '$[0].x') FROM Item") == "7,8 3,4")
    }

    @Test func aDefaultThatFillsAUniqueKeyIsConditional() throws {
        let project = try GitProject(entities: "Item: { attributes: { a: Int, b: 'Int?' }, unique: [[a, b]] }")
        try project.write(entities: "Item: { attributes: { a: Int, b: { type: Int, default: 0 } }, unique: [[a, b]] }")
        #expect(project.gate(status: 1).contains("made-required:Item.b"))
    }

    @Test(arguments: [
        ("n: { type: Int, min: 0, max: 9 }", "n: { type: Int16, min: 0, max: 9 }"),
        ("n: Int16", "n: { type: Int32, max: 40000 }"),
        ("n: Int", "n: Int, code: { type: 'String?', unique: true }"),
        ("n: Int", "n: Int, code: { type: UUID, default: random, unique: true }"),
    ])
    func aChangeThatNoValidRowCanFailNeedsNothing(_ before: String, _ after: String) throws {
        let project = try GitProject(entities: "Item: { attributes: { \(before) } }")
        try project.write(entities: "Item: { attributes: { \(after) } }")
        project.gate()
    }

    @Test func aToOneThatMovesUpToTheParentNeedsNothing() throws {
        func write(in project: GitProject, holder: String) throws {
            let entities = ["Playable": "abstract: true", "Song": "inherits: Playable", "Show": "inherits: Playable"]
                .map {
                    "\($0): { \($1)\($0 == holder ? ", relationships: { file: { to: 'File?', inverse: info } }" : "") }\n"
                }
            try project.write(entities: entities.joined() + "File: { relationships: { info: '\(holder)?' } }")
        }
        let project = try GitProject()
        try write(in: project, holder: "Song")
        try project.commit()
        try write(in: project, holder: "Playable")
        project.gate()
    }

    @Test func aNewUniqueAttributeThatASetFillsIsConditional() throws {
        let project = try GitProject(entities: "Item: { attributes: { title: String } }")
        try project.write(entities: "Item: { attributes: { title: String, slug: { type: 'String?', unique: true } } }")
        try project.record("m", "set: { Item.slug: lower(title) }")
        project.run("diff git:HEAD:@ @ --fail-on conditional", status: 1)
        #expect(project.verify(status: 1).contains("unique-added:Item(slug)"))
        try project.decide("set: { Item.slug: \"_id || '-' || hex(title)\" }", in: project.file(of: "m"))
        project.gate()
    }

    @Test func aLaterMigrationDecidesAConstraintThatShippedUndecided() throws {
        let project = try GitProject(entities: "Item: { attributes: { t: String } }")
        try project.makeStore("a", "INSERT INTO Item (t) VALUES ('x'), ('x')")
        try project.write(entities: "Item: { attributes: { t: { type: String, unique: true } } }")
        try project.commit()
        project.gate(since: "git:HEAD~1:@", status: 1)
        try project.record("m", "repair: DELETE FROM Item WHERE _id NOT IN (SELECT min(_id) FROM Item GROUP BY t)")
        project.gate(since: "git:HEAD~1:@")
        #expect(try project.migrate("a", reading: "SELECT _id FROM Item") == "1")
    }

    @Test(arguments: [
        ("notes: { to: [Note], inverse: tags }", "relationships: { tags: [Tag] }", #""Note.tags""#, "target"),
        (
            "notes: { to: [Note], deleteRule: cascade }",
            "attributes: { day: Int }, relationships: { tag: Tag }, unique: [[tag, day]]",
            "Note", "tag"
        ),
    ])
    func duplicatesThatAreMergedMayShareTheirRelatives(
        _ side: String, _ note: String, _ table: String, _ column: String
    ) throws {
        func entities(_ name: String) -> String {
            "Tag: { attributes: { name: \(name) }, relationships: { \(side) } }\nNote: { \(note) }"
        }
        let project = try GitProject(entities: entities("String"))
        try project.write(entities: entities("{ type: String, unique: true }"))
        let kept = "(SELECT min(_id) FROM Tag GROUP BY name)"
        try project.record(
            "m",
            """
            repair:
              - UPDATE \(table) SET \(column) = (SELECT min(b._id) FROM Tag a JOIN Tag b USING (name) WHERE a._id = \(column))
              - DELETE FROM \(table) WHERE \(column) NOT IN \(kept)
              - DELETE FROM Tag WHERE _id NOT IN \(kept)
            """)
        for seed in 1...3 { project.run("migration verify --schema @ --seed \(seed)", status: 1) }
        try project.edit("m") { $0.replacing("- UPDATE", with: "- UPDATE OR IGNORE") }
        project.gate()
    }

    @Test func aTableThatTheSQLConsultsMayBeEmpty() throws {
        func entities(_ folder: String) -> String {
            "Folder: { attributes: { name: 'String?' } }\nNote: { relationships: { folder: { to: '\(folder)', deleteRule: nullify } } }"
        }
        let project = try GitProject(entities: entities("Folder?"))
        try project.write(entities: entities("Folder"))
        try project.record("m", "set: { Note.folder: 'coalesce(folder, (SELECT min(_id) FROM Folder))' }")
        #expect(project.verify(status: 1).contains("with no Folder objects, a store would be refused"))
        try project.edit("m") {
            $0 + "repair: INSERT INTO Folder (name) SELECT 'Inbox' WHERE NOT EXISTS (SELECT 1 FROM Folder)\n"
        }
        project.verify()
    }

    @Test func casesThatMergeAreTriedTogetherHoweverFewRowsTheKeyAllows() throws {
        let entities =
            "Item: { attributes: { s: { type: Status, unique: true } } }\nA: { inherits: Item }\nB: { inherits: Item }"
        let project = try GitProject("enums: { Status: [open, late, done] }", entities: entities)
        try project.write("enums: { Status: [{ open: { renamedFrom: done } }, late] }", entities: entities)
        try project.record("m", "set: { Item.s: s }")
        for seed in 1...3 { project.run("migration verify --schema @ --seed \(seed)", status: 1) }
        try project.decide("repair: DELETE FROM Item WHERE s = 'done'", in: project.file(of: "m"))
        project.gate()
    }

    @Test func anAssumptionAboutNothingIsAnError() throws {
        let project = try GitProject(entities: "Item: { attributes: { n: 'Int?' } }")
        try project.write(entities: "Item: { attributes: { n: Int } }")
        try project.record("m", "assume: [made-required:Item.m]")
        #expect(project.run("check @", status: 1).contains("did you mean 'made-required:Item.n'?"))
    }
}
