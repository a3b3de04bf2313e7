import SchemagenCSQLite

/// One SQLite connection, for one thread at a time. Everything that it throws is a `StoreError`.
package final class Connection {
    package enum Mode: Sendable {
        /// Reads and writes, and makes the file if it is missing.
        case create
        case readWrite
        /// Writes nothing, and makes no file beside the database.
        case readOnly
        /// Serves only to notice commits. It never waits, and does not read the tables' definitions.
        case witness
    }

    /// How long a call waits for another writer, in milliseconds.
    package static let busyTimeout: Int32 = 30_000
    private static let cacheLimit: Int = 512
    /// The usual size of the page cache, in KiB.
    package static let pageCacheSize: Int = 2000
    /// Builds of SQLite differ in these. iOS caches as few as 128 pages, and Linux never shrinks a log that one large
    /// save has grown. The limit on the log is just above the 1,000 pages at which it starts again.
    private static let settings: String = """
        PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; \
        PRAGMA cache_size = -\(pageCacheSize); PRAGMA journal_size_limit = 4500000
        """

    package let handle: OpaquePointer
    package let path: String
    /// Set where the database is read without locks.
    package let closedDatabase: ClosedDatabase?
    let functions: FunctionTable = FunctionTable()
    private let checkpointer: Checkpointer
    /// Called with the text of each statement as it starts to run.
    @exclusivity(unchecked) package var trace: (@Sendable (String) -> Void)?
    @exclusivity(unchecked) private var statements: [String: Statement] = [:]

    /// Opens a file, with foreign keys on and durable commits. Nothing is written.
    package convenience init(path: String, mode: Mode = .create) throws {
        let flags: Int32 =
            mode == .readOnly
            ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | (mode == .create ? SQLITE_OPEN_CREATE : 0)
        // SQLite gives names such as ":memory:" and "file:x" a meaning of their own.
        var handle: OpaquePointer = try Connection.open(path.hasPrefix("/") ? path : "./" + path, flags, as: path)
        let closed: ClosedDatabase? = mode == .readOnly ? ClosedDatabase(handle) : nil
        if let closed {
            sqlite3_close_v2(handle)
            handle = try Connection.open(closed.uri, flags | SQLITE_OPEN_URI, as: path)
        }
        try self.init(handle, path: path, closedDatabase: closed)
        if mode != .witness { try configure() }
    }

    /// Opens a database in memory. Connections of one process that give the same name share it.
    ///
    /// They take no locks, since SQLite's would make readers wait for a whole write transaction. Changes stay in the
    /// writer's cache until the commit, and the caller must let neither a read nor another write overlap with that.
    package convenience init(memoryNamed name: String) throws {
        let path: String = "the store in memory"
        let flags: Int32 = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI
        let handle: OpaquePointer = try Connection.open("file:/\(name)?vfs=memdb&nolock=1", flags, as: path)
        try self.init(handle, path: path, closedDatabase: nil)
        try configure()
        try executeScript("PRAGMA main.cache_spill = OFF")
    }

    /// Opens a database of any size that no other connection can reach. SQLite unlinks its file at once, so not even a
    /// killed process leaves it behind.
    package static func temporary() throws -> Connection {
        let path: String = "a temporary database"
        let handle: OpaquePointer = try open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, as: path)
        let connection = try Connection(handle, path: path, closedDatabase: nil)
        try connection.configure()
        return connection
    }

    private static func open(_ filename: String, _ flags: Int32, as path: String) throws -> OpaquePointer {
        var opened: OpaquePointer?
        let code: Int32 = sqlite3_open_v2(filename, &opened, flags | SQLITE_OPEN_NOMUTEX, nil)
        if code == SQLITE_OK, let opened { return opened }
        defer { sqlite3_close_v2(opened) }
        let cause: String = String(cString: schemagen_system_error(opened) ?? sqlite3_errstr(code))
        throw StoreError(.cannotOpen, "cannot open \(path): \(cause)", code: code)
    }

    private init(_ handle: OpaquePointer, path: String, closedDatabase: ClosedDatabase?) throws {
        self.handle = handle
        self.path = path
        self.closedDatabase = closedDatabase
        checkpointer = Checkpointer(for: handle)
        guard sqlite3_libversion_number() >= 3_037_000 else {
            throw StoreError(
                .cannotOpen, "SQLite 3.37 or later is needed, not \(String(cString: sqlite3_libversion()))")
        }
        sqlite3_extended_result_codes(handle, 1)
    }

    private func configure() throws {
        sqlite3_busy_timeout(handle, Connection.busyTimeout)
        // Otherwise an unknown "column" is read as a string.
        schemagen_set_option(handle, SQLITE_DBCONFIG_DQS_DML, 0)
        try check(ValueList.register(on: handle))
        try executeScript(Connection.settings)
    }

    deinit {
        statements = [:]
        sqlite3_close_v2(handle)
    }

    /// A prepared statement that is kept for the next call with the same text. It must not outlive the connection.
    package func statement(_ text: String) throws -> Statement {
        if let cached = statements[text], !cached.isRunning { return cached }
        if statements.count >= Connection.cacheLimit { statements.removeAll() }
        let statement: Statement = try Statement(text, on: self)
        statements[text] = statement
        return statement
    }

    /// Runs one statement, and returns how many rows it changed if it is an INSERT, UPDATE or DELETE.
    @discardableResult
    package func execute(_ sql: SQL) throws -> Int {
        try forEachRow(sql) { _ in }
        return changedRows
    }

    /// Runs any number of statements, which can have no bound values.
    package func executeScript(_ text: String) throws {
        trace?(text)
        try check(sqlite3_exec(handle, text, nil, nil, nil), sql: text)
    }

    package func forEachRow(_ sql: SQL, _ body: (Statement) throws -> Void) throws {
        let statement: Statement = try statement(sql.text)
        defer { statement.reset() }
        try statement.bind(sql.bindings)
        while try statement.step() { try body(statement) }
    }

    package func rows(_ sql: SQL) throws -> [[SQLValue]] {
        var rows: [[SQLValue]] = []
        try forEachRow(sql) { row in rows.append((0..<row.columnCount).map { row[$0] }) }
        return rows
    }

    /// The first column of the first row, or null if there is no row.
    package func value(_ sql: SQL) throws -> SQLValue {
        let statement: Statement = try statement(sql.text)
        defer { statement.reset() }
        try statement.bind(sql.bindings)
        return try statement.step() ? statement[0] : .null
    }

    package var changedRows: Int { Int(sqlite3_changes(handle)) }
    /// How many values one statement may bind. Builds of SQLite differ.
    package var variableLimit: Int { Int(sqlite3_limit(handle, SQLITE_LIMIT_VARIABLE_NUMBER, -1)) }
    package var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    /// Runs `body` on one snapshot of the database.
    package func reading<Result>(_ body: () throws -> Result) throws -> Result {
        isInTransaction ? try body() : try transaction("BEGIN", body)
    }

    /// Runs `body` under the write lock, and commits only if it returns. The lock is taken first, because a read
    /// that turns into a write fails at once instead of waiting its turn.
    package func writing<Result>(_ body: () throws -> Result) throws -> Result {
        let result: Result = try transaction("BEGIN IMMEDIATE", body)
        checkpointIfDue()
        return result
    }

    /// Call it after a commit.
    package func checkpointIfDue() { checkpointer.runIfDue(on: self) }

    private func transaction<Result>(_ begin: SQL, _ body: () throws -> Result) throws -> Result {
        try execute(begin)
        do {
            let result: Result = try body()
            try execute("COMMIT")
            return result
        } catch {
            // After some failures, such as a full disk, SQLite has rolled back already.
            if isInTransaction { _ = try? execute("ROLLBACK") }
            throw error
        }
    }

    /// Throws the connection's last failure unless `code` is SQLITE_OK.
    package func check(_ code: Int32, sql: String? = nil) throws {
        guard code != SQLITE_OK else { return }
        let kind: StoreError.Kind =
            switch code & 0xFF {
            case SQLITE_NOTADB: .notAStore
            case SQLITE_CORRUPT: .corruptStore
            case SQLITE_READONLY, SQLITE_PERM: .readOnly
            case SQLITE_FULL: .diskFull
            case SQLITE_IOERR where schemagen_is_out_of_room(handle) != 0: .diskFull
            case SQLITE_BUSY, SQLITE_LOCKED: .busy
            case SQLITE_CANTOPEN: .cannotOpen
            default: .sqlite
            }
        let message: String = String(cString: sqlite3_errmsg(handle))
        if kind == .sqlite { throw StoreError(kind, message, code: code, sql: sql) }
        throw StoreError(kind, "\(path): \(message)", code: code)
    }
}
