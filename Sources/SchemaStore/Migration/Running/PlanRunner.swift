import SchemaIR

/// Carries out plans, inside a transaction that its caller holds.
package final class PlanRunner {
    private let connection: Connection
    private let metadata: StoreMetadata
    private let progress: ((MigratorProgress) -> Void)?
    private let observer: ((Migrator.Stage) throws -> Void)?
    private var status: MigratorProgress = MigratorProgress(activity: "", completedSteps: 0, totalSteps: 0)
    private var repairedTables: Set<String> = []
    private var userObjects: UserObjects?
    private var hasEditedDefinitions: Bool = false

    package init(
        _ connection: Connection, progress: ((MigratorProgress) -> Void)?, observer: ((Migrator.Stage) throws -> Void)?
    ) {
        self.connection = connection
        metadata = StoreMetadata(connection)
        self.progress = progress
        self.observer = observer
    }

    package func run(_ plans: [MigrationPlan]) throws {
        status.totalSteps = plans.reduce(0) { $0 + $1.stepCount }
        guard let first = plans.first, let last = plans.last else { return }
        try connection.addMigrationFunctions()
        let userTables: UserTables = try UserTables(in: connection, of: first.old)
        let userStatements: UserStatements = try UserStatements(in: connection)
        for plan in plans {
            try observer?(.starting(plan))
            repairedTables = []
            let scratch: [[SQLValue]] = try temporaryObjects()
            try connection.addConversions(plan.conversions)
            try connection.addCompletions(plan.completions)
            for operation in plan.repairs { try run(operation, of: plan) }
            if !plan.repairs.isEmpty, let difference = try plan.old.differences(in: connection).first {
                throw MigrationRefusal(
                    failureOf: "a repair", in: plan.step, "it altered the store's own tables: \(difference)")
            }
            try observer?(.repaired(plan))
            try retireKeys()
            userObjects = try UserObjects(in: connection, plan: plan)
            try userTables.check(plan)
            for operation in plan.operations { try run(operation, of: plan) }
            try checkEditedDefinitions(against: plan.new)
            // A store that takes several migrations at once must not meet one's temporary tables in the next.
            for object in try temporaryObjects() where !scratch.contains(object) {
                try connection.execute("DROP \(raw: object[0].text ?? "") IF EXISTS temp.\(name: object[1].text ?? "")")
            }
            try recordFormerNames(plan.step.diff.matching.entities)
            try observer?(.migrated(plan))
        }
        try connection.fillFoldedKeys(in: last.new.tables)
        try userTables.checkKeys(into: last.new)
        try userStatements.check()
        report("Committing")
    }

    private func temporaryObjects() throws -> [[SQLValue]] {
        try connection.rows(
            "SELECT type, name FROM temp.sqlite_schema WHERE type <> 'index' AND name NOT GLOB 'sqlite_*'")
    }

    private func report(_ activity: String) {
        status.activity = activity
        progress?(status)
    }

    private func run(_ operation: MigrationPlan.Operation, of plan: MigrationPlan) throws {
        var steps: Int = 1
        defer { status.completedSteps += steps }
        switch operation {
        case .alter(let alterations):
            steps = 0
            try alter(alterations, of: plan)
        case .repair(let text):
            report("Repairing rows")
            try repair(text, of: plan)
        case .check(let check):
            guard check.onlyIfRepaired.isEmpty || check.onlyIfRepaired.contains(where: repairedTables.contains) else {
                return
            }
            report("Checking \(check.entity)")
            try refuse(ifFoundBy: check, in: plan)
        case .validate(let key, let expression, let table):
            try attributing("the expression for \(key)", in: plan) {
                try connection.validate(expression: expression, over: table)
            }
        case .run(let sql, let activity, let explanations):
            report(activity)
            do {
                try UserObjects.refusingIfBroken { try connection.execute(sql) }
            } catch let error as StoreError where error.isConstraintViolation {
                for check in explanations { try refuse(ifFoundBy: check, in: plan) }
                throw error
            } catch let error as StoreError
                where error.kind == .sqlite && explanations.contains(where: \.followsDecision)
            {
                let check: RowCheck? = explanations.first(where: \.followsDecision)
                var refusal = MigrationRefusal(failureOf: "an expression", in: plan.step, error.message)
                (refusal.entity, refusal.property) = (check?.entity, check?.property)
                throw refusal
            }
        case .follow(let rename):
            guard userObjects?.isEmpty == false else { return }
            try UserObjects.refusingIfBroken { try connection.execute(rename.sql) }
        case .suspendUserObjects(let tables): try userObjects?.suspend(on: tables)
        case .restoreUserObjects: try userObjects?.restore()
        }
    }

    private func alter(_ alterations: [Alteration], of plan: MigrationPlan) throws {
        var rest: [Alteration] = alterations
        if Alteration.isSlow(alterations.count, among: plan.new.tables.count) {
            report("Altering tables")
            var editor = try DefinitionEditor(in: connection, ownNames: plan.ownNames)
            rest = try editor.apply(alterations)
            hasEditedDefinitions = true
            status.completedSteps += alterations.count - rest.count
        }
        for alteration in rest {
            report(alteration.activity)
            try UserObjects.refusingIfBroken { try connection.execute(alteration.sql) }
            status.completedSteps += 1
        }
    }

    /// SQLite has not checked these edits, as it does its own. A throw takes them back.
    private func checkEditedDefinitions(against layout: StoreLayout) throws {
        defer { hasEditedDefinitions = false }
        guard hasEditedDefinitions, let difference = try layout.differences(in: connection).first else { return }
        throw StoreError(.sqlite, "\(connection.path) was not migrated, because afterwards \(difference)")
    }

    private func repair(_ text: String, of plan: MigrationPlan) throws {
        var written: Set<String> = []
        try attributing("the repair '\(text)'", in: plan) { written = try connection.runRepair(text, in: plan.old) }
        repairedTables.formUnion(written)
        let tables: [Table] = plan.old.tables.filter { written.contains($0.name) }
        let hasChangedRows: Bool = !tables.isEmpty && connection.changedRows > 0
        try attributing("the repair '\(text)'", in: plan) { try connection.normalizeDecimals(in: tables) }
        guard hasChangedRows, case .refuseIfChanging(let reason) = plan.step.applicability.action(for: .repair(text))
        else {
            return
        }
        throw MigrationRefusal(unsureRepair: text, in: plan.step, reason)
    }

    private func refuse(ifFoundBy check: RowCheck, in plan: MigrationPlan) throws {
        let found: [[SQLValue]] = try connection.rows(foundBy: check, limit: MigrationRefusal.rowLimit + 1)
        if !found.isEmpty { throw MigrationRefusal(check, found: found, migration: plan.step.migration?.name) }
    }

    /// Lays an SQL error at the author's door. A full disk and the like stay what they are.
    private func attributing(_ what: String, in plan: MigrationPlan, _ body: () throws -> Void) throws {
        do {
            try body()
        } catch let error as StoreError where error.kind == .sqlite {
            throw MigrationRefusal(failureOf: what, in: plan.step, error.message)
        }
    }

    /// A dropped table takes its AUTOINCREMENT mark with it, and its keys must still never come back.
    private func retireKeys() throws {
        guard try connection.value("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence'") != .null else {
            return
        }
        try metadata.set(.retiredKey, to: .integer(metadata.highestKey()))
    }

    private func recordFormerNames(_ entities: NameMap) throws {
        let before: [String: [String]] = try metadata.formerNames()
        let names: [String: [String]] = entities.formerNames(after: before)
        if names != before { try metadata.setFormerNames(names) }
    }
}
