import SchemaIR

/// Deletes what the objects of removed entities own through some cascades.
///
/// For `Draft.pages`, a recursive query gathers the pages of every draft in `_deleted`, then whatever those pages own, and so on.
/// The links to the gathered rows are cleared, and the rows deleted.
package struct RemovalCascade {
    /// Queries for a table's name and a key. The steps read what has been gathered so far as `found(place, id)`.
    package let seeds: [SQL]
    package let steps: [SQL]
    package let deletions: [SQL]

    /// Takes the cascades as `Entity.relationship`. It is nil if they reach nothing.
    init?(_ keys: [String], in layout: StoreLayout) {
        guard let cascade = layout.cascade(of: keys) else { return nil }
        (seeds, steps, deletions) = cascade
    }

    /// The whole of it, for SQLite.
    var statements: [String] {
        let query: SQL = "WITH RECURSIVE found(place, id) AS (\((seeds + steps).joined(" UNION "))) SELECT * FROM found"
        return ["CREATE TEMP TABLE _deleted AS \(query.text)"] + deletions.map(\.text)
    }
}

extension StoreLayout {
    fileprivate func cascade(of keys: [String]) -> (seeds: [SQL], steps: [SQL], deletions: [SQL])? {
        let removed: [String] = keys.map { String($0.prefix { $0 != "." }) }
        var (seeds, steps): ([SQL], [SQL]) = ([], [])
        var reached: [String] = []
        var affected: Set<String> = []
        func place(_ entity: String) -> SQL {
            affected.insert(table(of: entity))
            return SQL.texts([table(of: entity)])
        }
        /// The pairs of a cascade. A one-way cascade spares a member that over `holders` remaining objects hold.
        func owned(through side: Owned<Relationship>, by owners: [String], holders: SQL) -> SQL {
            reached += index.concreteFamily(of: side.property.destination)
            func pairs(of owners: [String]) -> SQL {
                "FROM (\(pairQuery(of: side))) WHERE owner IN (\(self.keys(of: owners, in: table(of: side.owner))))"
            }
            let remaining: SQL = pairs(of: index.concreteFamily(of: side.owner).filter { !removed.contains($0) })
            let sparing: SQL = " AND member NOT IN (SELECT member \(remaining) GROUP BY 1 HAVING count(*) > \(holders))"
            return "(SELECT owner, member \(pairs(of: owners))\(side.property.inverse == nil ? sparing : ""))"
        }
        for (key, entity) in zip(keys, removed) {
            for side in index.relationships(of: entity) {
                let destination: String = side.property.destination
                if key == PropertyPath(entity, side.property.name).description {
                    seeds.append(
                        "SELECT \(place(destination)), member FROM \(owned(through: side, by: [entity], holders: "0"))")
                }
                // The removed objects stay for `set` to read, unless they cannot be without what is deleted.
                guard side.property.isRequired else { continue }
                steps.append(
                    """
                    SELECT \(place(entity)), owner FROM found JOIN (\(pairQuery(of: side))) ON member = id \
                    WHERE place = \(place(destination)) AND owner IN (\(self.keys(of: [entity], in: table(of: entity))))
                    """)
            }
        }
        if seeds.isEmpty { return nil }
        var followed: Set<PropertyPath> = []
        while let entity = reached.popLast() {
            for side in index.relationships(of: entity)
            where side.property.deleteRule == .cascade && followed.insert(side.path).inserted {
                let owners: [String] = index.concreteFamily(of: side.owner).filter { !removed.contains($0) }
                steps.append(
                    """
                    SELECT \(place(side.property.destination)), member FROM found \
                    JOIN \(owned(through: side, by: owners, holders: "1")) ON owner = id WHERE place = \(place(side.owner))
                    """)
            }
        }
        var deletions: [SQL] = []
        for table in tables {
            for column in table.columns {
                guard let target = column.role == .key ? table.name : column.references, affected.contains(target)
                else {
                    continue
                }
                let action: SQL =
                    table.isJoin || column.role == .key
                    ? "DELETE FROM \(name: table.name)" : "UPDATE \(name: table.name) SET \(name: column.name) = NULL"
                let rows: SQL = "\(name: column.name) IN (SELECT id FROM temp._deleted WHERE place = \(place(target)))"
                deletions.append("\(action) WHERE \(rows)")
            }
        }
        return (seeds, steps, deletions)
    }
}
