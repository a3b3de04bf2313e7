import SchemaCompiler
import SchemaGate
import SchemaIR

/// What an OLD argument stands for, beside the present schemas.
struct Base {
    let argument: String
    var revisions: [Revision]
    /// The present schemas that were looked for wherever they could have been, so that one that is not found is new.
    var sought: Set<String> = []
    /// Whether every revision is the past of something that is checked, so that one with no successor has been removed.
    var isAllOwn: Bool = false

    /// The earlier form of each present schema that has one.
    /// - Throws: `UsageError` if it has nothing to do with any of them.
    func counterparts(of schemas: [Schema]) throws(UsageError) -> [String: Revision] {
        var found: [String: Revision] = [:]
        for schema in schemas { found[schema.name] = revisions.counterpart(of: schema, isOnly: schemas.count == 1) }
        guard found.isEmpty, sought.isEmpty else { return found }
        let lack: String =
            schemas.count == 1 ? "no schema called \(schemas[0].name)" : "none of the schemas that are checked"
        throw UsageError("\(argument) has \(lack)")
    }

    /// The earlier form of the one schema that a command works on.
    func revision(of schema: Schema) -> Revision? { revisions.counterpart(of: schema, isOnly: true) }

    /// The earlier form of the one schema that a command cannot do without.
    func requiredCounterpart(of schema: Schema) throws(UsageError) -> Revision {
        guard let revision = revision(of: schema) else {
            throw UsageError("\(argument) has no schema called \(schema.name)")
        }
        return revision
    }

    /// Says which schemas it was not compared with, since a pass tells less of those.
    func notes(on schemas: [Schema]) throws(UsageError) -> [String] {
        let found: [String: Revision] = try counterparts(of: schemas)
        return schemas.map(\.name).filter { sought.contains($0) && found[$0] == nil }.map {
            "note: \(argument) has no schema \($0) yet, so there is nothing to compare it with".printable
        }
    }
}

extension Base {
    /// The stores that some schemas have on a server.
    init(_ argument: String, on server: Server, schemas: [String]) throws {
        let stores: [any ManagedStore] = try server.support.stores(at: server.location, ofSchemas: schemas)
        self.init(
            argument: argument,
            revisions: try stores.map { store in
                var revision: Revision = try store.revision()
                // A finding may print it as a part of the command to run next.
                revision.argument = argument + (server.location.namespace.map { " --namespace " + $0 } ?? "")
                return revision
            }, sought: stores.count < schemas.count && server.location.namespace == nil ? Set(schemas) : [])
    }

    init(_ argument: String, beside present: PresentSchemas) throws {
        if let server = present.workspace.servers[argument] {
            try self.init(argument, on: server, schemas: present.maps.keys.sorted())
            return
        }
        guard let git = GitArgument(argument) else {
            let location: String = try present.workspace.revisionLocation(of: argument)
            self.init(
                argument: argument, revisions: try Revision.load(at: location, beside: Array(present.maps.values)))
            return
        }
        if let advice = git.advice { throw UsageError("\(argument.quotedForMessage) is not a git revision; \(advice)") }
        self = try GitBaseSearch(git, beside: present).base()
    }
}
