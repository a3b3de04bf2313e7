import Foundation
import SchemaTestSupport
import Testing

@testable import RuntimeSupport

/// Random queries give what plain Swift gives over arrays, before a save and after it.
///
/// `SCHEMAGEN_QUERY_SEEDS=500 swift test --filter RandomQueryTests` is a longer run.
@Suite struct RandomQueryTests {
    private static let seeds = ProcessInfo.processInfo.environment["SCHEMAGEN_QUERY_SEEDS"].flatMap(Int.init) ?? 12

    @Test(arguments: 0..<seeds) func answersAgreeWithPlainSwift(seed: Int) throws {
        // With a low bound, this small town is planned for as a large one would be.
        try QueryPlanner.firstBound.withValue([256, 1, 4][seed % 3]) { try compareAnswers(seed: seed) }
    }

    /// The server plans each query that sees unsaved changes anew, so it gets the first few of the same seeds.
    @Test(.enabled(if: !StoreKind.servers.isEmpty), arguments: 0..<max(1, seeds / 6))
    func theSameAnswersComeFromPostgres(seed: Int) throws {
        try compareAnswers(seed: seed, on: StoreKind.servers[seed % StoreKind.servers.count])
    }

    private func compareAnswers(seed: Int, on kind: StoreKind = .sqlite) throws {
        var random = SeededGenerator(seed: seed)
        let store = try TestStore(TownSchema.self, on: kind)
        let context =
            seed % 2 == 0 || kind != .sqlite
            ? try store.open() : ModelContext(try ModelContainer(inMemoryFor: TownSchema.self))
        let editor = TownEditor(context)
        // Few edits leave some tables without unsaved rows, which the SQL treats otherwise.
        for edits in [120, 1, 30, 3, 30] {
            for _ in 0..<edits { try editor.edit(using: &random) }
            let queries = (0..<20).map { RandomQuery(isDeep: $0 < 2, among: editor.residents, using: &random) }
            for query in queries { try query.compare(context, editor.plain, "seed \(seed), unsaved") }
            if random.chance(50) { try delete(by: random.pick(queries), context, editor) }
            try context.save()
            for query in queries { try query.compare(context, editor.plain, "seed \(seed), saved") }
            if random.chance(50) { try delete(by: random.pick(queries), context, editor) }
        }
    }

    private func delete(by query: RandomQuery, _ context: ModelContext, _ editor: TownEditor) throws {
        let matches = query.matches(in: editor.plain).map(\.serial)
        #expect(try context.delete(query.query) == matches.count, "\(query.text)")
        editor.noteDeletion(of: matches)
        #expect(try context.fetch(Resident.all).map(\.serial) == editor.plain.living.map(\.serial), "\(query.text)")
    }
}

private struct RandomQuery {
    typealias Person = PlainTown.Person

    private(set) var text: String
    private(set) var query: Query<Resident>
    private var unlimited: Query<Resident>
    private let condition: RandomCondition
    /// Each gives nil for a tie.
    private var keys: [(Person, Person, PlainTown) -> Bool?] = []
    private let limit: Int?
    private let offset: Int
    private let isDeep: Bool

    init(isDeep: Bool, among models: [Resident], using random: inout SeededGenerator) {
        let condition: RandomCondition =
            isDeep
            ? .spine(among: models, using: &random)
            : .tree(depth: random.number(in: 0...4), among: models, using: &random)
        (self.condition, self.isDeep) = (condition, isDeep)
        (limit, offset) = (random.pick([nil, nil, 0, 1, 2, 5]), random.pick([0, 0, 1, 3]))
        text = "\(condition.text), limit \(limit as Any), offset \(offset)"
        unlimited = Resident.where { condition.query($0, $0) }
        query = unlimited.offset(offset)
        if let limit { query = query.limit(limit) }
        for _ in 0..<random.number(in: 0...2) {
            let (kind, isDescending) = (random.number(in: 0...9), random.chance(50))
            text += ", order \(kind) \(isDescending)"
            switch kind {
            case 0: order(\.age, isDescending) { row, _ in row.age }
            case 1: order(\.wage, isDescending) { row, _ in row.wage }
            case 2: order(\.serial, isDescending) { row, _ in row.serial }
            case 3: order(\.nick, isDescending) { row, _ in row.nick }
            case 4: order(\.fallback, isDescending) { row, _ in row.fallback?.rawValue }
            case 5: order(\.mentor.partner.wage, isDescending) { $1[$1[$0.mentor]?.partner]?.wage }
            case 6: order(\.handle, isDescending) { row, _ in row.handle?.plainlyFolded() }
            case 7: order(\.label.natural, isDescending) { row, _ in row.label?.plainlyNatural }
            case 8: order(\.mentor.handle, isDescending) { $1[$0.mentor]?.handle?.plainlyFolded() }
            default: order(\.friends.count, isDescending) { $1[$0.friends].count }
            }
        }
    }

