import Foundation
import SchemaIR
import SchemaStore
import SchemaTestSupport

/// Fills a store as an app's users might. It shares no code with the rows that `verify` makes: it draws from a few values of
/// each type, so that duplicates are common, links objects at random, and throws away what comes out invalid.
struct UserRows {
    static let uuids = (1...5).map { "0000000\($0)-0000-0000-0000-000000000000" }

    private let layout: StoreLayout
    private var random: SeededGenerator
    private var rows: [Int64: (entity: String, columns: [String: SQLValue])] = [:]
    private var pairs: [PropertyPath: [(owner: Int64, member: Int64)]] = [:]

    private var index: SchemaIndex { layout.index }

    static func store(of history: SchemaHistory, seed: Int) throws -> Connection {
        var maker = UserRows(layout: StoreLayout(history.schema), random: SeededGenerator(seed: seed))
        let connection = try Connection(memoryNamed: UUID().uuidString)
        try Migrator(connection, to: history).run()
        maker.makeRows()
        for link in maker.index.links() { maker.makePairs(of: link) }
        try connection.executeScript("PRAGMA foreign_keys = OFF")
        while let rejected = try maker.write(to: connection) { maker.remove(rejected) }
        try connection.executeScript("PRAGMA foreign_keys = ON")
        return connection
    }

    private mutating func makeRows() {
        for entity in index.schema.entities where !entity.isAbstract {
            for _ in 0..<random.number(in: 3...8) {
                var columns: [String: SQLValue] = [Column.entity: .text(entity.name)]
                for attribute in index.storedAttributes(of: entity.name) {
                    columns[layout.column(of: attribute.path)] = value(of: attribute.property, depth: 0)
                }
                rows[Int64(rows.count + 1)] = (entity.name, columns)
            }
        }
    }

    private mutating func value(of attribute: Attribute, depth: Int) -> SQLValue? {
        for _ in 0..<30 {
            guard let value = anyValue(of: attribute.type, depth: depth) else { continue }
            if index.problem(with: value, for: attribute) == nil { return value }
        }
        return nil
    }

    private mutating func anyValue(of type: ValueType, depth: Int) -> SQLValue? {
        if type.isOptional, random.chance(30) { return .null }
        var parts: [Attribute] = []
        switch type.unwrapped {
        case .scalar(let scalar): return random.pick(UserRows.values(of: scalar))
        case .enumeration(let name): return index.enums[name].map { .text(random.pick($0.cases).name) }
        case .structure(let name): parts = index.structs[name]?.fields.sortedByName() ?? []
        case .array(let inner), .dictionary(let inner):
            parts = (0..<(depth > 2 ? 0 : random.pick([0, 1, 2, 2, depth == 0 ? 21 : 1]))).map {
                Attribute(Naming("k\($0)"), type: inner)
            }
        default: return .text("{}")
        }
        let members = parts.compactMap { part in
            value(of: part, depth: depth + 1).flatMap(part.type.json(of:)).map { JSON.Member(part.name, $0) }
        }
        if case .array = type.unwrapped { return .text(JSON.array(members.map(\.value)).text) }
        return .text(JSON.object(members.filter { $0.value != .null }).text)
    }

    private static func values(of scalar: ScalarType) -> [SQLValue] {
        switch scalar {
        case .string: ["", "ann", "Ann", "bo", "12", String(repeating: "long ", count: 9)].map(SQLValue.text)
        case .bool: [.integer(0), .integer(1)]
        case .data: [.blob([]), .blob([7]), .blob(Array(repeating: 9, count: 30))]
        case .uuid: uuids.map(SQLValue.text)
        case .url: ["a", "b", "c"].map { .text("https://example.com/" + $0) }
        case .decimal: ["0", "3", "-2.5", "77", "0.1", "12345678901234567890.123"].map(SQLValue.text)
        case .float: [0, 3, -2.5, 77, 0x1p100].map(SQLValue.real)
        case .double, .timeInterval, .date: [0, 3, -2.5, 77, 0.1, 1e300].map(SQLValue.real)
        default:
            ([0, 1, 3, -4, 77] + [scalar.integerRange?.lowerBound ?? 0, scalar.integerRange?.upperBound ?? 0]).map(
                SQLValue.integer)
        }
    }

