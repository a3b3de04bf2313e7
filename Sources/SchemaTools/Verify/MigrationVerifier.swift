import SchemaCompiler
import SchemaIR
import SchemaStore

/// Proves on generated rows that stores of earlier schemas reach the current one, and keep what they should.
package struct MigrationVerifier {
    /// A store as some release left it.
    package struct Start {
        package var label: String
        package var schema: Schema
        package var applied: [String]
        /// Whether it is enough that its stores get through their next migration, because another start takes over there.
        package var isRelay: Bool = false
        /// Whether a release had it. Otherwise a migration recorded it, which may be long out and keeps its effect.
        package var isRelease: Bool = true

        package init(_ label: String, schema: Schema, applied: [String]) {
            self.label = label
            self.schema = schema
            self.applied = applied
        }
    }

    package struct Outcome {
        package var start: Start
        /// How many objects of the first store made the way.
        package var objects: Int = 0
        /// How many more were generated, and broke something that is assumed.
        package var leftOut: Int = 0
        /// The conditional changes that further stores were made to break.
        package var planted: [SchemaChange] = []
        package var assumed: [SchemaChange] = []
        package var rowChanges: [RowCounts.Change] = []
        /// The conditional changes that nobody has decided.
        package var undecided: [Condition] = []
        package var failures: [VerificationFailure] = []
        /// Nil unless it was to be tried on a server too.
        package var onServer: ServerTally?

        package var hasFailed: Bool { !undecided.isEmpty || !failures.isEmpty || onServer?.findings.isEmpty == false }
    }

    private let history: SchemaHistory
    private let files: [String: MigrationFile]
    private let standIns: StandIns
    package var rows: Int = 20
    package var seed: UInt64 = 1
    /// The planner under test.
    package var planner: (MigrationStep) -> MigrationPlan = { MigrationPlan($0) }

    package init(_ history: SchemaHistory, files: [MigrationFile] = []) {
        self.history = history
        self.files = Dictionary(files.map { ($0.name, $0) }) { first, _ in first }
        standIns = StandIns(for: history)
    }

    /// The schemas before and after each migration, apart from one that is current. With `known`, only those of the
    /// migrations that it lacks, each as a relay.
    package func recordedStarts(since known: Set<String>? = nil) -> [Start] {
        var seen: Set<String> = ["\(history.migrations.count) \(history.schema.fingerprint)"]
        var starts: [Start] = []
        var applied: [String] = []
        for (offset, migration) in history.migrations.enumerated() {
            var ends: [(Start, Int)] = [
                (Start("before \(migration.name)", schema: migration.from, applied: applied), offset)
            ]
            applied += migration.names
            ends.append((Start("after \(migration.name)", schema: migration.to, applied: applied), offset + 1))
            guard known?.contains(migration.name) != true else { continue }
            for (recorded, count) in ends.suffix(migration.retired.isEmpty ? 2 : 1) {
                var start: Start = recorded
                (start.isRelay, start.isRelease) = (known != nil, false)
                if seen.insert("\(count) \(start.schema.fingerprint)").inserted { starts.append(start) }
            }
        }
        return starts
    }

    /// Migrates a store with nils and edge values, and one for each conditional change with rows that break it.
    package func verify(from start: Start) throws -> Outcome {
        let applied: Set<String> = Set(start.applied)
        let next: Int? = history.migrations.firstIndex { !applied.contains($0.name) }
        if start.isRelay, let next {
            let migration: Migration = standIns.history.migrations[next]
            let outcome: Outcome = try verify(start, to: SchemaHistory(migration.to, migrations: [migration]))
            // A later migration may mend what the next one leaves.
            if !outcome.hasFailed { return outcome }
        }
        return try verify(start, to: standIns.history)
    }

    private func verify(_ start: Start, to goal: SchemaHistory) throws -> Outcome {
        let steps: [MigrationStep] = goal.route(from: start.schema, applied: Set(start.applied))
        let conditions: [Condition] = steps.conditions
        var outcome = Outcome(start: start)
        outcome.failures = steps.flatMap(refusals)
        outcome.undecided = conditions.filter { $0.decision == nil && outcome.failures.isEmpty }
        outcome.assumed = conditions.filter { $0.decision == .assumed }.map(\.change)
        guard !outcome.hasFailed else { return outcome }
        let trial = Trial(
            plans: steps.map(planner), conditions: conditions, end: StoreLayout(goal.schema), standIns: standIns,
            decides: { name, ownership in
                files[name].map { $0.decides(ownership) || $0.migration.format == 1 && !start.isRelease } ?? true
            })
        let stores = GeneratedStores(of: start.schema, on: steps, conditions: conditions, rows: rows, seed: seed)
        do {
            let hasSQL: Bool = steps.contains(where: \.hasSQL)
            let varied: Connection = try stores.varied()
            let others: [GeneratedStores] = hasSQL ? try stores.others(toMakeUpFor: varied) : []
            var result: Trial.Result = try trial.run(on: varied)
            if !result.emptied.isEmpty, result.failures.isEmpty { result = try trial.run(on: stores.plain()) }
            (outcome.objects, outcome.leftOut, outcome.rowChanges) = (
                result.objects - result.leftOut, result.leftOut, result.rowChanges
            )
            outcome.failures = failures(of: result)
            if hasSQL, !outcome.hasFailed { outcome.failures = try failures(ofSQLOn: stores, on: trial) }
            for planter in stores.planters(toward: goal.schema) where !outcome.hasFailed {
                outcome.failures = try failures(planting: planter, in: stores, on: trial)
                outcome.planted += planter.isBeyondReach ? [] : [planter.change]
            }
            for other in others where !outcome.hasFailed {
                outcome.failures = try failures(onSecondTry: other, on: trial, toward: goal.schema)
            }
        } catch let error as SampleError {
            var failure = VerificationFailure("no rows can be generated: \(error)", in: nil)
            failure.fix =
                "try another --rows, or prove the migration on a real store with 'schemagen migrate --dry-run'"
            outcome.failures = [failure]
        }
        return outcome
    }

    /// On the stores that SQL is often wrong for, up to the first that fails.
    private func failures(ofSQLOn stores: GeneratedStores, on trial: Trial) throws -> [VerificationFailure] {
        var found: [VerificationFailure] = try trial.run(on: stores.twins()).failures
        if found.isEmpty, let sparse = try stores.sparse() { found = try trial.run(on: sparse).failures }
        for entities in stores.consulted where found.isEmpty {
            found = try trial.run(on: stores.lacking(entities)).failures.map { $0.inStore(lacking: entities) }
        }
        return found
    }

    private func failures(planting planter: Planter, in stores: GeneratedStores, on trial: Trial) throws
        -> [VerificationFailure]
    {
        guard !planter.isBeyondReach else {
            let name: String? = trial.plans.lazy.compactMap(\.step.migration?.name).first
            return hasTests(name)
                ? [] : [VerificationFailure(unproved: "what becomes of rows that break \(planter.change.id)", in: name)]
        }
        let (store, keys): (Connection, [Int64]) = try stores.planted(by: planter, isBare: false)
        return failures(of: try trial.run(on: store, planted: (planter.change.id, keys)))
    }

    private func failures(onSecondTry stores: GeneratedStores, on trial: Trial, toward goal: Schema) throws
        -> [VerificationFailure]
    {
        var found: [VerificationFailure] = try trial.run(on: stores.varied()).failures
        if found.isEmpty, let sparse = try stores.sparse() { found = try trial.run(on: sparse).failures }
        for planter in stores.planters(toward: goal) where found.isEmpty && !planter.isBeyondReach {
            let (store, keys): (Connection, [Int64]) = try stores.planted(by: planter, isBare: true)
            found = try trial.run(on: store, planted: (planter.change.id, keys)).failures
        }
        return found
    }

    private func failures(of result: Trial.Result) -> [VerificationFailure] {
        guard result.failures.isEmpty else { return result.failures }
        return result.emptied.filter { !hasTests($0.migration) }.map {
            VerificationFailure(
                unproved: "what the SQL does to \($0.entity), since none meets what is assumed", in: $0.migration)
        }
    }

    private func hasTests(_ migration: String?) -> Bool { migration.flatMap { files[$0] }?.tests.isEmpty == false }

    /// What refuses a store whatever its rows.
    private func refusals(on step: MigrationStep) -> [VerificationFailure] {
        var found: [(reason: String, fix: String, subject: SchemaChange.Subject?)] = step.uncovered.map {
            (
                "no migration allows \($0.id): \($0.summary)", "record the decision with: schemagen migration add NAME",
                $0.subject
            )
        }
        if let obstacle = step.applicability.obstacle {
            found.append((obstacle, MigrationRefusal(obstacle: obstacle).wayOut, nil))
        }
        if let ambiguity = step.ambiguity {
            found.append((ambiguity, "say which with 'ifUnsure: run' or 'ifUnsure: skip'", nil))
        }
        return found.map {
            var failure = VerificationFailure("a store would be refused: \($0.reason)", in: step.migration?.name)
            (failure.fix, failure.subject, failure.place) = ($0.fix, $0.subject, .key("allow"))
            return failure
        }
    }
}

extension MigrationStep {
    var hasSQL: Bool { migration.map { !$0.repairs.isEmpty || !$0.values.isEmpty } ?? false }
}
