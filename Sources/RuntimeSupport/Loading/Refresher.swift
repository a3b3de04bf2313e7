/// Takes in what other writers have saved.
struct Refresher {
    let graph: ObjectGraph

    /// Starts a new epoch if the store is not as this graph last saw it.
    func advance(to version: StoreVersion) {
        guard version != graph.freshness.version else { return }
        graph.freshness.see(version)
        outdateLinks()
    }

    /// Has every relationship read again when it is next touched.
    func outdateLinks() {
        graph.copies.freezeAll(in: graph, onlyLoaded: true)
        graph.freshness.startEpoch()
        graph.notifier.notify(graph.mapping.relationships)
    }

    /// Reads every object in memory again. With `.all`, edits stay on top and will overwrite what was read.
    func refresh(_ policy: RowReader.Policy) throws {
        try graph.notifier.operation {
            Loader(graph: graph).sweep()
            graph.positions.advance(.reset)
            // One that throws has still seen that the store is newer.
            graph.freshness.editsAreBehind = !graph.changes.dirty.isEmpty
            try refresh(graph.objects.all, policy)
            if policy == .all { graph.freshness.editsAreBehind = false }
        }
    }

    /// Reads again objects whose edits are over. If that fails they stay as they were, and conflicts are still found.
    func catchUp(_ nodes: [Node]) {
        guard !nodes.isEmpty else { return }
        do { try refresh(nodes, .unedited) } catch { graph.errors.report(PersistenceError(error)) }
    }

    private func refresh(_ nodes: [Node], _ policy: RowReader.Policy) throws {
        var stored: [[Node]] = Array(repeating: [], count: graph.mapping.tables.count)
        for node in nodes where node.state == .stored { stored[node.entity.table.number].append(node) }
        var unreadable: [(node: Node, error: any Error)] = []
        graph.session?.forgetUnsavedChanges()
        try graph.session?.reading { version in
            graph.freshness.see(version)
            outdateLinks()
            for table in graph.mapping.tables { unreadable += try refresh(stored[table.number], of: table, policy) }
            if policy == .all { rebaseEdits(at: version) }
        }
        // A node that is only cached is stale now, and fails when it is next asked for.
        for (node, error) in unreadable where !graph.objects.isDeleted(node) && graph.freshness.isUsable(node) {
            throw error
        }
    }

    /// Returns the nodes whose rows cannot be read.
    private func refresh(_ nodes: [Node], of table: TableMap, _ policy: RowReader.Policy) throws -> [(
        node: Node, error: any Error
    )] {
        UnitOfWork(graph: graph).outdateQueries(on: table)
        var present: KeyMap<Void> = KeyMap()
        var unreadable: [(node: Node, error: any Error)] = []
        for row in try RowReader(graph: graph).loadReadable(
            nodes.map(\.key), of: table, policy, each: { present.insert((), at: $0.tag) })
        {
            present.insert((), at: table.tag(row.key))
            if let node = graph.objects.node(row.key, in: table) { unreadable.append((node, row.error)) }
        }
        for node in nodes where !present.contains(node.tag) && (policy == .all || !node.hasChanges) {
            if graph.objects.isDeleted(node) {
                graph.changes.addDeletedTwice(node)
            } else {
                node.annotate().absence = .deletedElsewhere
            }
            graph.objects.markDeleted(node.key, in: table)
            graph.notifier.notify(node, node.lifeSlot)
        }
        return unreadable
    }

    private func rebaseEdits(at version: StoreVersion) {
        graph.errors.clearFailures()
        guard !graph.changes.isEmpty else { return }
        for node in graph.changes.dirty where node.state == .stored {
            InverseRules(graph: graph).rebaseOneToOnes(of: node)
        }
        // If the deletes are now denied they stay as they were, and the save says why.
        let deleter = Deleter(graph: graph)
        if let current = try? deleter.deletes(from: graph.objects.deletes.roots, at: version) {
            deleter.replaceDeletes(with: current)
        }
        // The main context can try again what it holds back.
        graph.notifier.noteEdit()
    }
}
