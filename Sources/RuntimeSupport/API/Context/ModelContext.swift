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
public final class ModelContext: Observable {
    let graph: ObjectGraph
    /// The objects with unsaved changes. The graph cannot hold them, since they hold it.
    @exclusivity(unchecked) private var dirtyObjects: [PersistentObject] = []
    /// The objects that were unsaved when a cursor was made at them, with the keys that they had then.
    var unsavedPageEnds: [(key: Int64, object: PersistentObject)] = []

    /// Makes an empty context.
    public convenience init(_ container: ModelContainer) {
        self.init(ObjectGraph(container.database.definition.mapping(), in: container.database))
    }

    /// All that a context knows is in its graph, so an object can make one again after the app has let go of it.
    init(_ graph: ObjectGraph) {
        self.graph = graph
        graph.context = self
    }

    /// The container whose store it uses.
    public var container: ModelContainer { graph.database.unsafelyUnwrapped.container }

    /// Whether there is anything to save. It is observable.
    public var hasChanges: Bool {
        graph.notifier.observe(.hasChanges)
        return graph.hasChanges
    }

    /// Why the main context could not autosave, or could not reload after another's save. It is observable, and logged.
    ///
    /// The edits that failed stay unsaved, with any later ones to the same objects, and other edits are still saved. It
    /// is cleared once those edits are corrected, or by a rollback. Other contexts never have one.
    ///
    /// ```swift
    /// if let error = container.mainContext.saveError { print("Not saved:", error) }
    /// ```
    public var saveError: PersistenceError? { graph.autosave?.error }

    /// Why a relationship or a live list could not be loaded, and so read as empty. A getter cannot throw, so check this before
    /// you act on what one gave. It also fails every save, until a rollback or a refresh clears it.
    ///
    /// ```swift
    /// let titles = author.books.map(\.title)
    /// if let error = context.loadError { throw error }
    /// ```
    public var loadError: PersistenceError? { graph.errors.loadFailure }

    /// Whether the context saves by itself. It starts true for the main context, and is always false for others. It is observable.
    public var autosaveEnabled: Bool {
        get { graph.autosave?.isOn ?? false }
        set { graph.autosave?.isOn = newValue }
    }

    /// Adds an object, and every object that is linked to it now or later. They are written by the next save.
    ///
    /// ```swift
    /// let author = Author(name: "Ursula", books: [Book(title: "Lathe", publishedYear: 1971)])
    /// context.insert(author)   // inserts the book too
    /// ```
    ///
    /// Inserting an object whose delete has not been saved cancels the delete. Inserting one of another context fails
    /// the next save with `wrongContext`.
    public func insert(_ model: PersistentObject) { UnitOfWork(graph: graph).apply(.insert, to: model) }

    /// Adds objects, in their order.
    public func insert(contentsOf models: some Sequence<some PersistentObject>) {
        for model in models { insert(model) }
    }

    /// Deletes an object and applies the delete rules, now and again at the save. The object stays readable.
    ///
    /// ```swift
    /// try context.delete(author)   // and her books, if Author.books has deleteRule: cascade
    /// try context.save()
    /// ```
    ///
    /// - Throws: A `PersistenceError`, having changed nothing:
    ///   - `deleteDenied` if a rule protects the object, or one that it cascades to;
    ///   - `ambiguousPosition` if it was read at a position of a list that an earlier delete has shifted;
    ///   - `wrongContext` if it belongs to another context.
    public func delete(_ model: PersistentObject) throws { try Deleter(graph: graph).delete([model]) }

    /// Deletes some objects as one delete: all of them or, if it throws, none.
    ///
    /// ```swift
    /// try context.delete(author.books)
    /// ```
    ///
    /// - Throws: What deleting one object throws.
    public func delete(_ models: some Sequence<some PersistentObject>) throws {
        try Deleter(graph: graph).delete(models.erased())
    }

