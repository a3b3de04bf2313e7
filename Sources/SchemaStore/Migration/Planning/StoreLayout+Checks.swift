import SchemaIR

// Queries for the rows that break a rule of the schema which the tables do not enforce by themselves.
extension StoreLayout {
    /// The condition that picks the rows of some entities from the table that they share, or nil if it has no others.
    func rows(of entities: [String]) -> SQL? {
        guard let table = entities.first.map(table(of:)) else { return "0 = 1" }
        if !index.hasChildren(table) || Set(entities).isSuperset(of: index.concreteFamily(of: table)) { return nil }
        return "\(SQL.column(Column.entity, of: table)) IN (\(SQL.texts(entities)))"
    }

    /// A query for the keys of the objects of some entities that share a table.
    package func keys(of entities: [String], in table: String) -> SQL {
        "SELECT \(SQL.column(Column.key, of: table)) FROM \(name: table)\(SQL.filter(rows(of: entities)))"
    }

    /// A query for the owners, members and positions of one side of a link, under those names.
    package func pairQuery(of side: Owned<Relationship>) -> SQL {
        let pairs: PairColumns = pairs(of: side)
        let (owner, member): (SQL, SQL) = (
            .column(pairs.owner, of: pairs.table), .column(pairs.member, of: pairs.table)
        )
        let position: SQL = pairs.position.map { .column($0, of: pairs.table) } ?? "CAST(NULL AS BIGINT)"
        return """
            SELECT \(owner) AS owner, \(member) AS member, \(position) AS position FROM \(name: pairs.table) \
            WHERE \(pairs.owner == Column.key ? member : owner) IS NOT NULL
            """
    }

    /// Every check of an entity's own properties.
    package func checks(of entity: Entity) -> [RowCheck] {
        let values: [RowCheck?] = entity.attributes.filter { !$0.isTransient }
            .map { valueCheck(of: Owned($0, owner: entity.name)) }
        let sides: [Owned<Relationship>] = entity.relationships.map { Owned($0, owner: entity.name) }
        return (values + sides.map(countCheck)).compactMap { $0 } + linkChecks(of: entity)
    }

    /// The checks that rows are of real entities, and that links end at objects of the right ones.
    func linkChecks(of entity: Entity) -> [RowCheck] {
        var checks: [RowCheck] = entity.relationships.flatMap { linkChecks(of: Owned($0, owner: entity.name)) }
        if entity.parent == nil, index.hasChildren(entity.name) || entity.isAbstract {
            let known: SQL? =
                index.hasChildren(entity.name)
                ? "\(name: Column.entity) NOT IN (\(SQL.texts(index.concreteFamily(of: entity.name))))" : nil
            checks.append(
                RowCheck(
                    query: "SELECT \(name: Column.key) FROM \(name: entity.name)\(SQL.filter(known))",
                    entity: entity.name, problem: "a row of \(entity.name) is of no entity that can have objects"))
        }
        return checks
    }

    func linkChecks(of side: Owned<Relationship>) -> [RowCheck] {
        let destination: String = side.property.destination
        let members: SQL = keys(of: index.concreteFamily(of: destination), in: table(of: destination))
        let owners: SQL = keys(of: index.concreteFamily(of: side.owner), in: table(of: side.owner))
        let pairs: SQL = pairQuery(of: side)
        var found: [(SQL, String)] = [
            ("SELECT DISTINCT owner FROM (\(pairs)) WHERE member NOT IN (\(members))", "points at no \(destination)")
        ]
        if side.property.inverse == nil {
            found.append(
                (
                    "SELECT DISTINCT owner FROM (\(pairs)) WHERE owner NOT IN (\(owners))",
                    "has links of no \(side.owner)"
                ))
        }
        let link: Link = index.link(of: side)
        if link.kind == .oneToOne || link.isSymmetric, let inverse = index.inverse(of: side.property) {
            let lacking: SQL =
                "SELECT owner, member FROM (\(pairs)) EXCEPT SELECT member, owner FROM (\(pairQuery(of: inverse)))"
            found.append(("SELECT owner FROM (\(lacking))", "is not mirrored by \(inverse.path)"))
        }
        return found.map {
            RowCheck(query: $0, entity: side.owner, property: side.property.name, problem: "\(side.path) \($1)")
        }
    }

