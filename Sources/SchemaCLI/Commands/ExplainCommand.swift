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
        let match: (schema: Schema, entity: Entity) = try Compilation.load(schema: path).entity(named: name)
        console.write(DeletionExplanation(deleting: match.entity.name, in: match.schema).text)
        return .success
    }
}
