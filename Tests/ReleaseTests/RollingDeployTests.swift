import Foundation
import NewRollingRelease
import OldRollingRelease
import PostgresSupport
import PostgresTestSupport
import SchemaCompiler
import SchemaPostgres
import SchemaTestSupport
import Testing

/// An old and a new release on one PostgreSQL store.
@Suite(.enabled(if: TestServer.isRunning)) struct RollingDeployTests {
    private let store: ScratchStore

    init() throws { store = try ScratchStore(inOwnDatabase: true) }

    private func configuration(isPooled: Bool = false) -> PostgresConfiguration {
        var configuration = PostgresConfiguration(
            store.url + (isPooled ? "&port=6432" : ""), namespace: store.namespace.name)
        (configuration.busyTimeout, configuration.statementTimeout, configuration.connectTimeout) = (
            .seconds(600), .seconds(600), .seconds(120)
        )
        return configuration
    }

    private final class Traffic: @unchecked Sendable {
        private let (lock, group) = (NSLock(), DispatchGroup())
        private var (served, isOver) = (0, false)

        var count: Int { lock.withLock { served } }

        /// Runs requests on a thread of their own, each with a number that no other has.
        func serve(_ name: String, _ request: @escaping @Sendable (String) throws -> Void) {
            DispatchQueue(label: name).async(group: group) { [self] in
                var number = 0
                while !lock.withLock({ isOver }) {
                    number += 1
                    do { try request("\(name)-\(number)") } catch { Issue.record(error) }
                    lock.withLock { served += 1 }
                }
            }
        }

        func wait(for more: Int) {
            let goal = count + more
            while count < goal { usleep(1000) }
        }

        func stop() {
            lock.withLock { isOver = true }
            group.wait()
        }
    }

    @Test(arguments: TestServer.pooledURL == nil ? [false] : [false, true]) func bothServeTrafficThroughASharedChange(
        isPooled: Bool
    ) throws {
        var configuration = configuration(isPooled: isPooled)
        let old = try ModelContainer(for: Old.Schema.self, postgres: configuration)
        let traffic = Traffic()
        for name in ["old-save", "old-write"] {
            traffic.serve(name) { code in
                let context = ModelContext(old)
                if name == "old-write" {
                    try old.write { $0.insert(Old.Ticket(code: code, title: "t")) }
                } else {
                    context.insert(Old.Ticket(code: code, title: "t"))
                }
                try context.save()
                #expect(
                    try context.first(Old.Ticket.where { $0.code == code }) != nil
                        && !context.fetch(Old.Ticket.all.limit(5)).isEmpty)
            }
        }
        traffic.wait(for: 20)
        if isPooled {
            #expect(
                #expect(throws: PersistenceError.self) {
                    try ModelContainer(for: New.Schema.self, postgres: configuration)
                }?.kind == .migrationRequired)
            configuration.migrationURL = store.url
        }
        // Several machines start the new release at once.
        DispatchQueue.concurrentPerform(iterations: 3) { [configuration] _ in
            #expect(throws: Never.self) { try ModelContainer(for: New.Schema.self, postgres: configuration) }
        }
        let new = try ModelContainer(for: New.Schema.self, postgres: configuration, migrate: .never)
        traffic.serve("new") { code in
            try new.write { $0.insert(New.Ticket(code: code, title: "t", assignee: "Ada", priority: 1)) }
        }
        traffic.wait(for: 60)
        traffic.stop()

        let tickets = try ModelContext(new).fetch(New.Ticket.all)
        #expect(
            tickets.count == traffic.count && tickets.allSatisfy { $0.priority == ($0.code.hasPrefix("new") ? 1 : 3) })
        #expect(
            try new.checkIntegrity() == [] && old.checkIntegrity() == []
                && store.definitions().contains { $0.contains("Ticket.index(title)") })
        // A rollback of the deploy starts the old release again, and that migrates nothing.
        #expect(
            try ModelContext(ModelContainer(for: Old.Schema.self, postgres: configuration)).count(Old.Ticket.all)
                == tickets.count)
        #expect(try store.rows("SELECT epoch FROM _schemagen") == [[.integer(2)]])
    }

    @Test func aChangeThatCannotBeSharedTakesMigrateAndThenStopsTheOldRelease() throws {
        let text = try Repository.read("Tests/OldRollingRelease/Rolling.schema.yaml")
        let earlier = try Compiler.schema(
            text.replacing("version: 1", with: "").replacing("      title: String\n", with: "      title: String?\n"))
        try ServerMigrator(store.connect(), store.namespace, to: SchemaHistory(earlier)).open(mayMigrate: false)
        #expect(
            #expect(throws: PersistenceError.self) {
                try ModelContainer(for: Old.Schema.self, postgres: configuration())
            }?.kind == .migrationRequired)
        _ = try ServerMigrator(store.connect(), store.namespace, to: SchemaHistory(Compiler.schema(text))).migrate()

        let context = ModelContext(try ModelContainer(for: Old.Schema.self, postgres: configuration()))
        context.insert(Old.Ticket(code: "A", title: "a"))
        try context.save()
        let ticket = try #require(try context.first(Old.Ticket.all))
        let later = text.replacing("version: 1", with: "version: 2").replacing(
            "title: String", with: "name: { type: String, renamedFrom: title }")
        _ = try ServerMigrator(store.connect(), store.namespace, to: SchemaHistory(Compiler.schema(later))).migrate()
        ticket.title = "b"
        let uses: [() throws -> Any] = [
            context.save, { try context.first(Old.Ticket.all) as Any }, { try context.fetch(Old.Project.all) },
            { try context.count(Old.Project.all) },
            { try context.container.write { _ in } },
        ]
        for use in uses { #expect(#expect(throws: PersistenceError.self, performing: use)?.kind == .storeWasMigrated) }
        #expect(
            #expect(throws: PersistenceError.self) {
                try ModelContainer(for: Old.Schema.self, postgres: configuration())
            }?.kind == .storeIsNewer)
        #expect(try store.rows("SELECT name FROM ticket") == [[.text("a")]])
    }

    @Test func rivalsMakeOneStore() throws {
        DispatchQueue.concurrentPerform(iterations: 4) { _ in
            #expect(throws: Never.self) {
                try ModelContainer(for: Old.Schema.self, postgres: configuration()).write {
                    $0.insert(Old.Project(name: "P"))
                }
            }
        }
        #expect(try store.rows("SELECT count(*) FROM project") == [[.integer(4)]])
    }
}
