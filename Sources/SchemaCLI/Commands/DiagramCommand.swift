import SchemaCompiler
import SchemaDiagram
import SchemaIR

extension Command {
    static let diagram: Command = Command(
        name: "diagram", operands: ["[SCHEMA]"], summary: "Draw the entities, cardinalities and delete rules",
        details: "GitHub shows Mermaid in Markdown. For a picture, pipe DOT into Graphviz: dot -Tsvg -o schema.svg",
        options: [
            Option(name: "--around", value: "ENTITY", help: "Draw only this entity and its neighbours"),
            .choice("--format", of: DiagramFormat.self, help: "The diagram's language (default: mermaid)"),
        ]
    ) { arguments, console in
        let format: DiagramFormat = try arguments.choice("--format") ?? .mermaid
        let compilation: Compilation = try Compilation.load(schema: arguments.operands.first)
        if let name = arguments.value("--around") {
            let (schema, entity): (Schema, Entity) = try compilation.entity(named: name)
            console.write(format.render(schema, around: entity.name))
        } else {
            console.write(format.render(compilation.schemas))
        }
        return .success
    }
}
