import SchemaPostgres

/// The rules that no constraint knows, as statements that fail. They follow a save's writes, and come before its COMMIT.
struct SaveChecks {
    private let changes: ChangeSet
    private let locks: SaveLocks
    private let map: StoreMap

    init(_ changes: ChangeSet, locks: SaveLocks, in map: StoreMap) {
        (self.changes, self.locks, self.map) = (changes, locks, map)
    }

    func commands() -> [Command] {
        var all: [Command] = changes.deletes.flatMap { group in
            group.table.incoming.filter(\.outlastsDestination).map { checkNone($0, pointAt: group.keys) }
        }
        for updates in changes.updates {
            for case let toOne as RelationshipMap in updates.slots.map({ updates.entity.properties[$0] }) {
                if let inverse = toOne.inverse, !inverse.isToMany {
                    all.append(checkMirror(of: toOne, by: inverse, among: updates.keys))
                }
            }
        }
        return all + (changes.counted + locks.losingMembers).filter { !$0.owners.isEmpty }.map(checkCounts)
    }

    private func checkNone(_ toOne: RelationshipMap, pointAt keys: [Int64]) -> Command {
        refusing("SELECT 0 FROM \(map[toOne.table].name) WHERE \(map[toOne].name) = ANY(\(keys: keys))") { _ in
            PersistenceError(dangling: toOne)
        }
    }

    /// Each end of a one-to-one has a column. If the two were read at different times, an edit may have reached only one.
    private func checkMirror(of toOne: RelationshipMap, by inverse: RelationshipMap, among owners: [Int64]) -> Command {
        refusing(
            """
            SELECT 0 FROM \(map[toOne.table].name) AS o LEFT JOIN \(map[inverse.table].name) AS d ON d.\(map[inverse].name) = o._id \
            WHERE o._id = ANY(\(keys: owners)) AND o.\(map[toOne].name) IS DISTINCT FROM d._id
            """
        ) { _ in PersistenceError(.conflict, at: toOne, "was changed by another writer") }
    }

    /// Counting stops past the limit.
    private func checkCounts(of relationship: RelationshipMap, owners: [Int64]) -> Command {
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        let (least, most): (Int, Int) = (relationship.declaration.minCount, relationship.declaration.maxCount ?? .max)
        return refusing(
            """
            SELECT c.members FROM \(map[relationship.table].name) AS o, LATERAL (SELECT count(*) AS members FROM \
            (SELECT FROM \(pairs.table) AS p WHERE p.\(pairs.owner) = o._id LIMIT \(most == .max ? least : most + 1)) AS m) AS c \
            WHERE o._id = ANY(\(keys: owners.map { locks.keys[$0] })) AND c.members NOT BETWEEN \(least) AND \(most)
            """
        ) { PersistenceError(count: $0, breaking: relationship) }
    }

    /// Fails if a query gives a row, whose number is passed on.
    private func refusing(_ query: ServerSQL, _ explain: @escaping (Int) -> PersistenceError) -> Command {
        Command(
            "SELECT \(map.namespace.refusal("n")) FROM (\(query) LIMIT 1) AS broken(n)",
            explain: { $0.refusal.map(explain) })
    }
}
