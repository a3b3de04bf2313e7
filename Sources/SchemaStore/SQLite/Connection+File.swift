import SchemagenCSQLite

/// The file numbers of a write-ahead log and its index.
package struct LogFiles: Equatable {
    let log: UInt64
    let index: UInt64
}

extension Connection {
    /// A number that moves when this connection commits, or starts to read after another has. It costs no I/O.
    package var dataVersion: UInt32 {
        var version: UInt32 = 0
        sqlite3_file_control(handle, nil, SQLITE_FCNTL_DATA_VERSION, &version)
        return version
    }

    /// The `dataVersion` after a look at the file, or nil if that fails. It is not traced.
    package func pollDataVersion() -> UInt32? {
        guard let poll = try? statement("PRAGMA data_version") else { return nil }
        defer { sqlite3_reset(poll.handle) }
        return sqlite3_step(poll.handle) == SQLITE_ROW ? dataVersion : nil
    }

    /// Tells the file that is now at the connection's path from any other that is still open.
    package var fileNumber: UInt64 { schemagen_file_number(path) }

    /// The same for the log, which exists from a connection's first read until the last one closes.
    package var logFiles: LogFiles? {
        // SQLite has followed any symbolic link.
        let name: String = String(cString: sqlite3_db_filename(handle, "main"))
        let log: UInt64 = schemagen_file_number(name + "-wal")
        return log == 0 ? nil : LogFiles(log: log, index: schemagen_file_number(name + "-shm"))
    }

    /// Whether a read-only connection would miss what a writer has done since it was opened. A new one would not.
    package var isOutdated: Bool { closedDatabase.map { $0.hasLog || $0.hasChanged } ?? false }

    /// Throws if what a read-only connection has read may be a mix of two states of the database.
    package func checkReads() throws {
        guard closedDatabase?.hasChanged == true else { return }
        throw StoreError(.busy, "\(path) was written while it was being read. Try again.")
    }

    /// Moves all of the log into the database, and empties it. It waits for those who are reading from the log.
    package func checkpoint() throws {
        guard try value("PRAGMA main.wal_checkpoint(TRUNCATE)") == .integer(1) else { return }
        throw StoreError(.busy, "\(path): another connection is still using the -wal file")
    }

    /// Keeps the connection from copying its log into the database, and deleting it, when it closes.
    package func leaveLogOnClosing() { schemagen_set_option(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1) }

    /// The switch needs an exclusive lock, for which SQLite does not always wait.
    package func switchToWAL() throws {
        let deadline: ContinuousClock.Instant = .now + .milliseconds(Connection.busyTimeout)
        while true {
            do {
                try execute("PRAGMA journal_mode = WAL")
                return
            } catch let error as StoreError where error.kind == .busy && .now < deadline {
                sqlite3_sleep(10)
            }
        }
    }

    /// Lets the page cache grow with the number of rows that `body` writes, up to 64 MB. A cache that is full of changed
    /// pages has to write one out for each that it reads, and a scattered index then costs two system calls a row.
    package func cachingPages(forRows count: Int, _ body: () throws -> Void) throws {
        guard count >= 1000 else { return try body() }
        try executeScript("PRAGMA cache_size = -\(min(64_000, Connection.pageCacheSize + count / 4))")
        defer { try? executeScript("PRAGMA cache_size = -\(Connection.pageCacheSize)") }
        try body()
    }

    /// Lifts the limit of 1 GB that SQLite puts on a database in memory.
    package func allowAnySize() {
        var limit: sqlite3_int64 = .max
        sqlite3_file_control(handle, nil, SQLITE_FCNTL_SIZE_LIMIT, &limit)
    }

    /// Copies one snapshot of the database over `destination`, while others go on writing.
    package func backUp(to destination: Connection) throws {
        guard let backup = sqlite3_backup_init(destination.handle, "main", handle, "main") else {
            return try destination.check(sqlite3_extended_errcode(destination.handle))
        }
        let code: Int32 = sqlite3_backup_step(backup, -1)
        let closing: Int32 = sqlite3_backup_finish(backup)
        try destination.check(code == SQLITE_DONE ? closing : code)
    }
}
