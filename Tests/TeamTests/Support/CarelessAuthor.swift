import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTestSupport

/// Fills in a migration file with the first SQL that comes to mind, which is often wrong.
struct CarelessAuthor {
    var random: SeededGenerator
    /// How many of a hundred migrations get SQL that no change calls for.
    var eagerness = 35
    var usesNewerSQL = false
    /// Rows that two branches insert would get their keys in another order.
    var mayInsert = true

    /// The file's text with its decisions made.
    mutating func decide(_ file: MigrationFile, mustHaveSQL: Bool = false) -> String {
        let step = MigrationStep(from: file.from, to: file.to, migration: file.migration)
        let (old, new) = (StoreLayout(file.from), step.diff.matching.new)
        var values = file.migration.values
        var repairs = file.migration.repairs
        var allowed = file.allowed.map { String($0.text.trimmingPrefix("TODO ")) }
        for key in file.values.map(\.key) where values[key] == nil {
            let parts = key.split(separator: ".").map(String.init)
            values[key] =
                new.attribute(at: PropertyPath(parts[0], parts[1])).map { literal(for: $0, in: new) }
                ?? new.relationship(at: PropertyPath(parts[0], parts[1])).map {
                    "(SELECT min(_id) FROM \(quoted(old.table(of: $0.destination))))"
                }
        }
        for change in step.conditionalChanges where !change.needsValue && step.decision(on: change) == nil {
            mend(change, on: step, values: &values, repairs: &repairs)
        }
        if mustHaveSQL || random.chance(eagerness) { addSQL(on: step, values: &values, repairs: &repairs) }
        allowed = allowed.filter { id in step.diff.changes.contains { $0.id == id } }
        let fates = step.ownerships.map { "\(YAMLText.quoted($0.key)): \(random.chance(70) ? "delete" : "keep")" }
        let text = """

            repair: \(YAMLText.list(repairs.map(YAMLText.quoted)))
            set: \(YAMLText.mapping(values.sorted { $0.key < $1.key }.map { ($0, YAMLText.quoted($1)) }))
            allow: \(YAMLText.list(allowed.map(YAMLText.quoted)))
            cascade: { \(fates.joined(separator: ", ")) }
            \(file.migration.ifUnsure == nil ? "" : "ifUnsure: run")
            from:
            """
        return String(decoding: file.source.bytes, as: UTF8.self).replacing(
            /(?s)\nrepair:.*?\nfrom:/, maxReplacements: 1
        ) { _ in text }
    }

    private func quoted(_ name: String) -> String { SQL.name(name).text }

    private mutating func literal(for attribute: Attribute, in index: SchemaIndex) -> String {
        func json(_ type: ValueType) -> JSON {
            switch type {
            case .optional: .null
            case .array: .array([])
            case .enumeration(let name): .string(index.enums[name]?.cases.first?.name ?? "")
            case .structure(let name):
                .object(
                    (index.structs[name]?.fields ?? []).filter { !$0.type.isOptional }.map {
                        JSON.Member($0.name, json($0.type))
                    })
            case .scalar(.bool): .bool(true)
            case .scalar(.string): .string("set")
            case .scalar(.data): .string("AQ==")
            case .scalar(.uuid): .string(UserRows.uuids[0])
            case .scalar(.url): .string("https://example.com/set")
            case .scalar: .integer(5)
            default: .object([])
            }
        }
        return attribute.type.columnValue(of: json(attribute.type.unwrapped))?.literal ?? "NULL"
    }

