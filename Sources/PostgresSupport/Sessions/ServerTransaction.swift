import SchemaPostgres

/// One transaction, on a connection that it has to itself until `end`.
///
/// It begins with its first flight. That flight also carries the *guard*, which locks `_schemagen` against a migration and
/// reads the epoch. The lock comes before the snapshot, or a table that a migration has rewritten would look empty.
final class ServerTransaction {
    enum Kind {
        /// The reads of one call.
        case call
        /// Any number of reads, on one snapshot.
        case read
        /// A save, which sees each commit as it comes, and relies on its locks.
        case save(lockTimeout: Duration, mayWait: Bool)
        /// A `write`. One that `isAlone` waits for the others and then keeps them waiting, so that none can abort it.
        case write(isAlone: Bool, isCancellable: Bool)
    }

    /// Another transaction has come in between, in a way that the server reports as something else.
    struct Collision: Error {}

    private typealias KeyRequest = (count: Int, take: (_ offset: Int, _ key: Int64) -> Void)

    let kind: Kind
    /// The state of the store that its snapshot has. Without one snapshot, it equals no other.
    private(set) var version: StoreVersion = .unique()
    /// What has ended it on the server. Every later call throws the same.
    private(set) var failure: (any Error)?

    private let store: PostgresStore
    private var pooled: PooledConnection?
    private let connection: ServerConnection
    private let writer: Int64
    private var hasBegun: Bool = false
    private var claim: Receipts.Claim?
    private var wantedKeys: KeyRequest?

    init(_ kind: Kind, in store: PostgresStore) throws {
        var mayWait: Bool = true
        if case .save(_, let waits) = kind { mayWait = waits }
        let pooled: PooledConnection = try store.pool.borrow(mayWait: mayWait)
        (self.kind, self.store, self.pooled, connection) = (kind, store, pooled, pooled.connection)
        writer = pooled.writer
    }

    /// Rolls back whatever has not been committed.
    func end() {
        // After a failover, a new connection may find the new primary.
        let isDemoted: Bool = (failure as? ServerError)?.code == "25006"
        if let pooled = pooled.take() { store.pool.giveBack(pooled, isReusable: !isDemoted) }
    }

    func begin() throws { if !hasBegun { try run([]) } }

    /// Runs one flight. A failure on the server ends the transaction.
    @discardableResult
    func run(_ commands: [Command], isCancellable: Bool = false) throws -> ArraySlice<ResultRows> {
        if let failure { throw failure }
        let opening: [Command] = hasBegun ? [] : self.opening()
        hasBegun = true
        do {
            return try connection.run(opening + commands, isCancellable: isCancellable || isCancelledWithTask)
                .dropFirst(opening.count)
        } catch {
            if !connection.isInTransaction || connection.hasFailed || error is PostgresStore.NewEpoch {
                failure = error
            }
            throw error
        }
    }

    /// Runs one flight that is taken back if it fails, while the transaction goes on.
    @discardableResult
    func step(_ commands: [Command], keeping: Bool = true, isCancellable: Bool = false) throws -> ArraySlice<ResultRows>
    {
        try begin()
        if let failure { throw failure }
        let undo: [Command] = [Command("ROLLBACK TO step"), Command("RELEASE step")]
        do {
            return try run(
                [Command("SAVEPOINT step")] + commands + (keeping ? [undo[1]] : undo), isCancellable: isCancellable
            ).dropFirst()
        } catch {
            if connection.hasFailed, !ServerTransaction.isContention(error), (try? connection.run(undo)) != nil {
                failure = nil
            }
            throw error
        }
    }

    /// Runs a query. Unless more are to follow, it is the last of a call.
    func query(_ sql: ServerSQL, isReusable: Bool = true, isLast: Bool = true, isCancellable: Bool = false) throws
        -> ResultRows
    {
        let command = Command(sql, isReusable: isReusable)
        let results: ArraySlice<ResultRows> =
            switch kind {
            case .call: try run(isLast ? [command, Command("COMMIT")] : [command], isCancellable: isCancellable)
            case .save: try run([command])
            case .read, .write: try step([command], isCancellable: isCancellable)
            }
        return results[results.startIndex]
    }

    /// Whether a query for one row can read the guard too, and then needs no transaction around it.
    var takesGuardedQuery: Bool { if case .call = kind { !hasBegun && connection.isDirect } else { false } }

    /// Such a query, for a statement whose first column is never null.
    func guarding(_ sql: ServerSQL) -> ServerSQL {
        "SELECT q.*, g.* FROM (\(store.guardQuery)) AS g LEFT JOIN (\(sql)) AS q ON true"
    }

    /// Runs a query for one row at most, which has to be guarded if the transaction `takesGuardedQuery`. Gives nil for no row.
    func lookUp(_ sql: ServerSQL, isReusable: Bool) throws -> ResultRows? {
        guard takesGuardedQuery else { return try query(sql, isReusable: isReusable, isCancellable: true).nonEmpty }
        let rows: ResultRows
        do {
            rows = try connection.run([Command(sql, isReusable: isReusable)], isCancellable: true)[0]
        } catch let error as ServerError {
            // With the guard on its own, a table that is gone shows as a migration.
            try begin()
            throw error
        }
        hasBegun = true
        try readGuard(rows, from: rows.width - 3)
        return rows.bytes(0, 0) == nil ? nil : rows
    }

