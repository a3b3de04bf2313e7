/// One thing about a row that can change by itself. Whatever concerns a row that does not exist is absent, and so is nil.
///
/// Deleting a book that has a title, an author and a tag so changes four facts: its life, two values and a pair. If
/// the author's books are ordered, that order is a fifth.
package struct Fact: Hashable {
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
        let destination: EntityMap? = kind == .departure ? (property as? RelationshipMap)?.destination : nil
        (self.kind, table, self.property) = (kind, (destination ?? property.owner).table, property)
        (self.key, self.member) = (key, member)
    }

    /// Whether it is written to the store, and does not just end with the save.
    package var outlastsSave: Bool { kind != .departure }

    var relationship: RelationshipMap? { property as? RelationshipMap }
    var life: Fact { Fact(life: key, in: table) }

    /// The life of the row that a pair or a to-one's value leads to.
    func destination(with value: FactValue) -> Fact? {
        guard let table = relationship?.destination.table else { return nil }
        if case .link(let key) = value.content { return Fact(life: key, in: table) }
        return kind == .pair ? Fact(life: member, in: table) : nil
    }

    package static func == (left: Fact, right: Fact) -> Bool {
        left.key == right.key && left.member == right.member && left.kind == right.kind && left.table === right.table
            && left.property === right.property
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(key &+ member &<< 24 &+ Int64(property?.topic ?? table.number) &<< 50)
    }
}

/// What a fact says.
package struct FactValue {
    enum Content {
        case absent
        /// A pair or a departure.
        case present
        case row(EntityMap, rank: Int64)
        case attribute(SlotValue)
        case link(Int64)
        case order([Int64])
    }

    var content: Content

    static var absent: FactValue { FactValue(content: .absent) }

    var isPresent: Bool { if case .absent = content { false } else { true } }
    var members: [Int64] { if case .order(let keys) = content { keys } else { [] } }

    package func isSame(as other: FactValue) -> Bool {
        switch (content, other.content) {
        case (.absent, .absent), (.present, .present), (.row, .row): true
        case (.link(let left), .link(let right)): left == right
        case (.attribute(.real(let left)), .attribute(.real(let right))): left == right || (left.isNaN && right.isNaN)
        case (.attribute(let left), .attribute(let right)):
            left.isStored(like: right) || (left.box != nil && left.box === right.box)
        case (.order, _), (_, .order): members == other.members
        default: false
        }
    }
}

/// What became of a fact.
package struct FactChange {
    package var before: FactValue
    package var after: FactValue

    /// Whether taking it back needs no work. Members that were only appended go when their links do.
    package var isIdle: Bool {
        if case .order = after.content { after.members.starts(with: before.members) } else { before.isSame(as: after) }
    }
}

package typealias FactChanges = [Fact: FactChange]

extension FactChanges {
    /// Whether any of the rows has never been saved.
    package var hasNewRows: Bool {
        contains { fact, change in
            fact.key.isProvisional || change.before.members.contains(where: \.isProvisional)
                || change.after.members.contains(where: \.isProvisional)
                || [change.before, change.after].contains { fact.destination(with: $0)?.key.isProvisional == true }
        }
    }

    func rekeyed(by newKey: (TableMap, Int64) -> Int64) -> FactChanges {
        var result: FactChanges = FactChanges(minimumCapacity: count)
        for (var fact, change) in self {
            let other: TableMap = fact.relationship?.destination.table ?? fact.table
            func rekeyed(_ value: FactValue) -> FactValue {
                switch value.content {
                case .link(let key): FactValue(content: .link(newKey(other, key)))
                case .order(let keys): FactValue(content: .order(keys.map { newKey(other, $0) }))
                case .absent, .present, .row, .attribute: value
                }
            }
            fact.key = newKey(fact.table, fact.key)
            if fact.kind == .pair { fact.member = newKey(other, fact.member) }
            result[fact] = FactChange(before: rekeyed(change.before), after: rekeyed(change.after))
        }
        return result
    }
}
