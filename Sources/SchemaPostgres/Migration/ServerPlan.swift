/// What takes a store on a server along one step. It is worked out from the two schemas alone.
///
/// Tables are altered in place, so that they keep their grants, triggers and views. All that reads the old tables comes first,
/// and puts what it finds in temporary ones. Then the tables change, and are filled from those.
struct ServerPlan {
    struct Operation {
        let activity: String
        /// Whether its time grows with the rows.
        var scans: Bool = false
        let run: (ServerConnection) throws -> Void

        init(_ activity: String, scans: Bool = false, run: @escaping (ServerConnection) throws -> Void) {
            (self.activity, self.scans, self.run) = (activity, scans, run)
        }

        init(_ activity: String, scans: Bool = false, _ statements: [ServerSQL]) {
            self.init(activity, scans: scans) { try $0.run(statements.map { Command($0, isReusable: false) }) }
        }
    }

    let step: MigrationStep
    let old: ServerLayout
    private(set) var operations: [Operation] = []
    /// By their old names.
    private(set) var lockedTables: [String] = []
    private(set) var postponedIndexes: [String] = []
    /// They run before the store is locked.
    private(set) var earlyChecks: [Operation] = []

    /// Throws a refusal if some of the author's SQL has no form for PostgreSQL.
    init(_ plan: PortablePlan, in namespace: Namespace, postponesIndexes: Bool) throws {
        let context = StepContext(plan, in: namespace)
        (step, old) = (plan.step, context.old)
        let repairs = try ServerRepairs(context)
        let changes: [TableChange] = try plan.moves.map { try TableChange($0, in: context) }
        let structure = Restructuring(changes, in: context, postponesIndexes: postponesIndexes)

        operations = try repairs.operations + LinkInputs(context).operations()
        for operation in plan.preparations {
            if case .check(let check) = operation { operations.append(context.checking(check, in: context.old)) }
            if case .run(let sql, let activity, _) = operation {
                operations.append(Operation(activity, scans: true, [ServerSQL(portable: sql)]))
            }
        }
        operations += try changes.flatMap(\.staging) + structure.operations()
        operations += plan.checks.map { repairs.ifRepaired(context.checking($0, in: context.new), by: $0) }
        lockedTables = repairs.operations.isEmpty ? structure.alteredTables : old.tables.map(\.source.name)
        (postponedIndexes, earlyChecks) = (structure.postponed.map(\.part.name), structure.earlyChecks)
    }

    func run(on connection: ServerConnection, reporting report: (String) -> Void) throws {
        for operation in operations {
            report(operation.activity)
            do { try operation.run(connection) } catch let error as ServerError
                where ["2BP01", "0A000"].contains(error.code)
            {
                throw MigrationRefusal(userObject: error.cause)
            } catch let error as ServerError where error.isForeignKeyViolation {
                throw MigrationRefusal(userObject: error.cause)
            }
        }
        // A store that takes several migrations at once must not meet one's temporary tables in the next.
        try connection.rows("DISCARD TEMP")
    }
}
