import SchemaCLI
import SchemaCompiler
import SchemaGate
import SchemaPostgres
import SchemaTools

/// A store that exists on a server.
struct ServerStore {
    let namespace: Namespace
    let connection: ServerConnection

    /// The store in the location's namespace. If that is nil, those of some schemas, or with no schemas the only one.
    static func all(at location: ServerLocation, ofSchemas schemas: [String]) throws -> [ServerStore] {
        let connection: ServerConnection = try location.connect()
        let present: [String] = try connection.texts(
            """
            SELECT nspname FROM pg_namespace AS n JOIN pg_class AS c ON c.relnamespace = n.oid \
            WHERE relname = '_schemagen' AND NOT starts_with(nspname, \(text: ScratchNamespaces.prefix)) ORDER BY 1
            """)
        let wanted: [String] = try location.namespace.map { [$0] } ?? schemas.map { try Namespace(defaultFor: $0).name }
        let found: [String] = wanted.isEmpty && present.count == 1 ? present : wanted.filter(present.contains)
        guard found.isEmpty else {
            return try found.map { ServerStore(namespace: try Namespace($0), connection: connection) }
        }

        let problem: String =
            !wanted.isEmpty
            ? "no schemagen store in the namespace \(Spelling.list(wanted.map { "'\($0)'" }))"
            : present.isEmpty ? "no schemagen store" : "several stores"
        let choice: String =
            present.isEmpty ? "" : "; give --namespace with \(Spelling.list(present.map { "'\($0)'" }))"
        throw StoreError(.notAStore, "\(connection.address) has \(problem)\(choice)".printable)
    }

    private func counts(in layout: ServerLayout) throws -> [String: Int] {
        try RowCounts.counts(in: layout.source) { query in
            let rows: ResultRows = try connection.rows(ServerSQL(portable: query))
            return rows.indices.map { row in (0..<rows.width).map { rows.value(row, $0) ?? .null } }
        }
    }

    private func revision(of record: StoreRecord) -> Revision {
        Revision(place, schema: record.schema, migrations: record.migrations.map { Revision.AppliedMigration($0) })
    }
}

extension ServerStore: ManagedStore {
    var place: String { namespace.description(at: connection.address) }

    func revision() throws -> Revision {
        try ServerSnapshot.take(of: namespace, on: connection) { revision(of: $0.record) }
    }

    func status(against history: SchemaHistory?) throws -> StoreStatus {
        try ServerSnapshot.take(of: namespace, on: connection) { snapshot in
            try StoreStatus(
                revision(of: snapshot.record), differences: snapshot.differences(),
                counts: { try counts(in: snapshot.layout) },
                pending: history.map { history in
                    Result { MigrationSummary(try ServerMigrator(connection, namespace, to: history).preview()) }
                })
        }
    }

    func migrate(
        to history: SchemaHistory, isDryRun: Bool, allowsDestructive: Bool,
        progress: @escaping (MigratorProgress) -> Void
    ) throws -> MigrationSummary {
        var migrator = ServerMigrator(connection, namespace, to: history)
        (migrator.allowsDestructive, migrator.progress) = (allowsDestructive, progress)
        let plan: ServerMigrator.Outcome = try migrator.preview()
        if isDryRun { return MigrationSummary(plan) }
        guard plan.steps.isEmpty || connection.isDirect else {
            throw Refusal("\(place) cannot be migrated through a pooler; give the server's own address")
        }

        var (before, after): ([String: Int], [String: Int]) = ([:], [:])
        var opening: [String?]?
        // Counting reads every table while the store is locked, so it is done only where the counts can change.
        if plan.steps.contains(where: \.mayChangeCounts) {
            migrator.observer = { layout, next in
                guard let next else {
                    after = try counts(in: layout)
                    return
                }
                // After a wait for a lock the transaction starts again, with its first step.
                let position: [String?] = [layout.source.index.schema.fingerprint, next.migration?.name]
                guard position == opening ?? position else { return }
                (opening, before) = (position, try counts(in: layout))
            }
        }
        let outcome: ServerMigrator.Outcome = try migrator.migrate()
        return MigrationSummary(outcome, rowChanges: RowCounts(before: before, along: outcome.steps).changes(to: after))
    }
}

extension MigrationStep {
    fileprivate var mayChangeCounts: Bool {
        migration?.repairs.isEmpty == false
            || diff.matching.old.schema.entities.contains { diff.matching.entities.newNames[$0.name] == nil }
    }
}

extension MigrationSummary {
    fileprivate init(_ outcome: ServerMigrator.Outcome, rowChanges: [RowCounts.Change] = []) {
        self.init(
            steps: outcome.steps, rowChanges: rowChanges,
            impact: Impact(
                isShared: outcome.isShared, lockedTables: outcome.lockedTables, scans: outcome.scans,
                laterIndexes: outcome.laterIndexes))
    }
}
