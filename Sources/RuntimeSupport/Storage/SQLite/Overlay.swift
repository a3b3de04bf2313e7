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
    /// How much has happened to one table.
    struct Activity {
        /// Grows with each change to its rows or their links.
        var changes: Int = 0
        var hidden: Int = 0
        /// At least the number of its edited and new rows.
        var mirrored: Int = 0
        var deleted: [Int64] = []
    }

    /// The first stored rows that a query matched, which later edits and deletes can only make fewer.
    struct Lead {
        let query: SQL
        /// The `changes` to the tables that the query reaches.
        let stamp: Int
        let version: StoreVersion
        /// The last comes first.
        var keys: [Int64] = []
        /// How many were asked for, and whether there were no more.
        var count: Int = 0
        var isWhole: Bool = false
    }

    let pooled: PooledConnection
    /// The tables that have edited or new rows.
    private(set) var editedTables: Set<Int> = []
    private(set) var tablesWithDeletes: Set<Int> = []
    /// The relationships that write join rows and have edits.
    private var editedJoins: Set<Int> = []
    /// Changes whenever the temporary tables do.
    private(set) var revision: Int64 = nextSerialNumber()
    private var activities: [Int: Activity] = [:]
    /// By tagged key, the rows in `_hidden`, and whether each is in `_deleted` too.
    private var hidden: KeyMap<Bool> = KeyMap()
    private var leads: [Lead] = []
    /// The edits to stored rows, by tagged key. Each is mirrored over the rest of its row as that was at `version`.
    private var edits: [Int64: UnsavedChanges.Row] = [:]
    private var version: StoreVersion?
    private var inserts: [ObjectIdentifier: Statement] = [:]

    private var connection: Connection { pooled.connection }

    init(on pooled: PooledConnection) throws {
        self.pooled = pooled
        // Otherwise each edit that a query has to see may write and truncate a file.
        try connection.execute("PRAGMA temp.journal_mode = MEMORY")
        for name in ["_hidden", "_deleted"] { try reset(name, columns: "tag INTEGER PRIMARY KEY") }
    }

    static func rows(of table: TableMap) -> String { "_rows\(table.number)" }
    private static func pairs(of relationship: RelationshipMap) -> String { "_pairs\(relationship.number)" }

    func activity(in table: TableMap) -> Activity { activities[table.number] ?? Activity() }
    func deletedKeys(in table: TableMap) -> [Int64] { activity(in: table).deleted }
    func hides(_ key: Int64, in table: TableMap) -> Bool { hidden.contains(table.tag(key)) }
    func deletes(_ key: Int64, in table: TableMap) -> Bool { hidden[table.tag(key)] == true }

    /// The table that holds the edits to a relationship's join table, if there are any.
    func editedPairs(of relationship: RelationshipMap) -> String? {
        guard let writer = relationship.writesPairs ? relationship : relationship.inverse,
            editedJoins.contains(writer.number)
        else { return nil }
        return Overlay.pairs(of: writer)
    }

    func takeLead(for query: SQL) -> Lead? { leads.firstIndex { $0.query == query }.map { leads.remove(at: $0) } }

    /// A loop runs only a few queries.
    func keep(_ lead: Lead) {
        if leads.count == 8 { leads.removeFirst() }
        leads.append(lead)
    }

    /// Whether the mirrors and the query have to read one snapshot.
    func dependsOnStore(after changes: UnsavedChanges) -> Bool {
        !edits.isEmpty || changes.rows.contains { !$0.key.isProvisional }
    }

    /// Takes in more changes and, given the store's version, catches up with the store.
    func apply(_ changes: UnsavedChanges, at current: StoreVersion?) throws {
        let outdated: [UnsavedChanges.Row] = current == version || edits.isEmpty ? [] : editsOutdated(at: current)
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

    private func editsOutdated(at current: StoreVersion?) -> [UnsavedChanges.Row] {
        guard let saves = pooled.journal?.saves(from: version?.mark, to: current?.mark) else {
            return Array(edits.values)
        }
        var outdated: [UnsavedChanges.Row] = []
        for save in saves {
            // A delete empties the to-ones that pointed at it.
            for group in save.deletes
            where group.table.incoming.contains(where: { !$0.isToMany && editedTables.contains($0.owner.tableNumber) })
            {
                return Array(edits.values)
            }
            for group in save.rows {
                outdated += group.keys.compactMap { edits[group.table.tag($0)] }
            }
        }
        return outdated
    }

    private func mirror(_ row: UnsavedChanges.Row) throws {
        let table: TableMap = row.entity.table
        let tag: Int64 = table.tag(row.key)
        activities[table.number, default: Activity()].changes += 1
        activities[table.number]?.mirrored += 1
        var stored: [SQLValue]?
        if !row.key.isProvisional {
            // A save writes only what was edited, so the other columns are the store's present ones.
            if row.values.contains(where: { $0 != nil }) {
                stored = try connection.rows(table.rows([row.key], selecting: table.selection)).first
            }
            if stored == nil { return try unmirror(row.key, of: table) }
            edits[tag] = row
            if hidden.insert(false, at: tag) {
                activities[table.number]?.hidden += 1
                try connection.execute("INSERT INTO _hidden VALUES (\(.integer(tag)))")
            }
        }
        let insert: Statement = try insertStatement(for: row.entity)
        try insert.bind(.integer(row.key), at: 0)
        try insert.bind(.integer(row.rank), at: 1)
        for (offset, cell) in row.entity.cells.enumerated() {
            try insert.bind(row.values[offset] ?? stored?[cell.offset] ?? .null, at: offset + 2)
        }
        for (place, offset) in row.entity.foldedCells.enumerated() {
            let value: SQLValue = row.values[offset] ?? stored?[row.entity.cells[offset].offset] ?? .null
            try insert.bind(
                row.entity.attributes[offset].indexedValue(for: value), at: row.entity.cells.count + 2 + place)
        }
        try insert.run()
    }

    private func unmirror(_ key: Int64, of table: TableMap) throws {
        guard edits.removeValue(forKey: table.tag(key)) != nil else { return }
        hidden.remove(table.tag(key))
        leads = []
        try connection.execute("DELETE FROM \(name: Overlay.rows(of: table)) WHERE _id = \(.integer(key))")
        try connection.execute("DELETE FROM _hidden WHERE tag = \(.integer(table.tag(key)))")
    }

    private func mirror(_ pair: UnsavedChanges.Pair) throws {
        let name: String = Overlay.pairs(of: pair.relationship)
        for number in [pair.relationship.owner.tableNumber, pair.relationship.destination.tableNumber] {
            activities[number, default: Activity()].changes += 1
        }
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
        activities[group.table.number, default: Activity()].changes += 1
        activities[group.table.number]?.hidden += tags.count
        activities[group.table.number]?.deleted += group.keys
        for tag in tags where !hidden.insert(true, at: tag) { hidden.update(true, at: tag) }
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
        if editedTables.insert(entity.table.number).inserted {
            let layout: Table = entity.table.layout
            let columns: [SQL] = layout.columns.dropFirst().map { "\(name: $0.name) \(raw: $0.type.rawValue)" }
            try reset(
                name, columns: (["_id INTEGER PRIMARY KEY", "_rank INTEGER"] + columns).joined(),
                indexes: [["_rank"]]
                    + layout.indexes.filter { !$0.isPending }.map { $0.keys.map(\.property) + ["_rank"] })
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
