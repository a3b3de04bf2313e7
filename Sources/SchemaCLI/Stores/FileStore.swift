import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

/// A store on SQLite.
struct FileStore: ManagedStore {
    private let connection: Connection

    init(_ connection: Connection) { self.connection = connection }

    var place: String { connection.path }

    func revision() throws -> Revision { try Revision(storeAt: connection) }

    func status(against history: SchemaHistory?) throws -> StoreStatus {
        try connection.reading {
            let revision: Revision = try revision()
            let layout = StoreLayout(revision.schema)
            return try StoreStatus(
                revision, differences: layout.differences(in: connection),
                counts: { try RowCounts.counts(in: connection, layout: layout) },
                pending: history.map { history in
                    Result { MigrationSummary(steps: try Migrator(connection, to: history).pendingSteps()) }
                })
        }
    }

    func migrate(
        to history: SchemaHistory, isDryRun: Bool, allowsDestructive: Bool,
        progress: @escaping (MigratorProgress) -> Void
    ) throws -> MigrationSummary {
        guard try StoreMetadata(connection).exists() else { throw FileError("\(place) is not a schemagen store") }
        var migrator = Migrator(connection, to: history)
        (migrator.isDryRun, migrator.allowsDestructive, migrator.progress) = (isDryRun, allowsDestructive, progress)
        var counts = RowCounts()
        var rowChanges: [RowCounts.Change] = []
        migrator.observer = { stage in
            try counts.observe(stage, in: connection)
            // A dry run's rows can be counted only before it is taken back.
            guard case .finished(let plan) = stage else { return }
            rowChanges = try counts.changes(in: connection, layout: plan.new)
        }
        let steps: [MigrationStep] = try migrator.migrate()
        return MigrationSummary(steps: steps, rowChanges: rowChanges)
    }
}
