import SchemaStore

/// A server that an argument names.
struct Server {
    let support: any ServerSupport
    var location: ServerLocation

    /// The store of a schema, or with nil the only one, unless `--namespace` picks another.
    func store(ofSchema name: String?) throws -> any ManagedStore {
        try support.stores(at: location, ofSchemas: name.map { [$0] } ?? [])[0]
    }

    /// Makes a store here from the one that `fill` makes in an empty database. Returns how messages name it.
    func createStore(console: Console, _ fill: (Connection) throws -> Void) throws -> String {
        let draft: Connection = try Connection.temporary()
        try fill(draft)
        defer { console.clearProgress() }
        return try support.copy(.file(draft), to: .server(location), progress: console.show).destination
    }
}

extension Option {
    static let namespace: Option = Option(
        name: "--namespace", value: "NAME",
        help: "The PostgreSQL schema that holds the store (default: the schema's name in lower case)")
    static let toNamespace: Option = Option(
        name: "--to-namespace", value: "NAME", help: "The PostgreSQL schema of the new store, if it is to be another")
}

extension Arguments {
    /// The store at a STORE argument.
    func store(at argument: String, ofSchema name: String?, mode: Connection.Mode) throws -> any ManagedStore {
        try servers[argument]?.store(ofSchema: name) ?? FileStore(Connection(path: argument, mode: mode))
    }

    /// The server on which a command makes a store, or nil if the argument is a file's.
    func destinationServer(_ argument: String?) throws(UsageError) -> Server? {
        guard var server = argument.flatMap({ servers[$0] }) else {
            if flag(Option.toNamespace.name) { throw UsageError("--to-namespace is for a new store on a server") }
            return nil
        }
        server.location.namespace = value(Option.toNamespace.name) ?? server.location.namespace
        return server
    }
}
