import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct ProjectFileTests {
    private let log: DiagnosticLog = DiagnosticLog()

    private func read(_ text: String, at path: String = "schemagen.yaml") -> ProjectFile {
        ProjectFile(SourceFile(path: path, text: text), log: log)
    }

    @Test(arguments: [("", "."), ("../", ".."), ("/app/", "/app")])
    func pathsAreFromTheFilesFolder(prefix: String, folder: String) {
        let project = read(
            """
            schemas: [./Sources/Models/, ., /else]
            against: ["git:origin/main...", "git:v1:Old", old.store]
            """, at: prefix + "schemagen.yaml")
        #expect(project.schemas == [prefix + "Sources/Models", folder, "/else"])
        #expect(project.against == ["git:origin/main...", "git:v1:\(prefix)Old", prefix + "old.store"])
        #expect(log.diagnostics == [])
    }

    @Test func anEmptyFileMeansItsFolderAndTheDefaults() {
        let project = read("# Nothing yet.\n", at: "app/schemagen.yaml")
        #expect(project.schemas == ["app"] && project.against == [] && !project.isStrict)
        #expect(project.rules == RuleLevels() && log.diagnostics == [])
    }

    @Test(arguments: ["\n", "\r\n"]) func offIsAWordAndOneValueIsAList(lineBreak: String) {
        let lines = ["\u{FEFF}---", "schemas: Modèles ", "strict: true", "rules: { naming: error, weak-id: off }", ""]
        let project = read(lines.joined(separator: lineBreak))
        #expect(project.schemas == ["Modèles"] && project.isStrict && log.diagnostics == [])
        #expect(project.rules == RuleLevels([.naming: .error, .weakID: .off]))
    }

    @Test(arguments: [
        ("schema: Models", 1, "did you mean 'schemas'?"), ("schemas: []", 10, "name a folder"),
        ("schemas: [{ a: b }]", 11, "write one value"), ("schemas: ''", 10, "write a path"),
        ("against:", 9, "write a value"), ("against: git:main..", 10, "did you mean 'git:main...'?"),
        ("against: git:main…", 10, "did you mean 'git:main...'?"), ("against: 'git:'", 10, "write git:REF"),
        ("strict: yes", 9, "did you mean 'true'?"), ("rules: [naming]", 8, "'name: value'"),
        ("rules: { namng: off }", 10, "did you mean 'naming'?"), ("rules: { missingDoc: off }", 10, "'missing-doc'?"),
        ("rules: { unknown-entity: off }", 10, "an error has no level"),
        ("rules: { naming: warn }", 18, "did you mean 'warning'?"),
        ("rules: { naming: false }", 18, "did you mean 'off'?"), ("rules: { naming: eror }", 18, "mean 'error'?"),
    ])
    func aMistakeHasAPositionAndAFix(text: String, column: Int, fix: String) throws {
        _ = read(text)
        let finding = try #require(log.diagnostics.first)
        #expect(log.diagnostics.count == 1 && finding.isError && finding.position.column == column)
        #expect(finding.fix.contains(fix))
    }

    @Test(arguments: [
        ("schemas: Source/models", "did you mean 'Sources/Models'?"), ("schemas: Sources/**/*.yaml", "patterns"),
        (#"schemas: Sources\Models"#, "did you mean 'Sources/Models'?"), ("schemas: Empty", "name the folder"),
        ("against: origin/main", "write 'git:origin/main'"),
    ])
    func aPathThatLeadsNowhereIsAMistake(text: String, fix: String) throws {
        let folder = try TemporaryFolder()
        try folder.write("Sources/Models/A.schema.yaml", "")
        try folder.write("Empty/A.swift", "")
        let project = read(text, at: folder.path("schemagen.yaml"))
        try project.checkPaths(log: log)
        try project.checkPathsOfRevisions(log: log)
        #expect(log.diagnostics.map { $0.fix.contains(fix) } == [true])
    }

    @Test func theNearestFileIsFoundUpToTheTopOfARepository() throws {
        let folder = try TemporaryFolder()
        let outer = SchemaFiles.resolved(try folder.write("schemagen.yaml", ""))
        let inner = SchemaFiles.resolved(try folder.write("a/b/schemagen.yaml", ""))
        for name in ["a/b/c/keep", "checkout/.git", "checkout/d/keep"] { try folder.write(name, "") }
        #expect(ProjectFile.find(from: folder.path("a")) == outer)
        #expect(ProjectFile.find(from: folder.path("a/b/c")) == inner)
        #expect(ProjectFile.find(from: folder.path("checkout/d")) == nil)
    }

    @Test func theOtherExtensionIsRefusedAndNotPassedOver() throws {
        let folder = try TemporaryFolder()
        try folder.write("schemagen.yml", "")
        _ = read("", at: try #require(ProjectFile.find(from: folder.url.path)))
        #expect(log.diagnostics.map(\.message) == ["the project file must be called schemagen.yaml"])
    }

    @Test func theJSONSchemaHasTheReadersKeysAndWords() throws {
        let root = try JSON(parsing: Repository.read("schemagen-project.schema.json"))
        let properties = try #require(root["properties"]?.members)
        let rules = try #require(root["properties"]?["rules"])
        #expect(properties.map(\.key) == ProjectFile.keys && properties.allSatisfy { $0.value["description"] != nil })
        #expect(root["additionalProperties"] == .bool(false) && rules["additionalProperties"] == .bool(false))
        let level = JSON(["$ref": .string("#/definitions/level")])
        #expect(Set(rules["properties"]?.members ?? []) == Set(Rule.warnings.map { JSON.Member($0.id, level) }))
        #expect(root["definitions"]?["level"]?["enum"] == .strings(RuleLevels.Level.allCases.map(\.rawValue)))
    }

    @Test(arguments: ["docs/reference/project-file.md", "docs/guides/ci.md"])
    func theManualsExamplesAreRight(path: String) throws {
        let blocks = try Repository.read(path).matches(of: /(?s)```yaml\n(# schemagen\.yaml\n.*?)```/)
        for block in blocks { _ = read(String(block.1)) }
        #expect(!blocks.isEmpty && log.diagnostics == [])
    }

    @Test func theReferenceNamesEveryKey() throws {
        let page = try Repository.read("docs/reference/project-file.md")
        for key in ProjectFile.keys { #expect(page.contains("| `\(key)` |"), "\(key)") }
    }
}
