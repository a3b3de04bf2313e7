import SchemaIR
import SchemaStore

/// Turns a query into SQL that sees the store through a context's unsaved changes.
struct QueryCompiler {
    let graph: Graph
    let entity: EntityMap
    let overlay: Overlay?
    /// The tables that the result depends on.
    var tables: [TableMap] = []
    var scopes: [(number: Int64, alias: SQL, entity: EntityMap)]
    private var plan: QueryPlan
    private var aliases: Int = 0

    init(_ plan: QueryPlan, in graph: Graph, overlay: Overlay?) throws {
        self.plan = plan
        self.graph = graph
        self.overlay = overlay
        entity = try graph.mapping.entity(of: plan.model)
        scopes = [(plan.scope, "t0", entity)]
    }

    /// Whole rows, in order.
    mutating func rows() throws -> SQL {
        try select(SQL(raw: entity.table.selection), width: entity.table.columnNames.count)
    }

    /// The keys, in order. A limit keeps SQLite from dropping the order when this is a subquery.
    mutating func keys() throws -> SQL {
        plan.limit = plan.limit ?? .max
        return try select("t0._id AS _id", width: 1)
    }

    mutating func count() throws -> SQL { "SELECT count(*) FROM (\(try select("1", width: 1, needsOrder: false)))" }

    /// The values of a field that are not nil, or with `extreme` the greatest or least of them.
    mutating func values(of term: Term, extreme: SortDirection? = nil) throws -> SQL {
        let field: Operand = try operand(term)
        let rows: SQL = try select("\(field.sql) AS _value", width: 1, needsOrder: plan.limit != nil || plan.offset > 0)
        guard let extreme else { return "SELECT _value FROM (\(rows)) WHERE _value IS NOT NULL" }
        return "SELECT \(raw: extreme == .ascending ? "min" : "max")(_value\(field.collation)) FROM (\(rows))"
    }

    private mutating func select(_ columns: SQL, width: Int, needsOrder: Bool = true) throws -> SQL {
        var tests: [SQL] = try plan.conditions.map { try condition($0) }
        if let isKind = entity.kindTest(on: "t0") { tests.append(isKind) }
        let test: SQL? = tests.isEmpty ? nil : QueryCompiler.balanced(tests[...], "AND")
        let keys: [Operand] = needsOrder ? try plan.order.map { try operand($0.term) } : []
        let directions: [SQL] = plan.order.map { $0.isDescending ? " DESC" : "" }
        var sql: SQL
        if needsOrder, overlay?.editedTables.contains(entity.table.number) == true {
            // A compound can only be ordered by its own columns.
            let selected: SQL = ([columns] + keys.map(\.sql)).joined()
            sql = source(
                entity.table, as: "t0", select: "\(selected), t0._id", unsaved: "\(selected), t0._rank", where: test)
            let terms: [SQL] = keys.indices.map {
                "\(raw: String(width + 1 + $0))\(keys[$0].collation)\(directions[$0])"
            }
            sql += " ORDER BY \((terms + [SQL(raw: String(width + 1 + keys.count))]).joined())"
        } else {
            sql = source(entity.table, as: "t0", select: columns, where: test)
            if needsOrder {
                sql += " ORDER BY "
                for (key, direction) in zip(keys, directions) { sql += "\(key.sql)\(key.collation)\(direction), " }
                sql += "t0._id"
            }
        }
        if plan.limit != nil || plan.offset > 0 {
            sql += plan.limit == 1 ? " LIMIT 1" : " LIMIT \(.integer(Int64(plan.limit ?? -1)))"
            if plan.offset > 0 { sql += " OFFSET \(.integer(Int64(plan.offset)))" }
        }
        return sql
    }

    mutating func newAlias() -> SQL {
        aliases += 1
        return SQL(raw: "t\(aliases)")
    }

    /// Selects from a table as the context sees it. The test stands in each branch, so that each can use its indexes.
    mutating func source(_ table: TableMap, as alias: SQL, select columns: SQL, unsaved: SQL? = nil, where test: SQL?)
        -> SQL
    {
        tables.append(table)
        var sql: SQL = "SELECT \(columns) FROM \(table.quotedName) AS \(alias)"
        if let test {
            sql.appendLiteral(" WHERE ")
            sql += test
        }
        guard let overlay else { return sql }
        let isEdited: Bool = overlay.editedTables.contains(table.number)
        if isEdited || overlay.tablesWithDeletes.contains(table.number) {
            sql +=
                " \(raw: test == nil ? "WHERE" : "AND") \(QueryCompiler.tag("\(alias)._id", in: table)) NOT IN _hidden"
        }
        guard isEdited else { return sql }
        sql += " UNION ALL SELECT \(unsaved ?? columns) FROM \(name: Overlay.rows(of: table)) AS \(alias)"
        if let test { sql += " WHERE \(test)" }
        return sql
    }

