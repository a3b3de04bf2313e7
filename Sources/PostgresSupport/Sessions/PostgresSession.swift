import SchemaPostgres

/// The storage port on PostgreSQL. It holds a connection only during a call, which for a transaction is the whole of it.
final class PostgresSession: StoreSession {
    private let store: PostgresStore
    private var transaction: ServerTransaction?
    private var unsaved: UnsavedRows?
    /// Set while a save works out what to write. What it reads meanwhile is locked, so that it stays true until the commit.
    private var isPreparing: Bool = false
    /// Set from a save whose outcome is unknown until the context has taken in that outcome. A read could show its rows twice.
    private var doubt: PersistenceError?

    init(_ store: PostgresStore) { self.store = store }

    private var map: StoreMap { store.map }

    // MARK: Reads

    func reading(_ body: (StoreVersion) throws -> Void) throws {
        if let transaction {
            try store.explaining(transaction.begin)
            return try body(transaction.version)
        }
        let own: ServerTransaction = try store.explaining { try begin(.read) }
        try using(own) { try body(own.version) }
    }

    func snapshot(_ body: () throws -> Void) throws {
        defer { unsaved = nil }
        try reading { _ in try body() }
    }

    func select(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, seeing source: (any UnsavedChangeSource)?,
        onSnapshot: (StoreVersion) -> Void, each body: (any StoredRow) throws -> Void
    ) throws -> [TableMap] {
        let unsaved: UnsavedRows? = try source.map(catchUp)
        let (rows, version, reached): (ResultRows?, StoreVersion, [TableMap]) = try read { transaction in
            if case .rows = output, unsaved?[entity.table] == nil,
                let sql = try lookUp(plan, of: entity, on: transaction)
            {
                return (try transaction.lookUp(sql, isReusable: true), transaction.version, [])
            }
            let query = ServerQuery(plan, of: entity, in: store, seeing: unsaved, on: transaction)
            return (try query.run(output), transaction.version, query.reachedTables)
        }
        onSnapshot(version)
        try rows?.forEachRow(body)
        return reached
    }

    private func lookUp(_ plan: QueryPlan, of entity: EntityMap, on transaction: ServerTransaction) throws -> ServerSQL?
    {
        try store.lookUps.statement(for: plan, of: entity, isGuarded: transaction.takesGuardedQuery) {
            try ServerQuery($0, of: entity, in: store, seeing: nil, on: transaction).lookUpStatement()
        }
    }

    func selectKeys(
        of entity: EntityMap, _ plan: QueryPlan, seeing source: (any UnsavedChangeSource)?, pageSize: Int,
        each body: ([Int64]) throws -> Void
    ) throws {
        var keys: [Int64] = []
        _ = try select(
            .keys, of: entity, plan, seeing: source, onSnapshot: { _ in }, each: { keys.append($0.integer(at: 0)) })
        for start in stride(from: 0, to: keys.count, by: pageSize) { try body(Array(keys[start...].prefix(pageSize))) }
    }

