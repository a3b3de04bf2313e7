import SchemaCompiler
import SchemaIR

extension Compilation {
    /// Compiles SCHEMA for a command that writes no Swift, and throws its errors. Warnings are left to `check`.
    static func load(_ path: String) throws -> Compilation {
        let compilation: Compilation = try Compiler.compile(paths: [path], target: \.path)
        guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
        return compilation
    }

    /// For a command that records a schema. Half of one would pass for the whole ever after.
    static func requireWholeSchema(at path: String) throws {
        guard let other = try SchemaOutline.otherPart(ofFileAt: path) else { return }
        throw UsageError("\(other) holds more of this schema; give their folder, or FOLDER:Name")
    }

    /// The schema, for a command that works on one.
    func onlyHistory() throws(UsageError) -> SchemaHistory {
        guard let history = histories.first, histories.count == 1 else {
            let names: String = Spelling.list(schemas.map(\.name), joinedBy: "and")
            throw UsageError("found the schemas \(names); give the file or folder of one of them, or FOLDER:Name")
        }
        return history
    }
}
