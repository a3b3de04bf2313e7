/// One side of a link between entities.
package struct Relationship: Declaration {
    package var naming: Naming
    package var destination: String
    package var cardinality: Cardinality
    /// The other side, or nil for a one-way relationship. `destination` declares it itself, and it points back at
    /// the very entity that declares this side. A relationship may be its own inverse.
    package var inverse: String?
    package var deleteRule: DeleteRule

    package init(
        _ naming: Naming, destination: String, cardinality: Cardinality, inverse: String? = nil,
        deleteRule: DeleteRule = .nullify
    ) {
        self.naming = naming
        self.destination = destination
        self.cardinality = cardinality
        self.inverse = inverse
        self.deleteRule = deleteRule
    }

    package var isToMany: Bool { order != nil }
    package var isRequired: Bool { cardinality == .one }

    /// How a to-many is ordered, or nil for a to-one.
    package var order: MemberOrder? {
        if case .many(let order, _, _) = cardinality { order } else { nil }
    }

    /// The fewest members of a to-many. It is 0 for a to-one.
    package var minCount: Int {
        if case .many(_, let count, _) = cardinality { count } else { 0 }
    }

    package var maxCount: Int? {
        if case .many(_, _, let count) = cardinality { count } else { nil }
    }

    /// The destination as a schema writes it: `Book`, `Book?` or `[Book]`.
    package var spelling: String {
        isToMany ? "[\(destination)]" : isRequired ? destination : destination + "?"
    }
}

/// How many destinations a relationship holds.
package enum Cardinality: Equatable, Sendable {
    case one
    case optional
    case many(order: MemberOrder = .arrival, minCount: Int = 0, maxCount: Int? = nil)
}

/// The order of a to-many's members.
package enum MemberOrder: Equatable, Sendable {
    /// The order in which the members entered the store.
    case arrival
    /// The user's own: `ordered: true`.
    case manual
    /// By the members' stored scalar or enum attributes, then by arrival: `orderBy`.
    case sorted([SortKey])
}

/// What deleting the object that declares a relationship does to the destinations.
package enum DeleteRule: String, CaseIterable, Sendable {
    case nullify, cascade, deny, noAction
}
