/// One object's to-many: the unsaved edits, and the members' keys once they are known. Deleted members stay in it
/// and are filtered when it is read, so that a delete need not find the lists that hold its object.
final class MemberList {
    /// Whether `keys` was ever loaded. It always is for an owner that is not saved.
    @exclusivity(unchecked) var isComplete: Bool
    @exclusivity(unchecked) var epoch: Int32 = 0
    /// Call `compact` before reading `keys` or `added`.
    @exclusivity(unchecked) var keys: [Int64] = []
    /// What was appended to a stored owner. For a join table it may repeat a key, or hold one that is stored too.
    @exclusivity(unchecked) var added: [Int64] = []
    /// The join rows to delete, before those in `added` are inserted.
    @exclusivity(unchecked) var removed: Set<Int64> = []
    /// The members whose place in `keys` is the app's and not the store's.
    @exclusivity(unchecked) var moved: Set<Int64> = []
    /// Whether `keys` may have left the order of arrival.
    @exclusivity(unchecked) var needsSort: Bool = false
    /// The members as the app sees them, where that differs from `keys`, and the graph's stamp at the time.
    @exclusivity(unchecked) var view: (keys: [Int64], stamp: Int)?
    /// The most members that it had before it was reloaded, rolled back or lost deleted ones.
    @exclusivity(unchecked) private var formerCount: Int = 0
    /// Removals wait here, so that emptying a list one member at a time is linear.
    @exclusivity(unchecked) private var dropped: Set<Int64> = []
    @exclusivity(unchecked) private var lookup: Set<Int64>?

    init(isComplete: Bool) { self.isComplete = isComplete }

    /// The app may still believe in any position below this.
    var longestCount: Int { max(formerCount, keys.count) }

    /// An unloaded list to take this one's place.
    func reverted() -> MemberList {
        let list: MemberList = MemberList(isComplete: false)
        list.formerCount = longestCount
        return list
    }

    /// Call it before members leave for a reason that the app cannot foresee.
    func noteCount() { formerCount = longestCount }

    var hasEdits: Bool {
        compact()
        return !added.isEmpty || !removed.isEmpty || !moved.isEmpty
    }

    func append(_ key: Int64, isLogged: Bool) {
        if !dropped.isEmpty, dropped.contains(key) { compact() }
        if isLogged { added.append(key) }
        guard isComplete else { return }
        keys.append(key)
        lookup?.insert(key)
        view?.keys.append(key)
    }

    func drop(_ key: Int64) {
        dropped.insert(key)
        moved.remove(key)
        lookup?.remove(key)
        view = nil
    }

    func compact() {
        guard !dropped.isEmpty, let first = dropped.first else { return }
        let isDropped: (Int64) -> Bool = dropped.count == 1 ? { $0 == first } : dropped.contains
        keys.removeAll(where: isDropped)
        added.removeAll(where: isDropped)
        dropped = []
    }

    /// Whether a complete list holds the key.
    func contains(_ key: Int64) -> Bool {
        if let lookup { return lookup.contains(key) }
        compact()
        if keys.count > 32 { lookup = Set(keys) }
        return keys.contains(key)
    }

    /// Takes the store's members, which must already include the appended ones, and puts each moved member back
    /// behind the one that it followed.
    func load(_ members: [Int64], epoch: Int32) {
        var members: [Int64] = members
        if !moved.isEmpty {
            let present: Set<Int64> = Set(members)
            let placed: Set<Int64> = moved.union(added)
            var followers: [Int64?: [Int64]] = [:]
            var anchor: Int64?
            for key in keys where present.contains(key) {
                if placed.contains(key) { followers[anchor, default: []].append(key) } else { anchor = key }
            }
            members =
                (followers[nil] ?? [])
                + members.filter { !placed.contains($0) }.flatMap { [$0] + (followers[$0] ?? []) }
        }
        noteCount()
        (keys, isComplete, lookup, view) = (members, true, nil, nil)
        self.epoch = epoch
    }

    func removeAll(where isGone: (Int64) -> Bool) {
        compact()
        noteCount()
        keys.removeAll(where: isGone)
        added.removeAll(where: isGone)
        (lookup, view) = (nil, nil)
    }

    /// Swaps provisional keys for saved ones. Most are at the end, so a long list with one new member is quick.
    func rekey(isLogged: Bool, _ savedKey: (Int64) -> Int64) {
        compact()
        var remaining: Int = isLogged ? added.count(where: \.isProvisional) : keys.count
        var offset: Int = keys.count
        while remaining > 0, offset > 0 {
            offset -= 1
            let key: Int64 = keys[offset]
            guard key.isProvisional else { continue }
            let saved: Int64 = savedKey(key)
            keys[offset] = saved
            if lookup?.remove(key) != nil { lookup?.insert(saved) }
            view = nil
            if saved != key { remaining -= 1 }
        }
    }

    func clearEdits() {
        compact()
        added = []
        if !removed.isEmpty || !moved.isEmpty { (removed, moved) = ([], []) }
    }
}
