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
        loader.loadLazily(relationship, of: owner) { try loader.loadLists(relationship, of: $0, withRows: withRows) }
        return graph.freshness.isLoaded(list, of: owner) ? list : nil
    }

    func count() -> Int {
        guard let list = load() else { return 0 }
        renumber(list, isCount: true)
        return list.view.positions.keys.count
    }

    func contains(_ member: PersistentObject) -> Bool {
        member.graph === graph && member.node.entity.table === table && !isHidden(member.node.key)
            && member.node.state != .deleted && load()?.contains(member.node.key) == true
    }

    /// The present members' keys, in order. It counts the list.
    func keys(withRows: Bool) -> ArraySlice<Int64> {
        guard let list = load(withRows: withRows || isSorted) else { return [] }
        renumber(list, isCount: true)
        sort(list)
        list.view.positions.noteIteration(by: graph.positions)
        return list.view.positions.keys
    }

    /// The present members, leaving the positions as the app knows them.
    func snapshot() -> [PersistentObject] {
        guard let list = load(withRows: true) else { return [] }
        let known: ListView = list.view
        renumber(list, isCount: false)
        sort(list)
        let keys: ArraySlice<Int64> = list.view.positions.keys
        list.view = known
        var members: [PersistentObject] = []
        forEachMember(keys) { members.append($0) }
        return members
    }

    /// The keys at the positions that the app knows.
    func numberedKeys(of list: MemberList) -> [Int64] {
        if !list.view.positions.isHeld(by: graph.positions) { renumber(list, isCount: false) }
        sort(list)
        return Array(list.view.positions.keys)
    }

    /// The member that a position names. For an edit, no read of a deleted member's position moves the others up.
    func member(at position: Int, isForEdit: Bool = false) -> PersistentObject {
        var list: MemberList? = owner.list(relationship)
        if let held = list, holds(position, in: held, isForEdit: isForEdit) {
            if isBehind(held.view) { graph.notifier.observe(.positions) }
        } else {
            list = load(withRows: isSorted)
            if let list { renumber(list, isCount: false) }
        }
        guard let list else { return pastTheEnd(position, formerCount: .max) }
        sort(list)
        guard let key = isForEdit ? list.view.positions.key(at: position) : list.view.positions.read(position, of: table, by: graph.positions)
        else {
            let formerCount: Int = max(list.view.positions.longestCount, list.roughCount)
            return pastTheEnd(position, formerCount: graph.objects.isDeleted(owner) ? .max : formerCount)
        }
        return member(key, at: position, among: list.view.positions.keys)
    }

    /// One member. Only its page of the list is loaded.
    func member(_ key: Int64, at position: Int, among keys: ArraySlice<Int64>) -> PersistentObject {
        if let node = loader.usableNode(key, in: table) { return object(for: node, key) }
        let start: Int = position / Batch.size * Batch.size
        loader.loadLazily(relationship, of: owner) { owners in
            var page = Array(keys.dropFirst(start).prefix(Batch.size))
            for sibling in owners.dropFirst() { page += sibling.list(relationship)?.keys.dropFirst(start).prefix(Batch.size) ?? [] }
            do { try loader.loadMissing(page, of: table) } catch {
                // A neighbour's bad row is no failure until the app asks for it.
                try loader.loadMissing([key], of: table)
            }
        }
        return object(for: loader.usableNode(key, in: table), key)
    }

    /// Hands over an object for every key. One whose row is missing is a placeholder, so that a list never changes its
    /// length while it is being read.
    func forEachMember(_ keys: ArraySlice<Int64>, _ body: (PersistentObject) -> Void) {
        var hasLoaded: Bool = false
        for key in keys {
            var node: Node? = loader.usableNode(key, in: table)
            if node == nil, !hasLoaded {
                hasLoaded = true
                loader.loadLazily(relationship, of: owner) { try loader.loadMembers(relationship, of: $0) }
                node = loader.usableNode(key, in: table)
            }
            body(object(for: node, key))
        }
    }

    @inline(__always)
    private func object(for node: Node?, _ key: Int64) -> PersistentObject {
        if let node, !table.isShared || ToOneReader(graph, relationship, of: owner).checked(node) != nil {
            return graph.object(for: node)
        }
        return Placeholders(graph: graph).member(key, in: relationship, of: owner)
    }

    private func pastTheEnd(_ position: Int, formerCount: Int) -> PersistentObject {
        precondition((0..<formerCount).contains(position), "Index out of range")
        graph.errors.report(Absence.error(reading: position, of: relationship.path.description))
        return Placeholders(graph: graph).blank(relationship.destination, .pastTheEnd)
    }

    /// An owner whose own delete is pending still shows the members that go with it.
    private func isHidden(_ key: Int64) -> Bool {
        graph.objects.isDeleted(owner) ? graph.positions.isDeletedByName(key, in: table) : graph.objects.isDeleted(key, in: table)
    }

    private func holds(_ position: Int, in list: MemberList, isForEdit: Bool) -> Bool {
        if isForEdit { return list.view.positions.isHeld(by: graph.positions) && list.view.positions.key(at: position) != nil }
        let isCurrent: Bool = list.view.isCurrent
        return list.view.positions.holds(position, by: graph.positions) {
            graph.positions.isDeletedByName($0, in: table) || (!isCurrent && !list.contains($0))
        }
    }

    private func isBehind(_ view: borrowing ListView) -> Bool {
        !view.isCurrent || (isSorted && view.sortStamp != graph.positions.sortStamp)
            || view.positions.isBehind(in: table, of: graph.objects)
    }

    private func renumber(_ list: MemberList, isCount: Bool) {
        var present: [Int64]?
        if !list.view.isCurrent || !list.view.positions.canFollowDeletes(in: graph.objects) || graph.objects.isDeleted(owner) {
            present = graph.objects.hasDeleted ? list.keys.filter { !isHidden($0) } : list.keys
            (list.view.isCurrent, list.view.needsSort) = (true, !relationship.isOrdered)
        }
        list.view.positions.renumber(to: present, of: table, by: graph.positions, isCount: isCount)
        guard isSorted else { return }
        if list.view.sortStamp != graph.positions.sortStamp {
            (list.view.needsSort, list.view.sortStamp) = (true, graph.positions.sortStamp)
        }
        if list.view.needsSort { graph.positions.keepFormerValues() }
    }

    private func sort(_ list: MemberList) {
        guard list.view.needsSort else { return }
        list.view.needsSort = false
        let keys: ArraySlice<Int64> = list.view.positions.keys
        var order = MemberOrder(relationship, in: graph, byArrival: owner.state != .detached)
        if isSorted {
            var members: [Node] = []
            forEachMember(keys) { members.append($0.node) }
            order.readSortKeys(of: members, at: list.view.sortStamp)
        }
        if let sorted = order.sorted(keys) { list.view.positions.sort(as: sorted) }
    }
}
