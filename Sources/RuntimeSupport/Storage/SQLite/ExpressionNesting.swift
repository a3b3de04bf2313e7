import SchemaStore

/// Keeps a statement shallow enough for SQLite before 3.46, whose parser has room for only 100 unfinished symbols. Four
/// subqueries inside one another can fill that.
///
/// An expression that would lie too deep moves out to a WITH clause, where the parser starts afresh:
///
/// ```sql
/// WITH _part1 (value) AS NOT MATERIALIZED (SELECT +EXISTS (SELECT 1 FROM Part AS t3 WHERE t3.parent = t2._id))
/// SELECT … WHERE … +EXISTS (SELECT 1 FROM Part AS t2 WHERE t2.parent = t1._id AND (SELECT value FROM _part1))
/// ```
///
/// SQLite puts it back in place before it resolves any name, so it can still refer to `t2`.
struct ExpressionNesting {
    /// How many of the parser's symbols each kind of expression may leave unfinished around its operands.
    enum Cost {
        static let call: Int = 6
        static let subquery: Int = 18

        static func chain(of count: Int) -> Int { 3 * (Int.bitWidth - (count - 1).leadingZeroBitCount) }
    }

    /// Of the rest, the statement around the expression takes up to 26. The most that lies beyond an expression's cost is
    /// 31, where a subquery looks for its owner's key among the unsaved edits of a join table.
    private static let budget: Int = 40

    private var used: Int = 0
    private var parts: [SQL] = []

    /// Call it before compiling an expression, and pass what it returns to `leave`.
    mutating func enter(costing cost: Int, movesOut: Bool = false) -> (outer: Int, movesOut: Bool) {
        let entry: (outer: Int, movesOut: Bool) = (used, movesOut || used + cost > ExpressionNesting.budget)
        used = entry.movesOut ? cost : used + cost
        return entry
    }

    /// Returns what stands in the expression's place.
    mutating func leave(_ entry: (outer: Int, movesOut: Bool), with expression: SQL) -> SQL {
        used = entry.outer
        guard entry.movesOut else { return expression }
        let name = SQL(raw: "_part\(parts.count + 1)")
        parts.append("\(name) (value) AS NOT MATERIALIZED (SELECT \(expression))")
        return "(SELECT value FROM \(name))"
    }

    /// Adds a table that the query, or another of these, can read.
    mutating func name(_ select: SQL, as name: SQL, isMaterialized: Bool) {
        parts.append("\(name) AS \(raw: isMaterialized ? "MATERIALIZED " : "")(\(select))")
    }

    /// The query with all that has moved out of it.
    func completing(_ query: SQL) -> SQL { parts.isEmpty ? query : "WITH \(parts.joined()) \(query)" }
}
