import Foundation
import SchemaCompiler

/// The schema files that are compiled together with an open file.
///
/// They are those of the project file's `schemas`, or else those of the SwiftPM target, or else those in the same folder.
struct Scope {
    let documents: Documents
    let paths: [String]
    let rules: RuleLevels

    init(of document: Document, among documents: Documents) {
        self.documents = documents
        guard document.hasFile else {
            let isSchema: Bool = SourceText(document.file).root?.entries.contains { $0.name == "schema" } ?? true
            (paths, rules) = (isSchema ? [document.path] : [], RuleLevels())
            return
        }
        var folder: URL = URL(fileURLWithPath: document.path).deletingLastPathComponent()
        // The schema lies beside `Migrations/<Schema>`.
        if document.isHistory { folder = folder.deletingLastPathComponent().deletingLastPathComponent() }
        let project: ProjectFile? = ProjectFile.find(from: folder.path).flatMap { try? documents.read($0) }
            .map { ProjectFile($0, log: DiagnosticLog()) }
        rules = project?.rules ?? RuleLevels()
        func isOwn(_ path: String) -> Bool {
            document.isHistory ? Scope.folder(of: path) == folder.path : path == document.path
        }
        let listed: [String] = Scope.files(at: project?.schemas ?? [], among: documents)
        if listed.contains(where: isOwn) {
            paths = listed
        } else if !document.isHistory, !SchemaFiles.isSchemaFile(document.path) {
            paths = []
        } else if let target = Scope.packageTarget(of: document.path),
            case let files = Scope.files(at: [target], among: documents), files.contains(where: isOwn)
        {
            paths = files
        } else {
            let beside: [String] =
                SchemaFiles.names(in: folder.path).map { folder.appending(path: $0).path }
                + documents.all.map(\.path).filter { Scope.folder(of: $0) == folder.path }
            paths = Set(beside.filter(SchemaFiles.isSchemaFile)).sorted()
        }
    }

    /// Whether the file is one of the schema files.
    func holds(_ document: Document) -> Bool { paths.contains(document.path) }

    /// A file that has gone since it was listed is left out.
    func read() -> [SourceFile] { paths.compactMap { try? documents.read($0) } }

    /// With the open files that have not been saved yet.
    private static func files(at places: [String], among documents: Documents) -> [String] {
        let found: [String] = places.flatMap { place in
            let folder: String = SchemaFiles.resolved(place) + "/"
            return documents.listings.files(at: place)
                + documents.all.map(\.path).filter {
                    $0.hasPrefix(folder) && SchemaFiles.isSchemaFile($0)
                        && !$0.dropFirst(folder.count - 1).contains("/.")
                        && !FileManager.default.fileExists(atPath: $0)
                }
        }
        return Set(found).sorted()
    }

    private static func packageTarget(of path: String) -> String? {
        SchemaFiles.packageTarget(of: path).flatMap {
            FileManager.default.fileExists(atPath: $0 + "/../../Package.swift") ? $0 : nil
        }
    }

    private static func folder(of path: String) -> String {
        URL(fileURLWithPath: path).deletingLastPathComponent().path
    }
}

extension Document {
    var isHistory: Bool { MigrationFolder.isHistoryFile(path) }
    var isProjectFile: Bool {
        hasFile && [ProjectFile.fileName, ProjectFile.slipOfFileName].contains { path.hasSuffix("/" + $0) }
    }
}
