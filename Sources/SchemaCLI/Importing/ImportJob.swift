import Foundation
import SchemaCompiler
import SchemaCoreData
import SchemaGeneration
import SchemaIR
import SchemaImport
import SchemaStore

/// One run of `import`.
struct ImportJob {
    /// What the source gives.
    private struct Reading {
        var imported: ImportedSchema?
        var files: [(file: OutputFile, text: String)] = []
        /// Fills an empty store, and says what it holds.
        var fill: ((Connection) throws -> [String])?
    }

    private let arguments: Arguments
    private let source: String
    /// Nil unless the rows go to a server.
    private var storeServer: Server?
    private var dates = DateUnits()

    init(_ arguments: Arguments) throws(UsageError) {
        self.arguments = arguments
        source = arguments.operands[0]
        storeServer = try arguments.destinationServer(arguments.value("--store"))
        // With two servers, --namespace is the source's.
        if arguments.servers[source] != nil {
            storeServer?.location.namespace = arguments.value(Option.toNamespace.name)
        }
        if let name = arguments.value("--name"), !NameRules.isSchemaName(name) { throw UsageError(schemaName: name) }
        for text in arguments.values("--dates") where !dates.add(text) {
            throw UsageError(
                "--dates takes \(Spelling.list(DateUnits.Unit.allCases.map(\.rawValue))), not \(text.quotedForMessage)")
        }
        guard arguments.flag("--output") || arguments.flag("--rows") else { throw UsageError("missing -o FILE") }
        for option in ["--rows", "--discard"] where arguments.flag(option) && !arguments.flag("--store") {
            throw UsageError("\(option) needs --store")
        }
        let paths: [(role: String, path: String)] =
            [("SOURCE", ImportJob.resolved(source))]
            + ["--rows", "--output", "--store", "--extensions"].flatMap { option in
                arguments.values(option).filter { arguments.servers[$0] == nil }.map {
                    (option, ImportJob.resolved($0))
                }
            }
        for (offset, one) in paths.enumerated() {
            let isWhole: Bool = ["xcdatamodeld", "xcdatamodel", "momd"].contains(URL(filePath: one.path).pathExtension)
            guard
                let other = paths.dropFirst(offset + 1).first(where: {
                    isWhole ? $0.path.hasPrefix(one.path) : $0.path == one.path
                })
            else { continue }
            throw UsageError("\(one.role) and \(other.role) must be apart from one another")
        }
        if arguments.value("--output")?.hasSuffix(".swift") == true {
            throw UsageError("FILE is for YAML, and its name is that of Swift source")
        }
        // A second run would take the extensions for source.
        if let folder = arguments.value("--extensions"), ImportJob.resolved(folder).hasPrefix(paths[0].path) {
            throw UsageError("DIR must be outside SOURCE")
        }
    }

    private static func resolved(_ path: String) -> String {
        URL(filePath: path).standardizedFileURL.resolvingSymlinksInPath().path + "/"
    }

    /// The path of the new store, if it is a file.
    private var storePath: String? { storeServer == nil ? arguments.value("--store") : nil }

    func run(console: Console) throws {
        let folders: [URL] = (storePath.map { [$0] } ?? []).flatMap { store in
            sequence(first: URL(filePath: store).standardizedFileURL) { $0.deletingLastPathComponent() }.dropFirst()
                .prefix { !FileManager.default.fileExists(atPath: $0.path) }
        }
        do { try write(console: console) } catch {
            // The working files needed these, and are gone.
            for folder in folders { rmdir(folder.path) }
            throw error
        }
    }

    private func write(console: Console) throws {
        _ = try storePath.map(NewStoreFile.output)
        let destination: ImportDestination? = try storePath.map(ImportDestination.init)
        let copyPath: String =
            destination?.copyPath
            ?? FileManager.default.temporaryDirectory.appending(path: "schemagen-\(UUID().uuidString)").path
        try Interruption.removing(destination?.workingFiles ?? OldStore.files(ofCopyAt: copyPath)) {
            let reading: Reading = try read(copyingTo: copyPath, console: console)
            let files = try NewFiles(reading.files, replacing: arguments.flag("--force"))
            var lines: [String] = []
            if var place = arguments.value("--store") {
                guard let fill = reading.fill else {
                    throw UsageError("--store needs rows: a database as SOURCE, or --rows")
                }
                // The store comes last, since it alone would stand in the way of a second run.
                defer { console.clearProgress() }
                try files.write(around: { write in
                    func fillAndWrite(_ connection: Connection) throws {
                        lines = try fill(connection)
                        try write()
                    }
                    try destination?.store.write(fillAndWrite)
                    if let storeServer { place = try storeServer.createStore(console: console, fillAndWrite) }
                })
                lines[0] = "Wrote \(place)\(lines[0])"
            } else {
                try files.write(around: { try $0() })
            }
            report(reading, stored: lines, console: console)
        }
        withExtendedLifetime(destination) {}
    }

