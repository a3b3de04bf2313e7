/// One call that changes a list. It can be applied to an array, or to the model.
enum ListEdit {
    case none
    case append(PersistentObject)
    /// Without a position, they are appended.
    indirect case insert([PersistentObject], at: Int?)
    indirect case remove([PersistentObject])
    indirect case reorder(Reordering)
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

    /// Applies the edit of a value that was read from this very list, and is still live.
    @inline(never)
    static func writeBack(_ edit: ListEdit, of copy: ListCopy, to owner: PersistentObject, in graph: ObjectGraph) {
        graph.notifier.operation {
            guard !UnitOfWork(graph: graph).dropsEdit(to: owner.node, at: copy.slot), copy.isEdited else { return }
            copy.isEdited = false
            let relationship: RelationshipMap = owner.node.entity.relationship(at: copy.slot)
            graph.copies.exempting(copy) {
                // Appending is what loops do, and this spares it the references that an editor holds.
                switch edit {
                case .append(let member): append(member, to: relationship, of: owner)
                default: ListEditor(relationship, of: owner).apply(edit)
                }
            }
            if owner.graph !== graph { graph.copies.freeze(copy, in: owner.makeGraph()) }
        }
    }

    private func apply(_ edit: ListEdit) {
        switch edit {
        case .none: return
        case .append(let member): return append(member)
        case .insert(let members, let position):
            for member in members { append(member) }
            guard let position else { return }
            owner.apply(.reorder(relationship, .place(keys(of: members), at: position)))
        case .remove(let members):
            for member in members { owner.apply(.remove(member, from: relationship)) }
        case .reorder(let reordering):
            if case .reverse = reordering { noteOwnEdit() }
            owner.apply(.reorder(relationship, reordering))
        }
        noteOwnEdit()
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
            for member in present where !kept.contains(key(of: member)) {
                owner.apply(.remove(member, from: relationship))
            }
            // A member that has been deleted is still linked, and to name it changes nothing.
            let list: MemberList? = reader.load()
            for member in wanted where member.graph !== owner.graph || list?.contains(key(of: member)) != true {
                append(member)
            }
            noteOwnEdit()
            if relationship.isOrdered { owner.apply(.reorder(relationship, .arrange(keys(of: wanted)))) }
            noteOwnEdit()
        }
    }

    private static func append(_ member: PersistentObject, to relationship: RelationshipMap, of owner: PersistentObject)
    {
        if member.node.annotations != nil, member.node.unloadedKey(in: relationship, of: owner.node) != nil { return }
        owner.link(relationship, to: member)
        owner.node.list(relationship)?.view?.positions.noteOwnEdit(isAppend: true)
    }

    private func append(_ member: PersistentObject) { ListEditor.append(member, to: relationship, of: owner) }

    private func noteOwnEdit() { owner.node.list(relationship)?.view?.positions.noteOwnEdit(isAppend: false) }

    /// One of this list's own placeholders goes by the member that it stands for.
    private func key(of member: PersistentObject) -> Int64 {
        member.node.unloadedKey(in: relationship, of: owner.node)
            ?? (member.graph === owner.graph ? member.node.key : -1)
    }

    /// The keys of those that are members, each once.
    private func keys(of members: [PersistentObject]) -> [Int64] {
        guard let list = reader.load() else { return [] }
        return members.map(key).filter(list.contains).withoutRepeats()
    }
}
