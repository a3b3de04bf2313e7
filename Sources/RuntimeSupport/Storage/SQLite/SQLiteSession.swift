import SchemaStore

/// The storage port on SQLite. It holds a connection only during a call, which for a transaction is the whole of it.
/// Between calls, the store keeps for it one that shows its unsaved changes.
final class SQLiteSession: StoreSession {
    private let store: SQLiteStore
    private let number: Int64 = nextSerialNumber()
    @exclusivity(unchecked) private var overlay: Overlay?
    /// Whether it has left an overlay with the store.
    @exclusivity(unchecked) private var hasKeptOverlay: Bool = false
    @exclusivity(unchecked) private var held: PooledConnection?
    /// Set during `writing`.
    @exclusivity(unchecked) private var transaction: WriteTransaction?
    @exclusivity(unchecked) private var depth: Int = 0
    @exclusivity(unchecked) private var lastConnection: Int64 = 0

    init(_ store: SQLiteStore) { self.store = store }

    deinit { forgetUnsavedChanges() }

    func reading(_ body: (StoreVersion) throws -> Void) throws {
        try withConnection { pooled in
            let revision: Int64? = overlay?.revision
            do { try pooled.reading(body) } catch {
                // The rollback has taken back whatever the overlay wrote meanwhile.
                if overlay?.revision != revision { forgetUnsavedChanges() }
                throw error
            }
        }
    }

    @inline(never)
    func select(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?,
        onSnapshot: (StoreVersion) -> Void, each body: (any StoredRow) throws -> Void
    ) throws -> [TableMap] {
        try query(output, of: entity, plan, seeing: unsaved) { query, pooled in
            try pooled.read(query, onSnapshot: onSnapshot) { try body($0) }
        }
    }

    func selectKeys(
        of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?, pageSize: Int,
        each body: ([Int64]) throws -> Void
    ) throws {
        _ = try hold()
        defer { release() }
        var cursor: KeyCursor?
        defer { cursor?.close() }
        _ = try query(.keys, of: entity, plan, seeing: unsaved) { query, pooled in
            var query: PlannedQuery = query
            // A limit keeps SQLite from dropping the order of a subquery.
            query.plan.limit = query.plan.limit ?? .max
            var compiler = QueryCompiler(query)
            cursor = try KeyCursor(compiler.compile(.keys), on: pooled.connection)
            return []
        }
        while true {
            var keys: [Int64] = []
            try withConnection { _ in keys = try cursor?.next(pageSize) ?? [] }
            if keys.isEmpty { return }
            try body(keys)
        }
    }

