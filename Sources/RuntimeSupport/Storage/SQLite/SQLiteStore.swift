import SchemaIR
import SchemaStore

/// A store in SQLite, and its idle connections.
final class SQLiteStore: Sendable {
    enum Location {
        case file(String)
        case readOnlyFile(String)
        case memory(name: String)
    }

    /// More idle connections than this are closed.
    private static let poolSize: Int = 8
    /// How many connections may be kept for the unsaved changes that they show.
    private static let overlayLimit: Int = 32

    let definition: SchemaDefinition
    let identity: String
    /// Nil for a store in memory.
    let files: StoreFiles?
    let contention: LockContention
    let lockName: String
    private let location: Location
    private let trace: (@Sendable (String) -> Void)?
    private let journal: SaveJournal?
    /// By session, least recently used first.
    private let overlays: Locked<[(session: Int64, overlay: Overlay)]> = Locked([])
    private let idle: Locked<[PooledConnection]>
    /// A database in memory lasts only while some connection to it is open.
    private let keeper: Locked<Connection>?
    /// Set for a store in memory, whose connections take no locks. So each call on one takes its turn here.
    private let turns: Locked<Void>?

    init(
        _ definition: SchemaDefinition, at location: Location, mayMigrate: Bool, busyTimeout: Duration,
        progress: ((MigratorProgress) -> Void)?, trace: (@Sendable (String) -> Void)?
    ) throws {
        self.definition = definition
        self.location = location
        self.trace = trace
        if case .file(let path) = location { try makeFolder(for: path) }
        let connection: Connection = try location.connect(.create)
        connection.trace = trace
        let metadata = StoreMetadata(connection)
        let isCurrent: Bool? = try? connection.reading {
            try metadata.matches(fingerprint: definition.fingerprint, migrations: definition.migrationNames)
        }
        // Whatever is wrong with the file, the migrator explains it best.
        if isCurrent != true {
            var migrator = Migrator(connection, to: try definition.history())
            migrator.progress = progress
            migrator.enumOrders = definition.mapping().enumOrders
            try migrator.run(mayMigrate: mayMigrate)
        }
        identity = try metadata.value(.identity).text ?? ""
        // A copy of a store has its identity, and a store may have several paths.
        lockName = identity + String(connection.fileNumber)
        contention = LockContention(timeout: busyTimeout)
        journal =
            switch location {
            case .file(let path): SaveJournal(witness: try Connection(path: path, mode: .witness))
            case .readOnlyFile: nil
            case .memory: SaveJournal(witness: nil)
            }
        if case .memory = location {
            (files, idle, keeper, turns) = (nil, Locked([]), Locked(connection), .recursive())
        } else {
            idle = Locked([try PooledConnection(connection, definition: definition, journal: journal)])
            (files, keeper, turns) = (StoreFiles(of: connection), nil, nil)
            // Queries are right without this, only slower. So it neither waits for another writer nor fails the launch.
            if journal != nil, try metadata.value(.format) != .integer(1) { try? fillPendingKeys() }
        }
    }

    private func fillPendingKeys() throws {
        try withConnection { pooled in
            try pooled.reading { _ in }
            guard pooled.hasPendingKeys else { return }
            let transaction = try WriteTransaction(on: pooled, of: self, waiting: LockWait(mayWait: false))
            do {
                try pooled.fillPendingKeys()
                _ = try transaction.commit()
            } catch {
                transaction.rollBack()
            }
        }
    }

    deinit {
        idle.withLock { for pooled in $0 { files?.prepareToClose(pooled.connection) } }
        journal?.withWitness { files?.prepareToClose($0) }
    }

    /// Takes a connection for the caller alone. Only the one that it had before can tell it that nothing has changed.
    func borrow(preferring number: Int64 = 0) throws -> PooledConnection {
        let found: PooledConnection? = idle.withLock { idle in
            idle.lastIndex { $0.number == number }.map { idle.remove(at: $0) } ?? idle.popLast()
        }
        if let found, !found.connection.isOutdated { return found }
        return try connect()
    }

    func giveBack(_ pooled: PooledConnection) {
        idle.withLock { idle in
            if pooled.isReadOnly {
                // The others may have been opened at the same bad moment.
                idle = []
                files?.forgetLog()
            } else if idle.count < SQLiteStore.poolSize, !pooled.isCopy {
                idle.append(pooled)
            }
        }
    }

    /// Keeps a session's overlay, and its connection, between the session's calls. Past the limit, the one that has
    /// waited longest is given up, and its session has to make it again.
    func keep(_ overlay: Overlay, for session: Int64) {
        let oldest: Overlay? = overlays.withLock { overlays in
            overlays.append((session, overlay))
            return overlays.count > SQLiteStore.overlayLimit ? overlays.removeFirst().overlay : nil
        }
        if let oldest { giveBack(oldest.pooled) }
    }

    func takeOverlay(of session: Int64) -> Overlay? {
        overlays.withLock { overlays in
            overlays.lastIndex { $0.session == session }.map { overlays.remove(at: $0).overlay }
        }
    }

