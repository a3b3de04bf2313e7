/// What all the parts of one `ServerPlan` go by: the two layouts, the author's SQL, and the way to refuse.
struct StepContext {
    let plan: PortablePlan
    let old: ServerLayout
    let new: ServerLayout

    init(_ plan: PortablePlan, in namespace: Namespace) {
        (self.plan, old, new) = (plan, ServerLayout(plan.old, in: namespace), ServerLayout(plan.new, in: namespace))
    }

    var step: MigrationStep { plan.step }
    var namespace: Namespace { new.namespace }

    /// What follows FROM for the rows of one old entity, or of a table of pairs. The table keeps its name, for the author's SQL.
    func rows(of entity: String?, in table: String) -> ServerSQL {
        let name: ServerSQL = .name(serverName(table))
        guard let entity, plan.old.index.hasChildren(table) else { return name }
        return "\(name) WHERE \(name)._entity = \(text: entity)"
    }

    /// The author's text for PostgreSQL.
    func sql(for statement: Migration.Statement) throws -> ServerSQL {
        let what: String =
            switch statement {
            case .repair(let text): "the repair '\(text)'"
            case .set(let key): "the 'set' of \(key)"
            }
        if let text = step.migration?.postgresSQL(for: statement), !text.utf8.contains(0) {
            if let ambiguity = old.ambiguity(in: text) { throw MigrationRefusal(failureOf: what, in: step, ambiguity) }
            return ServerSQL(raw: text)
        }
        throw MigrationRefusal(
            cause: .decision, reason: "\(what) has SQL for SQLite alone, which may mean something else to PostgreSQL",
            wayOut: "In the migration '\(step.migration?.name ?? "")', write it as { sqlite: …, postgres: … }")
    }

    /// The value of a `set` that is one literal, and has no text for PostgreSQL.
    func literal(for key: String) throws -> SQLValue? {
        guard let migration = step.migration, migration.postgresSQL(for: .set(key: key)) == nil,
            !migration.needsPostgresSQL(for: .set(key: key)), let text = migration.values[key]
        else { return nil }
        return try Connection(memoryNamed: UUID().uuidString).value(SQL(raw: "SELECT " + text))
    }

    /// Lays an SQL error at the author's door. A full disk and the like stay what they are.
    func attributing(_ what: String, _ body: () throws -> Void) throws {
        do { try body() } catch let error as ServerError where StoreError(server: error)?.kind == .postgres {
            throw MigrationRefusal(failureOf: what, in: step, "\(error.cause) (SQLSTATE \(error.code))")
        }
    }

    /// Throws if there are any keys.
    func refuse(_ keys: [Int64], for check: RowCheck) throws {
        if !keys.isEmpty {
            throw MigrationRefusal(check, found: keys.map { [.integer($0)] }, migration: step.migration?.name)
        }
    }

    /// Throws if a query gives any keys. The path is that of a property of the new schema.
    func refuse(_ query: ServerSQL, on connection: ServerConnection, at path: PropertyPath, _ problem: String) throws {
        let keys: [Int64] = try connection.rows("\(query) ORDER BY 1 LIMIT \(MigrationRefusal.rowLimit + 1)").integers()
        try refuse(keys, for: plan.check(of: path, problem))
    }

    /// A check of values is made in Swift, where saves make it too.
    func checking(_ check: RowCheck, in layout: ServerLayout) -> ServerPlan.Operation {
        ServerPlan.Operation("Checking \(check.entity)", scans: true) { connection in
            guard let judge = check.judge, let property = check.property else {
                return try refuse(connection.keys(foundBy: check, limit: MigrationRefusal.rowLimit + 1), for: check)
            }
            let table: ServerTable = layout[layout.source.table(of: check.entity)]
            let selection = ColumnSelection([
                table[Column.key], table[layout.source.column(of: PropertyPath(check.entity, property))],
            ])
            let keys = ServerSQL(
                portable: layout.source.keys(
                    of: layout.source.index.concreteFamily(of: check.entity), in: table.source.name))
            var found: [[SQLValue]] = []
            let filter: ServerSQL = layout.source.index.hasChildren(table.source.name) ? " WHERE _id IN (\(keys))" : ""
            try connection.forEachBatch(of: "SELECT \(selection.sql) FROM \(table.name) AS t0\(filter) ORDER BY _id") {
                rows in
                for row in rows.indices where found.count <= MigrationRefusal.rowLimit {
                    if let problem = judge(rows.value(row, 1) ?? .blob([])) {
                        found.append([.integer(rows.integer(row, 0)), .text(problem)])
                    }
                }
            }
            if !found.isEmpty { throw MigrationRefusal(check, found: found, migration: step.migration?.name) }
        }
    }
}
