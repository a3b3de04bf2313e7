/// Collects facts as the store has them and as a graph does. The session must be on one snapshot.
struct FactReader {
    /// `before` is the store's value. `after` is the graph's, as if nothing in it were deleted.
    private(set) var facts: FactChanges = [:]
    private let graph: ObjectGraph
    private let deletes: PendingDeletes
    /// The ordered lists that have edits of their own.
    private var orders: Set<Fact> = []

    init(_ graph: ObjectGraph, deleting deletes: PendingDeletes) { (self.graph, self.deletes) = (graph, deletes) }

    /// The facts in which the graph, with its deletes, differs from the store.
    var changes: FactChanges {
        var result: FactChanges = [:]
        for (fact, change) in facts {
            let after: FactValue = visibleValue(of: fact)
            if !after.isSame(as: change.before) { result[fact] = FactChange(before: change.before, after: after) }
        }
        return result
    }

    /// What the app would see, for a fact that has been collected.
    func visibleValue(of fact: Fact) -> FactValue {
        guard let value = facts[fact]?.after, !isDeleted(fact), fact.destination(with: value).map(isDeleted) != true
        else { return .absent }
        return value
    }

    /// Call it first, since the other methods leave a fact as they find it.
    mutating func addEdits() throws {
        for node in graph.changes.dirty where node.isManaged {
            try? node.encodeBoxes()
            if node.state == .inserted { add(node, withColumns: true) }
            for original in node.originals { add(original.slot, of: node) }
            for number in node.annotations?.departures ?? [] {
                let fact = Fact(.departure, graph.mapping.relationships[number], of: node.key)
                facts[fact] = FactChange(before: .absent, after: FactValue(content: .present))
            }
            for relationship in node.entity.toManys {
                guard let list = node.list(relationship), list.hasEdits || node.state == .inserted else { continue }
                if relationship.isOrdered { orders.insert(Fact(.order, relationship, of: node.key)) }
                if relationship.writesPairs { try addEditedPairs(relationship, of: node, list) }
            }
        }
    }

    /// Adds the lives of those saved rows that exist. Their columns, if they are asked for, are read again.
    mutating func addRows(_ groups: [KeyGroup], withColumns: Bool) throws {
        for group in groups {
            var found: [Node] = []
            try RowReader(graph: graph).load(
                group.keys.filter(\.isRowKey).withoutRepeats(), of: group.table,
                withColumns ? .uneditedColumns : .unheld
            ) { found.append($0) }
            for node in found where node.state == .stored { add(node, withColumns: withColumns) }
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

    /// The members of a deleted owner are still linked to it, and have left it all the same.
    mutating func addDepartures() {
        for (fact, change) in facts where change.after.isPresent && fact.kind != .departure {
            guard let relationship = fact.relationship, let other = fact.destination(with: change.after) else {
                continue
            }
            for (owning, owner, member) in [(relationship, fact, other), (relationship.inverse, other, fact)] {
                guard let owning, owning.deletesOrphans, deletes.contains(owner.table.tag(owner.key)) else { continue }
                facts[Fact(.departure, owning, of: member.key)] = FactChange(
                    before: .absent, after: FactValue(content: .present))
            }
        }
    }

    /// Call it last. It adds the order of each list that the other facts change.
    mutating func addOrders() throws {
        for (fact, change) in changes where fact.kind == .value || fact.kind == .pair {
            guard let relationship = fact.relationship else { continue }
            if relationship.isOrdered { orders.insert(Fact(.order, relationship, of: fact.key)) }
            guard let inverse = relationship.inverse, inverse.isOrdered else { continue }
            for value in [change.before, change.after] {
                if let owner = fact.destination(with: value) { orders.insert(Fact(.order, inverse, of: owner.key)) }
            }
        }
        for fact in orders {
            guard let relationship = fact.relationship else { continue }
            var (stored, positions): ([Int64], [Int64]) = ([], [])
            try graph.session?.loadMembers(relationship, of: [fact.key], withRows: false) { row in
                stored.append(row.integer(at: 0))
                positions.append(row[2].integer ?? .max)
            }
            facts[fact] = FactChange(
                before: FactValue(content: .order(stored.sorted(byRanks: positions))),
                after: FactValue(content: .order(isDeleted(fact) ? [] : try members(relationship, of: fact.key))))
        }
    }

    private func members(_ relationship: RelationshipMap, of key: Int64) throws -> [Int64] {
        try Loader(graph: graph).loadMissing([key], of: relationship.owner.table)
        guard let owner = graph.objects.node(key, in: relationship.owner.table) else { return [] }
        return (ListReader(graph, relationship, of: owner).load()?.keys ?? []).filter {
            !isDeleted(Fact(life: $0, in: relationship.destination.table))
        }
    }

    private mutating func add(_ node: Node, withColumns: Bool) {
        let life = FactValue(content: .row(node.entity, rank: node.rank))
        facts[Fact(life: node.key, in: node.entity.table)] = FactChange(
            before: node.state == .stored ? life : .absent, after: life)
        for cell in node.entity.cells where withColumns { add(cell.slot, of: node) }
    }

    private mutating func add(_ slot: Int, of node: Node) {
        let property: Property = node.entity.properties[slot]
        func value(_ value: SlotValue) -> FactValue {
            guard let relationship = property as? RelationshipMap else {
                return value.isNull ? .absent : FactValue(content: .attribute(value))
            }
            guard let key = value.integer, !graph.objects.tombstones.contains(relationship.destination.table.tag(key))
            else { return .absent }
            return FactValue(content: .link(key))
        }
        facts[Fact(.value, property, of: node.key)] = FactChange(
            before: node.state == .stored ? value(node.original(at: slot) ?? node[slot]) : .absent,
            after: value(node[slot]))
    }

    /// An append or a removal is logged without asking whether the store has the pair.
    private mutating func addEditedPairs(_ relationship: RelationshipMap, of node: Node, _ list: MemberList) throws {
        let present = FactValue(content: .present)
        func pair(_ member: Int64) -> Fact { Fact(.pair, relationship, of: node.key, member: member) }
        for key in list.removed { facts[pair(key)] = FactChange(before: .absent, after: .absent) }
        for key in node.unsavedMembers(relationship) { facts[pair(key)] = FactChange(before: .absent, after: present) }
        guard node.state == .stored, !list.removed.isEmpty || list.added.contains(where: \.isRowKey) else { return }
        try graph.session?.loadLinks(relationship, at: .owner, [node.key]) { facts[pair($1)]?.before = present }
    }

    private mutating func addLinks(_ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64]) throws {
        try graph.session?.loadLinks(relationship, at: end, keys) { owner, member in
            let fact: Fact =
                relationship.isToMany
                ? Fact(.pair, relationship, of: owner, member: member) : Fact(.value, relationship, of: owner)
            let value = FactValue(content: relationship.isToMany ? .present : .link(member))
            if facts[fact] == nil { facts[fact] = FactChange(before: value, after: value) }
        }
    }

    private func isDeleted(_ fact: Fact) -> Bool {
        let tag: Int64 = fact.table.tag(fact.key)
        return deletes.contains(tag) || graph.objects.tombstones.contains(tag)
    }
}
