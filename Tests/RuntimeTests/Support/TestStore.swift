import Foundation
import PostgresSupport
import PostgresTestSupport
import SchemaStore
import SchemaTestSupport
import Testing

enum StoreKind: String, CaseIterable {
    case sqlite, postgres, pgbouncer

    /// Those that can be tested. Scripts/test.sh starts the servers.
    static let all = allCases.filter { $0 == .sqlite || $0.url != nil }
    static let both = all.filter { $0 != .pgbouncer }
    static let servers = all.filter { $0 != .sqlite }
    static let usual = ProcessInfo.processInfo.environment["SCHEMAGEN_STORE"].flatMap(StoreKind.init) ?? .sqlite

    var url: String? { self == .sqlite ? nil : self == .postgres ? TestServer.url : TestServer.pooledURL }
}

/// A store in a temporary file or a namespace of its own, which records the SQL that runs on it.
final class TestStore: @unchecked Sendable {
    let folder: TemporaryFolder
    let kind: StoreKind
    let server: ScratchStore?
    private let schema: any PersistentSchema.Type
    private let lock = NSLock()
    private var statements: [String] = []

    init(_ schema: any PersistentSchema.Type, on kind: StoreKind = .usual) throws {
        (self.kind, server) = (kind, kind == .sqlite ? nil : try ScratchStore())
        folder = try TemporaryFolder()
        self.schema = schema
    }

    var path: String { folder.path("store.sqlite") }
    var url: URL { URL(filePath: path) }

    /// Its writers wait long, since a test that holds the lock may wait for minutes to go on among the others.
    func container() throws -> ModelContainer {
        guard server == nil else { return try container(configuration()) }
        return try ModelContainer(for: schema, at: url, busyTimeout: .seconds(1200), trace: trace)
    }

    func container(_ configuration: PostgresConfiguration) throws -> ModelContainer {
        try ModelContainer(for: schema, postgres: configuration, trace: trace)
    }

    func configuration(at url: String? = nil) -> PostgresConfiguration {
        var configuration = PostgresConfiguration(url ?? kind.url ?? "", namespace: server?.namespace.name)
        (configuration.busyTimeout, configuration.idleTimeout) = (.seconds(1200), .seconds(1200))
        (configuration.statementTimeout, configuration.connectTimeout) = (.seconds(1200), .seconds(120))
        return configuration
    }

    private var trace: @Sendable (String) -> Void { { [self] sql in lock.withLock { statements.append(sql) } } }

    /// Every table's rows.
    func contents() throws -> [String: [[SQLValue?]]] {
        try server?.contents() ?? PostgresTestSupport.contents(ofFile: path)
    }

    /// Has the store change in a way that no container can follow.
    func simulateForeignSave() throws {
        try tamper(
            server == nil
                ? "PRAGMA synchronous = OFF; UPDATE _schemagen SET value = value + 1 WHERE key = 'revision'"
                : "SELECT pg_current_xact_id()")
    }

    /// A context on a new container, as after a relaunch.
    func open() throws -> ModelContext { ModelContext(try container()) }

    /// Saves some objects through a container of their own.
    func seed(_ objects: PersistentObject...) throws {
        let context = try open()
        for object in objects { context.insert(object) }
        try context.save()
    }

    /// Checks something in a context, and again after saving it and reopening the file.
    func checkTwice(_ context: ModelContext, _ check: (ModelContext) throws -> Void) throws {
        try check(context)
        try context.save()
        try check(context)
        try check(open())
        #expect(try container().checkIntegrity() == [])
    }

    /// The statements that `work` runs on the app's tables.
    func sql(_ work: () throws -> Void) rethrows -> [String] {
        lock.withLock { statements = [] }
        try work()
        return lock.withLock { statements }.filter { sql in
            !sql.contains("_schemagen") && !["BEGIN", "COMMIT", "PRAGMA"].contains { sql.hasPrefix($0) }
        }
    }

    /// Runs SQL as another program would.
    func tamper(_ sql: String) throws {
        if try server?.rows(sql) == nil {
            try Connection(path: path).executeScript("PRAGMA foreign_keys = OFF; " + sql)
        }
    }

    func rows(_ sql: String) throws -> [[SQLValue]] {
        try server?.rows(sql) ?? Connection(path: path).rows(SQL(raw: sql))
    }
}

/// Expects a failure of the given kind, at `Entity.property` if one is given.
func expectFailure(
    _ kind: PersistenceError.Kind, at path: String? = nil, rule: String? = nil,
    sourceLocation: SourceLocation = #_sourceLocation, _ work: () throws -> Any
) {
    guard let error = #expect(throws: PersistenceError.self, sourceLocation: sourceLocation, performing: work) else {
        return
    }
    #expect(error.kind == kind, "\(error)", sourceLocation: sourceLocation)
    if let path {
        #expect("\(error.entity ?? "").\(error.property ?? "")" == path, "\(error)", sourceLocation: sourceLocation)
    }
    if let rule { #expect(error.rule == rule, sourceLocation: sourceLocation) }
}

extension ModelContext {
    /// The first match, which must exist.
    func one<Model>(_ query: Query<Model>, sourceLocation: SourceLocation = #_sourceLocation) throws -> Model {
        try #require(try first(query), sourceLocation: sourceLocation)
    }
}

/// Gives other tasks their turns until something holds. The limit only keeps a failure from hanging.
@MainActor func eventually(sourceLocation: SourceLocation = #_sourceLocation, _ holds: () throws -> Bool) async throws {
    for _ in 0..<6000 {
        if try holds() { break }
        try await Task.sleep(for: .milliseconds(10))
    }
    #expect(try holds(), sourceLocation: sourceLocation)
}

/// Whether `change` notifies an observer of what `read` reads.
func notifies(_ read: () -> Any?, when change: () throws -> Void) rethrows -> Bool {
    let flag = Flag()
    withObservationTracking({ _ = read() }, onChange: { flag.isSet = true })
    try change()
    return flag.isSet
}

final class Flag: @unchecked Sendable {
    var isSet = false
}
