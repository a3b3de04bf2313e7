/// Tells a recorder what the store and a context hold.
package struct RowInspector {
    /// A row in the context.
    package struct Row {
        let node: Node

        package var entity: EntityMap { node.entity }
        package var table: TableMap { node.entity.table }
        package var key: Int64 { node.key }
        /// Where it stands in the order of arrival.
        package var rank: Int64 { node.rank }
        package var isStored: Bool { node.state == .stored }
        package var editedColumns: [Property] { node.originals.map { node.entity.properties[$0.slot] } }

        /// The relationships with `deleteOrphans` that it has left since the last save.
        package var departures: [RelationshipMap] {
            (node.annotations?.departures ?? []).map { node.entity.mapping.relationships[$0] }
        }

        package func value(of column: Property) -> Value { Value(slot: node[column.slot]) }
        package func original(of column: Property) -> Value? { node.original(at: column.slot).map(Value.init) }

        /// Nil for a list with no unsaved change of its own. Neither part says what the store holds.
        package func edits(to toMany: RelationshipMap) -> (added: [Int64], removed: Set<Int64>)? {
            guard let list = node.list(toMany), list.hasEdits || !isStored else { return nil }
            return (node.unsavedMembers(toMany), list.removed)
        }
    }

    /// What a column holds.
    package struct Value {
        let slot: SlotValue

        package var isNull: Bool { slot.isNull }
        package var key: Int64? { slot.integer }

        /// Unlike `==`, it finds a value that cannot be stored the same as itself.
        package func isSame(as other: Value) -> Bool {
            if case .real(let left) = slot, case .real(let right) = other.slot {
                return left == right || (left.isNaN && right.isNaN)
            }
            return slot.isStored(like: other.slot) || (slot.box != nil && slot.box === other.slot.box)
        }
    }

    let graph: ObjectGraph

    /// The rows that may have unsaved changes.
    package var editedRows: [Row] {
        for node in graph.changes.dirty { try? node.encodeBoxes() }
        return graph.changes.dirty.filter(\.isManaged).map(Row.init)
    }

    package var pendingDeletes: [KeyGroup] { graph.objects.deletes.groups }

    /// Whether the context has seen the row's delete saved.
    package func isGone(_ key: Int64, in table: TableMap) -> Bool { graph.objects.tombstones.contains(table.tag(key)) }

    /// The key by which a row's `persistentID` goes. It differs only while a restored row is unsaved.
    package func lastingKey(_ key: Int64, in table: TableMap) -> Int64 {
        key.isProvisional ? graph.objects.node(key, in: table)?.lastingKey ?? key : key
    }

    /// A row that is in the context or its delete pending, loaded if need be.
    package func row(_ key: Int64, in table: TableMap) throws -> Row? {
        if key.isRowKey { try Loader(graph: graph).loadMissing([key], of: table) }
        return graph.objects.node(key, in: table).flatMap { $0.isManaged ? Row(node: $0) : nil }
    }

    /// Those rows that the store has. With `isRefreshing`, the columns that have no edits are read again.
    package func forEachStoredRow(in group: KeyGroup, isRefreshing: Bool, _ body: (Row) -> Void) throws {
        let keys: [Int64] = group.keys.filter(\.isRowKey).withoutRepeats()
        try RowReader(graph: graph).load(keys, of: group.table, isRefreshing ? .uneditedColumns : .unheld) {
            if $0.state == .stored { body(Row(node: $0)) }
        }
    }

    package func forEachStoredLink(
        _ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64],
        _ body: (_ owner: Int64, _ member: Int64) -> Void
    ) throws {
        try graph.session?.loadLinks(relationship, at: end, keys, each: body)
    }

    /// The members of an ordered to-many in the store.
    package func storedMembers(_ toMany: RelationshipMap, of owner: Int64) throws -> [Int64] {
        var (keys, positions): ([Int64], [Int64]) = ([], [])
        try graph.session?.loadMembers(toMany, of: [owner], withRows: false) { row in
            keys.append(row.integer(at: 0))
            positions.append(row[2].integer ?? .max)
        }
        return keys.sorted(byRanks: positions)
    }

    /// The same in the context, with those that are deleted.
    package func members(_ toMany: RelationshipMap, of owner: Row) -> [Int64] {
        ListReader(graph, toMany, of: owner.node).load()?.keys ?? []
    }
}
