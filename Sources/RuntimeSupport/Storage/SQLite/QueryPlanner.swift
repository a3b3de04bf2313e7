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
/// - If the scan would end, because the table is small or the limit is soon met, the query stays as it is.
///
/// A query so costs a small multiple of the better way. A range with one open end, and tests on several indexes, race in
/// the same way. All of it must run on the snapshot that the query itself will read.
struct QueryPlanner {
    /// Tests lower it, so that small tables are planned as large ones are.
    static let firstBound: TaskLocal<Int> = TaskLocal(wrappedValue: 256)

    private var prober: QueryProber

    /// Whether `improve` could do anything.
    static func mayImprove(_ query: PlannedQuery) -> Bool {
        let (plan, entity): (QueryPlan, EntityMap) = (query.plan, query.entity)
        if plan.findsByUniqueValue(entity) { return false }
        let isOrdered: Bool = plan.isOrdered(for: query.output)
        return needsRace(plan, of: entity, isOrdered: isOrdered) || (isOrdered && tiesAtTheTop(plan, of: entity))
            || (QueryProber.hidesMany(of: entity.table, in: query.overlay)
                && head(of: plan, for: query.output, of: entity) != nil)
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
    )
        throws -> QueryCompiler.Rows
    {
        try race(&plan, of: entity, isOrdered: plan.isOrdered(for: output))
        if prober.hidesMany(of: entity.table), let head = QueryPlanner.head(of: plan, for: output, of: entity) {
            let keys: [Int64]? = try prober.leadingRows(
                head, of: entity, isOrdered: head.isOrdered(for: output), at: version)
            return keys.map(QueryCompiler.Rows.presentAmongStored) ?? .present
        }
        guard plan.isOrdered(for: output), QueryPlanner.tiesAtTheTop(plan, of: entity) else { return .present }
        // Read backwards, an index gives equal values in the wrong order, and SQLite would sort them all to find one.
        let whole = QueryPlan(scope: plan.scope, conditions: plan.conditions)
        let greatest: SQLValue = try prober.value(.extreme(plan.order[0].term, isGreatest: true), whole, of: entity)
        if greatest != .null {
            plan.conditions.append(Term(.compare(plan.order.removeFirst().term, .equal, Term(.value(greatest)))))
        }
        return .present
    }

    /// The limited query whose rows alone decide the answer, unless there is none or it finds them by a unique value.
    private static func head(of plan: QueryPlan, for output: QueryOutput, of entity: EntityMap) -> QueryPlan? {
        if plan.findsByUniqueValue(entity) { return nil }
        if plan.limit != nil { return plan }
        guard case .extreme(let term, let isGreatest) = output, plan.offset == 0 else { return nil }
        let hasValue: Term = Term(.compare(term, .equal, Term(.value(.null)))).negated
        return QueryPlan(
            scope: plan.scope, conditions: plan.conditions + [hasValue], order: [(term, isGreatest)], limit: 1)
    }

    private mutating func race(_ plan: inout QueryPlan, of entity: EntityMap, isOrdered: Bool) throws {
        var bound: Int = QueryPlanner.firstBound.get()
        while QueryPlanner.needsRace(plan, of: entity, isOrdered: isOrdered) {
            try startFromFarEnds(&plan, of: entity, bound: bound)
            guard QueryPlanner.needsRace(plan, of: entity, isOrdered: isOrdered),
                try !startFromOwnIndex(&plan, of: entity, bound: bound),
                try !scanEnds(plan, of: entity, isOrdered: isOrdered, within: bound)
            else { break }
            bound *= 8
        }
    }

