/// One object's to-many: the unsaved edits, and the members' keys once they are known.
///
/// Say that the store holds A and B, and the app appends C without reading the list. Only `added` holds C, which is all
/// that a save needs. A later load gives A and B, and the edits are applied on top. Deleted members stay in `keys`, and
/// the `view` leaves them out.
package final class MemberList {
    /// Whether `keys` was ever loaded. It always is for an owner that is not saved.
    @exclusivity(unchecked) private(set) var isComplete: Bool
    /// When it was loaded. See `Freshness`.
    @exclusivity(unchecked) var epoch: Int32 = 0
    /// The join rows to delete, before those in `added` are inserted.
    @exclusivity(unchecked) private(set) var removed: Set<Int64> = []
    /// The members whose place in `keys` is the app's and not the store's.
    @exclusivity(unchecked) private(set) var moved: Set<Int64> = []
    /// Nil until the list is first read.
    @exclusivity(unchecked) private(set) var view: ListView?
    @exclusivity(unchecked) private var members: [Int64] = []
    @exclusivity(unchecked) private var appended: [Int64] = []
    /// Removals wait here, so that emptying a list one member at a time is linear. Each notes how long the two arrays
    /// were, and so spares the same key if that is appended again.
    @exclusivity(unchecked) private var dropped: [Int64: (members: Int, appended: Int)] = Dictionary()
    @exclusivity(unchecked) private var hasRepeats: Bool = false
    @exclusivity(unchecked) private var lookup: Set<Int64>?

    init(isComplete: Bool) { self.isComplete = isComplete }

    /// The members of an ordered list in their order, and of any other in no particular one.
    var keys: [Int64] {
        compact()
        return members
    }

    /// What was appended to a stored owner. For a join table it may repeat a key, or hold one that is stored too.
    var added: [Int64] {
        compact()
        return appended
    }

    /// At least the number of members.
    var roughCount: Int { members.count }
    var hasMoves: Bool { !moved.isEmpty }
    var hasEdits: Bool { !added.isEmpty || !removed.isEmpty || !moved.isEmpty }

    func makeView() -> ListView {
        if view == nil { view = ListView() }
        return view.unsafelyUnwrapped
    }

    /// Whether a complete list holds the key.
    func contains(_ key: Int64) -> Bool {
        if let lookup { return lookup.contains(key) }
        if keys.count > 32 { lookup = Set(members) }
        return members.contains(key)
    }

    /// The caller brings the view along.
    func append(_ key: Int64, isLogged: Bool) {
        if !dropped.isEmpty, dropped[key] != nil { hasRepeats = true }
        if isLogged { appended.append(key) }
        guard isComplete else { return }
        members.append(key)
        lookup?.insert(key)
    }

    func remove(_ key: Int64, isLogged: Bool) {
        drop(key)
        if isLogged { removed.insert(key) }
    }

    /// Forgets that a member was appended or removed. The list then has to be loaded again.
    func forgetEdits(of key: Int64) {
        drop(key)
        removed.remove(key)
    }

    /// Takes a member out, and leaves the store as it is.
    func drop(_ key: Int64) {
        dropped[key] = (members.count, appended.count)
        moved.remove(key)
        lookup?.remove(key)
        view?.note(.remove(key))
        view?.positions.noteLinkChange()
    }

    /// Changes the order of all the members, which the view must show as they are. Says whether any moved.
    func reorder(_ reordering: Reordering, formerCount: Int, isLogged: Bool) -> Bool {
        compact()
        let keys: [Int64] = reordering.apply(to: &members, formerCount: formerCount)
        if isLogged { moved.formUnion(keys) }
        if !keys.isEmpty { view?.note(.reorder(reordering, formerCount: formerCount)) }
        return !keys.isEmpty
    }

    /// Moves members to where they stand in `order`, which may lack members or have former ones.
    func move(_ keys: [Int64], asIn order: [Int64], isLogged: Bool) {
        members = keys.count > 4 ? self.keys.placing(Set(keys), asIn: order) : self.keys.placing(few: keys, asIn: order)
        if isLogged { moved.formUnion(keys.filter(contains)) }
        view?.outdate()
    }

    /// Takes the store's members, which must already include the appended ones. Unsaved moves stay.
    func load(_ stored: [Int64], epoch: Int32) {
        compact()
        members = moved.isEmpty ? stored : stored.placing(moved.union(appended), asIn: members)
        (isComplete, lookup, self.epoch) = (true, nil, epoch)
        view?.outdate()
    }

    /// Takes out keys that no longer mean anything here.
    func forget(where isMeaningless: (Int64) -> Bool) {
        compact()
        members.removeAll(where: isMeaningless)
        appended.removeAll(where: isMeaningless)
        lookup = nil
        view?.positions.noteShift(where: isMeaningless)
        view?.outdate()
    }

    /// Swaps provisional keys for saved ones. A long list with one new member is quick.
    func rekey(isLogged: Bool, by saved: SavedKeys) {
        let count: Int = (isLogged ? added : keys).count(where: \.isProvisional)
        guard count > 0, isComplete else { return }
        // Those that stay unsaved now come after the others in the order of arrival.
        if members.withSlice({ $0.rekey(count, by: saved, lookup: &lookup) }) > 0 { view?.outdate() }
        view?.rekey(count, by: saved)
    }

    /// Takes the edits to be what the store holds.
    func clearEdits() {
        compact()
        appended = []
        if !removed.isEmpty || !moved.isEmpty { (removed, moved) = ([], []) }
    }

    /// Forgets the edits, and so has to be loaded again.
    func revert() {
        clearEdits()
        (isComplete, members, lookup) = (false, [], nil)
        view?.outdate()
    }

    @inline(__always)
    private func compact() {
        if !dropped.isEmpty { removeDropped() }
    }

    private func removeDropped() {
        func remove(from keys: inout [Int64], below limit: (Int64) -> Int?) {
            var offset: Int = -1
            keys = keys.filter { key in
                offset += 1
                return offset >= limit(key) ?? 0
            }
        }
        if dropped.count <= 4, !hasRepeats {
            for key in dropped.keys {
                if let offset = members[...].index(nearEitherEndOf: key) { members.remove(at: offset) }
                appended.removeAll { $0 == key }
            }
        } else {
            remove(from: &members) { dropped[$0]?.members }
            remove(from: &appended) { dropped[$0]?.appended }
        }
        (dropped, hasRepeats) = ([:], false)
    }
}

extension [Int64] {
    /// The same as `placing`, without hashing every key.
    fileprivate func placing(few placed: [Int64], asIn order: [Int64]) -> [Int64] {
        var result: [Int64] = self
        result.removeAll(where: placed.contains)
        for offset in order.indices where placed.contains(order[offset]) && contains(order[offset]) {
            let anchor: Int? = order[..<offset].reversed().lazy.compactMap(result.firstIndex).first
            result.insert(order[offset], at: anchor.map { $0 + 1 } ?? 0)
        }
        return result
    }

    /// Puts each of some keys behind the nearest other key that precedes it in `order`, or first if there is none.
    fileprivate func placing(_ placed: Set<Int64>, asIn order: [Int64]) -> [Int64] {
        let present = Set(self)
        var followers: [Int64: [Int64]] = [:]
        var result: [Int64] = []
        var anchor: Int64?
        for key in order where present.contains(key) {
            if !placed.contains(key) {
                anchor = key
            } else if let anchor {
                followers[anchor, default: []].append(key)
            } else {
                result.append(key)
            }
        }
        for key in self where !placed.contains(key) {
            result.append(key)
            result += followers[key] ?? []
        }
        return result
    }
}
