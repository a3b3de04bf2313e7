import SchemaCompiler
import SchemaGate
import SchemaIR

extension Compilation {
    /// Compiles schemas for a command that writes no Swift, and throws their errors. Warnings are left to `check`.
    static func load(_ paths: [String]) throws -> Compilation {
        let compilation: Compilation = try Compiler.compile(paths: paths, target: \.path)
        guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
        return compilation
    }

    /// The same for a SCHEMA argument, which may be a name or be left out where there is a project file.
    static func load(schema argument: String?) throws -> Compilation {
        try load(Workspace().schemas(argument.map { [$0] } ?? []))
    }

    /// Compiles schemas alone, so that they can be read while their history needs mending.
    static func load(ignoringMigrations paths: [String]) throws -> Compilation {
        try load(files: SchemaFiles.find(in: paths).map(SourceFile.init(contentsOf:)))
    }

    static func load(files: [SourceFile]) throws -> Compilation {
        let compilation: Compilation = Compiler.compile(files, target: \.path)
        guard !compilation.hasErrors else { throw CompilationFailure(compilation.diagnostics) }
        return compilation
    }

    /// For a command that records a schema. Half of one would pass for the whole ever after.
    static func requireWholeSchema(at paths: [String], in workspace: Workspace) throws {
        guard let other = try workspace.completing(paths).dropFirst(paths.count).first else { return }
        let whole: String = try workspace.project() == nil ? "FOLDER:Name" : "the schema's name"
        throw UsageError("\(other) holds more of this schema; give their folder, or \(whole)")
    }

    /// The schema, for a command that works on one.
    func onlyHistory() throws(UsageError) -> SchemaHistory {
        guard let history = histories.first, histories.count == 1 else {
            let names: String = Spelling.list(schemas.map(\.name), joinedBy: "and")
            let other: String = ProjectFile.find(from: ".") == nil ? "FOLDER:Name" : "its name"
            throw UsageError("found the schemas \(names); give the file or folder of one of them, or \(other)")
        }
        return history
    }

    /// The gate of the schema, for a command that works on one.
    func onlyGate() throws -> Gate {
        guard let gate = Gate(try onlyHistory(), in: self, log: DiagnosticLog()) else {
            throw CompilationFailure(diagnostics)
        }
        return gate
    }
}
