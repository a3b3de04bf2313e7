import SchemaIR
import SchemaStore

/// Writes the positions of one ordered to-many. They are sparse, so that a move changes one row until a gap runs out.
/// During a save, a member that has yet to be placed has a null position.
struct PositionWriter {
    /// Positions beyond this, which only another program can write, could overflow.
    private static let limit: Int64 = 1 << 61

    private let connection: Connection
    private let table: SQL
    private let position: SQL
    private let member: SQL
    private let owner: Int64
    private let isOwned: SQL

    init(_ relationship: RelationshipMap, of owner: Int64, on connection: Connection) {
        self.connection = connection
        self.owner = owner
        table = .name(relationship.pairs.table)
        position = .name(relationship.pairs.position ?? "")
        member = .name(relationship.pairs.member)
        isOwned = "\(name: relationship.pairs.owner) = \(.integer(owner))"
    }

    /// Gives a position to stored members that have none, as after a migration or an insert by hand.
    func normalize() throws {
        let lowest: SQLValue? = try connection.rows(
            "SELECT \(position) FROM \(table) WHERE \(isOwned) ORDER BY 1 LIMIT 1"
        ).first?[0]
        guard let lowest else { return }
        if let lowest = lowest.integer, lowest > -PositionWriter.limit, try highest() < PositionWriter.limit { return }
        let members: [Int64] = try connection.rows(
            "SELECT \(member) FROM \(table) WHERE \(isOwned) ORDER BY \(position) NULLS LAST, \(member)"
        ).compactMap(\.first?.integer)
        try write(members, after: 0, step: PairColumns.positionGap)
    }

    func clear(_ members: [Int64]) throws {
        for key in members {
            try connection.execute(
                "UPDATE \(table) SET \(position) = NULL WHERE \(isOwned) AND \(member) = \(.integer(key))")
        }
    }

    /// Places members at the end. One that the store already held keeps its place.
    func append(_ members: [Int64]) throws {
        try write(members, after: highest(), step: PairColumns.positionGap, condition: " AND +\(position) IS NULL")
    }

    /// Places each run of moved members behind the member that precedes it in `order`.
    func place(_ moved: Set<Int64>, in order: [Int64], savedAs keys: SavedKeys) throws {
        var offsets: [Int] = []
        if moved.count <= 8 {
            let found: [Int] = moved.compactMap(order[...].index(nearEitherEndOf:))
            offsets = sortedOffsets(below: found.count) { found[$0] < found[$1] }.map { found[$0] }
        } else {
            offsets = order.indices.filter { moved.contains(order[$0]) }
        }
        var start: Int = 0
        for end in offsets.indices where end + 1 == offsets.count || offsets[end + 1] != offsets[end] + 1 {
            let anchor: (position: Int64, member: Int64)? = try anchor(among: order[..<offsets[start]], savedAs: keys)
            try place(order[offsets[start]...offsets[end]].map { keys[$0] }, after: anchor)
            start = end + 1
        }
    }

    /// The nearest earlier member that the store still holds.
    private func anchor(among earlier: ArraySlice<Int64>, savedAs keys: SavedKeys) throws -> (
        position: Int64, member: Int64
    )? {
        for key in earlier.reversed().lazy.map({ keys[$0] }) {
            let found: SQLValue = try connection.value(
                "SELECT \(position) FROM \(table) WHERE \(isOwned) AND \(member) = \(.integer(key))")
            if let found = found.integer { return (found, key) }
        }
        return nil
    }

    private func place(_ run: [Int64], after anchor: (position: Int64, member: Int64)?) throws {
        let gap: Int64 = PairColumns.positionGap
        guard let anchor else {
            let lowest: Int64 =
                try connection.value("SELECT min(\(position)) FROM \(table) WHERE \(isOwned)").integer ?? 0
            return try write(run, after: lowest - gap * Int64(run.count + 1), step: gap)
        }
        var members: [Int64] = run
        var step: Int64?
        let sql: SQL = """
            SELECT \(position), \(member) FROM \(table) WHERE \(isOwned) AND \(position) >= \(.integer(anchor.position)) \
            ORDER BY 1, 2
            """
        let following: Statement = try connection.statement(sql.text)
        defer { following.reset() }
        try following.bind(sql.bindings)
        // Take in the members that follow until there is room for all.
        while try following.step() {
            let next: (position: Int64, member: Int64) = (following.integer(at: 0), following.integer(at: 1))
            if next <= anchor { continue }
            let room: Int64 = (next.position - anchor.position) / Int64(members.count + 1)
            if room >= (members.count == run.count ? 1 : PositionWriter.room(afterSpreading: members.count)) {
                step = room
                break
            }
            members.append(next.member)
        }
        following.reset()
        try write(
            members, after: anchor.position,
            step: step ?? max(gap, 4 * PositionWriter.room(afterSpreading: members.count)))
    }

    /// The least room that is left between members that have to be spread out. It grows with their number, so that inserts
    /// at one place rewrite about log n positions each, and not an ever longer run of crowded ones.
    private static func room(afterSpreading count: Int) -> Int64 { 256 * Int64(count) }

    private func highest() throws -> Int64 {
        try connection.value("SELECT max(\(position)) FROM \(table) WHERE \(isOwned)").integer ?? 0
    }

    private func write(_ members: [Int64], after start: Int64, step: Int64, condition: SQL = "") throws {
        let sql: SQL = "UPDATE \(table) SET \(position) = ? WHERE \(isOwned) AND \(member) = ?\(condition)"
        let update: Statement = try connection.statement(sql.text)
        try update.bind(.integer(owner), at: 1)
        for (offset, key) in members.enumerated() {
            try update.bind(.integer(start + step * Int64(offset + 1)), at: 0)
            try update.bind(.integer(key), at: 2)
            try update.run()
        }
    }
}
