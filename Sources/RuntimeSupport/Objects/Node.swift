import SchemaStore

/// The data of one object. A model object is only a window on its node, and nodes refer to each other by key, so no
/// graph of objects can form a reference cycle or a chain whose release overflows the stack.
///
/// It is a reference to a record and its slots in a `RowPage`, so all copies of it show the same data.
struct Node: Equatable {
    enum State: UInt8 {
        /// In no context.
        case detached
        /// In a context, and not saved yet.
        case inserted
        case stored
        /// Its delete has been saved, or it is a placeholder. One whose delete is pending keeps its state.
        case deleted
    }

    /// What the store held in a slot before it was edited.
    struct Original {
        let slot: Int
        let value: SlotValue
    }

    /// What so few objects have that a node keeps no room for it.
    final class Annotations {
        /// By slot, the last destination of each required to-one that is now empty.
        var lastDestinations: [Int: Int64] = [:]
        /// The `id` that was handed out before the first save.
        var id: ModelID?
        /// Nil where the app deleted the object itself, and so expects nothing of it to be kept.
        var absence: Absence?
        var standsFor: UnloadedMember?
        /// The slots with `onUpdate` that the app has set since the last save.
        var assignedStamps: [Int] = []
        /// The numbers of the relationships with `deleteOrphans` that it has left since the last save.
        var departures: [Int] = []
        /// The key that the row had, where an undo has brought it back and it is not saved yet.
        var restoredKey: Int64?

        func forgetEdits() { (assignedStamps, departures) = ([], []) }
    }

    /// What the parts of a graph note on a node, since a table of their own would cost a search for each row.
    struct Marks {
        /// When the attributes and the to-ones were last read. See `Freshness`.
        var valueEpoch: Int32 = 0
        var linkEpoch: Int32 = 0
        var batchOffset: Int32 = 0
        /// The `weight` that the `IdentityMap` has counted.
        var weight: UInt32 = 0
        var firstSignal: UInt8 = 0
        /// Whether the `ChangeLog` lists it.
        var isDirty: Bool = false
        /// Whether the `ChangeLog` has found that its edits cancel out, and none has come since.
        var isKnownUnchanged: Bool = false
        /// Whether queries have yet to be shown the latest edit.
        var isQueued: Bool = false
        /// Whether it was ever given to a one-way relationship, whose holders it cannot find by its own links.
        var isHeldOneWay: Bool = false
        /// Whether the app inserted it itself, and not only something that is linked to it.
        var isInsertedByName: Bool = false
        /// Whether it has a transient value that the default would not bring back.
        var hasTransientValue: Bool = false
        /// Set only during a sweep.
        var isReachable: Bool = false
    }

    struct Record {
        /// The two words of the `ObjectLink`, which come first so that their places are known.
        private var objectAddress: UInt = 0
        private var weakObject: ObjectLink.Weak = ObjectLink.Weak()
        unowned(unsafe) let entity: EntityMap
        fileprivate var key: Int64
        fileprivate var rank: Int64
        fileprivate var originals: [Original] = []
        fileprivate var signals: Signals?
        fileprivate var batch: Batch?
        fileprivate var annotations: Annotations?
        fileprivate var marks: Marks = Marks()
        fileprivate var state: State
        /// Copies of what the entity knows, for the paths that run once for each row.
        fileprivate let tableNumber: UInt16
        let slotCount: UInt16
        fileprivate var hasLists: Bool = false
        fileprivate var needsEncoding: Bool = false

        @inline(__always)
        init(_ entity: EntityMap, key: Int64, state: State) {
            self.entity = entity
            (self.key, rank, self.state) = (key, key, state)
            (tableNumber, slotCount) = (UInt16(truncatingIfNeeded: entity.tableNumber), UInt16(entity.slotCount))
        }
    }

    let page: RowPage
    private let record: UnsafeMutablePointer<Record>

    @inline(__always)
    init(_ entity: EntityMap, key: Int64, state: State, in page: RowPage) {
        self.page = page
        record = page.add(entity, key: key, state: state)
    }

    /// One in a page of its own.
    @inline(never)
    init(_ entity: EntityMap, key: Int64 = .firstProvisionalKey + nextSerialNumber(), state: State = .detached) {
        self.init(entity, key: key, state: state, in: RowPage(size: RowPage.space(for: entity.slotCount)))
    }

    static func == (left: Node, right: Node) -> Bool { left.record == right.record }

