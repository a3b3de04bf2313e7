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
        var joins: [(slots: [Int], alias: ServerSQL, clause: ServerSQL)] = []
    }

    let map: StoreMap
    var views: UnsavedViews
    /// The tables that the query reaches through relationships.
    private(set) var reachedTables: [TableMap] = []
    private var scopes: [Scope]
    private var aliases: Int = 0

    init(_ entity: EntityMap, as scope: Int64, in map: StoreMap, seeing unsaved: UnsavedRows?) {
        (self.map, views) = (map, UnsavedViews(map, unsaved))
        scopes = [Scope(number: scope, alias: "t0", entity: entity)]
    }

    /// How many subqueries the term at hand lies in.
    var depth: Int { scopes.count - 1 }

    /// What follows the query's own table. Ask for it once all the terms are compiled.
    var joins: ServerSQL { scopes[0].joins.map(\.clause).joined("") }

    func entity(at path: Path) throws -> EntityMap {
        try path.slots.reduce(scopes[offset(of: path)].entity) { $0.relationship(at: $1).destination }
    }

    /// The name of the row at the end of a path, whose columns are null if there is none.
    func alias(at path: Path) throws -> ServerSQL {
        let offset: Int = try offset(of: path)
        if path.slots.isEmpty { return scopes[offset].alias }
        if let join = scopes[offset].joins.first(where: { $0.slots == path.slots }) { return join.alias }
        let (key, table): (ServerSQL, TableMap) = try storedKey(at: path)
        let alias: ServerSQL = newAlias()
        scopes[offset].joins.append(
            (path.slots, alias, " LEFT JOIN \(views.source(table)) AS \(alias) ON \(alias)._id = \(key)"))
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

    /// The FROM and the WHERE of a subquery for the members of a to-many that pass a test.
    func members(_ path: Path, slot: Int, as scope: Int64, passing test: () throws -> ServerSQL?) throws -> ServerSQL {
        let owner: ServerSQL = try key(at: path).sql
        let relationship: RelationshipMap = try entity(at: path).relationship(at: slot)
        let (table, pairs, alias): (TableMap, StoreMap.Pairs, ServerSQL) = (
            relationship.destinationTable, map.pairs(of: relationship), newAlias()
        )
        reachedTables.append(table)
        scopes.append(Scope(number: scope, alias: alias, entity: relationship.destination))
        let passes: ServerSQL? = try test()
        var from: ServerSQL = "\(views.source(table)) AS \(alias)\(scopes.removeLast().joins.map(\.clause).joined(""))"
        var holder: ServerSQL = alias
        if relationship.pairs.isJoin {
            holder = newAlias()
            let source: ServerSQL = "\(views.source(ofPairs: relationship)) AS \(holder)"
            let needsMembers: Bool = passes != nil || views.changes(to: table)?.deleted.isEmpty == false
            from = needsMembers ? "\(from) JOIN \(source) ON \(alias)._id = \(holder).\(pairs.member)" : source
        } else if let toOne = relationship.inverse {
            views.note(toOne)
        }
        return "FROM \(from) WHERE \(holder).\(pairs.owner) = \(owner)\(passes.map { " AND \($0)" } ?? "")"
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
