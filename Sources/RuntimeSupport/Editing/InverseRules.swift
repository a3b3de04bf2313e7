import SchemaStore

/// Changes both sides of a link at once. The nodes are in this graph, and a new link's ends are not deleted.
///
/// A one-to-many is stored in the member's column, so `ursula.books.append(book)` is `book.author = ursula`. That takes
/// the book out of its last author's list, if that author is in memory, and logs it in Ursula's without loading it. A
/// one-to-one has a column at each end, and both former partners let go.
struct InverseRules {
    let graph: ObjectGraph

    private var work: UnitOfWork { UnitOfWork(graph: graph) }
    private var loader: Loader { Loader(graph: graph) }

    func link(_ owner: Node, _ relationship: RelationshipMap, to member: Node) {
        if relationship.inverse == nil { member.isHeldOneWay = true }
        if !relationship.isToMany { return assign(member, to: relationship, of: owner) }
        if let foreignKey = relationship.foreignKey { return assign(owner, to: foreignKey, of: member) }
        // Freezing may load a list, which then knows whether it has the pair.
        graph.copies.freeze(relationship, of: owner, in: graph)
        if let inverse = relationship.inverse { graph.copies.freeze(inverse, of: member, in: graph) }
        if knownMembership(of: member, in: relationship, of: owner) == true { return }
        append(member, to: relationship, of: owner)
        if let inverse = relationship.inverse, inverse !== relationship || owner !== member {
            append(owner, to: inverse, of: member)
        }
        if owner.isManaged { graph.changes.addLink(relationship, from: owner, to: member.key, isLinked: true) }
    }

    func unlink(_ owner: Node, _ relationship: RelationshipMap, from member: Node) {
        if let foreignKey = relationship.foreignKey {
            loader.refreshLinks(foreignKey, of: member)
            if member[foreignKey] == owner.key { assign(nil, to: foreignKey, of: member) }
            return
        }
        if knownMembership(of: member, in: relationship, of: owner) == false { return }
        remove(member, from: relationship, of: owner)
        if let inverse = relationship.inverse { remove(owner, from: inverse, of: member) }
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
                remove(owner, from: inverse, of: former)
            }
            if let destination {
                graph.copies.freeze(inverse, of: destination, in: graph)
                append(owner, to: inverse, of: destination)
            }
        } else if let inverse = relationship.inverse {
            if let partner = ToOneReader(graph, relationship, of: owner).linkedNode() { release(inverse, of: partner) }
            if let destination {
                if let rival = ToOneReader(graph, inverse, of: destination).linkedNode() { release(relationship, of: rival) }
                write(owner.key, to: inverse, of: destination)
            }
        }
        write(destination?.key, to: relationship, of: owner)
        if owner.isManaged, let destination {
            graph.changes.addLink(relationship, from: owner, to: destination.key, isLinked: true)
        }
    }

    /// After a refresh, an edited one-to-one replaces whatever link the store holds. So that link's other end lets go.
    func rebaseOneToOnes(of owner: Node) {
        for relationship in owner.entity.toOnes {
            guard let inverse = relationship.inverse, !inverse.isToMany,
                let key = owner.original(at: relationship.slot)?.integer, key != owner[relationship]
            else { continue }
            do { try loader.loadMissing([key], of: relationship.destination.table) } catch { graph.errors.record(error) }
            if let partner = graph.objects.node(key, in: relationship.destination.table), partner.entity.has(inverse),
                partner[inverse] == owner.key
            {
                write(nil, to: inverse, of: partner)
            }
        }
    }

    /// Empties the far end of a one-to-one. It is read first, since nil over a stale nil would be no edit.
    private func release(_ relationship: RelationshipMap, of node: Node) {
        loader.refreshLinks(relationship, of: node)
        write(nil, to: relationship, of: node)
    }

    /// Changes one to-one and nothing else.
    private func write(_ key: Int64?, to relationship: RelationshipMap, of owner: Node) {
        if let last = owner[relationship] {
            if key == nil, relationship.isRequired { owner.annotate().lastDestinations[relationship.slot] = last }
            // The save that deleted the destination emptied the column.
            if graph.objects.tombstones.contains(relationship.destination.table.tag(last)), !owner.isEdited(relationship.slot) {
                owner[relationship] = nil
            }
        }
        owner.write(key.map(SQLValue.integer) ?? .null, at: relationship.slot)
        work.markDirty(owner, at: relationship.slot)
    }

    /// Whether a join table would hold the pair, if either side's list can tell without loading.
    private func knownMembership(of member: Node, in relationship: RelationshipMap, of owner: Node) -> Bool? {
        // A list with unsaved moves is brought up to date, or appending one of its members would move that to the end.
        let own: MemberList = owner.makeList(relationship)
        if own.hasMoves { _ = ListReader(graph, relationship, of: owner).load() }
        let isOwnLoaded: Bool = graph.freshness.isLoaded(own, of: owner)
        if let inverse = relationship.inverse {
            let other: MemberList = member.makeList(inverse)
            if other.hasMoves { _ = ListReader(graph, inverse, of: member).load() }
            if graph.freshness.isLoaded(other, of: member), !isOwnLoaded || other.roughCount < own.roughCount {
                return other.contains(owner.key)
            }
        }
        return isOwnLoaded ? own.contains(member.key) : nil
    }

    private func append(_ member: Node, to relationship: RelationshipMap, of owner: Node) {
        let list: MemberList = owner.makeList(relationship)
        if list.isComplete, !graph.freshness.isLoaded(list, of: owner), list.contains(member.key) {
            // A list from an earlier epoch is sure only of its own edits, and an earlier append keeps its place.
            if list.added.contains(member.key) { return }
            list.drop(member.key)
        }
        list.append(member.key, isLogged: owner.state == .stored)
        list.view.append(member.key, isLast: standsLast(member, in: list, relationship, of: owner))
        work.markDirty(owner, at: relationship.slot)
    }

    private func standsLast(_ member: Node, in list: MemberList, _ relationship: RelationshipMap, of owner: Node) -> Bool {
        guard list.view.isCurrent, !relationship.isOrdered, let last = list.view.positions.keys.last else { return true }
        return relationship.sortKeys.isEmpty
            && (owner.state == .detached || graph.objects.rank(of: last, in: relationship.destination.table) < member.rank)
    }

    private func remove(_ member: Node, from relationship: RelationshipMap, of owner: Node) {
        graph.copies.freeze(relationship, of: owner, in: graph)
        owner.makeList(relationship).remove(
            member.key, isLogged: relationship.pairs.isJoin && owner.state == .stored && member.state == .stored)
        work.markDirty(owner, at: relationship.slot)
    }
}
