import SchemaIR
import SchemaStore

/// Compares all the rows and links of a store with its schema.
package struct RowAudit {
    /// Hands over each row of a table, with its `columnNames`.
    package typealias Rows = (TableMap, _ each: (any StoredRow) throws -> Void) throws -> Void

    static let rowsShown: Int = 5

    private let mapping: SchemaMapping

    package init(_ mapping: SchemaMapping) { self.mapping = mapping }

    package func problems(in rows: Rows, keysFoundBy find: (RowCheck, _ limit: Int) throws -> [Int64]) throws
        -> [PersistenceError]
    {
        try mapping.tables.flatMap { try rowProblems(in: $0, rows) }
            + mapping.entities.flatMap { try linkProblems(of: $0, find) }
    }

    private func rowProblems(in table: TableMap, _ rows: Rows) throws -> [PersistenceError] {
        var found: [(error: PersistenceError, keys: [Int64])] = []
        try rows(table) { row in
            let key: Int64 = row.integer(at: 0)
            func report(_ error: PersistenceError) {
                guard
                    let offset = found.firstIndex(where: {
                        $0.error.property == error.property && $0.error.rule == error.rule
                    })
                else { return found.append((error, [key])) }
                if found[offset].keys.count <= RowAudit.rowsShown { found[offset].keys.append(key) }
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
        return found.map { RowAudit.located($0.error, in: $0.keys) }
    }

    /// The checks that a migration makes. Its checks of values are left out, since `rowProblems` also tries
    /// whether the app's own types can read them.
    private func linkProblems(of entity: EntityMap, _ find: (RowCheck, Int) throws -> [Int64]) throws
        -> [PersistenceError]
    {
        try mapping.layout.checks(of: entity.declaration).compactMap { check in
            guard check.property.flatMap(entity.property(named:)) is RelationshipMap else { return nil }
            let keys: [Int64] = try find(check, RowAudit.rowsShown + 1)
            let error: PersistenceError = PersistenceError(
                .invalidStoredValue, check.problem, entity: check.entity, property: check.property)
            return keys.isEmpty ? nil : RowAudit.located(error, in: keys)
        }
    }

    static func located(_ error: PersistenceError, in keys: [Int64]) -> PersistenceError {
        let shown: String = keys.prefix(RowAudit.rowsShown).map(String.init).joined(separator: ", ")
        return PersistenceError(
            error.kind, "\(error), at _id \(shown)\(keys.count > RowAudit.rowsShown ? " and more" : "")",
            entity: error.entity, property: error.property, rule: error.rule)
    }
}
