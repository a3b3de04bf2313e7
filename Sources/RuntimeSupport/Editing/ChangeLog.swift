import SchemaStore

/// Which objects have unsaved changes. The changes themselves are in the nodes, and the deletes in the identity map.
///
/// It has three readers, each of which sees a change once: a save takes all of it, a query takes what is new since the
/// last query, and the autosave takes what is new since the last turn.
final class ChangeLog {
    private let objects: IdentityMap
    @exclusivity(unchecked) private var listedDirty: [Node] = []
    @exclusivity(unchecked) private var listedInserted: [Node] = []
    /// Whether those two still list nodes that have left the context, so that rolling them back one by one is linear.
    @exclusivity(unchecked) private var hasStrays: Bool = false
    /// How many of `dirty` were found to have no changes, and which of those have been edited since.
    @exclusivity(unchecked) private var examined: Int = 0
    @exclusivity(unchecked) private var editedAgain: [Node] = []
    /// After a rollback, only the other writer's delete of these stands.
    private(set) var deletedTwice: [Node] = []
    /// By relationship and destination, who was given a one-way link that the store has yet to see.
    private var newHolders: [Int: [Int64: [Int64]]] = Dictionary()
    @exclusivity(unchecked) private var nextRank: Int64 = .firstProvisionalKey
    /// What queries have not been shown. It is kept only once one has asked.
    @exclusivity(unchecked) private var isQueueing: Bool = false
    @exclusivity(unchecked) private var queuedNodes: [Node] = []
    @exclusivity(unchecked) private var queued: UnsavedChanges = UnsavedChanges()
    /// Kept only while earlier turns are held back. Otherwise all the changes are this turn's.
    @exclusivity(unchecked) private var turn: Turn?

    init(_ objects: IdentityMap) { self.objects = objects }

    /// The nodes that may have unsaved changes.
    var dirty: [Node] {
        if hasStrays { clear([]) }
        return listedDirty
    }

    /// The unsaved nodes in the order of their arrival.
    var inserted: [Node] {
        if hasStrays { clear([]) }
        return listedInserted
    }

    var isEmpty: Bool { dirty.isEmpty && objects.deletes.isEmpty }

    /// A node whose edits cancel out is looked at once, however often this is asked.
    var hasChanges: Bool {
        if !objects.deletes.isEmpty { return true }
        if hasStrays { clear([]) }
        while let node = editedAgain.last ?? (examined < dirty.count ? dirty[examined] : nil) {
            if node.hasChanges { return true }
            node.marks.isKnownUnchanged = true
            if editedAgain.popLast() == nil { examined += 1 }
        }
        return false
    }

    /// Notes a change to a node in the context, and says whether it is the node's first.
    @inline(__always)
    func add(_ node: Node) -> Bool {
        enqueue(node)
        turn?.add(node)
        if node.marks.isKnownUnchanged {
            node.marks.isKnownUnchanged = false
            editedAgain.append(node)
        }
        if node.marks.isDirty { return false }
        node.marks.isDirty = true
        listedDirty.append(node)
        return true
    }

    @inline(__always)
    func insert(_ node: Node) {
        if hasStrays { clear([]) }
        node.markInserted(rank: nextRank)
        nextRank &+= 1
        listedInserted.append(node)
    }

    /// Notes that a node in the context has gained or lost a destination.
    @inline(__always)
    func addLink(_ relationship: RelationshipMap, from owner: Node, to member: Int64, isLinked: Bool) {
        if isQueueing, relationship.pairs.isJoin { enqueue(relationship, owner.key, member, isLinked) }
        // The destination has no relationship of its own to find such a link by. Delete rules and upserts need to.
        if isLinked, relationship.inverse == nil,
            member.isProvisional || relationship.isRequired || relationship.ownsMembers
        {
            newHolders[relationship.number, default: [:]][member, default: []].append(owner.key)
        }
    }

    func addDelete(of roots: [KeyGroup], marking groups: [KeyGroup]) {
        if isQueueing { queued.deletes += groups }
        turn?.roots.merge(roots)
    }

