import SchemaPostgres

/// The queries that load rows and follow links. Each starts from a list of keys, whatever its length.
///
/// One that `isLocking` comes after a statement that locks the rows of the keys. It has to be a later statement, whose snapshot
/// holds whatever the last holder of those locks committed.
struct KeyQueries {
    private let map: StoreMap

    init(_ map: StoreMap) { self.map = map }

    /// The rows that exist, in the order of the keys.
    func rows(_ keys: [Int64], of table: TableMap, isLocking: Bool) -> [ServerSQL] {
        let query: ServerSQL = """
            SELECT \(map.selection(of: table).sql) FROM \(list(keys)) JOIN \(map[table].name) AS t0 ON t0._id = k.key ORDER BY k.place
            """
        return isLocking ? [lock(keys, of: table, "FOR NO KEY UPDATE"), query] : [query]
    }

    /// Each member's columns or its key alone, then its owner's offset in `owners`, then its position if it has one.
    func members(_ relationship: RelationshipMap, of owners: [Int64], withRows: Bool) -> ServerSQL {
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        let alias: ServerSQL = relationship.pairs.isJoin ? "p" : "t0"
        var selection: ColumnSelection = withRows ? map.selection(of: relationship.destinationTable) : ColumnSelection()
        if !withRows { selection.add("\(alias).\(pairs.member)") }
        selection.add("k.place - 1")
        if let position = pairs.position { selection.add(position, of: alias) }
        var sql: ServerSQL =
            "SELECT \(selection.sql) FROM \(list(owners)) JOIN \(pairs.table) AS \(alias) ON \(alias).\(pairs.owner) = k.key"
        if withRows, relationship.pairs.isJoin {
            sql += " JOIN \(map[relationship.destinationTable].name) AS t0 ON t0._id = p.\(pairs.member)"
        }
        return "\(sql) ORDER BY k.place, \(alias).\(pairs.member)"
    }

    /// Pairs of an owner and a member. Locking them too keeps a member from being deleted just as it is moved away.
    func links(_ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64], isLocking: Bool) -> [ServerSQL] {
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        let (near, far): (ServerSQL, ServerSQL) =
            end == .owner ? (pairs.owner, pairs.member) : (pairs.member, pairs.owner)
        let query: ServerSQL = """
            SELECT p.\(pairs.owner), p.\(pairs.member) FROM \(list(keys)) JOIN \(pairs.table) AS p ON p.\(near) = k.key \
            WHERE p.\(far) IS NOT NULL ORDER BY k.place, p.\(far)
            """
        guard isLocking else { return [query] }
        return [
            lock(keys, of: end == .owner ? relationship.table : relationship.destinationTable, "FOR UPDATE"),
            "\(query) FOR UPDATE OF p",
        ]
    }

    /// Gives the keys of the rows that exist. Writers who lock in one order do not deadlock.
    func lock(_ keys: [Int64], of table: TableMap, _ strength: ServerSQL, selecting columns: ServerSQL = "t0._id")
        -> ServerSQL
    {
        "SELECT \(columns) FROM \(map[table].name) AS t0 WHERE t0._id \(isAmong: keys) ORDER BY t0._id \(strength)"
    }

    private func list(_ keys: [Int64]) -> ServerSQL { "unnest(\(keys: keys)) WITH ORDINALITY AS k(key, place)" }
}
