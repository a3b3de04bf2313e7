import SchemaStore

/// Runs queries. These calls, unlike lazy loads, move the graph on to the store's present state.
struct QueryRunner {
    let graph: ObjectGraph

    private var unsaved: ChangeLog? { graph.changes.isEmpty ? nil : graph.changes }

    /// Hands each object to `collect`, which must not use the graph. Returns the tables that the query reaches through
    /// relationships.
    @discardableResult
    func fetch(_ entity: EntityMap, _ plan: QueryPlan, collect: (consuming PersistentObject) -> Void) throws
        -> [TableMap]
    {
        let table: TableMap = entity.table
        // One object has no siblings.
        let batch: Batch? = plan.limit == 1 && plan.prefetches.isEmpty ? nil : Batch(expecting: plan.expectedCount)
        var reached: [TableMap] = []
        func read() throws {
            reached = try select(.rows, of: entity, plan) { row in
                let node: Node = try RowReader(graph: graph).node(
                    for: row, key: row.integer(at: 0), of: table, .unedited)
                guard !graph.objects.isDeleted(node) else { return }
                batch?.add(node)
                collect(graph.object(for: node))
            }
        }
        try graph.notifier.operation {
            if plan.prefetches.isEmpty { return try read() }
            try graph.session?.reading { _ in
                try read()
                let nodes: [Node] = (batch?.keys ?? []).compactMap { graph.objects.node($0, in: table) }
                try Loader(graph: graph).prefetch(plan.prefetches, from: nodes, of: entity)
            }
        }
        return reached
    }

    /// Calls `body` with the value of each row of a query that gives no objects.
    func scan(_ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, each body: (SQLValue) throws -> Void)
        throws
    {
        try scanRows(output, of: entity, plan) { try body($0[0]) }
    }

    func scanRows(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, each body: (any StoredRow) throws -> Void
    )
        throws
    {
        _ = try graph.notifier.operation { try select(output, of: entity, plan, each: body) }
    }

    /// Runs several queries on one snapshot.
    func reading(_ body: () throws -> Void) throws {
        try graph.notifier.operation { try graph.session?.reading { _ in try body() } }
    }

    /// The objects whose keys an app's own query gives.
    func fetch(_ entity: EntityMap, by query: [RawQueryPart]) throws -> [PersistentObject] {
        var objects: [PersistentObject] = []
        try reading {
            guard let (columns, rows) = try graph.session?.rows(query) else { return }
            let places: [Int] = columns.indices.filter { columns[$0].lowercased() == Column.key }
            let keys: [Int64] = places.count == 1 ? rows.compactMap { $0[places[0]].integer } : []
            var stored: Int = 0
            if places.count == 1 { objects = try fetchAll(keys.filter(\.isRowKey), of: entity) }
            if objects.count < keys.count { try graph.session?.loadRows(keys, of: entity.table) { _ in stored += 1 } }
            guard places.count == 1, max(objects.count, stored) == rows.count else {
                throw PersistenceError(
                    .invalidQuery,
                    "to fetch \(entity.name) objects, SQL must give one column named _id, with only ids from the table \(entity.table.name). "
                        + "For a to-one, write 'AS _id'",
                    entity: entity.name)
            }
        }
        return objects
    }

    func fetchAll(_ keys: [Int64], of entity: EntityMap) throws -> [PersistentObject] {
        var objects: [PersistentObject] = []
        for start in stride(from: 0, to: keys.count, by: Batch.size) {
            var batch: [Int64] = Array(keys[start..<min(keys.count, start + Batch.size)])
            while !batch.isEmpty { objects += try fetch(&batch, of: entity) }
        }
        return objects
    }

    /// The objects for some keys, in order, without those that are deleted. It takes from `keys` those that it has dealt
    /// with, which are fewer than all if their rows weigh too much.
    func fetch(_ keys: inout [Int64], of entity: EntityMap, prefetching paths: [[Int]] = []) throws
        -> [PersistentObject]
    {
        var found: [Node] = []
        try graph.notifier.operation {
            try graph.session?.reading { version in
                Refresher(graph: graph).advance(to: version)
                var present: KeyMap<Void> = KeyMap()
                let batch = Batch()
                let limit: Int = graph.objects.weight + Batch.weightLimit
                try RowReader(graph: graph).load(keys, of: entity.table, .unedited, readsAhead: true) { node in
                    batch.add(node)
                    present.insert((), at: node.tag)
                }
                let last: Int? = graph.objects.weight > limit ? batch.keys.last.flatMap(keys.firstIndex) : nil
                let count: Int = last.map { $0 + 1 } ?? keys.count
                for key in keys.prefix(count) {
                    guard let node = graph.objects.node(key, in: entity.table),
                        present.contains(node.tag) || node.state == .inserted,
                        !graph.objects.isDeleted(node), node.entity.isKind(of: entity)
                    else { continue }
                    found.append(node)
                }
                keys.removeFirst(count)
                try Loader(graph: graph).prefetch(paths, from: found, of: entity)
            }
        }
        return found.map(graph.object(for:))
    }

    func forEach(_ entity: EntityMap, _ plan: QueryPlan, _ body: (PersistentObject) throws -> Void) throws {
        // A save inside the loop gives these new keys.
        var unsavedObjects: [Int64: PersistentObject] = [:]
        for node in graph.changes.inserted { unsavedObjects[node.key] = graph.object(for: node) }
        try graph.session?.selectKeys(of: entity, plan, seeing: unsaved, pageSize: Batch.size) { keys in
            var page: [Int64] = keys
            while !page.isEmpty {
                Loader(graph: graph).sweepIfDue(keepingCaches: false)
                if !unsavedObjects.isEmpty { page = page.map { unsavedObjects[$0]?.node.key ?? $0 } }
                for object in try fetch(&page, of: entity, prefetching: plan.prefetches)
                where object.node.isManaged && !graph.objects.isDeleted(object.node) {
                    try body(object)
                    // What the body has loaded through links may be far larger than the rows themselves.
                    if graph.objects.isOverweight { Loader(graph: graph).sweep(keepingCaches: false) }
                }
            }
        }
    }

    @inline(never)
    private func select(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, each body: (any StoredRow) throws -> Void
    )
        throws -> [TableMap]
    {
        Loader(graph: graph).sweepIfDue()
        return try graph.session?.select(
            output, of: entity, plan, seeing: unsaved, onSnapshot: Refresher(graph: graph).advance, each: body) ?? []
    }
}
