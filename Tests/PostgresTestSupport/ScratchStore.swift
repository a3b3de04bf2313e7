import Foundation
import SchemaPostgres

/// The server that Scripts/postgres.sh has started for the tests.
package enum TestServer {
    package static let url: String? = setting("SCHEMAGEN_POSTGRES")
    /// The same server, through PgBouncer.
    package static let pooledURL: String? = setting("SCHEMAGEN_PGBOUNCER")

    package static var isRunning: Bool { url != nil }

    private static func setting(_ name: String) -> String? {
        ProcessInfo.processInfo.environment[name].flatMap { $0.isEmpty ? nil : $0 }
    }
}

/// A new namespace on a server, which is dropped with this object.
package final class ScratchStore: Sendable {
    package let url: String
    package let namespace: Namespace
    private let database: String?

    /// In a database of its own, no other test's transaction holds up the building of an index.
    package init(on server: String? = TestServer.url, inOwnDatabase: Bool = false) throws {
        guard let server else {
            throw StoreError(.connectionFailed, "there is no server. Run the tests with Scripts/postgres.sh")
        }
        let name: String = "t" + UUID().uuidString.lowercased().filter { $0 != "-" }
        if inOwnDatabase { try ServerConnection(ServerAddress(server)).rows("CREATE DATABASE \(name: name)") }
        (url, database) =
            inOwnDatabase ? (server.replacingOccurrences(of: "/app?", with: "/\(name)?"), name) : (server, nil)
        namespace = try Namespace(name)
    }

    deinit {
        let drop: ServerSQL =
            database.map { "DROP DATABASE \(name: $0) WITH (FORCE)" }
            ?? "DROP SCHEMA IF EXISTS \(name: namespace.name) CASCADE"
        let server: String = database.map { url.replacingOccurrences(of: "/\($0)?", with: "/app?") } ?? url
        _ = try? ServerConnection(ServerAddress(server)).run(
            ["SET lock_timeout = '1s'", drop].map { Command($0, isReusable: false) }.suffix(database == nil ? 2 : 1))
    }

    /// A connection that finds the store's tables by their names alone, as another program's would.
    package func connect() throws -> ServerConnection {
        let connection = try ServerConnection(ServerAddress(url), timeout: .seconds(120))
        try connection.rows("SET search_path = \(name: namespace.name)")
        return connection
    }

    @discardableResult
    package func rows(_ sql: String) throws -> [[SQLValue]] {
        let rows: ResultRows = try connect().rows(ServerSQL(raw: sql))
        return rows.indices.map { row in (0..<rows.width).map { rows.value(row, $0) ?? .blob([]) } }
    }

    /// Every table's rows.
    package func contents() throws -> [String: [[SQLValue?]]] {
        try ServerSnapshot.take(of: namespace, on: connect()) { try $0.contents() }
    }

    /// Every column, constraint and index, in words that do not name the namespace.
    package func definitions() throws -> [String] {
        let own: String = "(SELECT oid FROM pg_namespace WHERE nspname = '\(namespace.name)')"
        return try rows(
            """
            SELECT concat_ws(' ', relname, attname, format_type(atttypid, NULL), attnotnull, attcollation, pg_get_expr(adbin, adrelid)) \
            FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) \
            WHERE relnamespace = \(own) AND relkind = 'r' \
            UNION ALL SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = \(own) AND contype <> 'n' \
            UNION ALL SELECT pg_get_indexdef(oid) FROM pg_class WHERE relnamespace = \(own) AND relkind = 'i'
            """
        ).map { $0[0].text!.replacingOccurrences(of: namespace.name + ".", with: "") }.sorted()
    }

    /// Fills the namespace from a store in a file.
    package func load(_ path: String) throws {
        let file = try Connection(path: path, mode: .readOnly)
        _ = try file.reading { try StoreCopier(FileSnapshot(file)).copy(to: namespace, on: connect()) }
    }
}

extension StoreSnapshot {
    /// Every table's rows.
    package func contents() throws -> [String: [[SQLValue?]]] {
        var tables: [String: [[SQLValue?]]] = [:]
        for table in StoreLayout(record.schema).tables {
            let next: RowCursor = try rows(of: table)
            tables[table.name] = []
            while let row = try next() { tables[table.name]?.append(row) }
        }
        return tables
    }
}

/// Every table's rows.
package func contents(ofFile path: String) throws -> [String: [[SQLValue?]]] {
    let file = try Connection(path: path, mode: .readOnly)
    return try file.reading { try FileSnapshot(file).contents() }
}
