import SchemaPostgres

/// One query, compiled and run as if the unsaved changes had been saved.
struct ServerQuery {
    private let plan: QueryPlan
    private let entity: EntityMap
    private let transaction: ServerTransaction
    private let compiler: TermCompiler
    /// The identity of the store.
    private let store: String

    init(
        _ plan: QueryPlan, of entity: EntityMap, in store: PostgresStore, seeing unsaved: UnsavedRows?,
        on transaction: ServerTransaction
    ) {
        (self.plan, self.entity, self.transaction, self.store) = (plan, entity, transaction, store.identity)
        let json = JSONTerms(index: store.map.layout.source.index, namespace: store.namespace) {
            term, scope, entity, test in
            try ServerQuery(QueryPlan(about: scope), of: entity, in: store, seeing: unsaved, on: transaction)
                .distinctValues(of: term, passing: test)
        }
        let scopes = QueryScopes(entity, as: plan.scope, in: store.map, seeing: unsaved)
        compiler = TermCompiler(entity, scopes: scopes, json: json, store: store.identity)
    }

    /// The tables that it has reached through relationships.
    var reachedTables: [TableMap] { scopes.reachedTables }

    private var scopes: QueryScopes { compiler.scopes }

    /// What `ServerTransaction.lookUp` takes for its one row, where no unsaved change bears on that.
    func lookUpStatement() throws -> ServerSQL { guarded(try explaining { try select(.rows) }) }

    private func guarded(_ sql: ServerSQL) -> ServerSQL {
        transaction.takesGuardedQuery ? transaction.guarding(sql) : sql
    }

    /// Nil stands for no row.
    func run(_ output: QueryOutput) throws -> ResultRows? {
        try explaining {
            let statement: ServerSQL = try select(output)
            let sql: ServerSQL = try scopes.views.completing(statement)
            // What depends on unsaved changes is planned for their number.
            let isReusable: Bool = scopes.views.isEmpty
            switch output {
            case .rows where plan.limit == 1, .count:
                return try transaction.lookUp(guarded(sql), isReusable: isReusable)
            default: return try transaction.query(sql, isReusable: isReusable, isCancellable: true)
            }
        }
    }

    /// Hands over each match's key, what some assignments would give its attributes, and what those hold now.
    func values(of assignments: [Assignment], each body: (Int64, [SQLValue], [SQLValue]) throws -> Void) throws {
        var selection = ColumnSelection()
        selection.add("t0._id")
        let rows: ResultRows = try explaining {
            for assignment in assignments {
                // A constant need not make the trip.
                if case .value = assignment.value.kind {
                    selection.add("NULL")
                } else {
                    selection.add(try compiler.value(of: assignment.value).sql)
                }
            }
            for assignment in assignments { selection.add(scopes.map[assignment.attribute], of: "t0") }
            return try transaction.query(select(selection.sql, of: plan), isCancellable: true)
        }
        try rows.forEachRow { row in
            let new: [SQLValue] = assignments.indices.map { offset in
                if case .value(let constant) = assignments[offset].value.kind {
                    constant ?? .null
                } else {
                    row[1 + offset]
                }
            }
            try body(row.integer(at: 0), new, assignments.indices.map { row[1 + assignments.count + $0] })
        }
    }

    private func distinctValues(of term: Term, passing test: (Expression) -> ServerSQL) throws -> [String] {
        let value: Expression = try compiler.value(of: term)
        let all: ServerSQL = try select("DISTINCT \(value.sql) AS _text", of: plan, inOrder: false)
        let sql: ServerSQL =
            "SELECT _text FROM (\(all)) AS v WHERE _text IS NOT NULL AND \(test(value.replacing("_text")))"
        let rows: ResultRows = try transaction.query(
            scopes.views.completing(sql), isReusable: false, isLast: false, isCancellable: true)
        return rows.indices.compactMap { rows.text($0, 0) }
    }

    private func select(_ output: QueryOutput) throws -> ServerSQL {
        switch output {
        case .rows: return try select(scopes.map.selection(of: entity.table).sql, of: plan)
        case .keys: return try select("t0._id", of: plan)
        case .unorderedKeys: return try select("t0._id", of: plan, inOrder: false)
        case .sortKeys: return try select(.columns([plan.order[0].term], nil))
        case .count: return "SELECT count(*) FROM (\(try select("1", of: plan, inOrder: false))) AS o"
        case .columns(let terms, let grouping?): return try select(terms, from: grouping)
        case .columns(let terms, nil):
            return try select(terms.map { try compiler.value(of: $0).sql }.joined(), of: plan)
        case .extreme(let term, let isGreatest):
            guard plan.limit == nil, plan.offset == 0 else {
                return try select(.total(Term(.aggregate(isGreatest ? .greatest : .least, [term]))))
            }
            var head: QueryPlan = plan
            head.conditions.append(Term(.compare(term, .equal, Term(.value(.null)))).negated)
            (head.order, head.limit, head.breaksTies) = ([(term, isGreatest)], 1, false)
            return try select(compiler.value(of: term).sql, of: head)
        }
    }