    func rows(_ parts: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]]) {
        let query = try RawQuery(parts)
        guard query.isPlainSelect else {
            throw PersistenceError(.invalidQuery, "SQL that fetches objects must be one SELECT")
        }
        var result: (columns: [String], rows: [[SQLValue]]) = ([], [])
        try withConnection { result = try query.run(on: $0, of: store.definition.mapping().layout) }
        return result
    }

    func forgetUnsavedChanges() {
        takeBackOverlay()
        overlay = nil
        giveBackIfUnused()
    }

    func loadRows(_ keys: [Int64], of table: TableMap, each body: (any StoredRow) throws -> Void) throws {
        try withConnection { try $0.read(table.rows(keys, selecting: table.selection)) { try body($0) } }
    }

    func loadMembers(
        _ relationship: RelationshipMap, of owners: [Int64], withRows: Bool, each body: (any StoredRow) throws -> Void
    ) throws {
        try withConnection { pooled in
            let selection: SQL? = withRows ? relationship.destination.table.selection : nil
            try pooled.read(relationship.members(of: owners, selecting: selection)) { try body($0) }
        }
    }

    func loadLinks(
        _ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64],
        each body: (_ owner: Int64, _ member: Int64) -> Void
    ) throws {
        try withConnection { pooled in
            try pooled.read(relationship.links(at: end, keys)) { body($0.integer(at: 0), $0.integer(at: 1)) }
        }
    }

    func commit(as mode: SaveMode, _ prepare: (StoreVersion) throws -> ChangeSet) throws -> Receipt {
        var receipt: Receipt!
        try withWriter { writer, pooled in
            var own: WriteTransaction?
            if case .whole(let wait) = mode { own = try WriteTransaction(on: pooled, of: store, waiting: wait) }
            guard let current = own ?? transaction else { preconditionFailure("a step needs a transaction") }
            do {
                try current.checkIsOpen()
                let scope: SaveScope = try current.write(prepare(current.before), with: writer, as: mode).scope
                receipt = Receipt(
                    before: current.before, after: try own?.commit() ?? current.before, keys: writer.keys, scope: scope,
                    deletedRows: writer.deletedRows)
            } catch {
                own?.rollBack()
                throw error
            }
        }
        return receipt
    }

    func writing(waiting wait: LockWait, once name: String?, _ body: () throws -> Void) throws {
        _ = try hold()
        defer {
            transaction = nil
            forgetUnsavedChanges()
            release()
        }
        var isNew: Bool = true
        do {
            try withWriter { _, pooled in
                transaction = try WriteTransaction(on: pooled, of: store, waiting: wait)
                isNew = try name.flatMap { try transaction?.claim($0) } ?? true
            }
            if isNew { try body() }
            try withWriter { _, _ in _ = try transaction?.commit() }
        } catch {
            try? withConnection { _ in transaction?.rollBack() }
            throw error
        }
    }

    func snapshot(_ body: () throws -> Void) throws {
        held = try store.copyIfInMemory()
        var failure: (any Error)?
        defer { forgetUnsavedChanges() }
        try reading { _ in
            do { try body() } catch { failure = error }
        }
        if let failure { throw failure }
    }

    func update(_ entity: EntityMap, _ plan: QueryPlan, setting assignments: [Assignment]) throws -> (
        keys: [Int64], summary: SaveSummary
    ) {
        guard let transaction else { preconditionFailure("an update needs a transaction") }
        var result: (keys: [Int64], summary: SaveSummary)!
        _ = try query(.keys, of: entity, plan, seeing: nil) { query, _ in
            try withWriter { _, pooled in
                try transaction.checkIsOpen()
                result = try BulkUpdate(query, setting: assignments, on: pooled).run(in: transaction)
            }
            return []
        }
        return result
    }

    /// Runs statements that write, and says in the schema's terms why SQLite refused one.
    private func withWriter(_ body: (ChangeWriter, PooledConnection) throws -> Void) throws {
        try withConnection { pooled in
            let writer = ChangeWriter(pooled)
            do { try body(writer, pooled) } catch let error as StoreError {
                if error.isUniqueViolation { throw error.explainingDuplicate(in: store.definition.mapping()) }
                if error.isForeignKeyViolation { throw try writer.explainMissingRow() }
                if error.kind == .readOnly {
                    pooled.isReadOnly = true
                    forgetUnsavedChanges()
                }
                throw error
            }
        }
    }

    /// Runs a query once the overlay has caught up and the query is planned. Returns the tables that it reaches.
    private func query(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?,
        _ body: (PlannedQuery, PooledConnection) throws -> [TableMap]
    ) throws -> [TableMap] {
        var reached: [TableMap] = []
        try withConnection { pooled in
            do {
                let changes: UnsavedChanges? = try unsaved?.takeUnsavedChanges(all: overlay == nil)
                if changes != nil, overlay == nil { overlay = try Overlay(on: pooled) }
                var query = PlannedQuery(
                    plan: plan, output: output, entity: entity, overlay: changes == nil ? nil : overlay,
                    store: store.identity)
                if try prepareAtOnce(query, seeing: changes) {
                    reached = try body(query, pooled)
                    return
                }
                try pooled.reading { version in
                    reached = try prepare(&query, seeing: changes, on: pooled, at: version)
                    reached += try body(query, pooled)
                }
            } catch {
                throw abandonQuery(of: entity, after: error)
            }
        }
        return reached
    }

    /// False if getting the query ready takes reading the store, which has to be on the query's own snapshot.
    @inline(never)
    private func prepareAtOnce(_ query: PlannedQuery, seeing changes: UnsavedChanges?) throws -> Bool {
        if let changes, overlay?.dependsOnStore(after: changes) == true { return false }
        if QueryPlanner.mayImprove(query) || query.mayReadFoldedKeys { return false }
        if let changes { try overlay?.apply(changes, at: nil) }
        return true
    }

    /// Returns the tables that the planner has read.
    @inline(never)
    private func prepare(
        _ query: inout PlannedQuery, seeing changes: UnsavedChanges?, on pooled: PooledConnection,
        at version: StoreVersion
    ) throws -> [TableMap] {
        if let changes { try overlay?.apply(changes, at: version) }
        query.hasPendingKeys = pooled.hasPendingKeys
        return try QueryPlanner.improve(&query, on: pooled, at: version)
    }

    @inline(never)
    private func abandonQuery(of entity: EntityMap, after error: any Error) -> any Error {
        forgetUnsavedChanges()
        guard let error = error as? StoreError, error.isPastLimit else { return error }
        return PersistenceError(
            .invalidQuery, "the query is too large for SQLite: \(error.message). For many values, use isIn",
            entity: entity.name)
    }

    func withConnection(_ body: (PooledConnection) throws -> Void) throws {
        let pooled: PooledConnection = try hold()
        defer { release() }
        try store.using(pooled, body)
    }

    private func hold() throws -> PooledConnection {
        takeBackOverlay()
        if depth == 0, held?.connection.isOutdated == true { forgetUnsavedChanges() }
        let pooled: PooledConnection = try held ?? store.borrow(preferring: lastConnection)
        (held, lastConnection) = (pooled, pooled.number)
        depth += 1
        return pooled
    }

    private func release() {
        depth -= 1
        giveBackIfUnused()
    }

    private func takeBackOverlay() {
        guard hasKeptOverlay else { return }
        overlay = store.takeOverlay(of: number)
        (held, hasKeptOverlay) = (overlay?.pooled, false)
    }

    private func giveBackIfUnused() {
        guard depth == 0, let pooled = held.take() else { return }
        guard let overlay = overlay.take() else { return store.giveBack(pooled) }
        store.keep(overlay, for: number)
        hasKeptOverlay = true
    }
}
