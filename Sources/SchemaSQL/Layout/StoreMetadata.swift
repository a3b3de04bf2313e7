import SchemaIR

/// The `_schemagen` table, in which a store says what it is.
package struct StoreMetadata {
    package enum Key: String {
        /// The version of the store's format, which is that of its schema.
        case format
        /// A random text that tells this store's persistent ids from another's.
        case identity
        case fingerprint
        /// The schema's JSON.
        case schema
        /// The names of the applied migrations, as a JSON list.
        case migrations
        /// A JSON object that lists, under each former name of an entity, the present entities that had it.
        case formerNames
        /// How many saves the store has seen.
        case revision
        /// The highest key that no row may get: of a table that has been dropped, or of a row that was never committed.
        case retiredKey
        /// How many saves have brought back deleted rows under their old keys.
        case restorations
        /// Present once the rows of a Core Data or SwiftData store have been imported.
        case imported
    }

    package static let table: String = "_schemagen"

    private let connection: Connection

    package init(_ connection: Connection) { self.connection = connection }

    package func exists() throws -> Bool {
        try connection.value("SELECT 1 FROM main.sqlite_schema WHERE name = \(.text(StoreMetadata.table))") != .null
    }

    package func value(_ key: Key) throws -> SQLValue {
        try connection.value("SELECT value FROM main._schemagen WHERE key = \(.text(key.rawValue))")
    }

    package func set(_ key: Key, to value: SQLValue) throws {
        try connection.execute(
            """
            INSERT INTO main._schemagen VALUES (\(.text(key.rawValue)), \(value)) \
            ON CONFLICT DO UPDATE SET value = excluded.value
            """)
    }

    /// Tells other connections that the rows have changed.
    package func advanceRevision() throws { try set(.revision, to: .integer((value(.revision).integer ?? 0) + 1)) }

    /// Makes the table in a new store. Call `stamp` next.
    package func create() throws {
        try connection.execute("CREATE TABLE _schemagen (key TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID")
        try set(.identity, to: connection.value("SELECT lower(hex(randomblob(16)))"))
        try set(.revision, to: .integer(0))
    }

    /// Records the schema that the tables now have, and the migrations that have been applied.
    package func stamp(_ schema: Schema, migrations: [String]) throws {
        try set(.format, to: .integer(Int64(schema.format)))
        try set(.fingerprint, to: .text(schema.fingerprint))
        try set(.schema, to: .text(schema.json(.recorded).text))
        try set(.migrations, to: .text(JSON.strings(migrations).text))
    }

    package func schema() throws -> Schema {
        try read(.schema) { json throws(MalformedJSON) in try Schema(json: json) }
    }

    package func migrations() throws -> [String] { try read(.migrations) { $0.elements?.compactMap(\.string) ?? [] } }

    package func formerNames() throws -> [String: [String]] {
        guard try value(.formerNames) != .null else { return [:] }
        return try read(.formerNames) { json in
            Dictionary(
                (json.members ?? []).map { ($0.key, $0.value.elements?.compactMap(\.string) ?? []) },
                uniquingKeysWith: +)
        }
    }

    package func setFormerNames(_ names: [String: [String]]) throws {
        try set(.formerNames, to: .text(JSON(lists: names).text))
    }

    /// The key that records a `runOnce`.
    package static func key(ofRun name: String) -> SQLValue { .text("once:" + name) }

    /// Whether the store has a known format, exactly this schema and exactly these migrations. It parses no schema.
    package func matches(fingerprint: String, migrations: [String]) throws -> Bool {
        guard let format = try value(.format).integer, format >= 1, format <= Schema.latestFormat else { return false }
        return try value(.fingerprint) == .text(fingerprint)
            && Set(self.migrations()) == Set(migrations)
    }

    /// The highest key that any row of any table has ever had.
    package func highestKey() throws -> Int64 {
        try max(
            value(.retiredKey).integer ?? 0, connection.value("SELECT max(seq) FROM main.sqlite_sequence").integer ?? 0)
    }

    private func read<Value>(_ key: Key, _ decode: (JSON) throws(MalformedJSON) -> Value) throws -> Value {
        let text: String = try value(key).text ?? ""
        do throws(MalformedJSON) {
            return try decode(JSON(parsing: text))
        } catch {
            throw StoreError(
                .corruptStore, "\(connection.path): its record of its \(key.rawValue) is damaged: \(error)")
        }
    }
}
