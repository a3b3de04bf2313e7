import SchemaStore

// The queries by which a graph loads rows and follows links. Each starts from a list of keys, whatever its length,
// and CROSS JOIN keeps the list in the outer loop.

extension TableMap {
    /// The rows that exist, in the order of the keys.
    func rows(_ keys: [Int64]) -> SQL {
        "SELECT \(raw: selection) FROM \(keys: keys) AS k CROSS JOIN \(name: name) AS t0 ON t0._id = k.value"
    }

    /// The key and the entity of each row that exists.
    func kinds(_ keys: [Int64]) -> SQL {
        let kind: SQL = isShared ? "t0._entity" : .literal(.text(name))
        return "SELECT t0._id, \(kind) FROM \(keys: keys) AS k CROSS JOIN \(name: name) AS t0 ON t0._id = k.value"
    }
}

extension Side {
    /// Each member's row or its key alone, then its owner's offset in `owners`, then its position if it has one.
    func members(of owners: [Int64], withRows: Bool) -> SQL {
        let table: TableMap = destination.table
        let alias: SQL = pairs.isJoin ? "p" : "t0"
        var sql: SQL = withRows ? "SELECT \(raw: table.selection)" : "SELECT \(alias).\(name: pairs.member)"
        sql += ", k.rowid"
        if let position = pairs.position { sql += ", \(alias).\(name: position)" }
        sql += " FROM \(keys: owners) AS k CROSS JOIN \(name: pairs.table) AS \(alias)"
        sql += " ON \(alias).\(name: pairs.owner) = k.value"
        if withRows && pairs.isJoin {
            sql += " CROSS JOIN \(table.quotedName) AS t0 ON t0._id = p.\(name: pairs.member)"
        }
        return sql
    }

    /// Pairs of a destination and its owner.
    func destinations(of owners: [Int64]) -> SQL { follow(from: pairs.owner, to: pairs.member, owners) }

    /// Pairs of an owner and its destination.
    func holders(of destinations: [Int64]) -> SQL { follow(from: pairs.member, to: pairs.owner, destinations) }

    private func follow(from start: String, to end: String, _ keys: [Int64]) -> SQL {
        """
        SELECT p.\(name: end), k.value FROM \(keys: keys) AS k CROSS JOIN \(name: pairs.table) AS p \
        ON p.\(name: start) = k.value WHERE p.\(name: end) IS NOT NULL
        """
    }

    /// A row if, for one of the owners of a one-to-one, the two ends disagree.
    func unmirrored(by inverse: Side, among owners: [Int64]) -> SQL {
        """
        SELECT 1 FROM \(keys: owners) AS k CROSS JOIN \(owner.table.quotedName) AS o ON o._id = k.value \
        WHERE o.\(column) IS NOT (SELECT d._id FROM \(inverse.owner.table.quotedName) AS d WHERE d.\(inverse.column) = o._id)
        """
    }

    /// The number of members of the first owner that exists and breaks a count limit. Counting stops past the limit.
    func brokenCount(among owners: [Int64]) -> SQL {
        let most: Int64 = Int64(declaration.maxCount ?? .max)
        let least: Int64 = Int64(declaration.minCount)
        return """
            SELECT (SELECT count(*) FROM (SELECT 1 FROM \(name: pairs.table) AS p WHERE p.\(name: pairs.owner) = o._id \
            LIMIT \(.integer(most == .max ? least : most + 1)))) AS _members \
            FROM \(keys: owners) AS k CROSS JOIN \(owner.table.quotedName) AS o ON o._id = k.value \
            WHERE _members NOT BETWEEN \(.integer(least)) AND \(.integer(most)) LIMIT 1
            """
    }
}

extension EntityMap {
    /// The test that a row is of this entity or a descendant, or nil if all the rows of its table are.
    func kindTest(on alias: SQL) -> SQL? {
        guard declaration.parent != nil else { return nil }
        return "\(alias)._entity IN (\(mapping.family(of: self).map { SQL.literal(.text($0.name)) }.joined()))"
    }
}
