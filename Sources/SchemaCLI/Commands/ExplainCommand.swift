import SchemaCompiler
import SchemaEmit
import SchemaIR

extension Command {
    static let explain: Command = Command(
        name: "explain", operands: ["[SCHEMA]", "ENTITY"],
        summary: "Say what deleting an entity deletes, unlinks and is blocked by",
        details: "ENTITY is a stored name or a Swift name. Write Schema.Entity where several schemas have it."
    ) { arguments, console in
        let name: String = arguments.operands[arguments.operands.count - 1]
        let path: String? = arguments.operands.dropLast().first
        if path == nil, name.contains("/") || SchemaFiles.isSchemaFile(name) { throw UsageError("missing ENTITY") }
        let schemas: [Schema] = try Compilation.load(schema: path).schemas
        let matches: [(schema: Schema, entity: Entity)] = schemas.compactMap { schema in
            let bare: String = name.hasPrefix(schema.name + ".") ? String(name.dropFirst(schema.name.count + 1)) : name
            return (schema.entities.first { $0.name == bare } ?? schema.entities.first { $0.swiftName == bare })
                .map { (schema, $0) }
        }
        guard let match = matches.first else {
            throw UsageError(unknown: "entity", name, among: schemas.flatMap(\.entities).map(\.name))
        }
        guard matches.count == 1 else {
            let choices: [String] = matches.map { "\($0.schema.name).\($0.entity.name)" }
            throw UsageError("several schemas have '\(name)'; write \(Spelling.list(choices))")
        }
        console.write(DeletionExplanation(deleting: match.entity.name, in: match.schema).text)
        return .success
    }
}
