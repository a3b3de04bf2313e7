/// The value of a to-many, without its element type. `ToMany` and `OrderedToMany` wrap it, and `ListCopy` explains it.
public struct Members {
    /// The list that the value was read from, if any.
    private let owner: PersistentObject?
    private let relationship: RelationshipMap?
    private var copy: ListCopy

    init(_ members: [PersistentObject]) {
        (owner, relationship, copy) = (nil, nil, ListCopy([]))
        if !members.isEmpty { copy.apply(.insert(members, at: nil)) }
    }

    /// Reads a to-many. It loads nothing.
    @usableFromInline
    init(of owner: PersistentObject, at slot: Int) {
        guard let graph = owner.graph else {
            // An object with no graph has never been linked.
            owner.node.access(slot, through: nil)
            (self.owner, self.relationship, copy) = (nil, nil, ListCopy([]))
            return
        }
        let relationship: RelationshipMap = owner.node.entity.relationship(at: slot)
        graph.notifier.observe(relationship, of: owner.node)
        (self.owner, self.relationship, copy) = (owner, relationship, graph.copies.copy(of: relationship, of: owner.node))
    }

    /// Makes a to-many equal to this value.
    @usableFromInline
    func assign(to target: PersistentObject, at slot: Int) {
        let list: RelationshipMap = target.node.entity.relationship(at: slot)
        let editor = ListEditor(list, of: target)
        guard target === owner, list === relationship, let graph = target.graph else { return editor.replaceAll(with: snapshot()) }
        graph.notifier.operation {
            if UnitOfWork(graph: graph).dropsEdit(to: target.node, at: slot) || copy.isLive { return }
            let isApplied: Bool = copy.commit { edit in
                if let edit { editor.apply(edit) }
                return target.makeGraph().copies.copy(of: list, of: target.node)
            }
            if isApplied { return }
            // A member that was deleted after the copy was made stays deleted.
            editor.replaceAll(with: snapshot().filter { $0.node.state != .deleted || $0.node.annotations?.standsFor != nil })
        }
    }

    // MARK: Reading

    var count: Int { reader?.count() ?? own.count }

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
        guard let reader else { return own.forEach { body($0, own.count) } }
        let keys: ArraySlice<Int64> = reader.keys(withRows: true)
        reader.forEachMember(keys) { body($0, keys.count) }
    }

    func member(at position: Int, isForEdit: Bool = false) -> PersistentObject {
        reader?.member(at: position, isForEdit: isForEdit) ?? own[position]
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
        if copy.isLive, let relationship { owner?.node.list(relationship)?.view.positions.noteFound(position) }
        return position
    }

    /// Whether the model's list has been as long as this.
    func hadCount(_ count: Int) -> Bool {
        guard copy.isLive, let relationship, let node = owner?.node else { return false }
        return count <= node.list(relationship)?.view.positions.longestCount ?? .max
    }

    /// The members, without counting the model's list.
    func snapshot() -> [PersistentObject] { reader?.snapshot() ?? own }

    func isEqual(to other: Members) -> Bool { copy === other.copy || snapshot() == other.snapshot() }

    // MARK: Changing

    mutating func apply(_ edit: ListEdit) {
        if reader != nil { return copy = ListCopy(copy, changedBy: edit) }
        if !isKnownUniquelyReferenced(&copy) { copy = ListCopy(own) }
        copy.apply(edit)
    }

    @usableFromInline
    mutating func append(_ member: PersistentObject) { apply(.append(member)) }

    /// Unlike a new value, it still knows the list that it was read from.
    mutating func replaceAll(with members: [PersistentObject]) { copy = Members(members).copy }

    /// The model's list, while the value still reads that. Otherwise the members are in `own`.
    private var reader: ListReader? {
        guard copy.members == nil, let owner, let relationship else { return nil }
        let reader = ListReader(owner.makeGraph(), relationship, of: owner.node)
        if copy.isLive { return reader }
        copy.resolve(present: reader.snapshot)
        return nil
    }

    private var own: [PersistentObject] { copy.members ?? [] }
}
