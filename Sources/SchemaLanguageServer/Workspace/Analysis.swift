import SchemaCompiler
import SchemaIR

/// Some schema files as the compiler read them, errors and all.
final class Analysis {
    let files: [SourceFile]
    let compilation: Compilation
    let schemas: [SchemaDraft]
    /// The files that are not YAML as they stand, and were repaired or left out.
    private(set) var unreadable: [String] = []
    private var texts: [String: SourceText] = [:]

    init(_ files: [SourceFile]) {
        self.files = files
        (compilation, schemas) = Compiler.analyze(files) { SchemaFiles.packageTarget(of: $0.path) }
    }

    /// With `repairing`, a half-typed file counts for as much of it as can be read.
    convenience init(of scope: Scope, repairing: Bool) { self.init(scope.read(), repairing: repairing) }

    convenience init(_ files: [SourceFile], repairing: Bool) {
        let broken: [String] =
            repairing ? files.filter { YAMLNode.parse($0, log: DiagnosticLog()) == nil }.map(\.path) : []
        self.init(files.map { broken.contains($0.path) ? SyntaxRepair.repaired($0) : $0 })
        unreadable = broken
        for (typed, repaired) in zip(files, self.files) where typed !== repaired {
            texts[typed.path] = SourceText(repaired, repairing: SourceText(typed))
        }
    }

    func text(at path: String) -> SourceText? { files.first { $0.path == path }.map(text) }

    /// For any file that a position names, which may be a migration.
    func text(of file: SourceFile) -> SourceText {
        if let text = texts[file.path] { return text }
        let text = SourceText(files.contains { $0 === file } ? file : Documents.asShown(file))
        texts[file.path] = text
        return text
    }

    func schema(holding path: String) -> SchemaDraft? {
        schemas.first { $0.sourceFiles.contains { $0.path == path } }
    }

    /// The declaration whose name is at a position.
    func draft(at position: SourcePosition) -> Draft? {
        schema(holding: position.file.path)?.declarations.first { $0.position == position }
    }

    /// The IR of a schema whose own files have no error.
    func checked(_ schema: SchemaDraft) -> Schema? {
        let own: Set<String> = Set(schema.sourceFiles.map(\.path))
        let others: Set<String> = Set(schemas.flatMap(\.sourceFiles).map(\.path)).subtracting(own)
        let isSound: Bool = compilation.diagnostics.allSatisfy { !$0.isError || others.contains($0.position.file.path) }
        return isSound && unreadable.allSatisfy(others.contains) ? schema.schema : nil
    }
}

extension SchemaDraft {
    /// The types and their members. A mixin's attributes come again with each entity that uses it.
    var declarations: [Draft] { declared.flatMap { [$0] + $0.members } }
}
