import SchemaCompiler
import SchemaIR

extension Compilation {
    /// The entity that an argument names: by its stored name or its Swift name, and perhaps as `Schema.Entity`.
    func entity(named name: String) throws -> (schema: Schema, entity: Entity) {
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
        return match
    }
}
