/// What the indexes of its own table can do for a query.
///
/// Take `status == x && project == p && created < d`, ordered by `created`, with indexes on `[status]`, `[created]` and
/// `[project, created]`. There are two starts, `{status}` and `{project, created}`, and the second gives the order too.
struct IndexUse {
    /// Some of the query's conditions, a bit for each. Those after the 64th use no index.
    typealias Conditions = UInt64

    /// What each index answers, unless another answers that and more.
    private(set) var starts: [Conditions] = []
    /// What is answered by the best index that gives the first sort key, or else the order of arrival. Nil if none does.
    private(set) var inOrder: Conditions?
    /// Whether the only start is a range with one open end.
    private(set) var isOpenEnded: Bool = false

    init(_ plan: QueryPlan, of entity: EntityMap, isOrdered: Bool) {
        let tests: [ColumnTest?] = plan.conditions.prefix(64).map { $0.columnTest(of: entity, in: plan.scope) }
        func conditions(on slot: Int, where isWanted: (ColumnTest.Kind) -> Bool) -> Conditions {
            var found: Conditions = 0
            for (offset, test) in tests.enumerated() {
                if let test, test.slot == slot, isWanted(test.kind) { found |= 1 << offset }
            }
            return found
        }
        let sortKey: Term? = isOrdered ? plan.order.first?.term : nil
        let sorted: Property? = sortKey?.column(of: entity, in: plan.scope)
        if sortKey == nil { inOrder = 0 }
        for slots in entity.indexes {
            var (fixed, count): (Conditions, Int) = (0, 0)
            while count < slots.count, case let found = conditions(on: slots[count], where: { $0 == .equality }),
                found != 0
            {
                (fixed, count) = (fixed | found, count + 1)
            }
            let next: Int? = count < slots.count ? slots[count] : nil
            let start: Conditions = fixed | (next.map { conditions(on: $0) { $0 != .hasValue } } ?? 0)
            add(start)
            var answered: Conditions?
            if sortKey == nil {
                if next == nil || !isOrdered { answered = start }
            } else if let sorted, sorted.sortsAsStored, slots.prefix(count + 1).contains(sorted.slot) {
                answered = fixed | conditions(on: sorted.slot) { _ in true }
            }
            if let answered, answered.nonzeroBitCount >= inOrder?.nonzeroBitCount ?? 0 { inOrder = answered }
        }
        guard starts.count == 1, let first = tests[starts[0].trailingZeroBitCount], let slot = first.slot else {
            return
        }
        isOpenEnded =
            (first.kind == .lowerBound || first.kind == .upperBound) && slot != sorted?.slot
            && starts[0] == conditions(on: slot) { $0 == first.kind }
    }

    private mutating func add(_ start: Conditions) {
        guard start != 0, !starts.contains(where: { start & ~$0 == 0 }) else { return }
        starts.removeAll { $0 & ~start == 0 }
        starts.append(start)
    }
}

extension QueryPlan {
    /// Some of the conditions, or all the others.
    func terms(_ some: IndexUse.Conditions, areIncluded: Bool = true) -> [Term] {
        conditions.indices.compactMap { (some >> $0 & 1 == 1) == areIncluded ? conditions[$0] : nil }
    }
}
