/// Changes both sides of a link at once. The nodes are in this graph, and a new link's ends are not deleted.
///
/// A one-to-many is stored in the member's column, so `ursula.books.append(book)` is `book.author = ursula`. That takes
/// the book out of its last author's list, if that author is in memory, and logs it in Ursula's without loading it. A
/// one-to-one has a column at each end, and both former partners let go.
struct InverseRules {
    let graph: ObjectGraph
    /// Whether an object that is unlinked may become an orphan. An undo only puts things back as they were.
    var notesDepartures: Bool = true

    private var work: UnitOfWork { UnitOfWork(graph: graph) }
    private var loader: Loader { Loader(graph: graph) }

    func link(_ owner: Node, _ relationship: RelationshipMap, to member: Node) {
        if relationship.inverse == nil { member.marks.isHeldOneWay = true }
        if !relationship.isToMany { return assign(member, to: relationship, of: owner) }
        if let foreignKey = relationship.foreignKey { return assign(owner, to: foreignKey, of: member) }
        // Freezing may load a list, which then knows whether it has the pair.
        let own: MemberList = listToChange(relationship, of: owner)
        let other: MemberList? = relationship.inverse.map { listToChange($0, of: member) }
        if knownMembership(of: member, other, in: owner, own) == true { return }
        append(member, to: own, relationship, of: owner)
        if let other, other !== own, let inverse = relationship.inverse {
            append(owner, to: other, inverse, of: member)
        }
        if owner.isManaged { graph.changes.addLink(relationship, from: owner, to: member.key, isLinked: true) }
    }

    func unlink(_ owner: Node, _ relationship: RelationshipMap, from member: Node) {
        if let foreignKey = relationship.foreignKey {
            loader.refreshLinks(foreignKey, of: member)
            if member[foreignKey] == owner.key { assign(nil, to: foreignKey, of: member) }
            return
        }
        let own: MemberList = listToChange(relationship, of: owner)
        let other: MemberList? = relationship.inverse.map { listToChange($0, of: member) }
        // What was never a member must not become an orphan.
        if relationship.deletesOrphans || relationship.inverse?.deletesOrphans == true {
            _ = ListReader(graph, relationship, of: owner).load()
        }
        if knownMembership(of: member, other, in: owner, own) == false { return }
        noteDeparture(of: member, from: relationship)
        noteDeparture(of: owner, from: relationship.inverse)
        remove(member, from: own, relationship, of: owner)
        if let other, let inverse = relationship.inverse { remove(owner, from: other, inverse, of: member) }
        if owner.isManaged { graph.changes.addLink(relationship, from: owner, to: member.key, isLinked: false) }
    }

    func assign(_ destination: Node?, to relationship: RelationshipMap, of owner: Node) {
        // A stale value is otherwise left as it is, so that replacing it is a conflict.
        if owner[relationship] == destination?.key { loader.refreshLinks(relationship, of: owner) }
        if owner[relationship] == destination?.key { return }
        if let inverse = relationship.inverse, inverse.isToMany {
            if let key = owner[relationship], let former = graph.objects.node(key, in: relationship.destination.table),
                former.entity.has(inverse)
            {
                remove(owner, from: listToChange(inverse, of: former), inverse, of: former)
            }
            if let destination { append(owner, to: listToChange(inverse, of: destination), inverse, of: destination) }
        } else if let inverse = relationship.inverse {
            if let partner = ToOneReader(graph, relationship, of: owner).linkedNode() { release(inverse, of: partner) }
            if let destination {
                if let rival = ToOneReader(graph, inverse, of: destination).linkedNode() {
                    release(relationship, of: rival)
                }
                write(owner.key, to: inverse, of: destination)
            }
        }
        write(destination?.key, to: relationship, of: owner)
        if owner.isManaged, let destination {
            graph.changes.addLink(relationship, from: owner, to: destination.key, isLinked: true)
        }
    }

    /// After a refresh, an edited one-to-one replaces whatever links the store holds at its two ends. So their other ends
    /// let go.
    func rebaseOneToOnes(of owner: Node) {
        for relationship in owner.entity.toOnes where owner.isEdited(relationship.slot) {
            guard let inverse = relationship.inverse, !inverse.isToMany else { continue }
            let former: Int64? = owner.originalKey(at: relationship.slot)
            if former != owner[relationship], let partner = holder(former, of: inverse), partner[inverse] == owner.key {
                write(nil, to: inverse, of: partner)
            }
            // The far end was no edit if it had been read before another writer changed it.
            guard let partner = holder(owner[relationship], of: inverse), partner[inverse] != owner.key else {
                continue
            }
            if let rival = holder(partner[inverse], of: relationship), rival[relationship] == partner.key {
                write(nil, to: relationship, of: rival)
            }
            write(owner.key, to: inverse, of: partner)
        }
    }

