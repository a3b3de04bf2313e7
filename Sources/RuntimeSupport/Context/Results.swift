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

    private let graph: Graph
    private let plan: QueryPlan
    private let staleness: Staleness = Staleness()
    private let subscription: ChangeHub.Subscription
    private var objects: [Element] = []
    private var failure: PersistenceError?
    /// The tables that the last run read, each with the graph's stamp for it. Nil before the first run.
    private var stamps: [(table: TableMap, stamp: Int)]?
    private var stampApartFromDeletes: Int = 0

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
        update()
        return failure
    }

    /// Always zero.
    public var startIndex: Int {
        update()
        return 0
    }

    /// The number of objects.
    public var endIndex: Int { update(followingOthers: false).count }

    /// The number of objects.
    public var count: Int { update().count }

    /// The object at a position. Neither a delete nor another thread's save shifts positions until the next count,
    /// iteration or other edit, so `for offset in offsets { try context.delete(results[offset]) }` deletes the chosen ones.
    public subscript(position: Int) -> Element {
        guard let stamps, stampApartFromDeletes == graph.observers.stampApartFromDeletes else {
            return update(followingOthers: false)[position]
        }
        staleness.signals.access(0)
        for (table, _) in stamps { _ = graph.observe(table) }
        return objects[position]
    }

    /// The objects that are now in a range of positions.
    public subscript(bounds: Range<Int>) -> ArraySlice<Element> { update(followingOthers: false)[bounds] }

    /// An iterator over the present objects.
    public func makeIterator() -> IndexingIterator<[Element]> { update().makeIterator() }

    /// Transforms the present objects.
    public func map<Result>(_ transform: (Element) throws -> Result) rethrows -> [Result] {
        try update().map(transform)
    }

    /// The present objects, last first.
    public func reversed() -> [Element] { update().reversed() }

    /// What `Array(results)` takes: the objects at one moment.
    public func _copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(update()) }

    @discardableResult
    private func update(followingOthers: Bool = true) -> [Element] {
        staleness.signals.access(0)
        defer { stampApartFromDeletes = graph.observers.stampApartFromDeletes }
        let isStale: Bool = followingOthers && staleness.exchange(false)
        if !isStale, stamps?.allSatisfy({ graph.observe($0.table) == $0.stamp }) == true { return objects }
        var tables: [TableMap] = graph.mapping.tables
        do {
            var found: [Element] = []
            tables = try graph.fetch(plan) { found.append(unsafeDowncast($0, to: Element.self)) }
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