    private static func needsRace(_ plan: QueryPlan, of entity: EntityMap, isOrdered: Bool) -> Bool {
        var tests: [IndexedTest] = []
        for term in plan.conditions {
            guard let test = term.indexedTest(of: entity, in: plan.scope) else { continue }
            if test.kind == .unique { return false }
            tests.append(test)
        }
        if tests.count < plan.conditions.count,
            plan.conditions.contains(where: { $0.leadsBack(to: entity, in: plan.scope) })
        {
            return true
        }
        guard let first = tests.first else { return false }
        if tests.contains(where: { $0.slot != first.slot }) { return true }
        // To spare itself a sort, SQLite scans the table for a range with one open end.
        return isOrdered && (first.kind == .lowerBound || first.kind == .upperBound)
            && tests.allSatisfy { $0.kind == first.kind }
            && plan.order.first?.term.indexedProperty(of: entity, in: plan.scope)?.slot != first.slot
    }

    /// Whether only the first row in descending order is wanted, and an index alone leads to it.
    private static func tiesAtTheTop(_ plan: QueryPlan, of entity: EntityMap) -> Bool {
        guard plan.limit == 1, plan.offset == 0, let key = plan.order.first, key.isDescending,
            let property = key.term.indexedProperty(of: entity, in: plan.scope), property.isIndexedInOrder,
            !property.isUnique
        else { return false }
        return plan.conditions.allSatisfy {
            $0.indexedTest(of: entity, in: plan.scope).map { $0.slot == property.slot } ?? true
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
        if !plan.findsByUniqueValue(entity) { try startFromFarEnds(&plan, of: entity, bound: bound) }
        guard
            try plan.findsByUniqueValue(entity) || startFromOwnIndex(&plan, of: entity, bound: bound)
                || prober.hasFewerRows(entity.table, than: bound)
        else { return nil }
        return try prober.keys(plan, of: entity, bound: bound)
    }

    /// Adds the keys that some index of the table gives, and says whether one gave few enough.
    private mutating func startFromOwnIndex(_ plan: inout QueryPlan, of entity: EntityMap, bound: Int) throws -> Bool {
        let slots: [Int?] = plan.conditions.map { $0.indexedTest(of: entity, in: plan.scope)?.slot }
        for offset in slots.indices where slots[offset] != nil && slots.firstIndex(of: slots[offset]) == offset {
            let tests: [Term] = slots.indices.compactMap { slots[$0] == slots[offset] ? plan.conditions[$0] : nil }
            let probe = QueryPlan(scope: plan.scope, conditions: tests)
            guard let found = try prober.keys(probe, of: entity, from: .everyVersion, bound: bound) else { continue }
            plan.conditions.append(Term(.among(scope: plan.scope, link: nil, found)))
            return true
        }
        return false
    }

    /// Whether a scan would be over after about so many rows.
    private mutating func scanEnds(_ plan: QueryPlan, of entity: EntityMap, isOrdered: Bool, within bound: Int) throws
        -> Bool
    {
        if try prober.hasFewerRows(entity.table, than: bound) { return true }
        let order: [(term: Term, isDescending: Bool)] = isOrdered ? Array(plan.order.prefix(1)) : []
        guard let limit = plan.limit, limit < bound, plan.offset < bound - limit,
            order.allSatisfy({ $0.term.indexedProperty(of: entity, in: plan.scope)?.isIndexedInOrder == true })
        else { return false }
        var sample = QueryPlan(scope: plan.scope, order: order, limit: bound)
        let first: [Int64] = try prober.keys(sample, of: entity, from: .everyVersion, isOrdered: true)
        sample.conditions = plan.conditions + [Term(.among(scope: plan.scope, link: nil, first))]
        sample.limit = limit + plan.offset
        return try prober.keys(sample, of: entity, from: .everyVersion, isOrdered: false).count == sample.limit
    }
}

extension QueryPlan {
    fileprivate func findsByUniqueValue(_ entity: EntityMap) -> Bool {
        conditions.contains { $0.indexedTest(of: entity, in: scope)?.kind == .unique }
    }

    /// Whether the order of the rows makes a difference.
    fileprivate func isOrdered(for output: QueryOutput) -> Bool {
        switch output {
        case .rows, .keys: true
        case .unorderedKeys, .count: false
        case .values, .extreme: limit != nil || offset > 0
        }
    }
}
