/// The storage of a to-many's value. Values that are equal may share one, and it is copied on write.
///
/// Reading `trip.sights` must load nothing, so a new copy is *live*: it has no members of its own, and reads the model.
/// `ListCopies` freezes it, if the app still holds it, just before the model changes.
///
/// `trip.sights.append(x)` is a get, a change to the value, and a set. The change only notes the edit in the value.
/// The setter finds it there, and applies just that edit to the model. A value with an edit gets members of its own if it
/// is read or changed again, as a draft is.
final class ListCopy {
    /// Set while it is live.
    @exclusivity(unchecked) var owner: Node?
    @exclusivity(unchecked) var slot: Int = 0
    /// Whether the value that holds it has an edit to apply.
    @exclusivity(unchecked) var isEdited: Bool = false
    @exclusivity(unchecked) private(set) var members: [PersistentObject] = []
    private var lookup: Set<ObjectIdentifier>?

    init(_ members: [PersistentObject] = []) { self.members = members }

    var isLive: Bool { owner != nil }

    /// The model's list, for as long as the copy is live.
    func reader(in graph: ObjectGraph) -> ListReader? {
        owner.map { ListReader(graph, $0.entity.relationship(at: slot), of: $0) }
    }

    /// Gives a live copy members of its own.
    func freeze(in graph: ObjectGraph) {
        guard let reader = reader(in: graph) else { return }
        (members, owner) = (reader.snapshot(), nil)
    }

    /// Whether a frozen copy holds an object.
    func contains(_ member: PersistentObject) -> Bool {
        if lookup == nil { lookup = Set(members.map(ObjectIdentifier.init)) }
        return lookup?.contains(ObjectIdentifier(member)) == true
    }

    /// Changes a frozen copy.
    func apply(_ edit: ListEdit) {
        switch edit {
        case .none: break
        case .append(let member):
            guard !contains(member) else { return }
            members.append(member)
            lookup?.insert(ObjectIdentifier(member))
        case .insert(let added, let position):
            for member in added { apply(.append(member)) }
            guard let position else { return }
            let offsets: [Int64] = added.compactMap { member in members.lastIndex { $0 === member }.map(Int64.init) }
            apply(.reorder(.place(offsets.withoutRepeats(), at: position)))
        case .remove(let removed):
            let unwanted = Set(removed.map(ObjectIdentifier.init))
            members.removeAll { unwanted.contains(ObjectIdentifier($0)) }
            lookup?.subtract(unwanted)
        case .reorder(let reordering):
            var offsets: [Int64] = members.indices.map(Int64.init)
            _ = reordering.apply(to: &offsets, formerCount: 0)
            members = offsets.map { members[Int($0)] }
        }
    }
}
