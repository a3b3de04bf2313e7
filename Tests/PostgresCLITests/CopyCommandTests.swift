import Foundation
import PostgresTestSupport
import SchemaPostgres
import SchemaTestSupport
import Testing

@Suite(.enabled(if: TestServer.isRunning)) struct CopyCommandTests {
    private let project: CommandProject

    init() throws {
        project = try CommandProject()
        try project.write(
            "Tag: { relationships: { notes: { to: [Note], inverse: tags } } }\nNote: { attributes: { text: String, at: Date }, relationships: { tags: [Tag] } }"
        )
        project.run("sample @ -o @/app.store")
    }

    private func files() throws -> [String] {
        try FileManager.default.contentsOfDirectory(atPath: project.folder.url.path).filter { $0.hasPrefix("back") }
    }

    @Test func aStoreGoesThereAndBackWithoutWhatIsNotItsOwn() throws {
        _ = try project.rows("UPDATE Note SET text = 'private-' || _id", in: "app.store")
        _ = try project.rows("CREATE TABLE audit (x)", in: "app.store")
        let original = try contents(ofFile: project.folder.path("app.store"))
        let text = project.run("copy @/app.store STORE")
        #expect(text.contains("Copied \(original.values.joined().count) rows") && text.contains("left behind: 'audit'"))
        #expect(try project.server.contents() == original)
        #expect(project.run("copy @/app.store STORE", status: 1).contains("already exists"))

        project.run("copy STORE @/back.store")
        project.run("copy @/back.store @/again.store")
        #expect(try contents(ofFile: project.folder.path("again.store")) == original)
        #expect(project.run("copy STORE @/back.store", status: 1).contains("already exists"))
    }

    @Test func eachRefusedRowIsListedAndNothingIsWritten() throws {
        _ = try project.rows("UPDATE Note SET text = iif(_id % 10 = 0, 'private-' || char(0), '')", in: "app.store")
        let text = project.run("copy @/app.store STORE", status: 1)
        #expect(text.split(separator: "\n").count { $0.contains("Note.text holds the character NUL") } == 2)
        #expect(try project.server.rows("SELECT current_schema()") == [[.null]])
    }

    @Test func aRowThatIsTooWideIsRefusedByItsEntity() throws {
        let attributes = (0..<500).map { "a\($0): { type: String, minLength: 20, maxLength: 20 }" }
        try project.write("Wide: { attributes: { \(attributes.joined(separator: ", ")) } }")
        project.run("sample @ -o @/wide.store --rows 1")
        #expect(project.run("copy @/wide.store STORE", status: 1).contains("Wide has a row that is too wide"))
    }

    @Test func aLinkToNothingStopsACopyToAFile() throws {
        try Connection(path: project.folder.path("app.store")).executeScript(
            "PRAGMA foreign_keys = OFF; DELETE FROM Tag")
        #expect(
            try project.run("copy @/app.store @/back.store", status: 1).contains("points at no row") && files() == [])
    }

    @Test func anInterruptedCopyLeavesNoFile() throws {
        project.run("sample @ -o STORE")
        let holder = try project.server.connect()
        try holder.inTransaction(["BEGIN", "LOCK tag"]) {
            let process = Products.process("schemagen-postgres", project.words("copy STORE @/back.store"))
            try process.runHearingSignals()
            while try process.isRunning && files().count < 2 { usleep(10_000) }
            process.terminate()
            process.waitUntilExit()
            #expect(try process.terminationReason == .uncaughtSignal && files() == [])
        }
    }
}
