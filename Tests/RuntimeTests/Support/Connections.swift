import SchemaStore
import Testing

@testable import RuntimeSupport

extension ModelContainer {
    /// Uses the connection that the next context will get.
    func withConnection<Result>(_ body: (Connection) throws -> Result) throws -> Result {
        var result: Result?
        try #require(database.store as? SQLiteStore).withConnection { result = try body($0.connection) }
        return try #require(result)
    }
}

extension ModelContext {
    /// Uses the connection that shows the context's unsaved changes.
    func withConnection<Result>(_ body: (Connection) throws -> Result) throws -> Result {
        var result: Result?
        try #require(graph.session as? SQLiteSession).withConnection { result = try body($0.connection) }
        return try #require(result)
    }
}
