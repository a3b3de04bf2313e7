import SchemaStore

/// What one to-many of one object shows. Counting loads keys alone, and a position only its page of members.
struct ListReader {
    private let graph: ObjectGraph
    private let relationship: RelationshipMap
    private let owner: Node

    init(_ graph: ObjectGraph, _ relationship: RelationshipMap, of owner: Node) {
        self.graph = graph
        self.relationship = relationship
        self.owner = owner
    }

    private var loader: Loader { Loader(graph: graph) }
    private var table: TableMap { relationship.destination.table }
    private var isSorted: Bool { !relationship.sortKeys.isEmpty }

    /// The list, or nil if the owner has none left or the load failed.
    func load(withRows: Bool = false) -> MemberList? {
        if owner.state == .deleted { return nil }
        let list: MemberList = owner.makeList(relationship)
        if graph.freshness.isLoaded(list, of: owner) { return list }
        loader.loadLazily(relationship, of: owner) {
            try loader.loadLists(relationship, of: $0, withRows: withRows, readsAhead: true)
        }
        return graph.freshness.isLoaded(list, of: owner) ? list : nil
    }

    func count() -> Int { load().map { renumber($0, isCount: true).positions.keys.count } ?? 0 }

    /// How many positions the app knows.
    func positionCount() -> Int { load().map { numberedView(of: $0).positions.keys.count } ?? 0 }

    /// Whether the list has been as long as this.
    private func hadCount(_ count: Int) -> Bool {
        count <= owner.list(relationship)?.view?.positions.longestCount ?? .max
    }

    /// Notes that a search has given the app a position.
    func noteFound(_ position: Int?) { owner.list(relationship)?.view?.positions.noteFound(position) }

    func contains(_ member: PersistentObject) -> Bool {
        member.graph === graph && member.node.entity.table === table && !shown([member.node.key]).isEmpty
            && member.node.state != .deleted && load()?.contains(member.node.key) == true
    }

    /// The present members' keys, in order. It counts the list.
    func keys(withRows: Bool) -> ArraySlice<Int64> {
        guard let list = load(withRows: withRows || isSorted) else { return [] }
        let view: ListView = renumber(list, isCount: true)
        view.positions.noteIteration(of: table, by: graph.positions)
        return sortedKeys(of: view)
    }

    /// The present members, leaving the positions as the app knows them.
    func snapshot() -> [PersistentObject] {
        guard let list = load(withRows: true) else { return [] }
        var members: [PersistentObject] = []
        forEachMember(sortedKeys(of: renumber(list, in: list.makeView().copy(), isCount: false))) { members.append($0) }
        return members
    }

    /// The member that a position names.
    func member(at position: Int) -> PersistentObject {
        var expected: Int64?
        var view: ListView? = heldView(at: position)
        if view == nil {
            if let known = owner.list(relationship)?.view, !known.needsSort {
                expected = known.positions.expectedKey(at: position, of: table, by: graph.positions)
            }
            view = load(withRows: isSorted).map { renumber($0, isCount: false) }
        }
        guard let view else { return pastTheEnd(position, of: nil) }
        let keys: ArraySlice<Int64> = sortedKeys(of: view)
        return view.positions.read(position, expecting: expected, of: table, by: graph.positions)
            .map { member($0, at: position, among: keys) } ?? pastTheEnd(position, of: view)
    }