    var entity: EntityMap { record.pointee.entity }
    var key: Int64 { record.pointee.key }
    /// Orders objects by their arrival: a stored one by its key, and after those the unsaved ones.
    var rank: Int64 { record.pointee.rank }
    var state: State { record.pointee.state }
    var originals: [Original] { record.pointee.originals }
    var annotations: Annotations? { record.pointee.annotations }
    var tag: Int64 { key.tagged(table: Int(record.pointee.tableNumber)) }
    /// The key by which its `persistentID` goes, or else its provisional one.
    var lastingKey: Int64 { annotations?.restoredKey ?? key }
    var isManaged: Bool { state == .inserted || state == .stored }
    /// The signal for `isDeleted`, `persistentID` and `modelContext`.
    var lifeSlot: Int { Int(record.pointee.slotCount) }
    var hasLists: Bool { record.pointee.hasLists }
    /// Whether some box has not been encoded.
    var needsEncoding: Bool { record.pointee.needsEncoding }
    /// The slots, to look at in place. To take a value elsewhere, use the subscript.
    var values: UnsafeMutablePointer<SlotValue> { RowPage.slots(after: record) }

    var marks: Marks {
        get { record.pointee.marks }
        nonmutating set { record.pointee.marks = newValue }
    }

    var link: ObjectLink {
        let words = UnsafeMutableRawPointer(record)
        return ObjectLink(
            address: words.assumingMemoryBound(to: UInt.self),
            weak: (words + MemoryLayout<UInt>.stride).assumingMemoryBound(to: ObjectLink.Weak.self))
    }

    var object: PersistentObject? { link.object }

    var signals: Signals? {
        get { record.pointee.signals }
        nonmutating set { record.pointee.signals = newValue }
    }

    var batch: Batch? {
        get { record.pointee.batch }
        nonmutating set { record.pointee.batch = newValue }
    }

    var hasChanges: Bool {
        // A value that cannot be encoded counts as an edit, and fails the save.
        if needsEncoding { try? encodeBoxes() }
        return state == .inserted || !originals.isEmpty
            || hasLists && entity.toManySlots.contains { list(at: $0)?.hasEdits == true }
    }

    func annotate() -> Annotations {
        if let annotations { return annotations }
        let made = Annotations()
        record.pointee.annotations = made
        return made
    }

    // MARK: States

    func markInserted(rank: Int64) { (record.pointee.state, record.pointee.rank) = (.inserted, rank) }
    func markSaved(as key: Int64) {
        (record.pointee.state, record.pointee.key, record.pointee.rank) = (.stored, key, key)
    }
    func markDetached() { record.pointee.state = .detached }

    func markDeleted() {
        (record.pointee.state, record.pointee.originals, marks.hasTransientValue) = (.deleted, [], false)
        for slot in entity.toManySlots { values[slot] = .null }
    }

    /// Lets go of all that it holds, since its page may live on for another node's sake.
    func discard() {
        for slot in 0..<lifeSlot { values[slot] = .null }
        (batch, signals) = (nil, nil)
    }

    // MARK: Values

    /// A slot's value, in a form that does not depend on the page.
    subscript(slot: Int) -> SlotValue {
        if case .ascii(let start, let count, _) = values[slot] {
            .text(String(ascii: start, count: count))
        } else {
            values[slot]
        }
    }

    /// Text that is read once costs no memory afterwards. At the second read, its String is kept.
    @inline(__always)
    func text(at slot: Int) -> String? {
        switch values[slot] {
        case .text(let text): return text
        case .ascii(let start, let count, let wasRead):
            let text = String(ascii: start, count: count)
            (values + slot).initialize(to: wasRead ? .text(text) : .ascii(start, count: count, wasRead: true))
            return text
        default: return nil
        }
    }

    func isEdited(_ slot: Int) -> Bool { originals.contains { $0.slot == slot } }

    /// What the store held in an edited slot.
    func original(at slot: Int) -> SlotValue? { originals.first { $0.slot == slot }?.value }

    /// The key that the store held in an edited to-one.
    func originalKey(at slot: Int) -> Int64? { original(at: slot)?.integer }

    /// Writes a value, and keeps the store's for conflict checks and rollback.
    @inline(__always)
    func write(_ value: consuming SlotValue, at slot: Int) {
        if state == .stored { keepOriginal(at: slot, before: value) }
        if case .boxed = value { record.pointee.needsEncoding = true }
        values[slot] = value
    }

