import SchemaStore

/// A query without its entity.
struct QueryPlan {
    var scope: Int64 = nextSerialNumber()
    var conditions: [Term] = []
    /// Set by a store that has chosen to read an index in order: more conditions, which must not draw it to another.
    var filters: [Term]?
    var order: [(term: Term, isDescending: Bool)] = []
    /// Whether rows that sort alike come in the order of their arrival. It can cost a sort of all of them.
    var breaksTies: Bool = true
    var limit: Int?
    var offset: Int = 0
    /// Paths of slots.
    var prefetches: [[Int]] = []

    /// How many rows to make room for at first.
    var expectedCount: Int { min(limit ?? 0, 64) }
}

/// What a query gives.
enum QueryOutput {
    /// The table's `columnNames`, in order.
    case rows
    /// The keys, in order.
    case keys
    case unorderedKeys
    /// The first sort key of each row, in order.
    case sortKeys
    /// One row with the number of matches.
    case count
    /// The values of a field that are not nil.
    case values(Term)
    /// One row with the least or the greatest of them.
    case extreme(Term, isGreatest: Bool)
}
