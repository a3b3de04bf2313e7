import Foundation
import SchemaGeneration
import SchemaTestSupport
import Testing

/// What the build plugin's tool does with the files that the plugin gives it.
@Suite struct BuildStepTests {
    private let folder: TemporaryFolder
    private let hidden = "schema: S\nentities:\n  B: {}\n"

    init() throws { folder = try TemporaryFolder() }

    private var hasWritten: Bool { FileManager.default.fileExists(atPath: folder.path("out/Schemas.generated.swift")) }

    private func build(project: String? = nil, other: String? = nil) throws -> (status: Int32, errors: String) {
        var arguments = ["--output", folder.path("out"), "--stamp", folder.path("stamp")]
        arguments += ["--schema", try folder.write("S.schema.yaml", "schema: S\nentities:\n  A: {}\n")]
        if let project { arguments += ["--project", try folder.write("schemagen.yaml", "schemas: [.]\n" + project)] }
        if let other { arguments += ["--other", try folder.write("More.yaml", other)] }
        return BuildStep.run(arguments)
    }

    @Test func aRuleThatIsRaisedToAnErrorStopsTheBuild() throws {
        let result = try build(project: "rules: { missing-doc: error }")
        #expect(result.status == 1 && result.errors.contains("[missing-doc]") && !hasWritten)
    }

    @Test func aProjectFileThatThePluginHasNotSeenAppliesAndKeepsTheStepRunning() throws {
        _ = try folder.write("schemagen.yaml", "rules: { missing-doc: warning }")
        let stamps = try (1...2).map { _ in
            #expect(try build().errors.contains("[missing-doc]"))
            return try Data(contentsOf: URL(filePath: folder.path("stamp")))
        }
        #expect(stamps[0] != stamps[1])
    }

    @Test(arguments: [nil, "strict: true"])
    func theStampIsLeftAloneWhileThePluginKnowsTheProjectFile(project: String?) throws {
        #expect(try build(project: project).status == 0)
        #expect(!FileManager.default.fileExists(atPath: folder.path("stamp")))
    }

    @Test func strictLeavesAWarningAWarning() throws {
        let result = try build(project: "strict: true\nrules: { missing-doc: warning }")
        #expect(result.status == 0 && result.errors.contains("warning:") && hasWritten)
    }

    @Test func aSlipInTheProjectFileStopsTheBuildAtItsLine() throws {
        let result = try build(project: "rules: { missing-docs: error }")
        #expect(result.status == 1 && result.errors.contains("schemagen.yaml:2:") && !hasWritten)
    }

    @Test(arguments: [("warning", 0, true), ("error", 1, true), ("off", 0, false)])
    func aSchemaUnderTheWrongNameIsReportedAtTheProjectsLevel(level: String, status: Int, isShown: Bool) throws {
        let result = try build(project: "rules: { hidden-schema-file: \(level) }", other: hidden)
        #expect(result.status == status && hasWritten == (status == 0))
        #expect(result.errors.contains("More.yaml:1:1: \(level): ") == isShown)
    }

    @Test(arguments: ["schema: public\ntables: {}\n", "openapi: 3.1.0\n", "- [", ""])
    func anotherToolsYAMLIsPassedOver(text: String) throws {
        #expect(try build(other: text) == (0, "") && hasWritten)
    }

    @Test func aTargetWhoseOnlySchemaIsHiddenIsToldSo() throws {
        let result = BuildStep.run(["--output", folder.path("out"), "--other", try folder.write("S.yaml", hidden)])
        #expect(result.status == 0 && result.errors.contains("[hidden-schema-file]") && hasWritten)
    }

    @Test func aPersonWhoRunsTheToolIsSentToGenerate() {
        let result = BuildStep.run(["--help"])
        #expect(result.status == 2 && result.errors.contains("schemagen generate"))
    }
}
