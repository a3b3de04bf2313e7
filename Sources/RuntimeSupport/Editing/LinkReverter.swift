/// Takes back single edits, so that both ends of each link are as the store has them.
///
/// That differs from making the opposite edit: a member returns to its former owner, and to its place in that one's list.
struct LinkReverter {
    let graph: ObjectGraph

    private var rules: InverseRules { InverseRules(graph: graph, notesDepartures: false) }
    private var work: UnitOfWork { UnitOfWork(graph: graph) }

    /// Takes back the edit to an attribute or a to-one.
    func revert(_ slot: Int, of node: Node) {
        if let toOne = node.entity.properties[slot] as? RelationshipMap { return withdraw(toOne, of: node) }
        work.willChange(slot, of: node)
        node.revert(slot)
        node.annotations?.assignedStamps.removeAll { $0 == slot }
        work.markDirty(node, at: slot)
    }

    /// Takes back all of a node's unsaved links and moves, but for the links among the objects that `stayTogether`.
    func withdrawLinks(of node: Node, stayTogether: (_ tag: Int64) -> Bool = { _ in false }) {
        func staysLinked(_ tag: Int64) -> Bool { stayTogether(node.tag) && stayTogether(tag) }
        for relationship in node.entity.relationships {
            let table: TableMap = relationship.destination.table
            guard relationship.isToMany else {
                if node[relationship].map({ staysLinked(table.tag($0)) }) != true { withdraw(relationship, of: node) }
                continue
            }
            var keys: [Int64] = node.unsavedMembers(relationship) + (node.list(relationship)?.removed ?? [])
            if let toOne = relationship.foreignKey, node.state == .stored {
                do {
                    try graph.session?.loadLinks(relationship, at: .owner, [node.key]) { _, key in
                        if graph.objects.node(key, in: table)?.isEdited(toOne.slot) == true { keys.append(key) }
                    }
                } catch { graph.errors.record(error) }
            }
            for key in keys where !staysLinked(table.tag(key)) {
                if let member = graph.objects.node(key, in: table) { withdraw(member, from: relationship, of: node) }
            }
            guard node.state == .stored, let list = node.list(relationship), list.hasEdits || !keys.isEmpty else {
                continue
            }
            list.revert()
            work.markDirty(node, at: relationship.slot)
        }
        guard node.state != .stored else { return }
        for (holder, relationship) in oneWayHolders(of: node) where holder.isManaged && !staysLinked(holder.tag) {
            if relationship.isToMany {
                rules.unlink(holder, relationship, from: node)
            } else {
                withdraw(relationship, of: holder)
            }
        }
    }

    /// Whatever holds an unsaved object through a one-way relationship was given it since the last save, or is in no context.
    func oneWayHolders(of node: Node) -> [(holder: Node, relationship: RelationshipMap)] {
        var found: [(holder: Node, relationship: RelationshipMap)] = []
        for relationship in node.entity.table.incoming where relationship.inverse == nil && node.marks.isHeldOneWay {
            let given: [Node] = (graph.changes.newHolders(through: relationship)?[node.key] ?? []).compactMap {
                graph.objects.node($0, in: relationship.owner.table)
            }
            for holder in given + graph.objects.detached where holder.entity.has(relationship) {
                let holds: Bool =
                    relationship.isToMany
                    ? holder.unsavedMembers(relationship).contains(node.key) : holder[relationship] == node.key
                if holds { found.append((holder, relationship)) }
            }
        }
        return found
    }

    private func withdraw(_ member: Node, from toMany: RelationshipMap, of owner: Node) {
        if let toOne = toMany.foreignKey { return withdraw(toOne, of: member) }
        guard owner.state == .stored, member.state == .stored else { return rules.unlink(owner, toMany, from: member) }
        if let inverse = toMany.inverse { forgetEdits(of: owner, in: inverse, of: member) }
    }

    private func withdraw(_ toOne: RelationshipMap, of node: Node) {
        guard node.state != .stored || node.isEdited(toOne.slot) else { return }
        let present: Node? = self.node(node[toOne], of: toOne.destination)
        let former: Node? = self.node(node.originalKey(at: toOne.slot), of: toOne.destination)
        rules.assign(former, to: toOne, of: node)
        node.revert(toOne.slot)
        work.markDirty(node, at: toOne.slot)
        guard let inverse = toOne.inverse else { return }
        if inverse.isToMany {
            if let former { forgetEdits(of: node, in: inverse, of: former) }
        } else if let present, present[inverse] == nil,
            let displaced = self.node(present.originalKey(at: inverse.slot), of: toOne.owner)
        {
            if displaced[toOne] == nil, displaced.originalKey(at: toOne.slot) == present.key {
                rules.assign(displaced, to: inverse, of: present)
            } else if displaced == node {
                // The two ends were read at different times, so the link was no edit at that end.
                present.revert(inverse.slot)
            }
        }
    }

    private func forgetEdits(of member: Node, in toMany: RelationshipMap, of owner: Node) {
        graph.copies.freeze(toMany, of: owner, in: graph)
        owner.list(toMany)?.forgetEdits(of: member.key)
        graph.freshness.outdate(owner.list(toMany))
        work.markDirty(owner, at: toMany.slot)
    }

    private func node(_ key: Int64?, of entity: EntityMap) -> Node? {
        Loader(graph: graph).existingNode(key, in: entity.table)
    }
}
