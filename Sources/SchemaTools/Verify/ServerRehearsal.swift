import SchemaCompiler
import SchemaIR
import SchemaStore

/// A PostgreSQL server on which generated stores are migrated.
package protocol ServerRehearsal {
    /// Changes the generated rows of a store so that the server can hold them.
    func makeStorable(_ store: Connection) throws
    /// Copies a store to the server, migrates it there, and copies it back into an empty database. Nothing stays behind.
    /// Returns why the server refused the migration, or nil if it did not.
    func migrate(_ store: Connection, to history: SchemaHistory, into result: Connection) throws -> MigrationRefusal?
}

/// What came of migrating the stores of one start on both SQLite and a server.
package struct ServerTally {
    /// How many stores ended with the same contents.
    package var equal: Int = 0
    /// How many were refused by both.
    package var refused: Int = 0
    /// The entities and properties that were not compared, since each run gives them other values.
    package var varying: Set<String> = []
    /// A migration on the way that no store on a server will ever take, and that has no SQL for one.
    package var skippedFor: String?
    package var findings: [Diagnostic] = []
}
