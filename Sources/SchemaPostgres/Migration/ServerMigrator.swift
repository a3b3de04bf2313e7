/// Brings a store on a server to a schema, for the command line and the runtime alike.
///
/// All that changes rows or tables is one transaction, which has `_schemagen` to itself. Running releases wait for it, and
/// then either go on or throw `storeWasMigrated`. If it is refused or killed, the server takes all of it back.
///
/// Where the running release can go on, the plain indexes are left until after the commit, and are then built without stopping
/// anyone. Nothing depends on them but speed, and whoever next opens or migrates the store finishes them.
package struct ServerMigrator {
    /// What a migration does.
    package struct Outcome {
        package var steps: [MigrationStep] = []
        /// Whether the release that the store had can go on using it.
        package var isShared: Bool = true
        /// The tables that are locked, besides `_schemagen`.
        package var lockedTables: [String] = []
        /// In words, the work whose time grows with the rows, and during which the store is locked.
        package var scans: [String] = []
        /// The indexes that are built while the store is in use.
        package var laterIndexes: [String] = []
    }

    /// The store is migrated and can be used, but one of its plain indexes could not be built.
    package struct UnbuiltIndex: Error, CustomStringConvertible {
        package let description: String
    }

    /// How long it waits for a rival, or for a moment at which it can lock the store.
    private static let patience: Duration = .seconds(600)

    private let connection: ServerConnection
    private let namespace: Namespace
    private let history: SchemaHistory
    package var progress: ((MigratorProgress) -> Void)?
    /// Called inside the transaction, before each step and after the last, with the layout that the tables then have.
    package var observer: ((ServerLayout, _ next: MigrationStep?) throws -> Void)?
    /// As `Migrator` has them.
    package var enumOrders: [String: [String]] = [:]
    package var allowsDestructive: Bool = false

    package init(_ connection: ServerConnection, _ namespace: Namespace, to history: SchemaHistory) {
        (self.connection, self.namespace, self.history) = (connection, namespace, history)
        for type in history.schema.enums { enumOrders[type.name] = type.ranking }
    }

    private var place: String { namespace.description(at: connection.address) }
    private var layout: ServerLayout { ServerLayout(StoreLayout(history.schema), in: namespace) }

    /// What a container does: it makes a missing store, and migrates only if that stops no running release.
    package func open(mayMigrate: Bool) throws {
        do {
            guard try StoreRecord.read(from: namespace, on: connection) != nil || !create() else { return }
            _ = try migrate(mayMigrate: mayMigrate, onlyIfShared: true)
        } catch let refusal as MigrationRefusal {
            throw StoreError(refusal, of: place)
        }
    }

    /// Throws a refusal as a `MigrationRefusal`. Any throw but `UnbuiltIndex`, or a lost connection after the commit, leaves the store as it was.
    package func migrate() throws -> Outcome { try migrate(mayMigrate: true, onlyIfShared: false) }

    /// What `migrate` would do, or its refusal, as far as the schemas tell. It reads no row, and stops nobody.
    package func preview() throws -> Outcome {
        let record: StoreRecord = try read()
        let (outcome, _): (Outcome, [ServerPlan]) = try plan(record, mayMigrate: true)
        if !outcome.steps.isEmpty { try refuseIfAltered(from: record.schema) }
        return outcome
    }

    /// Says whether it was this call that made the store.
    private func create() throws -> Bool {
        try connection.inTransaction(["BEGIN ISOLATION LEVEL READ COMMITTED", namespace.creationLock]) {
            guard try StoreRecord.read(from: namespace, on: connection) == nil else { return false }
            let layout: ServerLayout = layout
            try namespace.create(layout, on: connection)
            try connection.run(layout.parts.map { Command($0.table.creation(of: $0.part), isReusable: false) })
            let identity = String(UUID().uuidString.lowercased().filter { $0 != "-" })
            try StoreRecord(identity: identity, schema: history.schema, migrations: history.names).write(
                layout, on: connection)
            return true
        }
    }

    private func read() throws -> StoreRecord {
        guard let record = try StoreRecord.read(from: namespace, on: connection) else {
            throw namespace.missingStore(at: connection.address)
        }
        return record
    }

    private func plan(_ record: StoreRecord, mayMigrate: Bool, onlyIfShared: Bool = false) throws -> (
        Outcome, [ServerPlan]
    ) {
        let stored = StoredSchema(record.schema, migrations: record.migrations, at: place)
        guard try !record.matches(history) && stored.isOutdated(for: history, mayMigrate: mayMigrate) else {
            return (Outcome(), [])
        }
        var outcome = Outcome()
        outcome.isShared =
            record.schema.canShare(storeOf: history.schema) && Set(record.migrations) == Set(history.names)
        if onlyIfShared, !outcome.isShared {
            throw StoreError(
                .migrationRequired,
                "\(place) has an earlier schema, and migrating it would stop the release that uses it now. Run 'schemagen-postgres "
                    + "migrate'. If the change can be shared, give the schema a minVersion that admits that release instead"
            )
        }
        try layout.checkLimits()
        outcome.steps = try stored.route(through: history, allowsDestructive: allowsDestructive)
        let plans: [ServerPlan] = try outcome.steps.map {
            try ServerPlan(PortablePlan($0, enumOrders: enumOrders), in: namespace, postponesIndexes: outcome.isShared)
        }
        outcome.lockedTables = Array(Set(plans.flatMap(\.lockedTables))).alphabetical()
        for operation in plans.flatMap(\.operations)
        where operation.scans && !outcome.scans.contains(operation.activity) {
            outcome.scans.append(operation.activity)
        }
        outcome.laterIndexes = plans.flatMap(\.postponedIndexes)
        return (outcome, plans)
    }

    private func migrate(mayMigrate: Bool, onlyIfShared: Bool) throws -> Outcome {
        let first: StoreRecord = try read()
        let isCurrent: Bool = try plan(first, mayMigrate: mayMigrate, onlyIfShared: onlyIfShared).1.isEmpty
        // A release that is only starting does not wait for indexes that another is building.
        let isOptional: Bool = isCurrent && onlyIfShared
        if isCurrent, first.isIndexed || !mayMigrate || (isOptional && !connection.isDirect) { return Outcome() }
        guard connection.isDirect else {
            throw StoreError(
                .migrationRequired,
                "\(place) has to be migrated, which cannot be done through a pooler. Give the server's own address as migrationURL"
            )
        }
        // A wait inside a statement would hold a snapshot, for which the rival's index would wait in turn.
        let turn: Parameter = namespace.lockNumber(for: "migration")
        var hasTurn: Bool = false
        try waiting {
            hasTurn = try connection.rows("SELECT pg_try_advisory_lock(\(turn))").integer(0, 0) == 1
            return try hasTurn || isOptional || (onlyIfShared && read().matches(history))
        }
        guard hasTurn else { return Outcome() }
        defer { _ = try? connection.rows("SELECT pg_advisory_unlock(\(turn))") }
        try connection.rows(
            "SELECT set_config('statement_timeout', '0', false), set_config('lock_timeout', '0', false)")

        // The rival may have done the work.
        let record: StoreRecord = try read()
        let (outcome, plans): (Outcome, [ServerPlan]) = try plan(
            record, mayMigrate: mayMigrate, onlyIfShared: onlyIfShared)
        if !plans.isEmpty {
            try refuseIfAltered(from: record.schema)
            for check in plans.flatMap(\.earlyChecks) { try check.run(connection) }
            try waiting {
                do { try run(plans, of: outcome, from: record.schema) } catch let error as ServerError
                    where error.isContention
                { return false }
                return true
            }
        }
        try buildIndexes()
        return outcome
    }

    /// Each wait for a lock stops the readers behind it, so it is short, and the whole is tried again.
    private func run(_ plans: [ServerPlan], of outcome: Outcome, from stored: Schema) throws {
        let old = ServerLayout(StoreLayout(stored), in: namespace)
        let tables: [ServerSQL] =
            old.tables.filter { outcome.lockedTables.contains($0.source.name) }.map(\.name) + [namespace.record]
        let opening: [ServerSQL] = [
            "BEGIN ISOLATION LEVEL READ COMMITTED", "SET LOCAL idle_in_transaction_session_timeout = '10min'",
            // This first lock stops only the server's own vacuum, which takes a second to give way.
            "SET LOCAL lock_timeout = '5s'", "LOCK \(tables.joined()) IN SHARE UPDATE EXCLUSIVE MODE",
            "SET LOCAL lock_timeout = '100ms'", "LOCK \(tables.reversed().joined()) IN ACCESS EXCLUSIVE MODE",
        ]
        try connection.inTransaction(opening + namespace.portableSettings) {
            var record: StoreRecord = try read()
            var status = MigratorProgress(
                activity: "", completedSteps: 0, totalSteps: plans.reduce(0) { $0 + $1.operations.count })
            for plan in plans {
                try observer?(plan.old, plan.step)
                try plan.run(on: connection) { activity in
                    status.activity = activity
                    progress?(status)
                    status.completedSteps += 1
                }
                record.formerNames = plan.step.diff.matching.entities.formerNames(after: record.formerNames)
            }
            let layout: ServerLayout = layout
            try observer?(layout, nil)
            if let difference = try layout.differences(in: connection).first {
                throw StoreError(.postgres, "\(place) was not migrated, because afterwards \(difference)")
            }
            (record.epoch, record.schema, record.migrations) = (record.epoch + 1, history.schema, history.names)
            record.isIndexed = try missingIndexes(of: layout).isEmpty
            try record.write(layout, on: connection)
            status.activity = "Committing"
            progress?(status)
        }
    }

    private func buildIndexes() throws {
        let record: StoreRecord = try read()
        guard !record.isIndexed else { return }
        let missing: [(table: ServerTable, index: ServerTable.Part)] = try missingIndexes(
            of: ServerLayout(StoreLayout(record.schema), in: namespace))
        for (offset, (table, index)) in missing.enumerated() {
            progress?(
                MigratorProgress(
                    activity: "Indexing \(table.source.name)", completedSteps: offset, totalSteps: missing.count))
            // A build that was cut short leaves an index that is not valid.
            try connection.rows("DROP INDEX CONCURRENTLY IF EXISTS \(namespace[index.name])")
            do { try connection.rows(table.creation(of: index, concurrently: true)) } catch let error as ServerError {
                try connection.rows("DROP INDEX CONCURRENTLY IF EXISTS \(namespace[index.name])")
                throw UnbuiltIndex(
                    description: "\(place) is migrated, but lacks the index \(index.name): \(error.cause)")
            }
        }
        try connection.rows("UPDATE \(namespace.record) SET is_indexed = true")
    }

    private func missingIndexes(of layout: ServerLayout) throws -> [(table: ServerTable, index: ServerTable.Part)] {
        let rows: ResultRows = try connection.rows(
            "SELECT relname FROM pg_class JOIN pg_index ON indexrelid = oid WHERE relnamespace = \(namespace.oid) AND indisvalid"
        )
        let valid: Set<String?> = Set(rows.indices.map { rows.text($0, 0) })
        return layout.tables.flatMap { table in
            table.parts.filter { $0.kind == .index && !valid.contains($0.name) }.map { (table, $0) }
        }
    }

    private func waiting(until isDone: () throws -> Bool) throws {
        let deadline: ContinuousClock.Instant = .now + ServerMigrator.patience
        while try !isDone() {
            guard .now < deadline else {
                throw StoreError(.busy, "\(place) was not migrated, because others kept it locked for ten minutes")
            }
            pause(about: .milliseconds(400))
        }
    }

    private func refuseIfAltered(from stored: Schema) throws {
        let differences: [String] = try ServerLayout(StoreLayout(stored), in: namespace).differences(in: connection)
        if !differences.isEmpty { throw StoreError(altered: differences, at: place) }
    }
}

extension Namespace {
    package func missingStore(at address: ServerAddress) -> StoreError {
        StoreError(.notAStore, "\(address) has no schemagen store in the namespace '\(name)'")
    }
}
