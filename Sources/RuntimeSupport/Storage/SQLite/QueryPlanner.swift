import SchemaStore

/// Finds out where a query should start, where SQLite would have to guess.
///
/// Take `Message.where { $0.channel.name.hasPrefix(x) }`. If few channels pass, it is best to find those and then their
/// messages. If most do, and only the first message is wanted, it is best to scan the messages. SQLite has no statistics
/// to choose by, and the best way differs with `x`. So the two ways race. Each is tried for 256 rows, then for eight
/// times as many, until one is seen to end:
///
/// - If the far end gives all the matches, their keys replace the condition: `_id IN (…)`, or `channel = 7` where there
///   is only one channel. That leaves an index on channel and date to give the order too.
/// - If the scan would end, because the table is small or the limit is soon met, the query scans.
///
/// A query so costs a small multiple of the better way. A range with one open end, tests on several indexes, and the rows
/// of a subclass race in the same way. All of it must run on the snapshot that the query itself will read.
struct QueryPlanner {
    /// Tests lower it, so that small tables are planned as large ones are.
    static let firstBound: TaskLocal<Int> = TaskLocal(wrappedValue: 256)

    private var prober: QueryProber

    /// Whether `improve` could do anything.
    @inline(never)
    static func mayImprove(_ query: PlannedQuery) -> Bool {
        let (plan, entity): (QueryPlan, EntityMap) = (query.plan, query.entity)
        if plan.findsByUniqueValue(entity) { return false }
        let head: QueryPlan? = plan.head(for: query.output, of: entity)
        return (head ?? plan).needsRace(of: entity, for: query.output)
            || plan.conditions.contains { StoredSpellings(of: $0, in: plan, of: entity) != nil }
            || plan.tiesAtTheTop(of: entity, for: query.output)
            || plan.readsIndexBackwards(of: entity, for: query.output)
            || (head != nil && QueryProber.hidesMany(of: entity.table, in: query.overlay))
    }

    /// Changes a query to one with the same answer. Returns the tables that it then no longer names, but depends on.
    static func improve(_ query: inout PlannedQuery, on pooled: PooledConnection, at version: StoreVersion) throws
        -> [TableMap]
    {
        var planner = QueryPlanner(prober: QueryProber(on: pooled, overlay: query.overlay, store: query.store))
        query.rows = try planner.improve(&query.plan, for: query.output, of: query.entity, at: version)
        return planner.prober.reachedTables
    }

    private mutating func improve(
        _ plan: inout QueryPlan, for output: QueryOutput, of entity: EntityMap, at version: StoreVersion
    ) throws -> QueryCompiler.Rows {
        try narrowSpellings(&plan, of: entity)
        if plan.findsByUniqueValue(entity) { return .present }
        let head: QueryPlan? = plan.head(for: output, of: entity)
        if let head, prober.hidesMany(of: entity.table) {
            var planner: QueryPlanner = self
            let stored: [Int64]? = try prober.leadingRows(
                head, of: entity, isOrdered: head.isOrdered(for: output), at: version
            ) { try planner.race(&$0, of: entity, for: output) }
            if let stored { return try narrowEditedRows(&plan, of: entity, beside: stored) }
        }
        var raced: QueryPlan = head ?? plan
        try race(&raced, of: entity, for: output)
        (plan.conditions, plan.filters) = (raced.conditions, raced.filters)
        // Read backwards, an index gives equal values in the wrong order, so SQLite passes every row through a sort.
        if plan.tiesAtTheTop(of: entity, for: output) {
            try startAtGreatest(&plan, of: entity)
        } else if plan.readsIndexBackwards(of: entity, for: output), try !prober.findsTies(plan, of: entity) {
            plan.order.removeLast(plan.order.count - 1)
            plan.breaksTies = false
        }
        return .present
    }

    private mutating func narrowSpellings(_ plan: inout QueryPlan, of entity: EntityMap) throws {
        for offset in plan.conditions.indices {
            let spellings = StoredSpellings(of: plan.conditions[offset], in: plan, of: entity)
            guard let narrowed = try spellings?.narrowed(in: plan.scope, of: entity, by: &prober) else { continue }
            plan.conditions[offset] = narrowed
        }
    }

