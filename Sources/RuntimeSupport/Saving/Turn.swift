/// The changes of one turn of the main actor, or of several turns that can only be saved together.
struct Turn {
    /// By the tagged keys that they had when they were changed, which they keep until they are saved.
    private var nodes: KeyMap<Node> = KeyMap()
    /// The deletes that the app asked for.
    var roots: [KeyGroup] = []
    /// A failure of a getter or a setter, on which the edits may rest.
    var failure: PersistenceError?

    /// Why it could not be saved alone, if nothing has joined it since.
    var error: PersistenceError?

    init() {}

    /// All the unsaved changes of a graph.
    init(allOf graph: ObjectGraph) {
        for node in graph.changes.dirty { add(node) }
        roots = graph.objects.deletes.roots
    }

    var isEmpty: Bool { nodes.isEmpty && roots.isEmpty }

    func contains(_ node: Node) -> Bool { nodes.contains(node.tag) }

    /// The deletes that have not been taken back.
    func pendingRoots(in graph: ObjectGraph) -> [KeyGroup] { roots.filtered(graph.objects.deletes.isRoot) }

    func hasChanges(in graph: ObjectGraph) -> Bool {
        nodes.values.contains(where: \.hasChanges) || !pendingRoots(in: graph).isEmpty
    }

    mutating func add(_ node: Node) { nodes.insert(node, at: node.tag) }

    mutating func merge(_ other: Turn) {
        for node in other.nodes.values { add(node) }
        roots.merge(other.roots)
        failure = failure ?? other.failure
    }

    /// The rows that the turn has to do with.
    func footprint(in graph: ObjectGraph) -> Footprint {
        var footprint = Footprint()
        let pending: [KeyGroup] = pendingRoots(in: graph)
        // Deletes that are allowed only along with another turn's could reach anything that is marked.
        for group in pending.isEmpty ? [] : (Deleter(graph: graph).allowed(pending) ?? graph.objects.deletes).groups {
            for key in group.keys { footprint.addedOrDeleted.insert(group.table.tag(key)) }
        }
        footprint.changed = footprint.addedOrDeleted
        for node in nodes.values {
            footprint.changed.insert(node.tag)
            if node.state == .inserted { footprint.addedOrDeleted.insert(node.tag) }
            for relationship in node.entity.relationships {
                for key in node.changedLinks(relationship) {
                    footprint.linked.insert(relationship.destination.table.tag(key))
                }
            }
        }
        return footprint
    }
}

/// Rows, by their tagged keys.
struct Footprint {
    var changed: Set<Int64> = []
    var addedOrDeleted: Set<Int64> = []
    /// The destinations of links that were made or undone.
    var linked: Set<Int64> = []

    /// Whether saving one without the other could tear an edit apart, or let a cascade take what was moved away.
    func overlaps(_ other: Footprint) -> Bool {
        !changed.isDisjoint(with: other.changed) || !linked.isDisjoint(with: other.addedOrDeleted)
            || !other.linked.isDisjoint(with: addedOrDeleted)
    }

    mutating func merge(_ other: Footprint) {
        changed.formUnion(other.changed)
        addedOrDeleted.formUnion(other.addedOrDeleted)
        linked.formUnion(other.linked)
    }
}

extension Node {
    fileprivate func changedLinks(_ relationship: RelationshipMap) -> [Int64] {
        if relationship.isToMany { return unsavedMembers(relationship) + (list(relationship)?.removed ?? []) }
        guard state == .inserted || isEdited(relationship.slot) else { return [] }
        return [self[relationship], originalKey(at: relationship.slot)].compactMap { $0 }
    }
}
