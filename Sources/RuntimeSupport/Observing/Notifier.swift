/// Tells observers of changes, once the operation that made them is over.
///
/// `book.author = ursula` changes the book, her list and the last author's list. An observer that was told after the
/// first of those would see one side of the link without the other. So notices wait, and the outermost `operation`
/// delivers them. Observers may call back in from there.
final class Notifier {
    enum Topic: Int {
        case hasChanges
        /// Positions that were held for a loop have moved on.
        case positions
        case saveError
        /// What can be undone or redone has changed.
        case history
        /// Undo has been turned on or off.
        case recorder
    }

    /// Called when something has happened that the main context should save or show.
    var onEdit: (() -> Void)?

    /// Moves with every edit.
    @exclusivity(unchecked) private(set) var editCount: Int = 0

    /// The registrar whose numbers are being handed out to nodes, and the first that is free.
    @exclusivity(unchecked) private var shared: Signals?
    @exclusivity(unchecked) private var nextSignal: Int = 0
    /// By relationship: for changes that reach any number of objects, such as a delete or another writer's save.
    @exclusivity(unchecked) private var relationships: Signals?
    /// By table and by property: for live queries.
    @exclusivity(unchecked) private var queries: Signals?
    @exclusivity(unchecked) private var topics: Signals?
    @exclusivity(unchecked) private var pending: [(signals: Signals, number: Int)] = []
    @exclusivity(unchecked) private var hasEdits: Bool = false
    @exclusivity(unchecked) private var depth: Int = 0

    @inline(__always)
    func operation<Result>(_ body: () throws -> Result) rethrows -> Result {
        depth &+= 1
        defer { endOperation() }
        return try body()
    }

    // MARK: Reads

    /// Gives a node its range of numbers.
    func assignSignals(to node: Node) {
        if shared == nil || nextSignal + node.lifeSlot >= Signals.capacity { (shared, nextSignal) = (Signals(), 0) }
        (node.signals, node.marks.firstSignal) = (shared, UInt8(truncatingIfNeeded: nextSignal))
        nextSignal += node.lifeSlot + 1
    }

    @inline(never)
    func observeRelationship(at slot: Int, of node: Node) {
        node.access(slot, through: self)
        if relationships == nil { relationships = Signals() }
        let number: Int = node.entity.relationshipNumbers[slot]
        // Once made, the signals are kept for life.
        Unmanaged.passUnretained(relationships.unsafelyUnwrapped)._withUnsafeGuaranteedRef { $0.access(number) }
    }

    /// Takes the number of a table, or a property's `topic`.
    func observe(queried number: Int) {
        if queries == nil { queries = Signals() }
        queries?.access(number)
    }

    func observe(_ topic: Topic) {
        if topics == nil { topics = Signals() }
        topics?.access(topic.rawValue)
    }

    // MARK: Changes

    @inline(__always)
    func notify(_ node: Node, _ slot: Int) {
        if let signals = node.signals { pending.append((signals, Int(node.marks.firstSignal) &+ slot)) }
    }

    func notify(_ changed: [RelationshipMap]) {
        guard let relationships else { return }
        for relationship in changed { pending.append((relationships, relationship.number)) }
    }

    func notify(queried number: Int) {
        guard let queries else { return }
        if let last = pending.last, last.signals === queries, last.number == number { return }
        pending.append((queries, number))
    }

    func notify(_ topic: Topic) {
        if let topics { pending.append((topics, topic.rawValue)) }
    }

    @inline(__always)
    func noteEdit() { (hasEdits, editCount) = (true, editCount &+ 1) }

    /// Whoever watches another graph's relationships has to read again, in order to watch this one's.
    func takeObservers(from other: Notifier, of mapping: SchemaMapping) {
        guard let signals = other.relationships else { return }
        for relationship in mapping.relationships { pending.append((signals, relationship.number)) }
    }

    private func endOperation() {
        depth &-= 1
        guard depth == 0 else { return }
        while !pending.isEmpty, let notice = pending.popLast() { notice.signals.fire(notice.number) }
        if hasEdits {
            hasEdits = false
            topics?.fire(Topic.hasChanges.rawValue)
            onEdit?()
        }
    }
}

extension Node {
    /// Tells the current observer, if there is one, that it depends on a slot.
    @inline(__always)
    func access(_ slot: Int, through notifier: @autoclosure () -> Notifier?) {
        if signals == nil {
            if let notifier = notifier() { notifier.assignSignals(to: self) } else { signals = Signals() }
        }
        // A node keeps its signals for life.
        Unmanaged.passUnretained(signals.unsafelyUnwrapped)._withUnsafeGuaranteedRef {
            $0.access(Int(marks.firstSignal) &+ slot)
        }
    }

    /// As with `@Observable`, the observers of an attribute are told at once, while they can still read the old value.
    @inline(__always)
    func willSet(_ slot: Int) { signals?.willSet(Int(marks.firstSignal) &+ slot) }

    @inline(__always)
    func didSet(_ slot: Int) { signals?.didSet(Int(marks.firstSignal) &+ slot) }
}
