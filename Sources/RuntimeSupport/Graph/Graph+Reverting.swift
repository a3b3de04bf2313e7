import SchemaStore

// Rollback, and taking the store's values.
extension Graph {
    func rollback() {
        var hasLinkEdits: Bool = !deletions.isEmpty
        let behind: [Node] = editsAreBehind ? touched : []
        notify(ofDeleting: deletions.groups)
        for node in touched {
            invalidateResults(of: node.entity.table)
            node.isTouched = false
            node.rarities?.refusals = []
            guard node.state != .inserted else { continue }
            for original in node.originals {
                node.values[original.slot] = original.value
                node[extra: original.slot] = original.box
                notify(node, original.slot)
                if let attribute = node.entity.properties[original.slot] as? AttributeMap {
                    resort(by: attribute)
                } else {
                    hasLinkEdits = true
                }
            }
            node.originals = []
            for side in node.entity.toManys where node.list(side) != nil {
                node[extra: side.slot] = node.list(side)?.reverted()
                hasLinkEdits = true
            }
        }
        for node in inserted { detach(node) }
        for node in deletedTwice { node.rare.absence = .deletedElsewhere }
        if hasLinkEdits { invalidateLinks() }
        (failure, lostEdit) = (nil, nil)
        releasePositions()
        clearChanges()
        catchUp(behind)
        deliverNotices()
    }

    /// Reads again objects whose edits are over. If that fails they stay as they were, and conflicts are still found.
    func catchUp(_ nodes: [Node]) {
        if !nodes.isEmpty { try? refresh(nodes, .unedited) }
    }

    /// Takes an unsaved node out of the context. It keeps its links, but for those that a stored object has forgotten.
    private func detach(_ node: Node) {
        for side in node.entity.sides where side.inverse != nil {
            if side.isToMany {
                node.list(side)?.removeAll { !$0.isProvisional }
            } else if node[side]?.isProvisional == false {
                node.cut(side)
            }
            notify(node, side.slot)
        }
        node.state = .detached
        loose.append(node)
        notify(node, node.lifeSlot)
    }

    /// Reads every object in memory again. With `.all`, edits stay on top and will overwrite what was read.
    func refresh(_ mode: Refresh) throws {
        sweep()
        releasePositions()
        // One that throws has still seen that the store is newer.
        editsAreBehind = !touched.isEmpty
        try refresh(nodes.values, mode)
        if mode == .all { editsAreBehind = false }
    }

    private func refresh(_ chosen: [Node], _ mode: Refresh) throws {
        guard let access else { return }
        defer { deliverNotices() }
        let stored: [Int: [Node]] = Dictionary(
            grouping: chosen.filter { $0.state == .stored }, by: \.entity.table.number)
        access.discardOverlay()
        var unreadable: [(tag: Int64, error: any Error)] = []
        try access.withSession { session in
            try session.reading { version in
                seenVersion = version
                invalidateLinks()
                for table in mapping.tables {
                    invalidateResults(of: table)
                    var present: KeyMap<Void> = KeyMap()
                    let held: [Node] = stored[table.number] ?? []
                    for row in try loadReadable(
                        held.map(\.key), of: table, mode, each: { present.insert((), at: $0.tag) })
                    {
                        present.insert((), at: table.tag(row.key))
                        unreadable.append((table.tag(row.key), row.error))
                    }
                    for node in held where !present.contains(node.tag) && (mode == .all || !node.hasChanges) {
                        if deletions.doomed.contains(node.tag) {
                            deletedTwice.append(node)
                        } else {
                            node.rare.absence = .deletedElsewhere
                        }
                        bury(node)
                    }
                }
                guard mode == .all else { return }
                failure = nil
                for node in touched where node.state == .stored { rebaseLinks(of: node) }
                guard !deletions.isEmpty else { return }
                // If the deletes are now denied they stay as they were, and the save says why.
                if let current = try? deletions(from: deletions.roots, at: version, session) {
                    notify(ofDeleting: deletions.groups + current.groups)
                    deletions = current
                }
            }
        }
        // A node that is only cached is stale now, and fails when it is next asked for.
        for (tag, error) in unreadable where !deletions.doomed.contains(tag) {
            if let node = nodes[tag], isUsable(node) { throw error }
        }
    }

    /// Marks a node as deleted for good.
    func bury(_ node: Node) {
        node.state = .gone
        node.originals = []
        node.rarities?.refusals = []
        for side in node.entity.toManys { node[extra: side.slot] = nil }
        gone.insert((), at: node.tag)
        notify(node, node.lifeSlot)
    }

    /// An edited one-to-one now replaces whatever link the store holds, so that link's other end has to let go.
    private func rebaseLinks(of owner: Node) {
        for side in owner.entity.toOnes {
            guard let inverse = side.inverse, !inverse.isToMany,
                let key = owner.originals.first(where: { $0.slot == side.slot })?.value.integer, key != owner[side]
            else { continue }
            do { try loadMissing([key], of: side.destination.table) } catch { record(error) }
            if let partner = node(key, in: side.destination.table), partner.entity.has(inverse),
                partner[inverse] == owner.key
            {
                write(nil, to: inverse, of: partner)
            }
        }
    }
}
