import SchemaIR
import SchemaStore

/// A context's unsaved changes, mirrored in temporary tables of its connection. Queries read the store through them,
/// so one predicate serves saved and unsaved objects alike, and each edit is copied once however many fetches follow.
/// Temporary tables take no lock on the store.
final class Overlay {
    private let connection: Connection
    /// The tables that have edited or new rows.
    private(set) var editedTables: Set<Int> = []
    private(set) var tablesWithDeletes: Set<Int> = []
    /// The sides that write join rows and have edits.
    private(set) var editedJoins: Set<Int> = []
    private var nodes: [Node] = []
    private var pairs: [(side: Side, source: Int64, target: Int64, isLinked: Bool)] = []
    private var deleted: [KeyGroup] = []
    /// An edited row is mirrored over the rest of the stored one, as it was in this state of the store.
    private var version: StoreVersion?
    private var inserts: [ObjectIdentifier: Statement] = [:]

    init(_ graph: Graph, on connection: Connection) throws {
        self.connection = connection
        // `_hidden` holds the tagged keys of the stored rows that are replaced or deleted, and `_dead` the deleted.
        for name in ["_hidden", "_dead"] { try reset(name, columns: "tag INTEGER PRIMARY KEY") }
        deleted = graph.deletions.groups
        for node in graph.touched {
            enqueue(node)
            for side in node.entity.toManys where side.writesPairs {
                guard let list = node.list(side) else { continue }
                list.compact()
                for key in list.removed { pairs.append((side, node.key, key, false)) }
                for key in node.state == .stored ? list.added : list.keys { pairs.append((side, node.key, key, true)) }
            }
        }
    }

    static func rows(of table: TableMap) -> String { "_rows\(table.number)" }
    static func pairs(of side: Side) -> String { "_pairs\(side.number)" }

    @inline(__always)
    func enqueue(_ node: Node) {
        guard !node.isQueued else { return }
        node.isQueued = true
        nodes.append(node)
    }

    func enqueue(_ side: Side, owner: Int64, member: Int64, isLinked: Bool) {
        if side.writesPairs { pairs.append((side, owner, member, isLinked)) }
        if let inverse = side.inverse, inverse.writesPairs { pairs.append((inverse, member, owner, isLinked)) }
    }

    func enqueue(deleted group: KeyGroup) { deleted.append(group) }

    func abandon() {
        for node in nodes { node.isQueued = false }
    }

    /// Catches up with the graph and, given the store's version, with the store.
    func synchronize(with graph: Graph, at current: StoreVersion?) throws {
        if current != version {
            version = current
            for node in graph.touched where !node.originals.isEmpty { enqueue(node) }
        }
        if nodes.isEmpty && pairs.isEmpty && deleted.isEmpty { return }
        try connection.reading {
            for node in nodes where !graph.isDead(node) { try mirror(node, in: graph) }
            for pair in pairs {
                let name: String = Overlay.pairs(of: pair.side)
                if editedJoins.insert(pair.side.number).inserted {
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
            for group in deleted {
                tablesWithDeletes.insert(group.table.number)
                for name in ["_hidden", "_dead"] {
                    try connection.execute(
                        "INSERT OR IGNORE INTO \(name: name) SELECT value FROM \(keys: group.keys.map(group.table.tag))"
                    )
                }
                guard editedTables.contains(group.table.number) else { continue }
                try connection.execute(
                    "DELETE FROM \(name: Overlay.rows(of: group.table)) WHERE _id IN \(keys: group.keys)")
            }
        }
        abandon()
        (nodes, pairs, deleted) = ([], [], [])
    }

    private func mirror(_ node: Node, in graph: Graph) throws {
        let table: TableMap = node.entity.table
        try node.encodeBoxes()
        if node.state == .stored, node.originals.isEmpty {
            guard editedTables.contains(table.number) else { return }
            try connection.execute("DELETE FROM \(name: Overlay.rows(of: table)) WHERE _id = \(.integer(node.key))")
            try connection.execute("DELETE FROM _hidden WHERE tag = \(.integer(node.tag))")
            return
        }
        let insert: Statement = try insertStatement(for: node.entity)
        // A save writes only what was edited, so the other columns must be the store's and not what this context read.
        let stored: [SQLValue]? = node.state == .stored ? try connection.rows(table.rows([node.key])).first : nil
        try insert.bind(.integer(node.key), at: 0)
        try insert.bind(.integer(graph.rank(of: node.key, in: table)), at: 1)
        for (offset, property) in node.entity.columns.enumerated() {
            if let stored, !node.isEdited(property.slot) {
                try insert.bind(stored[property.columnOffset], at: offset + 2)
                continue
            }
            let isGone: Bool =
                !graph.gone.isEmpty
                && (property as? Side).flatMap { side in
                    node[side].map { graph.gone.contains(side.destination.table.tag($0)) }
                } == true
            try insert.bind(isGone ? .null : node.values[property.slot], at: offset + 2)
        }
        try insert.run()
        if node.state == .stored {
            try connection.execute("INSERT OR IGNORE INTO _hidden VALUES (\(.integer(node.tag)))")
        }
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

extension EntityMap {
    /// The column list and the VALUES of an INSERT. Each row binds `leading` and then `columns`.
    func insertion(after leading: [SQL], rows: Int = 1) -> SQL {
        var names: [SQL] = leading + columns.map(\.column)
        var values: [SQL] = names.map { _ in "?" }
        if table.isShared {
            names.append("_entity")
            values.append(.literal(.text(name)))
        }
        return "(\(names.joined())) VALUES \(repeatElement("(\(values.joined()))" as SQL, count: rows).joined())"
    }
}
