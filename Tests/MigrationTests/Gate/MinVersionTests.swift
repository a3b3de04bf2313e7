import SchemaIR
import SchemaTestSupport
import Testing

/// `minVersion` is a promise to earlier releases, which the gate holds it to.
struct MinVersionTests {
    private let project: GitProject

    init() throws { project = try GitProject("version: 1", entities: "Note: { attributes: { text: String } }") }

    private func write(_ settings: String, adding attribute: String) throws {
        try project.write(settings, entities: "Note: { attributes: { text: String, \(attribute) } }")
    }

    @Test func aBrokenPromiseFailsAtItsChange() throws {
        try write("version: 2\nminVersion: 1", adding: "weight: { type: Double, default: 0.5 }")
        project.gate()
        try write("version: 2\nminVersion: 1", adding: "weight: { type: Double, default: 0.1 }")
        let findings = project.gate(status: 1)
        #expect(
            findings.contains("App.schema.yaml:5:39: error: 'minVersion: 1' admits")
                && findings.contains("[unshared-change]"))
        #expect(
            findings.contains("no exact SQL literal") && findings.contains("make it optional; or write 'minVersion: 2'")
        )
        try write("version: 2\nminVersion: 2", adding: "weight: { type: Double, default: 0.1 }")
        project.gate()
    }

    @Test func aReleaseOfTheSameVersionIsPromisedToo() throws {
        try write("version: 1\nminVersion: 1", adding: "at: { type: Date, default: now }")
        #expect(project.gate(status: 1).contains("write 'version: 2' and 'minVersion: 2'"))
    }

    @Test func aNewMigrationCannotBeSharedButAKnownOneCan() throws {
        try project.write("version: 2\nminVersion: 1", entities: "Note: { attributes: { text: String } }")
        try project.record("trim", "set: { Note.text: trim(text) }")
        #expect(project.gate(status: 1).contains("the migration 'trim', which it does not know"))
        #expect(project.run("diff git:HEAD:@ @").contains("safe, cannot be shared: the migration 'trim' is added"))
        try project.write("version: 2\nminVersion: 2", entities: "Note: { attributes: { text: String } }")
        try project.commit()
        try project.makeStore("second")
        try write("version: 3\nminVersion: 2", adding: "stars: Int?")
        project.gate()
        #expect(try project.migrate("second", reading: "SELECT count(stars) FROM Note") == "0")
    }

    @Test func loweringItIsHeldAgainstEveryRecordedRelease() throws {
        project.run("release 1.0 --schema @")
        try write("version: 2\nminVersion: 2", adding: "at: { type: Date, default: now }")
        project.run("release 2.0 --schema @")
        try write("version: 3\nminVersion: 1", adding: "at: { type: Date, default: now }")
        #expect(project.run("check @", status: 1).contains("admits release 1.0"))
        #expect(project.run("generate @ -o @/.git/out", status: 1).contains("[unshared-change]"))
    }

    @Test func diffSaysWhichChangesCanBeShared() throws {
        try write("version: 2\nminVersion: 2", adding: "stars: Int?, at: { type: Date, default: now }")
        let text = project.run("diff git:HEAD:@ @")
        #expect(text.contains("safe, can be shared: Note.stars is added"))
        #expect(
            text.contains(
                "safe, cannot be shared: Note.at is added as Date [attribute-added:Note.at]\n    it is required"))
        let changes = try JSON(parsing: project.run("diff git:HEAD:@ @ --format json"))["changes"]?.elements ?? []
        #expect(
            changes.map { "\($0["id"]?.string ?? "") \($0["canBeShared"]?.text ?? "")" } == [
                "min-version-changed:App true", "version-changed:App true", "attribute-added:Note.at false",
                "attribute-added:Note.stars true", "format-changed:App true",
            ])
    }
}
