import SchemaPostgres

/// The rows that a query's closures are about, and the tables that they reach through to-ones.
///
/// Each to-one that is followed becomes a LEFT JOIN beside its closure's own table. So the server is free to start from either
/// end, as it would not be with a subquery for each value.
final class QueryScopes {
    private struct Scope {
        let number: Int64
        let alias: ServerSQL
        let entity: EntityMap
        var joins: [(slots: [Int], alias: ServerSQL, source: ServerSQL, key: ServerSQL)] = []
        /// How many subqueries its most deeply nested one lies in, counting that one.
        var deepest: Int = 0

        func clauses(isFenced: Bool) -> ServerSQL {
            joins.map { _, alias, source, key in
                isFenced
                    ? " LEFT JOIN LATERAL (SELECT * FROM \(source) WHERE _id = \(key) OFFSET 0) AS \(alias) ON true"
                    : " LEFT JOIN \(source) AS \(alias) ON \(alias)._id = \(key)"
            }.joined("")
        }
    }

    let map: StoreMap
    var views: UnsavedViews
    /// The tables that the query reaches through relationships.
    private(set) var reachedTables: [TableMap] = []
    private var scopes: [Scope]
    /// For each scope but the first, the to-many whose members it is about, and the key of its owner.
    private var lists: [(relationship: RelationshipMap, owner: ServerSQL)] = []
    private var aliases: Int = 0

    init(_ entity: EntityMap, as scope: Int64, in map: StoreMap, seeing unsaved: UnsavedRows?) {
        (self.map, views) = (map, UnsavedViews(map, unsaved))
        scopes = [Scope(number: scope, alias: "t0", entity: entity)]
    }

    /// What follows the query's own table. Ask for it once all the terms are compiled.
    var joins: ServerSQL { scopes[0].clauses(isFenced: false) }

    func entity(at path: Path) throws -> EntityMap {
        try path.slots.reduce(scopes[offset(of: path)].entity) { $0.relationship(at: $1).destination }
    }

    /// The name of the row at the end of a path, whose columns are null if there is none.
    func alias(at path: Path) throws -> ServerSQL {
        let offset: Int = try offset(of: path)
        var alias: ServerSQL = scopes[offset].alias
        if let join = scopes[offset].joins.first(where: { $0.slots == path.slots }) { return join.alias }
        for count in path.slots.indices.map({ $0 + 1 }) {
            let start = Path(path.scope, through: Array(path.slots.prefix(count)))
            if let join = scopes[offset].joins.first(where: { $0.slots == start.slots }) {
                alias = join.alias
                continue
            }
            let (key, table): (ServerSQL, TableMap) = try storedKey(at: start)
            alias = newAlias()
            scopes[offset].joins.append((start.slots, alias, views.source(table), key))
        }
        return alias
    }

    /// With `isFolded`, it gives an attribute's folded key in place of its value.
    func column(at path: Path, slot: Int, isFolded: Bool = false) throws -> Expression {
        let property: Property = try entity(at: path).properties[slot]
        views.note(property)
        let column: ServerColumn = isFolded ? map[property.table][property.indexedColumnName] : map[property]
        return Expression(column, of: try alias(at: path), isJoined: !path.slots.isEmpty)
    }

    /// The key at the end of a path, even if that object's delete is pending. An index can serve a test of it.
    func storedKey(at path: Path) throws -> (sql: ServerSQL, table: TableMap) {
        let table: TableMap = try entity(at: path).table
        guard let last = path.slots.last else { return ("\(try alias(at: path))._id", table) }
        reachedTables.append(table)
        return (try column(at: path.parent, slot: last).sql, table)
    }

    /// The deleted rows that a to-one no longer counts as pointing at.
    func hiddenKeys(at path: Path) throws -> Set<Int64> {
        if let last = path.slots.last, try entity(at: path.parent).relationship(at: last).outlastsDestination {
            return []
        }
        return views.changes(to: try entity(at: path).table)?.deleted ?? []
    }

    /// The key at the end of a path, or null if that object is deleted.
    func key(at path: Path) throws -> Expression {
        let (key, table): (ServerSQL, TableMap) = try storedKey(at: path)
        guard !path.slots.isEmpty, try !hiddenKeys(at: path).isEmpty, let deleted = views.deletedKeys(of: table) else {
            return Expression(key, .integer, mayBeNil: !path.slots.isEmpty)
        }
        return Expression("(CASE WHEN \(key) NOT IN \(deleted) THEN \(key) END)", .integer)
    }

    /// Starts on the test of a to-many's members.
    func enter(_ path: Path, slot: Int, as scope: Int64) throws {
        let relationship: RelationshipMap = try entity(at: path).relationship(at: slot)
        lists.append((relationship, try key(at: path).sql))
        reachedTables.append(relationship.destinationTable)
        scopes.append(Scope(number: scope, alias: newAlias(), entity: relationship.destination))
        for offset in scopes.indices { scopes[offset].deepest = max(scopes[offset].deepest, scopes.count - 1) }
    }

    /// Gives the FROM and the WHERE of a subquery for the members that pass the test.
    ///
    /// The server may test every row of a table before it picks the members, and copies a test into both halves of a view. Either
    /// multiplies its work at each level. So where subqueries lie more than two deep, each finds its rows first, behind an OFFSET.
    func leave(passing passes: ServerSQL?) -> ServerSQL {
        let (own, (relationship, owner)): (Scope, (RelationshipMap, ServerSQL)) = (
            scopes.removeLast(), lists.removeLast()
        )
        let (table, pairs, alias): (TableMap, StoreMap.Pairs, ServerSQL) = (
            relationship.destinationTable, map.pairs(of: relationship), own.alias
        )
        var (from, holder): (ServerSQL, ServerSQL) = ("\(views.source(table)) AS \(alias)", alias)
        if relationship.pairs.isJoin {
            holder = newAlias()
            let source: ServerSQL = "\(views.source(ofPairs: relationship)) AS \(holder)"
            let needsMembers: Bool = passes != nil || views.changes(to: table)?.deleted.isEmpty == false
            from = needsMembers ? "\(from) JOIN \(source) ON \(alias)._id = \(holder).\(pairs.member)" : source
        } else if let toOne = relationship.inverse {
            views.note(toOne)
        }
        let isMember: ServerSQL = "\(holder).\(pairs.owner) = \(owner)"
        guard let passes else { return "FROM \(from) WHERE \(isMember)" }
        guard own.deepest > 2 else {
            return "FROM \(from)\(own.clauses(isFenced: false)) WHERE \(isMember) AND \(passes)"
        }
        // The last OFFSET keeps an EXISTS from being planned in two ways.
        return
            "FROM (SELECT \(alias).* FROM \(from) WHERE \(isMember) OFFSET 0) AS \(alias)\(own.clauses(isFenced: true)) WHERE \(passes) OFFSET 0"
    }

    private func offset(of path: Path) throws -> Int {
        guard let offset = scopes.lastIndex(where: { $0.number == path.scope }) else {
            throw PersistenceError(foreignFieldOf: scopes[0].entity)
        }
        return offset
    }

    private func newAlias() -> ServerSQL {
        aliases += 1
        return "t\(aliases)"
    }
}

extension Path {
    /// The same without its last to-one.
    fileprivate var parent: Path { Path(scope, through: slots.dropLast()) }
}