    private func read(copyingTo copyPath: String, console: Console) throws -> Reading {
        func oldStore() throws -> OldStore? {
            try arguments.value("--rows").map { try OldStore(path: $0, copyingTo: copyPath) }
        }
        guard let output = arguments.value("--output") else {
            if arguments.servers[source] != nil { throw UsageError("missing -o FILE") }
            try refuse(["--name", "--extensions", "--dates"], "needs -o FILE")
            let history: SchemaHistory = try Compilation.load(schema: source).onlyHistory()
            var job: StoreImport? = try oldStore().map { StoreImport(from: $0, to: history) }
            if let model = arguments.value("--model") { job?.versions = try ModelVersion(path: model).versions }
            return Reading(fill: job.map { filling($0, console: console) })
        }
        try refuse(["--model"], "is for a schema that you have, so it goes without -o")
        let kind: ImportSource =
            try arguments.servers[source].map { server in
                try refuse(["--rows", "--discard", "--extensions", "--dates"], "is not for a server as SOURCE")
                defer { console.clearProgress() }
                return .staged(try server.support.stage(server.location, progress: console.show))
            } ?? ImportSource(path: source, copyPath: copyPath)
        let name: String = arguments.value("--name") ?? kind.schemaName
        if case .swift = kind {} else { try refuse(["--extensions"], "needs Swift as SOURCE") }
        if case .database = kind {} else { try refuse(["--dates"], "needs a SQLite database as SOURCE") }
        var reading = Reading()
        let imported: ImportedSchema
        var job: StoreImport?
        switch kind {
        case .model(let version):
            imported = try version.schema(named: name, output: output)
            job = try oldStore().map { StoreImport(from: $0, to: SchemaHistory(imported.schema)) }
            job?.versions = version.versions
        case .swift(let path, let files):
            let swift = try SwiftDataSource(path: path, files: files, schemaName: name, output: output)
            imported = swift.imported
            job = try oldStore().map { StoreImport(from: $0, to: SchemaHistory(imported.schema)) }
            job?.isData = swift.isData
            if let folder = arguments.value("--extensions") {
                reading.files = swift.rewrittenFiles.sorted { $0.key < $1.key }.map {
                    (OutputFile($0.key, in: folder), $0.value)
                }
            }
        case .store(let store):
            try refuse(["--rows"], "needs a model as SOURCE, and that is a store")
            imported = try store.schema(named: name, output: output)
            job = StoreImport(from: store, to: SchemaHistory(imported.schema))
        case .database(let path):
            try refuse(
                ["--rows", "--discard"], "is for Core Data and SwiftData, and SOURCE is a plain SQLite database")
            let database = try SourceDatabase(path: path, dates: dates, schemaName: name, output: output)
            (imported, reading.fill) = (database.imported, filling(from: database))
        case .staged(let staged):
            let database = try SourceDatabase(staged, schemaName: name, output: output)
            (imported, reading.fill) = (database.imported, filling(from: database))
        }
        if let job { reading.fill = filling(job, console: console) }
        reading.imported = imported
        reading.files.append((OutputFile(output), imported.text))
        return reading
    }

    private func refuse(_ options: [String], _ reason: String) throws(UsageError) {
        if let option = options.first(where: arguments.flag) { throw UsageError("\(option) \(reason)") }
    }

    private static func contents(objects: Int, links: Int) -> String {
        "\(counted(objects, "object")) and \(counted(links, "many-to-many link"))."
    }

    private func filling(from database: SourceDatabase) -> (Connection) throws -> [String] {
        { connection in
            let (objects, links): (Int, Int) = try database.copyRows(to: connection)
            return [" from \(counted(objects + links, "row")): " + ImportJob.contents(objects: objects, links: links)]
        }
    }

    private func filling(_ given: StoreImport, console: Console) -> (Connection) throws -> [String] {
        var job: StoreImport = given
        job.discarding = Set(arguments.values("--discard"))
        job.progress = console.show
        return { [job] connection in
            let summary: StoreImport.Summary = try job.run(into: connection)
            var lines: [String] = [": " + ImportJob.contents(objects: summary.objects, links: summary.links)]
            if summary.danglingLinks > 0 {
                lines.append("Left out \(counted(summary.danglingLinks, "link")) to objects that were deleted.")
            }
            if !summary.discarded.isEmpty {
                lines.append("Discarded \(Spelling.list(summary.discarded, joinedBy: "and")).".printable)
            }
            if summary.wasMigrated { lines.append("They then took the schema's migrations.") }
            if job.hasExternalTypes {
                lines.append(
                    "External types were written by the names of their fields, without their own code. Call checkIntegrity() "
                        + "in the app once, to see that they decode.")
            }
            return lines
        }
    }

    private func report(_ reading: Reading, stored: [String], console: Console) {
        guard let imported = reading.imported, let path = reading.files.last?.file.path else {
            return stored.forEach(console.print)
        }
        for warning in imported.warnings { console.printError(warning) }
        let count: Int = imported.schema.entities.count
        console.print(
            "Wrote \(path): the schema \(imported.schema.name), with \(count) \(count == 1 ? "entity" : "entities") and "
                + "\(counted(imported.warnings.count, "warning")).")
        if let folder = arguments.value("--extensions") {
            console.print(
                "Wrote \(counted(reading.files.count - 1, "file")) in \(folder), each to take the place of its namesake in \(source)."
            )
        }
        stored.forEach(console.print)
        if !SchemaFiles.isSchemaFile(path) {
            console.print("The plugin and folder searches will miss \(path): give it a name that ends in .schema.yaml.")
        }
        if imported.findingCount > 0 {
            console.print(
                "'\(arguments.program.name) check' has \(counted(imported.findingCount, "warning")) about the design itself."
            )
        }
    }
}
