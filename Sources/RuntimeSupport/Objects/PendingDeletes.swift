/// The deletes that have not been saved. A delete only marks keys, and reads leave out what is marked, so a cascade
/// loads no object and need not find the lists that hold one.
struct PendingDeletes {
    /// An object as a member of one relationship, whoever the owner is.
    struct Membership: Hashable {
        let relationship: Int
        let member: Int64
    }

    /// Both may still list rows that have been withdrawn, so that withdrawing them one by one is linear.
    private var listedRoots: [KeyGroup] = []
    private var listedGroups: [KeyGroup] = []
    private var withdrawn: KeyMap<Void> = KeyMap()
    /// By tagged key, whether the app named the object itself.
    private var marks: KeyMap<Bool> = KeyMap()
    /// The members that a one-way cascade has spared, each with the surviving owners that held it then.
    var keepers: [Membership: [Int64]] = Dictionary()
    /// The state of the store in which all the rules were worked out, if there was only one.
    var version: StoreVersion?

    var isEmpty: Bool { marks.isEmpty }
    /// What the app asked for.
    var roots: [KeyGroup] { withdrawn.isEmpty ? listedRoots : listedRoots.filtered(contains) }
    /// That, and all that the rules add to it. Each table has one group, whose keys are in the order of their deletes.
    var groups: [KeyGroup] { withdrawn.isEmpty ? listedGroups : listedGroups.filtered(contains) }

    @inline(__always)
    func contains(_ tag: Int64) -> Bool { marks.contains(tag) }
    func isRoot(_ tag: Int64) -> Bool { marks[tag] == true }

    /// Whether these, which were made from `others` or worked out again, are known to be the same.
    func isSame(as others: PendingDeletes) -> Bool { version == others.version && marks.count == others.marks.count }

    /// Marks the rows that are not deleted yet, and returns those. Until `add` takes them, `unmark` can undo it.
    mutating func mark(_ group: KeyGroup, except tombstones: KeyMap<Void>) -> KeyGroup {
        let table: TableMap = group.table
        if !withdrawn.isEmpty, group.keys.contains(where: { withdrawn.contains(table.tag($0)) }) { compact() }
        return KeyGroup(
            table: table,
            keys: group.keys.filter { !tombstones.contains(table.tag($0)) && marks.insert(false, at: table.tag($0)) })
    }

    mutating func unmark(_ marked: [KeyGroup]) {
        for group in marked {
            for key in group.keys { marks.remove(group.table.tag(key)) }
        }
    }

    mutating func add(_ marked: [KeyGroup], for newRoots: [KeyGroup]) {
        listedGroups.merge(marked)
        listedRoots.merge(newRoots)
        for root in newRoots {
            for key in root.keys { marks.update(true, at: root.table.tag(key)) }
        }
    }

    /// Forgets some of the deletes, once they have been saved or taken back.
    mutating func withdraw(_ groups: [KeyGroup]) {
        unmark(groups)
        for group in groups {
            for key in group.keys { withdrawn.insert((), at: group.table.tag(key)) }
        }
    }

    /// After it, reading `groups` costs nothing.
    mutating func compact() {
        if !withdrawn.isEmpty { (listedRoots, listedGroups, withdrawn) = (roots, groups, KeyMap()) }
    }
}

/// How many of a table's rows have been deleted since the `IdentityMap`'s stamp changed.
struct DeletionCount: Equatable {
    let stamp: Int
    let count: Int
}

extension [KeyGroup] {
    func keys(in table: TableMap) -> [Int64] { first { $0.table === table }?.keys ?? [] }

    /// Adds keys, keeping one group for each table, in the order in which the tables first appear.
    mutating func merge(_ others: some Sequence<KeyGroup>) {
        for group in others where !group.keys.isEmpty {
            if let offset = firstIndex(where: { $0.table === group.table }) {
                self[offset].keys += group.keys
            } else {
                append(group)
            }
        }
    }

    /// Adds one row.
    @inline(never)
    package mutating func add(_ key: Int64, in table: TableMap) { merge([KeyGroup(table: table, keys: [key])]) }

    /// The rows whose tagged keys pass a test.
    func filtered(_ isKept: (Int64) -> Bool) -> [KeyGroup] {
        compactMap { group in
            let keys: [Int64] = group.keys.filter { isKept(group.table.tag($0)) }
            return keys.isEmpty ? nil : KeyGroup(table: group.table, keys: keys)
        }
    }
}
