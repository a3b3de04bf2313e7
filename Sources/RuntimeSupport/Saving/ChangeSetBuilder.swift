import SchemaStore

/// Validates some unsaved changes, and describes them as a `ChangeSet`. It changes nothing in the graph, so a save that
/// fails leaves the edits as they were.
struct ChangeSetBuilder {
    /// The deletes, worked out against the store as it is under the lock.
    let deletes: PendingDeletes
    /// The unsaved nodes that are not deleted, in the order of their arrival.
    let inserted: [Node]
    /// The stored nodes that are dirty and not deleted.
    let edited: [Node]
    /// The unsaved nodes that need keys. Where an undo may bring one back, a deleted one needs its place among them too.
    let keyed: [Node]
    private let graph: ObjectGraph

    init(_ graph: ObjectGraph, dirty: [Node], inserted: [Node], deletes: PendingDeletes) {
        self.graph = graph
        self.deletes = deletes
        self.inserted = deletes.isEmpty ? inserted : inserted.filter { !deletes.contains($0.tag) }
        keyed = graph.recorder == nil ? self.inserted : inserted
        let isEdited: (Node) -> Bool = { $0.state == .stored && !deletes.contains($0.tag) }
        edited = dirty.allSatisfy(isEdited) ? dirty : dirty.filter(isEdited)
    }

    func build() throws -> ChangeSet {
        var changes = ChangeSet(deletes: deletes.groups)
        try addInserts(to: &changes)
        try addUpdates(to: &changes)
        for owner in edited where owner.hasLists { addLists(of: owner, to: &changes) }
        for owner in inserted where owner.hasLists { addLists(of: owner, to: &changes) }
        for relationship in graph.mapping.relationships where relationship.hasCountLimit {
            changes.counted.append((relationship, ownersWithChanges(to: relationship)))
        }
        return changes
    }

    private func addInserts(to changes: inout ChangeSet) throws {
        changes.newKeys.reserveCapacity(keyed.count)
        for node in keyed {
            guard let former = node.annotations?.restoredKey else {
                changes.newKeys.append(node.key)
                continue
            }
            if !deletes.contains(node.tag) { changes.restoredKeys += [node.key, former] }
        }
        var offset: Int = 0
        for node in inserted {
            if changes.inserts.isEmpty || changes.inserts[offset].entity !== node.entity {
                offset = changes.inserts.firstIndex { $0.entity === node.entity } ?? changes.inserts.count
                if offset == changes.inserts.count { changes.inserts.append(ChangeSet.Inserts(entity: node.entity)) }
            }
            try add(node, to: &changes.inserts[offset])
        }
    }

    private func add(_ node: Node, to inserts: inout ChangeSet.Inserts) throws {
        inserts.keys.append(node.key)
        do {
            if node.needsEncoding { try node.encodeBoxes() }
            for cell in node.entity.cells { inserts.values.append(try validValue(cell, of: node)) }
        } catch {
            throw PersistenceError(error).inRow(node.key)
        }
    }

    private func addUpdates(to changes: inout ChangeSet) throws {
        var offset: Int = 0
        for node in edited where !node.originals.isEmpty {
            do {
                if node.needsEncoding { try node.encodeBoxes() }
                guard !node.originals.isEmpty else { continue }
                // A loop tends to change the same columns of many rows.
                if changes.updates.isEmpty || !ChangeSetBuilder.suits(&changes.updates[offset], node) {
                    offset = changes.updates.suffix(16).firstIndex { $0.suits(node) } ?? changes.updates.count
                }
                if offset == changes.updates.count {
                    changes.updates.append(ChangeSet.Updates(entity: node.entity, slots: node.originals.map(\.slot)))
                }
                try add(node, to: &changes.updates[offset])
            } catch {
                throw PersistenceError(error).inRow(node.key)
            }
        }
    }

    /// Takes them `inout` only so that no reference in them is counted for each row.
    @inline(never)
    private static func suits(_ updates: inout ChangeSet.Updates, _ node: Node) -> Bool { updates.suits(node) }

