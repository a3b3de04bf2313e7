import SchemaIR
import SchemaStore

// Turns rows into nodes.
extension Graph {
    /// How much of a node that is already in memory a row replaces.
    enum Refresh {
        /// For a lazy load. The attributes of an object that the app holds stay as it read them, or else an
        /// edit that was based on them would overwrite another writer's without a conflict.
        case unheld
        /// For a fetch: every object that has no edits.
        case unedited
        /// For an upsert, which is about to set them all: the attributes beneath their edits, and unedited to-ones.
        case attributes
        /// Every object, beneath its edits.
        case all
    }

    /// Whether a node may be handed out as it is. A stale one that nobody holds is read again, as if it had been
    /// swept, so that what an app sees does not depend on when sweeps happen.
    @inline(__always)
    func isUsable(_ node: Node) -> Bool {
        node.valueEpoch == epoch || node.state != .stored || node.isTouched || node.object != nil
    }

    @inline(__always)
    func usableNode(_ key: Int64, in table: TableMap) -> Node? {
        node(key, in: table).flatMap { isUsable($0) ? $0 : nil }
    }

    /// The node for a row that begins with the table's `columnNames`.
    @inline(__always)
    func absorb(_ row: Statement, key: Int64? = nil, of table: TableMap, _ refresh: Refresh) throws -> Node {
        let key: Int64 = key ?? row.integer(at: 0)
        if let node = node(key, in: table), node.key == key {
            if node.state == .stored, node.valueEpoch != epoch { try update(node, from: row, refresh) }
            return node
        }
        let node: Node = try read(row, key: key, of: table)
        nodes.insert(node, at: table.tag(key))
        return node
    }

    /// A row that cannot be read throws only once all the others are loaded.
    func load(_ keys: [Int64], of table: TableMap, _ refresh: Refresh, each body: (Node) -> Void = { _ in }) throws {
        if let first = try loadReadable(keys, of: table, refresh, each: body).first { throw first.error }
    }

    /// Returns the rows that cannot be read.
    func loadReadable(_ keys: [Int64], of table: TableMap, _ refresh: Refresh, each body: (Node) -> Void) throws
        -> [(key: Int64, error: any Error)]
    {
        guard !keys.isEmpty else { return [] }
        var unreadable: [(key: Int64, error: any Error)] = []
        try access?.withSession { session in
            try session.read(table.rows(keys)) { row in
                do { body(try absorb(row, of: table, refresh)) } catch {
                    unreadable.append((row.integer(at: 0), error))
                }
            }
        }
        return unreadable
    }

    @inline(__always)
    private func read(_ row: Statement, key: Int64, of table: TableMap) throws -> Node {
        let kind: EntityMap? = table.isShared ? row[1].text.flatMap(mapping.entity(named:)) : table.root
        guard let entity = kind, entity.table === table, key.isRowKey else {
            throw PersistenceError(
                .invalidStoredValue, "row \(key) of \(table.name) has an _id out of range or an unknown _entity",
                entity: table.name)
        }
        let node: Node = Node(entity, key: key, state: .stored)
        (node.valueEpoch, node.linkEpoch) = (epoch, epoch)
        for cell in entity.cells {
            let isExact: Bool = row.copyValue(at: cell.offset, to: node.values + cell.slot)
            if !isExact || !cell.plainlyFits(node.values[cell.slot]) {
                try decode(cell.slot, of: node, isExact: isExact)
            }
        }
        return node
    }

    /// Checks a value that has just been read, and keeps it decoded if its type calls for that.
    @inline(never)
    private func decode(_ slot: Int, of node: Node, isExact: Bool) throws {
        guard let attribute = node.entity.properties[slot] as? AttributeMap else {
            let side: Side = node.entity.side(at: slot)
            throw unreadable(side, as: side.declaration.spelling, in: node.key)
        }
        let value: SQLValue = node.values[slot]
        if isExact, attribute.canRead(value) {
            guard let codec = attribute.codec, value != .null else { return }
            node[extra: slot] = codec.decode(value)
            if node[extra: slot] != nil { return }
        }
        throw unreadable(attribute, as: attribute.declaration.type.spelling, in: node.key)
    }

    func unreadable(_ property: Property, as type: String, in key: Int64) -> PersistenceError {
        PersistenceError(.invalidStoredValue, at: property, rule: "type", "is not a valid \(type) in row \(key)")
    }

    private func update(_ node: Node, from row: Statement, _ refresh: Refresh) throws {
        // A value that was written back unchanged must not be kept on top of the store's as an edit.
        try? node.encodeBoxes()
        // A fetch gets an edited object's row from the unsaved changes, so there is nothing to learn from it.
        if refresh == .unedited, !node.originals.isEmpty { return }
        let takesValues: Bool = refresh != .unheld || !isUsable(node)
        guard takesValues || node.linkEpoch != epoch else { return }
        let fresh: Node = try read(row, key: node.key, of: node.entity.table)
        guard fresh.entity === node.entity else {
            throw PersistenceError(
                .invalidStoredValue, "row \(node.key) is no longer a \(node.entity.name)", entity: node.entity.name)
        }
        for property in takesValues ? node.entity.columns : node.entity.toOnes {
            let slot: Int = property.slot
            if let offset = node.originals.firstIndex(where: { $0.slot == slot }) {
                guard refresh == .all || (refresh == .attributes && property is AttributeMap) else { continue }
                node.originals[offset] = Node.Original(slot: slot, value: fresh.values[slot], box: fresh[extra: slot])
            } else if node.values[slot] != fresh.values[slot] {
                node.values[slot] = fresh.values[slot]
                node[extra: slot] = fresh[extra: slot]
                if node.isTouched { access?.overlay?.enqueue(node) }
                // Those who watch links were told when the epoch moved.
                guard let attribute = property as? AttributeMap, refresh != .unheld else { continue }
                notify(node, slot)
                resort(by: attribute)
            }
        }
        node.linkEpoch = epoch
        if takesValues { node.valueEpoch = epoch }
    }
}
