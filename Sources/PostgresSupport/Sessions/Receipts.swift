import SchemaPostgres

/// Tells whether a transaction was committed, when the connection was lost before the answer came.
///
/// Each connection has a row that counts its saves, and a save adds to it a flight before its COMMIT:
///
/// ```text
/// flight 1   saves = saves + 1, which gives 8     the row is now locked
/// flight 2   …; COMMIT                            no answer comes
/// anew       write the row, and read it           waits for the lost transaction to end; 8 if it was committed, 7 if not
/// ```
///
/// A plain read would not wait, and could say 7 just before the commit. The sum of all the rows also tells that others have saved.
final class Receipts: Sendable {
    /// What a connection's row holds if a transaction was committed.
    struct Claim {
        let writer: Int64
        let saves: Int64
        let time: ContinuousClock.Instant = .now
    }

    static let keyLimit: Int = 8
    /// Half of the time for which a row is kept.
    private static let lifetime: Duration = .seconds(12 * 3600)

    private let table: ServerSQL
    private let pool: ConnectionPool
    private let container: Parameter = Parameter(Int64.random(in: 1...Int64.max))
    /// By the number of keys that they draw.
    private let openings: [ServerSQL]
    private let unsettled: Locked<[PersistenceError: Claim]> = Locked([:])

    init(in namespace: Namespace, pool: ConnectionPool) {
        (table, self.pool) = (namespace.receipts, pool)
        openings = (0...Receipts.keyLimit).map { keyCount in
            """
            UPDATE \(namespace.receipts) SET saves = saves + 1, used = now() FROM \(namespace.record) WHERE writer = \(Parameter(0)) \
            RETURNING saves, epoch, restorations, set_config('lock_timeout', \(Parameter(0))::text, true)\
            \(repeatElement(", \(namespace.nextKey)", count: keyCount).joined(""))
            """
        }
    }

    var foreignSaves: ServerSQL {
        "SELECT coalesce(sum(saves), 0)::bigint FROM \(table) WHERE container <> \(container)"
    }

    /// Gives the new count. It scans nothing, so it cannot make one `write` collide with another.
    func adding(_ saves: Int, for writer: Int64) -> ServerSQL {
        """
        INSERT INTO \(table) AS r VALUES (\(Parameter(writer)), \(container), \(saves), now()) \
        ON CONFLICT (writer) DO UPDATE SET saves = r.saves + \(saves), used = now() RETURNING saves
        """
    }

    /// How a plain save starts. Each statement costs time, so the last one does four things. It gives the new count; the
    /// guard's epoch and restorations; the wait for locks, which it has set; and up to `keyLimit` new keys.
    func opening(for writer: Int64, after lastCommit: ContinuousClock.Instant?, lockTimeout: Duration, keyCount: Int)
        -> [Command]
    {
        let hasRow: Bool = lastCommit.map { $0.duration(to: .now) < Receipts.lifetime } == true
        let last = Command(openings[keyCount].binding([Parameter(writer), Parameter(Int64(lockTimeout.milliseconds))]))
        return hasRow ? [last] : [Command(adding(0, for: writer)), last]
    }

    /// Tries to reach the server for as long as it takes to connect.
    ///
    /// - Throws: `commitUnknown`, which `settle` takes.
    func isCommitted(_ claim: Claim) throws -> Bool {
        let deadline: ContinuousClock.Instant = .now + pool.configuration.connectTimeout
        pool.closeIdleConnections()
        while claim.time.duration(to: .now) < Receipts.lifetime {
            if let saves = try? count(of: claim.writer) { return saves >= claim.saves }
            guard .now < deadline else { break }
            pause(about: .milliseconds(200))
        }
        let error = PersistenceError(
            .commitUnknown,
            "the connection to \(pool.configuration) was lost during a commit, and the server cannot be asked whether it went "
                + "through (receipt \(claim.writer).\(claim.saves))")
        unsettled.withLock { claims in
            claims = claims.filter { $0.value.time.duration(to: .now) < Receipts.lifetime }
            claims[error] = claim
        }
        throw error
    }

    /// Asks again.
    func settle(_ error: PersistenceError) throws -> Bool {
        guard let claim = unsettled.withLock({ $0[error] }) else { throw error }
        return try isCommitted(claim)
    }

    /// Adds the rows that have long been unused to row 0. It is only tidying, so a failure, as on a replica, is of no account.
    func foldOld() {
        _ = try? pool.withConnection { connection in
            try connection.rows(
                """
                WITH gone AS (DELETE FROM \(table) WHERE writer IN (SELECT writer FROM \(table) \
                WHERE writer <> 0 AND used < now() - interval '1 day' FOR UPDATE SKIP LOCKED) RETURNING saves) \
                INSERT INTO \(table) AS r SELECT 0, 0, sum(saves), now() FROM gone HAVING count(*) > 0 \
                ON CONFLICT (writer) DO UPDATE SET saves = r.saves + excluded.saves
                """)
        }
    }

    private func count(of writer: Int64) throws -> Int64 {
        try pool.withConnection { connection in
            let commands: [ServerSQL] = ["BEGIN ISOLATION LEVEL READ COMMITTED", adding(0, for: writer), "COMMIT"]
            return try connection.run(commands.map { Command($0, isReusable: false) })[1].integer(0, 0)
        }
    }
}
