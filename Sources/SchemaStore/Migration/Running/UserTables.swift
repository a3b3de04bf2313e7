import SchemaIR

/// The tables and names that the user added to a store. A migration takes no such name, and breaks no foreign key.
struct UserTables {
    private let connection: Connection
    /// For each table with a foreign key to one of the schema's, how many of its rows pointed at nothing beforehand.
    private var danglingRows: [String: Int64] = [:]

    init(in connection: Connection, of layout: StoreLayout) throws {
        self.connection = connection
        for (table, _) in try keys(into: layout) where danglingRows[table] == nil {
            danglingRows[table] = try countDanglingRows(of: table)
        }
    }

    /// Refuses a plan that needs a name of the user's, or drops a table that a foreign key names.
    func check(_ plan: MigrationPlan) throws {
        func names(in layout: StoreLayout) -> Set<String> {
            Set(layout.tables.flatMap { [$0.name] + $0.indexes.map(\.name) }.map { $0.lowercased() })
        }
        let wanted: Set<String> = names(in: plan.new).subtracting(names(in: plan.old))
        let discarded: Set<String> = Set(plan.discardedTables.map { $0.lowercased() })
        let objects: [[String]] = try connection.rows(
            "SELECT type, name, tbl_name FROM main.sqlite_schema WHERE type <> 'trigger'"
        ).map { $0.map { $0.text ?? "" } }
        for object in objects
        where wanted.contains(object[1].lowercased()) && !discarded.contains(object[2].lowercased()) {
            throw MigrationRefusal(
                cause: .userObject,
                reason: "the schema needs the name of the \(object[0]) \(object[1]), which was added to the store",
                wayOut: "Rename or drop that \(object[0]) first, or choose another name in the schema")
        }
        for (table, parent) in try keys(into: plan.old) {
            guard let dropped = plan.droppedTables.first(where: { $0.lowercased() == parent }) else { continue }
            throw refusal(table, "the table \(dropped), which is dropped")
        }
    }

    /// Refuses if the migration has taken away what the user's tables point at.
    func checkKeys(into layout: StoreLayout) throws {
        for table in Array(Set(try keys(into: layout).map(\.table))).alphabetical() {
            let count: Int64 = try countDanglingRows(of: table)
            guard count > danglingRows[table] ?? 0 else { continue }
            if count == .max { throw refusal(table, "a column that is removed, or is no longer unique") }
            var refusal: MigrationRefusal = refusal(table, "rows that are removed or changed, or move to another table")
            refusal.wayOut += "; or correct its rows in a 'repair'"
            throw refusal
        }
    }

    /// The user's foreign keys to the layout's tables, whose names are given in lower case.
    private func keys(into layout: StoreLayout) throws -> [(table: String, parent: String)] {
        let own: Set<String> = Set(layout.tables.map { $0.name.lowercased() })
        return try connection.rows("SELECT name FROM main.sqlite_schema WHERE type = 'table'").compactMap { $0[0].text }
            .filter { !own.contains($0.lowercased()) }
            .flatMap { table in
                try connection.rows("SELECT \"table\" FROM pragma_foreign_key_list(\(.text(table)))")
                    .compactMap { $0[0].text?.lowercased() }.filter(own.contains).map { (table, $0) }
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
