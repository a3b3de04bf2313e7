import Foundation
import RuntimeSupport
import Testing

/// What a query's selections, groups and pages should be, given the rows that it matches.
struct RandomReports {
    typealias Person = PlainTown.Person

    let query: Query<Resident>
    let rows: [Person]
    let town: PlainTown
    let context: ModelContext
    let note: Comment

    func compareSelections() throws {
        let values = try context.fetch(
            query.select {
                ($0.serial, $0.label, $0.mentor.name, $0.mentor.cadence, $0.garden.area, $0.isActive, $0.wage)
            })
        let expected = rows.map {
            (
                $0.serial, $0.label, town[$0.mentor]?.name, town[$0.mentor]?.cadence, $0.garden?.area, $0.isActive,
                $0.wage
            )
        }
        #expect(describe(values) == describe(expected), note)
        let computed = try context.fetch(
            query.select {
                ($0.age * 3 - $0.serial, $0.wage * $0.serial + 1, 1 - $0.score * 2, $0.nick ?? $0.name, $0.age > 1)
            })
        let byHand: [(Int?, Decimal?, Double, String, Bool)] = rows.map { row in
            (
                row.age.map { $0 * 3 - row.serial }, row.wage.map { $0 * Decimal(row.serial) + 1 }, 1 - row.score * 2,
                row.nick ?? row.name, row.age ?? 0 > 1
            )
        }
        #expect(describe(computed) == describe(byHand), note)
        let objects = try context.fetch(query.select { ($0, $0.mentor, $0.garden, $0.persistentID) })
        #expect(objects.map(\.0.serial) == rows.map(\.serial) && objects.map(\.2) == rows.map(\.garden), note)
        #expect(objects.map(\.1?.serial) == rows.map { town[$0.mentor]?.serial }, note)
        #expect(objects.map(\.3) == objects.map(\.0.persistentID), note)
        #expect(try context.snapshots(query) == objects.map(\.0.snapshot), note)
    }

    func compareDistinct(isOrdered: Bool) throws {
        func firsts<Value: Comparable & Hashable>(_ values: [Value?]) -> [Value?] {
            var seen = Set<Value?>()
            let kept = values.filter { seen.insert($0).inserted }
            return isOrdered ? kept : kept.sorted(by: precedes)
        }
        #expect(try context.fetch(query.select { $0.label }.distinct()) == firsts(rows.map(\.label)), note)
        let wages = try context.fetch(query.select { $0.mentor.wage }.distinct().offset(1).limit(3))
        #expect(wages == Array(firsts(rows.map { town[$0.mentor]?.wage }).dropFirst().prefix(3)), note)
        let handles = try context.fetch(query.select { $0.handle }.distinct())
        #expect(handles.map { $0?.plainlyFolded() } == firsts(rows.map { $0.handle?.plainlyFolded() }), note)
    }

    func compareGroups() throws {
        let byLabel = try context.fetch(
            query.group { $0.label }.select {
                (
                    $0.key, $0.count, $0.count { $0.isActive }, $0.sum { $0.wage * $0.age }, $0.sum { $0.age },
                    $0.average { $0.score }, $0.average { $0.age }, $0.min { $0.wage }, $0.max { $0.mentor.age }
                )
            })
        let expected = groups(\.label).map { key, members in
            let (ages, wages) = (members.compactMap(\.age), members.compactMap(\.wage))
            let products: [Decimal] = members.compactMap { row in
                row.age.flatMap { age in row.wage.map { $0 * Decimal(age) } }
            }
            let meanAge: Double? = ages.isEmpty ? nil : Double(ages.reduce(0, +)) / Double(ages.count)
            return (
                key, members.count, members.count { $0.isActive == true }, products.reduce(0, +), ages.reduce(0, +),
                members.map(\.score).reduce(0, +) / Double(members.count), meanAge, wages.min(),
                members.compactMap { town[$0.mentor]?.age }.max()
            )
        }
        #expect(describe(byLabel) == describe(expected), note)

        let byMentor = try context.fetch(
            query.group { $0.mentor }.where { $0.sum { $0.serial } + $0.count > 5 }.order(by: \.count, .descending)
                .limit(4)
                .select { ($0.key, $0.key.name, $0.max { $0.handle }) })
        let largest = groups { town[$0.mentor]?.serial }.filter {
            $0.members.map(\.serial).reduce($0.members.count, +) > 5
        }
        .sorted { $0.members.count > $1.members.count }.prefix(4)
        #expect(
            byMentor.map(\.0?.serial) == largest.map(\.key) && byMentor.map(\.1) == largest.map { town[$0.key]?.name },
            note)
        #expect(
            byMentor.map { $0.2?.plainlyFolded() }
                == largest.map { $0.members.compactMap { $0.handle?.plainlyFolded() }.max() }, note)

        let byPair = try context.fetch(query.group { ($0.wage, $0.handle) }.select { ($0.key.0, $0.key.1, $0.count) })
        let pairs = groups(\.wage).flatMap { wage, members in
            groups(of: members) { $0.handle?.plainlyFolded() }.map { (wage, $0.key, $0.members.count) }
        }
        #expect(describe(byPair.map { ($0, $1?.plainlyFolded(), $2) }) == describe(pairs), note)
        let least = try context.min(\.handle, of: query)?.plainlyFolded()
        #expect(least == rows.compactMap { $0.handle?.plainlyFolded() }.min(), note)
    }

    /// The query must have no limit or offset.
    func comparePages(of size: Int) throws {
        var page = try context.page(query, size: size)
        var serials = page.items.map(\.serial)
        while let cursor = page.next, serials.count <= rows.count {
            #expect(page.items.count == size, note)
            page = try context.page(query, after: cursor, size: size)
            serials += page.items.map(\.serial)
        }
        #expect(serials == rows.map(\.serial) && page.items.isEmpty == rows.isEmpty, note)
    }

    private func groups<Key: Comparable & Hashable>(of people: [Person]? = nil, _ key: (Person) -> Key?) -> [(
        key: Key?, members: [Person]
    )] {
        Dictionary(grouping: people ?? rows, by: key).map { ($0, $1) }.sorted { precedes($0.key, $1.key) }
    }

    private func precedes<Value: Comparable>(_ left: Value?, _ right: Value?) -> Bool {
        right.map { right in left.map { $0 < right } ?? true } ?? false
    }

    /// Tuples are not Equatable. This tells nil from a value, and takes composed and decomposed text for equal.
    private func describe<Row>(_ tuples: [Row]) -> [[AnyHashable]] {
        tuples.map { Mirror(reflecting: $0).children.map { $0.value as! AnyHashable } }
    }
}
