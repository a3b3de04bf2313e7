import SchemaStore

/// The objects that match a query, kept up to date with the context's edits and with every save to the store.
///
/// It is observable, and runs its query again only when it is next read. It belongs to its context's actor.
///
/// ```swift
/// let books = container.mainContext.results(Book.order(by: \.title))
/// List(books) { Text($0.title) }
/// ```
public final class Results<Element: PersistentObject>: RandomAccessCollection, Observable {
    /// Set from any thread when another context saves.
    private final class Staleness: @unchecked Sendable {
        let signals: Signals = Signals()
        private let lock: Lock = Lock()
        private var isSet: Bool = false

        func exchange(_ value: Bool) -> Bool {
            lock.holding {
                defer { isSet = value }
                return isSet
            }
        }
    }

    /// The standard library's algorithms ask for counts and ends several times, and trap if the answers differ. So other
    /// threads' saves are taken in only at a question with which an algorithm can begin. This is the one asked last.
    private enum Pass {
        case bounds
        case emptiness
        case count
        /// The storage is lent out.
        case storage
    }

    private let graph: Graph
    private let plan: QueryPlan
    private let staleness: Staleness = Staleness()
    private let subscription: ChangeHub.Subscription
    private var objects: [Element] = []
    private var failure: PersistenceError?
    /// The tables that the last run read, each with the graph's stamp for it. Nil before the first run.
    private var stamps: [(table: TableMap, stamp: Int)]?
    private var pass: Pass?
    /// Where a deleted object was last found.
    private var deleted: Int?
    /// How long the list has been before it got shorter, and its last object then.
    private var lost: (count: Int, sample: Element)?

    fileprivate init(_ plan: QueryPlan, in context: ModelContext) {
        graph = context.graph
        self.plan = plan
        let own: ObjectIdentifier = ObjectIdentifier(graph)
        let staleness: Staleness = staleness
        let isMain: Bool = context.autosave != nil
        // The main context learns of saves by itself, on the main actor, and then moves its stamps.
        subscription = context.store.changes.follow(context.store, .allSaves) { _, source in
            guard !isMain, source != own else { return }
            _ = staleness.exchange(true)
            staleness.signals.fire(0)
        }
    }

    /// Why the last run of the query failed. The list then keeps what it had.
    public var error: PersistenceError? {
        _ = present()
        return failure
    }

    /// The number of objects.
    public var count: Int { present().count }
    /// Whether there are no objects.
    public var isEmpty: Bool { present().isEmpty }
    /// The positions of the present objects.
    public var indices: Range<Int> { present().indices }
    /// The first of the present objects.
    public var first: Element? { present().first }
    /// The last of the present objects.
    public var last: Element? { present().last }

    /// Always zero.
    public var startIndex: Int { steady().startIndex }
    /// The number of objects.
    public var endIndex: Int { steady().endIndex }

    /// What generic code takes for `count`.
    @_implements(Collection,count) @_disfavoredOverload
    public var _steadyCount: Int {
        defer { if pass != .storage { pass = .count } }
        return update(followingOthers: pass != .emptiness && pass != .storage).count
    }

    /// What generic code takes for `isEmpty`.
    @_implements(Collection,isEmpty) @_disfavoredOverload
    public var _steadyIsEmpty: Bool {
        defer { if pass != .storage { pass = .emptiness } }
        return update(followingOthers: pass != .storage).isEmpty
    }

    /// The object at a position. Once the context has deleted one of the objects, positions stay until the next count or
    /// iteration, so `for offset in offsets { try context.delete(results[offset]) }` deletes the chosen ones. Nor does
    /// another thread's save shift them. A position that the list has had and lost gives a placeholder.
    public subscript(position: Int) -> Element {
        if let stamps, position < objects.count, holdsPositions(since: stamps) {
            staleness.signals.access(0)
            for (table, _) in stamps { _ = graph.observe(table) }
        } else {
            update(followingOthers: false)
        }
        if position >= objects.count, let lost, position < lost.count { return graph.placeholder(like: lost.sample) }
        return objects[position]
    }

    /// The objects that are now in a range of positions.
    public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        pass = nil
        update(followingOthers: false)
        return objects[bounds.upperBound <= lost?.count ?? 0 ? bounds.clamped(to: objects.indices) : bounds]
    }

    /// An iterator over the present objects.
    public func makeIterator() -> IndexingIterator<[Element]> {
        defer { pass = nil }
        return update(followingOthers: pass != .count).makeIterator()
    }

    /// Lends the present objects, with which the count agrees meanwhile.
    public func withContiguousStorageIfAvailable<Result>(_ body: (UnsafeBufferPointer<Element>) throws -> Result)
        rethrows -> Result?
    {
        let lent: [Element] = update(followingOthers: pass != .count)
        pass = .storage
        defer { pass = nil }
        return try lent.withUnsafeBufferPointer(body)
    }

    /// Transforms the present objects.
    public func map<Result>(_ transform: (Element) throws -> Result) rethrows -> [Result] {
        try present().map(transform)
    }

    /// The present objects, last first.
    public func reversed() -> [Element] { present().reversed() }

    /// What `Array(results)` takes: the objects at one moment.
    public func _copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(present()) }

    private func holdsPositions(since stamps: [(table: TableMap, stamp: Int)]) -> Bool {
        guard !graph.observers.heldDeletes.isEmpty,
            stamps.contains(where: { graph.observe($0.table) != $0.stamp })
        else {
            return false
        }
        // Remembered, so that a loop does not search at each step.
        if let deleted, objects.indices.contains(deleted), isDeletedHere(objects[deleted]) { return true }
        deleted = objects.firstIndex(where: isDeletedHere)
        return deleted != nil
    }

    private func isDeletedHere(_ object: Element) -> Bool {
        graph.isDead(object.node)
            && graph.observers.heldDeletes[object.node.entity.table.number]?.contains(object.node.key) == true
    }

    private func present() -> [Element] {
        pass = nil
        return update(followingOthers: true)
    }

    /// Follows other writers only at the start of a pass.
    private func steady() -> [Element] {
        defer { if pass != .storage { pass = .bounds } }
        return update(followingOthers: pass == nil)
    }

    @discardableResult
    private func update(followingOthers: Bool) -> [Element] {
        staleness.signals.access(0)
        let isStale: Bool = followingOthers && staleness.exchange(false)
        if !isStale, stamps?.allSatisfy({ graph.observe($0.table) == $0.stamp }) == true { return objects }
        var tables: [TableMap] = graph.mapping.tables
        do {
            var found: [Element] = []
            tables = try graph.fetch(plan) { found.append(unsafeDowncast($0, to: Element.self)) }
            if found.count < objects.count, let last = objects.last {
                lost = (Swift.max(objects.count, lost?.count ?? 0), last)
            }
            (objects, failure) = (found, nil)
        } catch {
            failure = PersistenceError(error)
        }
        stamps = tables.map { ($0, graph.observe($0)) }
        return objects
    }
}

extension ModelContext {
    /// A list that follows a query.
    public func results<Model>(_ query: Query<Model>) -> Results<Model> { Results(query.plan, in: self) }
}
