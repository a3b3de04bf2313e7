/// The value of a to-many, without its element type. `ToMany` and `OrderedToMany` wrap it, and `ListCopy` explains it.
public struct Members {
    /// Set if the value was read from a model.
    private let graph: ObjectGraph?
    private var copy: ListCopy
    /// It counts only while the copy `isEdited`.
    private var edit: ListEdit = .none

    init(_ members: [PersistentObject]) {
        (graph, copy) = (nil, ListCopy())
        copy.apply(.insert(members, at: nil))
    }

    /// Reads a to-many. It loads nothing.
    @usableFromInline
    init(of owner: borrowing PersistentObject, at slot: Int) {
        guard let graph = owner.graph else {
            // An object with no graph has never been linked.
            owner.node.access(slot, through: nil)
            (self.graph, copy) = (nil, ListCopy())
            return
        }
        copy = ListCopies.read(owner, at: slot, in: graph)
        self.graph = graph
    }

    /// Makes a to-many equal to this value.
    @inline(__always)
    func assign(to target: PersistentObject, at slot: Int) {
        guard let graph, copy.owner == target.node, copy.slot == slot else {
            return replaceMembers(of: target, target.node.entity.relationship(at: slot))
        }
        ListEditor.writeBack(edit, of: copy, to: target, in: graph)
    }

    private func replaceMembers(of target: PersistentObject, _ relationship: RelationshipMap) {
        // A member that was deleted after it was read stays deleted.
        let wanted: [PersistentObject] = snapshot().filter {
            graph == nil || $0.graph?.objects.isDeleted($0.node) != true || $0.node.annotations?.standsFor != nil
        }
        ListEditor(relationship, of: target).replaceAll(with: wanted)
    }

    // MARK: Reading

    var count: Int { reader?.count() ?? own.count }

    /// How many positions the app knows. Unlike `count`, it moves none of them.
    var positionCount: Int { reader?.positionCount() ?? own.count }

    /// The members. For a value that is still the model's, this counts the list.
    @inlinable
    func objects<Model: PersistentObject>(as _: Model.Type = Model.self) -> [Model] {
        var models: [Model] = []
        forEach { member, count in
            if models.isEmpty { models.reserveCapacity(count) }
            models.append(unsafeDowncast(member, to: Model.self))
        }
        return models
    }

    /// Hands over each member, with how many there are.
    @usableFromInline
    func forEach(_ body: (PersistentObject, Int) -> Void) {
        guard let reader else {
            for member in own { body(member, own.count) }
            return
        }
        let keys: ArraySlice<Int64> = reader.keys(withRows: true)
        reader.forEachMember(keys) { body($0, keys.count) }
    }

    func member(at position: Int) -> PersistentObject { reader?.member(at: position) ?? own[position] }

    /// Without a position, it is the last.
    func memberToRemove(at position: Int?) -> PersistentObject {
        reader?.memberToRemove(at: position) ?? own[position ?? own.count - 1]
    }

    func member(atEnd isLast: Bool) -> PersistentObject? {
        guard let reader else { return isLast ? own.last : own.first }
        let keys: ArraySlice<Int64> = reader.keys(withRows: false)
        return (isLast ? keys.last : keys.first).map { reader.member($0, at: isLast ? keys.count - 1 : 0, among: keys) }
    }

    func contains(_ member: PersistentObject) -> Bool { reader?.contains(member) ?? copy.contains(member) }

    func position(of member: PersistentObject) -> Int? {
        guard let reader else { return own.firstIndex(of: member) }
        let keys: ArraySlice<Int64> = reader.keys(withRows: false)
        return found(reader.contains(member) ? keys.firstIndex(of: member.node.key).map { $0 - keys.startIndex } : nil)
    }

    /// Notes that a search has given the app a position.
    func found(_ position: Int?) -> Int? {
        reader?.noteFound(position)
        return position
    }

    func slice<Model: PersistentObject>(_ bounds: Range<Int>) -> ArraySlice<Model> {
        let (start, members): (Int, [PersistentObject]) =
            reader?.members(in: bounds) ?? (bounds.lowerBound, Array(own[bounds]))
        return ArraySlice(members, from: start)
    }

    /// The members, without counting the model's list.
    func snapshot() -> [PersistentObject] { reader?.snapshot() ?? own }

    func isEqual(to other: Members) -> Bool { copy === other.copy || snapshot() == other.snapshot() }

    // MARK: Changing

    @inline(__always)
    mutating func apply(_ change: consuming ListEdit) {
        guard copy.isLive, !copy.isEdited, let graph else { return applyToOwnMembers(change) }
        ListCopies.makeUnique(&copy, in: graph)
        (copy.isEdited, edit) = (true, change)
    }

    private mutating func applyToOwnMembers(_ change: ListEdit) {
        resolveEdit()
        if !isKnownUniquelyReferenced(&copy) { copy = ListCopy(own) }
        copy.apply(change)
    }

    @usableFromInline
    mutating func append(_ member: consuming PersistentObject) { apply(.append(member)) }

    mutating func remove(at position: Int?) -> PersistentObject {
        let member: PersistentObject = memberToRemove(at: position)
        apply(.remove([member]))
        return member
    }

    /// Unlike a new value, it still counts as read from a model.
    mutating func replaceAll(with members: [PersistentObject]) { copy = Members(members).copy }

    /// The model's list, while the value still reads that. Otherwise the members are in `own`.
    private var reader: ListReader? {
        resolveEdit()
        return graph.flatMap(copy.reader)
    }

    private var own: [PersistentObject] { copy.members }

    private func resolveEdit() {
        guard copy.isEdited, let graph else { return }
        graph.copies.freeze(copy, in: graph)
        copy.isEdited = false
        copy.apply(edit)
    }
}

extension ArraySlice where Element: PersistentObject {
    /// A slice of a list, with the list's own indices. Slicing an array would need all the objects that come before.
    init(_ members: [PersistentObject], from start: Int) {
        self.init(_startIndex: start)
        for member in members { append(unsafeDowncast(member, to: Element.self)) }
    }
}