    /// Asks for the rows that have the first sort key's greatest value, which an index gives in the order of arrival.
    private func startAtGreatest(_ plan: inout QueryPlan, of entity: EntityMap) throws {
        let whole = QueryPlan(scope: plan.scope, conditions: plan.conditions, filters: plan.filters)
        let greatest: SQLValue = try prober.value(.extreme(plan.order[0].term, isGreatest: true), whole, of: entity)
        if greatest == .null { return }
        // The value passes the column's other tests, and SQLite might start from one of those.
        let key: Term = plan.order.removeFirst().term
        let (scope, slot): (Int64, Int?) = (plan.scope, key.column(of: entity, in: plan.scope)?.slot)
        plan.conditions.removeAll { $0.columnTest(of: entity, in: scope)?.slot == slot }
        plan.conditions.append(Term(.compare(key, .equal, Term(.value(greatest)))))
    }

    /// Given the only stored rows that can be in the answer, keeps the query from testing every edited one too.
    private mutating func narrowEditedRows(_ plan: inout QueryPlan, of entity: EntityMap, beside stored: [Int64]) throws
        -> QueryCompiler.Rows
    {
        guard prober.hasManyEdits(in: entity.table), plan.needsRace(of: entity, for: .unorderedKeys) else {
            return .presentAmongStored(stored)
        }
        let bound: Int = QueryPlanner.firstBound.get()
        try startFromFarEnds(&plan, of: entity, bound: bound)
        if !plan.findsByUniqueValue(entity), let edited = try keysByIndex(plan, of: entity, from: .edited, bound: bound)
        {
            plan.conditions.append(Term(.among(scope: plan.scope, link: nil, stored + edited)))
        }
        return .presentAmongStored(stored)
    }

    private mutating func race(_ plan: inout QueryPlan, of entity: EntityMap, for output: QueryOutput) throws {
        if let key = plan.order.first, let slot = key.term.column(of: entity, in: plan.scope)?.slot {
            let scope: Int64 = plan.scope
            plan.conditions += plan.conditions.compactMap { $0.impliedBound(on: slot, of: entity, in: scope) }
        }
        var bound: Int = QueryPlanner.firstBound.get()
        while plan.needsRace(of: entity, for: output) {
            try startFromFarEnds(&plan, of: entity, bound: bound)
            try narrowSpellings(&plan, of: entity)
            guard plan.needsRace(of: entity, for: output), try !startFromOwnIndex(&plan, of: entity, bound: bound),
                try !prober.hasFewerRows(entity.table, than: bound),
                try !startInOrder(&plan, of: entity, isOrdered: plan.isOrdered(for: output), bound: bound)
            else { break }
            bound *= 8
        }
    }

    /// Replaces conditions through relationships by keys, up to the first that gives the rows' own.
    private mutating func startFromFarEnds(_ plan: inout QueryPlan, of entity: EntityMap, bound: Int) throws {
        let scope: Int64 = plan.scope
        var steps: [(slot: Int, rest: Term)?] = plan.conditions.map { $0.throughToOne(of: entity, in: scope) }
        var tried: [Int] = []
        while let slot = steps.first(where: { $0.map { !tried.contains($0.slot) } ?? false })??.slot {
            tried.append(slot)
            let toOne: RelationshipMap = entity.relationship(at: slot)
            let rest: [Term] = steps.compactMap { $0?.slot == slot ? $0?.rest : nil }
            guard let ends = try keys(passing: rest, in: scope, of: toOne.destination, bound: bound),
                let found = ends.count == 1 ? ends : try prober.owners(toOne, of: ends, bound: bound)
            else { continue }
            plan.conditions = steps.indices.compactMap { steps[$0]?.slot == slot ? nil : plan.conditions[$0] }
            plan.conditions.append(Term(.among(scope: scope, link: ends.count == 1 ? slot : nil, found)))
            if ends.count != 1 { return }
            steps = steps.filter { $0?.slot != slot } + [nil]
        }
        for (offset, term) in plan.conditions.enumerated() {
            guard let found = try keys(passing: term, in: scope, of: entity, bound: bound) else { continue }
            plan.conditions[offset] = Term(.among(scope: scope, link: nil, found))
            return
        }
    }

