import SchemaIR
import SchemaStore

/// Compares a whole store with its schema.
struct IntegrityCheck {
    private static let rowsShown: Int = 5
    private static let damageShown: Int = 100

    private let mapping: SchemaMapping
    private let connection: Connection

    init(_ mapping: SchemaMapping, on connection: Connection) {
        self.mapping = mapping
        self.connection = connection
    }

    func problems() throws -> [PersistenceError] {
        // Rows cannot be judged in a damaged file or in the wrong tables.
        let damage: [String] = try damage()
        if !damage.isEmpty { return damage.map { PersistenceError(.corruptStore, $0) } }
        let differences: [String] = try mapping.layout.differences(in: connection)
        if !differences.isEmpty { return differences.map { PersistenceError(.storeWasAltered, $0) } }
        return try mapping.tables.flatMap(rowProblems) + mapping.entities.flatMap(linkProblems)
    }

    /// What SQLite's own check finds, without its false alarms. `rowProblems` finds a value that truly is NULL.
    private func damage() throws -> [String] {
        let alarms: [String] = mapping.layout.tables.flatMap { table in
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

    @_optimize(size)
    private func rowProblems(in table: TableMap) throws -> [PersistenceError] {
        var found: [(error: PersistenceError, keys: [Int64])] = []
        try connection.forEachRow("SELECT \(table.selection) FROM \(name: table.name) AS t0") { row in
            let key: Int64 = row.integer(at: 0)
            func report(_ error: PersistenceError) {
                guard
                    let offset = found.firstIndex(where: {
                        $0.error.property == error.property && $0.error.rule == error.rule
                    })
                else { return found.append((error, [key])) }
                if found[offset].keys.count <= IntegrityCheck.rowsShown { found[offset].keys.append(key) }
            }
            guard let entity = table.isShared ? table.family.first(where: { $0.name == row[1].text }) : table.family[0],
                !entity.declaration.isAbstract, key.isRowKey
            else {
                return report(
                    PersistenceError(
                        .invalidStoredValue, "\(table.name) has an _id out of range or an unknown _entity",
                        entity: table.name))
            }
            for attribute in entity.attributes {
                do {
                    guard let value = row.exactValue(at: attribute.columnOffset) else {
                        throw PersistenceError(.invalidValue, at: attribute, rule: "type", "is not UTF-8")
                    }
                    try attribute.validate(value)
                } catch let error as PersistenceError {
                    report(
                        PersistenceError(
                            .invalidStoredValue, error.description, entity: error.entity, property: error.property,
                            rule: error.rule))
                }
            }
        }
        return found.map { located($0.error, in: $0.keys) }
    }

    /// The checks that a migration makes. Its checks of values are left out, since `rowProblems` also tries
    /// whether the app's own types can read them.
    private func linkProblems(of entity: EntityMap) throws -> [PersistenceError] {
        try mapping.layout.checks(of: entity.declaration).compactMap { check in
            guard check.property.flatMap(entity.property(named:)) is RelationshipMap else { return nil }
            let keys: [Int64] = try connection.rows(foundBy: check, limit: IntegrityCheck.rowsShown + 1).compactMap(
                \.first?.integer)
            let error: PersistenceError = PersistenceError(
                .invalidStoredValue, check.problem, entity: check.entity, property: check.property)
            return keys.isEmpty ? nil : located(error, in: keys)
        }
    }

    private func located(_ error: PersistenceError, in keys: [Int64]) -> PersistenceError {
        let shown: String = keys.prefix(IntegrityCheck.rowsShown).map(String.init).joined(separator: ", ")
        return PersistenceError(
            error.kind, "\(error), at _id \(shown)\(keys.count > IntegrityCheck.rowsShown ? " and more" : "")",
            entity: error.entity, property: error.property, rule: error.rule)
    }
}
