import SchemaIR
import SchemaStore

/// Gives some objects too many links of a relationship, and others too few.
struct LinkPlanter {
    /// How many get each, since a repair that is about something else may happen to delete some. Long lists get fewer.
    static func holderCount(beyond counts: ClosedRange<Int>) -> Int {
        counts.upperBound == .max ? 10 : min(10, max(2, 1000 / (counts.upperBound + 1)))
    }

    let side: Owned<Relationship>
    /// Whether the limits are on the side itself, and not on its inverse.
    let isOwn: Bool
    let layout: StoreLayout

    private var pairs: PairColumns { layout.pairs(of: side) }
    private var link: Link { layout.index.link(of: side) }
    private var holder: String { isOwn ? pairs.owner : pairs.member }
    private var held: String { isOwn ? pairs.member : pairs.owner }

    func plant(beyond counts: ClosedRange<Int>, in connection: Connection) throws {
        let index: SchemaIndex = layout.index
        let ends: [String] = isOwn ? [side.owner, side.property.destination] : [side.property.destination, side.owner]
        let holders: [Int64] = try connection.keys(of: index.concreteFamily(of: ends[0]), in: layout)
        let count: Int = min(LinkPlanter.holderCount(beyond: counts), (holders.count + 1) / 2)
        let bare: ArraySlice<Int64> = holders.suffix(count)
        let old: ClosedRange<Int> =
            isOwn ? side.property.counts : index.inverse(of: side.property)?.property.counts ?? 0...Int.max
        if counts.upperBound < old.upperBound {
            // A member with one holder is not taken from one that needs it.
            let needed: [Int64] =
                pairs.isJoin ? [] : try bare.flatMap { try links(of: $0, in: connection).prefix(old.lowerBound) }
            let spared: Set<Int64> = Set(bare + needed)
            let members: [Int64] = try connection.keys(of: index.concreteFamily(of: ends[1]), in: layout).filter {
                !spared.contains($0)
            }
            let share: Int = min(counts.upperBound + 2, old.upperBound)
            for (offset, key) in holders.prefix(count).enumerated() {
                try crowd(key, with: members.dropFirst(offset * share).prefix(share), in: connection)
            }
        }
        for key in bare where counts.lowerBound > old.lowerBound {
            try strip(key, keeping: old.lowerBound, in: connection)
        }
    }

    private func crowd(_ key: Int64, with members: ArraySlice<Int64>, in connection: Connection) throws {
        let (pairs, isMutual): (PairColumns, Bool) = (pairs, link.isSymmetric)
        let (table, holder, held): (SQL, SQL, SQL) = (.name(pairs.table), .name(holder), .name(held))
        guard !members.isEmpty else { return }
        try connection.unlink(where: "\(holder) = \(.integer(key))", in: pairs, isMutual: isMutual)
        for member in members {
            let (one, other): (SQLValue, SQLValue) = (.integer(key), .integer(member))
            if pairs.isJoin {
                let mirror: SQL = isMutual ? ", (\(other), \(one))" : ""
                try connection.execute(
                    "INSERT OR IGNORE INTO \(table) (\(holder), \(held)) VALUES (\(one), \(other))\(mirror)")
            } else {
                try connection.execute("UPDATE OR IGNORE \(table) SET \(holder) = \(one) WHERE \(held) = \(other)")
            }
        }
    }

    private func links(of key: Int64, in connection: Connection) throws -> [Int64] {
        try connection.rows("SELECT \(name: held) FROM \(name: pairs.table) WHERE \(name: holder) = \(.integer(key))")
            .compactMap { $0[0].integer }
    }

    private func strip(_ key: Int64, keeping count: Int, in connection: Connection) throws {
        let surplus: [Int64] = Array(try links(of: key, in: connection).dropFirst(count))
        if link.kind == .manyToOne && holder == Column.key || pairs.isJoin {
            try connection.unlink(
                where: "\(name: holder) = \(.integer(key)) AND \(name: held) IN \(keys: surplus)", in: pairs,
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
