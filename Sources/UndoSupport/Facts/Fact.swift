import RuntimeSupport

/// One thing about a row that can change by itself. Whatever concerns a row that does not exist is absent, and so is nil.
///
/// Deleting a book that has a title, an author and a tag so changes four facts: its life, two values and a pair. If
/// the author's books are ordered, that order is a fifth.
struct Fact: Hashable {
    enum Kind {
        case life
        /// An attribute or a to-one.
        case value
        /// A row of a join table, seen from the side that writes it.
        case pair
        case order
        /// That the row has left a relationship with `deleteOrphans`, and has not been saved since.
        case departure
    }

    let kind: Kind
    let table: TableMap
    /// Nil for a life.
    let property: Property?
    var key: Int64
    /// The other end of a pair.
    var member: Int64 = 0

    init(life key: Int64, in table: TableMap) { (kind, self.table, property, self.key) = (.life, table, nil, key) }

    init(_ kind: Kind, _ property: Property, of key: Int64, member: Int64 = 0) {
        let destination: TableMap? = kind == .departure ? (property as? RelationshipMap)?.destinationTable : nil
        (self.kind, table, self.property) = (kind, destination ?? property.table, property)
        (self.key, self.member) = (key, member)
    }

    var relationship: RelationshipMap? { property as? RelationshipMap }
    var life: Fact { Fact(life: key, in: table) }
    /// One number for its row.
    var tag: Int64 { table.tag(key) }

    /// The life of the row that a pair or a to-one's value leads to.
    func destination(with value: Value) -> Fact? {
        if case .link(let key) = value { return relationship.map { Fact(life: key, in: $0.destinationTable) } }
        return kind == .pair ? relationship.map { Fact(life: member, in: $0.destinationTable) } : nil
    }

    static func == (left: Fact, right: Fact) -> Bool {
        left.key == right.key && left.member == right.member && left.kind == right.kind && left.table === right.table
            && left.property === right.property
    }

    func hash(into hasher: inout Hasher) {
        hasher.combine(key &+ member &<< 24 &+ Int64(property?.topic ?? table.number) &<< 50)
    }
}

extension Fact {
    /// What a fact says.
    enum Value {
        case absent
        /// A pair or a departure.
        case present
        case row(EntityMap, rank: Int64)
        case attribute(RowInspector.Value)
        case link(Int64)
        case order([Int64])

        var isPresent: Bool { if case .absent = self { false } else { true } }
        var members: [Int64] { if case .order(let keys) = self { keys } else { [] } }

        func isSame(as other: Value) -> Bool {
            switch (self, other) {
            case (.absent, .absent), (.present, .present), (.row, .row): true
            case (.link(let left), .link(let right)): left == right
            case (.attribute(let left), .attribute(let right)): left.isSame(as: right)
            case (.order, _), (_, .order): members == other.members
            default: false
            }
        }
    }

    /// What became of a fact.
    struct Change {
        var before: Value
        var after: Value

        /// Whether taking it back needs no work. Members that were only appended go when their links do.
        var isIdle: Bool {
            if case .order = after { after.members.starts(with: before.members) } else { before.isSame(as: after) }
        }
    }
}

typealias FactChanges = [Fact: Fact.Change]

extension FactChanges {
    /// Whether any of the rows has never been saved.
    var hasNewRows: Bool {
        contains { fact, change in
            fact.key.isProvisional
                || [change.before, change.after].contains {
                    $0.members.contains(where: \.isProvisional) || fact.destination(with: $0)?.key.isProvisional == true
                }
        }
    }

    func rekeyed(by newKey: (Int64, TableMap) -> Int64) -> FactChanges {
        var result = FactChanges(minimumCapacity: count)
        for (var fact, change) in self {
            let other: TableMap = fact.relationship?.destinationTable ?? fact.table
            func rekeyed(_ value: Fact.Value) -> Fact.Value {
                switch value {
                case .link(let key): .link(newKey(key, other))
                case .order(let keys): .order(keys.map { newKey($0, other) })
                case .absent, .present, .row, .attribute: value
                }
            }
            fact.key = newKey(fact.key, fact.table)
            if fact.kind == .pair { fact.member = newKey(fact.member, other) }
            result[fact] = Fact.Change(before: rekeyed(change.before), after: rekeyed(change.after))
        }
        return result
    }
}