    /// Deletes all that a query matches as one delete, without loading it. The rules apply as they do to an object.
    ///
    /// ```swift
    /// try context.delete(Book.where { $0.author == nil })
    /// try context.save()
    /// ```
    ///
    /// - Returns: How many objects matched, not counting cascades.
    /// - Throws: `deleteDenied`, having deleted nothing, if a rule protects any of them; or what `fetch(_:)` throws.
    @discardableResult
    public func delete<Model>(_ query: Query<Model>) throws -> Int { try delete(Model.self, query.plan) }

    /// Whether an object has been deleted. It serves for entities that have an attribute named `isDeleted`.
    public func isDeleted(_ model: PersistentObject) -> Bool { model.isDeletedObject }

    /// Writes all changes in one durable transaction. It blocks while it waits for other writers.
    ///
    /// ```swift
    /// do {
    ///     try context.save()
    /// } catch let error as PersistenceError where error.kind == .uniqueViolation {
    ///     print("\(error.property ?? "A value") is taken")
    ///     context.rollback()
    /// }
    /// ```
    ///
    /// - Throws: A `PersistenceError`. Nothing is written, and the edits stay, to be corrected or rolled back.
    ///   - `invalidValue`, `uniqueViolation`, `countViolation`, `missingRelationship`, `deleteDenied` or
    ///     `linkToDeletedObject` if the edits break a rule of the schema;
    ///   - `conflict` if another writer has changed one of the same columns, or deleted an edited row, and the
    ///     `conflictPolicy` is `fail`;
    ///   - `busy` if another writer holds the store for longer than the container's `busyTimeout`;
    ///   - `readOnly`, `diskFull`, `cannotOpen` or `storeWasMigrated` if the store cannot be written;
    ///   - on PostgreSQL, `connectionFailed` or `timedOut`; or `commitUnknown`, which alone leaves open whether it was written;
    ///   - an earlier failure that a getter, a setter or `insert(_:)` could not throw, such as `editToMissingObject` or
    ///     `wrongContext`.
    public func save() throws {
        try Saver(graph: graph).save()
        graph.autosave?.reset()
    }

    /// Discards all unsaved changes: values, links, order, inserts and deletes, and failures of getters and setters.
    ///
    /// ```swift
    /// book.title = "A slip"
    /// context.rollback()   // the title is as it was saved
    /// ```
    ///
    /// After a conflict, the objects that were edited take the store's current values.
    public func rollback() {
        graph.notifier.operation {
            _ = try? Saver(graph: graph).settle()
            Saver(graph: graph).abandonUnsettledSave()
            Reverter(graph: graph).rollback()
            graph.recorder?.didRollBack(in: RecordedContext(graph))
        }
        graph.autosave?.reset()
    }

    /// Reloads every object from the store and keeps the unsaved edits, so that after a conflict a second save wins.
    /// To base an edit on the other writer's values instead, roll back and make it again.
    ///
    /// ```swift
    /// do {
    ///     try context.save()
    /// } catch let error as PersistenceError where error.kind == .conflict {
    ///     try context.refresh()
    ///     try context.save()
    /// }
    /// ```
    ///
    /// Objects that another writer has deleted become deleted here, and their edits are dropped.
    ///
    /// - Throws: `invalidStoredValue` if an object's row can no longer be read. That object stays as it was, and the
    ///   refresh is otherwise complete.
    public func refresh() throws { try Refresher(graph: graph).refresh(.all) }

    /// The objects that a query matches, unsaved changes included. Those without edits get the store's current values.
    ///
    /// ```swift
    /// let books = try context.fetch(Book.where { $0.publishedYear > 1970 }.order(by: \.title))
    /// ```
    ///
    /// - Throws: A `PersistenceError`:
    ///   - `invalidQuery` if the condition nests over 64 levels deep, or is too large for the database;
    ///   - `wrongContext` if the model is of another schema, or the query compares with an object of another store;
    ///   - `invalidStoredValue` if a row holds a value that its model cannot;
    ///   - `storeWasMigrated` or `corruptStore` if the store cannot be read.
    @inlinable
    public func fetch<Model>(_ query: Query<Model>) throws -> [Model] {
        var models: [Model] = []
        models.reserveCapacity(query.expectedCount)
        try fetch(query) { models.append(unsafeDowncast($0, to: Model.self)) }
        return models
    }

