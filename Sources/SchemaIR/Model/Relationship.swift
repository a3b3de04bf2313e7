/// One side of a link between entities.
package struct Relationship: Declaration {
    private struct Fields: Equatable {
        var naming: Naming
        var destination: String
        var cardinality: Cardinality
        var inverse: String?
        var deleteRule: DeleteRule
        var deletesOrphans: Bool
    }

    private var fields: Box<Fields>

    package init(
        _ naming: Naming, destination: String, cardinality: Cardinality, inverse: String? = nil,
        deleteRule: DeleteRule = .nullify, deletesOrphans: Bool = false
    ) {
        fields = Box(
            Fields(
                naming: naming, destination: destination, cardinality: cardinality, inverse: inverse,
                deleteRule: deleteRule, deletesOrphans: deletesOrphans))
    }

    package var naming: Naming {
        get { fields.value.naming }
        set { fields = fields.with { $0.naming = newValue } }
    }

    package var destination: String {
        get { fields.value.destination }
        set { fields = fields.with { $0.destination = newValue } }
    }

    package var cardinality: Cardinality {
        get { fields.value.cardinality }
        set { fields = fields.with { $0.cardinality = newValue } }
    }

    /// The other side, or nil for a one-way relationship. `destination` declares it itself, and it points back at
    /// the very entity that declares this side. A relationship may be its own inverse.
    package var inverse: String? {
        get { fields.value.inverse }
        set { fields = fields.with { $0.inverse = newValue } }
    }

    package var deleteRule: DeleteRule {
        get { fields.value.deleteRule }
        set { fields = fields.with { $0.deleteRule = newValue } }
    }

    /// Whether a save deletes a destination that has lost its last owner here, and has no new one. Only true of a to-many or
    /// a one-to-one, and of at most one side of a link.
    package var deletesOrphans: Bool {
        get { fields.value.deletesOrphans }
        set { fields = fields.with { $0.deletesOrphans = newValue } }
    }

    /// Whether deleting the owner can delete destinations: at once by a cascade, or as orphans at the save.
    package var deletesWithOwner: Bool { deleteRule == .cascade || deletesOrphans && deleteRule != .deny }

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
