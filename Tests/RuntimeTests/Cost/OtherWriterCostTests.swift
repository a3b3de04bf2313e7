import Foundation
import Testing

@testable import RuntimeSupport

/// What a context reads again after another one has saved.
@Suite struct OtherWriterCostTests {
    let store: TestStore

    init() throws { store = try TestStore.forum(messages: 2000) }

    private func save(in container: ModelContainer, _ edit: (ModelContext) throws -> Void) throws {
        let context = ModelContext(container)
        try edit(context)
        try context.save()
    }

    @MainActor @Test func theMainContextReadsOnlyWhatABackgroundSaveChanged() async throws {
        var costs: [Int] = []
        for count in [20, 2000] {
            let container = try store.container()
            let main = container.mainContext
            let held = try main.fetch(Message.all.limit(count))
            try Refresher(graph: main.graph).follow()
            // Until its turn ends, the main context does not follow by itself.
            costs.append(
                try main.steps {
                    try save(in: container) {
                        try $0.one(Message.where { $0.number == 7 }).votes = count
                        $0.insert(Team(name: "new \(count)"))
                    }
                    try Refresher(graph: main.graph).follow()
                })
            #expect(held[7].votes == count)
            try save(in: container) { try $0.one(Message.where { $0.number == 8 }).votes = count }
            try await eventually { held[8].votes == count }
        }
        #expect(costs[0] > 0 && costs[0] == costs[1])
    }

    @MainActor @Test func anOutsideEditBetweenTwoSavesIsNotMissed() async throws {
        let container = try store.container()
        let held = try container.mainContext.fetch(Message.all.limit(3))
        for round in 1...2 {
            try save(in: container) { try $0.one(Message.where { $0.number == 0 }).votes = round }
            try store.tamper("UPDATE Message SET votes = \(round) WHERE number = 1")
            try save(in: container) { try $0.one(Message.where { $0.number == 2 }).votes = round }
            try await eventually { held.map(\.votes) == [round, round, round] }
        }
    }

    @Test func resultsDoNotRunAgainForASaveToAnotherTable() throws {
        let container = try store.container()
        let context = ModelContext(container)
        let results = context.results(Message.where { $0.channel.name == "c7" })
        #expect(results.count == 10)
        try save(in: container) { $0.insert(Team(name: "new")) }
        let statements = store.sql { #expect(results.count == 10) }
        #expect(statements == [])
        try save(in: container) { try $0.one(Channel.where { $0.number == 7 }).name = "renamed" }
        #expect(results.isEmpty)
    }

    @Test func aDeleteOrANewSortKeyElsewhereOutdatesOnlyTheListsThatHeldTheRow() throws {
        let container = try store.container()
        let context = ModelContext(container)
        let (labels, channels) = (try context.fetch(Label.all.limit(3)), try context.fetch(Channel.all.limit(4)))
        func numbers(_ label: Int) -> [Int] { labels[label].messages.map(\.number) }
        #expect((0..<3).flatMap(numbers) == Array(0..<15) && channels.map(\.team?.name) == ["t0", "t0", "t1", "t1"])
        try save(in: container) {
            try $0.delete($0.one(Message.where { $0.number == 1 }))
            try $0.delete($0.one(Team.where { $0.name == "t0" }))
            try $0.one(Message.where { $0.number == 5 }).votes = 1
        }
        #expect(try context.exists(Team.all))
        let statements = store.sql { #expect(numbers(2) == Array(10..<15) && channels[2].team?.name == "t1") }
        #expect(statements == [])
        #expect(numbers(0) == [0, 2, 3, 4] && numbers(1) == [6, 7, 8, 9, 5] && channels[0].team == nil)
    }

    @Test(arguments: [false, true]) func aPrefetchedLoopIsLinearWhileAnotherWriterSaves(isOutside: Bool) throws {
        let costs: [Int] = try [20, 80].map { count in
            let container = try store.container()
            let context = ModelContext(container)
            let other = isOutside ? try store.container() : container
            let channels = try context.fetch(Channel.all.limit(count).prefetch(\.messages))
            return try context.steps {
                for channel in channels {
                    try save(in: other) { try $0.one(Message.where { $0.number == 1999 }).votes += 1 }
                    #expect(try context.exists(Team.all) && channel.messages.count == 10)
                    #expect(channel.messages[0].number == 10 * channel.number)
                }
            }
        }
        #expect(costs[1] <= 5 * costs[0], "\(costs)")
    }

    @Test func manyContextsWithUnsavedEditsShareAFewConnections() throws {
        let container = try store.container()
        let contexts = (0..<100).map { _ in ModelContext(container) }
        var connections: Set<Int64> = []
        for round in 1...2 {
            for (number, context) in contexts.enumerated() {
                context.insert(Message(number: -number, mood: 9))
                #expect(
                    try context.fetch(Message.where { $0.mood == 9 }).map(\.number)
                        == Array(repeating: -number, count: round))
                try #require(context.graph.session as? SQLiteSession).withConnection { connections.insert($0.number) }
            }
        }
        #expect(connections.count < 40)
    }
}
