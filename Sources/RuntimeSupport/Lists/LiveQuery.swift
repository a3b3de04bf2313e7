/// The objects that match a query, which it runs again when they are next needed after a change. `Results` wraps it.
///
/// It depends on the properties that the query names, and on the rows that its tables gain and lose.
///
/// A delete in the query's own table only takes that object out, so emptying the list one by one runs the query once.
/// That is not so where the query has a limit, or reaches the table through a relationship.
final class LiveQuery {
    private struct Dependencies {
        /// The numbers of tables, and the `topic` of properties.
        let topics: [Int]
        /// The sum of their revisions, which only grow.
        let edits: Int
        /// The tables in which more deletes would change the answer.
        let deletes: [(table: TableMap, count: DeletionCount)]
    }

    private(set) var failure: PersistenceError?
    private let graph: ObjectGraph
    /// Nil for a model of another schema.
    private let entity: EntityMap?
    private var currentPlan: QueryPlan
    /// Set from any thread when another context saves what the query depends on, or any of its objects.
    private let hasForeignSave: Locked<Bool> = Locked(false)
    /// The topics, for those threads. It is nil while they are not known.
    private let sharedTopics: Locked<[Int]?> = Locked(nil)
    private let signals: Signals = Signals()
    private let subscription: ChangeHub.Subscription?
    /// What the last run found. Holding them keeps their nodes.
    private var objects: [PersistentObject] = []
    /// Whether some of them were unsaved, and so may have other keys by now.
    private var hasNewObjects: Bool = false
    /// Nil before the first run.
    private var dependencies: Dependencies?
    private var positions: StablePositions = StablePositions()
    private var inserts: Int = 0
    /// Some object that the list has had, to shape a placeholder on.
    private var sample: PersistentObject?

    init(_ model: PersistentObject.Type, _ plan: QueryPlan, in graph: ObjectGraph) {
        self.graph = graph
        currentPlan = plan
        do { entity = try graph.mapping.entity(of: model) } catch {
            (entity, failure) = (nil, PersistenceError(error))
            graph.errors.report(PersistenceError(error))
        }
        // The main context learns of saves by itself, on the main actor, and then outdates its queries.
        let (own, isMain): (ObjectIdentifier, Bool) = (ObjectIdentifier(graph), graph.autosave != nil)
        let table: Int = entity?.tableNumber ?? -1
        subscription = graph.database?.hub.follow(.allSaves) { [hasForeignSave, sharedTopics, signals] save in
            guard !isMain, save.writer != own else { return }
            if let scope = save.scope, !scope.tables.contains(table),
                sharedTopics.withLock({ $0?.contains(where: scope.topics.contains) }) == false
            {
                return
            }
            hasForeignSave.withLock { $0 = true }
            signals.fire(0)
        }
    }

    /// Setting one that says the same changes nothing.
    var plan: QueryPlan {
        get {
            signals.access(1)
            return currentPlan
        }
        set {
            guard QueryShape(newValue).tokens != QueryShape(currentPlan).tokens else { return }
            (currentPlan, dependencies) = (newValue, nil)
            positions.noteOwnEdit(isAppend: false)
            for number in 0...1 { signals.fire(number) }
        }
    }

    /// Counts the list, and returns the present members' keys.
    @discardableResult
    func keys(followingOthers: Bool, isCount: Bool = true) -> ArraySlice<Int64> {
        guard let entity else { return [] }
        let mustRun: Bool = (followingOthers && hasForeignSave.withLock { exchange(&$0, with: false) }) || !isCurrent
        if mustRun { run(on: entity) }
        var present: [Int64]?
        if mustRun || !positions.canFollowDeletes(in: graph.objects)
            || (hasNewObjects && !positions.isHeld(by: graph.positions))
        {
            present = objects.compactMap { graph.objects.isDeleted($0.node) ? nil : $0.node.key }
        }
        positions.renumber(to: present, of: entity.table, by: graph.positions, isCount: isCount)
        inserts = graph.freshness.revision(of: entity.tableNumber, in: graph.mapping).inserts
        observe()
        return positions.keys
    }

    /// The present members.
    func members(followingOthers: Bool) -> [PersistentObject] {
        let count: Int = keys(followingOthers: followingOthers).count
        if let entity { positions.noteIteration(of: entity.table, by: graph.positions) }
        return count == objects.count ? objects : objects.filter { !graph.objects.isDeleted($0.node) }
    }