    private mutating func order<Key: Comparable>(
        _ field: KeyPath<Fields<Resident>, Field<some _StoredScalar>>, _ isDescending: Bool,
        _ key: @escaping (Person, PlainTown) -> Key?
    ) {
        query = query.order(by: field, isDescending ? .descending : .ascending)
        unlimited = unlimited.order(using: .init(field, isDescending ? .descending : .ascending))
        keys.append { first, second, town in
            let (left, right) = (key(first, town), key(second, town))
            return left == right ? nil : (left.map { left in right.map { left < $0 } ?? false } ?? true) != isDescending
        }
    }

    func matches(in town: PlainTown) -> [Person] { Array(allMatches(in: town).dropFirst(offset).prefix(limit ?? .max)) }

    private func allMatches(in town: PlainTown) -> [Person] {
        town.living.filter { condition.plain($0, $0, town) }.sorted { left, right in
            keys.lazy.compactMap { $0(left, right, town) }.first ?? (left.serial < right.serial)
        }
    }

    func compare(_ context: ModelContext, _ town: PlainTown, _ state: String) throws {
        let (rows, note): ([Person], Comment) = (matches(in: town), "\(state): \(text)")
        var visited: [Int] = []
        try context.forEach(query) { visited.append($0.serial) }
        #expect(try context.fetch(query).map(\.serial) == rows.map(\.serial), note)
        #expect(visited == rows.map(\.serial), note)
        #expect(try context.max(\.wage, of: query) == rows.compactMap(\.wage).max(), note)
        let reports = RandomReports(query: query, rows: rows, town: town, context: context, note: note)
        try reports.compareDistinct(isOrdered: !keys.isEmpty)
        if isDeep { return }
        try reports.compareSelections()
        try reports.compareGroups()
        try RandomReports(query: unlimited, rows: allMatches(in: town), town: town, context: context, note: note)
            .comparePages(of: 2 + offset)
        #expect(try context.count(query) == rows.count && context.exists(query) == !rows.isEmpty, note)
        #expect(try context.first(query)?.serial == rows.first?.serial, note)
        #expect(try context.min(\.nick, of: query) == rows.compactMap(\.nick).min(), note)
        #expect(try context.sum(\.age, of: query) == rows.compactMap(\.age).reduce(0, +), note)
        #expect(try context.sum(\.wage, of: query) == rows.compactMap(\.wage).reduce(0, +), note)
        #expect(try context.sum(\.pupils.count, of: query) == rows.map { town.pupils(of: $0).count }.reduce(0, +), note)
        let mean = rows.isEmpty ? nil : rows.map(\.score).reduce(0, +) / Double(rows.count)
        #expect(try context.average(\.score, of: query) == mean, note)
        let eldest = town.living.filter { $0.isMinor && $0.age != nil && condition.plain($0, $0, town) }
            .max { $0.age ?? 0 < $1.age ?? 0 }
        let passing = Minor.where {
            $0.age != nil && $0.serial.isIn(town.living.filter { condition.plain($0, $0, town) }.map(\.serial))
        }
        #expect(try context.first(passing.order(by: \.age, .descending))?.serial == eldest?.serial, note)
        #expect(try context.max(\.age, of: Minor.all) == town.living.filter(\.isMinor).compactMap(\.age).max(), note)
        #expect(try context.min(\.age, of: query) == rows.compactMap(\.age).min(), note)
        let minors = town.living.filter { $0.isMinor && town[$0.idols].contains { condition.plain($0, $0, town) } }
        let ofMinors = Minor.where { $0.idols.any { condition.query($0, $0) } }
        #expect(try context.fetch(ofMinors).map(\.serial) == minors.map(\.serial), note)
    }
}
