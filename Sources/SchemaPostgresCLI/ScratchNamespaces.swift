import SchemaCLI
import SchemaGeneration
import SchemaPostgres
import SchemaTools

/// Migrates each store of `migration verify` in a namespace of its own, and drops that again.
///
/// Ctrl-C waits for the drop. A process that is killed leaves its namespace, but loses the lock that it held on the name,
/// and by that the next run knows what to remove.
struct ScratchNamespaces: ServerRehearsal {
    static let prefix: String = "_schemagen_verify_"

    private let connection: ServerConnection
    private let namespace: Namespace

    init(on connection: ServerConnection) throws {
        guard connection.isDirect else {
            throw Refusal(
                "\(connection.address) is a pooler, through which nothing can be migrated; give the server's own address"
            )
        }
        self.connection = connection
        namespace = try Namespace(ScratchNamespaces.prefix + UUID().uuidString.lowercased().filter { $0 != "-" })
        // SQLite's date functions work in UTC.
        try connection.rows("SET TimeZone = 'UTC'")
        let earlier: [String] = try connection.texts(
            "SELECT nspname FROM pg_namespace WHERE starts_with(nspname, \(text: ScratchNamespaces.prefix)) AND pg_has_role(nspowner, 'USAGE')"
        )
        for name in earlier + [namespace.name] {
            let lock: ResultRows = try connection.rows(
                "SELECT pg_try_advisory_lock(hashtextextended(\(text: name), 0))")
            if lock.integer(0, 0) == 1 { try drop(name, on: connection) }
        }
    }

    func makeStorable(_ store: Connection) throws { try StorableRows(in: store).mend() }

    func migrate(_ store: Connection, to history: SchemaHistory, into result: Connection) throws -> MigrationRefusal? {
        try Interruption.postponing {
            let outcome = Result { try rehearse(store, to: history, into: result) }
            try drop(namespace.name, on: connection.isReady() ? connection : ServerConnection(connection.address))
            return try outcome.get()
        }
    }

    private func rehearse(_ store: Connection, to history: SchemaHistory, into result: Connection) throws
        -> MigrationRefusal?
    {
        _ = try store.reading { try StoreCopier(FileSnapshot(store)).copy(to: namespace, on: connection) }
        do { _ = try ServerMigrator(connection, namespace, to: history).migrate() } catch let refusal
            as MigrationRefusal
        {
            return refusal
        } catch let index as ServerMigrator.UnbuiltIndex {
            return MigrationRefusal(
                cause: .rows, reason: index.description, wayOut: "Remove the index, or limit the length of its values")
        }
        _ = try ServerSnapshot.take(of: namespace, on: connection) { try StoreCopier($0).copy(into: result) }
        return nil
    }

    private func drop(_ name: String, on connection: ServerConnection) throws {
        try connection.rows("DROP SCHEMA IF EXISTS \(name: name) CASCADE")
    }
}
