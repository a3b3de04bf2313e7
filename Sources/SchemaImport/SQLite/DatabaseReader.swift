import SchemaCompiler
import SchemaIR
import SchemaStore

/// Turns the tables of a SQLite database into a schema.
struct DatabaseReader {
    var draft: ImportDraft
    var plans: [TablePlan] = []
    let connection: Connection
    let conventions: Conventions

    init(_ connection: Connection, name: String) throws {
        self.connection = connection
        let tables: [String] = try connection.rows("SELECT name FROM sqlite_schema").compactMap { $0[0].text }
        conventions = try Conventions(tables: Set(tables), in: connection)
        draft = ImportDraft(name: name)
    }

    /// Reads a database by SQLite's own description of it.
    mutating func read(dates: DateUnits) throws {
        try readTables(dates: dates)
        try draftEntities(enums: [:])
    }

    /// `enums` has the labels of the enum types that columns name.
    mutating func draftEntities(enums: [String: [String]]) throws {
        for (offset, noun) in conventions.nouns(for: plans.map(\.table.name)).enumerated() { plans[offset].noun = noun }
        var unusable: [[String]] = plans.indices.map { resolveForeignKeys(of: $0) }
        if conventions.isRails { for offset in plans.indices { try inferReferences(of: offset) } }
        let parents: Set<Int> = Set(plans.flatMap(\.references).map(\.parent))
        let pairings: [Int] = plans.indices.filter { offset in
            let ends: [String] = plans[offset].references.map { plans[$0.parent].table.name }
            return plans[offset].hasJoinShape(
                ignoringRowNumber: conventions.numbersOnlyByHabit(plans[offset].table.name, parents: ends))
                && !parents.contains(offset)
        }
        for offset in pairings { plans[offset].isJoin = try plans[offset].holdsOnlyPairs(in: connection) }
        let entities: [Int] = plans.indices.filter { !plans[$0].isJoin }
        var scope: NameScope = .types(of: draft.schema.name)
        scope.expect(entities.map { plans[$0].noun.upperCamel })
        for offset in entities {
            let wanted: String = plans[offset].noun.upperCamel
            let naming = Naming(
                scope.claimFirst(of: [wanted, Words(plans[offset].table.name).upperCamel], as: .entity))
            plans[offset].entity.naming = naming
            if naming.name != wanted {
                draft.changed(
                    "it is the table \(plans[offset].table.name.quotedForMessage), whose name is taken or not allowed",
                    at: Place(naming.name))
            }
            if pairings.contains(offset) {
                draft.changed(
                    "it is no many-to-many, since some of its rows repeat a pair or hold a null", at: Place(naming.name)
                )
            }
            try addAttributes(to: offset)
        }
        applyTypings(enums: enums, typeNames: &scope)
        for offset in plans.indices {
            let rules = ColumnRules(plans[offset], typeNames: scope)
            (plans[offset], scope) = (rules.plan, rules.typeNames)
            draft.schema.enums += rules.enums
            unusable[offset] += rules.unsaid
        }
        // Names that the source spells out are given before those that are made up.
        for offset in entities { nameToOnes(of: offset) }
        for offset in entities { addRelationships(of: offset) }
        for offset in plans.indices where plans[offset].isJoin { addManyToMany(for: offset) }
        for offset in entities { addConstraints(to: offset) }
        for offset in plans.indices { report(unusable[offset], of: offset) }
        try reportTriggers()
        if plans.contains(where: { $0.table.isNumbered && $0.attributeNames[$0.table.primaryKey[0]] != nil }) {
            draft.changed(
                "integer primary keys are unique attributes here, and nothing numbers new objects. "
                    + "Relationships do not use them, so remove those that the app does not need")
        }
        draft.schema.entities = entities.map { plans[$0].entity }
    }