    /// Selects 1 for each member of a to-many that passes a test.
    mutating func members(_ path: Path, slot: Int, scope: Int64, _ test: Term?) throws -> SQL {
        let (owner, ownerEntity): (SQL, EntityMap) = try key(at: path, hidingDeleted: true)
        let side: Side = ownerEntity.side(at: slot)
        let alias: SQL = newAlias()
        var isMember: SQL = "\(alias).\(name: side.pairs.owner) = \(owner)"
        if side.pairs.isJoin {
            let (from, to): (SQL, SQL) = (.name(side.pairs.owner), .name(side.pairs.member))
            let pair: SQL = newAlias()
            var pairs: SQL =
                "SELECT \(pair).\(to) FROM \(name: side.pairs.table) AS \(pair) WHERE \(pair).\(from) = \(owner)"
            if let writer = side.writesPairs ? side : side.inverse, overlay?.editedJoins.contains(writer.number) == true
            {
                let edits: SQL =
                    "SELECT e.\(to) FROM \(name: Overlay.pairs(of: writer)) AS e WHERE e.\(from) = \(owner)"
                pairs += " AND NOT EXISTS (\(edits) AND e.\(to) = \(pair).\(to)) UNION ALL \(edits) AND e.linked"
            }
            isMember = "\(alias)._id IN (\(pairs))"
            tables.append(side.owner.table)
        }
        scopes.append((scope, alias, side.destination))
        defer { scopes.removeLast() }
        if let test { isMember += " AND \(try condition(test))" }
        return source(side.destination.table, as: alias, select: "1", where: isMember)
    }

    /// The key of the object at the end of a path. A to-one that points at a deleted object reads as null, but
    /// testing for that keeps an index from being used, so it is left out where it makes no difference.
    mutating func key(at path: Path, hidingDeleted: Bool) throws -> (sql: SQL, entity: EntityMap) {
        guard let last = path.slots.last else {
            guard let scope = scopes.last(where: { $0.number == path.scope }) else {
                throw PersistenceError(
                    .invalidQuery, "a query uses a field that belongs to another query", entity: entity.name)
            }
            return ("\(scope.alias)._id", scope.entity)
        }
        let (column, property): (SQL, Property) = try column(
            at: Path(scope: path.scope, slots: path.slots.dropLast()), slot: last)
        let side: Side = property.owner.side(at: last)
        let table: TableMap = side.destination.table
        tables.append(table)
        guard hidingDeleted, !side.outlastsDestination, overlay?.tablesWithDeletes.contains(table.number) == true else {
            return (column, side.destination)
        }
        return (
            "(CASE WHEN \(QueryCompiler.tag(column, in: table)) IN _dead THEN NULL ELSE \(column) END)",
            side.destination
        )
    }

    mutating func column(at path: Path, slot: Int) throws -> (sql: SQL, property: Property) {
        if path.slots.isEmpty, let scope = scopes.last(where: { $0.number == path.scope }) {
            return ("\(scope.alias).\(scope.entity.properties[slot].column)", scope.entity.properties[slot])
        }
        let (key, owner): (SQL, EntityMap) = try key(at: path, hidingDeleted: false)
        let property: Property = owner.properties[slot]
        let alias: SQL = newAlias()
        return (
            "(\(source(owner.table, as: alias, select: "\(alias).\(property.column)", where: "\(alias)._id = \(key)")))",
            property
        )
    }

    private static func tag(_ key: SQL, in table: TableMap) -> SQL { "\(key) + \(raw: String(table.tag(0)))" }

    /// Joins tests as a balanced tree, so that a long chain stays within SQLite's limit on depth.
    static func balanced(_ tests: ArraySlice<SQL>, _ word: String) -> SQL {
        if tests.count == 1 { return tests[tests.startIndex] }
        let middle: Int = tests.startIndex + tests.count / 2
        return "(\(balanced(tests[..<middle], word)) \(raw: word) \(balanced(tests[middle...], word)))"
    }
}
