import SchemaIR

/// What compiling some files found.
package struct Compilation: Sendable {
    /// The schemas by name, or none if there is an error.
    package var histories: [SchemaHistory] = []
    /// Each schema's positions, under its name.
    package var sourceMaps: [String: SourceMap] = [:]
    /// Each schema's migration files, under its name, if it was compiled from paths.
    package var migrationFolders: [String: MigrationFolder] = [:]
    /// Errors and warnings, in source order.
    package var diagnostics: [Diagnostic] = []
    /// The findings of `Rule.optional`, which `RuleLevels` lets through where a project asks for them.
    package var optionalDiagnostics: [Diagnostic] = []

    package var schemas: [Schema] { histories.map(\.schema) }
    package var hasErrors: Bool { diagnostics.contains(where: \.isError) }
}

/// The errors of a schema that was expected to compile.
package struct CompilationFailure: Error, CustomStringConvertible {
    package let diagnostics: [Diagnostic]

    package init(_ diagnostics: [Diagnostic]) { self.diagnostics = diagnostics }

    package var description: String { DiagnosticFormat.text.render(diagnostics) }
}

/// Turns YAML into the IR.
package enum Compiler {
    /// Compiles the text of one schema file. Warnings are dropped.
    package static func schema(_ yaml: String) throws(CompilationFailure) -> Schema {
        let compilation: Compilation = compile([SourceFile(path: "input.schema.yaml", text: yaml)])
        guard let schema = compilation.schemas.first else { throw CompilationFailure(compilation.diagnostics) }
        return schema
    }

    /// Compiles the schema files at the paths, each a file or a folder to search, with their migrations.
    ///
    /// With `baselines`, under each schema's name, it is left to the gate to check that the migrations lead to the schema.
    package static func compile(
        paths: [String], target: (SourceFile) -> String? = { _ in "" }, baselines: [String: Baseline]? = nil
    ) throws(FileError) -> Compilation {
        var compilation: Compilation = compile(
            try SchemaFiles.find(in: paths).map(SourceFile.init(contentsOf:)), target: target)
        compilation.diagnostics += HiddenSchemaFiles.diagnostics(beneath: paths)
        return try compilation.withMigrations(at: paths, baselines: baselines)
    }

    /// Compiles schema files. Those that give the same name form one schema.
    ///
    /// `target` names the Swift module that a file's code goes into, or gives nil where that is not known.
    /// By default all go into one.
    package static func compile(_ files: [SourceFile], target: (SourceFile) -> String? = { _ in "" }) -> Compilation {
        analyze(files, target: target).compilation
    }

    /// The same, with each schema as it was read, errors and all. An editor needs no more to find its way around.
    package static func analyze(_ files: [SourceFile], target: (SourceFile) -> String?) -> (
        compilation: Compilation, drafts: [SchemaDraft]
    ) {
        let log: DiagnosticLog = DiagnosticLog()
        let drafts: [SchemaDraft] = group(files.sorted { $0.path < $1.path }, log: log)
        for draft in drafts { draft.check() }
        checkTypeCollisions(among: drafts, target: target, log: log)
        checkSimilarNames(among: drafts, target: target, log: log)
        var compilation = Compilation()
        if log.errorCount == 0 {
            compilation.histories = drafts.sorted { $0.name < $1.name }.map { SchemaHistory($0.schema) }
            compilation.sourceMaps = Dictionary(uniqueKeysWithValues: drafts.map { ($0.name, $0.sourceMap) })
            for draft in drafts { OptionalRules(schema: draft).run() }
        }
        let silenced: [String: [Rule]] = Dictionary(
            drafts.flatMap { draft in draft.sourceFiles.map { ($0.path, draft.silenced) } }, uniquingKeysWith: +)
        for diagnostic in log.diagnostics
        where silenced[diagnostic.position.file.path]?.contains(diagnostic.rule) != true {
            if Rule.optional.contains(diagnostic.rule) {
                compilation.optionalDiagnostics.append(diagnostic)
            } else {
                compilation.diagnostics.append(diagnostic)
            }
        }
        return (compilation, drafts)
    }

    private static func group(_ files: [SourceFile], log: DiagnosticLog) -> [SchemaDraft] {
        var drafts: [SchemaDraft] = []
        var unreadWords: Set<String> = []
        for file in files {
            guard let root = YAMLNode.parse(file, log: log) else {
                if file.bytes.count <= Limits.fileSize, files.count > 1 { unreadWords.formUnion(file.declaredWords) }
                continue
            }
            let document: YAMLMapping = YAMLMapping(
                root, for: "a schema file", keys: Vocabulary.file, ignoringPrefix: "x-", log: log)
            let node: YAMLNode? = document.require("schema", of: "the file", at: file.start, example: "Library")
            let name: String? = node?.text(for: "'schema'", log: log)
            let hasUnreadTypes: Bool = Vocabulary.sections.contains {
                document[$0].map { $0.kind != .mapping && !$0.isNull } ?? false
            }
            if name == nil || document.hasStrayContent || hasUnreadTypes { unreadWords.formUnion(file.declaredWords) }
            guard let node, let name else { continue }
            if let draft = drafts.first(where: { $0.name.lowercased() == name.lowercased() }) {
                draft.documents.append(document)
                guard draft.name != name else { continue }
                log.report(
                    .conflictingSetting, "schemas '\(name)' and '\(draft.name)' differ only in case", at: node.position,
                    fix: "did you mean '\(draft.name)'?",
                    notes: [Diagnostic.Note("the other is here", at: draft.position)])
            } else {
                drafts.append(SchemaDraft(name: name, at: node.position, log: log))
                drafts[drafts.count - 1].documents = [document]
            }
        }
        for draft in drafts { draft.unreadWords = unreadWords }
        return drafts
    }
}

extension SourceFile {
    /// The words that stand before a colon, which include the names of the types that the file was meant to declare.
    fileprivate var declaredWords: [String] {
        bytes.split(separator: UInt8(ascii: ":"), omittingEmptySubsequences: false).dropLast().map { before in
            let start: Int? = before.lastIndex { $0 <= 0x20 || $0 == UInt8(ascii: "{") || $0 == UInt8(ascii: ",") }
            return String(decoding: before[(start.map { $0 + 1 } ?? before.startIndex)...], as: UTF8.self)
        }
    }
}
