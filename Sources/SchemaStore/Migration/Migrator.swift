import SchemaIR

/// How far a migration has come.
package struct MigratorProgress: Sendable {
    /// What is being done now, in words.
    package var activity: String
    package var completedSteps: Int
    package var totalSteps: Int

    package init(activity: String, completedSteps: Int, totalSteps: Int) {
        (self.activity, self.completedSteps, self.totalSteps) = (activity, completedSteps, totalSteps)
    }
}

/// Brings a store to a schema, for the command line and the runtime alike.
package struct Migrator {
    /// A moment inside the transaction at which the tables are exactly those of a layout.
    package indirect enum Stage {
        /// Nothing of the plan has run yet.
        case starting(MigrationPlan)
        /// The repairs have run, and the tables are still the plan's old ones.
        case repaired(MigrationPlan)
        case migrated(MigrationPlan)
        /// The last plan has run, and only the commit is left.
        case finished(MigrationPlan)
    }

    private enum State {
        case empty
        /// It has the schema, or a newer one that can be shared.
        case current
        indirect case outdated(StoredSchema, steps: [MigrationStep])
    }

    /// Another process may be migrating a large store. This many busy timeouts make ten minutes.
    private static let lockAttempts: Int = 20

    private let connection: Connection
    private let history: SchemaHistory
    private let fingerprint: String
    private let metadata: StoreMetadata
    package var progress: ((MigratorProgress) -> Void)?
    package var observer: ((Stage) throws -> Void)?
    /// The cases of each enum that is `Comparable` in the app, least first. A sorted list that becomes an ordered one
    /// keeps that order, unless the store's own schema ranks the enum.
    package var enumOrders: [String: [String]] = [:]
    /// Applies destructive changes that no migration allows.
    package var allowsDestructive: Bool = false
    /// Does all the work, so that it meets every refusal, and then takes it back.
    package var isDryRun: Bool = false

    package init(_ connection: Connection, to history: SchemaHistory) {
        self.connection = connection
        self.history = history
        fingerprint = history.schema.fingerprint
        metadata = StoreMetadata(connection)
        for type in history.schema.enums { enumOrders[type.name] = type.ranking }
    }

    /// Makes the tables of an empty database. With `mayMigrate`, it also migrates a store of another schema, unless
    /// that is a newer one which can be shared. A throw leaves the file as it was.
    package func run(mayMigrate: Bool = true) throws {
        do {
            try migrate(mayMigrate: mayMigrate)
        } catch let refusal as MigrationRefusal {
            throw StoreError(refusal, of: connection.path)
        }
    }

    /// The same as `run`, but it gives the steps that it took, and throws a refusal as a `MigrationRefusal`.
    @discardableResult
    package func migrate(mayMigrate: Bool = true) throws -> [MigrationStep] {
        try allowingForNewerStore { try takeLockAndMigrate(mayMigrate: mayMigrate) }
    }

    private func allowingForNewerStore(_ body: () throws -> [MigrationStep]) throws -> [MigrationStep] {
        do {
            return try body()
        } catch var refusal as MigrationRefusal {
            if (try? mayBeNewer()) == true { refusal.allowForNewerStore() }
            throw refusal
        }
    }

    /// The steps that `migrate` would take, or its refusal, as far as the schemas tell. It reads no row, and writes nothing.
    package func pendingSteps() throws -> [MigrationStep] {
        try allowingForNewerStore {
            guard case .outdated(let stored, let steps) = try state(mayMigrate: true) else { return [] }
            try refuseIfAltered(from: stored)
            return steps
        }
    }

    /// Without a migration or a version to tell, a store that is ahead of the schema looks like one that is behind it.
    private func mayBeNewer() throws -> Bool {
        try metadata.migrations().count == history.names.count
            && metadata.schema().version == history.schema.version
    }

    private func takeLockAndMigrate(mayMigrate: Bool) throws -> [MigrationStep] {
        let first: State = try connection.reading { try state(mayMigrate: mayMigrate) }
        switch first {
        case .current: return []
        case .empty: try connection.switchToWAL()
        case .outdated: break
        }
        try connection.prepareToMigrate()
        defer { try? connection.executeScript("PRAGMA foreign_keys = ON") }
        var attempts: Int = 1
        while true {
            var hasLock: Bool = false
            do {
                return try connection.writing {
                    hasLock = true
                    return try migrateUnderLock(mayMigrate: mayMigrate, after: first)
                }
            } catch let rehearsal as Rehearsal {
                return rehearsal.steps
            } catch let error as StoreError where error.kind == .busy && !hasLock && attempts < Migrator.lockAttempts {
                attempts += 1
            }
        }
    }

    private struct Rehearsal: Error {
        let steps: [MigrationStep]
    }

    /// Decides again, because another process may have done the work while this one waited.
    private func migrateUnderLock(mayMigrate: Bool, after first: State) throws -> [MigrationStep] {
        var taken: [MigrationStep] = []
        switch try state(mayMigrate: mayMigrate, reusing: first) {
        case .current: return []
        case .empty:
            try metadata.create()
            for table in StoreLayout(history.schema).tables {
                for sql in table.definitions { try connection.execute(sql) }
            }
        case .outdated(let stored, let steps):
            try refuseIfAltered(from: stored)
            var plans: [MigrationPlan] = []
            for step in steps { plans.append(MigrationPlan(step, enumOrders: enumOrders, after: plans.last?.new)) }
            try PlanRunner(connection, progress: progress, observer: observer).run(plans)
            if let last = plans.last { try observer?(.finished(last)) }
            try metadata.advanceRevision()
            taken = steps
        }
        try metadata.stamp(history.schema, migrations: history.names)
        if isDryRun { throw Rehearsal(steps: taken) }
        return taken
    }

    /// The route of an earlier look is not worked out again, if the store is still as it was then.
    private func state(mayMigrate: Bool, reusing earlier: State = .empty) throws -> State {
        guard try metadata.exists() else {
            if try connection.value("SELECT count(*) FROM sqlite_schema") == .integer(0) { return .empty }
            throw StoreError(.notAStore, "\(connection.path) is a SQLite database, but not a schemagen store")
        }
        if try metadata.matches(fingerprint: fingerprint, migrations: history.names) { return .current }
        guard let format = try metadata.value(.format).integer else {
            throw StoreError(.corruptStore, "\(connection.path): its record of its format is damaged")
        }
        if format > Schema.latestFormat { throw StoreError(newer: connection.path, "it has store format \(format)") }
        let stored = try StoredSchema(metadata.schema(), migrations: metadata.migrations(), at: connection.path)
        guard try stored.isOutdated(for: history, mayMigrate: mayMigrate) else { return .current }
        if case .outdated(stored, _) = earlier { return earlier }
        return .outdated(stored, steps: try stored.route(through: history, allowsDestructive: allowsDestructive))
    }

    private func refuseIfAltered(from stored: StoredSchema) throws {
        let differences: [String] = try StoreLayout(stored.schema).differences(in: connection)
        if !differences.isEmpty { throw StoreError(altered: differences, at: connection.path) }
    }
}
