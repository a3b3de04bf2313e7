/// The author's repairs of one step, the cascades of the entities that it removes, and the checks of what those leave.
struct ServerRepairs {
    /// What the repairs have written to, by the server's own counts.
    private final class Writes {
        /// By the server's names. It is nil if the server keeps no counts.
        var tables: Set<String>? = []
    }

    /// A repair may change rows, and the user's own indexes, triggers and views. It may not end the transaction.
    private static let verbs: Set<String> = ["INSERT", "UPDATE", "DELETE", "MERGE", "WITH", "SELECT", "CREATE", "DROP"]

    private(set) var operations: [ServerPlan.Operation] = []
    private let context: StepContext
    private let writes: Writes = Writes()

    init(_ context: StepContext) throws {
        self.context = context
        let own: [ServerPlan.Operation] =
            try context.plan.repairs.map(repair) + (context.plan.cascade.map { [follow($0)] } ?? [])
        guard !own.isEmpty else { return }
        // A table cannot be altered while its constraints wait to be checked.
        let settle = ServerPlan.Operation("Repairing rows") { connection in
            try context.attributing("a repair") { try connection.rows("SET CONSTRAINTS ALL IMMEDIATE") }
            guard let difference = try context.old.differences(in: connection).first else { return }
            throw MigrationRefusal(
                failureOf: "a repair", in: context.step, "it altered the store's own tables: \(difference)")
        }
        operations =
            [ServerPlan.Operation("Repairing rows", ["SET CONSTRAINTS ALL DEFERRED"])] + own
            + context.plan.repairChecks.map { ifRepaired(context.checking($0, in: context.old), by: $0) } + [settle]
    }

    /// Makes a check run only if the repairs call for it, where it says so.
    func ifRepaired(_ operation: ServerPlan.Operation, by check: RowCheck) -> ServerPlan.Operation {
        guard !check.onlyIfRepaired.isEmpty else { return operation }
        return ServerPlan.Operation(operation.activity, scans: true) { [writes] connection in
            if writes.tables?.isDisjoint(with: check.onlyIfRepaired.map(serverName)) != true {
                try operation.run(connection)
            }
        }
    }

    private func repair(_ text: String) throws -> ServerPlan.Operation {
        let sql: ServerSQL = try context.sql(for: .repair(text))
        let what: String = "the repair '\(sql.text)'"
        guard ServerRepairs.verbs.contains(SQLToken.all(in: sql.text).first?.text.uppercased() ?? "") else {
            throw MigrationRefusal(
                failureOf: what, in: context.step,
                "a repair may change rows, but not tables, settings or the transaction")
        }
        return ServerPlan.Operation("Repairing rows", scans: true) { connection in
            let hasWritten: Bool = try noteWrites(on: connection) {
                try context.attributing(what) { try connection.rows(sql) }
            }
            guard hasWritten, case .refuseIfChanging(let reason) = context.step.applicability.action(for: .repair(text))
            else { return }
            throw MigrationRefusal(unsureRepair: sql.text, in: context.step, reason)
        }
    }

    /// PostgreSQL's recursive queries take only one step, so the steps are repeated until they find no more.
    private func follow(_ cascade: RemovalCascade) -> ServerPlan.Operation {
        ServerPlan.Operation("Deleting what removed objects own", scans: true) { connection in
            func add(_ query: SQL) throws -> Int {
                try connection.rows(
                    "INSERT INTO _deleted SELECT * FROM (\(ServerSQL(portable: query))) AS more ON CONFLICT DO NOTHING"
                ).changedCount
            }
            try connection.rows("CREATE TEMP TABLE _deleted (place text, id bigint, PRIMARY KEY (place, id))")
            try connection.rows("CREATE TEMP VIEW found AS SELECT * FROM _deleted")
            var queries: [SQL] = cascade.seeds
            while try queries.map(add).contains(where: { $0 > 0 }) { queries = cascade.steps }
            _ = try noteWrites(on: connection) {
                try context.attributing("a cascade") {
                    for sql in cascade.deletions { try connection.rows(ServerSQL(portable: sql)) }
                }
            }
        }
    }

    /// Says whether `body` may have changed a row.
    private func noteWrites(on connection: ServerConnection, _ body: () throws -> Void) throws -> Bool {
        func counts() throws -> [String: Int64] {
            let rows: ResultRows = try connection.rows(
                "SELECT relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_stat_xact_user_tables WHERE schemaname = \(text: context.namespace.name)"
            )
            return Dictionary(rows.indices.map { (rows.text($0, 0) ?? "", rows.integer($0, 1)) }, uniquingKeysWith: +)
        }
        let before: [String: Int64] = try counts()
        try body()
        let changed: [String] = try counts().filter { before[$0.key] != $0.value }.map(\.key)
        if try connection.rows("SELECT current_setting('track_counts')::boolean").integer(0, 0) == 0 {
            writes.tables = nil
        }
        if let own = changed.first(where: { $0.hasPrefix(StoreMetadata.table) }) {
            throw MigrationRefusal(failureOf: "a repair", in: context.step, "it wrote to \(own)")
        }
        writes.tables?.formUnion(changed)
        return !changed.isEmpty || writes.tables == nil
    }
}
