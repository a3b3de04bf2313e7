import LabModels
import RuntimeSupport
import Testing

/// A list gets shorter between the moment when the app takes a position and the moment when it uses it.
@Suite struct LostPositionTests {
    let store: TestStore
    let container: ModelContainer
    let context: ModelContext
    let crate: Crate

    init() throws {
        store = try TestStore(WebSchema.self)
        let seeded = Crate(serial: 9)
        seeded.route.append(contentsOf: (0..<4).map { Ball(serial: $0) })
        try store.seed(seeded)
        container = try store.container()
        context = ModelContext(container)
        crate = try context.one(Crate.all)
    }

    private func deleteElsewhere(_ query: Query<some PersistentObject>) throws {
        let other = ModelContext(container)
        try other.delete(query)
        try other.save()
    }

    @Test(arguments: [false, true]) func aToManyForgivesAPositionThatADeleteTook(isOwn: Bool) throws {
        #expect(crate.route.count == 4)
        let last = Ball.where { $0.serial == 3 }
        if isOwn { try context.delete(last) } else { try deleteElsewhere(last) }
        try context.refresh()
        #expect(crate.route[3].isDeleted && crate.route.remove(at: 3).isDeleted && crate.route[1..<4].count == 2)
        crate.route.move(from: 3, to: 0)
        crate.route.swapAt(0, 3)
        crate.route.move(fromOffsets: [3], toOffset: 0)
        #expect(crate.route.map(\.serial) == [0, 1, 2])
        crate.route.move(from: 0, to: 3)
        crate.route.move(fromOffsets: [0, 3], toOffset: 4)
        crate.route.insert(Ball(serial: 7), at: 4)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Crate.all).route.map(\.serial) == [2, 0, 1, 7])
        }
    }

    @Test func aDeletedOwnerForgivesEveryPosition() throws {
        try deleteElsewhere(Crate.all)
        try context.refresh()
        crate.route.move(from: 2, to: 0)
        #expect(crate.route.isEmpty && crate.route[2].isDeleted && crate.route.remove(at: 0).isDeleted)
    }

    @Test(arguments: 0..<3) func aLoopEmptiesAListThatHoldsAPlaceholder(way: Int) throws {
        #expect(crate.route.count == 4)
        try deleteElsewhere(Ball.where { $0.serial == 3 })
        for _ in 0..<4 where !crate.route.isEmpty {
            switch way {
            case 0: try context.delete(crate.route[0])
            case 1: crate.route.remove(at: 0)
            default: crate.route.removeAll()
            }
        }
        try store.checkTwice(context) { context throws in #expect(try context.one(Crate.all).route.isEmpty) }
    }

    @Test func resultsForgiveAPositionThatAnotherWriterTook() throws {
        let results = context.results(Ball.order(by: \.serial))
        #expect(results.count == 4)
        try deleteElsewhere(Ball.where { $0.serial == 1 })
        try context.refresh()
        #expect(results[3].isDeleted && results[0..<4].map(\.serial) == [0, 2, 3])
    }

    @Test func nothingIsWrittenThroughALostPositionOfResults() throws {
        let results = context.results(Ball.where { $0.serial < 4 })
        #expect(results.count == 4)
        let other = ModelContext(container)
        try other.one(Ball.where { $0.serial == 0 }).serial = 8
        try other.save()
        try context.refresh()
        results[3].serial = 5
        try context.delete(results[3])
        expectFailure(.editToMissingObject, at: "Thing.serial") { try context.save() }
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Ball.all).map(\.serial).sorted() == [1, 2, 3, 8])
        }
    }

    @Test func editsBetweenDeletesShiftNoPositionOfResults() throws {
        let results = context.results(Ball.order(by: \.serial))
        for offset in [0, 2, 3] {
            let ball = results[offset]
            ball.weight += 1
            try context.delete(ball)
            crate.weight += 1
        }
        #expect(results.map(\.serial) == [1])
        results[0].serial = 5
        context.insert(Ball(serial: 4))
        #expect(results[0].serial == 4)
    }

    @Test(arguments: 0..<3) func resultsHoldPositionsOnlyWhileTheirOwnDeleteStands(way: Int) throws {
        let results = context.results(Ball.where { $0.serial < 3 }.order(by: \.serial))
        #expect(results.count == 3)
        try context.delete(way == 0 ? context.one(Ball.where { $0.serial == 3 }) : results[0])
        if way == 1 { context.rollback() } else if way == 2 { try context.refresh() }
        context.insert(Ball(serial: -1))
        #expect(results[0].serial == -1)
    }

    @Test(arguments: [false, true]) func aRollbackOrRefreshBeforeADeleteEndsNoHold(refreshes: Bool) throws {
        let results = context.results(Ball.order(by: \.serial))
        #expect(results.count == 4)
        if refreshes { try context.refresh() } else { context.rollback() }
        try context.delete(results[0])
        try context.delete(results[2])
        #expect(results.map(\.serial) == [1, 3])
    }

    @Test func anIndexLoopThatRunsOffTheEndFailsASave() throws {
        for position in 0..<4 where crate.route.count > 0 { crate.route.remove(at: position).weight = 1 }
        expectFailure(.editToMissingObject, at: "Thing.weight") { try context.save() }
        context.rollback()
        let results = context.results(Ball.where { $0.weight == 0 })
        for position in results.indices where results.count > 0 { results[position].weight = 1 }
        expectFailure(.editToMissingObject, at: "Thing.weight") { try context.save() }
    }

    @Test func aRollbackDoesNotForgetALostPosition() throws {
        #expect(crate.route.count == 4)
        crate.serial = 8
        try deleteElsewhere(Ball.where { $0.serial == 3 })
        context.rollback()
        #expect(crate.route.count == 3 && crate.route[3].isDeleted)
    }

    @Test func deletingAPlaceholderInAnIndexLoopLosesAPosition() throws {
        let positions = crate.route.indices
        try deleteElsewhere(Ball.where { $0.serial == 0 })
        for position in positions where crate.route[position].isDeleted { try context.delete(crate.route[position]) }
        #expect(crate.route.map(\.serial) == [1, 2, 3])
    }

    @Test func aListsOwnPlaceholderMayBeAmongItsNewMembers() throws {
        #expect(crate.route.count == 4)
        try deleteElsewhere(Ball.where { $0.serial == 1 })
        crate.route.replaceAll(with: crate.route.reversed())
        try context.save()
        #expect(try store.open().one(Crate.all).route.map(\.serial) == [3, 2, 0])
    }

    /// Another context empties the list between two steps of an algorithm.
    @Test(arguments: 0..<4) func aGenericAlgorithmSeesOneStateOfResults(way: Int) throws {
        let results = context.results(Ball.order(by: \.serial))
        func length(_ list: some RandomAccessCollection<Ball>) throws -> Int {
            let (isEmpty, count) = way == 2 ? (list.isEmpty, 0) : (false, list.count)
            try deleteElsewhere(Ball.all)
            switch way {
            case 0: return list.reduce(0) { sum, _ in sum + 1 }
            case 1: return list.distance(from: list.startIndex, to: list.endIndex)
            case 2: return isEmpty ? 0 : list.count
            default: return list.firstIndex { $0.serial == 3 } == nil ? 0 : count
            }
        }
        #expect(try length(results) == 4)
        #expect(results.isEmpty)
    }

    @Test func eachWholeReadOfResultsFollowsTheStore() throws {
        func generic(_ list: some Collection) -> Int { list.map { _ in 0 }.count }
        let reads: [(Results<Ball>) -> Int] = [
            { $0.count }, { $0.indices.count }, { $0.prefix(9).count }, { Set($0).count }, { Array($0.lazy).count },
            { 100 - ($0.first?.serial ?? 0) }, { $0.filter { _ in true }.count }, generic,
            { $0.lazy.map(\.serial).count }, { $0.enumerated().map(\.offset).count }, { AnyCollection($0).count },
            { $0.difference(from: []).count },
        ]
        try deleteElsewhere(Ball.all)
        let results = context.results(Ball.order(by: \.serial))
        for (offset, read) in reads.enumerated() {
            _ = read(results)
            let other = ModelContext(container)
            other.insert(Ball(serial: 99 - offset))
            try other.save()
            #expect(read(results) == offset + 1, "\(offset)")
        }
    }
}
