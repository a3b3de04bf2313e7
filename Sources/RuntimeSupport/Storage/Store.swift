import SchemaStore

/// An open store: its idle connections, and those who follow its saves. Any thread may use it.
final class Store: @unchecked Sendable {
    enum Location {
        case file(String)
        case memory(name: String)
    }

    /// More idle connections than this are closed.
    private static let poolSize: Int = 8

    let definition: SchemaDefinition
    let location: Location
    let changes: ChangeHub = ChangeHub()
    /// The random text that tells this store's ids from another's.
    private(set) var identity: String = ""
    private let trace: (@Sendable (String) -> Void)?
    private let lock: Lock = Lock()
    @exclusivity(unchecked) private var idle: [Session] = []
    /// A database in memory lasts only while some connection to it is open.
    private var keeper: Connection?
    /// Nil for a store in memory.
    private(set) var files: StoreFiles?

    init(
        _ definition: SchemaDefinition, at location: Location, mayMigrate: Bool,
        progress: ((MigratorProgress) -> Void)?, trace: (@Sendable (String) -> Void)?
    ) throws {
        self.definition = definition
        self.location = location
        self.trace = trace
        try definition.preparePlaceholders()
        let connection: Connection = try connect(.create)
        let metadata: StoreMetadata = StoreMetadata(connection)
        // Whatever is wrong with the file, the migrator explains it best.
        if (try? connection.reading { try isCurrent(metadata) }) != true {
            var migrator: Migrator = Migrator(connection, to: try definition.history())
            migrator.progress = progress
            try migrator.run(mayMigrate: mayMigrate)
        }
        identity = try metadata.value(.identity).text ?? ""
        if case .memory = location {
            keeper = connection
        } else {
            files = StoreFiles(of: connection)
            idle = [try Session(connection, definition: definition)]
        }
    }

    deinit {
        for session in idle { files?.prepareToClose(session.connection) }
    }

    private func isCurrent(_ metadata: StoreMetadata) throws -> Bool {
        try metadata.matches(fingerprint: definition.fingerprint, migrations: definition.migrationNames)
    }

    func connect(_ mode: Connection.Mode) throws -> Connection {
        let connection: Connection
        switch location {
        case .file(let path): connection = try Connection(path: path, mode: mode)
        case .memory(let name):
            connection = try Connection(memoryNamed: name)
            connection.allowAnySize()
        }
        connection.trace = trace
        try files?.checkDatabase(of: connection)
        return connection
    }

    /// Takes a session for the caller alone. Only the one that it had before can tell it that nothing has changed.
    func borrow(preferring number: Int64 = 0) throws -> Session {
        let found: Session? = lock.holding {
            idle.lastIndex { $0.number == number }.map { idle.remove(at: $0) } ?? idle.popLast()
        }
        return try found ?? Session(connect(.readWrite), definition: definition)
    }

    func giveBack(_ session: Session) {
        lock.holding {
            if session.isReadOnly {
                // The others may have been opened at the same bad moment.
                idle = []
                files?.forgetLog()
            } else if idle.count < Store.poolSize {
                idle.append(session)
            }
        }
    }

    func withSession<Result>(_ body: (Session) throws -> Result) throws -> Result {
        try translatingErrors {
            let session: Session = try borrow()
            defer { giveBack(session) }
            return try body(session)
        }
    }
}

/// One graph's use of a store. It holds a session only during a call, or while the session shows unsaved changes.
final class StoreAccess {
    let store: Store
    @exclusivity(unchecked) private(set) var overlay: Overlay?
    @exclusivity(unchecked) private var held: Session?
    @exclusivity(unchecked) private var depth: Int = 0
    @exclusivity(unchecked) private var lastSession: Int64 = 0

    init(_ store: Store) { self.store = store }

    deinit { discardOverlay() }

    /// Calls may nest, and then share a session. What `body` throws is passed on as it is.
    @inline(__always)
    func holdingSession<Result>(_ body: (Session) throws -> Result) throws -> Result {
        let session: Session = try held ?? translatingErrors { try store.borrow(preferring: lastSession) }
        (held, lastSession) = (session, session.number)
        depth += 1
        defer {
            depth -= 1
            releaseIfUnused()
        }
        return try body(session)
    }

    @inline(__always)
    func withSession<Result>(_ body: (Session) throws -> Result) throws -> Result {
        try holdingSession { session in
            do { return try body(session) } catch { throw session.explain(error) }
        }
    }

    /// Runs queries that see the graph's unsaved changes. The overlay is nil if there are none.
    @inline(__always)
    func showingChanges<Result>(of graph: Graph, to session: Session, _ body: (Overlay?) throws -> Result) throws
        -> Result
    {
        if graph.touched.isEmpty && graph.deletions.isEmpty { return try body(nil) }
        func run(at version: StoreVersion?) throws -> Result {
            if overlay == nil { overlay = try Overlay(graph, on: session.connection) }
            try overlay?.synchronize(with: graph, at: version)
            return try body(overlay)
        }
        do {
            // Only the mirrors of stored objects depend on the store.
            return graph.touched.count == graph.inserted.count ? try run(at: nil) : try session.reading(run)
        } catch {
            discardOverlay()
            throw error
        }
    }

    func discardOverlay() {
        overlay?.abandon()
        overlay = nil
        releaseIfUnused()
    }

    private func releaseIfUnused() {
        guard depth == 0, overlay == nil, let session = held else { return }
        held = nil
        store.giveBack(session)
    }
}
