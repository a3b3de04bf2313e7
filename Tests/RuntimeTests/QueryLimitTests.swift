import Foundation
import RuntimeSupport
import Testing

/// Queries that are deep or wide get the right answer up to the limits, and `invalidQuery` past them.
@Suite struct QueryLimitTests {
    private let store: TestStore
    private let context: ModelContext

    /// Each of 70 residents is the mentor of the next, and admires them.
    init() throws {
        store = try TestStore(TownSchema.self)
        context = try store.open()
        let line = (0..<70).map { Resident(serial: $0) }
        for (one, next) in zip(line, line.dropFirst()) {
            next.mentor = one
            one.idols.append(next)
        }
        context.insert(line[0])
    }

    private func serials(_ test: (Fields<Resident>) -> Condition, in context: ModelContext) throws -> [Int] {
        try context.fetch(Resident.where(test)).map(\.serial)
    }

    private func idols(_ depth: Int, of fields: Fields<Resident>) -> Condition {
        depth == 0 ? fields.serial == 69 : fields.idols.any { idols(depth - 1, of: $0) }
    }

    private func mentor(_ depth: Int, of fields: Fields<Resident>) -> Condition {
        (0..<depth).reduce(fields) { path, _ in path.mentor._fields }.serial == 0
    }

    @Test func theDeepestQueriesRunSavedOrNot() throws {
        func all(_ depth: Int, of fields: Fields<Resident>) -> Condition {
            depth == 0 ? fields.serial != 69 : fields.serial >= 0 && fields.pupils.all { all(depth - 1, of: $0) }
        }
        try store.checkTwice(context) { context throws in
            #expect(try serials({ idols(63, of: $0) }, in: context) == [6])
            #expect(try serials({ mentor(63, of: $0) }, in: context) == [63])
            #expect(try serials({ !all(15, of: $0) }, in: context) == [54])
        }
    }

    /// That is the longest SQL that one level can make, so it is tried at every depth at which the parser could fill up.
    @Test func anOwnerAtTheEndOfAPathFitsAmongUnsavedLinksAndDeletes() throws {
        try context.save()
        let line = try context.fetch(Resident.all)
        line[0].idols.append(line[5])
        try context.delete(line[69])
        for depth in 0..<24 {
            let query = Resident.where { fields in
                let test = fields.mentor.mentor.mentor.idols.count { $0.mentor.serial == 4 } > 0
                let nested = (0..<depth).reduce(test) {
                    $1 % 2 == 0 ? fields.serial >= 0 && $0 : fields.serial < 0 || $0
                }
                return fields.pupils.any { _ in nested }
            }
            var found: [Int] = []
            try context.forEach(query) { found.append($0.serial) }
            #expect(found == [3, 7])
        }
    }

    /// The threads of Swift's own pool have this much on Apple platforms.
    @Test func theDeepestQueryFitsInAStackOfHalfAMegabyte() async throws {
        try context.save()
        nonisolated(unsafe) let tests = self
        let found: [Int]? = await withCheckedContinuation { continuation in
            let thread = Thread {
                tests.context.insert(Resident(serial: 70))
                continuation.resume(
                    returning: try? tests.serials(
                        { tests.idols(62, of: $0) || tests.mentor(62, of: $0) }, in: tests.context))
            }
            thread.stackSize = 512 * 1024
            thread.start()
        }
        #expect(found == [7, 62])
    }

    @Test func aDeeperQueryIsRefusedAndDeletesNothing() throws {
        let tests: [(Fields<Resident>) -> Condition] = [
            { idols(64, of: $0) }, { mentor(64, of: $0) }, { mentor(5000, of: $0) },
            { fields in (0..<20_000).reduce(fields.serial == 0) { !($0 && fields.serial != $1) } },
            { fields in (0..<20_000).reduce(fields.name) { text, _ in text.caseFolded } == "" },
        ]
        for test in tests { expectFailure(.invalidQuery) { try context.delete(Resident.where(test)) } }
        #expect(try context.count(Resident.all) == 70)
    }

    @Test func anyNumberOfNegationsIsFine() throws {
        #expect(try serials({ (0..<20_000).reduce($0.serial == 3) { test, _ in !test } }, in: context) == [3])
    }

    @Test func moreValuesThanSQLiteTakesAreRefused() throws {
        expectFailure(.invalidQuery) {
            try serials({ fields in (0..<19).reduce(fields.serial == 1) { test, _ in test || test } }, in: context)
        }
    }

    @Test func anOffsetCountsObjectsAndNotTheirMembers() throws {
        try context.save()
        let first = try context.one(Resident.all)
        first.idols.append(contentsOf: try context.fetch(Resident.all.limit(9)))
        for other in try context.fetch(Resident.all.limit(9)) { other.mentor = first }
        try context.save()
        let query = Resident.where { $0.pupils.any { $0.serial < 12 } }
        #expect(try context.fetch(query.offset(2)).map(\.serial) == [9, 10])
        #expect(try context.delete(query.offset(3)) == 1)
    }
}
