import Foundation
import SchemaStore
import SchemaTestSupport
import Testing

extension GitProject {
    /// A project whose first commit has this schema.
    init(_ types: String = "", entities: String) throws {
        try self.init()
        try write(types, entities: entities)
        try commit()
    }

    /// The file of a migration of `App`.
    func file(of name: String) throws -> String {
        let names = try FileManager.default.contentsOfDirectory(atPath: folder.path("Migrations/App"))
        return "Migrations/App/" + (try #require(names.first { $0.hasSuffix("-\(name).migration.yaml") }))
    }

    /// Records a migration, with these decisions.
    func record(_ name: String, _ decisions: String) throws {
        run("migration add \(name) --schema @")
        try decide(decisions, in: file(of: name))
    }

    func edit(_ name: String, _ change: (String) -> String) throws {
        try folder.write(file(of: name), change(folder.read(file(of: name))))
    }

    /// Adds to a migration the line that a finding tells its author to add.
    func addAdvisedLine(in findings: String, to name: String) throws {
        let line = try #require(findings.firstMatch(of: /fix: .*?add: (\w+: (?:\{.*?\}|\[.*\]|[\w-]+))/)).1
        let key = line.prefix { $0 != ":" }
        try edit(name) { $0.replacing(try! Regex("\n\(key):.*"), with: "") + line + "\n" }
    }

    /// Runs the two commands of the job in docs/guides/ci.md, which must agree, and gives what `check` printed.
    @discardableResult
    func gate(since old: String = "git:HEAD:@", status: Int32 = 0, at location: SourceLocation = #_sourceLocation)
        -> String
    {
        run("migration verify --schema @ --since \(old)", status: status, at: location)
        return run("check @ --strict --against \(old)", status: status, at: location)
    }

    @discardableResult
    func verify(status: Int32 = 0, at location: SourceLocation = #_sourceLocation) -> String {
        run("migration verify --schema @ --since git:HEAD:@", status: status, at: location)
    }

    /// Makes a store of the present schema, at `@/.git/NAME`, where no commit takes it along.
    func makeStore(_ name: String, _ rows: String = "") throws {
        run("sample @ -o @/.git/\(name) --rows 0")
        try Connection(path: folder.path(".git/\(name)"), mode: .readWrite).executeScript(rows)
    }

    /// Migrates such a store, and gives what a query finds in it, as the `sqlite3` shell would quote it.
    func migrate(_ name: String, reading query: String, at location: SourceLocation = #_sourceLocation) throws -> String
    {
        run("migrate @/.git/\(name) --schema @", at: location)
        return try Connection(path: folder.path(".git/\(name)"), mode: .readOnly).rows(SQL(raw: query))
            .map { $0.map { $0.literal ?? "?" }.joined(separator: ",") }.joined(separator: " ")
    }
}
