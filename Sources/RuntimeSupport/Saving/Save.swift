import SchemaStore

/// One attempt to write a graph's changes. It changes nothing in the graph, so a failure leaves the edits as they were.
struct Save {
    let graph: Graph
    let session: Session
    /// The deletes, worked out against the store as it is under the write lock.
    let deletions: Deletions
    /// The unsaved nodes that are not deleted, in the order of their arrival.
    let inserted: [Node]
    /// The stored nodes that are touched and not deleted.
    let edited: [Node]
    /// New keys count up from here by rank, so rows keep the order in which they arrived.
    private(set) var firstKey: Int64 = 0
    private var writer: RowWriter

    init(_ graph: Graph, at version: StoreVersion, _ session: Session) throws {
        let current: Deletions =
            graph.deletions.isEmpty || graph.deletions.version == version
            ? graph.deletions : try graph.deletions(from: graph.deletions.roots, at: version, session)
        self.graph = graph
        self.session = session
        deletions = current
        inserted = current.isEmpty ? graph.inserted : graph.inserted.filter { !current.doomed.contains($0.tag) }
        let isEdited: (Node) -> Bool = { $0.state == .stored && !current.doomed.contains($0.tag) }
        edited = graph.touched.allSatisfy(isEdited) ? graph.touched : graph.touched.filter(isEdited)
        writer = RowWriter(session.connection)
    }

    @inline(__always)
    func isDead(_ key: Int64, in table: TableMap) -> Bool {
        deletions.doomed.contains(table.tag(key)) || graph.gone.contains(table.tag(key))
    }

    @inline(__always)
    func savedKey(of node: Node) -> Int64 {
        node.state == .inserted ? node.rank - .firstProvisionalKey + firstKey : node.key
    }

    /// The key that an object has after this save. One that is not saved by it keeps its provisional key.
    @inline(__always)
    func savedKey(_ key: Int64, in table: TableMap) -> Int64 {
        key.isProvisional && !isDead(key, in: table) ? graph.node(key, in: table).map(savedKey(of:)) ?? key : key
    }

    mutating func run() throws {
        try checkNewlyDoomed()
        try validate()
        let counted: [(side: Side, owners: [Int64])] = try ownersLosingDeletedMembers()
        if !inserted.isEmpty {
            let highest: Int64 = max(0, try writer.highestKey())
            guard highest < .firstProvisionalKey - 1 - Int64(graph.inserted.count) else {
                throw PersistenceError(
                    .invalidStoredValue, "another program has used up the store's range of _id values")
            }
            firstKey = highest + 1
        }
        let lists: [EditedList] = editedLists()
        let ordered: [EditedList] = lists.filter(\.side.isOrdered)
        for (owner, side, list) in ordered where owner.state == .stored {
            if !list.moved.isEmpty { try checkPresence(of: owner, editing: side) }
            try positions(side, of: owner).normalize()
        }
        // Deletes come first and inserts last, so that a unique value may pass from one object to another.
        let groups: [KeyGroup] = deletions.groups.merged()
        for group in groups.reversed() { try writer.delete(group) }
        try updateRows()
        try insertRows()
        for group in groups { try releaseHolders(of: group) }
        try writePairs(of: lists)
        for (owner, side, list) in ordered { try writePositions(list, side, of: owner) }
        try checkOneToOnes()
        try checkCounts(also: counted)
        try writer.countSave()
    }

    private typealias EditedList = (owner: Node, side: Side, list: MemberList)

    /// The lists that have pairs or positions to write.
    private func editedLists() -> [EditedList] {
        var result: [EditedList] = []
        for nodes in [edited, inserted] {
            for owner in nodes where owner.hasExtras {
                for side in owner.entity.toManys where side.isOrdered || side.writesPairs {
                    if let list = owner.list(side), list.hasEdits || owner.state == .inserted {
                        result.append((owner, side, list))
                    }
                }
            }
        }
        return result
    }

    @inline(__always)
    private func link(_ node: Node, _ side: Side) -> SQLValue {
        guard let key = node[side], !isDead(key, in: side.destination.table) else { return .null }
        return .integer(savedKey(key, in: side.destination.table))
    }