    /// The rows that pass a test of a to-many, or one of several tests.
    private mutating func keys(passing term: Term, in scope: Int64, of entity: EntityMap, bound: Int) throws -> [Int64]?
    {
        if let (slot, inner, test) = term.throughToMany(in: scope) {
            let toMany: RelationshipMap = entity.relationship(at: slot)
            return try keys(passing: test.conjuncts, in: inner, of: toMany.destination, bound: bound).flatMap {
                try prober.owners(toMany, of: $0, bound: bound)
            }
        }
        guard case .any(let choices) = term.kind, term.leadsBack(to: entity, in: scope) else { return nil }
        var all: [Int64] = []
        for choice in choices {
            guard let found = try keys(passing: choice.conjuncts, in: scope, of: entity, bound: bound) else {
                return nil
            }
            all += found
        }
        return all
    }

    /// Exactly the rows that pass some tests, or nil if finding them could take more than `bound` rows.
    private mutating func keys(passing terms: [Term], in scope: Int64, of entity: EntityMap, bound: Int) throws
        -> [Int64]?
    {
        var plan = QueryPlan(scope: scope, conditions: terms)
        try narrowSpellings(&plan, of: entity)
        if !plan.findsByUniqueValue(entity) { try startFromFarEnds(&plan, of: entity, bound: bound) }
        guard
            try plan.findsByUniqueValue(entity) || startFromOwnIndex(&plan, of: entity, bound: bound)
                || prober.hasFewerRows(entity.table, than: bound)
        else { return nil }
        return try prober.keys(plan, of: entity, bound: bound)
    }

    /// Adds the keys that some index of the table gives, and says whether one gave few enough.
    private mutating func startFromOwnIndex(_ plan: inout QueryPlan, of entity: EntityMap, bound: Int) throws -> Bool {
        guard let found = try keysByIndex(plan, of: entity, from: .everyVersion, bound: bound) else { return false }
        plan.conditions.append(Term(.among(scope: plan.scope, link: nil, found)))
        return true
    }

    private mutating func keysByIndex(
        _ plan: QueryPlan, of entity: EntityMap, from rows: QueryCompiler.Rows, bound: Int
    )
        throws -> [Int64]?
    {
        // With no condition, a subclass's rows are found by the index of entities.
        for start in IndexUse(plan, of: entity, isOrdered: false).starts + (entity === entity.table.root ? [] : [0]) {
            let probe = QueryPlan(scope: plan.scope, conditions: plan.terms(start))
            if let found = try prober.keys(probe, of: entity, from: rows, bound: bound) { return found }
        }
        return nil
    }

    /// Has a limited query read an index in its own order, if that would be over after about so many rows.
    private mutating func startInOrder(_ plan: inout QueryPlan, of entity: EntityMap, isOrdered: Bool, bound: Int)
        throws
        -> Bool
    {
        guard let limit = plan.limit, limit < bound, plan.offset < bound - limit,
            let answered = IndexUse(plan, of: entity, isOrdered: isOrdered).inOrder
        else { return false }
        var scan: QueryPlan = plan
        (scan.conditions, scan.filters) = (plan.terms(answered), plan.terms(answered, areIncluded: false))
        let order: [(term: Term, isDescending: Bool)] = isOrdered ? Array(plan.order.prefix(1)) : []
        // The rows of other entities are null in a subclass's column, and would come first.
        if let key = order.first?.term, let attribute = key.column(of: entity, in: plan.scope) as? AttributeMap,
            attribute.owner !== entity.table.root, !attribute.declaration.type.isOptional
        {
            scan.conditions.append(key.hasValue)
        }
        var sample = QueryPlan(
            scope: plan.scope, conditions: scan.conditions, order: order, after: order.isEmpty ? plan.after : nil,
            limit: bound)
        let first: [Int64] = try prober.keys(sample, of: entity, from: .sample, isOrdered: isOrdered)
        if first.count == bound {
            sample.conditions = plan.conditions + [Term(.among(scope: plan.scope, link: nil, first))]
            sample.limit = limit + plan.offset
            let matches: [Int64] = try prober.keys(sample, of: entity, from: .everyVersion, isOrdered: false)
            guard matches.count == sample.limit else { return false }
        }
        plan = scan
        return true
    }
}
