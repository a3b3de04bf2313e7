import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore

/// Makes the stores that are taken along one route.
struct GeneratedStores {
    private let layout: StoreLayout
    private let steps: [MigrationStep]
    private let conditions: [Condition]
    private let rows: Int
    private var seed: UInt64

    init(of schema: Schema, on steps: [MigrationStep], conditions: [Condition], rows: Int, seed: UInt64) {
        layout = StoreLayout(schema)
        (self.steps, self.conditions, self.rows, self.seed) = (steps, conditions, rows, seed)
    }

    /// With nils and edge values.
    func varied() throws -> Connection { try store { _ in } }

    /// The same, with no link to spare, so that a repair which deletes objects leaves others below their `minCount`.
    /// Nil where that cannot happen.
    func sparse() throws -> Connection? {
        let hasMinimum: Bool = layout.index.schema.entities.flatMap(\.relationships).contains { $0.minCount > 0 }
        guard hasMinimum, steps.contains(where: { $0.migration?.repairs.isEmpty == false }) else { return nil }
        return try store { $0.hasFewLinks = true }
    }

    /// Further makers with other seeds, where SQL may have suited a store of this one by luck: a unique constraint left
    /// room for few rows, or a repair may have deleted the very rows that would fail.
    func others(toMakeUpFor store: Connection) throws -> [GeneratedStores] {
        let fewest: Int = try RowCounts.counts(in: store, layout: layout).values.min() ?? rows
        let deletes: Bool = steps.lazy.compactMap(\.migration).first?.deletesRows == true
        return (0..<max(deletes ? 5 : 1, min(12, rows / max(1, fewest)))).dropFirst().map { offset in
            var other: GeneratedStores = self
            other.seed &+= UInt64(offset)
            return other
        }
    }

    /// With ordinary values, which meet what is assumed where that is easy.
    func plain(for planter: Planter? = nil) throws -> Connection {
        let assuming: ArraySlice<MigrationStep> = steps.prefix(
            conditions.last { $0.decision == .assumed }.map { $0.step + 1 } ?? 0)
        return try store { sampler in
            sampler.isPlain = true
            sampler.rowsByEntity = planter?.rowsByEntity(atLeast: max(rows, 8)) ?? [:]
            if !assuming.isEmpty { sampler.prefers = { survives($2, of: $1, in: $0, along: assuming) } }
        }
    }

    /// With objects that are nearly the same, which SQL may turn into duplicates.
    func twins() throws -> Connection {
        let connection: Connection = try plain()
        let entities: [String] = layout.index.schema.entities.filter { !$0.isAbstract }.map(\.name)
        try connection.enforcingFoldedUniques(of: layout.tables) {
            try connection.makeTwins(of: entities, in: layout) { _, _ in true }
        }
        try connection.prune([], in: layout)
        return connection
    }

    /// The entities of each table that the next migration's SQL names, together and alone. A user may have none of them.
    var consulted: [[String]] {
        guard let next = steps.firstIndex(where: { $0.migration != nil }), let migration = steps[next].migration else {
            return []
        }
        let readings: [SQLReading] = SQLReading.all(in: migration)
        let named: [String] = layout.index.schema.entities.map(\.name).filter { name in
            let later: String = steps[..<next].reduce(name) { $1.diff.matching.entities.translate($0) }
            let table = SchemaChange.Subject(.entities, steps[next].diff.matching.old.root(of: later))
            return readings.contains { $0.reads(table) }
        }
        return Set(named.map(layout.table(of:))).sorted().map(layout.index.concreteFamily).flatMap { family in
            family.count == 1 ? [family] : [family] + family.map { [$0] }
        }
    }

    /// With no objects of some entities, and so none that require those.
    func lacking(_ entities: [String]) throws -> Connection {
        let connection: Connection = try varied()
        try connection.prune(connection.keys(of: entities, in: layout), in: layout)
        return connection
    }

    /// With rows that break a change, and the keys of those that got a value for that. With `isBare`, their tables hold
    /// nothing else.
    func planted(by planter: Planter, isBare: Bool) throws -> (store: Connection, keys: [Int64]) {
        let connection: Connection = try plain(for: planter)
        let keys: [Int64] = try planter.plant(in: connection)
        for table in layout.tables where isBare && !table.isJoin {
            let all: Set<Int64> = Set(try connection.keys(of: layout.index.concreteFamily(of: table.name), in: layout))
            if !all.isDisjoint(with: keys) { try connection.prune(all.subtracting(keys).sorted(), in: layout) }
        }
        return (connection, keys)
    }

    /// One for each conditional change up to the end of the first migration that is not assumed. The later migrations
    /// have starts of their own. A store of another branch has the current schema's changes too.
    func planters(toward goal: Schema) -> [Planter] {
        let count: Int = steps.firstIndex { $0.migration != nil }.map { $0 + 1 } ?? steps.count
        guard let last = steps.prefix(count).last else { return [] }
        let start: Schema = layout.index.schema
        var direct: [MigrationStep] = [
            MigrationStep(
                from: start, to: (last.migration?.to ?? goal).recallingRenames(along: Array(steps.prefix(count))),
                migration: last.migration)
        ]
        if last.diff.matching.new.schema.fingerprint != last.migration?.to.fingerprint ?? goal.fingerprint {
            direct.append(MigrationStep(from: start, to: goal.recallingRenames(along: steps)))
        }
        let assumed: [Condition] = conditions.filter { $0.decision == .assumed }
        let ids: Set<String> = Set(assumed.flatMap { [$0.change.id, $0.home?.id ?? ""] })
        let spared: Set<PropertyPath> = Set(
            assumed.flatMap { condition in condition.change.keys.map { PropertyPath(condition.change.subject.name, $0) }
            })
        var seen: Set<String> = ids
        return direct.flatMap { step in
            step.conditionalChanges.filter { seen.insert($0.id).inserted }
                .map { Planter(breaking: $0, of: step, layout: layout, sparing: spared, seed: seed) }
        }
    }

    private func store(_ configure: (inout Sampler) -> Void) throws -> Connection {
        var sampler = Sampler(SchemaHistory(layout.index.schema), rows: max(rows, 4), seed: seed)
        sampler.mayShrink = true
        configure(&sampler)
        return try Connection.scratchStore { try sampler.fill($0) }
    }

    /// Whether a value stays valid all the way, or until a decision takes it over.
    private func survives(
        _ value: SQLValue, of attribute: Attribute, in entity: String, along steps: ArraySlice<MigrationStep>
    ) -> Bool {
        var (value, attribute, entity): (SQLValue, Attribute, String) = (value, attribute, entity)
        for step in steps {
            let matching: SchemaMatching = step.diff.matching
            let successor: String = matching.entities.translate(entity)
            guard let name = matching.newName(ofProperty: attribute.name, of: entity),
                let next = matching.new.attribute(at: PropertyPath(successor, name)),
                step.expression(for: name, of: successor) == nil,
                matching.risk(from: attribute.type, to: next.type) != .destructive
            else { return true }
            if next != attribute || next.type.leaf.scalar == nil {
                guard
                    let converted = ValueConversion(matching: matching, from: attribute.type, to: next.type)
                        .converter()(value),
                    matching.new.problem(with: converted, for: next) == nil
                else { return false }
                value = converted
            }
            (attribute, entity) = (next, successor)
        }
        return true
    }
}
