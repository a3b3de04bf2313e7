import SchemaIR
import SchemaStore

/// Gives one object too many links of a relationship, and another too few.
struct LinkPlanter {
    let side: Owned<Relationship>
    /// Whether the limits are on the side itself, and not on its inverse.
    let isOwn: Bool
    let layout: StoreLayout

    func plant(beyond counts: ClosedRange<Int>, in connection: Connection) throws {
        let index: SchemaIndex = layout.index
        let pairs: PairColumns = layout.pairs(of: side)
        let link: Link = index.link(of: side)
        let (holder, held): (String, String) = isOwn ? (pairs.owner, pairs.member) : (pairs.member, pairs.owner)
        let ends: [String] = isOwn ? [side.owner, side.property.destination] : [side.property.destination, side.owner]
        let holders: [Int64] = try connection.keys(of: index.concreteFamily(of: ends[0]), in: layout)
        guard let crowded = holders.first, let bare = holders.last else { return }
        let table: SQL = .name(pairs.table)
        let old: ClosedRange<Int> =
            isOwn ? side.property.counts : index.inverse(of: side.property)?.property.counts ?? 0...Int.max
        if counts.upperBound < old.upperBound {
            let members: [Int64] = try connection.keys(of: index.concreteFamily(of: ends[1]), in: layout).filter {
                $0 != bare
            }
            try connection.unlink(
                where: "\(name: holder) = \(.integer(crowded))", in: pairs, isMutual: link.isSymmetric)
            for member in members.prefix(min(counts.upperBound + 2, old.upperBound)) {
                let (one, other): (SQLValue, SQLValue) = (.integer(crowded), .integer(member))
                if pairs.isJoin {
                    let mirror: SQL = link.isSymmetric ? ", (\(other), \(one))" : ""
                    try connection.execute(
                        "INSERT OR IGNORE INTO \(table) (\(name: holder), \(name: held)) VALUES (\(one), \(other))\(mirror)"
                    )
                } else {
                    try connection.execute(
                        "UPDATE OR IGNORE \(table) SET \(name: holder) = \(one) WHERE \(name: held) = \(other)")
                }
            }
        }
        guard counts.lowerBound > old.lowerBound else { return }
        let links: [Int64] = try connection.rows(
            "SELECT \(name: held) FROM \(table) WHERE \(name: holder) = \(.integer(bare))"
        )
        .compactMap { $0[0].integer }
        let surplus: [Int64] = Array(links.dropFirst(old.lowerBound))
        if link.kind == .manyToOne && holder == Column.key || pairs.isJoin {
            try connection.unlink(
                where: "\(name: holder) = \(.integer(bare)) AND \(name: held) IN \(keys: surplus)", in: pairs,
                isMutual: link.isSymmetric)
        } else {
            // These members may require their owner, so they go themselves.
            try connection.prune(surplus, in: layout)
        }
    }
}

extension Connection {
    fileprivate func unlink(where condition: SQL, in pairs: PairColumns, isMutual: Bool) throws {
        guard pairs.isJoin else {
            let column: String = pairs.owner == Column.key ? pairs.member : pairs.owner
            try execute("UPDATE OR IGNORE \(name: pairs.table) SET \(name: column) = NULL WHERE \(condition)")
            return
        }
        try execute("DELETE FROM \(name: pairs.table) WHERE \(condition)")
        guard isMutual else { return }
        try execute(
            "DELETE FROM \(name: pairs.table) WHERE (target, source) NOT IN (SELECT source, target FROM \(name: pairs.table))"
        )
    }
}