    /// Every use of a connection goes through here. The optimiser would copy this, and `takingTurn`, for each caller.
    @_optimize(none)
    func using(_ pooled: PooledConnection, _ body: (PooledConnection) throws -> Void) throws {
        try takingTurn(on: pooled) {
            do {
                try body(pooled)
                try pooled.connection.checkReads()
            } catch {
                throw pooled.explain(error)
            }
        }
    }

    func withConnection(_ body: (PooledConnection) throws -> Void) throws {
        let pooled: PooledConnection = try borrow()
        defer { giveBack(pooled) }
        try using(pooled, body)
    }

    /// A store in memory has no log in which to keep an old state for a reader, so there the reader gets a copy.
    func copyIfInMemory() throws -> PooledConnection? {
        guard turns != nil else { return nil }
        var copy: PooledConnection?
        try withConnection { source in
            let connection: Connection = try Location.memory(name: UUID().uuidString).connect(.create)
            try source.connection.backUp(to: connection)
            connection.trace = trace
            copy = try PooledConnection(connection, definition: definition, journal: nil)
        }
        copy?.isCopy = true
        return copy
    }

    private func connect() throws -> PooledConnection {
        try translatingErrors {
            let connection: Connection =
                try turns?.withLock { _ in try location.connect(.readWrite) } ?? location.connect(.readWrite)
            connection.trace = trace
            try files?.checkDatabase(of: connection)
            return try PooledConnection(connection, definition: definition, journal: journal)
        }
    }

    @_optimize(none)
    private func takingTurn(on pooled: PooledConnection, _ body: () throws -> Void) rethrows {
        guard let turns, !pooled.isCopy else { return try body() }
        try turns.withLock { _ in try body() }
    }
}

extension SQLiteStore: Store {
    var isShared: Bool { files != nil }
    var capacity: Int? { nil }

    func makeSession() -> any StoreSession { SQLiteSession(self) }

    func requireWritable() throws {
        if case .readOnlyFile(let path) = location { throw PersistenceError(.readOnly, "\(path) was opened read-only") }
    }

    func countForeignSaves() throws -> Int64 {
        var revision: Int64 = 0
        try withConnection { revision = try StoreMetadata($0.connection).value(.revision).integer ?? 0 }
        return journal?.countForeignSaves(at: revision) ?? revision
    }

    func hasRun(_ name: String) throws -> Bool {
        var found: SQLValue = .null
        try withConnection {
            found = try $0.connection.value("SELECT 1 FROM _schemagen WHERE key = \(StoreMetadata.key(ofRun: name))")
        }
        return found != .null
    }

    func awaitWriteLock(_ wait: LockWait) throws {
        try withConnection { try WriteTransaction(on: $0, of: self, waiting: wait).rollBack() }
    }

    func saves(from old: StoreVersion?, to new: StoreVersion) -> [SaveSummary]? {
        journal?.saves(from: old?.mark, to: new.mark)
    }

    func entities(formerlyNamed name: String) throws -> [String] {
        var names: [String] = []
        try withConnection { names = try StoreMetadata($0.connection).formerNames()[name] ?? [] }
        return names
    }

    func newerSchema() throws -> Schema? {
        var schema: Schema?
        try withConnection { pooled in try pooled.reading { _ in schema = pooled.newerSchema } }
        return schema
    }

    func rows(_ query: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]]) {
        var result: (columns: [String], rows: [[SQLValue]]) = ([], [])
        // A connection of its own, so that no PRAGMA or BEGIN can outlast the call.
        try using(connect()) { result = try RawQuery(query).run(on: $0, of: definition.mapping().layout) }
        return result
    }

    func backUp(to path: String) throws {
        try withConnection { pooled in
            try NewStoreFile(at: path).write { copy in
                try pooled.connection.backUp(to: copy)
                // A store in memory has no such mode to pass on.
                try copy.execute("PRAGMA journal_mode = WAL")
            }
        }
    }

    func compact() throws {
        try withConnection { pooled in
            try pooled.reading { _ in try files?.checkAll(of: pooled.connection) }
            try contention.acquiring(on: pooled.connection, LockWait()) { try pooled.connection.execute("VACUUM") }
            try pooled.connection.checkpoint()
        }
    }

    func checkIntegrity() throws -> [PersistenceError] {
        var problems: [PersistenceError] = []
        try withConnection { pooled in
            try pooled.reading { _ in
                problems = try IntegrityCheck(definition.mapping(), on: pooled).problems()
            }
        }
        return problems
    }
}

extension SQLiteStore.Location {
    /// A read-only store takes no notice of `mode`.
    fileprivate func connect(_ mode: Connection.Mode) throws -> Connection {
        switch self {
        case .file(let path): return try Connection(path: path, mode: mode)
        case .readOnlyFile(let path): return try Connection(path: path, mode: .readOnly)
        case .memory(let name):
            let connection: Connection = try Connection(memoryNamed: name)
            connection.allowAnySize()
            return connection
        }
    }
}
