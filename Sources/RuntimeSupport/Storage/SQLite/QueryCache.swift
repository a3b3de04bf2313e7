import SchemaStore

/// The statements of one connection's latest simple queries, by their shape. Writing the SQL of a look-up takes longer
/// than running it, and a loop runs the same one with other values.
struct QueryCache {
    /// A statement with its values bound, which the caller has to reset.
    typealias Prepared = (statement: Statement, reachedTables: [TableMap])

    /// Enough for the queries of one loop.
    private static let capacity: Int = 16

    private var entries: [(shape: [Int], prepared: Prepared)] = []
    /// Kept between calls for the sake of their memory.
    private var shape: [Int] = []
    private var values: [SQLValue] = []

    mutating func prepare(_ query: PlannedQuery, on connection: Connection) throws -> Prepared {
        shape.removeAll(keepingCapacity: true)
        defer { values.removeAll(keepingCapacity: true) }
        let isSimple: Bool = describe(query)
        if isSimple, let offset = entries.lastIndex(where: { $0.shape == shape }),
            !entries[offset].prepared.statement.isRunning
        {
            let prepared: Prepared = entries[offset].prepared
            for offset in values.indices { try prepared.statement.bind(values[offset], at: offset) }
            return prepared
        }
        var compiler = QueryCompiler(query)
        let sql: SQL = try compiler.compile(query.output)
        let prepared: Prepared = (try connection.statement(sql.text), compiler.reachedTables)
        try prepared.statement.bind(sql.bindings)
        if isSimple, sql.bindings == values.map(SQL.Binding.value) {
            if entries.count == QueryCache.capacity { entries.removeFirst() }
            entries.append((shape, prepared))
        }
        return prepared
    }

    /// Notes all that the SQL depends on, and the values that it binds. It is false for any query that does more than
    /// compare its own columns with values and sort by them.
    private mutating func describe(_ query: PlannedQuery) -> Bool {
        switch query.output {
        case .rows: shape.append(0)
        case .keys: shape.append(1)
        case .unorderedKeys: shape.append(2)
        case .count: shape.append(3)
        case .sortKeys: shape.append(4)
        case .columns, .extreme: return false
        }
        guard query.rows == .present, query.plan.filters == nil, query.plan.after == nil, !query.hasPendingKeys else {
            return false
        }
        let scope: Int64 = query.plan.scope
        let isEdited: Bool = query.overlay?.editedTables.contains(query.entity.tableNumber) == true
        let hidesRows: Bool = query.overlay?.tablesWithDeletes.contains(query.entity.tableNumber) == true
        shape.append(Int(bitPattern: ObjectIdentifier(query.entity)))
        let form: Int = (query.plan.limit == nil ? 4 : 0) + (query.plan.breaksTies ? 8 : 0)
        shape.append((isEdited ? 1 : 0) + (hidesRows ? 2 : 0) + form + query.plan.order.count * 16)
        for key in query.plan.order {
            guard describe(operand: key.term, in: scope), values.isEmpty else { return false }
            shape.append(key.isDescending ? 1 : 0)
        }
        for term in query.plan.conditions {
            switch term.kind {
            case .compare(let left, let comparison, let right):
                shape.append(comparison == .equal ? 0 : comparison == .less ? 1 : 2)
                guard describe(operand: left, in: scope), describe(operand: right, in: scope) else { return false }
            case .among(scope, let link?, let keys) where keys.count == 1:
                shape.append(3 + link)
                values.append(.integer(keys[0]))
            default: return false
            }
        }
        if isEdited { values += values }
        if let limit = query.plan.limit { values.append(.integer(Int64(limit))) }
        return query.plan.offset == 0
    }

    private mutating func describe(operand: Term, in scope: Int64) -> Bool {
        switch operand.kind {
        case .attribute(let path, let slot) where path.scope == scope && path.slots.isEmpty: shape.append(slot)
        case .folded(let text, let folding):
            shape.append(
                -2 - (folding.ignoresCase ? 1 : 0) - (folding.ignoresAccents ? 2 : 0) - (folding.readsNumbers ? 4 : 0))
            return describe(operand: text, in: scope)
        case .value(.null?): return false
        case .value(let value?):
            shape.append(-1)
            values.append(value)
        default: return false
        }
        return true
    }
}

/// All that the SQL of a query is made from.
struct PlannedQuery {
    var plan: QueryPlan
    let output: QueryOutput
    let entity: EntityMap
    let overlay: Overlay?
    /// The identity of the store.
    let store: String
    var rows: QueryCompiler.Rows = .present
    /// Whether some row lacks its `FoldedKey`, so that keys have to be worked out from the text.
    var hasPendingKeys: Bool = false
    /// See `GroupTables`.
    var assumesComposedKeys: Bool = true

    /// Whether its SQL may depend on `hasPendingKeys`.
    var mayReadFoldedKeys: Bool {
        if entity.mapping.foldedKeys.isEmpty { return false }
        if case .columns = output { return true }
        return PlannedQuery.folds(plan.conditions) || PlannedQuery.folds(plan.order.map(\.term))
    }

    @inline(never)
    private static func folds(_ terms: [Term]) -> Bool {
        for term in terms {
            if case .folded(_, let folding) = term.kind, folding != .canonical { return true }
            if folds(term.operands) { return true }
        }
        return false
    }
}