    /// What has to run in a flight before the commit's, so that a lost commit can be looked up.
    var receipt: [Command] {
        guard claim == nil, case .write = kind else { return [] }
        return [Command(store.receipts.adding(1, for: writer), read: readClaim)]
    }

    /// What the next flight has to run for some new keys, which are then handed over in order. A few need no statement of their own.
    func drawing(_ count: Int, take: @escaping (_ offset: Int, _ key: Int64) -> Void) -> [Command] {
        if count == 0 { return [] }
        if case .save = kind, !hasBegun, count <= Receipts.keyLimit {
            wantedKeys = (count, take)
            return []
        }
        let sql: ServerSQL =
            "SELECT \(store.namespace.nextKey) FROM (SELECT generate_series(1, \(Parameter(Int64(count))))) AS n"
        return [Command(sql, read: { rows in for row in rows.indices { take(row, rows.integer(row, 0)) } })]
    }

    /// Runs the last flight. It cannot be cancelled.
    ///
    /// - Throws: What the server has refused; `ConnectionLoss` if that is known to have rolled it back; or `commitUnknown`.
    func commit(after commands: [Command] = []) throws {
        if let failure { throw failure }
        do { try connection.run(commands + [Command("COMMIT")]) } catch let loss as ConnectionLoss {
            // The look-up needs a connection, and this may be the pool's only one.
            end()
            if try claim.map(store.receipts.isCommitted) ?? true { return }
            failure = loss
            throw loss
        } catch {
            failure = error
            throw error
        }
        if let claim { pooled?.lastCommit = claim.time }
    }

    /// Whether the same work may succeed if it is run again.
    static func isContention(_ error: any Error) -> Bool {
        error is Collision || (error as? ServerError)?.isContention == true
    }

    private var isCancelledWithTask: Bool {
        if case .write(_, let isCancellable) = kind { isCancellable } else { false }
    }

    private func opening() -> [Command] {
        let namespace: Namespace = store.namespace
        var lock: Command { Command("LOCK \(namespace.record) IN ACCESS SHARE MODE") }
        let settings: [Command] =
            connection.isDirect
            ? [] : store.pool.settings.map { Command("SET LOCAL \(raw: $0.name) = \(text: $0.value)") }
        func limit(_ time: Duration) -> Command { Command("SET LOCAL lock_timeout = \(time.milliseconds)") }
        let check = Command(store.guardQuery, read: { try self.readGuard($0, from: 0) })
        switch kind {
        case .call, .read:
            return [Command("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")] + settings + [lock, check]
        case .save(let lockTimeout, let mayWait):
            let keys: KeyRequest? = wantedKeys.take()
            var counting: [Command] = store.receipts.opening(
                for: writer, after: pooled?.lastCommit.take(), lockTimeout: lockTimeout, keyCount: keys?.count ?? 0)
            counting[counting.count - 1].read = { rows in
                try self.readGuard(rows, from: 1)
                self.readClaim(rows)
                for (offset, key) in (4..<rows.width).map({ rows.integer(0, $0) }).sorted().enumerated() {
                    keys?.take(offset, key)
                }
            }
            // One that may wait does so in the queue for the guard's lock, as reads do.
            let begin = Command(connection.isDirect ? "BEGIN" : "BEGIN ISOLATION LEVEL READ COMMITTED")
            return [begin] + settings + (mayWait ? [] : [limit(lockTimeout)])
                + counting
        case .write(let isAlone, _):
            let begin = Command(
                "BEGIN ISOLATION LEVEL SERIALIZABLE",
                explain: {
                    $0.code == "0A000"
                        ? PersistenceError(.readOnly, "\(self.store.pool.configuration) is a replica") : nil
                })
            let turn = Command(
                "LOCK \(namespace.runs) IN \(isAlone ? "EXCLUSIVE" : "ROW EXCLUSIVE") MODE",
                explain: { $0.code == "57014" ? Collision() : nil })
            return [begin] + settings + [
                limit(store.pool.configuration.busyTimeout), lock, turn, limit(.seconds(1)), check,
            ]
        }
    }

    private func readClaim(_ rows: ResultRows) { claim = Receipts.Claim(writer: writer, saves: rows.integer(0, 0)) }

    private func readGuard(_ rows: ResultRows, from first: Int) throws {
        guard rows.count >= 1, rows.integer(0, first) == store.epoch else { throw PostgresStore.NewEpoch() }
        let restorations: Int64 = rows.integer(0, first + 1)
        version = .unique(restorations: restorations)
        if case .save = kind { return }
        guard let snapshot = rows.bytes(0, first + 2) else { return }
        // A commit either moves the snapshot's upper end, or shortens its list of open transactions below that.
        version = StoreVersion(
            UnsafeRawBufferPointer(rebasing: snapshot[12..<20]).integer,
            UInt32(truncatingIfNeeded: UnsafeRawBufferPointer(rebasing: snapshot[..<4]).integer),
            restorations: restorations)
    }
}

extension StoreVersion {
    /// One that equals no other.
    static func unique(restorations: Int64 = 0) -> StoreVersion {
        StoreVersion(-nextSerialNumber(), 0, restorations: restorations)
    }
}

extension ResultRows {
    fileprivate var nonEmpty: ResultRows? { count > 0 ? self : nil }
}
