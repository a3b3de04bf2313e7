import SchemaStore

/// The data of one object. A model object is only a window on its node, and nodes refer to each other by key, so no
/// graph of objects can form a reference cycle or a chain whose release overflows the stack.
final class Node {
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
        let value: SQLValue
        var box: AnyObject?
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
    }

    unowned(unsafe) let entity: EntityMap
    /// Column values by slot. A to-one holds its destination's key.
    let values: UnsafeMutablePointer<SQLValue>
    @exclusivity(unchecked) private(set) var key: Int64
    /// Orders objects by their arrival: a stored one by its key, and after those the unsaved ones.
    @exclusivity(unchecked) private(set) var rank: Int64
    @exclusivity(unchecked) weak var object: PersistentObject?
    @exclusivity(unchecked) private(set) var originals: [Original] = []
    /// By slot: a to-many's `MemberList`, or an attribute's `Box`. It is empty until one is needed.
    @exclusivity(unchecked) private var attachments: [AnyObject?] = []
    @exclusivity(unchecked) var signals: Signals?
    @exclusivity(unchecked) var batch: Batch?
    @exclusivity(unchecked) private(set) var annotations: Annotations?
    @exclusivity(unchecked) var batchOffset: Int32 = 0
    /// When the attributes and the to-ones were last read. See `Freshness`.
    @exclusivity(unchecked) var valueEpoch: Int32 = 0
    @exclusivity(unchecked) var linkEpoch: Int32 = 0
    /// Copies of what the entity knows, for the paths that run once for each row.
    private let tableNumber: UInt16
    private let slotCount: UInt16
    @exclusivity(unchecked) var firstSignal: UInt8 = 0
    @exclusivity(unchecked) private(set) var state: State
    /// Whether the `ChangeLog` lists it.
    @exclusivity(unchecked) var isDirty: Bool = false
    /// Whether queries have yet to be shown the latest edit.
    @exclusivity(unchecked) var isQueued: Bool = false
    /// Whether it was ever given to a one-way relationship, whose holders it cannot find by its own links.
    @exclusivity(unchecked) var isHeldOneWay: Bool = false
    /// Whether it has a transient value that the default would not bring back.
    @exclusivity(unchecked) var hasTransientValue: Bool = false
    /// Set only during a sweep.
    @exclusivity(unchecked) var isReachable: Bool = false
    /// Whether a box is newer than its column value. Encoding waits, so that a run of edits pays for it once.
    @exclusivity(unchecked) private(set) var needsEncoding: Bool = false

    init(_ entity: EntityMap, key: Int64 = .firstProvisionalKey + nextSerialNumber(), state: State = .detached) {
        self.entity = entity
        self.key = key
        self.state = state
        rank = key
        tableNumber = UInt16(truncatingIfNeeded: entity.tableNumber)
        slotCount = UInt16(entity.slotCount)
        values = .allocate(capacity: Int(slotCount))
        for slot in 0..<Int(slotCount) { (values + slot).initialize(to: .null) }
    }

    deinit {
        // `deinitialize` would go through the type's metadata for each value.
        for slot in 0..<Int(slotCount) { _ = (values + slot).move() }
        values.deallocate()
    }

    var tag: Int64 { key.tagged(table: Int(tableNumber)) }
    var isManaged: Bool { state == .inserted || state == .stored }
    /// The signal for `isDeleted`, `persistentID` and `modelContext`.
    var lifeSlot: Int { Int(slotCount) }
    var hasAttachments: Bool { !attachments.isEmpty }

    var hasChanges: Bool {
        // A value that cannot be encoded counts as an edit, and fails the save.
        if needsEncoding { try? encodeBoxes() }
        return state == .inserted || !originals.isEmpty
            || hasAttachments && entity.toManySlots.contains { list(at: $0)?.hasEdits == true }
    }

    func annotate() -> Annotations {
        if let annotations { return annotations }
        let made = Annotations()
        annotations = made
        return made
    }

    // MARK: States

    func markInserted(rank: Int64) { (state, self.rank) = (.inserted, rank) }
    func markSaved(as key: Int64) { (state, self.key, rank) = (.stored, key, key) }
    func markDetached() { state = .detached }

    func markDeleted() {
        (state, originals, hasTransientValue) = (.deleted, [], false)
        for slot in entity.toManySlots { self[attachment: slot] = nil }
    }

    // MARK: Values

    subscript(attachment slot: Int) -> AnyObject? {
        get { attachments.isEmpty ? nil : attachments[slot] }
        set {
            if attachments.isEmpty {
                if newValue == nil { return }
                // `init(repeating:count:)` would retain each nil.
                attachments = Array(unsafeUninitializedCapacity: Int(slotCount)) { buffer, count in
                    for slot in 0..<Int(slotCount) { buffer.initializeElement(at: slot, to: nil) }
                    count = Int(slotCount)
                }
            }
            attachments[slot] = newValue
        }
    }

    func isEdited(_ slot: Int) -> Bool { originals.contains { $0.slot == slot } }

    /// What the store held in an edited slot.
    func original(at slot: Int) -> SQLValue? { originals.first { $0.slot == slot }?.value }

    /// Writes a column value, and keeps the store's for conflict checks and rollback.
    func write(_ value: SQLValue, at slot: Int) {
        if state == .stored {
            if let offset = originals.firstIndex(where: { $0.slot == slot }) {
                if originals[offset].value == value { originals.remove(at: offset) }
            } else if values[slot] != value {
                originals.append(Original(slot: slot, value: values[slot]))
            }
        }
        values[slot] = value
    }

    func write(box: AnyObject?, at slot: Int) {
        if state == .stored, !isEdited(slot) {
            originals.append(Original(slot: slot, value: values[slot], box: self[attachment: slot]))
        }
        self[attachment: slot] = box
        values[slot] = .null
        needsEncoding = true
    }

    /// Takes a slot from a newer reading of the row. An edit stays on top, and then replaces that value.
    func take(_ slot: Int, from fresh: Node) {
        if let offset = originals.firstIndex(where: { $0.slot == slot }) {
            originals[offset] = Original(slot: slot, value: fresh.values[slot], box: fresh[attachment: slot])
        } else {
            (values[slot], self[attachment: slot]) = (fresh.values[slot], fresh[attachment: slot])
        }
    }

    func revertValues() {
        for original in originals {
            (values[original.slot], self[attachment: original.slot]) = (original.value, original.box)
        }
        originals = []
    }

    /// Takes the edits to be what the store holds.
    func clearEdits() {
        originals = []
        guard hasAttachments else { return }
        for slot in entity.toManySlots { list(at: slot)?.clearEdits() }
    }

    /// Brings the column values up to date with the boxes. Only then is it known which of them are edits.
    func encodeBoxes() throws {
        guard needsEncoding else { return }
        var unstorable: AttributeMap?
        for attribute in entity.attributes {
            guard let codec = attribute.codec else { continue }
            if let box = self[attachment: attribute.slot], values[attribute.slot] == .null {
                guard let value = codec.encode(box) else {
                    unstorable = unstorable ?? attribute
                    continue
                }
                values[attribute.slot] = value
            }
            guard let offset = originals.firstIndex(where: { $0.slot == attribute.slot }) else { continue }
            // A migration, or another system's encoder, may have spelt the same value in other JSON.
            if originals[offset].value == values[attribute.slot]
                || attribute.declaration.type.isStructured
                    && originals[offset].box.flatMap(codec.encode) == values[attribute.slot]
            {
                values[attribute.slot] = originals.remove(at: offset).value
            }
        }
        if let unstorable {
            throw PersistenceError(
                .invalidValue, at: unstorable, rule: "type",
                "cannot be stored exactly: it holds NaN, an infinity inside JSON, a URL with a base, "
                    + "or something else that fails to encode")
        }
        needsEncoding = false
    }

    // MARK: Links

    /// The key in a to-one.
    subscript(relationship: RelationshipMap) -> Int64? {
        get { if case .integer(let key) = values[relationship.slot] { key } else { nil } }
        set { values[relationship.slot] = newValue.map(SQLValue.integer) ?? .null }
    }

    func list(at slot: Int) -> MemberList? { self[attachment: slot].map { unsafeDowncast($0, to: MemberList.self) } }
    func list(_ relationship: RelationshipMap) -> MemberList? { list(at: relationship.slot) }

    func makeList(_ relationship: RelationshipMap) -> MemberList {
        if let list = list(relationship) { return list }
        let list = MemberList(isComplete: state != .stored)
        self[attachment: relationship.slot] = list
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
        for slot in entity.toManySlots where hasAttachments {
            list(at: slot)?.rekey(isLogged: state == .stored, by: saved)
        }
        if let annotations { annotations.lastDestinations = annotations.lastDestinations.mapValues { saved[$0] } }
    }
}
