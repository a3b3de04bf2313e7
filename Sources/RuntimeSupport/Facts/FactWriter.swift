import SchemaStore

/// Gives some facts the values that they had, by ordinary edits. The session must be on one snapshot.
///
/// Rows that return are inserted or undeleted first. Then come values and links, then the deletes, and last the orders.
/// A row that goes is first unlinked from all that stay, so no delete rule has anything to act on.
struct FactWriter {
    private let graph: ObjectGraph
    private let original: FactChanges
    /// The same, by the keys that the rows have in the graph.
    private var changes: FactChanges = [:]
    private var reader: FactReader

    private var objects: IdentityMap { graph.objects }
    private var work: UnitOfWork { UnitOfWork(graph: graph) }

    init(_ changes: FactChanges, in graph: ObjectGraph) {
        (self.graph, original, reader) = (graph, changes, FactReader(graph, deleting: graph.objects.deletes))
        findRestoredRows()
    }

    /// Loads all that `write` needs, and throws `conflict` unless every fact is as the changes left it, or found it.
    mutating func check() throws {
        var (edited, linked, changingLife): ([KeyGroup], [KeyGroup], [KeyGroup]) = ([], [], [])
        for (fact, change) in changes {
            if fact.kind == .life { changingLife.add(fact.key, in: fact.table) }
            if fact.kind == .life || fact.kind == .value { edited.add(fact.key, in: fact.table) }
            for row in [fact, fact.destination(with: change.before)] {
                if let row { linked.add(row.key, in: row.table) }
            }
        }
        try reader.addEdits()
        try reader.addRows(edited, withColumns: true)
        try reader.addRows(linked, withColumns: false)
        try reader.addLinks(of: changingLife)
        for (fact, change) in changes where fact.kind != .order && fact.kind != .departure {
            guard canRevert(fact, change) else { throw conflict(over: fact) }
        }
        // Whatever else a row that goes has gained is another writer's, and would go with it.
        for fact in reader.facts.keys where changes[fact] == nil && fact.kind != .departure && !isStamp(fact) {
            let value: FactValue = reader.visibleValue(of: fact)
            guard value.isPresent, touches(fact, value, where: { !$0.before.isPresent }) else { continue }
            throw conflict(over: fact)
        }
    }

    mutating func write() {
        let returning: [(life: Fact, entity: EntityMap, rank: Int64)] = changes.compactMap { fact, change in
            if case .row(let entity, let rank) = change.before.content { (fact, entity, rank) } else { nil }
        }
        for row in returning.sorted(by: { $0.rank < $1.rank }) where reader.facts[row.life] == nil {
            Restorer(graph: graph).restore(row.entity, key: row.life.key)
        }
        findRestoredRows()
        var targets: [Fact: FactValue] = changes.mapValues(\.before)
        // An undeleted row shows again what it was given just before its delete.
        for (fact, change) in reader.facts where targets[fact] == nil && change.after.isPresent {
            if touches(fact, change.after, where: \.before.isPresent) { targets[fact] = .absent }
        }
        for (fact, target) in targets where fact.kind != .life && fact.kind != .order {
            if reader.facts[fact]?.after.isSame(as: target) != true { set(fact, to: target) }
        }
        var (returned, gone): (KeyMap<Void>, [KeyGroup]) = (KeyMap(), [])
        for (fact, change) in changes where fact.kind == .life {
            if change.before.isPresent {
                returned.insert((), at: fact.table.tag(fact.key))
            } else if reader.visibleValue(of: fact).isPresent {
                gone.add(fact.key, in: fact.table)
            }
        }
        Restorer(graph: graph).replaceDeletes(adding: gone, sparing: returned)
        for (fact, change) in changes where fact.kind == .order { restoreOrder(fact, change) }
        graph.session?.forgetUnsavedChanges()
        graph.positions.advance(.reset)
    }

    private mutating func findRestoredRows() {
        var keys: KeyMap<Int64> = KeyMap()
        for node in graph.changes.inserted where node.lastingKey != node.key {
            keys.insert(node.key, at: node.entity.table.tag(node.lastingKey))
        }
        changes = keys.isEmpty ? original : original.rekeyed { keys[$0.tag($1)] ?? $1 }
    }

    // MARK: Checking

