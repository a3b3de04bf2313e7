import SchemaStore

/// Finds out, object by object, why a save would fail. It takes no lock, so a later save can still fail.
struct Validator {
    private let graph: ObjectGraph
    /// With the orphans that a save would delete.
    private let deletes: PendingDeletes
    /// The orphans that a rule protects, one by one.
    private let denied: [(orphan: KeyGroup, error: any Error)]

    /// Finding the orphans means going through all the changes, so for one object that is done only where it may matter.
    static func validate(_ node: Node, in graph: ObjectGraph) throws {
        let mayBeOrphan: Bool = node.annotations?.departures.isEmpty == false || !graph.objects.deletes.isEmpty
        do { try Validator(graph: graph, findsOrphans: mayBeOrphan).validate(node) } catch {
            if mayBeOrphan || graph.mapping.orphanRelationships.isEmpty { throw error }
            try Validator(graph: graph).validate(node)
        }
    }

    init(graph: ObjectGraph, findsOrphans: Bool = true) {
        var (deletes, denied): (PendingDeletes, [(KeyGroup, any Error)]) = (graph.objects.deletes, [])
        if findsOrphans, let session = graph.session {
            // If the store cannot be read, each object's own checks say so.
            try? Orphans(graph, session: session).add(to: &deletes, among: graph.changes.dirty) {
                denied.append(($0, $1))
            }
        }
        (self.graph, self.deletes, self.denied) = (graph, deletes, denied)
    }

    /// The objects with changes, and those whose counts or links the changes break.
    func suspects() throws -> [PersistentObject] {
        var groups: [KeyGroup] = []
        for (orphan, _) in denied { groups.merge([orphan]) }
        for node in graph.changes.dirty {
            groups.add(node.key, in: node.entity.table)
            for toOne in node.entity.toOnes where toOne.inverse?.hasCountLimit == true {
                if let former = node.originalKey(at: toOne.slot) { groups.add(former, in: toOne.destination.table) }
            }
        }
        for group in deletes.groups {
            for relationship in group.table.incoming
            where relationship.hasCountLimit || relationship.outlastsDestination {
                try graph.session?.loadLinks(relationship, at: .member, group.keys) { owner, _ in
                    groups.add(owner, in: relationship.owner.table)
                }
            }
        }
        return Loader(graph: graph).objects(for: groups)
    }

    func validate(_ node: Node) throws {
        guard node.state != .deleted, !deletes.contains(node.tag) else { return }
        if let refusal = graph.errors.refusal(where: { $0 == node }) { throw refusal }
        for (orphan, error) in denied where orphan.table.tag(orphan.keys[0]) == node.tag { throw error }
        let changes: ChangeSet = try ChangeSetBuilder(
            graph, dirty: [node], inserted: node.state == .stored ? [] : [node], deletes: deletes
        ).build()
        for relationship in node.entity.relationships { try checkLinks(relationship, of: node) }
        guard graph.session != nil else { return }
        for (owner, keys) in node.entity.uniques {
            // As in SQL, a key with a nil in it equals no other.
            guard !keys.contains(where: { node.values[$0.slot].isNull }),
                node.state != .stored || keys.contains(where: { node.isEdited($0.slot) })
            else { continue }
            if try isTaken(keys, of: node, among: owner) { throw PersistenceError(duplicate: keys, of: owner) }
        }
        if let edits = changes.updates.first, graph.access.conflictPolicy == .fail { try checkForConflict(edits) }
    }

    private func checkLinks(_ relationship: RelationshipMap, of node: Node) throws {
        let table: TableMap = relationship.destination.table
        if relationship.outlastsDestination, let key = node[relationship], deletes.contains(table.tag(key)) {
            throw PersistenceError(dangling: relationship)
        }
        guard relationship.hasCountLimit, let list = ListReader(graph, relationship, of: node).load() else { return }
        let count: Int = list.keys.count { !deletes.contains(table.tag($0)) && !graph.objects.isDeleted($0, in: table) }
        if count < relationship.declaration.minCount || count > relationship.declaration.maxCount ?? .max {
            throw PersistenceError(count: count, breaking: relationship)
        }
    }

    private func isTaken(_ keys: [Property], of node: Node, among entity: EntityMap) throws -> Bool {
        do {
            let other: PersistentObject? = try Upsert(graph: graph, new: graph.object(for: node)).match(
                among: entity, by: keys)
            return other.map { !deletes.contains($0.node.tag) } ?? false
        } catch let error as PersistenceError where error.kind == .invalidValue {
            // No query runs while some other object holds a value that has no stored form.
            return false
        }
    }

    private func checkForConflict(_ edits: ChangeSet.Updates) throws {
        let (properties, key): ([Property], Int64) = (edits.slots.map { edits.entity.properties[$0] }, edits.keys[0])
        var failure: PersistenceError? = PersistenceError(deletedByAnotherWriter: properties[0], key: key)
        try graph.session?.loadRows([key], of: edits.entity.table) { row in
            let changed: Int? = properties.indices.first { row[properties[$0].columnOffset] != edits.expected[$0] }
            failure = changed.map { PersistenceError(changedByAnotherWriter: properties[$0], key: key) }
        }
        if let failure { throw failure }
    }
}