    private mutating func keys(of entity: String) -> [Int64] {
        rows.filter { index.entity($1.entity, isKindOf: entity) }.keys.sorted().map { ($0, random.next()) }.sorted {
            $0.1 < $1.1
        }.map(\.0)
    }

    /// First gives each object the links that it needs, and then some more.
    private mutating func makePairs(of link: Link) {
        let (owners, members) = (keys(of: link.first.owner), keys(of: link.first.property.destination))
        let (own, other) = (link.first.property.counts, link.second?.property.counts ?? 0...Int.max)
        var made: [(owner: Int64, member: Int64)] = []
        for round in 0..<3 {
            let favourites = members.prefix(random.number(in: 1...6))
            for owner in owners where round < 2 || random.chance(70) {
                for member in round < 2 ? keys(of: link.first.property.destination) : Array(favourites) {
                    let (held, holding) = (made.count { $0.owner == owner }, made.count { $0.member == member })
                    let isWanted = [held < own.lowerBound, holding < other.lowerBound, random.chance(60)][round]
                    guard isWanted, held < own.upperBound, holding < other.upperBound,
                        !made.contains(where: { $0 == (owner, member) })
                    else { continue }
                    made += [(owner, member)] + (link.isSymmetric && owner != member ? [(member, owner)] : [])
                }
            }
        }
        pairs[link.first.path] = made
    }

    private mutating func remove(_ keys: Set<Int64>) {
        for key in keys { rows[key] = nil }
        pairs = pairs.mapValues { $0.filter { !keys.contains($0.owner) && !keys.contains($0.member) } }
    }

    /// Gives the rows that the store does not accept, or nil if it holds them all now.
    private mutating func write(to connection: Connection) throws -> Set<Int64>? {
        var records = rows.mapValues(\.columns)
        var joined: [String: [[String: SQLValue]]] = [:]
        for link in index.links() {
            for (owner, member) in pairs[link.first.path] ?? [] {
                var record: [String: SQLValue] = [:]
                for (side, from, to) in [(link.first, owner, member)]
                    + (link.isSymmetric ? [] : link.second.map { [($0, member, owner)] } ?? [])
                {
                    let place = layout.pairs(of: side)
                    var cells: [String: SQLValue] = [place.owner: .integer(from), place.member: .integer(to)]
                    if let position = place.position {
                        cells[position] = .integer(Int64(random.number(in: 1...1_000_000)))
                    }
                    record.merge(cells) { $1 }
                    if !place.isJoin { records[place.owner == Column.key ? from : to]?.merge(cells) { $1 } }
                }
                if link.kind == .manyToMany { joined[link.first.path.description, default: []].append(record) }
            }
        }
        var rejected: Set<Int64> = []
        for table in layout.tables {
            try connection.execute("DELETE FROM \(name: table.name)")
            let own = records.sorted { $0.key < $1.key }.filter {
                rows[$0.key].map { layout.table(of: $0.entity) } == table.name
            }
            .map { $1.merging([Column.key: .integer($0)]) { $1 } }
            for record in joined[table.name] ?? own {
                let values: [SQL] = table.columns.map { "\(record[$0.name] ?? .null)" }
                let count = try connection.execute(
                    "INSERT OR IGNORE INTO \(name: table.name) (\(table.columns.map { SQL.name($0.name) }.joined())) VALUES (\(values.joined()))"
                )
                if count == 0, let key = record[Column.key]?.integer { rejected.insert(key) }
            }
        }
        for check in rejected.isEmpty ? index.schema.entities.flatMap(layout.checks(of:)) : [] {
            rejected.formUnion(try connection.rows(foundBy: check, limit: 100).compactMap { $0[0].integer })
        }
        return rejected.isEmpty ? nil : rejected
    }
}
