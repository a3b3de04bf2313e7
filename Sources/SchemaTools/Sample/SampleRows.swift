import SchemaIR
import SchemaStore

/// The rows of a sample, while they are being made.
struct SampleRows {
    private let layout: StoreLayout
    private let isPlain: Bool
    private var values: ValueSampler
    /// Each row's entity and columns. Its key is its place here, plus one.
    private var rows: [(entity: String, columns: [String: SQLValue])] = []
    private var keys: [String: [Int64]] = [:]
    private var joinRows: [String: [[String: SQLValue]]] = [:]

    private var index: SchemaIndex { layout.index }

    init(layout: StoreLayout, sizes: ValueSizes, counts: [String: Int], seed: UInt64, isPlain: Bool) {
        self.layout = layout
        self.isPlain = isPlain
        values = ValueSampler(index: layout.index, sizes: sizes, random: SampleRandom(seed: seed))
        let entities: [String] = counts.sorted { $0.key < $1.key }.flatMap { repeatElement($0, count: $1) }
        for entity in values.random.shuffled(entities) {
            let key: Int64 = Int64(rows.count + 1)
            rows.append((entity, [Column.key: .integer(key), Column.entity: .text(entity)]))
            keys[entity, default: []].append(key)
        }
    }

    private func keys(within entity: String) -> [Int64] { index.concreteFamily(of: entity).flatMap { keys[$0] ?? [] } }

    mutating func link(_ limits: [LinkLimits], sparingly: Bool) {
        for limit in limits {
            let link: Link = limit.link
            let pairs: [(Int64, Int64)] = limit.pairs(
                owners: keys(within: link.first.owner), members: keys(within: link.first.property.destination),
                hasFewLinks: sparingly, random: &values.random)
            var records: [[String: SQLValue]] = pairs.map { _ in [:] }
            for (offset, side) in [link.first, link.isSymmetric ? nil : link.second].enumerated() {
                guard let columns = side.map(layout.pairs(of:)) else { continue }
                let places: [Int] = values.random.shuffled(Array(pairs.indices))
                for (number, pair) in pairs.enumerated() {
                    let (owner, member): (Int64, Int64) = offset == 0 ? pair : (pair.1, pair.0)
                    var record: [String: SQLValue] = [columns.owner: .integer(owner), columns.member: .integer(member)]
                    if let position = columns.position {
                        record[position] = .integer(Int64(places[number] + 1) * PairColumns.positionGap)
                    }
                    if columns.isJoin {
                        records[number].merge(record) { $1 }
                    } else {
                        rows[Int(columns.owner == Column.key ? owner : member) - 1].columns.merge(record) { $1 }
                    }
                }
            }
            if link.kind == .manyToMany { joinRows[layout.pairs(of: link.first).table] = records }
        }
    }

    /// Gives each row its attributes, drawing again those that break a unique constraint.
    mutating func giveValues(prefers: ((String, Attribute, SQLValue) -> Bool)?) throws {
        var taken: [String: Set<[SQLValue]>] = [:]
        var serial: Int = 0
        for entity in keys.keys.sorted() {
            let attributes: [Owned<Attribute>] = index.storedAttributes(of: entity).sorted { $0.path < $1.path }
            let uniques: [(owner: String, keys: [String], index: TableIndex)] = index.lineage(of: entity).flatMap {
                owner in
                owner.uniques.map {
                    (owner.name, $0, layout.uniqueIndexes($0, of: owner)[0])
                }
            }
            for (made, key) in (keys[entity] ?? []).enumerated() {
                var row: [String: SQLValue] = rows[Int(key) - 1].columns
                func set(_ attribute: Owned<Attribute>, to value: SQLValue?) {
                    let column: String = layout.column(of: attribute.path)
                    row[column] = value
                    guard let folding = attribute.property.ignoring else { return }
                    row[FoldedKey.column(for: column)] = value?.text.map { .text($0.folded(folding)) }
                }
                for attribute in attributes {
                    set(attribute, to: try value(of: attribute, in: entity, row: made, key: key, prefers: prefers))
                }
                func tuple(_ index: TableIndex) -> [SQLValue] { index.keys.map { row[$0.property] ?? .null } }
                var attempts: Int = 0
                while let clash = uniques.first(where: { taken[$0.index.name]?.contains(tuple($0.index)) == true }) {
                    attempts += 1
                    let free: [Owned<Attribute>] = attributes.filter { clash.keys.contains($0.property.name) }
                    let isLastResort: Bool = attempts > 500 + 2 * (taken[clash.index.name]?.count ?? 0)
                    let optional: Owned<Attribute>? = free.first(where: \.property.type.isOptional)
                    guard let attribute = isLastResort ? optional : values.random.pick(free) else {
                        throw SampleError(
                            description: "\(clash.owner)(\(clash.keys.joined(separator: ", "))) is unique, and no more "
                                + "than \(taken[clash.index.name]?.count ?? 0) different values were found for it",
                            crowded: (clash.owner, made))
                    }
                    serial += 1
                    let givesUp: Bool = isLastResort || (attempts > 20 && attribute.property.type.isOptional)
                    set(attribute, to: givesUp ? .null : values.ordinary(attribute.property, serial: serial))
                }
                for unique in uniques where !tuple(unique.index).contains(.null) {
                    taken[unique.index.name, default: []].insert(tuple(unique.index))
                }
                rows[Int(key) - 1].columns = row
            }
        }
    }

    private mutating func value(
        of attribute: Owned<Attribute>, in entity: String, row: Int, key: Int64,
        prefers: ((String, Attribute, SQLValue) -> Bool)?
    ) throws -> SQLValue {
        let first: SQLValue? =
            isPlain
            ? values.ordinary(attribute.property, serial: Int(key)) : values.varied(attribute.property, row: row)
        guard let first else {
            throw SampleError(description: "no value was found that fits the type and bounds of \(attribute.path)")
        }
        guard let prefers, !prefers(entity, attribute.property, first) else { return first }
        for attempt in 0..<60 {
            let serial: Int = values.random.number(below: 2 << (attempt % 15))
            if let other = values.ordinary(attribute.property, serial: serial),
                prefers(entity, attribute.property, other)
            {
                return other
            }
        }
        return prefers(entity, attribute.property, .null) && attribute.property.type.isOptional ? .null : first
    }

    func write(to connection: Connection) throws {
        for table in layout.tables {
            let statement: Statement = try connection.statement(
                ("""
                INSERT INTO \(name: table.name) (\(table.columns.map { SQL.name($0.name) }.joined())) \
                VALUES (\(table.columns.map { _ in "?" as SQL }.joined()))
                """ as SQL).text)
            for row in joinRows[table.name] ?? keys(within: table.name).sorted().map({ rows[Int($0) - 1].columns }) {
                for (offset, column) in table.columns.enumerated() {
                    try statement.bind(row[column.name] ?? .null, at: offset)
                }
                try statement.run()
            }
        }
    }
}