    private func canRevert(_ fact: Fact, _ change: FactChange) -> Bool {
        if fact.kind == .life {
            // A row that is missing, where this context has yet to delete it, was deleted by another writer.
            return !change.before.isPresent || reader.facts[fact] != nil
                || objects.node(fact.key, in: fact.table)?.state != .stored
        }
        let present: FactValue = reader.visibleValue(of: fact)
        let isKnown: Bool = present.isSame(as: change.after) || present.isSame(as: change.before)
        guard isKnown || fact.kind == .pair || isStamp(fact) else { return false }
        return !change.before.isPresent
            || (willLive(fact.life) && fact.destination(with: change.before).map(willLive) != false)
    }

    private func willLive(_ life: Fact) -> Bool {
        changes[life]?.before.isPresent ?? (reader.facts[life] != nil ? reader.visibleValue(of: life).isPresent : false)
    }

    /// Whether a fact is about a row whose life changes in a certain way, or leads to one.
    private func touches(_ fact: Fact, _ value: FactValue, where isMeant: (FactChange) -> Bool) -> Bool {
        [fact.life, fact.destination(with: value)].contains { $0.flatMap { changes[$0] }.map(isMeant) == true }
    }

    /// Every save moves these, an undo's included.
    private func isStamp(_ fact: Fact) -> Bool { (fact.property as? AttributeMap)?.declaration.isSetOnUpdate == true }

    private func conflict(over fact: Fact) -> PersistenceError {
        let text: String = "was changed or deleted by another writer, so nothing was undone or redone"
        return fact.property.map { PersistenceError(.conflict, at: $0, text) }
            ?? PersistenceError(.conflict, "a \(fact.table.name) \(text)", entity: fact.table.name)
    }

    // MARK: Writing

    private func set(_ fact: Fact, to target: FactValue) {
        guard let property = fact.property, let node = node(fact.life) else { return }
        let isGoing: Bool = goes(fact.life)
        guard let relationship = fact.relationship else {
            if !isGoing { set(property.slot, of: node, to: target) }
            return
        }
        if fact.kind == .departure {
            node.annotate().departures.removeAll { $0 == relationship.number }
            if target.isPresent { node.annotate().departures.append(relationship.number) }
            return work.markDirty(node, of: nil)
        }
        let rules = InverseRules(graph: graph, notesDepartures: false)
        let present: FactValue = node[relationship].map { FactValue(content: .link($0)) } ?? .absent
        // Rows that go together stay linked, as they do in any delete.
        guard let other = fact.destination(with: target.isPresent ? target : present), !isGoing || !goes(other) else {
            return
        }
        if !target.isPresent, fact.kind == .value { return rules.assign(nil, to: relationship, of: node) }
        guard let member = self.node(other) else { return }
        if target.isPresent { return rules.link(node, relationship, to: member) }
        rules.unlink(node, relationship, from: member)
    }

    private func set(_ slot: Int, of node: Node, to target: FactValue) {
        work.willChange(slot, of: node)
        if case .attribute(let value) = target.content {
            node.write(value, at: slot)
        } else {
            node.write(.null, at: slot)
        }
        node.annotations?.assignedStamps.removeAll { $0 == slot }
        if node.isEdited(slot) { node.noteAssignment(to: slot) }
        work.markDirty(node, at: slot)
    }

    /// Moves only the members that the change had moved or removed, so another writer's moves stay.
    private func restoreOrder(_ fact: Fact, _ change: FactChange) {
        guard let relationship = fact.relationship, !goes(fact.life), let owner = node(fact.life),
            let list = ListReader(graph, relationship, of: owner).load()
        else { return }
        let wanted: [Int64] = change.before.members
        var stayed: [Int64] = change.after.members.filter(Set(wanted).contains)
        let others = Set(stayed)
        let moved: [Int64] =
            Reordering.arrange(wanted).apply(to: &stayed, formerCount: 0) + wanted.filter { !others.contains($0) }
        guard !moved.isEmpty else { return }
        list.move(moved, asIn: wanted, isLogged: owner.state == .stored)
        work.markDirty(owner, at: relationship.slot)
    }

    private func goes(_ life: Fact) -> Bool {
        changes[life].map { !$0.before.isPresent } ?? objects.isDeleted(life.key, in: life.table)
    }

    private func node(_ life: Fact) -> Node? {
        if life.key.isRowKey {
            do { try Loader(graph: graph).loadMissing([life.key], of: life.table) } catch { graph.errors.record(error) }
        }
        return objects.node(life.key, in: life.table).flatMap { $0.isManaged ? $0 : nil }
    }
}
