import SchemaStore

/// An open database with a container's schema. Any thread may use it, and all that it throws is a `PersistenceError`.
///
/// This protocol and `StoreSession` are the storage port. What lies beneath it knows keys, rows and the schema's
/// mapping, and nothing of objects in memory. What lies above it writes no SQL.
protocol Store: AnyObject, Sendable {
    /// The random text that tells this store's ids from another's.
    var identity: String { get }
    /// Whether another container or process can save to it.
    var isShared: Bool { get }

    func makeSession() -> any StoreSession
    func requireWritable() throws
    /// How many saves all writers have made.
    func countSaves() throws -> Int64?
    /// All that was committed between two versions, or nil unless that is known to be only these saves of this container.
    func saves(from old: StoreVersion?, to new: StoreVersion) -> [SaveSummary]?
    /// The entities that once had a name.
    func entities(formerlyNamed name: String) throws -> [String]
    /// Runs an app's own query on what has been saved.
    func rows(_ query: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]])
    func backUp(to path: String) throws
    func compact() throws
    func checkIntegrity() throws -> [PersistenceError]
}

/// A piece of a query that an app wrote.
enum RawQueryPart {
    case text(String)
    case identifier(String)
    case value(SQLValue, isDecimal: Bool)
}
