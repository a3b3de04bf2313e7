import SchemaImport
import SchemaPostgres

/// Reads the tables of one namespace, and all their rows, from one read-only snapshot.
struct ServerImport {
    /// They fix the text of values and of expressions. With row security off, a policy is an error and hides no row.
    private static let settings: [ServerSQL] = [
        "statement_timeout = 0", "idle_in_transaction_session_timeout = 0", "row_security = off", "TimeZone = 'UTC'",
        "DateStyle = 'ISO'", "IntervalStyle = 'iso_8601'", "extra_float_digits = 1", "bytea_output = 'hex'",
        "standard_conforming_strings = on",
    ]
    private static let kinds: [String: String] = [
        "v": "the view", "m": "the materialized view", "f": "the foreign table", "e": "an extension's table",
        "x": "another namespace's partition",
    ]

    private let namespace: Namespace
    private let connection: ServerConnection

    init(_ namespace: Namespace, on connection: ServerConnection) {
        (self.namespace, self.connection) = (namespace, connection)
    }

    func stage(progress: (MigratorProgress) -> Void) throws -> StagedDatabase {
        let names: [String] = try relations().filter(\.isTable).map(\.name)
        try refuseUnlessImportable(names)
        // A table that is rewritten after the snapshot would seem empty, so the lock comes first.
        let opening: [ServerSQL] =
            ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"] + ServerImport.settings.map { "SET LOCAL \($0)" }
            + ["LOCK \(names.map { namespace[$0] }.joined()) IN ACCESS SHARE MODE", namespace.searchPath]
        return try connection.inTransaction(opening) {
            let database: String = try connection.texts("SELECT current_database()").first ?? ""
            let staged = try StagedDatabase(name: namespace.name == "public" ? database : namespace.name)
            let all: [CatalogRelation] = try relations()
            staged.omissions = all.filter { !$0.isTable }.map { "\(ServerImport.kinds[$0.kind] ?? "") '\($0.name)'" }
            let catalog = try Catalog(tables: all.filter(\.isTable), in: namespace, on: connection)
            staged.enums = catalog.types.enums
            for (offset, table) in catalog.tables.enumerated() {
                progress(
                    MigratorProgress(
                        activity: "Reading \(table.relation.name)", completedSteps: offset,
                        totalSteps: catalog.tables.count))
                let forms: [ColumnForm] = try RowStaging(of: table, on: connection).run(into: staged)
                try staged.add(TableDescription(of: table, forms: forms, in: catalog).staged())
            }
            return staged
        }
    }

    /// The partitions of the namespace's own tables are left out, since they are read through those.
    private func relations() throws -> [CatalogRelation] {
        let rows: ResultRows = try connection.rows(
            """
            SELECT c.oid::bigint, c.relname, CASE WHEN c.relkind IN ('v', 'm', 'f') THEN c.relkind::text \
            WHEN c.relispartition THEN 'x' \
            WHEN EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e') THEN 'e' \
            ELSE c.relkind::text END \
            FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace \
            WHERE n.nspname = \(text: namespace.name) AND c.relkind IN ('r', 'p', 'v', 'm', 'f') \
            AND NOT (c.relispartition AND (SELECT relnamespace FROM pg_class WHERE oid = pg_partition_root(c.oid)) = n.oid) \
            ORDER BY c.relname
            """)
        return rows.indices.map {
            CatalogRelation(id: Int(rows.integer($0, 0)), name: rows.text($0, 1) ?? "", kind: rows.text($0, 2) ?? "")
        }
    }

    private func refuseUnlessImportable(_ tables: [String]) throws {
        let place: String = "the namespace '\(namespace.name)' of \(connection.address)"
        if tables.contains(StoreMetadata.table) {
            throw ImportError("\(place) is a schemagen store already; use 'copy'")
        }
        guard tables.isEmpty else { return }
        let others: [String] = try connection.texts(
            """
            SELECT DISTINCT '''' || schemaname || '''' FROM pg_tables \
            WHERE NOT starts_with(schemaname, 'pg_') AND schemaname <> 'information_schema' ORDER BY 1
            """)
        let choice: String = others.isEmpty ? "" : "; give --namespace with one of \(others.joined(separator: ", "))"
        throw ImportError("\(place) has no tables to import\(choice)")
    }
}
