import SchemaIR
import SchemaStore

/// Turns rows into nodes, and checks each value on the way.
struct RowReader {
    /// How much of a node that is already in memory a row replaces.
    enum Policy {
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

    let graph: ObjectGraph

    /// The node for a row that begins with the table's `columnNames`.
    @inline(__always)
    func node(for row: any StoredRow, key: Int64, of table: TableMap, _ policy: Policy) throws -> Node {
        if let node = graph.objects.node(key, in: table), node.key == key {
            if !graph.freshness.hasValues(node) { try update(node, from: row, policy) }
            return node
        }
        let node: Node = try read(row, key: key, of: table, in: graph.freshness.epoch)
        graph.objects.add(node)
        return node
    }

    /// A row that cannot be read throws only once all the others are loaded.
    func load(_ keys: [Int64], of table: TableMap, _ policy: Policy, each body: (Node) -> Void = { _ in }) throws {
        if let first = try loadReadable(keys, of: table, policy, each: body).first { throw first.error }
    }

    /// Returns the rows that cannot be read.
    func loadReadable(_ keys: [Int64], of table: TableMap, _ policy: Policy, each body: (Node) -> Void) throws
        -> [(key: Int64, error: any Error)]
    {
        guard !keys.isEmpty else { return [] }
        var unreadable: [(key: Int64, error: any Error)] = []
        try graph.session?.loadRows(keys, of: table) { row in
            let key: Int64 = row.integer(at: 0)
            do { body(try node(for: row, key: key, of: table, policy)) } catch { unreadable.append((key, error)) }
        }
        return unreadable
    }

    private func read(_ row: any StoredRow, key: Int64, of table: TableMap, in epoch: Int32) throws -> Node {
        let node = Node(
            table.isShared || !key.isRowKey ? try entity(of: row, key: key, in: table) : table.root, key: key,
            state: .stored)
        (node.valueEpoch, node.linkEpoch) = (epoch, epoch)
        let cells: UnsafeBufferPointer<Cell> = node.entity.cells
        if let slot = row.copy(cells, to: node.values) { throw unreadable(slot, of: node) }
        for cell in cells where !cell.plainlyFits(node.values[cell.slot]) { try decode(cell.slot, of: node) }
        return node
    }

    private func entity(of row: any StoredRow, key: Int64, in table: TableMap) throws -> EntityMap {
        guard key.isRowKey, let entity = row[1].text.flatMap(graph.mapping.entity(named:)), entity.table === table
        else {
            throw PersistenceError(
                .invalidStoredValue, "row \(key) of \(table.name) has an _id out of range or an unknown _entity",
                entity: table.name)
        }
        return entity
    }

    /// Checks a value that has just been read, and keeps it decoded if its type calls for that.
    @inline(never)
    private func decode(_ slot: Int, of node: Node) throws {
        let value: SQLValue = node.values[slot]
        if let attribute = node.entity.properties[slot] as? AttributeMap, attribute.canRead(value) {
            guard let codec = attribute.codec, value != .null else { return }
            node[attachment: slot] = codec.decode(value)
            if node[attachment: slot] != nil { return }
        }
        throw unreadable(slot, of: node)
    }

    private func unreadable(_ slot: Int, of node: Node) -> PersistenceError {
        PersistenceError(unreadable: node.entity.properties[slot], key: node.key)
    }

    @inline(never)
    private func update(_ node: Node, from row: any StoredRow, _ policy: Policy) throws {
        // A value that was written back unchanged must not be kept on top of the store's as an edit.
        try? node.encodeBoxes()
        // A fetch gets an edited object's row from the unsaved changes, so there is nothing to learn from it.
        if policy == .unedited, !node.originals.isEmpty { return }
        let takesValues: Bool = policy != .unheld || !graph.freshness.isUsable(node)
        guard takesValues || !graph.freshness.hasLinks(node) else { return }
        let fresh: Node = try read(row, key: node.key, of: node.entity.table, in: graph.freshness.epoch)
        guard fresh.entity === node.entity else {
            throw PersistenceError(
                .invalidStoredValue, "row \(node.key) is no longer a \(node.entity.name)", entity: node.entity.name)
        }
        for cell in node.entity.cells where takesValues || cell.shape == .link {
            if node.isEdited(cell.slot) {
                if policy == .all || (policy == .attributes && cell.shape != .link) {
                    node.take(cell.slot, from: fresh)
                }
            } else if node.values[cell.slot] != fresh.values[cell.slot] {
                // Those who watch links were told when the epoch moved.
                if cell.shape != .link, policy != .unheld {
                    UnitOfWork(graph: graph).willChange(cell.slot, of: node)
                    graph.notifier.notify(node, cell.slot)
                }
                node.take(cell.slot, from: fresh)
            }
        }
        node.linkEpoch = fresh.linkEpoch
        if takesValues { node.valueEpoch = fresh.valueEpoch }
    }
}
