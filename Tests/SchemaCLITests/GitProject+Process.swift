import Foundation
import SchemaTestSupport
import Testing

// The project file is found from the current folder, so these tests give the tool a process of its own.
extension GitProject {
    static let schemaPath: String = "Sources/Models/App.schema.yaml"

    static func schema(_ attributes: String, named name: String = "App", entity: String = "Item") -> String {
        "schema: \(name)\nentities:\n  \(entity): { attributes: { \(attributes) } }\n"
    }

    /// A project whose first commit has a project file, and a schema with the attributes `a` and `b`.
    init(settings: String) throws {
        try self.init()
        try folder.write("schemagen.yaml", "schemas: [Sources/Models]\n\(settings)\n")
        try write("a: Int, b: Int")
        try commit()
    }

    func write(_ attributes: String) throws { try folder.write(GitProject.schemaPath, GitProject.schema(attributes)) }

    func remove(_ path: String) throws { try FileManager.default.removeItem(atPath: folder.path(path)) }

    func link(_ path: String, to target: String) throws {
        try FileManager.default.createSymbolicLink(atPath: folder.path(path), withDestinationPath: target)
    }

    /// Runs the tool in a folder of the project, and gives all that it printed.
    @discardableResult
    func run(
        _ line: String, in place: String = "", environment: [String: String] = [:], status: Int32 = 0,
        at location: SourceLocation = #_sourceLocation
    ) throws -> String {
        let process = Products.process("schemagen", line.split(separator: " ").map(String.init))
        let (pipe, ended) = (Pipe(), DispatchSemaphore(value: 0))
        process.currentDirectoryURL = URL(filePath: folder.path(place))
        process.environment = ProcessInfo.processInfo.environment.filter { !$0.key.hasPrefix("GIT_") }
            .merging(environment) { $1 }
        (process.standardOutput, process.standardError) = (pipe, pipe)
        process.terminationHandler = { _ in ended.signal() }
        try process.run()
        let text = String(decoding: try pipe.fileHandleForReading.readToEnd() ?? Data(), as: UTF8.self)
        ended.wait()
        #expect(process.terminationStatus == status, "\(line)\n\(text)", sourceLocation: location)
        return text
    }
}
