/// A kind of stored object. Its lists hold what it declares itself, in declared order, and nothing that it inherits.
package struct Entity: Declaration {
    package var naming: Naming
    package var parent: String?
    package var isAbstract: Bool
    package var hasSnapshot: Bool
    package var attributes: [Attribute]
    package var relationships: [Relationship]
    /// Each constraint names attributes and to-ones. `unique: true` on an attribute is a constraint of one.
    package var uniques: [[String]]
    /// `indexed: true` on an attribute is an index of one key.
    package var indexes: [[SortKey]]

    package init(
        _ naming: Naming, parent: String? = nil, isAbstract: Bool = false, hasSnapshot: Bool = false,
        attributes: [Attribute] = [], relationships: [Relationship] = [], uniques: [[String]] = [],
        indexes: [[SortKey]] = []
    ) {
        self.naming = naming
        self.parent = parent
        self.isAbstract = isAbstract
        self.hasSnapshot = hasSnapshot
        self.attributes = attributes
        self.relationships = relationships
        self.uniques = uniques
        self.indexes = indexes
    }

    /// The names of its own stored attributes and relationships, without those that it inherits.
    var storedPropertyNames: [String] { attributes.filter { !$0.isTransient }.map(\.name) + relationships.map(\.name) }
}

/// A property and a direction, in an index or an `orderBy`.
package struct SortKey: Hashable, Sendable {
    package var property: String
    package var isDescending: Bool

    package init(_ property: String, isDescending: Bool = false) {
        self.property = property
        self.isDescending = isDescending
    }

    /// Reads `title` or `-title`.
    package init(spelling: String) {
        isDescending = spelling.hasPrefix("-")
        property = isDescending ? String(spelling.dropFirst()) : spelling
    }

    /// The key as a schema writes it.
    package var spelling: String { isDescending ? "-" + property : property }
}
