/// The storage of a to-many's value. It is shared between values that are equal, and copied on write.
///
/// Reading `trip.sights` must load nothing, so a new copy is *live*: it has no members of its own, and reads the model.
/// `ListCopies` freezes it, if the app still holds it, just before the model changes.
///
/// `trip.sights.append(x)` is a get, a change to the value, and a set. The change only makes a *draft*, which is the live
/// copy and one edit. The setter finds that the copy is still live, and applies just that edit to the model. A draft gets
/// members of its own only if it is read or changed again.
final class ListCopy {
    /// Set once it has members of its own.
    @exclusivity(unchecked) private(set) var members: [PersistentObject]?
    /// Set for a draft. Without an edit, it equals its base.
    @exclusivity(unchecked) private var base: ListCopy?
    @exclusivity(unchecked) private var edit: ListEdit?
    /// The list that a live copy reads.
    @exclusivity(unchecked) fileprivate var source: (owner: Node, relationship: RelationshipMap)?
    private var lookup: Set<ObjectIdentifier>?

    init(_ members: [PersistentObject]?) { self.members = members }

    init(_ base: ListCopy, changedBy edit: ListEdit) { (self.base, self.edit) = (base, edit) }

    var isLive: Bool { source != nil }
    var isDraft: Bool { base != nil }

    /// If this is a draft of the list as it is now, has its edit applied there. `apply` returns the list's new live copy.
    func commit(by apply: (ListEdit?) -> ListCopy) -> Bool {
        guard base?.isLive == true else { return false }
        let pending: ListEdit? = edit
        // Now the live copy is frozen only if some other value holds it.
        (base, edit) = (nil, nil)
        base = apply(pending)
        return true
    }

    /// Gives a draft its own members. `present` reads the model.
    func resolve(present: () -> [PersistentObject]) {
        guard let base else { return }
        let pending: ListEdit? = edit
        (members, self.base, edit) = (base.members ?? present(), nil, nil)
        if let pending { apply(pending) }
    }

    /// Whether a copy with its own members holds an object.
    func contains(_ member: PersistentObject) -> Bool {
        if lookup == nil { lookup = Set((members ?? []).map(ObjectIdentifier.init)) }
        return lookup?.contains(ObjectIdentifier(member)) == true
    }

    /// Changes a copy with its own members.
    func apply(_ edit: ListEdit) {
        switch edit {
        case .append(let member):
            guard !contains(member) else { return }
            members?.append(member)
            lookup?.insert(ObjectIdentifier(member))
        case .insert(let added, let position):
            for member in added { apply(.append(member)) }
            guard let position, let members else { return }
            var seen: Set<ObjectIdentifier> = []
            let offsets: [Int64] = added.filter { seen.insert(ObjectIdentifier($0)).inserted }
                .compactMap { members.lastIndex(of: $0).map(Int64.init) }
            apply(.reorder(.place(offsets, at: position)))
        case .remove(let removed):
            let unwanted = Set(removed.map(ObjectIdentifier.init))
            members?.removeAll { unwanted.contains(ObjectIdentifier($0)) }
            lookup?.subtract(unwanted)
        case .reorder(let reordering):
            guard let old = members else { return }
            var offsets: [Int64] = old.indices.map(Int64.init)
            _ = reordering.apply(to: &offsets, formerCount: 0)
            members = offsets.map { old[Int($0)] }
        }
    }

    fileprivate func freeze(in graph: ObjectGraph) {
        guard let (owner, relationship) = source else { return }
        members = ListReader(graph, relationship, of: owner).snapshot()
        source = nil
    }
}

/// The live copies of one graph's to-manys, at most one for each list.
///
/// Nearly every copy is a temporary, as in `trip.sights.count`. Its last use leaves the reference here as the only one,
/// so it is never frozen, and it serves again for the next list that is read.
final class ListCopies {
    private struct Key: Hashable {
        let owner: ObjectIdentifier
        let slot: Int
    }

    @exclusivity(unchecked) private var latest: ListCopy?
    /// Those that were still held when another list was read.
    @exclusivity(unchecked) private var others: [Key: ListCopy] = [:]
    private var limit: Int = 64

    func copy(of relationship: RelationshipMap, of owner: Node) -> ListCopy {
        if isLatest(relationship, of: owner), let latest { return latest }
        if !others.isEmpty, let other = others[Key(owner: ObjectIdentifier(owner), slot: relationship.slot)] { return other }
        if !isKnownUniquelyReferenced(&latest) { makeRoom() }
        let copy: ListCopy = latest.unsafelyUnwrapped
        copy.source = (owner, relationship)
        return copy
    }

    /// Call it before a list changes.
    @inline(__always)
    func freeze(_ relationship: RelationshipMap, of owner: Node, in graph: ObjectGraph) {
        if isLatest(relationship, of: owner) {
            if !isKnownUniquelyReferenced(&latest) { latest.take()?.freeze(in: graph) }
        } else if !others.isEmpty {
            freezeOther(Key(owner: ObjectIdentifier(owner), slot: relationship.slot), in: graph)
        }
    }

    /// Call it before a change that may reach any list, such as a delete.
    func freezeAll(in graph: ObjectGraph) { freeze(in: graph) { _, _ in true } }

    /// For another writer's save. A list that was never loaded cannot be frozen, since the store has only its new members.
    func freezeLoaded(in graph: ObjectGraph) {
        freeze(in: graph) { owner, relationship in
            owner.list(relationship).map { graph.freshness.isLoaded($0, of: owner) } ?? (owner.state != .stored)
        }
    }

    func forgetUnheld() {
        if isKnownUniquelyReferenced(&latest) { latest = nil }
        for key in Array(others.keys) {
            var copy: ListCopy? = others.removeValue(forKey: key)
            if !isKnownUniquelyReferenced(&copy) { others[key] = copy }
        }
        limit = max(64, others.count * 2)
    }

    @inline(__always)
    private func isLatest(_ relationship: RelationshipMap, of owner: Node) -> Bool {
        latest?.source.map { $0.owner === owner && $0.relationship === relationship } ?? false
    }

    private func makeRoom() {
        if others.count >= limit { forgetUnheld() }
        if let (owner, relationship) = latest?.source { others[Key(owner: ObjectIdentifier(owner), slot: relationship.slot)] = latest }
        latest = ListCopy(nil)
    }

    private func freeze(in graph: ObjectGraph, where isChosen: (Node, RelationshipMap) -> Bool) {
        if let (owner, relationship) = latest?.source, isChosen(owner, relationship) { freeze(relationship, of: owner, in: graph) }
        guard !others.isEmpty else { return }
        for key in Array(others.keys) where others[key]?.source.map(isChosen) == true { freezeOther(key, in: graph) }
    }

    private func freezeOther(_ key: Key, in graph: ObjectGraph) {
        var copy: ListCopy? = others.removeValue(forKey: key)
        if !isKnownUniquelyReferenced(&copy) { copy?.freeze(in: graph) }
    }
}