    @usableFromInline
    func fetch<Model>(_ query: Query<Model>, collect: (consuming PersistentObject) -> Void) throws {
        try QueryRunner(graph: graph).fetch(graph.mapping.entity(of: Model.self), query.plan, collect: collect)
    }

    /// The first object that a query matches, or nil if there is none.
    ///
    /// ```swift
    /// let newest = try context.first(Book.order(by: \.publishedYear, .descending))
    /// ```
    ///
    /// - Throws: What `fetch(_:)` throws.
    public func first<Model>(_ query: Query<Model>) throws -> Model? {
        var plan: QueryPlan = query.plan
        plan.limit = Swift.min(1, plan.limit ?? 1)
        var found: PersistentObject?
        try QueryRunner(graph: graph).fetch(graph.mapping.entity(of: Model.self), plan) { found = $0 }
        return found.map { unsafeDowncast($0, to: Model.self) }
    }

    /// Visits the objects that match now, in memory that does not grow with their number. `body` may edit, delete
    /// and save. An object that is deleted before it is reached is skipped.
    ///
    /// ```swift
    /// try context.forEach(Book.where { $0.format == .ebook }) { print($0.title) }
    /// ```
    ///
    /// Edited objects stay in memory until they are saved, so save now and then in a long loop.
    ///
    /// - Throws: What `body` or `fetch(_:)` throws.
    public func forEach<Model>(_ query: Query<Model>, _ body: (Model) throws -> Void) throws {
        try QueryRunner(graph: graph).forEach(graph.mapping.entity(of: Model.self), query.plan) {
            try body(unsafeDowncast($0, to: Model.self))
        }
    }

    /// The object for an id, or nil if it has been deleted or is not of the given type.
    ///
    /// ```swift
    /// if let id = book.persistentID {
    ///     let sameRow = try container.mainContext.model(for: id, as: Book.self)
    /// }
    /// ```
    ///
    /// - Throws: `wrongContext` if the id is from another store, or what `fetch(_:)` throws.
    public func model<Model: PersistentObject>(for id: PersistentID, as type: Model.Type = Model.self) throws -> Model?
    {
        try object(for: id) as? Model
    }

    func keepAlive(_ object: consuming PersistentObject) { dirtyObjects.append(object) }

    func releaseSavedObjects() {
        dirtyObjects = graph.changes.dirty.isEmpty ? [] : dirtyObjects.filter(\.node.marks.isDirty)
    }

    private func delete(_ model: PersistentObject.Type, _ plan: QueryPlan) throws -> Int {
        let entity: EntityMap = try graph.mapping.entity(of: model)
        var keys: [Int64] = []
        try QueryRunner(graph: graph).scan(.keys, of: entity, plan) {
            if let key = $0.integer, key >= 0, key < .firstProvisionalKey * 2 { keys.append(key) }
        }
        if !keys.isEmpty { try Deleter(graph: graph).delete([KeyGroup(table: entity.table, keys: keys)]) }
        return keys.count
    }

    func object(for id: PersistentID) throws -> PersistentObject? {
        guard let store = graph.database?.store, id.store == store.identity else {
            throw PersistenceError(.wrongContext, "\(id) is an id from another store", entity: id.entity)
        }
        guard id.key.isRowKey else { return nil }
        // An undo may have brought it back.
        for node in graph.recorder == nil ? [] : graph.changes.inserted
        where node.lastingKey == id.key && node.entity.name == id.entity && !graph.objects.isDeleted(node) {
            return graph.object(for: node)
        }
        func find(in names: [String]) throws -> PersistentObject? {
            for entity in names.compactMap(graph.mapping.entity(named:)) {
                var keys: [Int64] = [id.key]
                if let object = try QueryRunner(graph: graph).fetch(&keys, of: entity).first { return object }
            }
            return nil
        }
        // The entity may have been renamed since the id was handed out.
        return try find(in: [id.entity]) ?? find(in: store.entities(formerlyNamed: id.entity))
    }
}

@available(*, unavailable, message: "A context belongs to one actor or task. Pass the container instead.")
extension ModelContext: Sendable {}