    private mutating func readTables(dates: DateUnits) throws {
        let path: String = connection.path
        let objects: [[SQLValue]] = try connection.rows(
            "SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name"
        )
        let names: Set<String> = Set(objects.compactMap { $0[0].text })
        if names.contains(StoreMetadata.table) { throw ImportError("\(path) is a schemagen store already") }
        // `sqlite_schema` has no index, so a search for each table would take quadratic time.
        var definitions: [[UInt8]: String] = [:]
        for row in try connection.rows("SELECT name, sql FROM sqlite_schema WHERE type = 'table'") {
            definitions[Array((row[0].text ?? "").utf8)] = row[1].text
        }
        for object in objects {
            let name: String = object[0].text ?? ""
            switch object[1].text {
            case "table" where Conventions.bookkeeping.contains(name): break
            case "table":
                let table = try SourceTable(
                    name, sql: definitions[Array(name.utf8)] ?? "", hasRowID: object[2] == .integer(0), in: connection)
                let surveys: [ColumnSurvey] = table.columns.map {
                    dates.survey(for: "\(name).\($0.name)", declaredAs: conventions.declaredType(of: $0))
                }
                plans.append(try TablePlan(table, surveys: surveys, in: connection))
            case "view": draft.dropped("the view '\(name)'")
            case "virtual": draft.dropped("the virtual table '\(name)', and its rows")
            // A shadow table is the inside of a virtual one.
            default: break
            }
        }
        if plans.isEmpty { throw ImportError("\(path) has no tables to import") }
        let columns: Set<String> = Set(
            plans.flatMap { plan in plan.table.columns.map { "\(plan.table.name).\($0.name)".sqliteKey } })
        if let unknown = dates.named.keys.sorted().first(where: { !columns.contains($0) }) {
            throw ImportError("--dates names \(unknown.quotedForMessage), which is no TABLE.COLUMN of \(path)")
        }
    }

    /// Rails often has no foreign key for a `belongs_to`. A column is taken for one if its name and all its values fit.
    private mutating func inferReferences(of offset: Int) throws {
        let plan: TablePlan = plans[offset]
        for (number, column) in plan.table.columns.enumerated()
        where column.name.hasSuffix("_id") && !plan.table.foreignKeys.contains(where: { $0.columns.contains(number) }) {
            let stem = String(column.name.dropLast(3))
            guard !plan.table.columns.contains(where: { $0.name == stem + "_type" }),
                let parent = plans.firstIndex(where: { $0.noun.upperCamel == Words(stem).upperCamel }),
                case let target = plans[parent].table, target.primaryKey.count == 1,
                case let keys = "SELECT \(name: target.columns[target.primaryKey[0]].name) FROM \(name: target.name)"
                    as SQL,
                try !plan.hasRow(
                    where: "\(plan.table.sql(number)) IS NOT NULL AND \(plan.table.sql(number)) NOT IN (\(keys))",
                    in: connection)
            else { continue }
            let key = SourceTable.ForeignKey(
                columns: [number], parent: target.name, parentColumns: [], onDelete: "NO ACTION", onUpdate: "")
            plans[offset].references.append(
                TablePlan.Reference(key: key, parent: parent, parentColumns: target.primaryKey))
        }
    }

    /// Gives the foreign keys that SQLite itself could not enforce. Their columns stay attributes.
    private mutating func resolveForeignKeys(of offset: Int) -> [String] {
        let table: SourceTable = plans[offset].table
        var unusable: [String] = []
        for key in table.foreignKeys.sorted(by: { $0.columns.lexicographicallyPrecedes($1.columns) }) {
            let subject: String = "the foreign key on \(table.list(key.columns))"
            guard let parent = plans.firstIndex(where: { $0.table.name.sqliteKey == key.parent.sqliteKey }) else {
                unusable.append("\(subject), since there is no ordinary table '\(key.parent)'")
                continue
            }
            let target: SourceTable = plans[parent].table
            let columns: [Int] =
                key.parentColumns.isEmpty
                ? target.primaryKey
                : key.parentColumns.compactMap { name in
                    target.columns.firstIndex { $0.name.sqliteKey == name.sqliteKey }
                }
            guard columns.count == key.columns.count, target.uniqueKeys.contains(where: { Set($0) == Set(columns) })
            else {
                unusable.append("\(subject), which refers to no unique key of '\(target.name)'")
                continue
            }
            let twin: TablePlan.Reference? = plans[offset].references.first {
                $0.key.columns == key.columns && $0.parent == parent && $0.parentColumns == columns
            }
            if twin == nil {
                plans[offset].references.append(TablePlan.Reference(key: key, parent: parent, parentColumns: columns))
            } else if twin?.key.onDelete != key.onDelete {
                unusable.append("ON DELETE \(key.onDelete) of \(subject), which is declared twice")
            }
        }
        return unusable
    }

