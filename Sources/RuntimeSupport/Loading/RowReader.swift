/// Turns rows into nodes, and checks each value on the way.
struct RowReader {
    /// How much of a node that is already in memory a row replaces.
    enum Policy {
        /// For a lazy load. The attributes of an object that the app holds stay as it read them, or else an
        /// edit that was based on them would overwrite another writer's without a conflict.
        case unheld
        /// For a fetch: every object that has no edits.
        case unedited
        /// For an edit that rests on what the store now holds: every column that has no edit.
        case uneditedColumns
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
        let node: Node = graph.objects.makeNode(try entity(of: row, key: key, in: table), key: key)
        graph.objects.setWeight(of: node, to: try read(row, into: node))
        graph.objects.add(node)
        return node
    }

    /// A row that cannot be read throws only once all the others are loaded.
    ///
    /// A load that `readsAhead` needs only its first row, and stops once the rows weigh too much.
    func load(
        _ keys: [Int64], of table: TableMap, _ policy: Policy, readsAhead: Bool = false,
        each body: (Node) -> Void = { _ in }
    ) throws {
        let unreadable: [(key: Int64, error: any Error)] = try loadReadable(
            keys, of: table, policy, readsAhead: readsAhead, each: body)
        if let first = unreadable.first { throw first.error }
    }

    /// Returns the rows that cannot be read.
    func loadReadable(
        _ keys: [Int64], of table: TableMap, _ policy: Policy, readsAhead: Bool = false, each body: (Node) -> Void
    ) throws -> [(key: Int64, error: any Error)] {
        guard !keys.isEmpty else { return [] }
        var unreadable: [(key: Int64, error: any Error)] = []
        let limit: Int = readsAhead ? graph.objects.weight + Batch.weightLimit : .max
        try graph.session?.loadRows(keys, of: table) { row in
            let key: Int64 = row.integer(at: 0)
            do { body(try node(for: row, key: key, of: table, policy)) } catch { unreadable.append((key, error)) }
            if graph.objects.weight > limit { row.finish() }
        }
        return unreadable
    }

    /// Fills an empty node, and returns its weight.
    @inline(__always)
    private func read(_ row: any StoredRow, into node: Node) throws -> Int {
        (node.marks.valueEpoch, node.marks.linkEpoch) = (graph.freshness.epoch, graph.freshness.epoch)
        var weight: Int = 0
        if let slot = row.copy(node.entity.cells, to: node.values, space: &node.page.free, weight: &weight) {
            throw unreadable(slot, of: node)
        }
        for slot in node.entity.boxedSlots { try decode(slot, of: node) }
        return weight
    }

    @inline(__always)
    private func entity(of row: any StoredRow, key: Int64, in table: TableMap) throws -> EntityMap {
        table.isShared || !key.isRowKey ? try namedEntity(of: row, key: key, in: table) : table.root
    }

    private func namedEntity(of row: any StoredRow, key: Int64, in table: TableMap) throws -> EntityMap {
        guard key.isRowKey, let entity = row[1].text.flatMap(graph.mapping.entity(named:)), entity.table === table
        else {
            throw PersistenceError(
                .invalidStoredValue, "row \(key) of \(table.name) has an _id out of range or an unknown _entity",
                entity: table.name)
        }
        return entity
    }

    @inline(never)
    private func decode(_ slot: Int, of node: Node) throws {
        guard let text = node.text(at: slot) else { return }
        guard let box = node.entity.attribute(at: slot).codec?.decode(text) else { throw unreadable(slot, of: node) }
        node.values[slot] = .boxed(box)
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
        let fresh = Node(try entity(of: row, key: node.key, in: node.entity.table), key: node.key, state: .stored)
        let weight: Int = try read(row, into: fresh)
        guard fresh.entity === node.entity else {
            throw PersistenceError(
                .invalidStoredValue, "row \(node.key) is no longer a \(node.entity.name)", entity: node.entity.name)
        }
        for cell in node.entity.cells where takesValues || cell.shape == .link {
            if node.isEdited(cell.slot) {
                if policy == .all || (policy == .attributes && cell.shape != .link) {
                    node.take(cell.slot, from: fresh)
                }
            } else if !node.values[cell.slot].isStored(like: fresh.values[cell.slot]) {
                // Those who watch links were told when the epoch moved.
                if cell.shape != .link, policy != .unheld {
                    UnitOfWork(graph: graph).willChange(cell.slot, of: node)
                    graph.notifier.notify(node, cell.slot)
                }
                node.take(cell.slot, from: fresh)
            }
        }
        node.marks.linkEpoch = fresh.marks.linkEpoch
        guard takesValues else { return }
        node.marks.valueEpoch = fresh.marks.valueEpoch
        graph.objects.setWeight(of: node, to: weight)
    }
}
