@_spi(V1) import RuntimeSupport
import SchemaPostgres

/// A store on a PostgreSQL server.
final class PostgresStore: Sendable {
    /// Thrown at the start of a transaction that finds the schema recorded anew. `retrying` then looks at the record.
    struct NewEpoch: Error {}

    let map: StoreMap
    let pool: ConnectionPool
    let receipts: Receipts
    let lookUps: LookUps
    let identity: String
    let lockName: String
    /// A replica's snapshot does not list the transactions that are open, and so tells nothing.
    let guardQuery: ServerSQL
    private let history: SchemaHistory
    /// The latest record that is known to serve this release.
    private let record: Locked<StoreRecord>

    init(
        _ definition: SchemaDefinition, _ configuration: PostgresConfiguration, mayMigrate: Bool,
        progress: ((MigratorProgress) -> Void)?, trace: (@Sendable (String) -> Void)?
    ) throws {
        history = try definition.history()
        let namespace: Namespace =
            try configuration.namespace.map { try Namespace($0) } ?? Namespace(defaultFor: history.schema.name)
        map = StoreMap(definition.mapping(), in: namespace)
        pool = try ConnectionPool(configuration, trace: trace)
        var found: StoreRecord? = try pool.withConnection { try StoreRecord.read(from: namespace, on: $0) }
        if found?.needsAttention(from: history, mayMigrate: mayMigrate) != false {
            let address: ServerAddress? = configuration.migrationURL.map(ServerAddress.init)
            var migrator = ServerMigrator(try pool.connectForMaintenance(to: address), namespace, to: history)
            (migrator.progress, migrator.enumOrders) = (progress, map.schema.enumOrders)
            do { try migrator.open(mayMigrate: mayMigrate) } catch let index as ServerMigrator.UnbuiltIndex {
                logFailure(index.description, kind: "migration")
            }
            found = try pool.withConnection { try StoreRecord.read(from: namespace, on: $0) }
        }
        guard let found, found.serves(history) else {
            throw StoreError(
                .cannotOpen,
                "\(namespace.description(at: configuration.address)) is not the one that was just made or migrated")
        }
        (record, identity) = (Locked(found), found.identity)
        (lookUps, lockName) = (LookUps(map), identity + namespace.description(at: configuration.address))
        guardQuery =
            "SELECT epoch, restorations, CASE WHEN NOT pg_is_in_recovery() THEN pg_current_snapshot() END FROM \(namespace.record)"
        receipts = Receipts(in: namespace, pool: pool)
        receipts.foldOld()
    }

    var namespace: Namespace { map.layout.namespace }
    var epoch: Int64 { record.withLock { $0.epoch } }

    /// Runs work that is safe to repeat. It runs again after a change of schema that this release can share, and once after a
    /// lost connection.
    func retrying<Result>(_ work: () throws -> Result) throws -> Result {
        var hasLost: Bool = false
        while true {
            do { return try work() } catch is NewEpoch {
                try checkRecord()
            } catch let loss as ConnectionLoss where !hasLost && !loss.isTimeout {
                hasLost = true
                pool.closeIdleConnections()
            }
        }
    }

    /// Runs one call's reads on one snapshot.
    func read<Result>(_ work: (ServerTransaction) throws -> Result) throws -> Result {
        try retrying {
            let transaction = try ServerTransaction(.call, in: self)
            defer { transaction.end() }
            return try work(transaction)
        }
    }

    /// Gives whatever the store's own code throws as a `PersistenceError`. A cancellation stays what it is.
    func explaining<Result>(_ work: () throws -> Result) throws -> Result {
        do { return try work() } catch { throw explain(error) }
    }

    func explain(_ error: any Error) -> any Error {
        if error is CancellationError || error is UncertainCommit { return error }
        if let refusal = error as? ServerError, let broken = map.explain(refusal) { return broken }
        return PersistenceError(StoreError(server: error) ?? error)
    }

    /// Throws unless the store still serves this release.
    func checkRecord() throws {
        let found: StoreRecord? = try pool.withConnection { try StoreRecord.read(from: namespace, on: $0) }
        guard let found, found.identity == identity, found.serves(history) else {
            throw PersistenceError(
                .storeWasMigrated,
                "\(namespace.description(at: pool.configuration.address)) was migrated after it was opened. Open it again."
            )
        }
        record.withLock { $0 = found }
    }

    /// Runs work on one snapshot of the whole store, however long it takes.
    private func inspect<Result>(_ work: (ServerSnapshot) throws -> Result) throws -> Result {
        try explaining {
            try checkRecord()
            return try ServerSnapshot.take(of: namespace, on: pool.connectForMaintenance(), work)
        }
    }
}

extension PostgresStore: Store {
    var isShared: Bool { true }
    var capacity: Int? { pool.configuration.poolSize }

    func makeSession() -> any StoreSession { PostgresSession(self) }

    /// Only the server knows whether it is a replica, and it says so at the save.
    func requireWritable() throws {}

    func countForeignSaves() throws -> Int64 {
        try explaining { try read { try $0.query(receipts.foreignSaves).integer(0, 0) } }
    }

    func hasRun(_ name: String) throws -> Bool {
        try explaining {
            let query: ServerSQL = "SELECT FROM \(namespace.runs) WHERE name = \(try Parameter(run: name))"
            return try read { try $0.query(query).count > 0 }
        }
    }

    /// There is no one lock to wait for, so this only spaces the attempts out.
    func awaitWriteLock(_ wait: LockWait) throws { pause(about: .milliseconds(100)) }

    func saves(from old: StoreVersion?, to new: StoreVersion) -> [SaveSummary]? { old == new ? [] : nil }

    func entities(formerlyNamed name: String) throws -> [String] { record.withLock { $0.formerNames[name] ?? [] } }

    func newerSchema() throws -> Schema? {
        try explaining { try read { try $0.begin() } }
        return record.withLock { $0.matches(history) ? nil : $0.schema }
    }

    func rows(_ query: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]]) {
        try makeSession().rows(query)
    }

    func backUp(to path: String) throws { _ = try inspect { try StoreCopier($0).copy(toFile: path) } }

    /// A plain VACUUM, since a full one would stop every machine's reads.
    func compact() throws {
        try explaining {
            _ = try pool.connectForMaintenance().rows("VACUUM (ANALYZE) \(map.layout.tables.map(\.name).joined())")
        }
    }

    func checkIntegrity() throws -> [PersistenceError] {
        try inspect { try ServerIntegrityCheck(map, reader: $0).problems() }
    }
}

extension Parameter {
    /// A name of `runOnce`. It goes as bytes, since it may hold NUL.
    init(run name: String) throws { try self.init(.blob(Array(name.utf8)), as: .data) }
}

extension StoreRecord {
    /// False where a release can start without a connection for migrating.
    fileprivate func needsAttention(from history: SchemaHistory, mayMigrate: Bool) -> Bool {
        matches(history)
            ? !isIndexed && mayMigrate
            : !serves(history) || (mayMigrate && !history.schema.leavesAlone(storeOf: schema))
    }
}
