import SchemaIR

/// The tables and names that the user added to a store. A migration takes no such name, and breaks no foreign key.
struct UserTables {
    private let connection: Connection
    /// How many rows of each table pointed at nothing beforehand, if the plan can take rows out of a table.
    private var danglingRows: [(table: String, count: Int64)] = []

    init(in connection: Connection, plan: MigrationPlan) throws {
        self.connection = connection
        func names(in layout: StoreLayout) -> Set<String> {
            Set(layout.tables.flatMap { [$0.name] + $0.indexes.map(\.name) }.map { $0.lowercased() })
        }
        let (own, wanted): (Set<String>, Set<String>) = (names(in: plan.old), names(in: plan.new))
        let discarded: Set<String> = Set(plan.discardedTables.map { $0.lowercased() })
        let objects: [[String]] = try connection.rows(
            "SELECT type, name, tbl_name FROM main.sqlite_schema WHERE type <> 'trigger'"
        ).map { $0.map { $0.text ?? "" } }
        for object in objects where !own.contains(object[1].lowercased()) && !discarded.contains(object[2].lowercased())
        {
            if wanted.contains(object[1].lowercased()) {
                throw MigrationRefusal(
                    cause: .userObject,
                    reason: "the schema needs the name of the \(object[0]) \(object[1]), which was added to the store",
                    wayOut: "Rename or drop that \(object[0]) first, or choose another name in the schema")
            }
            if object[0] == "table" { try watch(object[1], through: plan, own: own) }
        }
    }

    /// Refuses if the migration has taken away rows that the user's tables point at.
    func checkKeys() throws {
        for (table, count) in danglingRows where try countDanglingRows(of: table) > count {
            throw refusal(table, "rows that are removed, or move to another table")
        }
    }

    private mutating func watch(_ table: String, through plan: MigrationPlan, own: Set<String>) throws {
        let parents: [String] = try connection.rows("SELECT \"table\" FROM pragma_foreign_key_list(\(.text(table)))")
            .compactMap { $0[0].text?.lowercased() }.filter(own.contains)
        if let dropped = plan.droppedTables.first(where: { parents.contains($0.lowercased()) }) {
            throw refusal(table, "the table \(dropped), which is dropped")
        }
        if !parents.isEmpty,
            plan.leg.diff.changes.contains(where: { [.parentChanged, .entityRemoved].contains($0.kind) })
        {
            danglingRows.append((table, try countDanglingRows(of: table)))
        }
    }

    private func countDanglingRows(of table: String) throws -> Int64 {
        do {
            return try connection.value("SELECT count(*) FROM pragma_foreign_key_check(\(.text(table)))").integer ?? 0
        } catch let error as StoreError where error.kind == .sqlite {
            // The key names columns that are not unique, so none of its rows has a parent.
            return .max
        }
    }

    private func refusal(_ table: String, _ target: String) -> MigrationRefusal {
        MigrationRefusal(
            cause: .userObject,
            reason: "the table \(table), which was added to the store, has a foreign key to \(target)",
            wayOut: "Rebuild \(table) without that key first, and add the key again afterwards")
    }
}
