import SchemaStore

/// The two tables from which a query's groups are read. For the revenue of each country, largest first:
///
/// ```sql
/// WITH _objects AS (SELECT t0.country AS _c0, t0.total AS _c1 FROM Invoice AS t0),
///     _groups AS MATERIALIZED (SELECT o._c0 AS _c0, schemagen_sum(o._c1) AS _c1
///         FROM _objects AS o GROUP BY o._c0 HAVING schemagen_composed(o._c0))
/// SELECT g._c0, g._c1 FROM _groups AS g ORDER BY g._c1 DESC, g._c0
/// ```
///
/// Each gains a column whenever the level above it asks for a value that it has to work out.
///
/// The spellings of one text belong in one group. Nearly all text is in its composed form, so it is grouped by its bytes, which an
/// index can do. Any other key fails the statement before its first row. The query then runs again, grouped by `schemagen_fold`.
struct GroupTables {
    /// What the expression at hand is about.
    enum Level { case object, aggregate, group }

    var level: Level = .object
    var assumesComposedKeys: Bool = true
    /// The columns of `_objects` that have been asked for, by the shape of their terms.
    var known: [(shape: [SQLValue], column: QueryCompiler.Operand)] = []
    /// What the objects are grouped by, over `_objects`.
    var keys: [SQL] = []
    private(set) var objectColumns: [SQL] = []
    private(set) var groupColumns: [SQL] = []

    /// The name by which the next level knows an expression of this one.
    mutating func column(for expression: SQL, of level: Level) -> SQL {
        func place(in columns: inout [SQL]) -> Int {
            if !columns.contains(expression) { columns.append(expression) }
            return columns.firstIndex(of: expression) ?? 0
        }
        return SQL(raw: level == .object ? "o._c\(place(in: &objectColumns))" : "g._c\(place(in: &groupColumns))")
    }

    static func selection(of columns: [SQL]) -> SQL {
        columns.isEmpty ? "1" : columns.indices.map { "\(columns[$0]) AS _c\(raw: String($0))" }.joined()
    }
}

extension QueryCompiler {
    mutating func select(_ terms: [Term], from grouping: Grouping) throws -> SQL {
        groups.level = .aggregate
        var (keys, checks): ([Term], [SQL]) = (grouping.keys, [])
        for offset in keys.indices {
            if groups.assumesComposedKeys, case .folded(let text, .canonical) = keys[offset].kind {
                keys[offset] = text
                checks.append("schemagen_composed(\(try operand(text).sql))")
            }
            groups.keys.append(try operand(keys[offset]).sql)
        }
        groups.level = .group
        let selected: [SQL] = try terms.map { try operand($0).sql }
        let test: SQL = grouping.conditions.isEmpty ? "" : " WHERE \(try chain(grouping.conditions, "AND"))"
        var order: [SQL] = try grouping.order.map { try sortKey($0.term, isDescending: $0.isDescending) }
        order +=
            grouping.keepsOrder
            ? [groups.column(for: "min(o._place)", of: .aggregate)]
            : try keys.map { try sortKey($0, isDescending: false) }
        groups.level = .object
        var objects: SQL = try selectObjects(groups.objectColumns, inOrder: grouping.keepsOrder)
        if grouping.keepsOrder {
            name(objects, as: "_ordered")
            objects = "SELECT *, row_number() OVER () AS _place FROM _ordered"
        }
        name(objects, as: "_objects")
        var grouped: SQL = "SELECT \(GroupTables.selection(of: groups.groupColumns)) FROM _objects AS o"
        if !keys.isEmpty { grouped += " GROUP BY \(groups.keys.joined())" }
        if !checks.isEmpty { grouped += " HAVING \(checks.joined(" AND "))" }
        name(grouped, as: "_groups", isMaterialized: !checks.isEmpty)
        var sql: SQL = "SELECT \(selected.joined()) FROM _groups AS g\(test)"
        if !order.isEmpty { sql += " ORDER BY \(order.joined())" }
        return sql.limited(to: grouping.limit, skipping: grouping.offset)
    }

    /// The column that gives a term, if a lower level has to work it out.
    mutating func lowerColumn(for term: Term) throws -> Operand? {
        let level: GroupTables.Level = groups.level
        switch (level, term.kind) {
        case (.object, _), (_, .value), (_, .tooDeep): return nil
        // A subquery beneath one of these then runs once, for both the key and the value.
        case (.aggregate, .folded(_, .canonical)), (.aggregate, .rank): return nil
        case (.group, .aggregate): break
        case (.group, _) where term.hasAggregate: return nil
        default: break
        }
        let lower: GroupTables.Level = level == .group ? .aggregate : .object
        // Compiled again, a subquery would get other aliases, and so a second column.
        let shape: [SQLValue]? = lower == .object ? self.shape(of: term) : nil
        for entry in groups.known where entry.shape == shape { return entry.column }
        groups.level = lower
        defer { groups.level = level }
        var result: Operand
        if lower == .aggregate, case .aggregate(let function, let values) = term.kind {
            result = try aggregate(function, of: arguments(of: function, values))
        } else {
            result = try operand(term)
            // What depends on the key alone is the same in all the objects, but for how a text is spelt.
            if lower == .aggregate, !groups.keys.contains(result.sql) { result.sql = "min(\(result.sql))" }
        }
        result.sql = groups.column(for: result.sql, of: lower)
        if let shape { groups.known.append((shape, result)) }
        return result
    }

    /// A sum takes the two factors of a Decimal product, which saves writing each product as text and reading it again.
    private mutating func arguments(of function: Term.Aggregate, _ values: [Term]) throws -> [Operand] {
        guard case .sum = function, case .computed(let left, .multiply, let right, .decimal) = values[0].kind else {
            return try values.map { try operand($0) }
        }
        mayOverflow = true
        return [Operand(sql: "\(try number(left)), \(try number(right))")]
    }

    private func aggregate(_ function: Term.Aggregate, of values: [Operand]) -> Operand {
        switch function {
        case .count: return Operand(sql: "count(*)")
        case .sum(let kind):
            let zero: SQL = kind == .decimal ? "'0'" : kind == .integer ? "0" : "0.0"
            return Operand(sql: "coalesce(schemagen_sum(\(values[0].sql)), \(zero))", of: kind)
        case .mean(let kind): return Operand(sql: "schemagen_mean(\(values[0].sql))", of: kind)
        case .least, .greatest:
            let name: SQL = function == .least ? "min" : "max"
            guard values.count > 1 else {
                return Operand(sql: "\(name)(\(values[0].sql)\(values[0].collation))", type: values[0].type)
            }
            // The text rides behind its sort key, which is written so that it sorts as before, and holds no space.
            let key: SQL =
                "hex(iif(typeof(\(values[1].sql)) = 'text', \(values[1].sql), printf('%09d', \(values[1].sql))))"
            let best: SQL = "\(name)(CAST(\(key) || ' ' || \(values[0].sql) AS BLOB))"
            return Operand(sql: "CAST(substr(\(best), instr(\(best), x'20') + 1) AS TEXT)")
        }
    }

    private mutating func sortKey(_ term: Term, isDescending: Bool) throws -> SQL {
        let key: Operand = try operand(term)
        return "\(key.sql)\(key.collation)\(raw: isDescending ? " DESC" : "")"
    }
}
