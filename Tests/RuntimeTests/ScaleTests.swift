import Foundation
import LabModels
import Testing

@testable import RuntimeSupport

@Suite struct ScaleTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private func onSmallStack(_ work: @escaping @Sendable () throws -> Void) async throws {
        try await withCheckedThrowingContinuation { continuation in
            let thread = Thread { continuation.resume(with: Result { try work() }) }
            thread.stackSize = 512 * 1024
            thread.start()
        }
    }

    @Test(arguments: [false, true]) func aDeepChainCascadesAndIsFreed(isCycle: Bool) async throws {
        let length = isCycle ? 2000 : 100_000
        try await onSmallStack { [store] in
            weak var graph: ObjectGraph?
            weak var page: RowPage?
            do {
                let first = Bead(number: 0)
                let last = (1..<length).reduce(first) { Bead(number: $1, previous: $0) }
                if isCycle { last.next = first }
                let context = ModelContext(try ModelContainer(for: LabSchema.self, at: store.url))
                context.insert(first)
                try context.save()
                (graph, page) = (context.graph, last.node.page)
            }
            #expect(graph == nil && page == nil)
            let context = ModelContext(try ModelContainer(for: LabSchema.self, at: store.url))
            #expect(try context.count(Bead.all) == length)
            try context.delete(context.one(Bead.all))
            #expect(context.graph.objects.count == 1)
            try context.save()
        }
        #expect(try store.open().count(Bead.all) == 0)
    }

    @Test func aParentOfAMillionCascadesWithoutLoadingThem() async throws {
        try store.seed(Counter(value: 0))
        try store.tamper(
            """
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
            INSERT INTO Entry (number, counter) SELECT i, (SELECT _id FROM Counter) FROM n
            """)
        try await onSmallStack { [store] in
            weak var graph: ObjectGraph?
            do {
                let context = try store.open()
                graph = context.graph
                try context.delete(context.one(Counter.all))
                #expect(context.graph.objects.count == 1)
                try context.save()
            }
            #expect(graph == nil)
        }
        #expect(try store.open().count(Entry.all) == 0)
    }
}
