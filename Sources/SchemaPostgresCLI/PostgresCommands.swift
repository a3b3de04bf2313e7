import SchemaCLI
import SchemaImport
import SchemaPostgres
import SchemaTools

/// What `schemagen-postgres` adds to the command line.
package struct PostgresCommands: ServerSupport {
    package init() {}

    package func description(of connectionString: String) -> String { ServerAddress(connectionString).description }

    package func stores(at location: ServerLocation, ofSchemas names: [String]) throws -> [any ManagedStore] {
        try ServerStore.all(at: location, ofSchemas: names)
    }

    package func copy(_ source: StoreEnd, to destination: StoreEnd, progress: @escaping (MigratorProgress) -> Void)
        throws
        -> CopySummary
    {
        try StoreTransfer(destination: destination, progress: progress).run(from: source)
    }

    package func stage(_ location: ServerLocation, progress: (MigratorProgress) -> Void) throws -> StagedDatabase {
        try ServerImport(Namespace(location.namespace ?? "public"), on: location.connect()).stage(progress: progress)
    }

    package func makeStorable(_ store: Connection) throws { try StorableRows(in: store).mend() }

    package func rehearsal(at location: ServerLocation) throws -> any ServerRehearsal {
        try ScratchNamespaces(on: location.connect())
    }

    package func presentable(_ error: any Error) -> any Error { StoreError(server: error) ?? error }
}

extension ServerLocation {
    func connect() throws -> ServerConnection { try ServerConnection(ServerAddress(connectionString)) }
}

extension ServerConnection {
    /// The first column of a query.
    func texts(_ query: ServerSQL) throws -> [String] {
        let found: ResultRows = try rows(query)
        return found.indices.compactMap { found.text($0, 0) }
    }
}
