import SchemaIR
import SchemaStore

/// Compares a whole store with its schema.
struct IntegrityCheck {
    private static let damageShown: Int = 100

    private let mapping: SchemaMapping
    private let connection: Connection
    /// The tables that the file should have. In a newer release's store they hold more than the mapping, which judges the rows.
    private let layout: StoreLayout

    init(_ mapping: SchemaMapping, on pooled: PooledConnection) {
        self.mapping = mapping
        connection = pooled.connection
        layout = pooled.newerSchema.map(StoreLayout.init) ?? mapping.layout
    }

    func problems() throws -> [PersistenceError] {
        // Rows cannot be judged in a damaged file or in the wrong tables.
        let damage: [String] = try damage()
        if !damage.isEmpty { return damage.map { PersistenceError(.corruptStore, $0) } }
        let differences: [String] = try layout.differences(in: connection)
        if !differences.isEmpty { return differences.map { PersistenceError(.storeWasAltered, $0) } }
        let found: [PersistenceError] = try RowAudit(mapping).problems { table, body in
            try connection.forEachRow("SELECT \(table.selection) FROM \(name: table.name) AS t0") { try body($0) }
        } keysFoundBy: { check, limit in
            try connection.rows(foundBy: check, limit: limit).compactMap(\.first?.integer)
        }
        return try found + mapping.entities.flatMap(keyProblems)
    }

    /// What SQLite's own check finds, without its false alarms. `RowAudit` finds a value that truly is NULL.
    private func damage() throws -> [String] {
        let alarms: [String] = layout.tables.flatMap { table in
            table.columns.filter(\.hasFractionalDefault).map { "NULL value in \(table.name).\($0.name)" }
        }
        var found: [String] = []
        // There may be a false alarm for each row, so SQLite must not stop at its usual 100 findings.
        try connection.forEachRow("PRAGMA main.integrity_check(\(raw: String(Int32.max)))") { row in
            guard let text = row[0].text, text != "ok", !alarms.contains(text) else { return }
            if found.count < IntegrityCheck.damageShown { found.append(text) }
        }
        return found
    }

    /// Another program may have written a wrong `FoldedKey`, or a duplicate that therefore never gets one.
    private func keyProblems(of entity: EntityMap) throws -> [PersistenceError] {
        var found: [PersistenceError] = []
        func report(_ query: SQL, _ error: PersistenceError) throws {
            let rows: [[SQLValue]] = try connection.rows("\(query) LIMIT \(raw: String(RowAudit.rowsShown + 1))")
            if !rows.isEmpty { found.append(RowAudit.located(error, in: rows.compactMap { $0[0].integer })) }
        }
        func key(of property: Property) -> SQL { property.ignoring?.key(of: property.column) ?? property.column }
        let table: SQL = entity.table.quotedName
        for attribute in entity.attributes where attribute.owner === entity && attribute.ignoring != nil {
            try report(
                "SELECT _id FROM \(table) WHERE \(attribute.indexedColumn) <> coalesce(\(key(of: attribute)), x'')",
                PersistenceError(
                    .invalidStoredValue, at: attribute, "has a wrong \(attribute.indexedColumnName). Set that to NULL"))
        }
        for (owner, keys) in entity.uniques where owner === entity && keys.contains(where: { $0.ignoring != nil }) {
            let tests: [SQL] = keys.map { "\($0.column) IS NOT NULL" } + [entity.kindTest(on: "t0") ?? "1"]
            try report(
                """
                SELECT _id FROM (SELECT _id, count(*) OVER (PARTITION BY \(keys.map(key).joined())) AS copies \
                FROM \(table) AS t0 WHERE \(tests.joined(" AND "))) WHERE copies > 1
                """, PersistenceError(duplicate: keys, of: entity))
        }
        return found
    }
}
