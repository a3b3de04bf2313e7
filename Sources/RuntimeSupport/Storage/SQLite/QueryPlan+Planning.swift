// What the `QueryPlanner` needs to know of a whole query.
extension QueryPlan {
    func findsByUniqueValue(_ entity: EntityMap) -> Bool {
        conditions.contains { $0.columnTest(of: entity, in: scope)?.isUnique == true }
    }

    /// Whether the order of the rows makes a difference.
    func isOrdered(for output: QueryOutput) -> Bool {
        switch output {
        case .rows, .keys, .sortKeys, .columns(_, nil): true
        case .unorderedKeys, .count: false
        case .columns(_, let grouping?): grouping.keepsOrder || limit != nil || offset > 0
        case .extreme: limit != nil || offset > 0
        }
    }

    /// The limited query whose rows alone decide the answer, if there is one.
    func head(for output: QueryOutput, of entity: EntityMap) -> QueryPlan? {
        if limit != nil { return self }
        guard case .extreme(let term, let isGreatest) = output, offset == 0, term.column(of: entity, in: scope) != nil
        else { return nil }
        return QueryPlan(scope: scope, conditions: conditions + [term.hasValue], order: [(term, isGreatest)], limit: 1)
    }

    /// Whether there is more than one way to run it, or SQLite would miss the only good one.
    func needsRace(of entity: EntityMap, for output: QueryOutput) -> Bool {
        if findsByUniqueValue(entity) { return false }
        if conditions.contains(where: { $0.leadsBack(to: entity, in: scope) }) { return true }
        let isOrdered: Bool = isOrdered(for: output)
        let use = IndexUse(self, of: entity, isOrdered: isOrdered)
        // To spare itself a sort, SQLite scans the table for a range with one open end.
        if use.starts.count > 1 || (isOrdered && use.isOpenEnded) { return true }
        guard isOrdered, limit != nil, !order.isEmpty, let inOrder = use.inOrder else { return false }
        return use.starts.first.map { $0 & ~inOrder != 0 } ?? (entity !== entity.table.root)
    }

    /// Whether only the first row in descending order is wanted, and an index alone leads to it.
    func tiesAtTheTop(of entity: EntityMap, for output: QueryOutput) -> Bool {
        guard limit == 1, offset == 0, isOrdered(for: output), let key = order.first, key.isDescending,
            key.term.column(of: entity, in: scope)?.isUnique == false, !findsByUniqueValue(entity)
        else { return false }
        let use = IndexUse(self, of: entity, isOrdered: true)
        return use.inOrder.map { inOrder in use.starts.allSatisfy { $0 & ~inOrder == 0 } } ?? false
    }

    /// Whether a page of rows in descending order is wanted, and an index alone says which they are.
    func readsIndexBackwards(of entity: EntityMap, for output: QueryOutput) -> Bool {
        guard let limit, limit > 1, limit < Batch.size, offset == 0, isOrdered(for: output), let key = order.first,
            key.isDescending, key.term.column(of: entity, in: scope)?.isUnique == false, entity === entity.table.root,
            filters?.isEmpty != false
        else { return false }
        return IndexUse(self, of: entity, isOrdered: true).inOrder?.nonzeroBitCount == conditions.count
    }
}