    /// The member to take out of a position, or without one the last. Unlike a read, this never moves the others up, so
    /// after `delete(list[0])` it is the deleted member that is taken out of position 0.
    func memberToRemove(at position: Int?) -> PersistentObject {
        guard let list = load(withRows: isSorted) else { return pastTheEnd(position ?? 0, of: nil) }
        var view: ListView = numberedView(of: list)
        if view.positions.key(at: position ?? 0) == nil { view = renumber(list, isCount: false) }
        let keys: ArraySlice<Int64> = sortedKeys(of: view)
        let position: Int = position ?? max(0, keys.count - 1)
        if view.positions.wasShiftedBySave(position) {
            let text: String =
                "kept the member at position \(position), since a delete and a save have moved the list up. Remove before saving"
            graph.notifier.operation {
                graph.errors.dropEdit(PersistenceError(.ambiguousPosition, at: relationship, text))
            }
            return Placeholders(graph: graph).blank(relationship.destination, .pastTheEnd)
        }
        return view.positions.key(at: position).map { member($0, at: position, among: keys) }
            ?? pastTheEnd(position, of: view)
    }

    /// One member. Only its page of the list is loaded.
    func member(_ key: Int64, at position: Int, among keys: ArraySlice<Int64>) -> PersistentObject {
        if let node = loader.usableNode(key, in: table) { return object(for: node, key) }
        let start: Int = position / Batch.size * Batch.size
        loader.loadLazily(relationship, of: owner) { owners in
            var page: [Int64] = keys.page(of: Batch.size, around: position)
            for sibling in owners.dropFirst() {
                page += sibling.list(relationship)?.keys.dropFirst(start).prefix(Batch.size) ?? []
            }
            do { try loader.loadMissing(page, of: table, readsAhead: true) } catch {
                // A neighbour's bad row is no failure until the app asks for it.
                try loader.loadMissing([key], of: table)
            }
        }
        return object(for: loader.usableNode(key, in: table), key)
    }

    /// The present members in a range of positions. It counts the list.
    func members(in bounds: Range<Int>) -> (start: Int, members: [PersistentObject]) {
        let keys: ArraySlice<Int64> = keys(withRows: false)
        let range: Range<Int> = hadCount(bounds.upperBound) ? bounds.clamped(to: 0..<keys.count) : bounds
        precondition(range.lowerBound >= 0 && range.upperBound <= keys.count, "Range out of bounds")
        return (range.lowerBound, range.map { member(keys[keys.startIndex + $0], at: $0, among: keys) })
    }

    /// Hands over an object for every key. One whose row is missing is a placeholder, so that a list never changes its
    /// length while it is being read.
    func forEachMember(_ keys: ArraySlice<Int64>, _ body: (PersistentObject) -> Void) {
        let (objects, table): (IdentityMap, TableMap) = (graph.objects, table)
        let epoch: Int32 = graph.freshness.epoch
        var hasLoaded: Bool = false
        for key in keys {
            if !table.isShared, let node = objects.node(key, in: table), node.marks.valueEpoch == epoch {
                body(graph.object(for: node))
                continue
            }
            if !hasLoaded, loader.usableNode(key, in: table) == nil {
                hasLoaded = true
                loader.loadLazily(relationship, of: owner) {
                    try loader.loadMembers(relationship, of: $0, readsAhead: true)
                }
            }
            body(object(for: loader.usableNode(key, in: table), key))
        }
    }

    private func object(for node: Node?, _ key: Int64) -> PersistentObject {
        if let node, !table.isShared || ToOneReader(graph, relationship, of: owner).checked(node) != nil {
            return graph.object(for: node)
        }
        return Placeholders(graph: graph).member(key, in: relationship, of: owner)
    }

    private func pastTheEnd(_ position: Int, of view: ListView?) -> PersistentObject {
        // A list that failed to load, or whose owner is deleted, may have had any position.
        let known: Int? = graph.objects.isDeleted(owner) ? nil : view?.positions.longestCount
        let formerCount: Int = max(known ?? .max, owner.list(relationship)?.roughCount ?? 0)
        precondition((0..<formerCount).contains(position), "Index out of range")
        graph.errors.report(Absence.error(reading: position, of: relationship.path.description))
        return Placeholders(graph: graph).blank(relationship.destination, .pastTheEnd)
    }

