import Foundation
import SchemaCompiler

/// One version of a Core Data model: the XML file that Xcode edits.
package struct ModelVersion {
    let path: String
    /// Why this version was taken, where the model does not say which is current.
    private(set) var fallbackReason: String?

    init(file path: String) throws {
        let data: Data = try contents(of: path)
        if data.starts(with: "bplist".utf8) { throw ModelVersion.binary(path) }
        // The first character is looked for among a few bytes, which leaves room for a byte order mark and blank lines.
        guard data.prefix(64).contains(UInt8(ascii: "<")) else {
            throw ImportError(
                "\(path) is \(data.isEmpty ? "empty" : "neither a Core Data model nor an unencrypted SQLite database")")
        }
        self.path = path
    }

    /// Takes an `.xcdatamodel`, or the current version of an `.xcdatamodeld`.
    init(folder: String) throws {
        let names: [String]
        do {
            names = try FileManager.default.contentsOfDirectory(atPath: folder)
        } catch {
            throw FileError("cannot read", folder, because: error)
        }
        let prefix: String = folder.hasSuffix("/") ? folder : folder + "/"
        if names.contains("contents") {
            try self.init(file: prefix + "contents")
            return
        }
        if names.contains(where: { $0 == "elements" || $0.hasSuffix(".mom") }) { throw ModelVersion.binary(folder) }
        let versions: [String] = ModelVersion.versions(among: names)
        guard let highest = versions.last
        else {
            throw ImportError(
                "\(folder) holds no Core Data model; give an .xcdatamodeld, an .xcdatamodel or a SQLite file")
        }
        let named: String? = ModelVersion.currentName(in: prefix + ".xccurrentversion")
        let current: String? =
            versions.first { $0 == named } ?? versions.first { $0.lowercased() == named?.lowercased() }
        try self.init(folder: prefix + (current ?? highest))
        guard current == nil, named != nil || versions.count > 1 else { return }
        fallbackReason =
            (named.map { "the model's current version, '\($0)', is missing" } ?? "the model names no current version")
            + ", so this is '\(highest)', which has the highest number; give an .xcdatamodel to choose another"
    }

    /// Imports the model. `output` is the path that warnings name.
    package func schema(named name: String, output: String) throws -> ImportedSchema {
        let model: XMLTag = try XMLTag.read(path)
        let hasRenames: Bool = model.children.contains { $0.isRenamed || $0.children.contains(where: \.isRenamed) }
        var reader: ModelReader = ModelReader(
            path: path, name: name, history: RenameHistory(versions: hasRenames ? earlierVersions : []))
        if let fallbackReason { reader.draft.changed(fallbackReason) }
        try reader.read(model)
        return try reader.draft.finished(as: output)
    }

    /// The outermost part of the path that belongs to the model.
    var bundle: URL {
        var url: URL = URL(fileURLWithPath: path).standardizedFileURL
        for suffix in ["xcdatamodel", "xcdatamodeld"] where url.deletingLastPathComponent().pathExtension == suffix {
            url.deleteLastPathComponent()
        }
        return url
    }

    private var earlierVersions: [String] {
        guard bundle.pathExtension == "xcdatamodeld" else { return [] }
        let own: String = URL(fileURLWithPath: path).standardizedFileURL.deletingLastPathComponent().lastPathComponent
        let names: [String] = (try? FileManager.default.contentsOfDirectory(atPath: bundle.path)) ?? []
        return ModelVersion.versions(among: names).prefix { $0 != own }.map { "\(bundle.path)/\($0)/contents" }
    }

    private static func binary(_ path: String) -> ImportError {
        ImportError(
            "\(path) is a compiled or binary-format model, which cannot be read. Give the .xcdatamodeld of the project; "
                + "if that is binary too, open it in Xcode, set its Tools Version to Automatic and save it")
    }

    private static func currentName(in path: String) -> String? {
        let entries: [XMLTag] = (try? XMLTag.read(path))?.all("dict").first?.children ?? []
        return zip(entries, entries.dropFirst()).first { $0.0.text == "_XCCurrentVersionName" }?.1.text
    }

    /// The versions by the numbers in their names: `V22` comes before `V 23`, and `2.9` before `2.100.0`.
    private static func versions(among names: [String]) -> [String] {
        func numbers(_ name: String) -> [Int] { name.split { !$0.isNumber }.compactMap { Int($0) } }
        return names.filter { $0.hasSuffix(".xcdatamodel") && !$0.hasPrefix(".") }.sorted()
            .sorted { numbers($0).lexicographicallyPrecedes(numbers($1)) }
    }
}
