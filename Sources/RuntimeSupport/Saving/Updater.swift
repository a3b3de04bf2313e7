/// Has the store set attributes of the rows that a query matches, and brings the graph along.
struct Updater {
    let graph: ObjectGraph

    /// Returns how many rows matched.
    func update(_ model: PersistentObject.Type, _ plan: QueryPlan, setting values: [(slot: Int?, value: Term)]) throws
        -> Int
    {
        let entity: EntityMap = try graph.mapping.entity(of: model)
        guard graph.access.isInTransaction, let session = graph.session, let database = graph.database else {
            throw PersistenceError(.wrongContext, "update works only inside container.write", entity: entity.name)
        }
        let assignments: [Assignment] = try values.map { slot, value in
            guard let slot else {
                throw PersistenceError(
                    .invalidQuery, "an update can only set the \(entity.name)'s own attributes", entity: entity.name)
            }
            return Assignment(attribute: entity.attribute(at: slot), value: value)
        }
        guard !assignments.isEmpty else {
            throw PersistenceError(.invalidQuery, "the update of \(entity.name) sets no attribute", entity: entity.name)
        }
        try Saver(graph: graph).save()
        if assignments.contains(where: { !$0.attribute.sortedRelationships.isEmpty }) {
            graph.copies.freezeAll(in: graph)
        }
        var (keys, summary): ([Int64], SaveSummary?) = ([], nil)
        try graph.access.write(to: database) { _ in
            let result: (keys: [Int64], summary: SaveSummary) = try session.update(entity, plan, setting: assignments)
            (keys, summary) = result
            var updated: Set<PersistentID> = []
            if database.hub.wantsDetails {
                try session.loadRows(keys, of: entity.table) { row in
                    let name: String? = entity.table.isShared ? row[1].text : nil
                    updated.insert(database.id(of: name ?? entity.name, key: row.integer(at: 0)))
                }
            }
            return ChangeHub.Save(
                change: StoreChange(inserted: [], updated: updated, deleted: [], isExternal: false),
                writer: ObjectIdentifier(graph), scope: result.summary.scope)
        }
        // The update has happened, so a row that cannot be read is no reason to throw.
        do { try summary.map(Refresher(graph: graph).takeIn) } catch { graph.errors.record(error) }
        return keys.count
    }
}