    @inline(__always)
    private func value(of node: Node, at slot: Int) -> SQLValue {
        node.entity.cells.contains { $0.slot == slot && $0.shape == .link }
            ? link(node, node.entity.side(at: slot)) : node.values[slot]
    }

    private func saved(_ keys: [Int64], _ side: Side) -> [Int64] {
        keys.compactMap { isDead($0, in: side.destination.table) ? nil : savedKey($0, in: side.destination.table) }
    }

    private mutating func updateRows() throws {
        let save: Save = self
        var waiting: [Node] = edited
        // A row that waits for another to give up a unique value usually finds it free the second time.
        for _ in 0..<2 {
            waiting = try waiting.filter { node in
                if node.originals.isEmpty { return false }
                do {
                    if try !writer.update(node, value: { save.value(of: node, at: $0) }) {
                        throw try conflict(over: node)
                    }
                    return false
                } catch let error as StoreError where error.isUniqueViolation {
                    return true
                }
            }
        }
        try writer.exchange(waiting, value: value(of:at:))
    }

    private func conflict(over node: Node) throws -> PersistenceError {
        let row: [SQLValue]? = try writer.row(node.key, of: node.entity.table)
        let changed: Node.Original? = node.originals.first {
            $0.value != row?[node.entity.properties[$0.slot].columnOffset]
        }
        let property: Property = node.entity.properties[(changed ?? node.originals[0]).slot]
        return row == nil
            ? deletedError(property) : PersistenceError(.conflict, at: property, "was changed by another writer")
    }

    private func insertRows() throws {
        var runs: [[Node]] = []
        for node in inserted {
            if let offset = runs.firstIndex(where: { $0[0].entity === node.entity }) {
                runs[offset].append(node)
            } else {
                runs.append([node])
            }
        }
        for nodes in runs { try writer.insert(nodes, of: nodes[0].entity, key: savedKey(of:), link: link) }
    }

    /// Deals with the surviving rows that point at deleted ones. Cascade and deny have left none.
    private func releaseHolders(of group: KeyGroup) throws {
        for side in group.table.incoming where !side.isToMany && !side.isRequired || side.outlastsDestination {
            if side.outlastsDestination {
                try session.read(side.holders(of: group.keys)) { _ in throw danglingError(side) }
            } else if side.inverse == nil || side.inverse?.declaration.deleteRule == .nullify {
                try writer.nullify(side, pointingAt: group.keys)
            }
        }
    }

    private func writePairs(of lists: [EditedList]) throws {
        // By side: each pair's source, and then its target.
        var pairs: [[Int64]] = Array(repeating: [], count: lists.isEmpty ? 0 : graph.mapping.sides.count)
        for (owner, side, list) in lists where side.writesPairs {
            let (source, table): (Int64, TableMap) = (savedKey(of: owner), side.destination.table)
            if !list.removed.isEmpty { try writer.delete(list.removed, from: side, of: source) }
            for key in owner.state == .stored ? list.added : list.keys where !isDead(key, in: table) {
                pairs[side.number].append(source)
                pairs[side.number].append(savedKey(key, in: table))
            }
        }
        for (number, keys) in pairs.enumerated() where !keys.isEmpty {
            try writer.insert(pairs: keys, into: graph.mapping.sides[number])
        }
    }

    private func positions(_ side: Side, of owner: Node) -> PositionWriter {
        PositionWriter(side, of: savedKey(of: owner), on: session.connection)
    }

    private func writePositions(_ list: MemberList, _ side: Side, of owner: Node) throws {
        let positions: PositionWriter = positions(side, of: owner)
        let added: [Int64] = owner.state == .stored ? list.added : list.keys
        // A new join row has no position, but a member's own row still has the one from its last list.
        if !side.pairs.isJoin { try positions.clear(saved(added.filter { !$0.isProvisional }, side)) }
        if list.moved.isEmpty { return try positions.append(saved(added, side)) }
        let moved: [Int64] = saved(Array(list.moved.union(added)), side)
        let isPlain: Bool = deletions.isEmpty && graph.gone.isEmpty && !added.contains(where: \.isProvisional)
        try positions.clear(moved)
        try positions.place(Set(moved), in: isPlain ? list.keys : saved(list.keys, side))
    }
}
