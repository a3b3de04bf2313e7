import SchemaCompiler
import SchemaIR

extension Compilation {
    /// Compiles SCHEMA for a command that writes no Swift, and throws its errors. Warnings are left to `check`.
    static func load(_ path: String) throws -> Compilation {
        let compilation: Compilation = try Compiler.compile(paths: [path], target: \.path)
        guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
        return compilation
    }

    /// The schema, for a command that works on one.
    func onlyHistory() throws(UsageError) -> SchemaHistory {
        guard let history = histories.first, histories.count == 1 else {
            let names: String = Spelling.list(schemas.map(\.name), joinedBy: "and")
            throw UsageError("found the schemas \(names); give the file or folder of one of them")
        }
        return history
    }
}
