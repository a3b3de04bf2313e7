import SchemaCompiler
import SchemaDiagram

extension Command {
    static let diagram: Command = Command(
        name: "diagram", operands: ["[SCHEMA]"], summary: "Draw the entities, cardinalities and delete rules",
        details: "GitHub shows Mermaid in Markdown. For a picture, pipe DOT into Graphviz: dot -Tsvg -o schema.svg",
        options: [.choice("--format", of: DiagramFormat.self, help: "The diagram's language (default: mermaid)")]
    ) { arguments, console in
        let format: DiagramFormat = try arguments.choice("--format") ?? .mermaid
        console.write(format.render(try Compilation.load(schema: arguments.operands.first).schemas))
        return .success
    }
}
