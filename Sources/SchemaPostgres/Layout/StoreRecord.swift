/// The one row of `_schemagen`, in which a store on a server says what it is.
///
/// Every transaction locks that table first, and a migration takes it for itself. So no transaction sees half of one.
package struct StoreRecord: Sendable {
    /// How many times the schema has been recorded. A container knows by it that nothing has changed.
    package var epoch: Int64 = 1
    /// How many saves have brought back deleted rows under their old keys.
    package var restorations: Int64 = 0
    package var identity: String
    package var schema: Schema
    package var migrations: [String]
    /// Under each former name of an entity, the present entities that had it.
    package var formerNames: [String: [String]] = [:]
    /// False from a migration's commit until its plain indexes are built.
    package var isIndexed: Bool = true

    /// Nil if the namespace has no store.
    package static func read(from namespace: Namespace, on connection: ServerConnection) throws -> StoreRecord? {
        let tables: ResultRows = try connection.rows(
            "SELECT FROM pg_class WHERE relnamespace = \(namespace.oid) AND relname = '_schemagen'")
        guard tables.count > 0 else { return nil }
        let place: String = namespace.description(at: connection.address)
        let format: [Int64] = try connection.rows("SELECT format FROM \(namespace.record)").integers()
        if let format = format.first, format > Schema.latestFormat {
            throw StoreError(newer: place, "it has store format \(format)")
        }
        let rows: ResultRows = try connection.rows(
            "SELECT epoch, restorations, identity, schema, migrations, former_names, is_indexed FROM \(namespace.record)"
        )
        func json(_ column: Int) -> JSON? { rows.text(0, column).flatMap { try? JSON(parsing: $0) } }
        guard rows.count == 1, let schema = json(3).flatMap({ try? Schema(json: $0) }),
            let migrations = json(4)?.elements,
            let formerNames = json(5)?.members
        else { throw StoreError(.corruptStore, "\(place): its record in _schemagen is damaged") }
        return StoreRecord(
            epoch: rows.integer(0, 0), restorations: rows.integer(0, 1), identity: rows.text(0, 2) ?? "",
            schema: schema,
            migrations: migrations.compactMap(\.string),
            formerNames: Dictionary(
                formerNames.map { ($0.key, $0.value.elements?.compactMap(\.string) ?? []) }, uniquingKeysWith: +),
            isIndexed: rows.integer(0, 6) == 1)
    }

    /// Whether the store has exactly this schema and these migrations.
    package func matches(_ history: SchemaHistory) -> Bool {
        schema.fingerprint == history.schema.fingerprint && Set(migrations) == Set(history.names)
    }

    /// Whether a release can use the store as it is.
    package func serves(_ history: SchemaHistory) -> Bool {
        matches(history) || (history.schema.canShare(storeOf: schema) && Set(migrations) == Set(history.names))
    }

    func write(_ layout: ServerLayout, on connection: ServerConnection) throws {
        let texts: [String] = [
            identity, schema.json(.recorded).text, JSON.strings(migrations).text, JSON(lists: formerNames).text,
            layout.renamed.text,
        ]
        try connection.rows("DELETE FROM \(layout.namespace.record)")
        try connection.rows(
            """
            INSERT INTO \(layout.namespace.record) VALUES (\(Parameter(epoch)), \(Parameter(restorations)), \(schema.format), \
            \(isIndexed ? "true" : "false"), \(try texts.map { "\(try Parameter(text: $0))" }.joined()))
            """)
        // Without statistics, the planner would take its one row for hundreds.
        try connection.rows("ANALYZE \(layout.namespace.record)")
    }
}

// What a store has besides the tables of its schema.
extension Namespace {
    package var record: ServerSQL { self["_schemagen"] }
    /// Every `_id` is drawn from it.
    package var keySequence: ServerSQL { self["_schemagen_keys"] }
    package var nextKey: ServerSQL { "nextval(\(text: keySequence.text))" }
    /// The names of `runOnce`.
    package var runs: ServerSQL { self["_schemagen_runs"] }
    /// How many saves each connection has committed.
    package var receipts: ServerSQL { self["_schemagen_receipts"] }
    /// A row for each owner of a list that has an order or a limit, which whoever changes that list writes first.
    package var listLocks: ServerSQL { self["_schemagen_lists"] }

    package func description(at address: ServerAddress) -> String { "the store '\(name)' of \(address)" }

    /// Makes a store with no constraints, indexes or record yet. Call it in a transaction that holds `creationLock`.
    func create(_ layout: ServerLayout, on connection: ServerConnection) throws {
        try layout.checkLimits()
        // A role may be given a namespace without the right to make one.
        let isMissing: Bool = try connection.rows("SELECT \(oid) IS NULL").integer(0, 0) == 1
        let names: [String] = layout.tables.map { serverName($0.source.name) }
        if let taken = try connection.rows(
            "SELECT relname FROM pg_class WHERE relnamespace = \(oid) AND relname IN (\(names: names))"
        ).firstText {
            throw StoreError(
                .notAStore,
                "the namespace '\(name)' of \(connection.address) has a table '\(taken)', but is not a schemagen store")
        }
        let own: [ServerSQL] = [
            """
            CREATE TABLE \(record) (epoch bigint NOT NULL, restorations bigint NOT NULL, format int NOT NULL, \
            is_indexed boolean NOT NULL, identity text PRIMARY KEY, schema text NOT NULL, migrations text NOT NULL, \
            former_names text NOT NULL, names text NOT NULL)
            """,
            "CREATE SEQUENCE \(keySequence) MAXVALUE \(raw: String((1 << 48 as Int64) - 1)) CACHE 1",
            "CREATE TABLE \(runs) (name bytea PRIMARY KEY)",
            "CREATE TABLE \(receipts) (writer bigint PRIMARY KEY, container bigint NOT NULL, saves bigint NOT NULL, used timestamptz NOT NULL)",
            "CREATE TABLE \(listLocks) (owner bigint PRIMARY KEY, turns bigint NOT NULL DEFAULT 0)",
        ]
        let all: [ServerSQL] =
            try (isMissing ? ["CREATE SCHEMA \(name: name)"] : []) + own + textRoutines + numberRoutines
            + layout.tableDefinitions()
        try connection.run(all.map { Command($0, isReusable: false) })
    }

    /// Makes rivals who found the namespace empty take turns, until the end of the transaction.
    var creationLock: ServerSQL { "SELECT pg_advisory_xact_lock(\(lockNumber(for: "creation")))" }

    func lockNumber(for purpose: String) -> Parameter {
        Parameter(Int64(digest(of: "schemagen \(purpose) \(name)").suffix(15), radix: 16) ?? 0)
    }
}

extension ResultRows {
    fileprivate var firstText: String? { count > 0 ? text(0, 0) : nil }
}
