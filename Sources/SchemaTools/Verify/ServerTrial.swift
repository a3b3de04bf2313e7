import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore

/// Takes the generated stores of one start to the current schema on SQLite and on a server, and compares what they hold.
struct ServerTrial {
    private typealias Ending = Result<StoreContents, MigrationRefusal>

    /// A value with few choices may well come out the same twice. So SQLite runs this often before a difference counts.
    private static let runLimit: Int = 12

    private let gate: Gate
    private let start: MigrationVerifier.Start
    private let server: any ServerRehearsal
    private let steps: [MigrationStep]

    init(of gate: Gate, from start: MigrationVerifier.Start, on server: any ServerRehearsal) {
        (self.gate, self.start, self.server) = (gate, start, server)
        steps = gate.history.route(from: start.schema, applied: Set(start.applied))
    }

    private var files: [MigrationFile] { steps.compactMap { gate.folder.file(named: $0.migration?.name) } }

    func run(rows: Int, seed: UInt64) throws -> ServerTally {
        var tally = ServerTally()
        checkSQL(&tally)
        guard tally.findings.isEmpty, tally.skippedFor == nil else { return tally }
        let stores = GeneratedStores(of: start.schema, on: steps, conditions: steps.conditions, rows: rows, seed: seed)
        var makers: [() throws -> Connection] = [stores.varied]
        if steps.contains(where: \.hasSQL) { makers.append(stores.twins) }
        for planter in stores.planters(toward: gate.history.schema) where !planter.isBeyondReach {
            makers.append { try stores.planted(by: planter, isBare: false).store }
        }
        if let file = files.first, file.migration.from.fingerprint == start.schema.fingerprint {
            makers += file.tests.map { MigrationTestRun($0, of: file).givenStore }
        }
        for make in makers where tally.findings.isEmpty {
            guard let failure = try compare(make(), &tally) else { continue }
            tally.findings = [failure.diagnostic(in: gate.folder, map: gate.map)]
        }
        return tally
    }

    /// A store on a server is never older than the first schema that listed PostgreSQL, so earlier migrations need no SQL for it.
    private func checkSQL(_ tally: inout ServerTally) {
        let isBeforeListing: Bool =
            gate.history.schema.stores.contains(.postgres) && !start.schema.stores.contains(.postgres)
        for file in files {
            let log = DiagnosticLog()
            file.checkPostgresSQL(isRequired: true, log: log)
            guard log.errorCount > 0 else { continue }
            if isBeforeListing { tally.skippedFor = file.name } else { tally.findings += log.diagnostics }
        }
    }

    private func compare(_ store: Connection, _ tally: inout ServerTally) throws -> VerificationFailure? {
        try StoreMetadata(store).stamp(start.schema, migrations: start.applied)
        try server.makeStorable(store)
        var comparison = ContentsComparison(of: gate.history.schema)
        switch (try onSQLite(store), try onServer(store)) {
        case (.success(let ours), .success(let theirs)):
            var difference: ContentsComparison.Difference?
            for _ in 1..<ServerTrial.runLimit {
                if let again = try? onSQLite(store).get() { comparison.mask(whatDiffers: ours, again) }
                difference = comparison.firstDifference(ours, theirs)
                if difference == nil { break }
            }
            tally.varying.formUnion(comparison.masked)
            tally.equal += difference == nil ? 1 : 0
            return difference.map(failure)
        case (.failure(let refusal), .failure):
            tally.refused += 1
            // What is assumed may refuse every generated store. The other rows still have something to show.
            return try leaveOutRows(from: store, after: refusal) ? compare(store, &tally) : nil
        case (.success, .failure(let refusal)):
            return failure("PostgreSQL refuses a store that SQLite migrates: \(refusal.reason)", refusal)
        case (.failure(let refusal), .success):
            return failure("PostgreSQL migrates a store that SQLite refuses: \(refusal.reason)", refusal)
        }
    }

    /// Removes the rows that SQLite refuses, and says whether it then takes the store.
    private func leaveOutRows(from store: Connection, after first: MigrationRefusal) throws -> Bool {
        var (refusal, removed): (MigrationRefusal, Set<Int64>) = (first, [])
        while !removed.isSuperset(of: refusal.rows) {
            removed.formUnion(refusal.rows)
            try store.prune(refusal.rows, in: StoreLayout(start.schema))
            guard case .failure(let next) = try onSQLite(store) else { return true }
            refusal = next
        }
        return false
    }

    private func onSQLite(_ store: Connection) throws -> Ending {
        let copy: Connection = try Connection.temporary()
        try store.backUp(to: copy)
        do { try Migrator(copy, to: gate.history).migrate() } catch let refusal as MigrationRefusal {
            return .failure(refusal)
        }
        return .success(try contents(of: copy))
    }

    private func onServer(_ store: Connection) throws -> Ending {
        let result: Connection = try Connection.temporary()
        return try server.migrate(store, to: gate.history, into: result).map(Ending.failure)
            ?? .success(contents(of: result))
    }

    private func contents(of store: Connection) throws -> StoreContents {
        try StoreContents(of: store, layout: StoreLayout(StoreMetadata(store).schema()))
    }

    private func failure(_ difference: ContentsComparison.Difference) -> VerificationFailure {
        failure(
            "the stores end up different: \(difference.text)", entity: difference.entity, property: difference.property)
    }

    private func failure(_ message: String, _ refusal: MigrationRefusal) -> VerificationFailure {
        failure(message, entity: refusal.entity, property: refusal.property)
    }

    /// Blames the last `set` of the property, or else the first migration that has SQL.
    private func failure(_ message: String, entity: String?, property: String?) -> VerificationFailure {
        var failure = VerificationFailure(message, in: steps.first(where: \.hasSQL)?.migration?.name)
        failure.fix =
            "make the migration's SQL for 'postgres' do what that for 'sqlite' does; if it has none that could do this, it is a fault of schemagen's"
        guard let entity, let property else { return failure }
        failure.subject = SchemaChange.Subject(.entities, entity, property)
        for step in steps {
            guard let key = step.setKey(of: property, in: entity) else { continue }
            (failure.migration, failure.place) = (step.migration?.name, .set(key))
        }
        return failure
    }
}
