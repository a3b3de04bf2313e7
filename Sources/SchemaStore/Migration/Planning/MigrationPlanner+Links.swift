import SchemaIR

/// Where the pairs of a link of the new schema come from.
enum LinkTransfer {
    case empty
    /// They stay in the columns or the join table of an old link, whose side is given for the new first side.
    case carried(Owned<Relationship>)
    /// They pass through a temporary table with the columns of a join table.
    case pairs(String)
}

extension MigrationPlanner {
    /// The links that one side had, for the objects of some old entities.
    private struct Origin {
        var side: Owned<Relationship>
        var entities: [String]
        var fates: MemberFates
    }

    private func origins(of side: Owned<Relationship>?) -> [Origin] {
        guard let side else { return [] }
        return (relationshipMatches[side.path] ?? []).compactMap { match in
            match.old.map {
                Origin(
                    side: $0, entities: match.entities, fates: matching.members(from: $0.property, to: side.property))
            }
        }
        .filter { !$0.fates.isRetargeted }
    }

    func planTransfer(of link: Link) {
        let isDecided: Bool = [link.first, link.second].contains { $0.map { isSet($0.path) } ?? false }
        let (firsts, seconds): ([Origin], [Origin]) = (origins(of: link.first), origins(of: link.second))
        if firsts.isEmpty && seconds.isEmpty && !isDecided {
            transfers[link.first.path] = .empty
        } else if !isDecided, let first = firsts.first, isCarried(link, firsts: firsts, seconds: seconds) {
            transfers[link.first.path] = .carried(first.side)
        } else {
            let table: String = ".pairs of \(link.first.path)"
            transfers[link.first.path] = .pairs(table)
            gather(link, into: table, isDecided: isDecided)
        }
    }

    private func isCarried(_ link: Link, firsts: [Origin], seconds: [Origin]) -> Bool {
        guard firsts.count == 1, seconds.count <= 1, let first = firsts.first?.side else { return false }
        let isWhole: Bool = (firsts + seconds).allSatisfy {
            $0.fates.removed.isEmpty && $0.fates.excluded.isEmpty
                && Set($0.entities).isSuperset(of: old.index.concreteFamily(of: $0.side.owner))
        }
        // An order that the members had by their values has to be written out as positions.
        let keepsOrder: Bool = zip([link.first, link.second], [firsts, seconds]).allSatisfy { side, origins in
            if case .sorted = origins.first?.side.property.order { side?.property.order != .manual } else { true }
        }
        let before: Link = old.index.link(of: first)
        let inverse: PropertyPath? = old.index.inverse(of: first.property)?.path
        guard isWhole, keepsOrder, seconds.allSatisfy({ $0.side.path == inverse }) else { return false }
        switch link.kind {
        case .oneToOne: return before.kind == .oneToOne && !seconds.isEmpty
        case .manyToOne: return !first.property.isToMany
        case .manyToMany: return before.kind == .manyToMany && before.first.path == first.path
        }
    }

    private func gather(_ link: Link, into table: String, isDecided: Bool) {
        let activity: String = "Moving the links of \(link.first.path)"
        run(
            """
            CREATE TEMP TABLE \(name: table) (source BIGINT, target BIGINT, source_position BIGINT, \
            target_position BIGINT, PRIMARY KEY (source, target))\(raw: lookUp == nil ? " WITHOUT ROWID" : "")
            """, activity)
        var ends: [(side: Owned<Relationship>, owner: String, member: String)] = [
            (link.first, Column.source, Column.target)
        ]
        if let second = link.second { ends.append((second, Column.target, Column.source)) }
        for (side, owner, member) in ends {
            for (_, query) in decisions(for: side) {
                run(
                    "INSERT INTO temp.\(name: table) (\(raw: owner), \(raw: member)) \(query) ON CONFLICT DO NOTHING",
                    activity)
            }
        }
        var agreements: [RowCheck] = []
        for (side, owner, member) in ends {
            let decided: Set<String> = Set(decisions(for: side).map(\.entity))
            let overruled: [String] = new.index.inverse(of: side.property).map(decisions)?.map(\.entity) ?? []
            for var origin in origins(of: side) {
                origin.entities.removeAll(where: decided.contains)
                if origin.entities.isEmpty { continue }
                checkExcludedMembers(of: origin, becoming: side)
                let pairs: SQL = surviving(origin, becoming: side)
                // Where the other side is set, this one gives only the positions of the pairs that stay.
                let stays: [SQL] = overruled.map {
                    """
                    (member NOT IN (\(old.keys(of: [$0], in: old.table(of: $0)))) OR EXISTS (SELECT 1 FROM \
                    temp.\(name: table) WHERE \(raw: owner) = owner AND \(raw: member) = member))
                    """
                }
                run(
                    """
                    INSERT INTO temp.\(name: table) (\(raw: owner), \(raw: member), \(raw: owner)_position) \
                    SELECT * FROM (\(pairs)) WHERE \(stays.isEmpty ? "true" : stays.joined(" AND ")) \
                    ON CONFLICT (source, target) DO UPDATE SET \(raw: owner)_position = excluded.\(raw: owner)_position
                    """, activity)
                let owners: SQL = old.keys(of: origin.entities, in: old.table(of: origin.side.owner))
                agreements.append(
                    check(
                        side, "does not agree with its new inverse",
                        """
                        SELECT DISTINCT \(raw: owner) FROM (SELECT \(raw: owner), \(raw: member) FROM \
                        temp.\(name: table) WHERE \(raw: owner) IN (\(owners)) EXCEPT SELECT owner, member FROM (\(pairs)))
                        """))
            }
        }
        run("CREATE INDEX temp.\(name: table + " by target") ON \(name: table) (target)", activity)
        let isNewlyPaired: Bool = changes(within: new.table(of: link.first.owner)).contains {
            $0.kind == .inverseChanged && $0.propertiesToCheck.contains(link.first.path)
        }
        if isNewlyPaired && !isDecided { plan.operations += agreements.map(MigrationPlan.Operation.check) }
        for (side, owner, _) in ends where !side.property.isToMany {
            let query: SQL = "SELECT \(raw: owner) FROM temp.\(name: table) GROUP BY 1 HAVING count(*) > 1"
            var crowded: RowCheck = check(side, "would hold more than one object", query)
            crowded.followsDecision = isDecided
            plan.operations.append(.check(crowded))
        }
    }

