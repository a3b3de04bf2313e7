import Foundation
import SchemaCLI
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct DiagnosticTests {
    private let author = "schema: L\nentities:\n  Author: { attributes: { name: String } }\n"
    private let book = "schema: L\nentities:\n  Book: { relationships: { author: Author? } }\n"

    @Test func anUnsavedEditShowsInTheOtherFilesOfTheSchemaUntilItIsTakenBack() throws {
        let editor = try Editor(["A.schema.yaml": author, "Bücher und #mehr.schema.yaml": book])
        try editor.type(author.replacing("Author", with: "Autor"))
        #expect(try editor.findings("Bücher und #mehr.schema.yaml") == ["unknown-entity: Author?"])
        #expect(
            try editor.diagnostics("Bücher und #mehr.schema.yaml")[0].at("message").string
                == "unknown entity 'Author'\nfix: did you mean 'Autor'?")
        try editor.close("A.schema.yaml")
        #expect(try editor.findings("Bücher und #mehr.schema.yaml") == [])
    }

    @Test(arguments: ["\n", "\r\n", "\r"], ["", "\u{FEFF}"])
    func rangesAreInUTF16WhateverComesBefore(newline: String, mark: String) throws {
        let editor = try Editor()
        let lines = [
            "schema: A # 👩‍👩‍👧", "x-note: \"one\u{2028}two\u{85}three\"", "entities:",
            "  Café: { doc: \"😀 e\u{301}\", attributes: { 名前: 𝒮tring, \"na me\": Int, 名前: Int } }",
        ]
        try editor.type(mark + lines.joined(separator: newline))
        #expect(try editor.findings() == ["unknown-type: 𝒮tring", "invalid-name: \"na me\"", "duplicate-key: 名前"])
        let note = try editor.diagnostics()[2].at("relatedInformation").list[0]
        #expect(try editor.describe(note.at("location")) == "A.schema.yaml:4 名前")
    }

    @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian])
    func aClosedFilesByteOrderMarkIsNotCounted(encoding: String.Encoding) throws {
        let editor = try Editor()
        let text = "{ schema: L, entities: { É: { attributes: { n: Nope } } } }"
        try #require(("\u{FEFF}" + text).data(using: encoding)).write(
            to: editor.folder.url.appending(path: "B.schema.yaml"))
        try editor.type(author)
        #expect(try editor.diagnostics("B.schema.yaml").map { $0.at("range.start.character").integer } == [47])
    }

    @Test func theProjectFileGivesTheFoldersAndTheLevels() throws {
        let project = "schemas: [One, Two]\nrules: { missing-doc: error }\n"
        let editor = try Editor(["schemagen.yaml": project, "One/A.schema.yaml": author, "Two/B.schema.yaml": book])
        try editor.type(book, in: "Two/B.schema.yaml")
        #expect(try editor.findings("Two/B.schema.yaml").allSatisfy { $0.hasPrefix("missing-doc") })
        #expect(try editor.diagnostics("One/A.schema.yaml").first?.at("severity").integer == 1)
        try editor.type("schemas: [Two, Onne]\nrule: {}\n", in: "schemagen.yaml")
        #expect(try editor.findings("schemagen.yaml") == ["invalid-value: Onne", "unknown-key: rule"])
        #expect(try editor.findings("Two/B.schema.yaml") == ["unknown-entity: Author?"])
        #expect(try editor.findings("One/A.schema.yaml") == [])
    }

    @Test func withoutAProjectFileATargetsFilesBelongTogether() throws {
        let editor = try Editor([
            "Package.swift": "", "Sources/App/People/A.schema.yaml": author, "Sources/Other/A.schema.yaml": author,
        ])
        try editor.type(book, in: "Sources/App/Books/B.schema.yaml")
        #expect(try editor.findings("Sources/App/Books/B.schema.yaml") == [])
        try FileManager.default.removeItem(atPath: editor.folder.path("Sources/App/People/A.schema.yaml"))
        try editor.notify("workspace/didChangeWatchedFiles", JSON(["changes": .array([])]))
        #expect(try editor.findings("Sources/App/Books/B.schema.yaml") == ["unknown-entity: Author?"])
    }

    @Test func aFolderThatIsOpenedThroughALinkKeepsItsName() throws {
        let editor = try Editor(["real/A.schema.yaml": author, "real/B.schema.yaml": book])
        try FileManager.default.createSymbolicLink(atPath: editor.folder.path("link"), withDestinationPath: "real")
        try editor.type(book.replacing("Author?", with: "‸Author?"), in: "link/B.schema.yaml")
        #expect(try editor.describe(editor.ask("definition")) == "link/A.schema.yaml:3 Author")
        #expect(try editor.findings("link/B.schema.yaml") == [])
    }

    @Test func otherYAMLIsLeftAloneUnlessItHidesASchema() throws {
        let editor = try Editor()
        try editor.type("services: { db: [ ‸", in: "compose.yaml")
        #expect(try editor.findings("compose.yaml") == [] && editor.ask("completion") == .null)
        try editor.type(author, in: "Authors.yaml")
        #expect(try editor.findings("Authors.yaml") == ["hidden-schema-file: schema"])
        try editor.type("strict: true", in: "schemagen.yml")
        #expect(try editor.findings("schemagen.yml") == ["invalid-name: strict"])
        try editor.type(book, in: "untitled:Untitled-1")
        #expect(try editor.findings("untitled:Untitled-1") == ["unknown-entity: Author?"])
    }

    @Test func aLossSinceTheLastReleaseShowsAsItIsTypedAndAQuickFixMakesItARename() throws {
        let editor = try Editor(["A.schema.yaml": author])
        #expect(CommandLineTool.capture(["release", "1", "--schema", editor.folder.url.path]).status == 0)
        try editor.type("schema: L\nentities:\n  Author:\n    attributes:\n      ‸fullName: String")
        #expect(try editor.findings() == ["destructive-change: Author", "conditional-change: fullName"])
        let sent = editor.counts.count
        try editor.type(editor.text().replacing("fullName", with: "‸fullName") + " # more")
        #expect(try editor.findings().count == 2 && Set(editor.counts[sent...]) == [2], "they flicker")
        let fix = try #require(editor.ask("codeAction").list.first)
        #expect(
            fix.at("title").string == "Add 'renamedFrom: name' to Author.fullName"
                && fix.at("isPreferred") == .bool(false))
        try editor.apply(fix.at("edit"))
        #expect(try editor.findings() == [])
        try editor.type(author.replacing("Author", with: "Writer"))
        #expect(try editor.findings() == ["destructive-change: Writer"])
    }

    @Test func aMigrationIsCheckedAsItIsTyped() throws {
        let editor = try Editor(["A.schema.yaml": author])
        #expect(CommandLineTool.capture(["release", "1", "--schema", editor.folder.url.path]).status == 0)
        try editor.folder.write("A.schema.yaml", author.replacing("name: String", with: "age: Int"))
        _ = CommandLineTool.capture(["migration", "add", "ages", "--schema", editor.folder.url.path])
        let name = "Migrations/L/0001-ages.migration.yaml"
        let draft = try editor.text(name)
        try editor.type(draft, in: name)
        #expect(try editor.findings(name).contains { $0.hasPrefix("migration-undecided") })
        func decide(_ sql: String) throws -> [String] {
            let decisions = "set:\n  Author.age: \(sql)\nallow: [attribute-removed:Author.name]"
            try editor.type(
                draft.replacing(/(?s)(\nchanges:.*?\n\n).*?\nfrom:/) { "\($0.1)\(decisions)\n\nfrom:" }, in: name)
            return try editor.findings(name)
        }
        #expect(try decide("length(nmae)") == ["migration-sql: Author.age"])
        #expect(try decide("length(name)") == [] && editor.findings() == [])
    }
}
