/// Takes in what other writers have saved.
struct Refresher {
    let graph: ObjectGraph

    /// Makes stale whatever may have changed since this graph last saw the store.
    @inline(never)
    func advance(to version: StoreVersion) {
        guard version != graph.freshness.version else { return }
        let saves: [SaveSummary]? = graph.database?.store.saves(from: graph.freshness.version, to: version)
        see(version)
        guard let saves else { return outdateLinks() }
        if saves.contains(where: { !$0.lists.isEmpty || !$0.deletes.isEmpty }) {
            graph.copies.freezeAll(in: graph, onlyLoaded: true)
        }
        for save in saves { outdate(save) }
    }

    /// Reads again the unedited objects that the container's other contexts have changed, at a cost in proportion to that.
    func follow() throws {
        try graph.notifier.operation {
            var saves: [SaveSummary]?
            var unreadable: [(node: Node, error: any Error)] = []
            try graph.session?.reading { version in
                saves = graph.database?.store.saves(from: graph.freshness.refreshedVersion, to: version)
                guard let saves else { return }
                advance(to: version)
                graph.freshness.refreshedVersion = version
                unreadable = try reread(after: saves)
            }
            try saves == nil ? refresh(.unedited) : throwFirst(of: unreadable)
        }
    }

    /// Brings the graph along with rows that the store has changed on its behalf.
    func takeIn(_ save: SaveSummary) throws {
        try graph.notifier.operation {
            guard save.size <= SaveSummary.sizeLimit else { return try refresh(.unedited) }
            outdate(save)
            try throwFirst(of: reread(after: [save]))
        }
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
            if policy == .all { graph.errors.clearFailures() }
            // One that throws has still seen that the store is newer.
            graph.freshness.editsAreBehind = !graph.changes.dirty.isEmpty
            try refresh(graph.objects.all, policy)
            graph.freshness.refreshedVersion = graph.freshness.version
            if policy == .all { graph.freshness.editsAreBehind = false }
        }
    }

    /// Reads one object again. Its edits stay on top.
    func refresh(_ node: Node) throws {
        try graph.notifier.operation {
            graph.positions.advance(.reset)
            try refresh([node], .all)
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
            see(version)
            outdateLinks()
            for table in graph.mapping.tables {
                UnitOfWork(graph: graph).outdateQueries(on: table.number)
                unreadable += try refresh(stored[table.number], of: table, policy)
            }
            if policy == .all { rebaseEdits(of: nodes, at: version) }
        }
        try throwFirst(of: unreadable)
    }

    /// Returns the nodes whose rows cannot be read.
    private func reread(after saves: [SaveSummary]) throws -> [(node: Node, error: any Error)] {
        var (scope, groups): (SaveScope, [KeyGroup]) = (SaveScope(), [])
        for save in saves {
            scope.merge(save.scope)
            groups.merge(save.rows)
        }
        for topic in scope.topics { UnitOfWork(graph: graph).outdateQueries(on: topic) }
        if scope.tables.contains(where: graph.objects.mayHoldRows) { graph.positions.advance(.reset) }
        var unreadable: [(node: Node, error: any Error)] = []
        for group in groups where graph.objects.mayHoldRows(of: group.table.number) {
            let nodes: [Node] = storedNodes(KeyGroup(table: group.table, keys: group.keys.withoutRepeats()))
            if nodes.contains(where: \.marks.isDirty) { graph.freshness.editsAreBehind = true }
            unreadable += try refresh(nodes, of: group.table, .unedited)
        }
        return unreadable
    }

    /// After another context's undo, what this one knows to be deleted may exist again.
    private func see(_ version: StoreVersion) {
        let known: Int64 = graph.freshness.version?.restorations ?? version.restorations
        graph.freshness.see(version)
        guard known != version.restorations else { return }
        outdateLinks()
        graph.objects.clearTombstones()
        var deleted: [KeyGroup] = []
        for node in graph.objects.all where node.state == .deleted { deleted.add(node.key, in: node.entity.table) }
        for group in deleted {
            try? graph.session?.loadRows(group.keys, of: group.table) { row in
                guard let node = graph.objects.node(row.integer(at: 0), in: group.table) else { return }
                node.markSaved(as: node.key)
                node.annotations?.absence = nil
                graph.freshness.outdate(node)
                graph.notifier.notify(node, node.lifeSlot)
            }
        }
    }

    /// A node that is only cached is stale now, and fails when it is next asked for.
    private func throwFirst(of unreadable: [(node: Node, error: any Error)]) throws {
        for (node, error) in unreadable where !graph.objects.isDeleted(node) && graph.freshness.isUsable(node) {
            throw error
        }
    }

    /// Returns the nodes whose rows cannot be read.
    private func refresh(_ nodes: [Node], of table: TableMap, _ policy: RowReader.Policy) throws -> [(
        node: Node, error: any Error
    )] {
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

    private func outdate(_ save: SaveSummary) {
        for rows in save.updates {
            let links: [Int] = rows.slots.filter { rows.entity.properties[$0] is RelationshipMap }
            for node in storedNodes(KeyGroup(table: rows.entity.table, keys: rows.keys)) {
                graph.freshness.outdate(node)
                for slot in links { graph.notifier.notify(node, slot) }
            }
        }
        // Unsaved links may hold a deleted row too.
        for group in save.deletes { graph.notifier.notify(group.table.incoming) }
        for node in save.deletes.flatMap(storedNodes) {
            graph.freshness.outdate(node)
            for relationship in node.entity.relationships { outdate(relationship, of: node) }
        }
        for (relationship, owners) in save.lists {
            for owner in storedNodes(KeyGroup(table: relationship.owner.table, keys: owners))
            where owner.entity.has(relationship) {
                outdate(relationship, of: owner)
            }
        }
    }

    private func outdate(_ relationship: RelationshipMap, of owner: Node) {
        graph.freshness.outdate(owner.list(relationship))
        graph.notifier.notify(owner, relationship.slot)
    }

    private func storedNodes(_ group: KeyGroup) -> [Node] {
        group.keys.compactMap { graph.objects.node($0, in: group.table) }.filter { $0.state == .stored }
    }

    private func rebaseEdits(of nodes: [Node], at version: StoreVersion) {
        guard !graph.changes.isEmpty else { return }
        for node in nodes where node.state == .stored && node.marks.isDirty {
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
