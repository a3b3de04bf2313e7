import SchemaIR

/// The languages that a diagram can be written in.
package enum DiagramFormat: String, CaseIterable, Sendable {
    case mermaid, dot

    /// One diagram of all the schemas' entities, cardinalities and delete rules.
    package func render(_ schemas: [Schema]) -> String { text(of: Diagram(schemas)) }

    /// A diagram of one entity, given by its stored name, and its neighbours.
    package func render(_ schema: Schema, around entity: String) -> String {
        text(of: Diagram(Excerpt(schema, around: entity)))
    }

    private func text(of diagram: Diagram) -> String {
        (self == .mermaid ? diagram.mermaid : diagram.dot).joined(separator: "\n") + "\n"
    }
}
