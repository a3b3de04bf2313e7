import SchemaIR
import SchemaStore

/// Turns a query into SQL that sees the store through the unsaved changes.
struct QueryCompiler {
    /// The row that one closure of the query is about.
    private struct Scope {
        let number: Int64
        let alias: SQL
        let entity: EntityMap
        /// The slots of the columns that are read.
        var slots: [Int] = []
    }

    /// Which rows of its own table a query reads. The tables that it reaches are always read as they are at present.
    enum Rows: Equatable {
        /// As if the unsaved changes had been saved.
        case present
        /// The same, given that no other stored row can be in the answer.
        case presentAmongStored([Int64])
        /// Only the stored rows that are neither edited nor deleted.
        case unedited
        /// Each row as it is stored, and again as it is edited.
        case everyVersion
        /// The same, of any of the table's entities, and with ties in any order.
        case sample
        /// Only the new and the edited rows.
        case edited
    }

    let entity: EntityMap
    let overlay: Overlay?
    /// The identity of the store.
    let store: String
    /// The tables that the query reaches through relationships.
    private(set) var reachedTables: [TableMap] = []
    let hasPendingKeys: Bool
    var groups: GroupTables = GroupTables()
    /// Whether something has been compiled that can fail the statement.
    var mayOverflow: Bool = false
    private var scopes: [Scope]
    private var nesting: ExpressionNesting = ExpressionNesting()
    private var plan: QueryPlan
    private let rows: Rows
    private var aliases: Int = 0
    /// Whether what is being compiled is worked out for every row, so that a join costs less than a subquery.
    private var mayJoin: Bool = false
    private var joins: [SQL] = []

    init(_ query: PlannedQuery) {
        (plan, entity, store, overlay, rows) = (query.plan, query.entity, query.store, query.overlay, query.rows)
        if rows == .sample, !plan.order.isEmpty { plan.breaksTies = false }
        scopes = [Scope(number: plan.scope, alias: "t0", entity: entity)]
        (hasPendingKeys, groups.assumesComposedKeys) = (query.hasPendingKeys, query.assumesComposedKeys)
    }

    mutating func compile(_ output: QueryOutput) throws -> SQL {
        let statement: SQL = try select(output)
        return completing(statement)
    }

    private mutating func select(_ output: QueryOutput) throws -> SQL {
        if case .columns = output { mayJoin = true }
        switch output {
        case .rows: return try select(entity.table.selection, width: entity.table.columnNames.count)
        case .keys: return try select("t0._id AS _id", width: 1)
        case .unorderedKeys: return try select("t0._id", width: 1, needsOrder: false)
        case .sortKeys: return try select(operand(plan.order[0].term).sql, width: 1)
        case .count: return "SELECT count(*) FROM (\(try select("1", width: 1, needsOrder: false)))"
        case .columns(let terms, let grouping?): return try select(terms, from: grouping)
        case .columns(let terms, nil):
            return try select(GroupTables.selection(of: terms.map { try operand($0).sql }), width: max(1, terms.count))
        case .extreme(let term, let isGreatest):
            if plan.limit == nil, let head = plan.head(for: output, of: entity) {
                // SQLite's own `max` can miss the end of a descending index.
                (plan.conditions, plan.order, plan.limit) = (head.conditions, head.order, head.limit)
                plan.breaksTies = false
            }
            let field: Operand = try operand(term)
            let function: SQL = isGreatest ? "max" : "min"
            return "SELECT \(function)(_c0\(field.collation)) FROM (\(try selectObjects([field.sql], inOrder: false)))"
        }
    }

    /// A subquery for some values of each object, whose columns are `_c0` and so on.
    mutating func selectObjects(_ values: [SQL], inOrder: Bool) throws -> SQL {
        let needsOrder: Bool = inOrder || plan.limit != nil || plan.offset > 0
        // A limit keeps SQLite from dropping the order, and from running a value's own subquery at each use of the value.
        if inOrder || aliases > 0 { plan.limit = plan.limit ?? .max }
        return try select(GroupTables.selection(of: values), width: max(1, values.count), needsOrder: needsOrder)
    }