    /// The check of a required to-one, or of a to-many's counts. It is nil where there is no limit to check.
    package func countCheck(of side: Owned<Relationship>) -> RowCheck? {
        let counts: ClosedRange<Int> = side.property.counts
        guard counts.lowerBound > 0 || side.property.maxCount != nil else { return nil }
        let owners: SQL = keys(of: index.concreteFamily(of: side.owner), in: table(of: side.owner))
        let grouped: SQL = "SELECT owner FROM (\(pairQuery(of: side))) GROUP BY owner HAVING count(*)"
        let range: SQL = "BETWEEN \(raw: String(counts.lowerBound)) AND \(raw: String(counts.upperBound))"
        return RowCheck(
            query: counts.lowerBound > 0 ? "\(owners) EXCEPT \(grouped) \(range)" : "\(grouped) NOT \(range)",
            entity: side.owner, property: side.property.name,
            problem: "\(side.path) "
                + (side.property.isToMany ? "does not hold \(side.property.countSpelling)" : "is nil, but is required"))
    }

    /// The check of an attribute's type and bounds. It is nil where the column's definition ensures them.
    func valueCheck(of attribute: Owned<Attribute>) -> RowCheck? {
        let table: String = table(of: attribute.owner)
        let value: SQL = .column(column(of: attribute.path), of: table)
        var suspects: [SQL] = suspicion(of: value, for: attribute.property).map { [$0] } ?? []
        if !attribute.property.type.isOptional, table != attribute.owner { suspects.append("\(value) IS NULL") }
        if suspects.isEmpty { return nil }
        let filter: SQL = .filter(rows(of: index.concreteFamily(of: attribute.owner)), "(\(suspects.joined(" OR ")))")
        return RowCheck(
            query: "SELECT \(name: Column.key), schemagen_problem(\(value)) FROM \(name: table)\(filter)",
            entity: attribute.owner, property: attribute.property.name,
            problem: "\(attribute.path) holds a value that it may not",
            judge: { [index] value in
                index.problem(with: value, for: attribute.property).map { "\(attribute.path) \($0.explanation)" }
            })
    }

    /// The common types are judged in SQL, which is several times quicker than calling back for each row.
    private func suspicion(of value: SQL, for attribute: Attribute) -> SQL? {
        if case .enumeration(let name) = attribute.type.unwrapped {
            return "\(value) NOT IN (\(SQL.texts(index.enums[name]?.cases.map(\.name) ?? [])))"
        }
        if let range = attribute.type.scalar == .bool ? 0...1 : attribute.type.scalar?.integerRange {
            let low: Int64 = max(range.lowerBound, attribute.bounds.min.flatMap { Int64($0) } ?? .min)
            let high: Int64 = min(range.upperBound, attribute.bounds.max.flatMap { Int64($0) } ?? .max)
            return low == .min && high == .max
                ? nil : "\(value) NOT BETWEEN \(raw: String(low)) AND \(raw: String(high))"
        }
        let takesAnything: Bool = attribute.type.scalar?.column.values == .all
        return takesAnything && attribute.bounds.isEmpty ? nil : "schemagen_problem(\(value)) IS NOT NULL"
    }
}

extension TableIndex {
    /// A query for the rows that share their values with another.
    package var duplicates: SQL {
        let columns: [SQL] = keys.map { .column($0.property, of: table) }
        let present: SQL = columns.map { "\($0) IS NOT NULL" }[...].balanced("AND")
        return """
            SELECT \(name: Column.key) FROM (SELECT \(name: Column.key), \
            count(*) OVER (PARTITION BY \(columns.joined())) AS copies \
            FROM \(name: table)\(SQL.filter(condition, present))) WHERE copies > 1
            """
    }
}
