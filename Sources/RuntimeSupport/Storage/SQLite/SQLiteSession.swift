import SchemaStore

/// The storage port on SQLite. It holds a connection only during a call, or while that connection shows unsaved changes.
final class SQLiteSession: StoreSession {
    private let store: SQLiteStore
    @exclusivity(unchecked) private var overlay: Overlay?
    @exclusivity(unchecked) private var held: PooledConnection?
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

    func select(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?,
        onSnapshot: (StoreVersion) -> Void, each body: (any StoredRow) throws -> Void
    ) throws -> [TableMap] {
        var reached: [TableMap] = []
        try query(entity, plan, seeing: unsaved) { compiler, pooled in
            let sql: SQL = try compiler.compile(output, selection: pooled.selection(of: entity.table))
            try pooled.read(sql, onSnapshot: onSnapshot) { try body($0) }
            reached = compiler.reachedTables
        }
        return reached
    }

    func selectKeys(
        of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?, pageSize: Int,
        each body: ([Int64]) throws -> Void
    ) throws {
        _ = try hold()
        defer { release() }
        var cursor: KeyCursor?
        defer { cursor?.close() }
        try query(entity, plan, seeing: unsaved) { cursor = try KeyCursor($0.keys(), on: $1.connection) }
        while true {
            var keys: [Int64] = []
            try withConnection { _ in keys = try cursor?.next(pageSize) ?? [] }
            if keys.isEmpty { return }
            try body(keys)
        }
    }

    func forgetUnsavedChanges() {
        overlay = nil
        giveBackIfUnused()
    }

    func loadRows(_ keys: [Int64], of table: TableMap, each body: (any StoredRow) throws -> Void) throws {
        try withConnection { try $0.read(table.rows(keys, selecting: $0.selection(of: table))) { try body($0) } }
    }

    func loadMembers(
        _ relationship: RelationshipMap, of owners: [Int64], withRows: Bool, each body: (any StoredRow) throws -> Void
    ) throws {
        try withConnection { pooled in
            let selection: SQL? = withRows ? pooled.selection(of: relationship.destination.table) : nil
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

    func commit(_ prepare: (StoreVersion) throws -> ChangeSet) throws -> Receipt {
        try store.requireWritable()
        let pooled: PooledConnection = try hold()
        defer { release() }
        let writer = ChangeWriter(pooled)
        var receipt: Receipt!
        try withConnection { _ in
            store.files?.prepareToWrite(pooled.connection)
            do {
                let (before, after): (StoreVersion, StoreVersion) = try pooled.writing { version in
                    try store.files?.checkAll(of: pooled.connection)
                    try writer.write(prepare(version))
                }
                receipt = Receipt(before: before, after: after, keys: writer.keys, deletedRows: writer.deletedRows)
            } catch let error as StoreError where error.isUniqueViolation {
                throw error.explainingDuplicate(in: store.definition.mapping())
            } catch let error as StoreError where error.isForeignKeyViolation {
                throw try writer.explainMissingRow()
            } catch let error as StoreError where error.kind == .readOnly {
                pooled.isReadOnly = true
                forgetUnsavedChanges()
                throw error
            }
        }
        return receipt
    }

    /// Runs a query once the overlay has caught up.
    private func query(
        _ entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?,
        _ body: (inout QueryCompiler, PooledConnection) throws -> Void
    ) throws {
        try withConnection { pooled in
            func run(through overlay: Overlay?) throws {
                var compiler = QueryCompiler(plan, of: entity, in: store.identity, overlay: overlay)
                do { try body(&compiler, pooled) } catch let error as StoreError where error.isPastLimit {
                    throw PersistenceError(
                        .invalidQuery, "the query is too large for SQLite: \(error.message). For many values, use isIn",
                        entity: entity.name)
                }
            }
            guard let unsaved else { return try run(through: nil) }
            do {
                let changes: UnsavedChanges = try unsaved.takeUnsavedChanges(all: overlay == nil)
                let shown: Overlay = try overlay ?? Overlay(on: pooled)
                overlay = shown
                func catchUpAndRun(at version: StoreVersion?) throws {
                    try shown.apply(changes, at: version)
                    try run(through: shown)
                }
                try shown.dependsOnStore(after: changes) ? pooled.reading(catchUpAndRun) : catchUpAndRun(at: nil)
            } catch {
                forgetUnsavedChanges()
                throw error
            }
        }
    }

    func withConnection(_ body: (PooledConnection) throws -> Void) throws {
        let pooled: PooledConnection = try hold()
        defer { release() }
        try store.using(pooled, body)
    }

    private func hold() throws -> PooledConnection {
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

    private func giveBackIfUnused() {
        guard depth == 0, overlay == nil, let pooled = held else { return }
        held = nil
        store.giveBack(pooled)
    }
}
