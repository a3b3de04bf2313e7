import SchemaIR
import SchemaStore

/// A schema's constraints that no rows of the number asked for can meet.
package struct SampleError: Error, CustomStringConvertible {
    package let description: String
    /// The entity that has too many rows for a unique constraint, and how many had values found for them.
    var crowded: (entity: String, room: Int)?
}

/// Fills a new store with valid, linked rows. The same schema and seed always give the same ones.
package struct Sampler {
    private let history: SchemaHistory
    private let layout: StoreLayout
    private let rows: Int
    private let seed: UInt64
    /// Makes fewer rows of an entity where a unique constraint has no room for all, instead of throwing.
    package var mayShrink: Bool = false
    /// No nils, no edge values, no duplicates and about one link each: rows that meet most new constraints too.
    package var isPlain: Bool = false
    /// About one link each, or as many as `minCount` asks for, whether or not the values are plain.
    var hasFewLinks: Bool = false
    /// A further test for the value of an entity's attribute. It is met where that is easy.
    var prefers: ((_ entity: String, _ attribute: Attribute, SQLValue) -> Bool)?

    /// The entities that get another number of rows.
    var rowsByEntity: [String: Int] = [:]

    private var index: SchemaIndex { layout.index }

    /// `rows` is for each entity that is not abstract. One gets more where a `minCount` or a required one-to-one needs it.
    package init(_ history: SchemaHistory, rows: Int, seed: UInt64) {
        self.history = history
        layout = StoreLayout(history.schema)
        self.rows = rows
        self.seed = seed
    }

    /// The required attributes that hold an external type, for which `{}` stands in.
    package var placeholders: [PropertyPath] {
        index.schema.entities.flatMap { entity in
            entity.attributes.filter { !$0.isTransient && index.holdsExternalType($0.type) }
                .map { PropertyPath(entity.name, $0.name) }
        }
    }

    /// Makes the store in an empty database, and gives the number of rows of each entity.
    @discardableResult
    package func fill(_ connection: Connection) throws -> [String: Int] {
        var wanted: [String: Int] = index.entities.filter { !$1.isAbstract }.mapValues { rowsByEntity[$0.name] ?? rows }
        let sizes = ValueSizes(index)
        while true {
            do {
                let counts: [String: Int] = try grow(wanted)
                try sizes.check(rows: counts)
                var sample: SampleRows = SampleRows(
                    layout: layout, sizes: sizes, counts: counts, seed: seed, isPlain: isPlain)
                sample.link(limits, sparingly: isPlain || hasFewLinks)
                try sample.giveValues(prefers: prefers)
                try Migrator(connection, to: history).run()
                try connection.writing { try sample.write(to: connection) }
                return counts
            } catch let error as SampleError {
                guard mayShrink, let (entity, room) = error.crowded, wanted.values.contains(where: { $0 > 0 }) else {
                    throw error
                }
                // If the entity has rows only because others need them, those must give way too.
                let family: [String] = index.concreteFamily(of: entity).filter { wanted[$0] ?? 0 > 0 }
                // Among equals the seed picks, so that other seeds give rows to an entity that this one leaves none.
                let turn: Int = Int(seed % UInt64(max(1, family.count)))
                let largest: [String] =
                    (family[turn...] + family[..<turn]).max { wanted[$0] ?? 0 < wanted[$1] ?? 0 }.map { [$0] }
                    ?? Array(wanted.keys)
                for name in largest {
                    wanted[name] = wanted[name].map { family.count == 1 ? max(0, min(room, $0 - 1)) : $0 / 2 }
                }
            }
        }
    }

    private var limits: [LinkLimits] {
        var distinct: Set<PropertyPath> = []
        for entity in index.schema.entities {
            for keys in entity.uniques {
                let isRoomy: Bool = keys.contains { key in
                    guard let attribute = index.attribute(at: PropertyPath(entity.name, key)) else { return false }
                    let scalar: ScalarType? = attribute.type.scalar
                    return attribute.type.isOptional
                        || (scalar != nil && scalar != .bool && attribute.bounds.max == nil)
                }
                let toOnes: [Owned<Relationship>] = index.relationships(of: entity.name)
                    .filter { keys.contains($0.property.name) }.sorted { $0.path < $1.path }
                let spread: Owned<Relationship>? = toOnes.first {
                    index.inverse(of: $0.property)?.property.minCount ?? 0 <= 1
                }
                if !isRoomy, let spread { distinct.insert(spread.path) }
            }
        }
        return index.links().map { LinkLimits($0, distinct: distinct) }
    }

    /// Adds rows until every link's counts can be met.
    private func grow(_ wanted: [String: Int]) throws -> [String: Int] {
        var counts: [String: Int] = wanted
        let limits: [LinkLimits] = limits
        let ceiling: Int = max(100_000, rows)
        var grown: [LinkLimits] = []
        for _ in 0..<limits.count + 50 {
            grown = []
            for limit in limits {
                let ends: [String] = [limit.link.first.owner, limit.link.first.property.destination]
                let families: [[String]] = ends.map(index.concreteFamily(of:))
                let present: [Int] = families.map { $0.reduce(0) { $0 + (counts[$1] ?? 0) } }
                let (owners, members): (Int, Int) = limit.fit(owners: present[0], members: present[1])
                for (end, needed) in [owners, members].enumerated() where needed > present[end] {
                    guard
                        let entity = families[end].first(where: { !families[1 - end].contains($0) })
                            ?? families[end].first
                    else { throw unmet([limit], "\(ends[end]) can have no objects", shrinking: ends[1 - end]) }
                    guard needed / 10 <= ceiling else {
                        throw unmet([limit], "they call for ever more rows", shrinking: ends[1 - end])
                    }
                    counts[entity, default: 0] += needed - present[end]
                    grown.append(limit)
                }
            }
            if grown.isEmpty { return counts }
        }
        throw unmet(grown, "they call for ever more rows", shrinking: grown.first?.link.first.owner ?? "")
    }

    private func unmet(_ limits: [LinkLimits], _ reason: String, shrinking entity: String) -> SampleError {
        let sides: [String] = limits.flatMap { [$0.link.first, $0.link.second] }.compactMap { side in
            side.map { "\($0.path) (\($0.property.countSpelling))" }
        }
        return SampleError(
            description: "the counts of \(Set(sides).sorted().joined(separator: ", ")) cannot be met: \(reason)",
            crowded: (entity, 0))
    }
}
