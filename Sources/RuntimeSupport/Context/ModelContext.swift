import SchemaStore

/// A workspace of objects and their unsaved changes. It is cheap to make, and belongs to one actor or task.
///
/// ```swift
/// let context = ModelContext(container)
/// context.insert(Author(name: "Ursula"))
/// try context.save()
/// ```
///
/// It has one object per row, holds no lock between calls, and keeps alive only the objects with unsaved changes.
public final class ModelContext {
    let graph: Graph
    let store: Store
    /// The objects with unsaved changes. The graph cannot hold them, since they hold it.
    @exclusivity(unchecked) var pinned: [PersistentObject] = []
    /// Set for a container's main context.
    var autosave: Autosave?

    /// Makes an empty context.
    public init(_ container: ModelContainer) {
        store = container.store
        graph = Graph(store.definition.mapping(), store: store)
        graph.context = self
    }

    /// Whether there is anything to save. It is observable.
    public var hasChanges: Bool {
        graph.observeChanges()
        return graph.hasChanges
    }

    /// Adds an object, with all that it reaches through relationships now or later. Inserting an object whose delete
    /// has not been saved takes the delete back. Inserting one of another context fails the next save.
    public func insert(_ model: PersistentObject) { graph.insert(model) }

    /// Deletes an object and applies the delete rules, now and again at the save.
    ///
    /// - Throws: `deleteDenied`, having changed nothing, if a rule protects the object or one that it cascades to.
    public func delete(_ model: PersistentObject) throws {
        if model.node.state == .gone, model.graph === graph { graph.deleteMissing(model.node) }
        if model.node.state == .detached || model.node.state == .gone { return }
        guard model.graph === graph else {
            let name: String = model.node.entity.name
            throw PersistenceError(.wrongContext, "the deleted \(name) belongs to another context", entity: name)
        }
        try graph.delete(KeyGroup(table: model.node.entity.table, keys: [model.node.key]))
    }

    /// Deletes all that a query matches as one delete, without loading it. The rules apply as they do to an object.
    ///
    /// - Returns: How many objects matched, not counting cascades.
    @discardableResult
    public func delete(_ query: Query<some PersistentObject>) throws -> Int {
        var keys: [Int64] = []
        try graph.scan(query.plan) {
            try $0.keys()
        } each: {
            if let key = $0.integer, key >= 0, key < .firstProvisionalKey * 2 { keys.append(key) }
        }
        if !keys.isEmpty {
            try graph.delete(KeyGroup(table: graph.mapping.entity(of: query.plan.model).table, keys: keys))
        }
        return keys.count
    }

    /// Whether an object has been deleted. It serves for entities that have an attribute named `isDeleted`.
    public func isDeleted(_ model: PersistentObject) -> Bool { model.isDead }

    /// Writes all changes in one durable transaction. If it throws, nothing is written and the edits stay.
    ///
    /// It also throws a failure that was recorded earlier because a getter or a setter could not.
    public func save() throws {
        try graph.save()
        autosave?.error = nil
    }

    /// Restores values, links and order, takes inserted objects out again, and drops recorded failures.
    /// After a conflict, the objects that were edited take the store's present values.
    public func rollback() {
        graph.rollback()
        autosave?.error = nil
    }

    /// Takes the store's present values beneath the unsaved edits, so that after a conflict a second save wins.
    /// To base an edit on the new values instead, roll back and make it again.
    ///
    /// Objects that another writer has deleted become deleted here, and their edits are dropped.
    ///
    /// - Throws: `invalidStoredValue` if an object's row can no longer be read. That object stays as it was, and the
    ///   refresh is otherwise complete.
    public func refresh() throws { try graph.refresh(.all) }

    /// The objects that a query matches, unsaved changes included. Those without edits get the store's present values.
    @inlinable
    public func fetch<Model>(_ query: Query<Model>) throws -> [Model] {
        var models: [Model] = []
        try fetch(query) { models.append(unsafeDowncast($0, to: Model.self)) }
        return models
    }

    @usableFromInline
    func fetch(_ query: Query<some PersistentObject>, collect: (PersistentObject) -> Void) throws {
        try graph.fetch(query.plan, collect: collect)
    }

    /// The first object that a query matches.
    public func first<Model>(_ query: Query<Model>) throws -> Model? {
        var plan: QueryPlan = query.plan
        plan.limit = Swift.min(1, plan.limit ?? 1)
        var found: PersistentObject?
        try graph.fetch(plan) { found = $0 }
        return found.map { unsafeDowncast($0, to: Model.self) }
    }

    /// Visits the objects that match now, in memory that does not grow with their number. `body` may edit, delete
    /// and save. An object that is deleted before its turn is skipped.
    public func forEach<Model>(_ query: Query<Model>, _ body: (Model) throws -> Void) throws {
        try graph.forEach(query.plan) { try body(unsafeDowncast($0, to: Model.self)) }
    }

    /// The object for an id, or nil if it has been deleted or is not of the given type.
    ///
    /// - Throws: `wrongContext` if the id is from another store.
    public func model<Model: PersistentObject>(for id: PersistentID, as type: Model.Type = Model.self) throws -> Model?
    {
        guard id.store == store.identity else {
            throw PersistenceError(.wrongContext, "\(id) is an id from another store", entity: id.entity)
        }
        guard id.key.isRowKey else { return nil }
        func find(in names: [String]) throws -> PersistentObject? {
            for entity in names.compactMap(graph.mapping.entity(named:)) {
                if let object = try graph.fetch([id.key], of: entity).first { return object }
            }
            return nil
        }
        // The entity may have been renamed since the id was handed out.
        let object: PersistentObject? =
            try find(in: [id.entity])
            ?? find(in: store.withSession { try StoreMetadata($0.connection).formerNames()[id.entity] ?? [] })
        return object as? Model
    }
}

@available(*, unavailable, message: "A context belongs to one actor or task. Pass the container instead.")
extension ModelContext: Sendable {}