    /// The columns have to be compiled already.
    private func select(_ columns: ServerSQL, of plan: QueryPlan, inOrder: Bool = true, numbersRows: Bool = false)
        throws -> ServerSQL
    {
        var tests: [ServerSQL] = try plan.conditions.map(compiler.condition)
        if let isKind = scopes.map.kindTest(for: entity, on: "t0") { tests.append(isKind) }
        let rank: ServerSQL = scopes.views.rank(of: "t0", in: entity.table)
        if let (last, among) = plan.after {
            tests.append(
                "(\(rank) > \(Parameter(last))\(try among.map { " OR \(try compiler.condition($0.negated))" } ?? ""))")
        }
        let order: [ServerSQL] = try inOrder ? ordering(plan.order) + (plan.breaksTies ? [rank] : []) : []
        let place: ServerSQL = numbersRows ? ", row_number() OVER (ORDER BY \(order.joined())) AS _place" : ""
        let source: ServerSQL = scopes.views.source(entity.table, withNewRows: try candidates())
        var sql: ServerSQL = "SELECT \(columns)\(place) FROM \(source) AS t0\(scopes.joins)"
        if !tests.isEmpty { sql += " WHERE \(tests.joined(" AND "))" }
        if !order.isEmpty { sql += " ORDER BY \(order.joined())" }
        return sql.limited(to: plan.limit, skipping: plan.offset)
    }

    private func select(_ terms: [Term], from grouping: Grouping) throws -> ServerSQL {
        let groups = try GroupColumns(scope: plan.scope, keys: grouping.keys, compiledBy: compiler)
        compiler.groups = groups
        let selected: [ServerSQL] = try terms.map { try compiler.value(of: $0).sql }
        let tests: [ServerSQL] = try grouping.conditions.map(compiler.condition)
        let order: [ServerSQL] =
            try ordering(grouping.order)
            + (grouping.keepsOrder ? ["min(o._place)"] : groups.keys.flatMap { $0.ordering(isDescending: false) })
        compiler.groups = nil
        let objects: ServerSQL = try select(
            (groups.columns + ["1"]).joined(), of: plan,
            inOrder: grouping.keepsOrder || plan.limit != nil || plan.offset > 0,
            numbersRows: grouping.keepsOrder)
        var sql: ServerSQL =
            "SELECT \(selected.joined()) FROM (\(objects)) AS o GROUP BY (\(groups.keys.map(\.sql).joined()))"
        if !tests.isEmpty { sql += " HAVING \(tests.joined(" AND "))" }
        if !order.isEmpty { sql += " ORDER BY \(order.joined())" }
        return sql.limited(to: grouping.limit, skipping: grouping.offset)
    }

    private func ordering(_ keys: [(term: Term, isDescending: Bool)]) throws -> [ServerSQL] {
        try keys.flatMap { try compiler.value(of: $0.term).ordering(isDescending: $0.isDescending) }
    }

    /// The only new rows that can match, if some condition asks for certain values. The server still judges them.
    private func candidates() throws -> Set<Int64>? {
        guard let changes = scopes.views.changes(to: entity.table), !changes.newRows.isEmpty else { return nil }
        return try plan.conditions.compactMap { condition -> Set<Int64>? in
            var (field, list): (Term, [Term.Kind])
            switch condition.kind {
            case .compare(let left, .equal, let right):
                if case .value(.null?) = right.kind { return nil }
                guard right.isValueOrRow else { return nil }
                (field, list) = (left, [right.kind])
            case .isIn(let left, let values): (field, list) = (left, values)
            default: return nil
            }
            var folding: TextFolding?
            if case .folded(let text, let own) = field.kind { (field, folding) = (text, own) }
            var slot: Int? = field.ownSlot
            if case .key(let path) = field.kind, path.slots.count == 1 { slot = path.slots[0] }
            return try slot.map {
                changes.candidates(
                    in: entity.properties[$0].columnOffset, foldedBy: folding,
                    among: try list.constants(of: entity, in: store))
            }
        }.min { $0.count < $1.count }
    }

    private func explaining<Result>(_ work: () throws -> Result) throws -> Result {
        do { return try work() } catch let error as ServerError where error.code == "22003" {
            throw PersistenceError(
                .invalidQuery, "a computed number or a sum does not fit in its type, or is NaN", entity: entity.name)
        } catch let error as ServerError where error.code.hasPrefix("54") {
            throw PersistenceError(
                .invalidQuery, "the query is too large for PostgreSQL: \(error.cause)", entity: entity.name)
        } catch let value as UnstorableValue {
            throw PersistenceError(.invalidQuery, "a value in the query \(value.explanation)", entity: entity.name)
        }
    }
}

extension Term {
    fileprivate var isValueOrRow: Bool {
        switch kind {
        case .value, .row: true
        default: false
        }
    }
}

extension ServerSQL {
    /// The planner is shown a limit, since that decides its plan. An offset changes from page to page.
    fileprivate func limited(to limit: Int?, skipping offset: Int) -> ServerSQL {
        var sql: ServerSQL = self
        if let limit { sql += " LIMIT \(limit)" }
        if offset > 0 { sql += " OFFSET \(Parameter(Int64(offset)))" }
        return sql
    }
}
