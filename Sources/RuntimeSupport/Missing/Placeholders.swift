/// Why an object that the app may still edit has no row.
enum Absence: String {
    case deletedElsewhere = "an object that another writer has deleted"
    case unloaded = "a placeholder for an object that could not be loaded"
    case discarded = "an object that an upsert has discarded, and not the one that it returned"
    case discardedAlong = "an object that an upsert has discarded along with the new one that it was linked to"
    case pastTheEnd = "a placeholder for a position that its list no longer has"

    func error(editing property: Property) -> PersistenceError {
        PersistenceError(.editToMissingObject, at: property, "was edited on \(rawValue)")
    }

    static func error(reading position: Int, of list: String) -> PersistenceError {
        PersistenceError(
            .ambiguousPosition, "\(list) no longer has a position \(position), so a placeholder was read there")
    }
}

/// The member of a to-many that a placeholder stands for.
struct UnloadedMember {
    let key: Int64
    let relationship: RelationshipMap
    let owner: Node
    let epoch: Int32
}

/// Stands in for objects that a getter must return and cannot. A placeholder is a deleted object of its own, and an edit
/// to it fails a save.
struct Placeholders {
    let graph: ObjectGraph

    /// One with blank values.
    func blank(_ entity: EntityMap, _ absence: Absence?) -> PersistentObject {
        let node = Node(entity, state: .deleted)
        node.annotate().absence = absence
        for attribute in entity.attributes where !attribute.declaration.type.isOptional {
            if let codec = attribute.codec {
                node.values[attribute.slot] = codec.blank().map(SlotValue.boxed) ?? .null
            } else if case .enumeration(let name) = attribute.declaration.type {
                node.values[attribute.slot] = .text(graph.mapping.layout.index.enums[name]?.cases.first?.name ?? "")
            }
        }
        return graph.object(for: node)
    }

    /// One for a destination that cannot be loaded. Unless that has failed the context, another writer has deleted it.
    func unloaded(_ relationship: RelationshipMap) -> PersistentObject {
        if !graph.errors.hasFailure {
            graph.errors.report(
                PersistenceError(
                    .conflict, at: relationship,
                    "leads to an object that another writer has deleted, so a placeholder was read"))
        }
        return blank(relationship.destination, .unloaded)
    }

    /// One with another object's attributes. It serves for entities whose blank values no container has tried.
    func pastTheEnd(like sample: PersistentObject) -> PersistentObject {
        let node = Node(sample.node.entity, state: .deleted)
        node.annotate().absence = .pastTheEnd
        for attribute in node.entity.attributes { node.take(attribute.slot, from: sample.node) }
        return graph.object(for: node)
    }

    func member(_ key: Int64, in relationship: RelationshipMap, of owner: Node) -> PersistentObject {
        let object: PersistentObject = unloaded(relationship)
        object.node.annotate().standsFor = UnloadedMember(
            key: key, relationship: relationship, owner: owner, epoch: graph.freshness.epoch)
        return object
    }

    /// Takes a placeholder out of its list until that is next loaded, so that a loop which empties the list ends. The
    /// store is left alone: the app has not seen the row, and may have chosen it for its blank values.
    func dismiss(_ placeholder: Node) {
        // After a refresh, the member may be readable again.
        guard let member = placeholder.annotations?.standsFor, member.epoch == graph.freshness.epoch else { return }
        graph.copies.freeze(member.relationship, of: member.owner, in: graph)
        member.owner.list(member.relationship)?.drop(member.key)
        UnitOfWork(graph: graph).markDirty(member.owner, at: member.relationship.slot)
    }

    /// Deletes what has no row. Past the end of a list, the app meant some object that has since moved.
    func delete(_ node: Node) {
        if node.annotations?.absence == .pastTheEnd {
            let name: String = node.entity.name
            graph.errors.dropEdit(
                PersistenceError(
                    .editToMissingObject, "the deleted \(name) is \(Absence.pastTheEnd.rawValue)", entity: name))
        }
        dismiss(node)
    }
}

extension Node {
    /// The member that this stands for, if it is a placeholder from the given list.
    func unloadedKey(in relationship: RelationshipMap, of owner: Node) -> Int64? {
        annotations?.standsFor.flatMap { $0.owner == owner && $0.relationship === relationship ? $0.key : nil }
    }
}
