import SchemaStore

/// Inserts a new object, or gives its values and links to the one that has its unique key.
struct Upsert {
    let graph: ObjectGraph
    let new: PersistentObject

    private var node: Node { new.node }

    /// Looks among the objects of `entity`, and returns the one that is in the context.
    func run(among entity: EntityMap, by slots: [Int?]) throws -> PersistentObject {
        let name: String = node.entity.name
        guard let unique = node.entity.uniques.first(where: { Set($0.properties.map(\.slot)) == Set(slots) }) else {
            throw PersistenceError(
                .invalidQuery, "an upsert needs the keys of one of \(name)'s unique constraints", entity: name,
                rule: "unique")
        }
        try node.encodeBoxes()
        if node.annotations?.absence == .discarded { node.annotations?.absence = nil }
        guard let existing = try match(among: entity, by: unique.properties) else {
            UnitOfWork(graph: graph).apply(.insert, to: new)
            return new
        }
        guard existing.node.entity === node.entity else {
            throw PersistenceError(
                .uniqueViolation, "the key of the upserted \(name) belongs to an object that cannot take its values",
                entity: unique.owner.name, property: unique.properties.map(\.path.name).joined(separator: ", "),
                rule: "unique")
        }
        guard Adoption(graph: graph).adopt(new) else {
            throw PersistenceError(.wrongContext, "the upserted \(name) is linked into another context", entity: name)
        }
        try graph.notifier.operation {
            // The fetch left an edited object's values alone, and a new value that equals a stale one would be no edit.
            if !graph.freshness.hasValues(existing.node) {
                try RowReader(graph: graph).load([existing.node.key], of: node.entity.table, .attributes)
            }
            giveValues(to: existing)
            giveLinks(to: existing)
            if node.marks.isHeldOneWay { giveOneWayHolders(to: existing) }
            // With no links left, no rule has anything to act on.
            if node.isManaged { try Deleter(graph: graph).delete(KeyGroup(table: node.entity.table, keys: [node.key])) }
        }
        // An app that goes on with it would find its edits saved on the first launch, and lost on the next.
        node.annotate().absence = .discarded
        return existing
    }

    private func match(among entity: EntityMap, by keys: [Property]) throws -> PersistentObject? {
        // A key that is nil throughout would match any object that lacks it too, and a to-one that is nil because its
        // link was refused would match the wrong one.
        guard node.key.isProvisional, !graph.objects.isDeleted(node),
            keys.contains(where: { !node.values[$0.slot].isNull }),
            !keys.contains(where: { new.graph?.errors.hasRefusedLink($0, of: node) == true })
        else { return nil }
        var plan = QueryPlan(limit: 1)
        let path = Path(scope: plan.scope)
        plan.conditions = [Term(.compare(Term(.key(path)), .equal, Term(.object(new)))).negated]
        for property in keys {
            let value: SQLValue = node.values[property.slot].stored
            guard property is RelationshipMap else {
                plan.conditions.append(
                    Term(.compare(Term(.attribute(path, slot: property.slot)), .equal, Term(.value(value)))))
                continue
            }
            // A destination that has been deleted is not the same as none, and matches nothing.
            let destination: Term.Kind =
                new.destination(at: property.slot).map(Term.Kind.object) ?? .value(value == .null ? .null : nil)
            plan.conditions.append(Term(.compare(Term(.key(path.appending(property.slot))), .equal, Term(destination))))
        }
        var found: PersistentObject?
        try QueryRunner(graph: graph).fetch(entity, plan) { found = $0 }
        return found
    }

    private func giveValues(to existing: PersistentObject) {
        for attribute in node.entity.attributes
        where !existing.node.values[attribute.slot].isStored(like: node.values[attribute.slot]) {
            if attribute.declaration.swiftName == "id", attribute.declaration.defaultValue == .random { continue }
            existing.apply(.setValue(node[attribute.slot], slot: attribute.slot))
        }
    }

    private func giveLinks(to existing: PersistentObject) {
        for relationship in node.entity.relationships {
            let linked: [PersistentObject]
            if relationship.isToMany {
                linked = ListReader(graph, relationship, of: node).snapshot()
                ListEditor(relationship, of: new).replaceAll(with: [])
            } else {
                linked = new.destination(at: relationship.slot).map { [$0] } ?? []
                new.apply(.clear(relationship))
            }
            for object in linked { existing.link(relationship, to: object === new ? existing : object) }
        }
    }

    /// Whatever holds an unsaved object was given it since the last save, or is in no context.
    private func giveOneWayHolders(to existing: PersistentObject) {
        for relationship in node.entity.table.incoming where relationship.inverse == nil {
            let given: [Node] = (graph.changes.newHolders(through: relationship)?[node.key] ?? []).compactMap {
                graph.objects.node($0, in: relationship.owner.table)
            }
            for holder in given + graph.objects.detached
            where holder.entity.has(relationship) && !graph.objects.isDeleted(holder) {
                if !relationship.isToMany {
                    if holder[relationship] == node.key { graph.object(for: holder).link(relationship, to: existing) }
                } else if holder.unsavedMembers(relationship).contains(node.key) {
                    let members: [PersistentObject] = ListReader(graph, relationship, of: holder).snapshot()
                    ListEditor(relationship, of: graph.object(for: holder)).replaceAll(
                        with: members.map { $0 === new ? existing : $0 })
                }
            }
        }
    }
}
