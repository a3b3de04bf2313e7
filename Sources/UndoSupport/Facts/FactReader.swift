import RuntimeSupport

/// Collects facts as the store has them and as a context does.
struct FactReader {
    /// `before` is the store's value. `after` is the context's, as if nothing in it were deleted.
    private(set) var facts: FactChanges = [:]
    private let rows: RowInspector
    /// By tagged key.
    private let deletes: Set<Int64>
    /// The ordered lists that have changed.
    private var orders: Set<Fact> = []

    init(_ rows: RowInspector, deleting groups: [KeyGroup]) {
        (self.rows, deletes) = (rows, Set(groups.lazy.flatMap { $0.keys.lazy.map($0.table.tag) }))
    }

    /// How a context differs from the store, given its pending deletes or some others.
    static func changes(in context: RecordedContext, deleting others: [KeyGroup]? = nil) throws -> FactChanges {
        var changes: FactChanges = [:]
        guard !context.isClean else { return changes }
        try context.withRows { rows, _ in
            let deletes: [KeyGroup] = others ?? rows.pendingDeletes
            var reader = FactReader(rows, deleting: deletes)
            try reader.addEdits()
            try reader.addRows(deletes, withColumns: true)
            try reader.addLinks(of: deletes)
            try reader.addConsequences()
            for (fact, change) in reader.facts {
                let after: Fact.Value = reader.visible(change.after, of: fact)
                if !after.isSame(as: change.before) { changes[fact] = Fact.Change(before: change.before, after: after) }
            }
            if changes.hasNewRows { changes = changes.rekeyed(by: rows.lastingKey) }
        }
        return changes
    }

    /// What the app would see, for a fact that has been collected.
    func visibleValue(of fact: Fact) -> Fact.Value { visible(facts[fact]?.after ?? .absent, of: fact) }

    func isDeleted(_ fact: Fact) -> Bool { deletes.contains(fact.tag) || rows.isGone(fact.key, in: fact.table) }

    /// Call it first, since `addLinks` leaves a fact as it finds it.
    mutating func addEdits() throws {
        for row in rows.editedRows {
            if !row.isStored { add(row, withColumns: true) }
            for column in row.editedColumns { add(column, of: row) }
            for relationship in row.departures { addDeparture(of: row.key, from: relationship) }
            for relationship in row.entity.toManys {
                guard let (added, removed) = row.edits(to: relationship) else { continue }
                if relationship.isOrdered { orders.insert(Fact(.order, relationship, of: row.key)) }
                guard relationship.writesPairs else { continue }
                func pair(_ member: Int64) -> Fact { Fact(.pair, relationship, of: row.key, member: member) }
                for key in removed { facts[pair(key)] = Fact.Change(before: .absent, after: .absent) }
                for key in added { facts[pair(key)] = Fact.Change(before: .absent, after: .present) }
                guard row.isStored, !removed.isEmpty || added.contains(where: \.isRowKey) else { continue }
                try rows.forEachStoredLink(relationship, at: .owner, [row.key]) { facts[pair($1)]?.before = .present }
            }
        }
    }

    /// Adds the lives of those saved rows that exist. Their columns, if they are asked for, are read again.
    mutating func addRows(_ groups: [KeyGroup], withColumns: Bool) throws {
        for group in groups {
            try rows.forEachStoredRow(in: group, isRefreshing: withColumns) { add($0, withColumns: withColumns) }
        }
    }

    /// Adds the saved pairs that some rows are in, and the to-ones that lead to them.
    mutating func addLinks(of groups: [KeyGroup]) throws {
        for group in groups {
            for relationship in group.table.incoming where relationship.writesPairs || !relationship.isToMany {
                try addLinks(relationship, at: .member, group.keys)
            }
            for relationship in group.table.outgoing where relationship.writesPairs {
                try addLinks(relationship, at: .owner, group.keys)
            }
        }
    }

    /// Adds what follows from the links that change: the order of their lists, and that the members of a deleted owner
    /// have left it, though they are still linked.
    private mutating func addConsequences() throws {
        for (fact, change) in facts where fact.kind == .value || fact.kind == .pair {
            guard let relationship = fact.relationship else { continue }
            let isChanged: Bool = !visible(change.after, of: fact).isSame(as: change.before)
            for (value, isLinked) in [(change.before, false), (change.after, change.after.isPresent)] {
                guard let other = fact.destination(with: value) else { continue }
                for (side, owner, member) in [(relationship, fact, other), (relationship.inverse, other, fact)] {
                    guard let side else { continue }
                    if side.isOrdered, isChanged { orders.insert(Fact(.order, side, of: owner.key)) }
                    if side.deletesOrphans, isLinked, deletes.contains(owner.tag) {
                        addDeparture(of: member.key, from: side)
                    }
                }
            }
        }
        for fact in orders {
            guard let toMany = fact.relationship else { continue }
            let owner: RowInspector.Row? = isDeleted(fact) ? nil : try rows.row(fact.key, in: fact.table)
            let members: [Int64] = owner.map { rows.members(toMany, of: $0) } ?? []
            facts[fact] = Fact.Change(
                before: .order(fact.key.isRowKey ? try rows.storedMembers(toMany, of: fact.key) : []),
                after: .order(members.filter { !isDeleted(Fact(life: $0, in: toMany.destinationTable)) }))
        }
    }

    private func visible(_ value: Fact.Value, of fact: Fact) -> Fact.Value {
        isDeleted(fact) || fact.destination(with: value).map(isDeleted) == true ? .absent : value
    }

    private mutating func add(_ row: RowInspector.Row, withColumns: Bool) {
        let life: Fact.Value = .row(row.entity, rank: row.rank)
        facts[Fact(life: row.key, in: row.table)] = Fact.Change(before: row.isStored ? life : .absent, after: life)
        guard withColumns else { return }
        for column in row.entity.columns { add(column, of: row) }
    }

    private mutating func add(_ column: Property, of row: RowInspector.Row) {
        func value(_ value: RowInspector.Value) -> Fact.Value {
            guard let toOne = column as? RelationshipMap else { return value.isNull ? .absent : .attribute(value) }
            guard let key = value.key, !rows.isGone(key, in: toOne.destinationTable) else { return .absent }
            return .link(key)
        }
        let present: Fact.Value = value(row.value(of: column))
        facts[Fact(.value, column, of: row.key)] = Fact.Change(
            before: row.isStored ? row.original(of: column).map(value) ?? present : .absent, after: present)
    }

    private mutating func addDeparture(of key: Int64, from relationship: RelationshipMap) {
        facts[Fact(.departure, relationship, of: key)] = Fact.Change(before: .absent, after: .present)
    }

    private mutating func addLinks(_ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64]) throws {
        try rows.forEachStoredLink(relationship, at: end, keys) { owner, member in
            let (fact, value): (Fact, Fact.Value) =
                relationship.isToMany
                ? (Fact(.pair, relationship, of: owner, member: member), .present)
                : (Fact(.value, relationship, of: owner), .link(member))
            if facts[fact] == nil { facts[fact] = Fact.Change(before: value, after: value) }
        }
    }
}