    private func add(_ node: Node, to updates: inout ChangeSet.Updates) throws {
        updates.keys.append(node.key)
        for offset in node.originals.indices {
            let slot: Int = node.originals[offset].slot
            for cell in node.entity.cells where cell.slot == slot {
                updates.values.append(try validValue(cell, of: node))
            }
            updates.expected.append(node.originals[offset].value.stored)
        }
    }

    @inline(__always)
    private func validValue(_ cell: Cell, of node: Node) throws -> SQLValue {
        if cell.shape == .link { return try validLink(node.entity.relationship(at: cell.slot), of: node) }
        let value: SQLValue = node.values[cell.slot].stored
        if cell.hasBounds || !cell.plainlyFits(node.values[cell.slot]) {
            try node.entity.attribute(at: cell.slot).validate(value)
        }
        return value
    }

    private func validLink(_ relationship: RelationshipMap, of node: Node) throws -> SQLValue {
        if let key = node[relationship] {
            let table: TableMap = relationship.destination.table
            guard isDeleted(key, in: table) else { return .integer(key) }
            if relationship.outlastsDestination, deletes.contains(table.tag(key)) {
                throw PersistenceError(dangling: relationship)
            }
        }
        guard relationship.isRequired else { return .null }
        throw PersistenceError(
            .missingRelationship, at: relationship, rule: "required",
            "is required, and has no \(relationship.destination.name)")
    }

    private func addLists(of owner: Node, to changes: inout ChangeSet) {
        for slot in owner.entity.toManySlots {
            guard let list = owner.list(at: slot), list.hasEdits || owner.state == .inserted else { continue }
            let relationship: RelationshipMap = owner.entity.relationship(at: slot)
            guard relationship.isOrdered || relationship.writesPairs else { continue }
            let added: [Int64] = surviving(owner.state == .stored ? list.added : list.keys, in: relationship)
            if relationship.writesPairs {
                let offset: Int = changes.pairs.firstIndex { $0.relationship === relationship } ?? changes.pairs.count
                if offset == changes.pairs.count { changes.pairs.append(ChangeSet.Pairs(relationship: relationship)) }
                changes.pairs[offset].add(added, removing: list.removed, of: owner.key)
            }
            guard relationship.isOrdered else { continue }
            var order = ChangeSet.Order(relationship: relationship, owner: owner.key, added: added)
            if list.hasMoves {
                order.moved = surviving(Array(list.moved.union(added)), in: relationship)
                order.members = list.keys
            }
            changes.orders.append(order)
        }
    }

    /// The owners whose list may have changed from either side.
    private func ownersWithChanges(to relationship: RelationshipMap) -> [Int64] {
        var owners: Set<Int64> = []
        for node in edited + inserted {
            if node.entity.has(relationship), node.state == .inserted || node.list(relationship)?.hasEdits == true {
                owners.insert(node.key)
            }
            guard let foreignKey = relationship.foreignKey, node.entity.has(foreignKey) else { continue }
            if let former = node.originalKey(at: foreignKey.slot) { owners.insert(former) }
        }
        return Array(owners)
    }

    @inline(__always)
    private func isDeleted(_ key: Int64, in table: TableMap) -> Bool {
        deletes.contains(table.tag(key)) || graph.objects.tombstones.contains(table.tag(key))
    }

    private func surviving(_ keys: [Int64], in relationship: RelationshipMap) -> [Int64] {
        if deletes.isEmpty, graph.objects.tombstones.isEmpty { return keys }
        return keys.filter { !isDeleted($0, in: relationship.destination.table) }
    }
}

extension ChangeSet.Updates {
    @inline(__always)
    fileprivate func suits(_ node: Node) -> Bool {
        entity === node.entity && slots.count == node.originals.count
            && slots.indices.allSatisfy { slots[$0] == node.originals[$0].slot }
    }
}

extension ChangeSet.Pairs {
    fileprivate mutating func add(_ members: [Int64], removing former: Set<Int64>, of owner: Int64) {
        for key in members {
            added.append(owner)
            added.append(key)
        }
        if !former.isEmpty { removed += former.flatMap { [owner, $0] } }
    }
}