    /// An owner whose own delete is pending still shows the members that go with it.
    private func shown(_ keys: [Int64]) -> [Int64] {
        let (objects, table): (IdentityMap, TableMap) = (graph.objects, table)
        guard objects.hasDeleted else { return keys }
        if objects.isDeleted(owner) { return keys.filter { !graph.positions.isDeletedByName($0, in: table) } }
        return keys.filter { !objects.isDeleted($0, in: table) }
    }

    /// The view, with the positions that the app knows.
    func numberedView(of list: MemberList) -> ListView {
        let view: ListView = list.makeView()
        return view.positions.isHeld(by: graph.positions) ? view : renumber(list, isCount: false)
    }

    /// The view, if a position may go by its last count.
    private func heldView(at position: Int) -> ListView? {
        guard let list = owner.list(relationship), let view = list.view else { return nil }
        let holds: Bool = view.positions.holds(position, by: graph.positions) {
            graph.positions.isDeletedByName($0, in: table) || (!view.isCurrent && !list.contains($0))
        }
        guard holds else { return nil }
        if !view.isCurrent || (isSorted && view.sortStamp != graph.positions.sortStamp)
            || view.positions.isBehind(in: table, of: graph.objects)
        {
            graph.notifier.observe(.positions)
        }
        return view
    }

    /// Gives the list's members their present positions, in its own view unless another is given.
    private func renumber(_ list: MemberList, in other: ListView? = nil, isCount: Bool) -> ListView {
        let view: ListView = other ?? list.makeView()
        let (changes, present): ([MemberChange]?, [Int64]?)
        if let backlog = view.takeBacklog(), view.positions.canFollowDeletes(in: graph.objects),
            !graph.objects.isDeleted(owner)
        {
            (changes, present) = (backlog, nil)
        } else {
            (changes, present) = (nil, shown(list.keys))
        }
        view.positions.renumber(to: present, applying: changes ?? [], of: table, by: graph.positions, isCount: isCount)
        view.unsortedCount += changes?.count { $0.appendedKey != nil } ?? view.positions.keys.count
        view.unsortedCount = relationship.isOrdered ? 0 : min(view.unsortedCount, view.positions.keys.count)
        guard isSorted else { return view }
        if view.sortStamp != graph.positions.sortStamp {
            // The ties in a list that is in no context go by their places, which a move would change.
            view.unsort(owner.state == .detached ? nil : graph.positions.resortedKeys(in: table, since: view.sortStamp))
            view.sortStamp = graph.positions.sortStamp
        }
        if view.needsSort { graph.positions.keepFormerValues() }
        return view
    }

    private func sortedKeys(of view: ListView) -> ArraySlice<Int64> {
        guard view.needsSort else { return view.positions.keys }
        let count: Int = view.positions.keys.count
        let unsorted: Int = min(count, exchange(&view.unsortedCount, with: 0))
        if unsorted > 8 || unsorted == count {
            if let sorted = sorted(view.positions.keys, at: view.sortStamp) { view.positions.sort(as: sorted) }
            return view.positions.keys
        }
        for position in count - unsorted..<count {
            // A binary search, which tries the end first.
            var (low, high, next): (Int, Int, Int) = (0, position, position - 1)
            while low < high {
                let pair: [Int64] = [next, position].compactMap(view.positions.key)
                if sorted(pair[...], at: view.sortStamp) ?? pair == pair { low = next + 1 } else { high = next }
                next = (low + high) / 2
            }
            view.positions.move(from: position, to: low)
        }
        return view.positions.keys
    }

    /// It may be nil for keys that are in order as they stand.
    private func sorted(_ keys: ArraySlice<Int64>, at stamp: Int) -> [Int64]? {
        var sorter = MemberSorter(relationship, in: graph, byArrival: owner.state != .detached)
        if isSorted {
            var members: [Node] = []
            forEachMember(keys) { members.append($0.node) }
            sorter.readSortKeys(of: members, at: stamp)
        }
        return sorter.sorted(keys)
    }
}
