/// The nodes in memory, one for each row, and which rows are deleted. It frees the nodes that the app cannot reach.
///
/// Nothing counts references to a node, so freeing is a mark and sweep. Say that the app fetches 5,000 books and keeps
/// one. The next sweep starts from that book, from every node with unsaved changes and from those with a transient value.
/// It follows their loaded links, and drops the rest. A sweep waits until the number of nodes or their bytes have doubled,
/// so its cost for each object is constant.
final class IdentityMap {
    private static let smallestSweep: Int = 2048
    private static let lightestSweep: Int = 16 << 20
    /// A stored row with more bytes than this is not kept for a link's sake. It is read again when that is next followed.
    private static let heaviestCachedRow: UInt32 = 16 << 10

    @exclusivity(unchecked) private var nodes: KeyMap<Node> = KeyMap()
    @exclusivity(unchecked) private(set) var deletes: PendingDeletes = PendingDeletes()
    /// The tagged keys of rows that no longer exist, which nodes may still hold. A sweep cuts those links.
    @exclusivity(unchecked) private(set) var tombstones: KeyMap<Void> = KeyMap()
    /// Changes whenever what counts as deleted does, except by a further delete.
    @exclusivity(unchecked) private(set) var deletionStamp: Int = 0
    /// The deletes that have been saved since the stamp changed, in order.
    @exclusivity(unchecked) private var savedDeletes: [KeyGroup] = []
    /// Nodes that live here without being in the context, such as one with a one-way link to an object that is. Some may
    /// have been inserted since.
    @exclusivity(unchecked) private var visitors: [Node] = []
    /// The ids that were handed out before a first save, by tagged key, so that they outlive their nodes.
    private var earlyIDs: KeyMap<ModelID> = KeyMap()
    @exclusivity(unchecked) private var sweepLimit: Int = IdentityMap.smallestSweep
    /// Roughly how many bytes the nodes keep outside their pages.
    @exclusivity(unchecked) private(set) var weight: Int = 0
    @exclusivity(unchecked) private var weightLimit: Int = IdentityMap.lightestSweep
    /// A bit for each table that has ever had a node here. Tables share bits, 64 apart.
    @exclusivity(unchecked) private var tableBits: UInt64 = 0
    /// Where the next row that is read goes.
    @exclusivity(unchecked) private var page: RowPage?

    var count: Int { nodes.count }
    var all: [Node] { nodes.values }
    var detached: [Node] { visitors.filter { $0.state == .detached && nodes[$0.tag] == $0 } }
    var hasDeleted: Bool { !deletes.isEmpty || !tombstones.isEmpty }
    var isDueForSweep: Bool { nodes.count &+ tombstones.count > sweepLimit || isOverweight }
    var isOverweight: Bool { weight > weightLimit }

    @inline(__always)
    func node(_ key: Int64, in table: TableMap) -> Node? { nodes[table.tag(key)] }

    @inline(__always)
    func isDeleted(_ key: Int64, in table: TableMap) -> Bool {
        deletes.contains(table.tag(key)) || tombstones.contains(table.tag(key))
    }

    @inline(__always)
    func isDeleted(_ node: Node) -> Bool { node.state == .deleted || deletes.contains(node.tag) }

    func deletionCount(in table: TableMap) -> DeletionCount {
        deletes.compact()
        return DeletionCount(
            stamp: deletionStamp, count: savedDeletes.keys(in: table).count + deletes.groups.keys(in: table).count)
    }

    /// What has been deleted since a count that has the present stamp.
    func deletedKeys(in table: TableMap, after known: DeletionCount) -> [Int64] {
        let saved: [Int64] = savedDeletes.keys(in: table)
        return Array(saved.dropFirst(known.count))
            + deletes.groups.keys(in: table).dropFirst(max(0, known.count - saved.count))
    }

    /// Where a row sorts by its arrival.
    @inline(__always)
    func rank(of key: Int64, in table: TableMap) -> Int64 {
        key.isProvisional ? node(key, in: table)?.rank ?? key : key
    }

    func mayHoldRows(of table: Int) -> Bool { tableBits & 1 &<< UInt64(truncatingIfNeeded: table) != 0 }

    func earlyID(of node: Node) -> ModelID? { earlyIDs[node.tag] }

    /// An empty node for a row, which is not in the map yet.
    @inline(__always)
    func makeNode(_ entity: EntityMap, key: Int64) -> Node {
        if page?.hasRoom(for: entity) != true {
            page = RowPage(size: max(RowPage.size, RowPage.space(for: entity.slotCount)))
        }
        return Node(entity, key: key, state: .stored, in: page.unsafelyUnwrapped)
    }

    @inline(__always)
    func setWeight(of node: Node, to bytes: Int) {
        let counted = UInt32(clamping: bytes)
        weight &+= Int(truncatingIfNeeded: counted) &- Int(truncatingIfNeeded: node.marks.weight)
        node.marks.weight = counted
    }

    /// Call it once a node's values have changed.
    func weigh(_ node: Node) {
        var bytes: Int = 0
        for slot in 0..<node.lifeSlot { bytes &+= node.values[slot].weight }
        setWeight(of: node, to: bytes)
    }