    /// The present members in a range of positions.
    func members(in bounds: Range<Int>, followingOthers: Bool) -> (start: Int, members: [PersistentObject]) {
        let keys: ArraySlice<Int64> = keys(followingOthers: followingOthers)
        if let entity { positions.noteIteration(of: entity.table, by: graph.positions) }
        let range: Range<Int> = hadPosition(bounds.upperBound - 1) ? bounds.clamped(to: 0..<keys.count) : bounds
        precondition(range.lowerBound >= 0 && range.upperBound <= keys.count, "Range out of bounds")
        return (range.lowerBound, range.compactMap { object(keys[keys.startIndex + $0]) })
    }

    func member(atEnd isLast: Bool) -> PersistentObject? {
        let keys: ArraySlice<Int64> = keys(followingOthers: true)
        if let entity { positions.noteIteration(of: entity.table, by: graph.positions) }
        return (isLast ? keys.last : keys.first).flatMap(object)
    }

    func noteFound(_ position: Int?) { positions.noteFound(position) }

    /// The member that a position names.
    func member(at position: Int) -> PersistentObject {
        guard let entity else { preconditionFailure("Index out of range") }
        let table: TableMap = entity.table
        let present: Int = graph.freshness.revision(of: table.number, in: graph.mapping).inserts
        if exchange(&inserts, with: present) != present { positions.noteLinkChange() }
        var expected: Int64?
        if positions.holds(position, by: graph.positions, hasLeft: { graph.positions.isDeletedByName($0, in: table) }) {
            observe()
            if !isCurrent || positions.isBehind(in: table, of: graph.objects) { graph.notifier.observe(.positions) }
        } else {
            expected = positions.expectedKey(at: position, of: table, by: graph.positions)
            keys(followingOthers: false, isCount: false)
        }
        if let member = positions.read(position, expecting: expected, of: table, by: graph.positions).flatMap(object) {
            return member
        }
        // A query that failed may have had any position.
        precondition(hadPosition(position) || (failure != nil && position >= 0), "Index out of range")
        graph.errors.report(Absence.error(reading: position, of: "a list of \(table.name)"))
        let placeholders = Placeholders(graph: graph)
        return sample.map(placeholders.pastTheEnd) ?? placeholders.blank(entity, .pastTheEnd)
    }

    private func hadPosition(_ position: Int) -> Bool { (0..<positions.longestCount).contains(position) }

    private var isCurrent: Bool {
        guard let dependencies, dependencies.edits == edits(to: dependencies.topics) else { return false }
        return dependencies.deletes.allSatisfy { $0.count == graph.objects.deletionCount(in: $0.table) }
    }

    private func edits(to topics: [Int]) -> Int {
        topics.reduce(0) { $0 &+ graph.freshness.revision(of: $1, in: graph.mapping).edits }
    }

    private func object(_ key: Int64) -> PersistentObject? {
        entity.flatMap { graph.objects.node(key, in: $0.table)?.object }
    }

    private func observe() {
        signals.access(0)
        for topic in dependencies?.topics ?? [] { graph.notifier.observe(queried: topic) }
    }

    private func run(on entity: EntityMap) {
        let plan: QueryPlan = currentPlan
        var reached: [TableMap] = graph.mapping.tables
        var topics: [Int] = []
        sharedTopics.withLock { $0 = nil }
        do {
            var found: [PersistentObject] = []
            reached = try QueryRunner(graph: graph).fetch(entity, plan) { found.append($0) }
            (objects, failure, sample) = (found, nil, found.last ?? sample)
            if plan.limit != nil || plan.offset > 0 { reached.append(entity.table) }
            topics = [entity.tableNumber] + reached.map(\.number) + QueryShape(plan).topics(from: entity)
        } catch {
            // Any change may mend it.
            (failure, topics) = (PersistenceError(error), Array(0..<graph.mapping.topicCount))
            graph.errors.report(PersistenceError(error))
        }
        hasNewObjects = objects.contains { $0.node.key.isProvisional }
        sharedTopics.withLock { $0 = topics }
        dependencies = Dependencies(
            topics: topics, edits: edits(to: topics),
            deletes: reached.map { ($0, graph.objects.deletionCount(in: $0)) })
    }
}
