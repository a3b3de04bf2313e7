import SchemaStore

/// Fetches the objects that follow a cursor.
///
/// Sort keys and then the order of arrival give each object a place that only an edit to it can change. A page is what comes
/// after one such place, whatever has become of the object that stood there.
///
/// In one condition that reads `a > x || a == x && …`, and an index can only start at `x` and read through all the ties. So where
/// there is an index, the rest of the list is cut into stretches that it finds in one step each. They are fetched in turn, on
/// one snapshot, until the page is full. For `order(by: a).order(by: b, .descending)`, they are:
///
/// ```text
/// a == x && b == y && it arrived later
/// a == x && b < y
/// a == x && b == nil
/// a > x
/// ```
struct Pager {
    private let plan: QueryPlan
    private let entity: EntityMap
    private let context: ModelContext
    /// Tells this query, on this store and this schema, from every other.
    private let identity: String

    private var graph: ObjectGraph { context.graph }

    init(_ plan: QueryPlan, of entity: EntityMap, in context: ModelContext) throws {
        guard plan.limit == nil, plan.offset == 0 else {
            throw PersistenceError(
                .invalidQuery, "a query to page through can have no limit or offset. Pass a size", entity: entity.name)
        }
        (self.plan, self.entity, self.context) = (plan, entity, context)
        let database: Database? = context.graph.database
        let source: [String] = [database?.store.identity ?? "", database?.definition.fingerprint ?? "", entity.name]
        identity = (source + QueryShape(lastingIn: entity.mapping, plan).tokens.map(\.word)).joined(separator: "\0")
    }

    func page(after text: String?, size: Int) throws -> (objects: [PersistentObject], next: String?) {
        guard size > 0 else { throw refusal("a page needs a size of 1 or more, not \(size)") }
        let runner = QueryRunner(graph: graph)
        let stretches: [QueryPlan] = try text.map { try self.stretches(after: cursor(from: $0)) } ?? [plan]
        var (objects, next): ([PersistentObject], String?) = ([], nil)
        try runner.reading {
            // One object more tells whether there is another page.
            for var stretch in stretches where objects.count <= size {
                stretch.limit = size == .max ? nil : size + 1 - objects.count
                try runner.fetch(entity, stretch) { objects.append($0) }
            }
            guard objects.count > size else { return }
            objects.removeLast()
            next = try cursor(at: objects[size - 1]).text(for: identity)
        }
        return (objects, next)
    }

    private func cursor(at object: PersistentObject) throws -> Cursor {
        var values: [SQLValue] = []
        if !plan.order.isEmpty {
            let isObject = Term(.compare(Term(.key(Path(scope: plan.scope))), .equal, Term(.object(object))))
            try QueryRunner(graph: graph).scanRows(
                .columns(plan.order.map(\.term), nil), of: entity, QueryPlan(scope: plan.scope, conditions: [isObject])
            ) { row in values = plan.order.indices.map { row[$0] } }
        }
        guard object.node.key.isProvisional else { return Cursor(values: values, rank: object.node.key) }
        // A save gives it another place among its ties, and only the object can tell which.
        if !context.unsavedPageEnds.contains(where: { $0.object === object }) {
            context.unsavedPageEnds.append((object.node.key, object))
        }
        return Cursor(values: values, rank: context.unsavedPageEnds.first { $0.object === object }?.key ?? 0)
    }

    private func cursor(from text: String) throws -> Cursor {
        guard let cursor = Cursor(text, for: identity), cursor.values.count == plan.order.count else {
            throw refusal("the cursor is damaged, or is from another query, store or version of the schema")
        }
        guard cursor.rank.isProvisional else { return cursor }
        guard let end = context.unsavedPageEnds.first(where: { $0.key == cursor.rank }) else {
            throw refusal("the cursor stands at an object that another context had not saved")
        }
        return Cursor(values: cursor.values, rank: end.object.node.rank)
    }

    private func stretches(after cursor: Cursor) -> [QueryPlan] {
        var ties: [Term] = []
        /// For each key, the ways to come later by it, in order.
        var later: [[Term]] = []
        for ((key, isDescending), value) in zip(plan.order, cursor.values) {
            let (bound, isNil): (Term, Term) = (Term(.value(value)), Term(.compare(key, .equal, Term(.value(.null)))))
            if value == .null {
                later.append(isDescending ? [] : [isNil.negated])
            } else {
                later.append(
                    isDescending ? [Term(.compare(key, .less, bound)), isNil] : [Term(.compare(bound, .less, key))])
            }
            ties.append(Term(.compare(key, .equal, bound)))
        }
        // Of two bounds on one side of a column, SQLite starts from the first.
        func stretch(_ conditions: [Term], orderedFrom first: Int) -> QueryPlan {
            var stretch: QueryPlan = plan
            (stretch.conditions, stretch.order) = (conditions + plan.conditions, Array(plan.order[first...]))
            return stretch
        }
        var tied: QueryPlan = stretch(ties, orderedFrom: ties.count)
        tied.after = (cursor.rank, nil)
        var (stretches, choices): ([QueryPlan], [Term]) = ([tied], [])
        for key in later.indices.reversed() {
            for (offset, test) in later[key].enumerated() {
                stretches.append(stretch(ties[..<key] + [test], orderedFrom: key + offset))
                choices.append(Term(.all(ties[..<key] + [test])))
            }
        }
        guard let first = plan.order.first?.term, !isIndexed(first) else { return stretches }
        // Each stretch would read the whole table, so they are fetched as one.
        var whole: QueryPlan = stretch([Term(.any(choices + [Term(.all(ties))]))], orderedFrom: 0)
        whole.after = (cursor.rank, Term(.all(ties)))
        return [whole]
    }

    private func isIndexed(_ key: Term) -> Bool {
        guard let property = key.column(of: entity, in: plan.scope), property.sortsAsStored else { return false }
        return entity.indexes.contains { $0.contains(property.slot) }
    }

    private func refusal(_ reason: String) -> PersistenceError {
        PersistenceError(.invalidQuery, reason, entity: entity.name)
    }
}