    mutating func name(_ select: SQL, as name: SQL, isMaterialized: Bool = false) {
        nesting.name(select, as: name, isMaterialized: isMaterialized)
    }

    func shape(of term: Term) -> [SQLValue] { term.shape(in: plan.scope) }

    /// What a row of the query's own table, called `t0`, has to pass.
    mutating func rowTest() throws -> SQL? {
        var test: SQL? = plan.conditions.isEmpty ? nil : try chain(plan.conditions, "AND")
        if let filters = plan.filters, !filters.isEmpty {
            let passes: SQL = try nested(costing: ExpressionNesting.Cost.call) { "+(\(try $0.chain(filters, "AND")))" }
            test = test.map { "\($0) AND \(passes)" } ?? passes
        }
        if let isKind = kindTest() { test = test.map { "\($0) AND \(isKind)" } ?? isKind }
        return test
    }

    /// A statement that holds compiled expressions, with all that they refer to.
    func completing(_ statement: SQL) -> SQL { nesting.completing(statement) }

    private mutating func select(_ columns: SQL, width: Int, needsOrder: Bool = true) throws -> SQL {
        mayJoin = false
        var test: SQL? = try rowTest()
        var unsavedTest: SQL?
        if let (rank, among) = plan.after {
            let (first, others): (SQL, SQL) = (
                test.map { "\($0) AND " } ?? "", try among.map { " OR \(try condition($0.negated))" } ?? ""
            )
            test = "\(first)(t0._id > \(.integer(rank))\(others))"
            unsavedTest = "\(first)(t0._rank > \(.integer(rank))\(others))"
        }
        let keys: [Operand] = needsOrder ? try plan.order.map { try operand($0.term) } : []
        let directions: [SQL] = plan.order.map { $0.isDescending ? " DESC" : "" }
        // Any other index would only be SQLite's guess at a better start.
        let byKey: Bool = plan.conditions.contains { if case .among(_, nil, _) = $0.kind { true } else { false } }
        var sql: SQL
        if needsOrder, isEdited(entity.table), rows != .unedited {
            // A compound can only be ordered by its own columns.
            let selected: SQL = ([columns] + keys.map(\.sql)).joined()
            sql = source(
                entity.table, as: "t0", select: "\(selected), t0._id", unsaved: "\(selected), t0._rank", where: test,
                unsavedWhere: unsavedTest, reading: rows, byKey: byKey)
            let terms: [SQL] = keys.indices.map {
                "\(raw: String(width + 1 + $0))\(keys[$0].collation)\(directions[$0])"
            }
            let arrival: [SQL] = plan.breaksTies ? [SQL(raw: String(width + 1 + keys.count))] : []
            sql += " ORDER BY \((terms + arrival).joined())"
        } else {
            sql = source(
                entity.table, as: "t0", select: columns, where: test, unsavedWhere: unsavedTest, reading: rows,
                byKey: byKey)
            if needsOrder {
                let terms: [SQL] = zip(keys, directions).map { "\($0.sql)\($0.collation)\($1)" }
                sql += " ORDER BY \((plan.breaksTies ? terms + ["t0._id"] : terms).joined())"
            }
        }
        return sql.limited(to: plan.limit, skipping: plan.offset)
    }

    /// The plus keeps SQLite from starting at the index of entities, where the query has a better start.
    private func kindTest() -> SQL? {
        guard rows != .sample, let test = entity.kindTest(on: "t0") else { return nil }
        let hasBetterStart: Bool =
            plan.filters != nil || plan.conditions.contains { $0.isIndexed(of: entity, in: plan.scope) }
        return hasBetterStart ? "+\(test)" : test
    }

    /// Compiles an expression that has others inside it.
    mutating func nested(costing cost: Int, _ compile: (inout QueryCompiler) throws -> SQL) rethrows -> SQL {
        let entry: (outer: Int, movesOut: Bool) = nesting.enter(costing: cost)
        let expression: SQL = try compile(&self)
        return nesting.leave(entry, with: expression)
    }

    private mutating func newAlias() -> SQL {
        aliases += 1
        return SQL(raw: "t\(aliases)")
    }

