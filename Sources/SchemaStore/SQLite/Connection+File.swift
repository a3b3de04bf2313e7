import SchemagenCSQLite

extension Connection {
    /// A number that moves when this connection commits, or starts to read after another has. It costs no I/O.
    package var dataVersion: UInt32 {
        var version: UInt32 = 0
        sqlite3_file_control(handle, nil, SQLITE_FCNTL_DATA_VERSION, &version)
        return version
    }

    /// Tells the file that is now at the connection's path from any other that is still open.
    package var fileNumber: UInt64 { schemagen_file_number(path) }

    /// The same for the write-ahead log, which exists from a connection's first read until the last one closes.
    package var logNumber: UInt64 { schemagen_file_number(sqlite3_filename_wal(sqlite3_db_filename(handle, "main"))) }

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
