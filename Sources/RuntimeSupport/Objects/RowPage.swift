/// The memory of some nodes. Rows that are read together share a page, so that a row needs no allocation of its own.
///
/// ```text
/// | Record, slots | Record, slots | ->     free     <- | text | text |
/// ```
///
/// Nothing in a page is ever used again for another row, and each `Node` keeps its page, so no node can dangle. One
/// object that the app holds so keeps 4 KB. A sweep empties its neighbours of all that they hold outside the page.
final class RowPage {
    static let size: Int = 4096

    /// Records are taken from its start, and text from its end.
    @exclusivity(unchecked) var free: UnsafeMutableRawBufferPointer
    private let start: UnsafeMutableRawPointer

    init(size: Int) {
        start = .allocate(byteCount: size, alignment: MemoryLayout<Node.Record>.alignment)
        free = UnsafeMutableRawBufferPointer(start: start, count: size)
    }

    deinit {
        var next: UnsafeMutableRawPointer = start
        while next != free.baseAddress {
            let record: UnsafeMutablePointer<Node.Record> = next.assumingMemoryBound(to: Node.Record.self)
            let count = Int(record.pointee.slotCount)
            // `deinitialize` would go through the type's metadata for each value.
            for slot in 0..<count { _ = (RowPage.slots(after: record) + slot).move() }
            _ = record.move()
            next += RowPage.space(for: count)
        }
        start.deallocate()
    }

    @inline(__always)
    static func space(for slotCount: Int) -> Int {
        MemoryLayout<Node.Record>.stride &+ slotCount &* MemoryLayout<SlotValue>.stride
    }

    @inline(__always)
    static func slots(after record: UnsafeMutablePointer<Node.Record>) -> UnsafeMutablePointer<SlotValue> {
        UnsafeMutableRawPointer(record + 1).assumingMemoryBound(to: SlotValue.self)
    }

    @inline(__always)
    func hasRoom(for entity: EntityMap) -> Bool { free.count >= RowPage.space(for: entity.slotCount) }

    /// Adds a record whose slots are null. The page must have room.
    @inline(__always)
    func add(_ entity: EntityMap, key: Int64, state: Node.State) -> UnsafeMutablePointer<Node.Record> {
        precondition(hasRoom(for: entity))
        let place: UnsafeMutableRawPointer = free.baseAddress.unsafelyUnwrapped
        let record: UnsafeMutablePointer<Node.Record> = place.bindMemory(to: Node.Record.self, capacity: 1)
        record.initialize(to: Node.Record(entity, key: key, state: state))
        let slots: UnsafeMutablePointer<SlotValue> = UnsafeMutableRawPointer(record + 1).bindMemory(
            to: SlotValue.self, capacity: entity.slotCount)
        for slot in 0..<entity.slotCount { (slots + slot).initialize(to: .null) }
        free = UnsafeMutableRawBufferPointer(rebasing: free[RowPage.space(for: entity.slotCount)...])
        return record
    }
}
