import SchemaIR

/// Finds schema files.
package enum SchemaFiles {
    package static func isSchemaFile(_ path: String) -> Bool {
        path.hasSuffix(".schema.yaml") || path.hasSuffix(".schema.yml")
    }

    /// Each path that is a file, whatever its name, and the schema files beneath each that is a folder.
    /// `FOLDER:Name` stands for the files of one schema there. A file that is reached twice is listed once.
    package static func find(in paths: [String]) throws(FileError) -> [String] {
        var found: [String] = []
        for path in paths {
            if let selection = SchemaSelection(path) {
                found += try selection.files()
                continue
            }
            let type: FileAttributeType = try type(of: path)
            guard type == .typeRegular || type == .typeDirectory else {
                throw FileError("cannot read \(path): it is neither a file nor a folder")
            }
            let files: [String] = type == .typeRegular ? [path] : try all(in: path)
            guard !files.isEmpty else { throw FileError("no *.schema.yaml or *.schema.yml file in \(path)") }
            found += files
        }
        var seen: Set<String> = []
        return found.filter { seen.insert(resolved($0)).inserted }
    }

    /// The schema files beneath a folder, which may be none.
    package static func all(in folder: String) throws(FileError) -> [String] {
        var visited: Set<String> = []
        return try search(folder, visited: &visited)
    }

    /// Hidden entries are passed over: `.build` holds other packages' schemas, and editors leave hidden copies.
    private static func search(_ folder: String, visited: inout Set<String>) throws(FileError) -> [String] {
        guard visited.insert(resolved(folder)).inserted else { return [] }
        let names: [String]
        do {
            names = try FileManager.default.contentsOfDirectory(atPath: folder)
        } catch {
            throw FileError("cannot read", folder, because: error)
        }
        var found: [String] = []
        for name in names.sorted() where !name.hasPrefix(".") {
            let path: String = folder == "." ? name : folder.hasSuffix("/") ? folder + name : folder + "/" + name
            let type: FileAttributeType? = isSchemaFile(name) ? try type(of: path) : try? type(of: path)
            if type == .typeDirectory {
                found += try search(path, visited: &visited)
            } else if type == .typeRegular, isSchemaFile(name) {
                found.append(path)
            }
        }
        return found
    }

    package static func isFolder(_ path: String) -> Bool { (try? type(of: path)) == .typeDirectory }

    /// A path up to its last slash, or nothing if it has none: the prefix for the names beside it.
    package static func prefix(of path: String) -> String { path.lastIndex(of: "/").map { String(path[...$0]) } ?? "" }

    /// The names in a folder that are not hidden, in order. A folder that cannot be read has none.
    package static func names(in folder: String) -> [String] {
        ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).filter { !$0.hasPrefix(".") }.sorted()
    }

    /// A file's folder, or a folder and those beneath it, each as a prefix for the names in it.
    static func folders(at path: String) -> [String] {
        guard isFolder(path) else { return [prefix(of: path)] }
        var visited: Set<String> = []
        var found: [String] = []
        var pending: [String] = [path]
        while let folder = pending.popLast() {
            guard visited.insert(resolved(folder)).inserted else { continue }
            let prefix: String = folder == "." ? "" : folder.hasSuffix("/") ? folder : folder + "/"
            found.append(prefix)
            pending += names(in: folder).map { prefix + $0 }.filter(isFolder)
        }
        return found
    }

    /// The path with no links, `.` or `..` in it.
    package static func resolved(_ path: String) -> String { URL(fileURLWithPath: path).resolvingSymlinksInPath().path }

    private static func type(of path: String) throws(FileError) -> FileAttributeType {
        do {
            let type: FileAttributeType? =
                try FileManager.default.attributesOfItem(atPath: resolved(path))[.type] as? FileAttributeType
            // A link that is still a link once resolved leads nowhere.
            guard let type, type != .typeSymbolicLink else { throw CocoaError(.fileReadNoSuchFile) }
            return type
        } catch {
            throw FileError("cannot read", path, because: error)
        }
    }
}