    @inline(__always)
    func add(_ node: Node) {
        tableBits |= 1 &<< UInt64(truncatingIfNeeded: node.entity.tableNumber)
        nodes.insert(node, at: node.tag)
    }

    /// Takes in a node that is in no context.
    @inline(__always)
    func addDetached(_ node: Node) {
        add(node)
        visitors.append(node)
    }

    func remove(_ node: Node) { nodes.remove(node.tag) }

    /// Call it once detached nodes have been inserted, which mostly are the last to have come.
    @inline(__always)
    func trimDetached() {
        while let last = visitors.last, last.state != .detached { visitors.removeLast() }
    }

    func markDetached(_ node: Node) {
        node.markDetached()
        visitors.append(node)
    }

    @inline(__always)
    func markSaved(_ node: Node, as key: Int64) {
        remove(node)
        node.markSaved(as: key)
        node.annotations?.restoredKey = nil
        add(node)
        if let id = node.annotations?.id { earlyIDs.insert(id, at: node.tag) }
    }

    /// Notes that a row no longer exists.
    @inline(__always)
    func markDeleted(_ key: Int64, in table: TableMap) {
        let isNew: Bool = tombstones.insert((), at: table.tag(key))
        earlyIDs.remove(table.tag(key))
        if isNew, !deletes.contains(table.tag(key)) { countDeleteElsewhere(key, in: table) }
        node(key, in: table)?.markDeleted()
    }

    /// Gives a node that was never saved the key under which an undo can bring it back.
    @inline(never)
    func markDeleted(_ node: Node, as key: Int64) {
        markSaved(node, as: key)
        markDeleted(key, in: node.entity.table)
    }

    /// Cuts all the links to rows that no longer exist, so that their keys can be used again.
    func clearTombstones() {
        guard !tombstones.isEmpty else { return }
        for node in all { cutLinksToTombstones(of: node) }
        tombstones = KeyMap()
        restamp()
    }

    /// `body` must not ask this map what is pending.
    func addDeletes(_ body: (inout PendingDeletes) throws -> Void) rethrows { try body(&deletes) }

    func replaceDeletes(with others: PendingDeletes) {
        if !deletes.isEmpty || !others.isEmpty { restamp() }
        deletes = others
    }

    /// Call it when exactly the pending deletes have been saved.
    func settleDeletes() {
        savedDeletes.merge(deletes.groups)
        deletes = PendingDeletes()
    }

    /// Takes rows out of the pending deletes.
    func withdrawDeletes(_ groups: [KeyGroup]) {
        deletes.withdraw(groups)
        restamp()
    }

    /// Without `keepingCaches`, an unchanged stored object stays only if the app holds that very object.
    func sweep(keeping others: [Node], keepingCaches: Bool) {
        let all: [Node] = nodes.values
        for node in others { node.marks.isReachable = true }
        var kept: [Node] = all.filter {
            $0.marks.isReachable || $0.marks.isDirty || $0.link.isAlive || ($0.marks.hasTransientValue && $0.isManaged)
        }
        for node in kept { node.marks.isReachable = true }
        func keep(_ relationship: RelationshipMap, _ key: Int64) {
            guard let other = node(key, in: relationship.destination.table), !other.marks.isReachable,
                (keepingCaches && other.marks.weight <= IdentityMap.heaviestCachedRow) || other.state != .stored
            else { return }
            other.marks.isReachable = true
            kept.append(other)
        }
        var next: Int = 0
        while next < kept.count, kept.count < all.count || !tombstones.isEmpty {
            let current: Node = kept[next]
            next += 1
            cutLinksToTombstones(of: current)
            current.forEachLink(keep)
            for (slot, key) in current.annotations?.lastDestinations ?? [:] {
                keep(current.entity.relationship(at: slot), key)
            }
        }
        if kept.count < all.count {
            nodes = KeyMap()
            for node in kept { add(node) }
            for node in all where !node.marks.isReachable { node.discard() }
        }
        visitors.removeAll { !$0.marks.isReachable || $0.state != .detached }
        weight = 0
        for node in kept {
            node.marks.isReachable = false
            weight &+= Int(truncatingIfNeeded: node.marks.weight)
        }
        if !tombstones.isEmpty { restamp() }
        tombstones = KeyMap()
        sweepLimit = max(IdentityMap.smallestSweep, kept.count * 2)
        weightLimit = max(IdentityMap.lightestSweep, weight &* 2)
    }

    /// A `DeletionCount` has the pending deletes last, so none can come before them.
    private func countDeleteElsewhere(_ key: Int64, in table: TableMap) {
        guard deletes.groups.keys(in: table).isEmpty else { return restamp() }
        savedDeletes.merge([KeyGroup(table: table, keys: [key])])
    }

    private func restamp() { (deletionStamp, savedDeletes) = (deletionStamp &+ 1, []) }

    func cutLinksToTombstones(of node: Node) {
        guard !tombstones.isEmpty else { return }
        for relationship in node.entity.relationships {
            let table: TableMap = relationship.destination.table
            if relationship.isToMany {
                node.list(relationship)?.forget { tombstones.contains(table.tag($0)) }
            } else if let key = node[relationship], tombstones.contains(table.tag(key)) {
                node.cut(relationship)
            }
        }
    }
}
