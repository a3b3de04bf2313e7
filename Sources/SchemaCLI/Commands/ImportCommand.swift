import Foundation
import SchemaCompiler
import SchemaGeneration
import SchemaImport
import SchemaStore

extension Command {
    static let importSource: Command = Command(
        name: "import", operands: ["SOURCE"], summary: "Write a schema for a Core Data model or a SQLite database",
        details: """
            SOURCE is an .xcdatamodeld, an .xcdatamodel or a SQLite file, and is only read. Whatever is left out or
            changed gets a warning and a comment in the schema. If anything fails, nothing is written.
            """,
        options: [
            Option(name: "--output", short: "-o", value: "FILE", isRequired: true, help: "The schema file to write"),
            Option(name: "--name", value: "NAME", help: "The schema's name (default: the source's)"),
            Option(name: "--store", value: "STORE", help: "Copy a database's rows into this new store"),
            Option(name: "--force", help: "Replace a FILE that exists. A STORE is never replaced"),
        ]
    ) { arguments, console in
        let file: OutputFile = OutputFile(try arguments.required("--output"))
        if let name = arguments.value("--name"), !NameRules.isSchemaName(name) { throw UsageError(schemaName: name) }
        do {
            let job: ImportJob = try ImportJob(arguments, file: file)
            try job.run(console: console)
        } catch let error as ImportError {
            throw Refusal(error.description.printable)
        } catch let rows as UnconvertibleRows {
            for problem in rows.problems { console.printError("\(arguments.operands[0]): error: \(problem)".printable) }
            let unshown: Int = rows.count - rows.problems.count
            throw Refusal(
                (unshown > 0
                    ? "there \(unshown == 1 ? "is 1 more such problem" : "are \(unshown) more such problems"), and "
                    : "")
                    + "nothing was written. Correct or delete those rows in a copy of the database, and import that")
        }
        return .success
    }
}

private struct ImportJob {
    private let file: OutputFile
    private let imported: ImportedSchema
    private var copy: (database: SourceDatabase, path: String)?

    init(_ arguments: Arguments, file: OutputFile) throws {
        self.file = file
        let store: String? = arguments.value("--store")
        let paths: [String] = ([arguments.operands[0], file.path] + arguments.values("--store")).map {
            URL(fileURLWithPath: $0).resolvingSymlinksInPath().path + "/"
        }
        guard Set(paths).count == paths.count, !paths[1].hasPrefix(paths[0]) else {
            throw UsageError("SOURCE, FILE and STORE must be apart from one another")
        }
        let source: ImportSource = try ImportSource(path: arguments.operands[0])
        let name: String = arguments.value("--name") ?? source.schemaName
        switch source {
        case .model(let version):
            guard store == nil else {
                throw UsageError(
                    "--store needs a SQLite database as SOURCE; a Core Data store's rows cannot be imported yet")
            }
            imported = try version.schema(named: name, output: file.path)
        case .database(let path):
            _ = try store.map(NewStoreFile.output)
            let database: SourceDatabase = try SourceDatabase(path: path, schemaName: name, output: file.path)
            imported = database.imported
            copy = store.map { (database, $0) }
        }
        guard !file.exists || file.holds("") || file.holds(imported.text) || arguments.flag("--force") else {
            throw Refusal("\(file.path) already exists; pass --force to replace it, and lose any edits")
        }
    }

    func run(console: Console) throws {
        let copied: String? = try copy.map { try writeBoth(from: $0.database, to: $0.path) }
        if copied == nil { try file.write(imported.text) }
        for warning in imported.warnings { console.printError(warning) }
        let count: Int = imported.schema.entities.count
        console.print(
            "Wrote \(file.path): the schema \(imported.schema.name), with \(count) \(count == 1 ? "entity" : "entities") and "
                + "\(counted(imported.warnings.count, "warning")).")
        if let copied { console.print(copied) }
        if !SchemaFiles.isSchemaFile(file.path) {
            console.print(
                "The plugin and folder searches will miss \(file.path): give it a name that ends in .schema.yaml.")
        }
        if imported.findingCount > 0 {
            console.print("'schemagen check' has \(counted(imported.findingCount, "warning")) about the design itself.")
        }
    }

    private func writeBoth(from database: SourceDatabase, to path: String) throws -> String {
        let (objects, links): (Int, Int) = try NewStoreFile(at: path).writeTidily(database.copyRows)
        do {
            try Interruption.removing([path]) { try file.write(imported.text) }
        } catch {
            try? FileManager.default.removeItem(atPath: path)
            throw error
        }
        return "Wrote \(path) from \(counted(objects + links, "row")): \(counted(objects, "object")) and "
            + "\(counted(links, "many-to-many link"))."
    }
}
