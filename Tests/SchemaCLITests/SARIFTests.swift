import SchemaIR
import SchemaTestSupport
import Testing

struct SARIFTests {
    private let project: GitProject

    init() throws { project = try GitProject(settings: "rules: { weak-id: error }") }

    private func run(_ options: String = "", in place: String = "", status: Int32 = 1) throws -> JSON {
        let log = try JSON(parsing: project.run("check --format sarif " + options, in: place, status: status))
        #expect(log["version"] == .string("2.1.0") && log["runs"]?.elements?.count == 1)
        return try #require(log["runs"]?.elements?.first)
    }

    private func place(of result: JSON?) -> JSON? { result?["locations"]?.elements?.first?["physicalLocation"] }

    @Test func aCleanRunHasAnEmptyListWhichClosesOldAlerts() throws {
        let run = try run(status: 0)
        #expect(run["results"] == .array([]) && run["tool"]?["driver"]?["name"] == .string("schemagen"))
    }

    @Test(arguments: ["", "--staged"]) func aPlaceIsAnEncodedPathFromTheTopAndCountsCodePoints(options: String) throws {
        try project.folder.write(
            "Sources/Models/a b:#%é.schema.yaml", GitProject.schema("c: { doc: 😀, type: Strng }", entity: "More"))
        try project.git("add", "--all")
        let run = try run(options, in: "Sources")
        let place = place(of: run["results"]?.elements?.first)
        #expect(run["columnKind"] == .string("unicodeCodePoints"))
        #expect(
            place?["artifactLocation"]?.text
                == #"{"uri":"Sources/Models/a%20b%3A%23%25%C3%A9.schema.yaml","uriBaseId":"%SRCROOT%"}"#)
        #expect(place?["region"]?.text == #"{"startLine":3,"startColumn":44,"endLine":3,"endColumn":49}"#)
    }

    @Test func eachResultPointsAtItsRuleAndHasTheProjectsLevel() throws {
        try project.write("id: Int, a: { type: Int, unique: true, default: 1 }")
        let run = try run()
        let rules = try #require(run["tool"]?["driver"]?["rules"]?.elements)
        let results = try #require(run["results"]?.elements)
        #expect(results.map { $0["level"]?.string } == ["error", "warning"])
        for result in results {
            let rule = rules[try #require(result["ruleIndex"]?.number.flatMap { Int($0) })]
            #expect(rule["id"] == result["ruleId"] && rule["defaultConfiguration"]?["level"] == .string("warning"))
            for key in ["shortDescription", "fullDescription", "help"] { #expect(rule[key]?["text"]?.string != nil) }
        }
    }

    @Test func aNoteIsARelatedLocationThatTheMessageLinksTo() throws {
        try project.folder.write("Sources/Models/B.schema.yaml", GitProject.schema("a: Int"))
        let result = try #require(try run()["results"]?.elements?.first)
        let related = try #require(result["relatedLocations"]?.elements?.first)
        #expect(related["id"] == .integer(1) && result["message"]?["text"]?.string?.hasSuffix("](1)") == true)
        #expect(related["physicalLocation"]?["artifactLocation"]?["uri"] == .string(GitProject.schemaPath))
    }

    @Test func theAuthorsTextIsNeitherAPlaceholderNorALink() throws {
        try project.write("a: { type: Int, default: '{0} [x](1)' }")
        let text = try run()["results"]?.elements?.first?["message"]?["text"]?.string
        #expect(text?.contains("{{0}} [x] (1)") == true)
    }

    @Test func aRemovedSchemaIsReportedAtThePathThatItHad() throws {
        try project.folder.write(
            "Sources/Models/Log.schema.yaml", GitProject.schema("a: Int", named: "Log", entity: "Row"))
        try project.commit()
        try project.remove("Sources/Models/Log.schema.yaml")
        let result = try run("--against git:HEAD")["results"]?.elements?.first
        #expect(place(of: result)?["artifactLocation"]?["uri"] == .string("Sources/Models/Log.schema.yaml"))
        #expect(result?["message"]?["text"]?.string?.hasPrefix("git:HEAD:Sources/Models/Log.schema.yaml:1:9: ") == true)
    }

    @Test func aFileOutsideTheRepositoryHasAnAbsoluteURI() throws {
        let outside = try TemporaryFolder()
        let artifact = place(of: try run(outside.write("A.schema.yaml", "["))["results"]?.elements?.first)?[
            "artifactLocation"]
        #expect(artifact?["uri"]?.string?.hasPrefix("file:///") == true && artifact?["uriBaseId"] == nil)
    }
}
