/// The live copies of one graph's to-manys, at most one for each list.
///
/// Nearly every copy is a temporary, as in `trip.sights.count`. Its last use leaves the reference here as the only one,
/// so it is never frozen, and it serves again for the next list that is read.
final class ListCopies {
    @exclusivity(unchecked) private var latest: ListCopy?
    /// Those that were still held when another list was read, by `key`.
    @exclusivity(unchecked) private var others: [Int: ListCopy] = Dictionary()
    private var limit: Int = 64

    /// The live copy of a list, which the current observer then depends on.
    ///
    /// Like `makeUnique`, it is out of line so that it borrows the graph, and counts no references to its parts.
    @inline(never)
    static func read(_ owner: borrowing PersistentObject, at slot: Int, in graph: ObjectGraph) -> ListCopy {
        graph.notifier.observeRelationship(at: slot, of: owner.node)
        return graph.copies.copy(of: owner.node, at: slot, in: graph)
    }

    private func copy(of owner: Node, at slot: Int, in graph: ObjectGraph) -> ListCopy {
        if !others.isEmpty { promote(key(owner, slot)) }
        if !isKnownUniquelyReferenced(&latest) {
            if isLatest(owner, slot), let shared = latest {
                if !shared.isEdited { return shared }
                freeze(owner, slot, in: graph)
            }
            replaceLatest(with: ListCopy())
        }
        let copy: ListCopy = latest.unsafelyUnwrapped
        (copy.owner, copy.slot, copy.isEdited) = (owner, slot, false)
        return copy
    }

    /// Readies a value's live copy for an edit. If other values share it, it is frozen for them, and this one gets another.
    @inline(never)
    static func makeUnique(_ copy: inout ListCopy, in graph: ObjectGraph) {
        let copies: ListCopies = graph.copies
        if copies.latest !== copy, let owner = copy.owner { copies.promote(copies.key(owner, copy.slot)) }
        copies.latest = nil
        if isKnownUniquelyReferenced(&copy) {
            copies.latest = copy
        } else if let owner = copy.owner {
            copy.freeze(in: graph)
            copy = copies.copy(of: owner, at: copy.slot, in: graph)
        }
    }

    /// Runs a change that makes the model equal to a live copy, which so need not be frozen.
    @inline(__always)
    func exempting(_ copy: ListCopy, during change: () -> Void) {
        if latest !== copy, let owner = copy.owner { promote(key(owner, copy.slot)) }
        let owner: Node? = copy.owner.take()
        change()
        copy.owner = owner
    }

    /// Gives a live copy members of its own. It is forgotten here, since those would keep the graph alive.
    func freeze(_ copy: ListCopy, in graph: ObjectGraph) {
        if let owner = copy.owner { freeze(owner, copy.slot, in: graph) }
    }

    /// Call it before a list changes.
    @inline(__always)
    func freeze(_ relationship: RelationshipMap, of owner: Node, in graph: ObjectGraph) {
        if isLatest(owner, relationship.slot) || !others.isEmpty { freeze(owner, relationship.slot, in: graph) }
    }

    /// Call it before a change that may reach any list, such as a delete.
    ///
    /// For another writer's save, pass `onlyLoaded`. The store then has only the new members of a list that was never loaded.
    func freezeAll(in graph: ObjectGraph, onlyLoaded: Bool = false) {
        for copy in held() {
            guard let owner = copy.owner else { continue }
            let list: MemberList? = owner.list(at: copy.slot)
            if !onlyLoaded || list.map({ graph.freshness.isLoaded($0, of: owner) }) ?? (owner.state != .stored) {
                freeze(copy, in: graph)
            }
        }
    }

    /// Forgets the copies that nobody holds, and returns the rest.
    func held() -> [ListCopy] {
        if isKnownUniquelyReferenced(&latest) { latest?.owner = nil }
        var all: [ListCopy] = latest.flatMap { $0.isLive ? [$0] : nil } ?? []
        guard !others.isEmpty else { return all }
        for key in Array(others.keys) {
            guard var copy = others.removeValue(forKey: key), !isKnownUniquelyReferenced(&copy) else { continue }
            others[key] = copy
            all.append(copy)
        }
        limit = max(64, others.count * 2)
        return all
    }

    /// A live copy keeps its node, so the address of the slot stands for one list.
    private func key(_ owner: Node, _ slot: Int) -> Int { Int(bitPattern: owner.values + slot) }

    @inline(__always)
    private func isLatest(_ owner: Node, _ slot: Int) -> Bool { latest?.slot == slot && latest?.owner == owner }

    private func promote(_ key: Int) {
        if let copy = others.removeValue(forKey: key) { replaceLatest(with: copy) }
    }

    private func replaceLatest(with copy: ListCopy) {
        if others.count >= limit { _ = held() }
        if !isKnownUniquelyReferenced(&latest), let latest, let owner = latest.owner {
            others[key(owner, latest.slot)] = latest
        }
        latest = copy
    }

    private func freeze(_ owner: Node, _ slot: Int, in graph: ObjectGraph) {
        var copy: ListCopy? = isLatest(owner, slot) ? latest.take() : others.removeValue(forKey: key(owner, slot))
        if !isKnownUniquelyReferenced(&copy) { copy?.freeze(in: graph) }
    }
}
