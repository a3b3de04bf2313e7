import SchemaCompiler
import SchemaIR
import SchemaStore

/// Edits a generated store, so that it stays valid and has rows that break one conditional change.
struct Planter {
    /// No object is given more links than this.
    static let linkLimit: Int = 20_000

    let change: SchemaChange
    private let step: MigrationStep
    private let layout: StoreLayout
    private let seed: UInt64
    /// The keys of the unique constraints that are assumed, as `Entity.property` in the new names.
    private let spared: Set<PropertyPath>
    /// For each attribute that the change concerns, the values that break it.
    private var values: [(attribute: Owned<Attribute>, entities: [String], values: [SQLValue])] = []

    private var matching: SchemaMatching { step.diff.matching }

    /// `step` goes straight from the store's schema to one that has the change.
    init(
        breaking change: SchemaChange, of step: MigrationStep, layout: StoreLayout, sparing spared: Set<PropertyPath>,
        seed: UInt64
    ) {
        (self.change, self.step, self.layout, self.spared, self.seed) = (change, step, layout, spared, seed)
        var finder = BreakingValues(for: change, in: matching, seed: seed)
        for match in matching.attributes where change.risk == .conditional && !change.needsValue {
            guard let before = match.old, let after = match.new, change.propertiesToCheck.contains(after.path) else {
                continue
            }
            values.append((before, match.entities, finder.values(of: before.property, becoming: after.property)))
        }
    }

    /// The old side that holds the links which the change limits, and whether it is the limited side itself.
    private var limited: (side: Owned<Relationship>, isOwn: Bool, counts: ClosedRange<Int>)? {
        guard [.countChanged, .cardinalityChanged, .madeRequired, .relationshipAdded].contains(change.kind),
            let path = change.propertiesToCheck.first, let side = matching.new.relationship(at: path)
        else { return nil }
        func origin(of path: PropertyPath?) -> Owned<Relationship>? {
            matching.relationships.first { $0.new != nil && $0.new?.path == path && $0.old != nil }?.old
        }
        return origin(of: path).map { ($0, true, side.counts) }
            ?? origin(of: matching.new.inverse(of: side)?.path).map { ($0, false, side.counts) }
    }

    /// Whether rows that break it would be too large to make.
    var isBeyondReach: Bool {
        let most: Int = limited?.counts.upperBound ?? .max
        let length: Int =
            change.kind == .boundsChanged ? matching.new.attribute(change.subject)?.bounds.maxLength ?? 0 : 0
        return most != .max && most >= Planter.linkLimit || length > 0 && values.allSatisfy(\.values.isEmpty)
    }

    /// The entities that need more rows than `rows`.
    func rowsByEntity(atLeast rows: Int) -> [String: Int] {
        var counts: [String: Int] = [:]
        for (_, entities, values) in values {
            for entity in entities { counts[entity] = max(rows, counts[entity] ?? 0, 2 * values.count + 2) }
        }
        if let (side, isOwn, limits) = limited, limits.upperBound != .max {
            for entity in layout.index.concreteFamily(of: isOwn ? side.property.destination : side.owner) {
                counts[entity] = max(rows, LinkPlanter.holderCount(beyond: limits) * (limits.upperBound + 3))
            }
        }
        return counts
    }

    /// Gives the keys of the rows that were given a breaking value.
    func plant(in connection: Connection) throws -> [Int64] {
        var planted: [Int64] = []
        try connection.enforcingFoldedUniques(of: layout.tables) { planted = try editRows(in: connection) }
        return planted
    }

    private func editRows(in connection: Connection) throws -> [Int64] {
        if change.kind == .uniqueAdded {
            let isCarried: Bool = change.keys.allSatisfy { key in
                matching.formerly(SchemaChange.Subject(.entities, change.subject.name, key)) != nil
                    && step.expression(for: key, of: change.subject.name) == nil
            }
            let entities: [String] = matching.formerEntities(within: change.subject.name)
            try makeTwins(of: entities, in: connection) {
                change.keys.contains($0.name) || !isCarried && !spared.contains($0)
            }
            for entity in entities {
                for attribute in layout.index.storedAttributes(of: entity) {
                    let path: PropertyPath = newPath(of: attribute.property.name, in: entity)
                    guard change.keys.contains(path.name), matching.new.attribute(at: path)?.ignoring != nil else {
                        continue
                    }
                    try connection.respellTwins(attribute, of: entity, in: layout)
                }
                try SharedRelatives(connection: connection, layout: layout).give(to: entity) {
                    !spared.contains(newPath(of: $1, in: $0))
                }
            }
        }
        var planted: [Int64] = []
        for (attribute, entities, values) in values {
            let uniqueKey: PropertyPath? = change.propertiesToCheck.first {
                matching.new.isUniqueKey(SchemaChange.Subject($0))
            }
            if let path = uniqueKey {
                try makeTwins(of: entities, in: connection) { $0.name != path.name && !spared.contains($0) }
            }
            for entity in entities {
                // Each goes into two rows at least, since what mends one may make duplicates of two. Half of the rows
                // get one, since a repair that is about something else may happen to delete some.
                let keys: [Int64] = try connection.keys(of: [entity], in: layout)
                let turns: Int = max(2, keys.count / 2 / max(1, values.count))
                for (key, value) in zip(keys, repeatElement(values, count: turns).joined()) {
                    let column: SQL = .name(layout.column(of: attribute.path))
                    try connection.execute(
                        "UPDATE OR IGNORE \(name: layout.table(of: entity)) SET \(column) = \(value) WHERE \(name: Column.key) = \(.integer(key))"
                    )
                    planted.append(key)
                }
            }
            if uniqueKey != nil { planted += try spread(values, over: attribute.path, of: entities, in: connection) }
        }
        if let (side, isOwn, counts) = limited {
            try LinkPlanter(side: side, isOwn: isOwn, layout: layout).plant(beyond: counts, in: connection)
        }
        try connection.prune([], in: layout)
        return planted
    }

    /// Gets each value into some row, where a unique constraint lets only one row have it.
    private func spread(_ values: [SQLValue], over path: PropertyPath, of entities: [String], in connection: Connection)
        throws -> [Int64]
    {
        let (table, column): (SQL, SQL) = (.name(layout.table(of: path.entity)), .name(layout.column(of: path)))
        var spare: [Int64] = try connection.keys(of: entities, in: layout)
        return try values.compactMap { value in
            let rows: SQL = "\(name: Column.key) IN \(keys: spare)"
            let holder: Int64? = try connection.value(
                "SELECT min(\(name: Column.key)) FROM \(table) WHERE \(rows) AND \(column) IS \(value)"
            ).integer
            guard let key = holder ?? spare.first else { return nil }
            spare.removeAll { $0 == key }
            try connection.execute(
                "UPDATE OR IGNORE \(table) SET \(column) = \(value) WHERE \(name: Column.key) = \(.integer(key))")
            return key
        }
    }

    private func makeTwins(of entities: [String], in connection: Connection, sharing isShared: (PropertyPath) -> Bool)
        throws
    {
        try connection.makeTwins(of: entities, in: layout) { isShared(newPath(of: $1, in: $0)) }
    }

    private func newPath(of property: String, in entity: String) -> PropertyPath {
        PropertyPath(matching.entities.translate(entity), matching.newName(ofProperty: property, of: entity) ?? "")
    }
}
