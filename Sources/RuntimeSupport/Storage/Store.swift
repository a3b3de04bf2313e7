import SchemaIR
import SchemaStore

/// An open database with a container's schema. Any thread may use it, and all that it throws is a `PersistenceError`.
///
/// This protocol and `StoreSession` are the storage port. What lies beneath it knows keys, rows and the schema's
/// mapping, and nothing of objects in memory. What lies above it writes no SQL.
package protocol Store: AnyObject, Sendable {
    /// The random text that tells this store's ids from another's.
    var identity: String { get }
    /// Whether another container or process can save to it.
    var isShared: Bool { get }
    /// The same for all of this process's containers that share one write lock.
    var lockName: String { get }
    /// How many transactions it takes at a time. It is nil for a store with one write lock, and no limit on readers.
    var capacity: Int? { get }

    func makeSession() -> any StoreSession
    func requireWritable() throws
    /// A number that changes when another container or process has saved.
    func countForeignSaves() throws -> Int64
    /// Whether a transaction of this name has been committed.
    func hasRun(_ name: String) throws -> Bool
    /// Returns once no other process holds the write lock. The caller must have the container's turn.
    func awaitWriteLock(_ wait: LockWait) throws
    /// All that was committed between two versions, or nil unless that is known to be only these saves of this container.
    func saves(from old: StoreVersion?, to new: StoreVersion) -> [SaveSummary]?
    /// The entities that once had a name.
    func entities(formerlyNamed name: String) throws -> [String]
    /// The schema of the newer release whose store this container shares, or nil if the store has the container's own.
    func newerSchema() throws -> Schema?
    /// Runs an app's own query on what has been saved.
    func rows(_ query: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]])
    func backUp(to path: String) throws
    func compact() throws
    func checkIntegrity() throws -> [PersistenceError]
}

/// A piece of a query that an app wrote.
package enum RawQueryPart {
    case text(String)
    case identifier(String)
    case list([SQLValue], ScalarType)
    case value(SQLValue, ScalarType)
}
