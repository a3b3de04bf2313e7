import SchemaStore

// The queries that load rows and follow links. Each starts from a list of keys, whatever its length, and CROSS JOIN
// keeps the list in the outer loop.

extension Property {
    var column: SQL { .name(columnName) }
    var indexedColumn: SQL { .name(indexedColumnName) }
}

extension TableMap {
    var quotedName: SQL { .name(name) }

    /// The rows that exist, in the order of the keys.
    func rows(_ keys: [Int64], selecting columns: SQL) -> SQL {
        "SELECT \(columns) FROM \(keys: keys) AS k CROSS JOIN \(name: name) AS t0 ON t0._id = k.value"
    }

    /// The key and the entity of each row that exists.
    func kinds(_ keys: [Int64]) -> SQL {
        rows(keys, selecting: "t0._id, \(isShared ? "t0._entity" : SQL.literal(.text(name)))")
    }
}

extension RelationshipMap {
    /// Each member's columns or its key alone, then its owner's offset in `owners`, then its position if it has one.
    func members(of owners: [Int64], selecting columns: SQL?) -> SQL {
        let alias: SQL = pairs.isJoin ? "p" : "t0"
        var sql: SQL = "SELECT \(columns ?? "\(alias).\(name: pairs.member)"), k.rowid"
        if let position = pairs.position { sql += ", \(alias).\(name: position)" }
        sql += " FROM \(keys: owners) AS k CROSS JOIN \(name: pairs.table) AS \(alias)"
        sql += " ON \(alias).\(name: pairs.owner) = k.value"
        if columns != nil && pairs.isJoin {
            sql += " CROSS JOIN \(destination.table.quotedName) AS t0 ON t0._id = p.\(name: pairs.member)"
        }
        return sql
    }

    /// Pairs of an owner and a member.
    func links(at end: LinkEnd, _ keys: [Int64]) -> SQL {
        let (near, far): (String, String) = end == .owner ? (pairs.owner, pairs.member) : (pairs.member, pairs.owner)
        return """
            SELECT p.\(name: pairs.owner), p.\(name: pairs.member) FROM \(keys: keys) AS k \
            CROSS JOIN \(name: pairs.table) AS p ON p.\(name: near) = k.value WHERE p.\(name: far) IS NOT NULL
            """
    }

    /// A row if, for one of the owners of a one-to-one, the two ends disagree.
    func unmirrored(by inverse: RelationshipMap, among owners: [Int64]) -> SQL {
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

    /// The column list and the VALUES of an INSERT. Each row binds `leading`, `columns`, and then their folded keys.
    func insertion(after leading: [SQL], rows: Int = 1) -> SQL {
        var names: [SQL] = leading + columns.map(\.column) + foldedCells.map { attributes[$0].indexedColumn }
        var values: [SQL] = names.map { _ in "?" }
        if table.isShared {
            names.append("_entity")
            values.append(.literal(.text(name)))
        }
        return "(\(names.joined())) VALUES \(repeatElement("(\(values.joined()))" as SQL, count: rows).joined())"
    }
}
