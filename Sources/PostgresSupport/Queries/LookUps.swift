import SchemaPostgres

/// The SQL of a store's look-ups, by their shape. Writing it takes about as long as the server takes to run it.
///
/// A look-up asks for the first object whose own attributes equal some values, in a table that has no unsaved changes.
final class LookUps: Sendable {
    private struct Test: Hashable {
        let slot: Int
        let folding: TextFolding?
        /// The type under which the value is sent.
        let type: ColumnType
    }

    private struct Shape: Hashable {
        let entity: ObjectIdentifier
        let tests: [Test]
        /// Whether the statement also reads the guard.
        let isGuarded: Bool
    }

    private let map: StoreMap
    private let cache = StatementCache<Shape>()

    init(_ map: StoreMap) { self.map = map }

    /// Nil for any other query. `compile` is called for the first of each shape.
    func statement(
        for plan: QueryPlan, of entity: EntityMap, isGuarded: Bool, compile: (QueryPlan) throws -> ServerSQL
    ) rethrows -> ServerSQL? {
        guard let (tests, values) = describe(plan, of: entity) else { return nil }
        let shape = Shape(entity: ObjectIdentifier(entity), tests: tests, isGuarded: isGuarded)
        return try cache.statement(for: shape, binding: values) {
            var plan: QueryPlan = plan
            if tests.contains(where: { isUnique($0, of: entity) }) { (plan.breaksTies, plan.limit) = (false, nil) }
            return try compile(plan)
        }
    }

    private func describe(_ plan: QueryPlan, of entity: EntityMap) -> ([Test], [Parameter])? {
        guard plan.limit == 1, plan.offset == 0, plan.after == nil, plan.order.isEmpty, plan.breaksTies else {
            return nil
        }
        var (tests, values): ([Test], [Parameter]) = ([], [])
        for condition in plan.conditions {
            guard case .compare(var field, .equal, let other) = condition.kind, case .value(let value?) = other.kind,
                value != .null
            else { return nil }
            var folding: TextFolding?
            if case .folded(let text, let own) = field.kind { (field, folding) = (text, own) }
            guard case .attribute(let path, let slot) = field.kind, path.scope == plan.scope, path.slots.isEmpty else {
                return nil
            }
            let type = ColumnType(value, like: map.type(of: entity.properties[slot]))
            guard type != .date, let parameter = try? Parameter(value, as: type) else { return nil }
            tests.append(Test(slot: slot, folding: folding, type: type))
            values.append(parameter)
        }
        return (tests, values)
    }

    /// Whether one row at most can pass, so that there is nothing to sort or cut off.
    private func isUnique(_ test: Test, of entity: EntityMap) -> Bool {
        let property: Property = entity.properties[test.slot]
        guard test.folding == property.ignoring, test.type == map[property].type else { return false }
        return map[entity.table].parts.contains { part in
            guard case .unique(let index) = part.kind else { return false }
            return index.entities.isEmpty && part.columns == [property.indexedColumnName]
        }
    }
}
