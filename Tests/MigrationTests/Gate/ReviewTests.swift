import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

/// What a reviewer is shown besides the changes to tables.
struct ReviewTests {
    @Test(arguments: [
        ("DELETE FROM Item", true), ("WITH old AS (SELECT 1) delete from main.\"Item\" WHERE n IN old", true),
        ("UPDATE OR REPLACE Item SET n = 1", true), ("REPLACE INTO Item (_id, n) VALUES (1, 1)", true),
        ("UPDATE Item SET n = length(replace('delete', 'e', ''))", false),
        ("[CREATE TEMP TABLE seen (n), DELETE FROM seen]", false),
    ])
    func aMigrationThatDeletesRowsIsDestructive(_ sql: String, _ deletes: Bool) throws {
        let project = try GitProject(entities: "Item: { attributes: { n: Int } }")
        try project.record("m", "repair: \(sql)")
        let report = project.run("diff git:HEAD:@ @ --fail-on destructive", status: deletes ? 1 : 0)
        #expect(report.contains("[migration-added:m]\n    repair: "))
    }

    @Test func everyFormOfDiffShowsTheSQLAndTheRowsAreCounted() throws {
        let project = try GitProject(entities: "Item: { attributes: { n: Int } }\nTag: { attributes: { n: Int } }")
        try project.makeStore("a", "INSERT INTO Item (n) VALUES (1), (2); INSERT INTO Tag (n) VALUES (1)")
        try project.record("m", "repair: |\n  DELETE FROM Item\n  -- ```\n  WHERE n NOTNULL")
        let change = try JSON(parsing: project.run("diff git:HEAD:@ @ --format json"))["changes"]?.elements?.first
        #expect(change?["sql"]?.elements?.first == .string("repair: DELETE FROM Item"))
        #expect(
            project.run("diff git:HEAD:@ @ --format markdown").contains("\n    repair: DELETE FROM Item\n        --"))
        #expect(project.verify().contains("    Item: 20 rows before, 0 after\n"))
        for flag in [" --dry-run", ""] {
            let report = project.run("migrate @/.git/a --schema @" + flag)
            #expect(report.contains("Rows:\n    Item: 2 rows before, 0 after\n") && !report.contains("Tag"))
        }
    }

    @Test func aWiderCascadeIsSpeltOut() throws {
        func shop(_ rule: String) -> String {
            """
            Customer: { relationships: { orders: { to: [Order], deleteRule: \(rule) } } }
            Order: { relationships: { customer: Customer, payments: { to: [Payment], deleteRule: cascade } } }
            Payment: { relationships: { order: Order } }
            """
        }
        let project = try GitProject(entities: shop("deny"))
        try project.write(entities: shop("cascade"))
        let report = project.run("diff git:HEAD:@ @ --fail-on source --fail-on cascade", status: 1)
        #expect(report.contains("deleting a Customer now also deletes Order and Payment"))
        project.run("diff @ git:HEAD:@ --fail-on cascade")
        project.gate()
    }

    @Test func reorderingPropertiesChangesAnInitializer() throws {
        let project = try GitProject(
            "structs: { P: { x: Int, y: Int } }", entities: "A: { attributes: { a: Int, b: P } }")
        try project.write("structs: { P: { y: Int, x: Int } }", entities: "A: { attributes: { b: P, a: Int } }")
        let report = project.run("diff git:HEAD:@ @ --fail-on source", status: 1)
        #expect(report.contains("[initializer-changed:A]") && report.contains("[initializer-changed:P]"))
        project.gate()
    }

    @Test(arguments: [false, true])
    func gitIsFollowedThroughALinkOrASubmodule(_ isSubmodule: Bool) throws {
        let shared = try GitProject(entities: "Item: { attributes: { a: Int, b: Int } }")
        let project = try GitProject()
        try project.folder.write("Models/Own.schema.yaml", "schema: Own\nentities: { Own: { attributes: { a: Int } } }")
        if isSubmodule {
            try project.git(
                "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", shared.folder.url.path,
                "Models/Shared")
        } else {
            try project.folder.write("Elsewhere/App.schema.yaml", shared.folder.read("App.schema.yaml"))
            try FileManager.default.createSymbolicLink(
                atPath: project.folder.path("Models/Shared"), withDestinationPath: "../Elsewhere")
        }
        try project.commit()
        project.run("check @/Models --against git:HEAD:@/Models")
        let file = "Models/Shared/App.schema.yaml"
        try project.folder.write(file, project.folder.read(file).replacing(", b: Int", with: ""))
        for path in ["Models", "Models/Shared", file] {
            #expect(project.run("check @/\(path) --against git:HEAD:@/\(path)", status: 1).contains("removed:Item.b"))
        }
    }
}
