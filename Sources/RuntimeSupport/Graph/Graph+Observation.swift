/// What a graph keeps in order to tell observers of its changes.
struct Observers {
    /// The registrar whose numbers are being handed out to nodes, and the first that is free.
    var shared: Signals?
    var nextSignal: Int = 0
    /// By side: for changes that reach any number of objects, such as a delete or another writer's save.
    var sides: Signals?
    /// By table: for `Results`.
    var tables: Signals?
    var tableStamps: [Int] = []
    /// By table: the keys of the objects whose delete keeps the positions of `Results` as they are.
    var heldDeletes: [Int: Set<Int64>] = [:]
    /// For `hasChanges`.
    var changes: Signals?
    /// Notices wait for the end of an operation, so that no observer sees one side of a link without the other.
    var pending: [(signals: Signals, number: Int)] = []
    var hasEdits: Bool = false
    /// Called after each operation that edits something.
    var onEdit: ((Graph) -> Void)?
}

extension Node {
    /// Tells the current observer, if there is one, that it depends on a slot.
    @inline(__always)
    func access(_ slot: Int, in graph: @autoclosure () -> Graph?) {
        if signals == nil { takeSignals(from: graph()) }
        // A node keeps its signals for life.
        Unmanaged.passUnretained(signals.unsafelyUnwrapped)
            ._withUnsafeGuaranteedRef { $0.access(Int(firstSignal) &+ slot) }
    }

    private func takeSignals(from graph: Graph?) {
        guard let graph else {
            signals = Signals()
            return
        }
        if graph.observers.shared == nil || graph.observers.nextSignal + lifeSlot >= Signals.capacity {
            graph.observers.shared = Signals()
            graph.observers.nextSignal = 0
        }
        signals = graph.observers.shared
        firstSignal = UInt8(truncatingIfNeeded: graph.observers.nextSignal)
        graph.observers.nextSignal += lifeSlot + 1
    }
}

extension Graph {
    @inline(__always)
    func observe(_ side: Side, of node: Node) {
        node.access(side.slot, in: self)
        if observers.sides == nil { observers.sides = Signals() }
        observers.sides?.access(side.number)
    }

    func observeChanges() {
        if observers.changes == nil { observers.changes = Signals() }
        observers.changes?.access(0)
    }

    /// Returns a number that moves whenever the table's objects change in this graph.
    func observe(_ table: TableMap) -> Int {
        if observers.tables == nil {
            observers.tables = Signals()
            observers.tableStamps = Array(repeating: 0, count: mapping.tables.count)
        }
        observers.tables?.access(table.number)
        return observers.tableStamps[table.number]
    }

    @inline(__always)
    func notify(_ node: Node, _ slot: Int) {
        if let signals = node.signals { observers.pending.append((signals, Int(node.firstSignal) &+ slot)) }
    }

    func notify(_ sides: [Side]) {
        guard let signals = observers.sides else { return }
        for side in sides { observers.pending.append((signals, side.number)) }
    }

    /// Tells those who watch `hasChanges`, without asking for a save.
    func notifyOfChanges() {
        if let signals = observers.changes { observers.pending.append((signals, 0)) }
    }

    func holdPositions(of groups: [KeyGroup]) {
        guard observers.tables != nil else { return }
        for group in groups {
            // A list holds its objects, so the others can be in none.
            for key in group.keys where node(key, in: group.table) != nil {
                observers.heldDeletes[group.table.number, default: []].insert(key)
            }
        }
    }

    /// For moments when no loop can be deleting from `Results` by position.
    func releasePositions() {
        guard let signals = observers.tables else { return }
        for table in observers.heldDeletes.keys { observers.pending.append((signals, table)) }
        observers.heldDeletes = [:]
    }

    func notifyAllSides() { notify(mapping.sides) }

    /// Notes that an attribute has a new value.
    @inline(__always)
    func resort(by attribute: AttributeMap) {
        guard !attribute.sortedSides.isEmpty else { return }
        viewStamp &+= 1
        notify(attribute.sortedSides)
    }

    @inline(__always)
    func noteChange(in table: @autoclosure () -> TableMap) {
        observers.hasEdits = true
        if observers.tables != nil { invalidateResults(of: table()) }
    }

    func invalidateResults(of table: TableMap) {
        guard let signals = observers.tables else { return }
        observers.tableStamps[table.number] &+= 1
        if let last = observers.pending.last, last.signals === signals, last.number == table.number { return }
        observers.pending.append((signals, table.number))
    }

    /// Ends an operation. Observers may call back in from here.
    @inline(__always)
    func deliverNotices() {
        while !observers.pending.isEmpty, let notice = observers.pending.popLast() {
            notice.signals.fire(notice.number)
        }
        if observers.hasEdits {
            observers.hasEdits = false
            observers.changes?.fire(0)
            observers.onEdit?(self)
        }
    }
}