    private mutating func mend(
        _ change: SchemaChange, on step: MigrationStep, values: inout [String: String], repairs: inout [String]
    ) {
        let matching = step.diff.matching
        let old = StoreLayout(matching.old.schema)
        let paths =
            change.kind == .uniqueAdded
            ? change.keys.map { PropertyPath(change.subject.name, $0) } : change.propertiesToCheck
        for path in change.kind == .abstractChanged ? [PropertyPath(change.subject.name, "")] : paths {
            guard
                let entity = matching.formerEntities(within: path.entity).first
                    ?? matching.entities.oldNames[path.entity]
            else { continue }
            let table = quoted(old.table(of: entity))
            let former = matching.attributes.first {
                $0.new?.property.name == path.name && $0.entities.contains(entity)
            }?.old
            guard let attribute = matching.new.attribute(at: path), let former else {
                repairs += deletion(
                    from: old.table(of: entity), where: random.chance(50) ? "true" : "_id % 2 = 0", in: old)
                continue
            }
            let (column, value) = (quoted(old.column(of: former.path)), literal(for: attribute, in: matching.new))
            if change.kind == .uniqueAdded {
                let rest =
                    random.chance(75)
                    ? "SELECT min(_id) FROM \(table) GROUP BY \(column)"
                    : "SELECT _id FROM \(table) WHERE \(column) <> ''"
                repairs += deletion(from: old.table(of: entity), where: "_id NOT IN (\(rest))", in: old)
            } else {
                values[path.description] = random.pick([
                    value, value, "coalesce(\(column), \(value))",
                    "iif(\(column) BETWEEN 0 AND 50, \(column), \(value))",
                    "iif(length(\(column)) > 60, \(value), \(column))",
                ])
            }
        }
    }

    /// Deletes rows, and clears the links to them.
    private func deletion(from table: String, where condition: String, in layout: StoreLayout) -> [String] {
        ["DELETE FROM \(quoted(table)) WHERE \(condition)"]
            + layout.tables.flatMap { holder in
                holder.columns.filter { $0.references == table }.map { column in
                    (holder.isJoin || column.isRequired
                        ? "DELETE FROM \(quoted(holder.name))"
                        : "UPDATE \(quoted(holder.name)) SET \(quoted(column.name)) = NULL")
                        + " WHERE \(quoted(column.name)) NOT IN (SELECT _id FROM \(quoted(table)))"
                }
            }
    }

    /// SQL that gives another result if it runs twice, in another order, or on other values.
    private mutating func addSQL(on step: MigrationStep, values: inout [String: String], repairs: inout [String]) {
        let matching = step.diff.matching
        let old = StoreLayout(matching.old.schema)
        func isPlain(_ attribute: Owned<Attribute>?) -> Bool {
            attribute?.property.type.scalar.map { $0 == .string || $0.integerRange != nil } == true
        }
        let targets = matching.attributes.filter {
            isPlain($0.old) && isPlain($0.new) && matching.old.entities[$0.entities[0]]?.isAbstract == false
        }
        guard !targets.isEmpty, case let target = random.pick(targets), let before = target.old, let after = target.new
        else { return }
        let others = matching.old.storedAttributes(of: before.owner).filter(isPlain)
        let source =
            others.first { matching.newName(ofProperty: $0.property.name, of: before.owner) == nil }
            ?? random.pick(others)
        let (table, column) = (old.table(of: before.owner), quoted(old.column(of: before.path)))
        let read =
            "coalesce(length(hex(\(quoted(old.column(of: source.path))))) + unicode(\(quoted(old.column(of: source.path))) || ' '), 9)"
        let factor =
            usesNewerSQL && random.chance(50) ? "unixepoch('1970-01-01 00:00:03')" : "\(random.number(in: 1...9))"
        let sql = "(coalesce(unicode(\(column)), 0) * \(factor) + \(read)) % 43"
        switch random.number(in: 0...9) {
        case 0: repairs += deletion(from: table, where: "\(read) % 3 = 0", in: old)
        case 1 where mayInsert:
            let columns =
                old.tables.first { $0.name == table }?.columns.dropFirst().map { quoted($0.name) }.joined(
                    separator: ", ") ?? ""
            repairs.append(
                "INSERT \(random.chance(60) ? "OR IGNORE " : "")INTO \(quoted(table)) (\(columns)) SELECT \(columns) FROM \(quoted(table)) ORDER BY _id LIMIT 1"
            )
        case 2...4:
            repairs.append(
                "UPDATE \(random.chance(50) ? "OR IGNORE " : "")\(quoted(table)) SET \(column) = \(sql) WHERE \(column) NOTNULL"
            )
        default: values[after.path.description] = values[after.path.description] ?? sql
        }
    }
}
