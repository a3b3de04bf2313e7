import SchemaIR
import SchemaStore

/// Compares a whole store with its schema.
struct IntegrityCheck {
    private static let rowsShown: Int = 5

    private let mapping: SchemaMapping
    private let connection: Connection

    init(_ mapping: SchemaMapping, on connection: Connection) {
        self.mapping = mapping
        self.connection = connection
    }

    func problems() throws -> [PersistenceError] {
        // Rows cannot be judged in a damaged file or in the wrong tables.
        let damage: [String] = try connection.rows("PRAGMA main.integrity_check").compactMap(\.first?.text).filter {
            $0 != "ok"
        }
        if !damage.isEmpty { return damage.map { PersistenceError(.corruptStore, $0) } }
        let differences: [String] = try mapping.layout.differences(in: connection)
        if !differences.isEmpty { return differences.map { PersistenceError(.storeWasAltered, $0) } }
        return try mapping.tables.flatMap(rowProblems) + mapping.sides.flatMap(linkProblems)
    }

    private func rowProblems(in table: TableMap) throws -> [PersistenceError] {
        var found: [(error: PersistenceError, keys: [Int64])] = []
        try connection.forEachRow("SELECT \(raw: table.selection) FROM \(name: table.name) AS t0") { row in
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

    private func linkProblems(of side: Side) throws -> [PersistenceError] {
        let (owner, member): (SQL, SQL) = ("p.\(name: side.pairs.owner)", "p.\(name: side.pairs.member)")
        let pairs: SQL = "FROM \(name: side.pairs.table) AS p WHERE \(owner) IS NOT NULL AND \(member) IS NOT NULL"
        let count: SQL = "(SELECT count(*) \(pairs) AND \(owner) = t._id)"
        var checks: [(kind: PersistenceError.Kind, rule: String?, text: String, rows: SQL)] = []
        if side.foreignKey == nil, !side.isToMany || side.writesPairs {
            let strays: SQL =
                "\(owner) NOT IN (\(rows(of: side.owner))) OR \(member) NOT IN (\(rows(of: side.destination)))"
            checks.append(
                (
                    .invalidStoredValue, nil, "links a row that is missing or of another entity",
                    "SELECT \(owner) \(pairs) AND (\(strays))"
                ))
        }
        if let inverse = side.inverse, inverse === side || !(side.isToMany || inverse.isToMany) {
            let mirror: SQL = """
                SELECT 1 FROM \(name: inverse.pairs.table) AS q \
                WHERE q.\(name: inverse.pairs.owner) = \(member) AND q.\(name: inverse.pairs.member) = \(owner)
                """
            checks.append(
                (
                    .invalidStoredValue, "inverse", "disagrees with its inverse",
                    "SELECT \(owner) \(pairs) AND NOT EXISTS (\(mirror))"
                ))
        }
        if side.isRequired {
            checks.append(
                (
                    .missingRelationship, "required", "is required and empty",
                    "\(rows(of: side.owner)) AND t.\(side.column) IS NULL"
                ))
        }
        if side.declaration.minCount > 0 {
            checks.append(
                (
                    .countViolation, "minCount", "has too few members",
                    "\(rows(of: side.owner)) AND \(count) < \(.integer(Int64(side.declaration.minCount)))"
                ))
        }
        if let most = side.declaration.maxCount {
            checks.append(
                (
                    .countViolation, "maxCount", "has too many members",
                    "\(rows(of: side.owner)) AND \(count) > \(.integer(Int64(most)))"
                ))
        }
        return try checks.compactMap { check in
            let keys: [Int64] = try connection.rows(
                "\(check.rows) LIMIT \(.integer(Int64(IntegrityCheck.rowsShown + 1)))"
            ).compactMap(\.first?.integer)
            return keys.isEmpty
                ? nil : located(PersistenceError(check.kind, at: side, rule: check.rule, check.text), in: keys)
        }
    }

    /// Selects the keys of an entity and its descendants. More conditions on `t` may follow.
    private func rows(of entity: EntityMap) -> SQL {
        "SELECT t._id FROM \(name: entity.table.name) AS t WHERE \(entity.kindTest(on: "t") ?? "1")"
    }

    private func located(_ error: PersistenceError, in keys: [Int64]) -> PersistenceError {
        let shown: String = keys.prefix(IntegrityCheck.rowsShown).map(String.init).joined(separator: ", ")
        return PersistenceError(
            error.kind, "\(error), at _id \(shown)\(keys.count > IntegrityCheck.rowsShown ? " and more" : "")",
            entity: error.entity, property: error.property, rule: error.rule)
    }
}
