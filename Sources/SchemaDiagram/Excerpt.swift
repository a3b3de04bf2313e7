import SchemaIR

/// The part of a schema that a diagram shows.
struct Excerpt {
    let entities: [Entity]
    let links: [Link]
    /// The entity that it is about, if any.
    let centre: String?

    init(_ schema: Schema) {
        (entities, links, centre) = (schema.entities, SchemaIndex(schema).links(), nil)
    }

    /// An entity with its ancestors and subclasses, and the links that every object of it has, with their far ends.
    ///
    /// A link to an ancestor is one of those, even if it is one-way and the ancestor declares no side of it.
    init(_ schema: Schema, around name: String) {
        let index = SchemaIndex(schema)
        let lineage: Set<String> = Set(index.lineage(of: name).map(\.name))
        links = index.links().filter { !lineage.isDisjoint(with: $0.entities) }
        let shown: Set<String> = lineage.union(index.family(of: name).map(\.name)).union(links.flatMap(\.entities))
        entities = schema.entities.filter { shown.contains($0.name) }
        centre = name
    }
}

extension Link {
    fileprivate var entities: [String] { [first.owner, first.property.destination] }
}
