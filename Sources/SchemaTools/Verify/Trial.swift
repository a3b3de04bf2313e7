import SchemaCompiler
import SchemaIR
import SchemaStore

/// Takes generated stores along one route, step by step. Where an assumption refuses rows, it leaves those out and goes on.
struct Trial {
    struct Result {
        var objects: Int = 0
        var leftOut: Int = 0
        /// The entities that lost all their rows that way, with the migration whose SQL they then did not meet.
        var emptied: [(entity: String, migration: String)] = []
        var rowChanges: [RowCounts.Change] = []
        var failures: [VerificationFailure] = []
    }

    let plans: [MigrationPlan]
    let conditions: [Condition]
    let end: StoreLayout
    let standIns: StandIns
    /// Whether a migration says what becomes of what a removed entity owns.
    let decides: (String, Ownership) -> Bool

    /// `planted` are rows that were made to break a change which is not assumed.
    func run(on connection: Connection, planted: (id: String, keys: [Int64])? = nil) throws -> Result {
        var result = Result()
        var audit = MigrationAudit(of: connection)
        var counts = RowCounts()
        try standIns.define(in: connection)
        result.objects = try RowCounts.counts(in: connection, layout: plans.first?.old ?? end).values.reduce(0, +)
        for (offset, plan) in plans.enumerated() {
            while true {
                do {
                    try connection.writing {
                        try PlanRunner(connection, progress: nil) { stage in
                            try audit.observe(stage)
                            try counts.observe(stage, in: connection)
                            if case .repaired = stage { result.failures += try orphans(in: connection, of: plan) }
                        }.run([plan])
                    }
                    break
                } catch let refusal as MigrationRefusal {
                    let isPlanted: Bool =
                        planted.map {
                            refusal.changes.contains($0.id) && refusal.rows.contains(where: $0.keys.contains)
                        } ?? false
                    guard !isPlanted, isExcused(refusal, onStep: offset) else {
                        result.failures.append(
                            VerificationFailure(
                                refusal, on: plan.step, conditions: conditions.filter { $0.step == offset }))
                        return result
                    }
                    guard try leaveOut(refusal.rows, of: plan, in: connection, &result, &counts) else { return result }
                } catch let error as StoreError {
                    result.failures.append(VerificationFailure(error.description, in: plan.step.migration?.name))
                    return result
                }
            }
        }
        result.failures += try audit.faults(endingIn: end).map { VerificationFailure($0, in: nil) }
        result.rowChanges = try counts.changes(in: connection, layout: end)
        return result
    }

    private func isExcused(_ refusal: MigrationRefusal, onStep offset: Int) -> Bool {
        let step: MigrationStep = plans[offset].step
        if conditions.contains(where: {
            $0.step == offset && $0.decision == .assumed && refusal.changes.contains($0.change.id)
        }) {
            return true
        }
        guard refusal.cause == .decision else { return false }
        let excused: [String] = step.migration?.assumed.flatMap(step.sql(excusedBy:)) ?? []
        return excused.contains(refusal.setKey(on: step) ?? Assumption.repair)
    }

    /// Removes the rows that an assumption refuses. Where it names none, all go. False if none were left to remove.
    private func leaveOut(
        _ keys: [Int64], of plan: MigrationPlan, in connection: Connection, _ result: inout Result,
        _ counts: inout RowCounts
    ) throws -> Bool {
        let before: [String: Int] = try RowCounts.counts(in: connection, layout: plan.old)
        try connection.prune(keys, in: plan.old)
        if try RowCounts.counts(in: connection, layout: plan.old) == before {
            try connection.prune(before.keys.flatMap { try connection.keys(of: [$0], in: plan.old) }, in: plan.old)
        }
        let after: [String: Int] = try RowCounts.counts(in: connection, layout: plan.old)
        let removed: [String: Int] = before.merging(after, uniquingKeysWith: -).filter { $1 > 0 }
        counts.discount(removed)
        result.leftOut = min(result.objects, result.leftOut + removed.values.reduce(0, +))
        if let migration = plan.step.migration {
            let excused: [String] = migration.assumed.flatMap(plan.step.sql(excusedBy:))
            let readings: [SQLReading] = SQLReading.all(in: migration).filter {
                !excused.contains($0.key ?? Assumption.repair)
            }
            for entity in removed.keys.sorted() where after[entity] == 0 {
                let names: [String] = plan.step.diff.matching.new.lineage(
                    of: plan.step.diff.matching.entities.translate(entity)
                ).map(\.name)
                let isConcerned: Bool = readings.contains { reading in
                    reading.reads(SchemaChange.Subject(.entities, plan.old.table(of: entity)))
                        || names.contains { reading.key?.hasPrefix($0 + ".") == true }
                }
                if isConcerned { result.emptied.append((entity, migration.name)) }
            }
        }
        if removed.isEmpty {
            result.failures.append(VerificationFailure("even an empty store is refused", in: plan.step.migration?.name))
        }
        return !removed.isEmpty
    }

    /// Where the author's SQL is all that decides about owned objects, it must leave none with a removed owner.
    private func orphans(in connection: Connection, of plan: MigrationPlan) throws -> [VerificationFailure] {
        guard let migration = plan.step.migration else { return [] }
        return try plan.step.ownerships.compactMap { ownership in
            guard !decides(migration.name, ownership), plan.step.hasSQL(for: ownership),
                !plan.step.givesNewOwner(ownership)
            else { return nil }
            let (owners, members): ([Int64], [Int64]) = try (
                connection.keys(of: [ownership.entity], in: plan.old),
                connection.keys(of: ownership.owned, in: plan.old)
            )
            let left: SQLValue = try connection.value(
                "SELECT count(*) FROM (\(plan.old.pairQuery(of: ownership.side))) WHERE owner IN \(keys: owners) AND member IN \(keys: members)"
            )
            return left == .integer(0) ? nil : VerificationFailure(leaving: ownership, in: migration.name)
        }
    }
}
