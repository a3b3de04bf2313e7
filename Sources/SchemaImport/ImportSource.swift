import Foundation
import SchemaCompiler
import SchemaCoreData

/// A source that is broken, or of a kind that cannot be imported.
package struct ImportError: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}

/// What a path holds, judged by its contents and not by its name.
package enum ImportSource {
    case model(ModelVersion)
    /// `files` are the paths within a folder, or nil for one file.
    case swift(path: String, files: [String]?)
    case store(OldStore)
    case database(path: String)
    case staged(StagedDatabase)

    /// A Core Data store is copied to `copyPath`, for as long as the result lives.
    package init(path: String, copyPath: String) throws {
        let resolved: String = URL(fileURLWithPath: path).resolvingSymlinksInPath().path
        let names: [String]?
        do {
            let type: Any? = try FileManager.default.attributesOfItem(atPath: resolved)[.type]
            names =
                type as? FileAttributeType == .typeDirectory
                ? try FileManager.default.contentsOfDirectory(atPath: resolved) : nil
        } catch {
            throw FileError("cannot read", path, because: error)
        }
        if let names {
            let files: [String] = ModelVersion.isModel(holding: names) ? [] : SourceFolder.swiftFiles(in: resolved)
            self = files.isEmpty ? .model(try ModelVersion(folder: path)) : .swift(path: path, files: files)
        } else if try contents(of: path).starts(with: "SQLite format 3\0".utf8) {
            self = try OldStore(ifAt: path, copyingTo: copyPath).map(ImportSource.store) ?? .database(path: path)
        } else {
            self = path.hasSuffix(".swift") ? .swift(path: path, files: nil) : .model(try ModelVersion(file: path))
        }
    }

    /// A name for the schema. All versions of a model give the same one.
    package var schemaName: String {
        var url: URL =
            switch self {
            case .model(let version): version.bundle
            case .store(let store): URL(fileURLWithPath: store.path)
            case .database(let path), .swift(let path, _): URL(fileURLWithPath: path).standardizedFileURL
            case .staged(let database): URL(fileURLWithPath: "/" + Words(database.name).upperCamel)
            }
        if url.lastPathComponent == "Sources" { url.deleteLastPathComponent() }
        let name: String = Words(url.deletingPathExtension().lastPathComponent).upperCamel
        return NameRules.isSchemaName(name) ? name : "Imported"
    }
}

extension OldStore {
    /// Imports the model that the store keeps of itself. `output` is the path that warnings name.
    package func schema(named name: String, output: String) throws -> ImportedSchema {
        guard let model = try cachedModel() else {
            throw ImportError(
                "\(path) keeps no model of itself. Give the app's .xcdatamodeld or .momd as SOURCE, and this store as --rows"
            )
        }
        var reader = ModelReader(path: path, name: name, history: RenameHistory(versions: []))
        try reader.read(model)
        return try reader.draft.finished(as: output)
    }
}

/// A file's bytes. They are mapped, so that looking at the start of a large file is cheap.
func contents(of path: String) throws(FileError) -> Data {
    do {
        return try Data(contentsOf: URL(fileURLWithPath: path), options: .alwaysMapped)
    } catch {
        throw FileError("cannot read", path, because: error)
    }
}
