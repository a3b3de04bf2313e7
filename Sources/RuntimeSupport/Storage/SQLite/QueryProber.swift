import SchemaStore

/// Runs the small queries by which a query is planned. Those with a `bound` give nil if there are that many rows.
struct QueryProber {
    /// The tables that the probes have read, on which the query's answer so depends.
    private(set) var reachedTables: [TableMap] = []

    private let pooled: PooledConnection
    private let overlay: Overlay?
    private let store: String

    init(on pooled: PooledConnection, overlay: Overlay?, store: String) {
        self.pooled = pooled
        self.overlay = overlay
        self.store = store
    }

    /// Whether so many rows are edited or deleted that it matters that a query has to step over them.
    static func hidesMany(of table: TableMap, in overlay: Overlay?) -> Bool {
        overlay.map { $0.activity(in: table).hidden * 4 >= QueryPlanner.firstBound.get() } ?? false
    }

    func hidesMany(of table: TableMap) -> Bool { QueryProber.hidesMany(of: table, in: overlay) }

    func value(_ output: QueryOutput, _ plan: QueryPlan, of entity: EntityMap) throws -> SQLValue {
        var value: SQLValue = .null
        try pooled.read(query(plan, giving: output, of: entity)) { value = $0[0] }
        return value
    }

    mutating func keys(_ plan: QueryPlan, of entity: EntityMap, from rows: QueryCompiler.Rows, isOrdered: Bool) throws
        -> [Int64]
    {
        var keys: [Int64] = []
        reachedTables += try pooled.read(
            query(plan, giving: isOrdered ? .keys : .unorderedKeys, of: entity, from: rows)
        ) {
            keys.append($0.integer(at: 0))
        }
        return keys
    }

    mutating func keys(_ plan: QueryPlan, of entity: EntityMap, from rows: QueryCompiler.Rows = .present, bound: Int)
        throws -> [Int64]?
    {
        var plan: QueryPlan = plan
        plan.limit = bound
        if rows == .present { reachedTables.append(entity.table) }
        let found: [Int64] = try keys(plan, of: entity, from: rows, isOrdered: false)
        return found.count < bound ? found : nil
    }

    /// Whether any two rows of a limited query, or its last row and the next, may have the same first sort key.
    func findsTies(_ plan: QueryPlan, of entity: EntityMap) throws -> Bool {
        var plan: QueryPlan = plan
        plan.order.removeLast(plan.order.count - 1)
        (plan.limit, plan.breaksTies) = (plan.limit.map { $0 + 1 }, false)
        var (previous, isFound): (SQLValue?, Bool) = (nil, false)
        try pooled.read(query(plan, giving: .sortKeys, of: entity)) {
            let value: SQLValue = $0[0]
            (previous, isFound) = (value, value == previous)
            if isFound { $0.finish() }
        }
        return isFound
    }

    /// Who holds any of some members, as the unsaved changes have it. The owners may be deleted, and may come twice.
    func owners(_ relationship: RelationshipMap, of members: [Int64], bound: Int) throws -> [Int64]? {
        let (owner, member): (SQL, SQL) = (.name(relationship.pairs.owner), .name(relationship.pairs.member))
        func select(from table: String) -> SQL {
            """
            SELECT p.\(owner) FROM \(keys: members) AS k CROSS JOIN \(name: table) AS p ON p.\(member) = k.value \
            WHERE p.\(owner) IS NOT NULL
            """
        }
        var sql: SQL = select(from: relationship.pairs.table)
        let table: TableMap = relationship.isToMany ? relationship.destination.table : relationship.owner.table
        if let edits = overlay?.editedPairs(of: relationship) {
            sql += """
                 AND NOT EXISTS (SELECT 1 FROM \(name: edits) AS e WHERE e.source = p.source AND e.target = p.target) \
                UNION ALL \(select(from: edits)) AND p.linked
                """
        } else if !relationship.pairs.isJoin, overlay?.editedTables.contains(table.number) == true {
            sql += """
                 AND \(QueryCompiler.tag("p._id", in: table)) NOT IN _hidden \
                UNION ALL \(select(from: Overlay.rows(of: table)))
                """
        }
        var found: [Int64] = []
        try pooled.read("\(sql) LIMIT \(raw: String(bound))") { found.append($0.integer(at: 0)) }
        return found.count < bound ? found : nil
    }

    func hasManyEdits(in table: TableMap) -> Bool {
        overlay?.activity(in: table).mirrored ?? 0 >= QueryPlanner.firstBound.get()
    }

    func hasFewerRows(_ table: TableMap, than bound: Int) throws -> Bool {
        try overlay?.activity(in: table).mirrored ?? 0 < bound
            && pooled.connection.value("SELECT 1 FROM \(table.quotedName) LIMIT 1 OFFSET \(raw: String(bound))")
                == .null
    }

    /// The stored rows that can be among a limited query's answer, given that many before them are edited or deleted.
    ///
    /// A loop that deletes `first` until none is left would step over all its earlier deletes each time. Here the query
    /// is run for more rows than it needs, twice as many each time, and the rest serve its next runs. `improve`
    /// plans that longer query.
    mutating func leadingRows(
        _ plan: QueryPlan, of entity: EntityMap, isOrdered: Bool, at version: StoreVersion,
        improve: (inout QueryPlan) throws -> Void
    ) throws -> [Int64]? {
        guard let overlay, let limit = plan.limit, limit < Batch.size, plan.offset < Batch.size else { return nil }
        let output: QueryOutput = isOrdered ? .keys : .unorderedKeys
        var compiler = QueryCompiler(query(plan, giving: output, of: entity))
        let query: SQL = try compiler.compile(output)
        let stamp: Int = compiler.reachedTables.reduce(0) { $0 &+ overlay.activity(in: $1).changes }
        let needed: Int = limit + plan.offset
        var lead = Overlay.Lead(query: query, stamp: stamp, version: version)
        if let known = overlay.takeLead(for: query), known.stamp == stamp, known.version == version { lead = known }
        defer { overlay.keep(lead) }
        var present: [Int64] = []
        while present.count < needed, let key = lead.keys.popLast() {
            if !overlay.hides(key, in: entity.table) { present.append(key) }
        }
        if present.count < needed, !lead.isWhole {
            var longer: QueryPlan = plan
            lead.count = max(needed, 2 * lead.count)
            (longer.limit, longer.offset) = (lead.count, 0)
            try improve(&longer)
            let found: [Int64] = try keys(longer, of: entity, from: .unedited, isOrdered: isOrdered)
            (present, lead.keys) = (Array(found.prefix(needed)), found.dropFirst(needed).reversed())
            lead.isWhole = found.count < lead.count
        }
        lead.keys += present.reversed()
        return present
    }

    private func query(
        _ plan: QueryPlan, giving output: QueryOutput, of entity: EntityMap, from rows: QueryCompiler.Rows = .present
    )
        -> PlannedQuery
    {
        PlannedQuery(
            plan: plan, output: output, entity: entity, overlay: overlay, store: store, rows: rows,
            hasPendingKeys: pooled.hasPendingKeys)
    }
}
