import SchemaTestSupport
import Testing

/// A migration file with no `format` does what release 1.0 did with it.
struct FirstFormatTests {
    @Test(arguments: [("", "-1 4"), ("format: 2\n", "7 4")])
    func itsSQLSeesTheNilsOfAStoreThatSkippedTheirDefault(_ format: String, _ values: String) throws {
        let project = try GitProject(entities: "Item: { attributes: { n: 'Int?' } }")
        try project.makeStore("a", "INSERT INTO Item (n) VALUES (NULL), (4)")
        try project.write(entities: "Item: { attributes: { n: { type: Int, default: 7 } } }")
        try project.commit()
        try project.record("m", "set: { Item.n: 'coalesce(n, -1)' }")
        try project.edit("m") { $0.replacing("format: 2\n", with: format) }
        #expect(try project.migrate("a", reading: "SELECT n FROM Item") == values)
    }

    @Test func anAssumptionThatIsAddedToAReleasedOneIsNoEdit() throws {
        let project = try GitProject(entities: "Item: { attributes: { n: 'Int?' } }")
        try project.write(entities: "Item: { attributes: { n: Int } }")
        try project.record("m", "")
        try project.edit("m") { $0.replacing("format: 2\n", with: "") }
        try project.commit()
        project.run("generate @ -o @/.out")
        project.gate()
        try project.addAdvisedLine(in: project.run("migration verify --schema @", status: 1), to: "m")
        project.gate()
        project.run("migration verify --schema @")
    }

    @Test func aLaterFormatIsRefused() throws {
        let project = try GitProject(entities: "Item: { attributes: { n: Int } }")
        try project.record("m", "")
        try project.edit("m") { $0.replacing("format: 2", with: "format: 3") }
        #expect(project.run("generate @ -o @/.out", status: 1).contains("update schemagen"))
    }
}
