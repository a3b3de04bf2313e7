import SchemaStore

/// Brings back deleted rows for an undo.
struct Restorer {
    let graph: ObjectGraph

    private var objects: IdentityMap { graph.objects }

    /// Inserts an empty row that no longer exists, in the same object if the app still holds that. The graph must have
    /// no tombstones.
    ///
    /// Until it is saved it has a provisional key like any new row, and only sorts and is identified by its former one.
    func restore(_ entity: EntityMap, key: Int64) {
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
        UnitOfWork(graph: graph).markDirty(node, at: node.lifeSlot)
        if graph.freshness.hasLiveQueries { graph.freshness.noteInsert(in: entity.table) }
    }

    /// Deletes some rows and undeletes others, by their tagged keys. The rules are not applied.
    func replaceDeletes(adding gone: [KeyGroup], sparing returned: KeyMap<Void>) {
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
