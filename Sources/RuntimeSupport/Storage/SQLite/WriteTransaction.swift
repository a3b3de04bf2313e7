import SchemaStore

/// One hold on the write lock, for one save or for all the steps of a `write`. The commit counts as one save.
final class WriteTransaction {
    /// The state of the store that it started from.
    let before: StoreVersion
    private let store: SQLiteStore
    private let pooled: PooledConnection
    private let reservation: KeyReservation
    /// Nil until something is written.
    private var summary: SaveSummary?
    /// The highest key that this transaction, or one that never committed, has reserved.
    private var reservedKey: Int64 = 0
    /// The highest key of the last step. It needs reserving only if the commit fails.
    private var lastKey: Int64?

    private var connection: Connection { pooled.connection }

    init(on pooled: PooledConnection, of store: SQLiteStore, waiting wait: LockWait) throws {
        (self.pooled, self.store) = (pooled, store)
        reservation = KeyReservation(on: pooled.connection, isFile: store.files != nil)
        try store.requireWritable()
        try store.contention.acquiring(on: pooled.connection, wait) {
            store.files?.prepareToWrite(pooled.connection)
            try pooled.connection.execute("BEGIN IMMEDIATE")
        }
        before = try pooled.beginSave { try store.files?.checkAll(of: pooled.connection) }
    }

    /// After some failures, such as a full disk, SQLite rolls everything back. What follows must not be committed alone.
    func checkIsOpen() throws {
        guard !connection.isInTransaction else { return }
        throw PersistenceError(.sqlite, "an earlier failure has rolled back the whole transaction")
    }

    /// Records a name, and says whether the store lacked it.
    func claim(_ name: String) throws -> Bool {
        let isNew: Bool =
            try connection.execute("INSERT OR IGNORE INTO _schemagen VALUES (\(StoreMetadata.key(ofRun: name)), 1)")
            == 1
        if isNew { note(SaveSummary(ChangeSet(), holders: [])) }
        return isNew
    }

    /// Runs a step that is taken back if it throws, while the transaction goes on.
    func step(_ work: () throws -> SaveSummary) throws {
        try connection.execute("SAVEPOINT step")
        do {
            try pooled.fillPendingKeys()
            let written: SaveSummary = try work()
            try connection.execute("RELEASE step")
            note(written)
        } catch {
            // Half a step must never be committed.
            if connection.isInTransaction, (try? connection.executeScript("ROLLBACK TO step; RELEASE step")) == nil {
                _ = try? connection.execute("ROLLBACK")
            }
            throw error
        }
    }

    /// Unless the mode is `step`, a throw has to be followed by `rollBack`.
    func write(_ changes: ChangeSet, with writer: ChangeWriter, as mode: SaveMode) throws -> SaveSummary {
        let written: SaveSummary = try writer.summary(of: changes)
        if !changes.newKeys.isEmpty { reservedKey = max(reservedKey, reservation.highest) }
        func write() throws -> SaveSummary {
            try connection.cachingPages(forRows: changes.rowCount) { try writer.write(changes, above: reservedKey) }
            if case .step = mode, let highest = writer.highestKey {
                try reservation.reserve(through: highest)
                reservedKey = highest
            }
            return written
        }
        if case .step = mode {
            try step(write)
        } else {
            try pooled.fillPendingKeys()
            note(try write())
        }
        if case .lastStep = mode { lastKey = writer.highestKey }
        return written
    }

    /// Returns the state that it leaves. A throw has to be followed by `rollBack`.
    func commit() throws -> StoreVersion {
        try checkIsOpen()
        if summary != nil { try connection.execute("UPDATE _schemagen SET value = value + 1 WHERE key = 'revision'") }
        if summary?.restoresRows == true {
            try StoreMetadata(connection).set(.restorations, to: .integer(before.restorations + 1))
        }
        pooled.journal?.willUnlock()
        try connection.execute("COMMIT")
        let after: StoreVersion = pooled.endSave(summary, from: before)
        connection.checkpointIfDue()
        finish()
        return after
    }

    func rollBack() {
        if let lastKey {
            if connection.isInTransaction { try? reservation.reserve(through: lastKey) }
            reservedKey = lastKey
        }
        pooled.journal?.willUnlock()
        if connection.isInTransaction { _ = try? connection.execute("ROLLBACK") }
        _ = pooled.endSave(nil, from: before)
        finish()
    }

    private func note(_ written: SaveSummary) {
        if summary?.merge(written) == nil { summary = written }
    }

    private func finish() {
        store.contention.didRelease()
        guard reservedKey > 0 else { return }
        try? store.contention.acquiring(on: connection, LockWait(mayWait: false)) {
            try reservation.settle(through: reservedKey)
        }
    }
}
