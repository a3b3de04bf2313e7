import SchemaIR

/// Something in a schema that PostgreSQL cannot hold, or may not.
package struct PostgresFinding: Sendable {
    package enum Kind: Sendable { case columns, indexColumns, defaultValue, rowWidth }

    package let kind: Kind
    package let subject: SchemaChange.Subject
    /// One sentence, with no full stop.
    package let message: String
}

/// PostgreSQL's limits, as it is built by default.
private enum Limit {
    static let columns: Int = 1600
    static let indexColumns: Int = 32
    static let rowBytes: Int = 8160
    /// From 4713 BC to the end of 294276, in seconds since 2001.
    static let dates: Range<Double> = -211_841_827_200..<9_223_339_708_800
    /// A value of variable length that is longer than this can be moved out of its row.
    static let inlineBytes: Int = 24
}

// On PostgreSQL the tables are those of SQLite, but a Date takes two columns, and a plain index of an entity's table ends in `_id`.
extension StoreLayout {
    /// A sentence for each count that is too high for PostgreSQL, and for each default that it cannot store.
    package func postgresLimitProblems() -> [String] { postgresLimitFindings().map(\.message) }

    /// The same, with the declarations that they are about.
    package func postgresLimitFindings() -> [PostgresFinding] {
        tables.filter { !$0.isJoin }.flatMap { columnFindings(in: $0) + indexFindings(in: $0) } + defaultFindings()
    }

    /// The entities whose rows do not fit a page if all their values are as long as can stay in the row.
    package func postgresWidthFindings() -> [PostgresFinding] {
        tables.filter { !$0.isJoin }.flatMap { table in
            // A row starts with 23 bytes and a bit for each column, padded to a multiple of 8.
            let header: Int = (23 + (table.postgresColumnCount + 7) / 8 + 7) / 8 * 8
            return index.family(of: table.name).compactMap { entity -> PostgresFinding? in
                let owners: Set<String> = Set(index.lineage(of: entity.name).map(\.name))
                let bytes: Int = table.columns.reduce(header) { $0 + width(of: $1, inRowOf: owners) }
                guard bytes > Limit.rowBytes, !entity.isAbstract else { return nil }
                return PostgresFinding(
                    kind: .rowWidth, subject: SchemaChange.Subject(.entities, entity.name),
                    message: "a row of '\(entity.name)' can take \(bytes) bytes on PostgreSQL, "
                        + "which refuses one of over \(Limit.rowBytes)")
            }
        }
    }

    private func columnFindings(in table: Table) -> [PostgresFinding] {
        guard table.postgresColumnCount > Limit.columns else { return [] }
        return [
            PostgresFinding(
                kind: .columns, subject: SchemaChange.Subject(.entities, table.name),
                message: "the table of '\(table.name)' needs \(table.postgresColumnCount) columns on PostgreSQL, "
                    + "and the limit is \(Limit.columns)")
        ]
    }

    private func indexFindings(in table: Table) -> [PostgresFinding] {
        index.family(of: table.name).flatMap { entity in
            let uniques: [(keys: [String], isUnique: Bool)] = entity.uniques.map { ($0, true) }
            // A unique constraint stands in for an index on the same keys.
            let plain: [(keys: [String], isUnique: Bool)] = entity.indexes
                .filter { table.indexes.contains(tableIndex($0, isUnique: false, of: entity)) }
                .map { ($0.map(\.property), false) }
            return (uniques + plain).compactMap { keys, isUnique -> PostgresFinding? in
                let dates: Int = keys.count { index.attribute(at: PropertyPath(entity.name, $0))?.type.scalar == .date }
                let count: Int = keys.count + dates + (isUnique ? 0 : 1)
                guard count > Limit.indexColumns else { return nil }
                return PostgresFinding(
                    kind: .indexColumns, subject: SchemaChange.Subject(.entities, entity.name),
                    message:
                        "the \(isUnique ? "unique constraint" : "index") \(entity.name)(\(keys.joined(separator: ", "))) "
                        + "needs \(count) columns on PostgreSQL, and the limit is \(Limit.indexColumns)")
            }
        }
    }

    private func defaultFindings() -> [PostgresFinding] {
        var values: [(subject: SchemaChange.Subject, attribute: Attribute)] = []
        var storedTypes: Set<ValueType> = []
        for entity in index.schema.entities {
            for attribute in entity.attributes where !attribute.isTransient {
                values.append((SchemaChange.Subject(.entities, entity.name, attribute.name), attribute))
                storedTypes.formUnion(index.namedTypes(within: attribute.type))
            }
        }
        for type in index.schema.structs where storedTypes.contains(.structure(type.name)) {
            values += type.fields.map { (SchemaChange.Subject(.structs, type.name, $0.name), $0) }
        }
        return values.compactMap { subject, attribute in
            guard case .constant(let value) = attribute.defaultValue else { return nil }
            // Inside JSON a Date is only a number.
            let isTimestamp: Bool = subject.section == .entities && attribute.type.scalar == .date
            let isOutOfRange: Bool = isTimestamp && !Limit.dates.contains(value.number.flatMap { Double($0) } ?? 0)
            guard isOutOfRange || value.holdsNUL else { return nil }
            let fault: String = isOutOfRange ? "is a date outside 4713 BC to 294276" : "holds the character NUL"
            return PostgresFinding(
                kind: .defaultValue, subject: subject,
                message: "the default of '\(subject)' \(fault), which PostgreSQL cannot store")
        }
    }

    /// The most bytes that a column takes in a row. Those of other entities than the `owners` are null, and take none.
    private func width(of column: Column, inRowOf owners: Set<String>) -> Int {
        switch column.role {
        case .key, .end: 8
        case .entity: Limit.inlineBytes
        case .attribute(let attribute): owners.contains(attribute.owner) ? width(of: attribute.property.type) : 0
        case .foldedKey(let attribute): owners.contains(attribute.owner) ? Limit.inlineBytes : 0
        case .toOne(let side): owners.contains(side.owner) ? 8 : 0
        case .position(let toMany): owners.contains(toMany.property.destination) ? 8 : 0
        }
    }

    private func width(of type: ValueType) -> Int {
        if case .enumeration(let name) = type.unwrapped {
            return min(Limit.inlineBytes, 1 + (index.enums[name]?.cases.map(\.name.utf8.count).max() ?? 0))
        }
        return switch type.scalar {
        case .bool: 1
        case .float: 4
        case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .double, .timeInterval: 8
        case .date, .uuid: 16
        case .string, .url, .data, .decimal, nil: Limit.inlineBytes
        }
    }
}

extension Table {
    fileprivate var postgresColumnCount: Int {
        columns.count
            + columns.count {
                if case .attribute(let attribute) = $0.role { attribute.property.type.scalar == .date } else { false }
            }
    }
}

extension JSON {
    fileprivate var holdsNUL: Bool {
        switch self {
        case .string(let text): text.utf8.contains(0)
        case .array(let elements): elements.contains(where: \.holdsNUL)
        case .object(let members): members.contains { $0.key.utf8.contains(0) || $0.value.holdsNUL }
        case .null, .bool, .number: false
        }
    }
}
