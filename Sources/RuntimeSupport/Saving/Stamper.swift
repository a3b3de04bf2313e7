/// Sets the attributes that have `onUpdate: now`.
///
/// A stamp is no edit. It is written without a check for conflicts, so two writers can still change different columns
/// of one row, and an object shows it only once the save has succeeded.
struct Stamper {
    let graph: ObjectGraph

    /// The rows whose other columns a save changes: by an edit, or by emptying a to-one whose destination it deletes.
    func addStamps(to changes: inout ChangeSet, deletes: PendingDeletes) throws {
        changes.time = Date().timeIntervalSinceReferenceDate
        for table in graph.mapping.tables where !table.stamps.isEmpty {
            var keys: [Int64] = []
            for rows in changes.updates where rows.entity.table === table { keys += rows.keys }
            for toOne in table.outgoing where toOne.isNullified {
                let deleted: [Int64] = changes.deletes.keys(in: toOne.destination.table)
                guard !deleted.isEmpty else { continue }
                try graph.session?.loadLinks(toOne, at: .member, deleted) { owner, _ in
                    if !deletes.contains(table.tag(owner)) { keys.append(owner) }
                }
            }
            for stamp in table.stamps {
                let stamped: [Int64] = keys.filter { key in
                    guard let node = graph.objects.node(key, in: table) else { return true }
                    return node.entity.has(stamp) && node.annotations?.assignedStamps.contains(stamp.slot) != true
                }
                guard !stamped.isEmpty else { continue }
                try stamp.validate(.real(changes.time))
                changes.stamps.append(ChangeSet.Stamps(attribute: stamp, keys: stamped))
            }
        }
    }

    /// Call it once the save has succeeded.
    func show(_ stamps: [ChangeSet.Stamps], at time: Double) {
        let work = UnitOfWork(graph: graph)
        for rows in stamps {
            let attribute: AttributeMap = rows.attribute
            if !attribute.sortedRelationships.isEmpty { graph.copies.freezeAll(in: graph) }
            work.outdateQueries(on: attribute.topic)
            for key in rows.keys {
                guard let node = graph.objects.node(key, in: attribute.owner.table), node.entity.has(attribute) else {
                    continue
                }
                work.willChange(attribute.slot, of: node)
                node.values[attribute.slot] = .real(time)
                graph.notifier.notify(node, attribute.slot)
            }
        }
    }
}

extension Node {
    /// A stamp that the app sets itself is left alone by the next save, even if its value is the same.
    @inline(never)
    func noteAssignment(to slot: Int) {
        guard state == .stored, entity.attribute(at: slot).declaration.isSetOnUpdate,
            !annotate().assignedStamps.contains(slot)
        else { return }
        annotate().assignedStamps.append(slot)
    }
}