    func rows(_ parts: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]]) {
        let query: RawServerQuery = try store.explaining { try RawServerQuery(parts, in: map.layout) }
        return try read(query.run)
    }

    func forgetUnsavedChanges() { unsaved = nil }

    func loadRows(_ keys: [Int64], of table: TableMap, each body: (any StoredRow) throws -> Void) throws {
        try load(KeyQueries(map).rows(keys, of: table, isLocking: isPreparing)).forEachRow(body)
    }

    func loadMembers(
        _ relationship: RelationshipMap, of owners: [Int64], withRows: Bool, each body: (any StoredRow) throws -> Void
    ) throws {
        try load([KeyQueries(map).members(relationship, of: owners, withRows: withRows)]).forEachRow(body)
    }

    func loadLinks(
        _ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64],
        each body: (_ owner: Int64, _ member: Int64) -> Void
    ) throws {
        let stored: [Int64] = keys.filter { !$0.isProvisional }
        guard !stored.isEmpty else { return }
        let rows: ResultRows = try load(KeyQueries(map).links(relationship, at: end, stored, isLocking: isPreparing))
        for row in rows.indices { body(rows.integer(row, 0), rows.integer(row, 1)) }
    }

    /// Gives the rows of the last query. Any before it take locks.
    private func load(_ queries: [ServerSQL]) throws -> ResultRows {
        try read { transaction in
            guard isPreparing else { return try transaction.query(queries[0]) }
            let results: ArraySlice<ResultRows> = try transaction.run(queries.map { Command($0) })
            return results[results.endIndex - 1]
        }
    }

    private func read<Result>(_ work: (ServerTransaction) throws -> Result) throws -> Result {
        if let doubt { throw doubt }
        return try store.explaining { try transaction.map(work) ?? store.read(work) }
    }

    private func catchUp(with source: any UnsavedChangeSource) throws -> UnsavedRows {
        // A failure may have cost some changes, so then all are asked for again.
        let known: UnsavedRows? = unsaved.take()
        let rows: UnsavedRows = known ?? UnsavedRows()
        rows.apply(try source.takeUnsavedChanges(all: known == nil))
        unsaved = rows
        return rows
    }

    // MARK: Writes

    func commit(as mode: SaveMode, _ prepare: (StoreVersion) throws -> ChangeSet) throws -> Receipt {
        func changes() throws -> ChangeSet {
            isPreparing = true
            defer { isPreparing = false }
            // With a version that equals no other, the deletes are worked out again, and this time under locks.
            return try prepare(.unique())
        }
        return try store.explaining {
            guard case .whole(let wait) = mode else { return try Save(changes(), in: store).write(asStepOf: writer()) }
            do {
                return try Contention(store, wait).save { own in
                    try using(own) { try Save(changes(), in: store).commit(in: own) }
                }
            } catch var uncertain as UncertainCommit {
                doubt = uncertain.error
                uncertain.close = { [weak self] in self?.doubt = nil }
                throw uncertain
            }
        }
    }

    func writing(waiting wait: LockWait, once name: String?, _ body: () throws -> Void) throws {
        defer { unsaved = nil }
        let contention = Contention(store, wait)
        var own: ServerTransaction?
        do {
            let begun: ServerTransaction = try begin(contention.writeKind)
            own = begun
            try using(begun) {
                if try name.map({ try claim($0, in: begun) }) ?? true {
                    do { try body() } catch { throw ClosureFailure(error: error) }
                }
                try begun.commit()
            }
        } catch {
            // The closure may have caught what ended the transaction, and gone on with less than the truth.
            try contention.prepareToWriteAgain(after: own?.failure ?? error)
            throw (error as? ClosureFailure)?.error ?? store.explain(error)
        }
    }

    func update(_ entity: EntityMap, _ plan: QueryPlan, setting assignments: [Assignment]) throws -> (
        keys: [Int64], summary: SaveSummary
    ) {
        try store.explaining {
            var rows = try UpdatedRows(entity, setting: assignments)
            let query = ServerQuery(plan, of: entity, in: store, seeing: nil, on: try writer())
            var keys: [Int64] = []
            try query.values(of: assignments) { key, new, old in
                keys.append(key)
                try rows.add(key, validating: new, replacing: old)
            }
            let changes: ChangeSet = rows.changes
            if changes.rowCount > 0 { _ = try Save(changes, in: store).write(asStepOf: writer()) }
            let summary = try SaveSummary(changes) { relationship, members, add in
                try loadLinks(relationship, at: .member, members) { owner, _ in _ = add(owner) }
            }
            return (keys, summary)
        }
    }

    private struct ClosureFailure: Error {
        let error: any Error
    }

    private func writer() throws -> ServerTransaction {
        guard let transaction else { throw PersistenceError(.wrongContext, "the context's write has ended") }
        return transaction
    }

    /// Records a name, and says whether the store lacked it.
    private func claim(_ name: String, in transaction: ServerTransaction) throws -> Bool {
        let value = try Parameter(run: name)
        let insert = Command("INSERT INTO \(store.namespace.runs) VALUES (\(value)) ON CONFLICT DO NOTHING")
        return try transaction.run([insert] + transaction.receipt).first?.changedCount == 1
    }

    private func begin(_ kind: ServerTransaction.Kind) throws -> ServerTransaction {
        if let doubt { throw doubt }
        return try store.retrying {
            let own = try ServerTransaction(kind, in: store)
            do { try own.begin() } catch {
                own.end()
                throw error
            }
            return own
        }
    }

    private func using<Result>(_ own: ServerTransaction, _ body: () throws -> Result) rethrows -> Result {
        transaction = own
        defer {
            transaction = nil
            own.end()
        }
        return try body()
    }
}
