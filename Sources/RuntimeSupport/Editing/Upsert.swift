import SchemaStore

/// Inserts a new object, or gives its values and links to the one that has its unique key.
struct Upsert {
    let graph: ObjectGraph
    let new: PersistentObject
    /// The slots that an existing object takes. Nil stands for all, with the members of to-manys added to its own.
    var updated: [Int]?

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
        // An upsert of its parent or its child may have discarded it.
        let wasDiscarded: Bool = [.discarded, .discardedAlong].contains(node.annotations?.absence)
        if wasDiscarded { node.annotations?.absence = nil }
        // A key that is nil throughout would match any object that lacks it too.
        guard node.key.isProvisional, node.annotations?.restoredKey == nil,
            wasDiscarded || !graph.objects.isDeleted(node),
            unique.properties.contains(where: { !node.values[$0.slot].isNull }),
            let existing = try match(among: entity, by: unique.properties)
                ?? match(among: entity, by: unique.properties, inOtherSpellings: true)
        else {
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
            if !graph.freshness.hasValues(existing.node), updated != [] {
                try RowReader(graph: graph).load(
                    [existing.node.key], of: node.entity.table, updated == nil ? .attributes : .uneditedColumns)
            }
            giveValues(to: existing)
            giveOneWayHolders(to: existing)
            var managed: [KeyGroup] = []
            for discarded in giveLinks(to: existing) {
                if discarded.isManaged { managed.add(discarded.key, in: discarded.entity.table) }
                // An app that goes on with it would find its edits saved on the first launch, and lost on the next.
                discarded.annotate().absence = discarded == node ? .discarded : .discardedAlong
            }
            // With no links to other objects left, no rule has anything to act on.
            try Deleter(graph: graph).delete(managed)
        }
        return existing
    }

    /// Another object that has the same values, as a unique constraint sees them or else as Swift does.
    func match(among entity: EntityMap, by keys: [Property], inOtherSpellings: Bool = false) throws -> PersistentObject?
    {
        func isSpeltOtherwise(_ key: Property) -> Bool {
            inOtherSpellings && key.ignoring == nil && (key as? AttributeMap)?.declaration.type.scalar == .string
                && node.text(at: key.slot).map(Spellings.mayBeSeveral) == true
        }
        guard !inOtherSpellings || keys.contains(where: isSpeltOtherwise) else { return nil }
        // A to-one that is nil because its link was refused would match the wrong one.
        guard !keys.contains(where: { new.graph?.errors.hasRefusedLink($0, of: node) == true }) else { return nil }
        var plan = QueryPlan(limit: 1)
        let path = Path(scope: plan.scope)
        plan.conditions = [Term(.compare(Term(.key(path)), .equal, Term(.object(new)))).negated]
        for property in keys {
            let value: SQLValue = node.values[property.slot].stored
            guard property is RelationshipMap else {
                let type: Any.Type = isSpeltOtherwise(property) ? String.self : Any.self
                let field = Operand(Term(.attribute(path, slot: property.slot)), folding: property.ignoring, type: type)
                plan.conditions.append(field.equals(value))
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
        where attribute.isStamp || !existing.node.values[attribute.slot].isStored(like: node.values[attribute.slot]) {
            // Unless they are named, an `id` that was drawn at random and a stamp that was never set say nothing.
            let isIncidental: Bool =
                (attribute.declaration.swiftName == "id" && attribute.declaration.defaultValue == .random)
                || (attribute.isStamp && node.values[attribute.slot].isNull)
            guard updated?.contains(attribute.slot) ?? !isIncidental else { continue }
            existing.apply(.setValue(node[attribute.slot], slot: attribute.slot))
        }
    }

    /// Returns the new object and those that are discarded with it.
    private func giveLinks(to existing: PersistentObject) -> [Node] {
        let relationships: [RelationshipMap] = node.entity.relationships
        let kept: [RelationshipMap] = relationships.filter {
            updated?.contains($0.slot) != false || ($0.isToMany && !$0.holdsParts)
        }
        let leaving = Dependents(of: node, in: graph, ignoring: kept.map(\.slot))
        var linked: [[PersistentObject]] = []
        for relationship in relationships {
            let all: [PersistentObject] =
                relationship.isToMany
                ? ListReader(graph, relationship, of: node).snapshot()
                : new.destination(at: relationship.slot).map { [$0] } ?? []
            linked.append(all.compactMap { $0 === new ? existing : leaving.contains($0.node.tag) ? nil : $0 })
        }
        for discarded in leaving.nodes {
            for relationship in discarded.entity.relationships {
                UnitOfWork(graph: graph).withdrawRefusedLinks(relationship, of: discarded)
            }
            LinkReverter(graph: graph).withdrawLinks(of: discarded)
        }
        for (relationship, objects) in zip(relationships, linked) {
            let isNamed: Bool? = updated?.contains(relationship.slot)
            if isNamed == true, relationship.isToMany {
                ListEditor(relationship, of: existing).replaceAll(with: objects)
            } else if isNamed == true {
                existing.setDestination(objects.first, at: relationship.slot)
            } else if isNamed == nil || relationship.isToMany {
                for object in objects { existing.link(relationship, to: object) }
            }
        }
        return leaving.nodes
    }

    private func giveOneWayHolders(to existing: PersistentObject) {
        for (holder, relationship) in LinkReverter(graph: graph).oneWayHolders(of: node)
        where holder != node && !graph.objects.isDeleted(holder) {
            guard relationship.isToMany else {
                graph.object(for: holder).link(relationship, to: existing)
                continue
            }
            let members: [PersistentObject] = ListReader(graph, relationship, of: holder).snapshot()
            ListEditor(relationship, of: graph.object(for: holder)).replaceAll(
                with: members.map { $0 === new ? existing : $0 })
        }
    }
}
