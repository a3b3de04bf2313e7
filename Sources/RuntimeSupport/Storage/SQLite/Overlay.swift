import SchemaIR
import SchemaStore

/// Unsaved changes, mirrored in temporary tables of one connection. Queries read the store through them, so one
/// predicate serves saved and unsaved rows alike, and each edit is copied once however many queries follow.
///
/// Say that book 3 is retitled, book 4 is deleted, and one is new. Then `_rows0` holds book 3 and the new one, `_hidden`
/// holds 3 and 4, and `_deleted` holds 4. A query on books becomes:
///
/// ```sql
/// SELECT … FROM Book AS t0 WHERE test AND t0._id NOT IN _hidden UNION ALL SELECT … FROM _rows0 AS t0 WHERE test
/// ```
///
/// Temporary tables take no lock on the store.
final class Overlay {
    /// The tables that have edited or new rows.
    private(set) var editedTables: Set<Int> = []
    private(set) var tablesWithDeletes: Set<Int> = []
    /// The relationships that write join rows and have edits.
    private(set) var editedJoins: Set<Int> = []
    /// Changes whenever the temporary tables do.
    private(set) var revision: Int64 = nextSerialNumber()
    private let pooled: PooledConnection
    /// The edits to stored rows, by tagged key. Each is mirrored over the rest of its row as that was at `version`.
    private var edits: [Int64: UnsavedChanges.Row] = [:]
    private var version: StoreVersion?
    private var inserts: [ObjectIdentifier: Statement] = [:]

    private var connection: Connection { pooled.connection }

    init(on pooled: PooledConnection) throws {
        self.pooled = pooled
        for name in ["_hidden", "_deleted"] { try reset(name, columns: "tag INTEGER PRIMARY KEY") }
    }

    static func rows(of table: TableMap) -> String { "_rows\(table.number)" }
    static func pairs(of relationship: RelationshipMap) -> String { "_pairs\(relationship.number)" }

    /// Whether the mirrors and the query have to read one snapshot.
    func dependsOnStore(after changes: UnsavedChanges) -> Bool {
        !edits.isEmpty || changes.rows.contains { !$0.key.isProvisional }
    }

    /// Takes in more changes and, given the store's version, catches up with the store.
    func apply(_ changes: UnsavedChanges, at current: StoreVersion?) throws {
        let outdated: [UnsavedChanges.Row] = current == version ? [] : Array(edits.values)
        version = current
        if changes.isEmpty && outdated.isEmpty { return }
        revision = nextSerialNumber()
        try connection.reading {
            for row in outdated { try mirror(row) }
            for row in changes.rows { try mirror(row) }
            for pair in changes.pairs { try mirror(pair) }
            for group in changes.deletes { try hide(group) }
        }
    }

    private func mirror(_ row: UnsavedChanges.Row) throws {
        let table: TableMap = row.entity.table
        let tag: Int64 = table.tag(row.key)
        var stored: [SQLValue]?
        if !row.key.isProvisional {
            // A save writes only what was edited, so the other columns are the store's present ones.
            if row.values.contains(where: { $0 != nil }) {
                stored = try connection.rows(table.rows([row.key], selecting: pooled.selection(of: table))).first
            }
            if stored == nil { return try unmirror(row.key, of: table) }
            edits[tag] = row
            try connection.execute("INSERT OR IGNORE INTO _hidden VALUES (\(.integer(tag)))")
        }
        let insert: Statement = try insertStatement(for: row.entity)
        try insert.bind(.integer(row.key), at: 0)
        try insert.bind(.integer(row.rank), at: 1)
        for (offset, cell) in row.entity.cells.enumerated() {
            try insert.bind(row.values[offset] ?? stored?[cell.offset] ?? .null, at: offset + 2)
        }
        try insert.run()
    }

    private func unmirror(_ key: Int64, of table: TableMap) throws {
        guard edits.removeValue(forKey: table.tag(key)) != nil else { return }
        try connection.execute("DELETE FROM \(name: Overlay.rows(of: table)) WHERE _id = \(.integer(key))")
        try connection.execute("DELETE FROM _hidden WHERE tag = \(.integer(table.tag(key)))")
    }

    private func mirror(_ pair: UnsavedChanges.Pair) throws {
        let name: String = Overlay.pairs(of: pair.relationship)
        if editedJoins.insert(pair.relationship.number).inserted {
            try reset(
                name, columns: "source INTEGER, target INTEGER, linked, PRIMARY KEY (source, target)",
                indexes: [[Column.target]])
        }
        try connection.execute(
            """
            INSERT INTO \(name: name) VALUES (\(.integer(pair.source)), \(.integer(pair.target)), \
            \(.integer(pair.isLinked ? 1 : 0))) ON CONFLICT DO UPDATE SET linked = excluded.linked
            """)
    }

    private func hide(_ group: KeyGroup) throws {
        let tags: [Int64] = group.keys.map(group.table.tag)
        tablesWithDeletes.insert(group.table.number)
        for name in ["_hidden", "_deleted"] {
            try connection.execute("INSERT OR IGNORE INTO \(name: name) SELECT value FROM \(keys: tags)")
        }
        guard editedTables.contains(group.table.number) else { return }
        for tag in tags where !edits.isEmpty { edits[tag] = nil }
        try connection.execute("DELETE FROM \(name: Overlay.rows(of: group.table)) WHERE _id IN \(keys: group.keys)")
    }

    private func insertStatement(for entity: EntityMap) throws -> Statement {
        if let statement = inserts[ObjectIdentifier(entity)] { return statement }
        let name: String = Overlay.rows(of: entity.table)
        if editedTables.insert(entity.table.number).inserted,
            let layout = entity.mapping.layout.tables.first(where: { $0.name == entity.table.name })
        {
            let columns: [SQL] = layout.columns.dropFirst().map { "\(name: $0.name) \(raw: $0.type.rawValue)" }
            try reset(
                name, columns: (["_id INTEGER PRIMARY KEY", "_rank INTEGER"] + columns).joined(),
                indexes: layout.indexes.map { $0.keys.map(\.property) })
        }
        let statement: Statement = try connection.statement(
            ("INSERT OR REPLACE INTO \(name: name) \(entity.insertion(after: ["_id", "_rank"]))" as SQL).text)
        inserts[ObjectIdentifier(entity)] = statement
        return statement
    }

    /// The tables outlive the overlay, because dropping one makes SQLite prepare every statement again.
    private func reset(_ name: String, columns: SQL, indexes: [[String]] = []) throws {
        try connection.execute("CREATE TEMP TABLE IF NOT EXISTS \(name: name) (\(columns))")
        for (offset, keys) in indexes.enumerated() {
            try connection.execute(
                "CREATE INDEX IF NOT EXISTS temp.\(name: "\(name).\(offset)") ON \(name: name) (\(keys.map(SQL.name).joined()))"
            )
        }
        try connection.execute("DELETE FROM \(name: name)")
    }
}
