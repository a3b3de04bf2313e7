import SchemaStore

/// Which files a store's connections have open. SQLite would go on writing to one that has lost its name, and report
/// success. Any thread may use it.
final class StoreFiles: Sendable {
    private let database: UInt64
    /// Nil while it is not known.
    private let log: Locked<LogFiles?>

    init(of connection: Connection) { (database, log) = (connection.fileNumber, Locked(connection.logFiles)) }

    func checkDatabase(of connection: Connection) throws {
        if connection.fileNumber != database { throw error(connection.path) }
    }

    /// A copy made by VACUUM INTO has no log. It is left as it is until it is written, and works without one too.
    func prepareToWrite(_ connection: Connection) {
        if log.withLock({ $0 == nil }) { _ = try? connection.execute("PRAGMA journal_mode = WAL") }
    }

    /// The connection must be in a transaction, so that it has its log open.
    func checkAll(of connection: Connection) throws {
        try checkDatabase(of: connection)
        let present: LogFiles? = connection.logFiles
        try log.withLock { log in
            log = log ?? present
            if log != present { throw error("the -wal or -shm file of \(connection.path)") }
        }
    }

    /// For when all connections may have closed, and taken the log with them.
    func forgetLog() { log.withLock { $0 = nil } }

    /// The last connection to close copies its log into the database and deletes whatever has the log's name, which
    /// by now may hold another process's saves.
    func prepareToClose(_ connection: Connection) {
        guard let present = connection.logFiles, let own = log.withLock({ $0 }), present != own else { return }
        connection.leaveLogOnClosing()
    }

    private func error(_ file: String) -> PersistenceError {
        PersistenceError(
            .cannotOpen,
            "\(file) was deleted, moved or replaced while it was open. "
                + "Let go of the container, its contexts and its objects, and then open it again.")
    }
}