    /// Selects from a table through the unsaved changes. The test stands in each branch, so that each can use its indexes.
    private func source(
        _ table: TableMap, as alias: SQL, select columns: SQL, unsaved: SQL? = nil, where test: SQL?,
        unsavedWhere unsavedTest: SQL? = nil,
        reading rows: Rows = .present, byKey: Bool = false
    ) -> SQL {
        var limit: SQL?
        var isStoredByKey: Bool = byKey
        if case .presentAmongStored(let keys) = rows {
            (limit, isStoredByKey) = ("\(alias)._id IN \(keys: keys)", true)
        } else if let overlay, rows != .everyVersion, rows != .sample,
            isEdited(table) || overlay.tablesWithDeletes.contains(table.number)
        {
            limit = "\(QueryCompiler.tag("\(alias)._id", in: table)) NOT IN _hidden"
        }
        var sql: SQL = "SELECT \(columns) FROM \(table.quotedName) AS \(alias)"
        if isStoredByKey { sql.appendLiteral(" NOT INDEXED") }
        let joined: SQL = alias == "t0" ? joins.joined("") : ""
        sql += joined
        // The stored values of an edited row must not make the query overflow.
        let (first, second): (SQL?, SQL?) = mayOverflow ? (limit, test) : (test, limit)
        if let first {
            sql.appendLiteral(" WHERE ")
            sql += first
        }
        if let second { sql += " \(raw: first == nil ? "WHERE" : "AND") \(second)" }
        guard isEdited(table), rows != .unedited else { return sql }
        sql = rows == .edited ? "" : "\(sql) UNION ALL "
        sql += "SELECT \(unsaved ?? columns) FROM \(name: Overlay.rows(of: table)) AS \(alias)"
        if byKey { sql.appendLiteral(" NOT INDEXED") }
        sql += joined
        if let test = unsavedTest ?? test { sql += " WHERE \(test)" }
        return sql
    }

    /// Selects a row for each member of a to-many that passes a test.
    mutating func members(_ path: Path, slot: Int, scope: Int64, _ test: Term?) throws -> SQL {
        let (owner, ownerEntity): (SQL, EntityMap) = try ownerKey(at: path)
        let relationship: RelationshipMap = ownerEntity.relationship(at: slot)
        let alias: SQL = newAlias()
        var isMember: SQL = "\(alias).\(name: relationship.pairs.owner) = \(owner)"
        if relationship.pairs.isJoin {
            let (from, to): (SQL, SQL) = (.name(relationship.pairs.owner), .name(relationship.pairs.member))
            let pair: SQL = newAlias()
            // SQLite would list all the owner's pairs to find one.
            let wanted: SQL? = test?.onlyRow(in: scope).map { "\(.integer($0.key(in: entity.mapping)))" }
            func select(from table: String, as name: SQL) -> SQL {
                let sql: SQL = "SELECT \(name).\(to) FROM \(name: table) AS \(name) WHERE \(name).\(from) = \(owner)"
                return wanted.map { "\(sql) AND \(name).\(to) = \($0)" } ?? sql
            }
            var pairs: SQL = select(from: relationship.pairs.table, as: pair)
            if let table = overlay?.editedPairs(of: relationship) {
                let edits: SQL = select(from: table, as: "e")
                pairs += " AND NOT EXISTS (\(edits) AND e.\(to) = \(pair).\(to)) UNION ALL \(edits) AND e.linked"
            }
            if test == nil, overlay?.activity(in: relationship.destination.table).changes ?? 0 == 0 {
                reachedTables.append(relationship.destination.table)
                return pairs
            }
            isMember = "\(alias)._id IN (\(pairs))"
        }
        let table: TableMap = relationship.destination.table
        reachedTables.append(table)
        guard let test else { return source(table, as: alias, select: "1", where: isMember) }
        scopes.append(Scope(number: scope, alias: alias, entity: relationship.destination))
        let aliasesBefore: Int = aliases
        let passes: SQL = try condition(test)
        let slots: [Int] = scopes.removeLast().slots
        guard aliases > aliasesBefore, isEdited(table) else {
            return source(table, as: alias, select: "1", where: "\(isMember) AND \(passes)")
        }
        // A test with subqueries stands only once, or each level would double the statement. The LIMIT keeps SQLite from
        // copying it into the branches itself.
        let read: [Property] = relationship.destination.properties.filter { slots.contains($0.slot) }
        let columns: [SQL] = ["_id"] + read.map(\.column) + read.filter { $0.ignoring != nil }.map(\.indexedColumn)
        let members: SQL = source(
            table, as: alias, select: columns.map { "\(alias).\($0) AS \($0)" }.joined(), where: isMember)
        return "SELECT 1 FROM (\(members) LIMIT -1) AS \(alias) WHERE \(passes)"
    }