    /// Where a table's comments go. Those of a join table stand at one side of its many-to-many.
    func place(of plan: TablePlan) -> Place {
        plan.isJoin
            ? Place(plans[plan.references[0].parent].entity.name, member: plan.references[1].name)
            : Place(plan.entity.name)
    }

    private mutating func report(_ unusable: [String], of offset: Int) {
        let plan: TablePlan = plans[offset]
        let definition: SQLDefinition = plan.table.definition
        let indexed: [String] = plan.table.indexes.flatMap { $0.keys.map(\.collation) }
        let folding: [Attribute] = plan.entity.attributes.filter { $0.ignoring != nil }
        let collations: [String] = Set(definition.words(after: "COLLATE") + indexed)
            .subtracting(folding.isEmpty ? ["BINARY"] : ["BINARY", "NOCASE"]).sorted()
        let conflicts: [String] = definition.words(after: "CONFLICT").filter { $0 == "REPLACE" || $0 == "IGNORE" }
        // A link follows its object, as ON UPDATE CASCADE does.
        let updates: [String] = plan.references.map(\.key).filter { $0.onUpdate.hasPrefix("SET") }
            .map { "ON UPDATE \($0.onUpdate) on \(plan.table.list($0.columns))" }
        let unsupported: [String] =
            plan.table.omissions + unusable + collations.map { "COLLATE \($0), so text is compared by its bytes" }
            + conflicts.map { "ON CONFLICT \($0), so a conflict fails the save" } + updates
        for message in unsupported { draft.dropped(message, at: place(of: plan)) }
        for message in plan.table.changes { draft.changed(message, at: place(of: plan)) }
    }

    private mutating func reportTriggers() throws {
        for row in try connection.rows("SELECT name, tbl_name FROM sqlite_schema WHERE type = 'trigger' ORDER BY name")
        {
            let plan: TablePlan? = plans.first { $0.table.name.sqliteKey == row[1].text?.sqliteKey }
            draft.dropped("the trigger '\(row[0].text ?? "")'", at: plan.map(place(of:)))
        }
    }

    private mutating func addConstraints(to offset: Int) {
        let plan: TablePlan = plans[offset]
        let toOnes: [String] = plan.references.map(\.name)
        for key in plan.table.uniqueKeys {
            // A one-to-one says it already.
            guard !plan.references.contains(where: { Set($0.key.columns) == Set(key) }),
                let names = plan.properties(for: key.map { ($0, false) })?.map(\.property)
            else { continue }
            plans[offset].entity.uniques.append(names)
        }
        for index in plan.table.indexes where !index.isUnique || index.isPartial || index.columns == nil {
            let subject: String = "the \(index.isUnique ? "unique " : "")index '\(index.name)'"
            guard let columns = index.columns,
                let keys = plan.properties(for: Array(zip(columns, index.keys.map(\.isDescending))))
            else {
                let cause: String = index.columns == nil ? "an expression" : "a part of a foreign key"
                draft.dropped("\(subject), which is on \(cause)", at: place(of: plan))
                continue
            }
            if index.isPartial {
                let effect: String = index.isUnique ? " and is not unique" : ""
                draft.changed("\(subject) had a WHERE clause; here it covers all objects\(effect)", at: place(of: plan))
            }
            // Every to-one has an index.
            guard keys.count > 1 || !toOnes.contains(keys[0].property), !plans[offset].entity.indexes.contains(keys)
            else { continue }
            plans[offset].entity.indexes.append(keys)
        }
    }
}