    /// By member, the owners that were given it. Some may have let go since.
    func newHolders(through relationship: RelationshipMap) -> [Int64: [Int64]]? { newHolders[relationship.number] }

    /// Notes that another writer has deleted an object whose delete is pending here too.
    func addDeletedTwice(_ node: Node) { deletedTwice.append(node) }

    /// Forgets nodes that have left the context.
    func forget(_ nodes: [Node]) {
        for node in nodes {
            (node.marks.isDirty, hasStrays) = (false, true)
            node.annotations?.forgetEdits()
        }
    }

    /// Forgets the changes to some nodes, or all changes, once they have been saved or undone.
    @inline(never)
    func clear(_ nodes: [Node]?) {
        stopQueueing()
        for node in listedDirty.prefix(examined) { node.marks.isKnownUnchanged = false }
        forget(nodes ?? listedDirty)
        (examined, editedAgain, hasStrays) = (0, [], false)
        if nodes == nil {
            (listedDirty, listedInserted, deletedTwice, newHolders, turn) = ([], [], [], [:], nil)
        } else {
            listedDirty.removeAll { !$0.marks.isDirty }
            listedInserted.removeAll { !$0.marks.isDirty }
        }
    }

    /// Returns the changes since the last call, and starts on the next turn's. It is nil if they are all the changes.
    func endTurn() -> Turn? {
        defer { turn = Turn() }
        return turn
    }

    private func stopQueueing() {
        for node in queuedNodes { node.marks.isQueued = false }
        (isQueueing, queuedNodes, queued) = (false, [], UnsavedChanges())
    }

    @inline(__always)
    private func enqueue(_ node: Node) {
        guard isQueueing, !node.marks.isQueued else { return }
        node.marks.isQueued = true
        queuedNodes.append(node)
    }

    private func enqueue(_ relationship: RelationshipMap, _ owner: Int64, _ member: Int64, _ isLinked: Bool) {
        if relationship.writesPairs {
            queued.pairs.append(.init(relationship: relationship, source: owner, target: member, isLinked: isLinked))
        }
        if let inverse = relationship.inverse, inverse.writesPairs {
            queued.pairs.append(.init(relationship: inverse, source: member, target: owner, isLinked: isLinked))
        }
    }
}

extension ChangeLog: UnsavedChangeSource {
    func takeUnsavedChanges(all: Bool) throws -> UnsavedChanges {
        var changes: UnsavedChanges =
            all ? UnsavedChanges(pairs: unsavedPairs(), deletes: objects.deletes.groups) : queued
        let nodes: [Node] = all ? dirty : queuedNodes
        stopQueueing()
        isQueueing = true
        for node in nodes where !objects.isDeleted(node) { changes.rows.append(try row(of: node)) }
        return changes
    }

    private func row(of node: Node) throws -> UnsavedChanges.Row {
        try node.encodeBoxes()
        let values: [SQLValue?] = node.entity.cells.map { cell in
            guard node.state == .inserted || node.isEdited(cell.slot) else { return nil }
            guard cell.shape == .link, let key = node.values[cell.slot].integer else {
                return node.values[cell.slot].stored
            }
            let table: TableMap = node.entity.relationship(at: cell.slot).destination.table
            return objects.tombstones.contains(table.tag(key)) ? .null : .integer(key)
        }
        return UnsavedChanges.Row(entity: node.entity, key: node.key, rank: node.rank, values: values)
    }

    private func unsavedPairs() -> [UnsavedChanges.Pair] {
        var pairs: [UnsavedChanges.Pair] = []
        for node in dirty where node.hasLists {
            for relationship in node.entity.toManys where relationship.writesPairs {
                func add(_ member: Int64, isLinked: Bool) {
                    pairs.append(
                        .init(relationship: relationship, source: node.key, target: member, isLinked: isLinked))
                }
                for key in node.list(relationship)?.removed ?? [] { add(key, isLinked: false) }
                for key in node.unsavedMembers(relationship) { add(key, isLinked: true) }
            }
        }
        return pairs
    }
}