    /// Among unsaved changes the key stands several times, and deep inside. So one that is a subquery always moves out.
    private mutating func ownerKey(at path: Path) throws -> (sql: SQL, entity: EntityMap) {
        guard overlay != nil, path.slots.count > 1 else { return try key(at: path, hidingDeleted: true) }
        let entry: (outer: Int, movesOut: Bool) = nesting.enter(costing: ExpressionNesting.Cost.call, movesOut: true)
        let (key, entity): (SQL, EntityMap) = try key(at: path, hidingDeleted: true)
        return (nesting.leave(entry, with: key), entity)
    }

    private func isEdited(_ table: TableMap) -> Bool { overlay?.editedTables.contains(table.number) == true }

    /// The key of the object at the end of a path. A to-one that points at a deleted object reads as null, but
    /// testing for that keeps an index from being used, so it is left out where it makes no difference.
    mutating func key(at path: Path, hidingDeleted: Bool) throws -> (sql: SQL, entity: EntityMap) {
        guard let last = path.slots.last else {
            guard let scope = scopes.last(where: { $0.number == path.scope }) else {
                throw PersistenceError(foreignFieldOf: entity)
            }
            return ("\(scope.alias)._id", scope.entity)
        }
        let (column, property): (SQL, Property) = try column(
            at: Path(scope: path.scope, slots: path.slots.dropLast()), slot: last)
        let relationship: RelationshipMap = property.owner.relationship(at: last)
        let table: TableMap = relationship.destination.table
        reachedTables.append(table)
        guard hidingDeleted, !relationship.outlastsDestination,
            overlay?.tablesWithDeletes.contains(table.number) == true
        else {
            return (column, relationship.destination)
        }
        return (
            "(CASE WHEN \(QueryCompiler.tag(column, in: table)) IN _deleted THEN NULL ELSE \(column) END)",
            relationship.destination
        )
    }

    /// Whether a path ends at one of some rows. Deleted ones are left out here, so that an index can be used.
    mutating func test(_ path: Path, endsAt rows: [Int64]) throws -> SQL {
        let (key, end): (SQL, EntityMap) = try key(at: path, hidingDeleted: false)
        var present: [Int64] = rows
        if let overlay, !outlastsDestination(path) { present.removeAll { overlay.deletes($0, in: end.table) } }
        return present.count == 1 ? "\(key) = \(.integer(present[0]))" : "\(key) IN \(keys: present)"
    }

    /// Whether a path ends at no object. Where few rows are deleted, it names them, so that an index can be used.
    mutating func test(isEmpty path: Path) throws -> SQL {
        let (key, end): (SQL, EntityMap) = try key(at: path, hidingDeleted: path.slots.count != 1)
        guard path.slots.count == 1, let overlay, overlay.tablesWithDeletes.contains(end.tableNumber),
            !outlastsDestination(path)
        else { return "\(key) IS NULL" }
        if QueryProber.hidesMany(of: end.table, in: overlay) {
            return "(\(key) IS NULL OR \(QueryCompiler.tag(key, in: end.table)) IN _deleted)"
        }
        return "(\(key) IS NULL OR \(key) IN \(keys: overlay.deletedKeys(in: end.table)))"
    }

    private func outlastsDestination(_ path: Path) -> Bool {
        guard let last = path.slots.last else { return false }
        let owner: EntityMap? = entity(at: Path(scope: path.scope, slots: path.slots.dropLast()))
        return owner?.relationship(at: last).outlastsDestination == true
    }

