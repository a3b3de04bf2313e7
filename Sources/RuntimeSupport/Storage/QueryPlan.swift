import SchemaStore

/// A query without its entity.
package struct QueryPlan {
    package var scope: Int64 = nextSerialNumber()
    package var conditions: [Term] = []
    /// Set by a store that has chosen to read an index in order: more conditions, which must not draw it to another.
    var filters: [Term]?
    package var order: [(term: Term, isDescending: Bool)] = []
    /// Whether rows that sort alike come in the order of their arrival. It can cost a sort of all of them.
    package var breaksTies: Bool = true
    /// Leaves out the rows that arrived no later than this: all of them, or those that pass a test.
    package var after: (rank: Int64, among: Term?)?
    package var limit: Int?
    package var offset: Int = 0
    /// Paths of slots.
    var prefetches: [[Int]] = []

    /// How many rows to make room for at first.
    var expectedCount: Int { min(limit ?? 0, 64) }
}

/// What a query gives.
package enum QueryOutput {
    /// The table's `columnNames`, in order.
    case rows
    /// The keys, in order.
    case keys
    case unorderedKeys
    /// The first sort key of each row, in order.
    case sortKeys
    /// One row with the number of matches.
    case count
    /// Some values of each row, in order, or of each group.
    indirect case columns([Term], Grouping?)
    /// One row with the least or the greatest value of a field.
    case extreme(Term, isGreatest: Bool)

    /// One row with an aggregate of all the matches.
    package static func total(_ aggregate: Term) -> QueryOutput { .columns([aggregate], Grouping(keys: [])) }
}

/// How the rows that a query matches are put together, and which of those groups are wanted.
package struct Grouping {
    /// With none, there is one group, even of no rows.
    package let keys: [Term]
    /// Whether groups that `order` leaves tied come as their first rows do in the query. If not, they come by their keys.
    package var keepsOrder: Bool = false
    package var conditions: [Term] = []
    package var order: [(term: Term, isDescending: Bool)] = []
    package var limit: Int?
    package var offset: Int = 0
}

extension QueryPlan {
    /// All the objects, for terms of the given scope.
    package init(about scope: Int64) { self.init(scope: scope) }
}
