import SchemaIR
import SchemaStore

/// Makes the edits of an undo. They apply no delete rule and leave no orphan, since they only put things back as they were.
package struct RowEditor {
    package typealias Row = RowInspector.Row

    let graph: ObjectGraph

    private var objects: IdentityMap { graph.objects }
    private var work: UnitOfWork { UnitOfWork(graph: graph) }
    private var rules: InverseRules { InverseRules(graph: graph, notesDepartures: false) }

    /// Call it before anything is read for the edits.
    package func begin(mayRestoreRows: Bool) {
        graph.copies.freezeAll(in: graph)
        if mayRestoreRows { objects.clearTombstones() }
    }

    /// Takes a failure that has left the edits incomplete, so that they cannot be saved.
    package func end(failure: (any Error)?) {
        failure.map(graph.errors.record)
        graph.session?.forgetUnsavedChanges()
        // An unsaved link that has been taken back is as it was read, which may be long ago.
        Refresher(graph: graph).outdateLinks()
        graph.positions.advance(.reset)
    }

    package func set(_ attribute: Property, of row: Row, to value: RowInspector.Value?) {
        let (node, slot): (Node, Int) = (row.node, attribute.slot)
        work.willChange(slot, of: node)
        node.write(value?.slot ?? .null, at: slot)
        node.annotations?.assignedStamps.removeAll { $0 == slot }
        if node.isEdited(slot) { node.noteAssignment(to: slot) }
        work.markDirty(node, at: slot)
    }

    package func link(_ row: Row, _ relationship: RelationshipMap, to member: Row) {
        rules.link(row.node, relationship, to: member.node)
    }

    package func unlink(_ row: Row, _ toMany: RelationshipMap, from member: Row) {
        rules.unlink(row.node, toMany, from: member.node)
    }

    package func clear(_ toOne: RelationshipMap, of row: Row) { rules.assign(nil, to: toOne, of: row.node) }

    package func setDeparture(of row: Row, from relationship: RelationshipMap, to hasLeft: Bool) {
        row.node.annotate().departures.removeAll { $0 == relationship.number }
        if hasLeft { row.node.annotate().departures.append(relationship.number) }
        work.markDirty(row.node, of: nil)
    }

    /// Moves members of an ordered to-many to where they stand in `order`.
    package func move(_ keys: [Int64], asIn order: [Int64], in toMany: RelationshipMap, of owner: Row) {
        ListReader(graph, toMany, of: owner.node).load()?.move(keys, asIn: order, isLogged: owner.isStored)
        work.markDirty(owner.node, at: toMany.slot)
    }

    /// Throws if the store has a newer release's attributes for one of the entities. The delete could not copy their values,
    /// so the row would return without them.
    package func checkCanRestore(_ rows: [(key: Int64, entity: EntityMap)]) throws {
        let saved: [EntityMap] = rows.filter(\.key.isRowKey).map(\.entity)
        guard !saved.isEmpty, let newer = try graph.database?.store.newerSchema().map(SchemaIndex.init) else { return }
        for entity in saved where newer.storedAttributes(of: entity.name).count > entity.attributes.count {
            throw PersistenceError(
                .conflict,
                "a deleted \(entity.name) had values that only a newer release knows, so nothing was undone or redone",
                entity: entity.name)
        }
    }

    /// Inserts an empty row that no longer exists, in the same object if the app still holds that.
    ///
    /// Until it is saved it has a provisional key like any new row, and only sorts and is identified by its former one.
    package func restore(_ entity: EntityMap, key: Int64) {
        let node: Node = objects.node(key, in: entity.table) ?? Node(entity, key: key, state: .deleted)
        let annotations: Node.Annotations = node.annotate()
        objects.remove(node)
        if key.isRowKey {
            annotations.id = annotations.id ?? ModelID(store: graph.database?.store.identity ?? "", tag: node.tag)
            annotations.restoredKey = key
            node.markSaved(as: .firstProvisionalKey + nextSerialNumber())
        }
        objects.add(node)
        (annotations.absence, annotations.lastDestinations, node.marks.isInsertedByName) = (nil, [:], true)
        graph.changes.insert(node)
        if key.isRowKey { node.markInserted(rank: key) }
        for property in entity.columns + entity.toManys {
            node.values[property.slot] = .null
            graph.notifier.notify(node, property.slot)
        }
        work.markDirty(node, at: node.lifeSlot)
        if graph.freshness.hasLiveQueries { graph.freshness.noteInsert(in: entity.table) }
    }

    /// Deletes some rows and undeletes others, which are given by their tagged keys.
    package func replaceDeletes(adding gone: [KeyGroup], sparing returned: Set<Int64>) {
        let (pending, deleter): (PendingDeletes, Deleter) = (objects.deletes, Deleter(graph: graph))
        let staying: [KeyGroup] = pending.groups.filtered { !returned.contains($0) }
        var roots: [KeyGroup] = pending.roots.filtered { !returned.contains($0) }
        var newRoots: [KeyGroup] = gone
        if !returned.isEmpty, !staying.isEmpty {
            // What only a returning row's cascade took must not return with it when the save works the rules out again.
            let reached: PendingDeletes? = deleter.allowed(roots)
            newRoots.merge(staying.filtered { reached?.contains($0) != true && !pending.isRoot($0) })
        }
        roots.merge(newRoots)
        var deletes = PendingDeletes()
        deletes.keepers = pending.keepers
        deletes.add((staying + gone).map { deletes.mark($0, except: objects.tombstones) }, for: roots)
        graph.changes.addDelete(of: newRoots, marking: [])
        deleter.replaceDeletes(with: deletes)
    }
}