    /// Takes a slot from a newer reading of the row. An edit stays on top, and then replaces that value.
    func take(_ slot: Int, from fresh: Node) {
        if let offset = originals.firstIndex(where: { $0.slot == slot }) {
            record.pointee.originals[offset] = Original(slot: slot, value: fresh[slot])
        } else {
            values[slot] = fresh[slot]
        }
    }

    func revert(_ slot: Int) {
        guard let offset = originals.firstIndex(where: { $0.slot == slot }) else { return }
        values[slot] = record.pointee.originals.remove(at: offset).value
    }

    func revertValues() {
        for original in originals { values[original.slot] = original.value }
        record.pointee.originals = []
    }

    /// Takes the edits to be what the store holds.
    func clearEdits() {
        record.pointee.originals = []
        guard hasLists else { return }
        for slot in entity.toManySlots { list(at: slot)?.clearEdits() }
    }

    /// Gives the boxes their column values. Only then is it known which of them are edits.
    func encodeBoxes() throws {
        guard needsEncoding else { return }
        var unstorable: AttributeMap?
        for attribute in entity.attributes {
            guard let codec = attribute.codec, let box = values[attribute.slot].box else { continue }
            box.stored = box.stored ?? codec.encode(box)
            if box.stored == nil { unstorable = unstorable ?? attribute }
            guard box.stored != nil, let offset = originals.firstIndex(where: { $0.slot == attribute.slot }),
                let original = originals[offset].value.box
            else { continue }
            // A migration, or another system's encoder, may have spelt the same value in other JSON.
            if original.stored == box.stored
                || attribute.declaration.type.isStructured && codec.encode(original) == box.stored
            {
                box.stored = original.stored
                record.pointee.originals.remove(at: offset)
            }
        }
        if let unstorable { throw unstorable.unstorableError }
        record.pointee.needsEncoding = false
    }

    @inline(never)
    private func keepOriginal(at slot: Int, before value: SlotValue) {
        if let offset = originals.firstIndex(where: { $0.slot == slot }) {
            if originals[offset].value.isStored(like: value) { record.pointee.originals.remove(at: offset) }
        } else if !values[slot].isStored(like: value) {
            let original = Original(slot: slot, value: self[slot])
            if originals.isEmpty {
                record.pointee.originals = [original]
            } else {
                record.pointee.originals.append(original)
            }
        }
    }

    // MARK: Links

    /// The key in a to-one.
    subscript(relationship: RelationshipMap) -> Int64? {
        get { values[relationship.slot].integer }
        nonmutating set { values[relationship.slot] = newValue.map(SlotValue.integer) ?? .null }
    }

    func list(at slot: Int) -> MemberList? {
        if case .list(let list) = values[slot] { list } else { nil }
    }

    func list(_ relationship: RelationshipMap) -> MemberList? { list(at: relationship.slot) }

    func makeList(_ relationship: RelationshipMap) -> MemberList {
        if let list = list(relationship) { return list }
        let list = MemberList(isComplete: state != .stored)
        (values[relationship.slot], record.pointee.hasLists) = (.list(list), true)
        return list
    }

    /// The members of a to-many that the store has yet to be given.
    func unsavedMembers(_ relationship: RelationshipMap) -> [Int64] {
        list(relationship).map { state == .stored ? $0.added : $0.keys } ?? []
    }

    /// Calls `body` for each key that the node holds, in the order of its lists.
    func forEachLink(_ body: (RelationshipMap, Int64) -> Void) {
        for relationship in entity.relationships {
            if !relationship.isToMany {
                if let key = self[relationship] { body(relationship, key) }
            } else if let list = list(relationship) {
                for key in list.isComplete ? list.keys : list.added { body(relationship, key) }
            }
        }
    }

    /// Empties a to-one outside of any edit. A required one still shows its last destination.
    func cut(_ relationship: RelationshipMap) {
        if relationship.isRequired { annotate().lastDestinations[relationship.slot] = self[relationship] }
        self[relationship] = nil
    }

    /// Swaps the provisional keys that it holds for saved ones.
    func rekeyLinks(by saved: SavedKeys) {
        for cell in entity.cells where cell.shape == .link {
            if let key = values[cell.slot].integer, key.isProvisional { values[cell.slot] = .integer(saved[key]) }
        }
        for slot in entity.toManySlots where hasLists {
            list(at: slot)?.rekey(isLogged: state == .stored, by: saved)
        }
        if let annotations { annotations.lastDestinations = annotations.lastDestinations.mapValues { saved[$0] } }
    }
}
