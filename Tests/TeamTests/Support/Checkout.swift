import Foundation
import SchemaCLI
import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaTools

/// A team's working copy: one schema file, with its migrations and the records of its releases.
struct Checkout {
    /// How the gate learns of earlier releases.
    enum Memory: CaseIterable {
        /// `schemagen release` has recorded each.
        case records
        /// OLD comes with its whole log, as a git revision does.
        case log
        /// OLD is a copy of the last release, and nothing else is known.
        case lastRelease
    }

    let path: String

    var schemaPath: String { path + "/App.schema.yaml" }
    var folderPath: String { path + "/Migrations/App" }

    init(at path: String, copying others: [String] = []) throws {
        self.path = path
        try? FileManager.default.removeItem(atPath: path)
        try FileManager.default.createDirectory(atPath: folderPath, withIntermediateDirectories: true)
        for source in try MigrationFolder.sources(in: others.map { $0 + "/Migrations/App" }) {
            try write(
                String(decoding: source.bytes, as: UTF8.self),
                to: folderPath + "/" + URL(filePath: source.path).lastPathComponent)
        }
    }

    func write(_ text: String, to file: String) throws { try Data(text.utf8).write(to: URL(filePath: file)) }

    func migrations() throws -> [MigrationFile] {
        try MigrationFolder(reading: MigrationFolder.sources(in: [folderPath]), log: DiagnosticLog()).files
    }

    /// Runs the tool, and says whether it went well.
    @discardableResult
    func run(_ line: String) -> Bool {
        CommandLineTool.capture(line.split(separator: " ").map(String.init)).status == 0
    }

    /// What `check --against` and `migration verify --since` find, and the gate unless the schema does not compile.
    func findings(since parents: [Release], among all: [Release], by memory: Memory) throws -> (
        errors: [Diagnostic], gate: Gate?
    ) {
        let compilation = try Compiler.compile(paths: [path])
        guard let gate = compilation.histories.first.flatMap({ Gate($0, in: compilation, log: DiagnosticLog()) }) else {
            return (compilation.diagnostics.filter(\.isError), nil)
        }
        func revision(_ release: Release) throws -> Revision {
            let sources = try MigrationFolder.sources(in: [release.path + "/Migrations/App"])
            var result = Revision(
                release.path, schema: release.history.schema,
                migrations: try Revision.AppliedMigration.all(in: sources.map { source in (source.path, { source }) }))
            if memory == .log {
                result.ancestors = { try all.filter { release.earlier.contains($0.name) }.map(revision) }
            }
            return result
        }
        let olds = memory == .records ? gate.folder.latestReleases.map(Revision.init) : try parents.map(revision)
        let verification = try Verification(of: gate, from: [], since: olds)
        return ((verification.diagnostics + verification.runs.flatMap(\.diagnostics)).filter(\.isError), gate)
    }
}
