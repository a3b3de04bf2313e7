import SchemaStore

/// What all the `StablePositions` of one graph share: when positions last moved on, and which object may have been
/// read at a position that has shifted.
final class PositionClock {
    enum Cause {
        /// A loop that deletes by position may save, or await, at each step. So its old positions are still suspected, until it counts.
        case save
        /// No loop goes on across a rollback or a refresh.
        case reset
    }

    private struct FormerValue {
        let stamp: Int
        let node: Node
        let slot: Int
        let value: SQLValue
    }

    let objects: IdentityMap
    /// These are serial numbers, so that a list which moves to another graph is never taken to be current there.
    @exclusivity(unchecked) private(set) var generation: Int64 = nextSerialNumber()
    @exclusivity(unchecked) private(set) var lastReset: Int64 = 0
    /// Moves whenever an attribute changes by which some to-many is sorted.
    @exclusivity(unchecked) private(set) var sortStamp: Int = 0
    private let notifier: Notifier
    /// The nodes of the last few moves of the `sortStamp`, oldest first.
    private var resorted: [Node] = []
    /// Kept only once a list has been counted and not sorted.
    private var formerValues: [FormerValue]?
    @exclusivity(unchecked) private var shiftedRead: (tag: Int64, position: Int, isSuspect: Bool)?

    init(_ objects: IdentityMap, _ notifier: Notifier) {
        self.objects = objects
        self.notifier = notifier
    }

    func advance(_ cause: Cause) {
        (generation, formerValues, shiftedRead) = (nextSerialNumber(), nil, nil)
        if cause == .reset { lastReset = generation }
        notifier.notify(.positions)
    }

    func isDeleted(_ key: Int64, in table: TableMap) -> Bool {
        objects.isDeleted(key, in: table) || objects.node(key, in: table)?.state == .deleted
    }

    /// One that only a cascade took keeps its position however often that is read, since a loop may yet come to it.
    func isDeletedByName(_ key: Int64, in table: TableMap) -> Bool {
        objects.deletes.isRoot(table.tag(key)) || objects.tombstones.contains(table.tag(key))
    }

    // MARK: Shifted positions

    /// A run of rising positions is an app that walks the list or takes its objects first, and goes by the new numbers.
    func noteShiftedRead(of tag: Int64, at position: Int, after previous: Int?) {
        let continuesRun: Bool = previous.map { $0 == shiftedRead?.position && $0 < position } ?? false
        shiftedRead = (tag, position, !continuesRun)
    }

    func forgetShiftedRead(among keys: ArraySlice<Int64>, of table: TableMap) {
        if let read = shiftedRead, keys.contains(where: { table.tag($0) == read.tag }) { shiftedRead = nil }
    }

    /// Throws if the object was just read at a position that may have meant another.
    func checkDelete(of node: Node) throws {
        guard let read = shiftedRead else { return }
        shiftedRead = nil
        guard read.isSuspect, read.tag == node.tag else { return }
        let name: String = node.entity.name
        throw PersistenceError(
            .ambiguousPosition,
            "the \(name) was not deleted, because it was read at position \(read.position) of a list that has changed, "
                + "so another may be meant. Take the objects first, as in offsets.map { list[$0] }, "
                + "and then delete them",
            entity: name)
    }

    // MARK: Sorting later

    func keepFormerValues() { formerValues = formerValues ?? [] }

    func sortKeyWillChange(_ slot: Int, of node: Node) {
        sortStamp &+= 1
        if resorted.count == 8 { resorted.removeFirst() }
        resorted.append(node)
        guard formerValues != nil else { return }
        try? node.encodeBoxes()
        formerValues?.append(FormerValue(stamp: sortStamp, node: node, slot: slot, value: node.values[slot].stored))
    }

    /// The rows of a table whose sort keys have changed since a stamp, unless there have been too many changes to say.
    func resortedKeys(in table: TableMap, since stamp: Int) -> [Int64]? {
        guard (0...resorted.count).contains(sortStamp &- stamp) else { return nil }
        return resorted.suffix(sortStamp &- stamp).filter { $0.entity.table === table }.map(\.key)
    }

    /// By tagged key, what an attribute held at a stamp, where it has changed since.
    func values(of attribute: AttributeMap, at stamp: Int) -> [Int64: SQLValue] {
        var values: [Int64: SQLValue] = [:]
        for former in (formerValues ?? []).reversed() {
            if former.stamp <= stamp { break }
            if former.slot == attribute.slot { values[former.node.tag] = former.value }
        }
        return values
    }
}
