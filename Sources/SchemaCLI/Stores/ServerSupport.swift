import SchemaImport
import SchemaStore
import SchemaTools

/// All that the commands ask of PostgreSQL. Another module provides it, so that `schemagen` does not link libpq.
package protocol ServerSupport: Sendable {
    /// A connection string without its password.
    func description(of connectionString: String) -> String
    /// The store in the location's namespace. If that is nil, those of some schemas, or with no schemas the only one.
    /// - Throws: If there is none.
    func stores(at location: ServerLocation, ofSchemas names: [String]) throws -> [any ManagedStore]
    /// Copies all of a store into a new one, or nothing.
    func copy(_ source: StoreEnd, to destination: StoreEnd, progress: @escaping (MigratorProgress) -> Void) throws
        -> CopySummary
    /// Reads tables that are no store, for `import`.
    func stage(_ location: ServerLocation, progress: (MigratorProgress) -> Void) throws -> StagedDatabase
    /// Changes the generated rows of a store so that PostgreSQL can hold them.
    func makeStorable(_ store: Connection) throws
    func rehearsal(at location: ServerLocation) throws -> any ServerRehearsal
    /// A failure of the client in words for the user. Any other error stays as it is.
    func presentable(_ error: any Error) -> any Error
}

/// A database on a server, and perhaps one of its namespaces.
package struct ServerLocation {
    /// It may hold a password, so it is never printed.
    package let connectionString: String
    package var namespace: String?
}

/// The source or the destination of a copy.
package enum StoreEnd {
    /// As a destination, it is an empty database.
    case file(Connection)
    case server(ServerLocation)
}

package struct CopySummary {
    /// How messages name the two stores.
    let source: String
    let destination: String
    let rows: Int
    /// The source's tables and views that are no part of its schema.
    let leftBehind: [String]

    package init(source: String, destination: String, rows: Int, leftBehind: [String]) {
        (self.source, self.destination, self.rows, self.leftBehind) = (source, destination, rows, leftBehind)
    }
}
