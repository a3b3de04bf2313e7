/// A relationship together with its inverse, classified once so that no later stage works the pair out again.
package struct Link: Equatable, Sendable {
    package enum Kind: Equatable, Sendable {
        /// `first` is a to-one, and so is `second`.
        case oneToOne
        /// `first` is a to-one. `second` is a to-many, or is missing.
        case manyToOne
        /// `first` is a to-many. `second` is a to-many, or is missing.
        case manyToMany
    }

    package let kind: Kind
    /// The to-one side of a many-to-one, and otherwise the side whose path sorts first.
    package let first: Owned<Relationship>
    /// The inverse: nil for a one-way relationship, and equal to `first` for one that is its own inverse.
    package let second: Owned<Relationship>?

    /// Whether the relationship is its own inverse.
    package var isSymmetric: Bool { second?.path == first.path }
}

extension SchemaIndex {
    /// The link that a relationship is a side of. Both sides give the same one.
    package func link(of side: Owned<Relationship>) -> Link {
        guard let other = inverse(of: side.property) else {
            return Link(kind: side.property.isToMany ? .manyToMany : .manyToOne, first: side, second: nil)
        }
        let isMixed: Bool = side.property.isToMany != other.property.isToMany
        let leads: Bool = isMixed ? other.property.isToMany : side.path <= other.path
        return Link(
            kind: isMixed ? .manyToOne : side.property.isToMany ? .manyToMany : .oneToOne,
            first: leads ? side : other, second: leads ? other : side)
    }

    /// Every link once, in the order of their first sides' paths.
    package func links() -> [Link] {
        var links: [Link] = []
        for entity in schema.entities.sortedByName() {
            for relationship in entity.relationships.sortedByName() {
                let side: Owned<Relationship> = Owned(relationship, owner: entity.name)
                let link: Link = link(of: side)
                if link.first.path == side.path { links.append(link) }
            }
        }
        return links
    }
}
