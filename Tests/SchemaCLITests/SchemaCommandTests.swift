import Foundation
import SchemaCLI
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct SchemaCommandTests {
    private let folder: TemporaryFolder
    private let good = "schema: S\nentities:\n  A: { attributes: { name: String } }\n"
    private let generated = "out/Schemas.generated.swift"

    init() throws { folder = try TemporaryFolder() }

    private func run(_ arguments: String...) -> (status: Int32, output: String, errors: String) {
        CommandLineTool.capture(arguments)
    }

    @Test func initWritesASchemaThatPassesAndNeverReplacesOne() throws {
        let first = run("init", "Notes", "-o", folder.path("new"))
        #expect(first.status == 0 && first.output.contains("SchemagenPlugin"))
        #expect(run("check", folder.path("new"), "--strict") == (0, "Notes: no problems found\n", ""))
        try folder.write("new/Notes.schema.yaml", "mine")
        #expect(run("init", "Notes", "-o", folder.path("new")).status == 1)
        #expect(try folder.read("new/Notes.schema.yaml") == "mine")
        #expect(run("init", "../Notes", "-o", folder.path("new")).status == 2)
    }

    @Test func aFileIsReplacedFromBesideItAndKeepsItsPermissions() throws {
        let file = try folder.write(generated, "stale")
        try FileManager.default.setAttributes([.posixPermissions: 0o640], ofItemAtPath: file)
        #expect(run("generate", try folder.write("S.schema.yaml", good), "-o", folder.path("out")).status == 0)
        #expect(try FileManager.default.attributesOfItem(atPath: file)[.posixPermissions] as? Int == 0o640)
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path("out")) == ["Schemas.generated.swift"])
        #expect(try folder.read(generated).contains("class A"))
    }

    @Test(arguments: Repository.files(in: "Schemas", suffix: ".schema.yaml"))
    func theSampleSchemasHaveNoWarnings(path: String) {
        #expect(run("check", Repository.path(path), "--strict").status == 0)
    }

    @Test func checkFailsOnWarningsOnlyWhenStrict() throws {
        let path = try folder.write("s.schema.yaml", good.replacing("name", with: "id"))
        let lenient = run("check", path)
        #expect(lenient.status == 0 && lenient.errors.hasPrefix("\(path):3:22: warning: "))
        #expect(run("check", path, "--strict").status == 1)
    }

    @Test func checkPrintsForPrograms() throws {
        let path = try folder.write("s.schema.yaml", good.replacing("String", with: "string"))
        let json = run("check", path, "--format=json")
        let finding = try JSON(parsing: json.output)["diagnostics"]?.elements?.first
        #expect(json.status == 1 && json.errors.isEmpty)
        #expect(
            finding?["rule"] == .string("unknown-type") && finding?["line"] == .integer(3)
                && finding?["column"] == .integer(28))
        #expect(
            run("check", path, "--format", "github").output
                == "::error file=\(path),line=3,col=28,title=unknown-type::unknown type 'string'%0Afix: did you mean 'String'?\n"
        )
    }

    @Test func checkKnowsWhichSchemasShareATarget() throws {
        try folder.write("Sources/One/s.schema.yaml", good)
        try folder.write("Sources/Two/t.schema.yaml", good.replacing("schema: S", with: "schema: T"))
        #expect(run("check", folder.path("Sources"), "--strict").status == 0)
        try folder.write("Sources/Two/Deep/u.schema.yml", good.replacing("schema: S", with: "schema: U"))
        #expect(run("check", folder.path("Sources")).errors.contains("[type-collision]"))
    }

    @Test func aFolderIsSearchedOnceThroughLinksAndNotInHiddenFolders() throws {
        let path = try folder.write("a/s.schema.yaml", good)
        try folder.write(".build/other.schema.yaml", "broken: [")
        try FileManager.default.createSymbolicLink(atPath: folder.path("a/loop"), withDestinationPath: folder.url.path)
        try FileManager.default.createSymbolicLink(atPath: folder.path("link.schema.yaml"), withDestinationPath: path)
        #expect(run("check", folder.url.path, path) == (0, "S: no problems found\n", ""))
    }

    @Test func generateTouchesItsOutputOnlyToChangeIt() throws {
        let path = try folder.write("s.schema.yaml", good)
        #expect(run("generate", path, "-o", folder.path("out"), "--check").errors.contains("is missing"))
        #expect(run("generate", path, "-o", folder.path("out")) == (0, "", ""))
        let source = try folder.read(generated)
        let past = Date(timeIntervalSince1970: 1000)
        try FileManager.default.setAttributes([.modificationDate: past], ofItemAtPath: folder.path(generated))

        #expect(run("generate", path, "-o", folder.path("out")).status == 0)
        #expect(run("generate", path, "-o", folder.path("out"), "--check").status == 0)
        try folder.write("s.schema.yaml", good + "  B: [")
        #expect(run("generate", path, "-o", folder.path("out")).status == 1)
        try folder.write("s.schema.yaml", good.replacing("schema: S", with: "schema: T"))
        #expect(run("generate", path, "-o", folder.path("out"), "--check").status == 1)
        #expect(
            try FileManager.default.attributesOfItem(atPath: folder.path(generated))[.modificationDate] as? Date == past
        )

        #expect(run("generate", path, "-o", folder.path("out")).status == 0)
        #expect(try folder.read(generated) != source)
    }

    @Test func fileErrorsExitWithTwo() throws {
        let missing = folder.path("none")
        #expect(run("check", missing) == (2, "", "schemagen: error: cannot read \(missing): no such file or folder\n"))
        #expect(run("check", folder.url.path).errors.contains("no *.schema.yaml"))
        let path = try folder.write("s.schema.yaml", good)
        let blocked = run("generate", path, "-o", path)
        #expect(blocked.status == 2 && blocked.errors.contains("cannot write"))
        #expect(try folder.read("s.schema.yaml") == good)
    }

    @Test func irExplainAndDiagramDescribeASchema() throws {
        let blog = Repository.path("Schemas/Blog.schema.yaml")
        #expect(
            try Schema(json: JSON(parsing: run("ir", blog).output)).entities.map(\.name) == ["Author", "Post", "Tag"])
        #expect(run("explain", blog, "Tag").output.contains("any Post in Tag.posts (deny)"))
        #expect(run("explain", blog, "Autor").errors.contains("did you mean 'Author'?"))
        #expect(run("explain", Repository.path("Schemas"), "Tag").errors.contains("Blog.Tag or Library.Tag"))
        #expect(run("explain", Repository.path("Schemas"), "Library.Tag").output.contains("Tag.books"))
        #expect(run("diagram", blog).output.hasPrefix("classDiagram"))
        #expect(run("diagram", blog, "--format", "dot").output.hasPrefix("digraph"))
    }

    @Test func diagramDrawsOneEntitysNeighbourhood() {
        let around = run("diagram", Repository.path("Schemas"), "--around", "Blog.Tag")
        #expect(around.status == 0 && around.output.contains("class Post") && !around.output.contains("Author"))
        let unknown = run("diagram", Repository.path("Schemas"), "--around", "Autor")
        #expect(unknown.status == 2 && unknown.output.isEmpty && unknown.errors.contains("did you mean 'Author'?"))
        let shared = run("diagram", Repository.path("Schemas"), "--around", "Tag")
        #expect(shared.status == 2 && shared.errors.contains("Blog.Tag or Library.Tag"))
    }
}
