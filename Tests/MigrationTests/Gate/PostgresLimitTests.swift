import SchemaIR
import SchemaStore
import SchemaTestSupport
import Testing

struct PostgresLimitTests {
    private static let listed = "stores: [sqlite, postgres]"

    private func names(_ count: Int, _ prefix: String = "a") -> [String] { (0..<count).map { prefix + String($0) } }

    private func attributes(_ count: Int, _ type: String, _ prefix: String = "a") -> String {
        names(count, prefix).map { "\($0): \(type)" }.joined(separator: ", ")
    }

    private func problems(_ entities: String, types: String = "") throws -> [String] {
        StoreLayout(try schema(entities, types: types)).postgresLimitProblems()
    }

    @Test func aDateAndAFoldedTextTakeTwoColumns() throws {
        let full = attributes(798, "Date") + ", name: { type: String, ignoring: case }, n: Int"
        #expect(try problems("T: { attributes: { \(full) } }") == [])
        #expect(
            try problems("T: { attributes: { \(full) }, relationships: { t: T? } }")
                == ["the table of 'T' needs 1601 columns on PostgreSQL, and the limit is 1600"])
    }

    @Test(
        arguments: [
            ("unique", "Int", 32, nil), ("unique", "Int", 33, 33), ("indexes", "Int", 31, nil),
            ("indexes", "Int", 32, 33),
            ("unique", "Date", 16, nil), ("unique", "Date", 17, 34), ("indexes", "Date", 16, 33),
            ("unique", "{ type: String, ignoring: case }", 32, nil),
            ("unique", "{ type: String, ignoring: case }", 33, 33),
        ] as [(String, String, Int, Int?)])
    func anIndexHoldsThirtyTwoColumns(key: String, type: String, keys: Int, columns: Int?) throws {
        let list = names(keys).joined(separator: ", ")
        let found = try problems(
            "T: { attributes: { \(attributes(keys, type)) } }\nU: { inherits: T, \(key): [[\(list)]] }")
        #expect(found.count == (columns == nil ? 0 : 1))
        #expect(found.allSatisfy { $0.contains("U(\(list)) needs \(columns ?? 0) columns") })
    }

    @Test func onlyAStoredDefaultMustBeFreeOfNUL() throws {
        let nul = #"{ type: String, default: "\0" }"#
        let found = try problems(
            #"T: { attributes: { a: \#(nul), b: { type: [String: Int], default: { "\0": 1 } }, c: Used?, "#
                + #"d: { type: String, default: "\0", transient: true }, e: { type: Data, default: AAAA } } }"#,
            types: "structs: { Used: { f: \(nul) }, Unused: { f: \(nul) } }")
        #expect(found.map { $0.split(separator: "'")[1] } == ["T.a", "T.b", "Used.f"])
    }

    @Test(arguments: [("-211841827201", 1), ("-211841827200", 0), ("9223339708799", 0), ("9223339708800", 1)])
    func aDateDefaultMustBeInRange(seconds: String, count: Int) {
        let date = Attribute(Naming("at"), type: .scalar(.date), defaultValue: .constant(.number(seconds)))
        let layout = StoreLayout(Schema(name: "S", entities: [Entity(Naming("T"), attributes: [date])]))
        #expect(layout.postgresLimitProblems().count == count)
    }

    @Test func checkAndTheBuildFailOnlyIfPostgresIsListed() throws {
        let entities =
            #"T: { attributes: { \#(attributes(800, "Date")) } }\#nU: { attributes: { s: { type: String, default: "\0" } } }"#
        let project = try GitProject(entities: entities)
        project.run("check @ --strict")
        try project.write(Self.listed, entities: entities)
        for command in ["check @", "generate @ -o @/.git/out"] {
            let findings = project.run(command, status: 1)
            #expect(findings.contains(/App.schema.yaml:4:3: error: the table of 'T' .*\[postgres-limit\]/))
            #expect(findings.contains(/App.schema.yaml:5:22: error: the default of 'U.s' .*\[postgres-default\]/))
        }
    }

    @Test func aWideRowIsAWarningThatCanBeSilenced() throws {
        let wide = "attributes: { \(attributes(500, "String")) }"
        let project = try GitProject(Self.listed, entities: "T: { \(wide) }")
        #expect(project.run("check @").contains(/4:3: warning: a row of 'T' .*\[postgres-row-width\]/))
        project.run("check @ --strict --rule postgres-row-width=off")
        try project.write(Self.listed, entities: "T: { silence: postgres-row-width, \(wide) }")
        project.run("check @ --strict")
        try project.write(Self.listed + "\nsilence: postgres-row-width", entities: "T: { \(wide) }")
        project.run("check @ --strict")
    }

    @Test func aSiblingsColumnsTakeNoRoom() throws {
        let children = ["a", "b"].map {
            "\($0.uppercased()): { inherits: T, attributes: { \(attributes(250, "String", $0)) } }"
        }
        try GitProject(Self.listed, entities: "T: {}\n" + children.joined(separator: "\n")).run("check @ --strict")
    }

    @Test func listingPostgresChangesNoStore() throws {
        let project = try GitProject(entities: "T: {}")
        try project.makeStore("store")
        try project.write(Self.listed, entities: "T: {}")
        #expect(project.run("status @/.git/store --schema @").contains("It is up to date."))
        #expect(project.run("diff git:HEAD:@ @").contains("from sqlite to sqlite and postgres [stores-changed:App]"))
    }
}
