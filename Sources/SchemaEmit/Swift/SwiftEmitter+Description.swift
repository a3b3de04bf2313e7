import SchemaIR

// Writes what tells the runtime about the schema.
//
// Teams commit the output, and git merges it line by line. So no line speaks for the whole schema: each declaration is
// a block that ends with its own part of the schema's JSON, and the runtime joins the parts and hashes them. Git also
// wants an unchanged line between two edits, so a block's first and last lines name it and say nothing else:
//
//     // MARK: - Book
//     final class Book { ... }
//     private let _BookDeclaration: SchemaDeclaration = .init(
//         json: #"{"name":"Book","attributes":[...]}"#,
//         model: Book.self)
//
// The one exception is the schema's format, in its settings. A merge that leaves it stale does no harm: the fingerprint
// does not hold it, and a store's format is worked out from the declarations.
extension SwiftEmitter {
    var mapping: String { "_\(index.schema.name)SchemaMapping" }

    /// The name of the global that describes a declaration.
    func global(for declaration: some Declaration) -> String { "_\(declaration.swiftName)Declaration" }

    /// `globals` are those of the enums, the structs and the entities, each in the order of their stored names.
    mutating func emitDefinition(_ history: SchemaHistory, globals: [String]) {
        let name: String = history.schema.name + "Schema"
        code.line()
        code.line("/// Opens a store of these models: `ModelContainer(for: \(name).self, at: url)`.")
        code.open("\(access)nonisolated enum \(name): RuntimeSupport.PersistentSchema {")
        code.open("\(access)static let _definition: RuntimeSupport.SchemaDefinition = .init(")
        emitJSON(history.schema.settings)
        if !history.schema.externalTypes.isEmpty { code.line("hasExternalTypes: true,") }
        code.open("declarations: [")
        for global in globals { code.line(global + ",") }
        code.close("],")
        emitMigrations(history.migrations)
        code.close("    mapping: { \(mapping) })")
        code.close()
        code.line()
        code.line("private nonisolated let \(mapping): RuntimeSupport.SchemaMapping = .init(\(name)._definition)")
        code.line()
        code.line("// Keeps the public import above in use at every access level.")
        code.line("@usableFromInline typealias _\(name)Import = RuntimeSupport.PersistentObject")
    }

    private mutating func emitMigrations(_ migrations: [Migration]) {
        guard !migrations.isEmpty else { return code.line("migrations: [:],") }
        code.open("migrations: [")
        for (migration, text) in zip(migrations, migrations.embeddedTexts) {
            let json: String = text.isEmpty ? "\"\"" : SwiftText.rawLiteral(text)
            for name in migration.names { code.line("\(SwiftText.literal(name)): \(json),") }
        }
        code.close("],")
    }

    mutating func emitBlock(_ type: EnumType) {
        beginBlock(type)
        emit(type)
        openDescription(of: type)
        emitJSON(of: Schema(name: "", enums: [type]), under: "enums")
        closeDescription(of: type, label: "enumeration")
    }

    mutating func emitBlock(_ type: StructType) {
        beginBlock(type)
        emit(type)
        openDescription(of: type)
        emitJSON(of: Schema(name: "", structs: [type]), under: "structs")
        closeDescription(of: type, label: "structure")
    }

    mutating func emitBlock(_ entity: Entity) {
        beginBlock(entity)
        emit(entity)
        openDescription(of: entity)
        let types: [String] = entity.attributes.filter { $0.type.isStructured && !$0.isTransient }.map {
            "\(SwiftText.literal($0.name)): \(spelling(of: $0.type.unwrapped)).self,"
        }
        if !types.isEmpty {
            code.open("types: [")
            for type in types { code.line(type) }
            code.close("],")
        }
        emitJSON(of: Schema(name: "", entities: [entity]), under: "entities")
        emitDescendants(of: entity)
        closeDescription(of: entity, label: "model")
    }

    /// A subclass's slots and initialiser follow from its ancestors' properties. If one branch changed those while
    /// another added a subclass, a clean merge would leave it reading the wrong slots. These lines, straight after the
    /// ancestor's JSON, make that merge a conflict.
    private mutating func emitDescendants(of entity: Entity) {
        guard index.hasChildren(entity.name) else { return }
        let properties: String =
            Schema(name: "", entities: [entity]).json(.recorded).text
            + JSON.strings(entity.attributes.map(\.name) + entity.relationships.map(\.name)).text
        let revision: Substring = digest(of: properties).suffix(8)
        for descendant in index.family(of: entity.name).dropFirst().sortedByName() {
            code.line("// \(descendant.swiftName) inherits revision \(revision).")
        }
    }

    mutating func beginBlock(_ declaration: some Declaration) {
        code.line()
        code.line("// MARK: - \(declaration.swiftName)")
    }

    private mutating func openDescription(of declaration: some Declaration) {
        code.line()
        code.open("private nonisolated let \(global(for: declaration)): RuntimeSupport.SchemaDeclaration = .init(")
    }

    private mutating func closeDescription(of declaration: some Declaration, label: String) {
        code.close("    \(label): \(SwiftText.name(declaration.swiftName)).self)")
    }

    /// Writes the JSON of the only declaration that a schema has under `section`.
    private mutating func emitJSON(of schema: Schema, under section: String) {
        emitJSON { schema.json($0)[section]?.elements?.first ?? .null }
    }

    private mutating func emitJSON(_ json: (Schema.Detail) -> JSON) {
        let (identity, recorded): (String, String) = (json(.identity).text, json(.recorded).text)
        if identity != recorded { code.line("identity: \(SwiftText.rawLiteral(identity)),") }
        code.line("json: \(SwiftText.rawLiteral(recorded)),")
    }
}