    /// Nil for a path of another query.
    func entity(at path: Path) -> EntityMap? {
        path.slots.reduce(scopes.last { $0.number == path.scope }?.entity) { $0?.relationship(at: $1).destination }
    }

    mutating func hidden(_ column: Term.Hidden, at path: Path) throws -> SQL {
        let (key, end): (SQL, EntityMap) = try ownerKey(at: path)
        if column == .entity, !end.table.isShared { return .literal(.text(end.name)) }
        if column == .arrival, !isEdited(end.table) { return key }
        let alias: SQL = newAlias()
        return column == .entity
            ? "(\(source(end.table, as: alias, select: "\(alias)._entity", where: "\(alias)._id = \(key)")))"
            : "coalesce((SELECT _rank FROM \(name: Overlay.rows(of: end.table)) AS \(alias) WHERE \(alias)._id = \(key)), \(key))"
    }

    /// With `isIndexed`, it gives an attribute's folded key in place of its value.
    mutating func column(at path: Path, slot: Int, isIndexed: Bool = false) throws -> (sql: SQL, property: Property) {
        if path.slots.isEmpty, let offset = scopes.lastIndex(where: { $0.number == path.scope }) {
            let property: Property = scopes[offset].entity.properties[slot]
            // The outermost scope always has all its columns.
            if offset > 0 { scopes[offset].slots.append(slot) }
            return ("\(scopes[offset].alias).\(isIndexed ? property.indexedColumn : property.column)", property)
        }
        if let (alias, owner) = try join(path) {
            let property: Property = owner.properties[slot]
            return ("\(alias).\(isIndexed ? property.indexedColumn : property.column)", property)
        }
        let entry: (outer: Int, movesOut: Bool) = nesting.enter(costing: ExpressionNesting.Cost.subquery)
        let (key, owner): (SQL, EntityMap) = try key(at: path, hidingDeleted: false)
        let property: Property = owner.properties[slot]
        let alias: SQL = newAlias()
        // A key that is a subquery gets a name, or with two branches each step of a path would double the statement.
        let name: SQL? = path.slots.count > 1 && isEdited(owner.table) ? newAlias() : nil
        let test: SQL = "\(alias)._id = \(name.map { "\($0).value" } ?? key)"
        let column: SQL = isIndexed ? property.indexedColumn : property.column
        let value: SQL = "(\(source(owner.table, as: alias, select: "\(alias).\(column)", where: test)))"
        let sql: SQL = name.map { "(SELECT \(value) FROM (SELECT \(key) AS value) AS \($0))" } ?? value
        return (nesting.leave(entry, with: sql), property)
    }

    /// The alias of a join to the destination of one of the query's own to-ones, if that table has no unsaved changes.
    private mutating func join(_ path: Path) throws -> (alias: SQL, entity: EntityMap)? {
        guard mayJoin, path.scope == plan.scope, path.slots.count == 1, joins.count < 8 else { return nil }
        let (key, end): (SQL, EntityMap) = try key(at: path, hidingDeleted: false)
        if isEdited(end.table) || overlay?.tablesWithDeletes.contains(end.tableNumber) == true { return nil }
        let alias = SQL(raw: "j\(path.slots[0])")
        let clause: SQL = " LEFT JOIN \(end.table.quotedName) AS \(alias) ON \(alias)._id = \(key)"
        if !joins.contains(clause) { joins.append(clause) }
        return (alias, end)
    }

    static func tag(_ key: SQL, in table: TableMap) -> SQL { "\(key) + \(raw: String(table.tag(0)))" }
}

extension SQL {
    /// Given a limit that it can read, SQLite may think a sort cheaper than an index. From 3.47 on it reads a bound one too,
    /// by preparing the statement again at each run.
    consuming func limited(to limit: Int?, skipping offset: Int) -> SQL {
        if limit != nil || offset > 0 { self += " LIMIT \(.integer(Int64(limit ?? -1))) + 0" }
        if offset > 0 { self += " OFFSET \(.integer(Int64(offset)))" }
        return self
    }
}
