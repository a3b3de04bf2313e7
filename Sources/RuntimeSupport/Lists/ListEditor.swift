/// One call that changes a list. It can be applied to an array, or to the model.
enum ListEdit {
    case append(PersistentObject)
    /// Without a position, they are appended.
    case insert([PersistentObject], at: Int?)
    case remove([PersistentObject])
    case reorder(Reordering)
}

/// Turns a change to one to-many of one object into edits of its links.
struct ListEditor {
    private let relationship: RelationshipMap
    private let owner: PersistentObject

    init(_ relationship: RelationshipMap, of owner: PersistentObject) {
        self.relationship = relationship
        self.owner = owner
    }

    /// A link can move the owner to another graph, so this is not kept.
    private var reader: ListReader { ListReader(owner.makeGraph(), relationship, of: owner.node) }

    /// The caller makes it one operation.
    func apply(_ edit: ListEdit) {
        var isAppend: Bool = false
        switch edit {
        case .append(let member):
            append(member)
            isAppend = true
        case .insert(let members, let position):
            for member in members { append(member) }
            if let position { owner.apply(.reorder(relationship, .place(keys(of: members), at: position))) }
            isAppend = position == nil
        case .remove(let members):
            for member in members { owner.apply(.remove(member, from: relationship)) }
        case .reorder(let reordering):
            if case .reverse = reordering { noteOwnEdit() }
            owner.apply(.reorder(relationship, reordering))
        }
        noteOwnEdit(isAppend: isAppend)
    }

    /// Edits only what differs.
    func replaceAll(with wanted: [PersistentObject]) {
        guard let graph = owner.graph else {
            for member in wanted { append(member) }
            return
        }
        graph.notifier.operation {
            let work = UnitOfWork(graph: graph)
            if work.dropsEdit(to: owner.node, at: relationship.slot) { return }
            work.withdrawRefusedLinks(relationship, of: owner.node)
            let present: [PersistentObject] = reader.snapshot()
            let kept = Set(wanted.map(key))
            for member in present where !kept.contains(key(of: member)) { owner.apply(.remove(member, from: relationship)) }
            // A member that has been deleted is still linked, and to name it changes nothing.
            let list: MemberList? = reader.load()
            for member in wanted where member.graph !== owner.graph || list?.contains(key(of: member)) != true { append(member) }
            noteOwnEdit()
            if relationship.isOrdered { owner.apply(.reorder(relationship, .arrange(keys(of: wanted)))) }
            noteOwnEdit()
        }
    }

    private func append(_ member: PersistentObject) {
        if member.node.unloadedKey(in: relationship, of: owner.node) == nil { owner.link(relationship, to: member) }
    }

    private func noteOwnEdit(isAppend: Bool = false) {
        owner.node.list(relationship)?.view.positions.noteOwnEdit(isAppend: isAppend)
    }

    /// One of this list's own placeholders goes by the member that it stands for.
    private func key(of member: PersistentObject) -> Int64 {
        member.node.unloadedKey(in: relationship, of: owner.node) ?? (member.graph === owner.graph ? member.node.key : -1)
    }

    /// The keys of those that are members, each once.
    private func keys(of members: [PersistentObject]) -> [Int64] {
        guard let list = reader.load() else { return [] }
        var seen: Set<Int64> = []
        return members.map(key).filter { list.contains($0) && seen.insert($0).inserted }
    }
}