    private func check(_ side: Owned<Relationship>, _ problem: String, _ query: SQL) -> RowCheck {
        let check: RowCheck = RowCheck(
            query: query, entity: side.owner, property: side.property.name, problem: "\(side.path) \(problem)")
        return blame(check, on: side.path)
    }

    /// For each old entity whose to-one the author sets, a query for the owners and their destinations.
    private func decisions(for side: Owned<Relationship>) -> [(entity: String, query: SQL)] {
        guard isSet(side.path) else { return [] }
        return matching.formerEntities(within: side.owner).compactMap { entity in
            guard let (written, key) = expression(for: side.property.name, ofOld: entity) else { return nil }
            let table: String = old.table(of: entity)
            let sql: SQL = lookUp?(entity, .decision(key: key), .column(Column.key, of: table)) ?? written
            var value: SQL = sql
            if step.applicability.action(for: .set(key: key)) != .run,
                let kept = origins(of: side).first(where: { $0.entities.contains(entity) })?.side,
                !kept.property.isToMany
            {
                value = "coalesce(\(SQL.column(old.column(of: kept.path), of: table)), \(sql))"
            }
            return (
                entity,
                """
                SELECT * FROM (SELECT \(name: Column.key), \(value) AS "new member" FROM \(name: table)\
                \(SQL.filter(old.rows(of: [entity]))) LIMIT \(raw: String(Int64.max))) WHERE "new member" IS NOT NULL
                """
            )
        }
    }

    /// The old pairs whose two ends stay in the link, with the positions that the new side needs.
    private func surviving(_ origin: Origin, becoming side: Owned<Relationship>) -> SQL {
        let destination: String = origin.side.property.destination
        var position: SQL = side.property.order == .manual ? "position" : "CAST(NULL AS BIGINT)"
        if side.property.order == .manual, case .sorted(let keys) = origin.side.property.order {
            let order: SQL =
                lookUp?(destination, .ranks(keys, enumOrders: enumOrders), "pair.member")
                ?? old.ordering(keys, ofMembersOf: destination, key: "pair.member", enumOrders: enumOrders)
            position =
                "row_number() OVER (PARTITION BY owner ORDER BY \(order)) * \(raw: String(PairColumns.positionGap))"
        }
        func within(_ column: SQL, _ entities: [String], of entity: String) -> SQL? {
            Set(entities).isSuperset(of: old.index.concreteFamily(of: entity))
                ? nil : "\(column) IN (\(old.keys(of: entities, in: old.table(of: entity))))"
        }
        let filter: SQL = .filter(
            within("owner", origin.entities, of: origin.side.owner),
            within("member", origin.fates.kept, of: destination))
        return "SELECT owner, member, \(position) FROM (\(old.pairQuery(of: origin.side))) AS pair\(filter)"
    }

    /// A narrower destination drops no link by itself. Members that lose the inverse were allowed to by that removal.
    private func checkExcludedMembers(of origin: Origin, becoming side: Owned<Relationship>) {
        let excluded: [String] = origin.fates.excluded.filter { entity in
            origin.side.property.inverse.map { matching.newName(ofProperty: $0, of: entity) != nil } ?? true
        }
        guard let first = excluded.first else { return }
        let query: SQL = """
            SELECT DISTINCT owner FROM (\(old.pairQuery(of: origin.side))) \
            WHERE member IN (\(old.keys(of: excluded, in: old.table(of: first)))) \
            AND owner IN (\(old.keys(of: origin.entities, in: old.table(of: origin.side.owner))))
            """
        plan.operations.append(.check(check(side, "holds an object that is no \(side.property.destination)", query)))
    }
}

extension StoreLayout {
    /// The terms of an ORDER BY that sorts the objects with the given key as an `orderBy` does.
    /// `enumOrders` ranks the enums that this layout's schema does not.
    package func ordering(_ keys: [SortKey], ofMembersOf entity: String, key: SQL, enumOrders: [String: [String]] = [:])
        -> SQL
    {
        let attributes: [Owned<Attribute>] = index.storedAttributes(of: entity)
        let enumOrders: [String: [String]] = index.enums.compactMapValues(\.ranking).merging(enumOrders) { own, _ in own
        }
        let terms: [SQL] = keys.compactMap { sortKey in
            guard let attribute = attributes.first(where: { $0.property.name == sortKey.property }) else { return nil }
            let order = ValueOrder(of: attribute.property, isNatural: sortKey.isNatural, enumOrders: enumOrders)
            let value: SQL = """
                (SELECT sorted.\(name: column(of: attribute.path)) FROM \(name: table(of: entity)) AS sorted \
                WHERE sorted.\(name: Column.key) = \(key))
                """
            return "\(order.sortKey(of: value))\(order.collation)\(raw: sortKey.isDescending ? " DESC" : "")"
        }
        return (terms + [key]).joined()
    }
}