    /// The row with a key, if it exists and has the relationship.
    private func holder(_ key: Int64?, of relationship: RelationshipMap) -> Node? {
        loader.existingNode(key, in: relationship.owner.table).flatMap { $0.entity.has(relationship) ? $0 : nil }
    }

    /// Empties the far end of a one-to-one. It is read first, since nil over a stale nil would be no edit.
    private func release(_ relationship: RelationshipMap, of node: Node) {
        loader.refreshLinks(relationship, of: node)
        write(nil, to: relationship, of: node)
    }

    /// Changes one to-one and nothing else.
    private func write(_ key: Int64?, to relationship: RelationshipMap, of owner: Node) {
        if let last = owner[relationship] {
            // Each end of a one-to-one is written in turn, so this covers both.
            noteDeparture(of: owner, from: relationship.inverse)
            if key == nil, relationship.isRequired { owner.annotate().lastDestinations[relationship.slot] = last }
            // The save that deleted the destination emptied the column.
            if graph.objects.tombstones.contains(relationship.destination.table.tag(last)),
                !owner.isEdited(relationship.slot)
            {
                owner[relationship] = nil
            }
        }
        owner.write(key.map(SlotValue.integer) ?? .null, at: relationship.slot)
        work.markDirty(owner, at: relationship.slot)
    }

    private func noteDeparture(of member: Node, from relationship: RelationshipMap?) {
        guard let relationship, relationship.deletesOrphans, notesDepartures, member.isManaged else { return }
        if !member.annotate().departures.contains(relationship.number) {
            member.annotate().departures.append(relationship.number)
        }
        work.markDirty(member, of: nil)
    }

    /// A to-many, with the app's copies of it frozen.
    @inline(never)
    private func listToChange(_ relationship: RelationshipMap, of owner: Node) -> MemberList {
        graph.copies.freeze(relationship, of: owner, in: graph)
        let list: MemberList = owner.makeList(relationship)
        // A join's list with unsaved moves is brought up to date, or appending one of its members would move that to the end.
        if list.hasMoves, relationship.pairs.isJoin { _ = ListReader(graph, relationship, of: owner).load() }
        return list
    }

    /// Whether a join table would hold the pair, if either side's list can tell without loading.
    private func knownMembership(of member: Node, _ other: MemberList?, in owner: Node, _ own: MemberList) -> Bool? {
        let isOwnLoaded: Bool = graph.freshness.isLoaded(own, of: owner)
        if let other, graph.freshness.isLoaded(other, of: member), !isOwnLoaded || other.roughCount < own.roughCount {
            return other.contains(owner.key)
        }
        return isOwnLoaded ? own.contains(member.key) : nil
    }

    private func append(_ member: Node, to list: MemberList, _ relationship: RelationshipMap, of owner: Node) {
        // A member that was never saved comes into a one-to-many only by its own column, which has just changed.
        let mayBeListed: Bool = member.state == .stored || relationship.pairs.isJoin
        if mayBeListed, list.isComplete, !graph.freshness.isLoaded(list, of: owner), list.contains(member.key) {
            // A list from an earlier epoch is sure only of its own edits, and an earlier append keeps its place.
            if list.added.contains(member.key) { return }
            list.drop(member.key)
        }
        list.append(member.key, isLogged: owner.state == .stored)
        if let view = list.view {
            view.append(member.key, isLast: standsLast(member, in: view, relationship, of: owner))
        }
        work.markDirty(owner, at: relationship.slot)
    }

    private func standsLast(_ member: Node, in view: ListView, _ relationship: RelationshipMap, of owner: Node) -> Bool
    {
        guard view.isCurrent, !relationship.isOrdered, let last = view.positions.keys.last else { return true }
        return relationship.sortKeys.isEmpty
            && (owner.state == .detached
                || graph.objects.rank(of: last, in: relationship.destination.table) < member.rank)
    }

    private func remove(_ member: Node, from list: MemberList, _ relationship: RelationshipMap, of owner: Node) {
        list.remove(
            member.key, isLogged: relationship.pairs.isJoin && owner.state == .stored && member.state == .stored)
        work.markDirty(owner, at: relationship.slot)
    }
}
