import SchemaIR

extension SchemaFiles {
    /// The folder of the SwiftPM target that a file lies in, going by the usual layout of a package.
    package static func packageTarget(of path: String) -> String? {
        let folders: ArraySlice<Substring> = URL(fileURLWithPath: path).standardizedFileURL.path.split(separator: "/")
            .dropLast()
        return folders.dropLast().lastIndex { $0 == "Sources" || $0 == "Tests" }
            .map { "/" + folders[...($0 + 1)].joined(separator: "/") }
    }
}
