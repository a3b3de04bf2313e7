import SchemaPostgres

/// Where a store lies on a PostgreSQL server, and how a container uses it. No description of it shows a password.
///
/// ```swift
/// var configuration = PostgresConfiguration("postgres://app@db/shop")
/// configuration.poolSize = 20
/// ```
public struct PostgresConfiguration: Sendable, CustomStringConvertible, CustomReflectable {
    let address: ServerAddress

    /// The PostgreSQL schema that holds the store. By default it is the name of your schema, in lower case.
    public var namespace: String?
    /// How many connections the container keeps. A `write` or a `read` that also uses the container itself may open one more.
    public var poolSize: Int
    /// A connection string that leads to the server itself, where the main one leads to a pooler. Only migrations use it.
    public var migrationURL: String?
    /// How long a call waits to connect, or for one of the pool's connections.
    public var connectTimeout: Duration = .seconds(10)
    /// How long one statement may run.
    public var statementTimeout: Duration = .seconds(30)
    /// How long the closure of a `write` or a `read` may go without using the store, before the server ends its transaction.
    public var idleTimeout: Duration = .seconds(30)
    /// How long a save or a `write` goes on trying against other writers, before it throws `busy`.
    public var busyTimeout: Duration = .seconds(30)
    /// Whether statements are kept prepared behind a pooler too. PgBouncer can do that from 1.21 on.
    public var preparesThroughPooler: Bool = false

    /// Takes any connection string of libpq, so TLS, several hosts, password files and the `PG` variables all work.
    public init(_ connection: String, namespace: String? = nil, poolSize: Int = 10, migrationURL: String? = nil) {
        address = ServerAddress(connection)
        (self.namespace, self.poolSize, self.migrationURL) = (namespace, poolSize, migrationURL)
    }

    /// The user, the host and the database.
    public var description: String { address.description }

    /// Keeps the connection strings out of `dump`.
    public var customMirror: Mirror {
        Mirror(self, children: ["server": description, "namespace": namespace as Any, "poolSize": poolSize])
    }
}
