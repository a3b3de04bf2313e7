import Dispatch
import SchemaPostgres

/// A connection, and the number under which it counts its saves.
struct PooledConnection {
    let connection: ServerConnection
    let writer: Int64 = .random(in: 1...Int64.max)
    /// When it counted its latest save, if that is known to have been committed.
    var lastCommit: ContinuousClock.Instant?
    /// Whether it is beyond the pool's size, and is closed after its use.
    fileprivate var isExtra: Bool = false
    fileprivate var borrower: UInt = 0

    fileprivate init(connection: ServerConnection) { self.connection = connection }
}

/// A container's connections. Any thread may use it.
final class ConnectionPool: Sendable {
    let configuration: PostgresConfiguration
    private let trace: (@Sendable (String) -> Void)?
    private let places: DispatchSemaphore
    private let idle: Locked<[PooledConnection]> = Locked([])
    /// For each connection that is in use, the thread that has it.
    private let borrowers: Locked<[UInt]> = Locked([])

    init(_ configuration: PostgresConfiguration, trace: (@Sendable (String) -> Void)?) throws {
        guard configuration.poolSize >= 1 else { throw StoreError(.cannotOpen, "poolSize must be 1 or more") }
        (self.configuration, self.trace) = (configuration, trace)
        places = DispatchSemaphore(value: configuration.poolSize)
    }

    /// What every transaction runs under. Compiling a plan to machine code takes longer than nearly any of ours does to run.
    var settings: [(name: String, value: String)] {
        [
            ("statement_timeout", String(configuration.statementTimeout.milliseconds)),
            ("idle_in_transaction_session_timeout", String(configuration.idleTimeout.milliseconds)), ("jit", "off"),
        ]
    }

    /// Takes a connection for the caller alone, until `giveBack`.
    func borrow(mayWait: Bool = true) throws -> PooledConnection {
        let thread: UInt = currentThread()
        var pooled: PooledConnection
        if places.wait(timeout: .now()) == .success {
            pooled = try take()
        } else if borrowers.withLock({ $0.contains(thread) }) {
            // A closure has used the container, or another context. If all did so and waited, none would give one back.
            pooled = PooledConnection(connection: try connect())
            pooled.isExtra = true
        } else {
            try awaitPlace(mayWait: mayWait)
            pooled = try take()
        }
        pooled.borrower = thread
        borrowers.withLock { $0.append(thread) }
        return pooled
    }

    private func awaitPlace(mayWait: Bool) throws {
        guard mayWait,
            places.wait(timeout: .now() + .milliseconds(configuration.connectTimeout.milliseconds)) == .success
        else {
            throw PersistenceError(
                mayWait ? .timedOut : .busy,
                "all \(configuration.poolSize) connections to \(configuration) stayed in use")
        }
    }

    private func take() throws -> PooledConnection {
        while let found = idle.withLock({ $0.popLast() }) {
            if found.connection.isReady() { return found }
        }
        do { return PooledConnection(connection: try connect()) } catch {
            places.signal()
            throw error
        }
    }

    func giveBack(_ pooled: PooledConnection, isReusable: Bool = true) {
        borrowers.withLock { all in _ = all.lastIndex(of: pooled.borrower).map { all.remove(at: $0) } }
        pooled.connection.endTransaction()
        if pooled.isExtra { return }
        if isReusable { idle.withLock { $0.append(pooled) } }
        places.signal()
    }

    /// Once one connection is lost, the others may be too, with nothing to show it.
    func closeIdleConnections() { _ = idle.withLock { exchange(&$0, with: []) } }

    func withConnection<Result>(_ body: (ServerConnection) throws -> Result) throws -> Result {
        let pooled: PooledConnection = try borrow()
        defer { giveBack(pooled) }
        return try body(pooled.connection)
    }

    /// A connection of its own, with no limit on its statements, for work on the whole store.
    func connectForMaintenance(to address: ServerAddress? = nil) throws -> ServerConnection {
        let connection = try ServerConnection(address ?? configuration.address, timeout: configuration.connectTimeout)
        connection.trace = trace
        return connection
    }

    private func connect() throws -> ServerConnection {
        let connection = try ServerConnection(configuration.address, timeout: configuration.connectTimeout)
        // The server's own limit comes first, unless the server is gone.
        connection.patience = configuration.statementTimeout + configuration.connectTimeout
        connection.prepares = connection.isDirect || configuration.preparesThroughPooler
        if connection.isDirect {
            let all: [(name: String, value: String)] = settings + [("default_transaction_isolation", "read committed")]
            try connection.rows(
                "SELECT \(all.map { "set_config(\(text: $0.name), \(text: $0.value), false)" }.joined())")
        }
        connection.trace = trace
        return connection
    }
}

extension Duration {
    /// As the server's settings take it. There, zero would mean no limit.
    var milliseconds: Int { Int(Swift.min(Swift.max(1, self / .milliseconds(1)), Double(Int32.max))) }
}
