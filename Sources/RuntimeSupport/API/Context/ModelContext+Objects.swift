// What a screen needs in order to show and mend one object's changes.
extension ModelContext {
    /// What a save does when another writer has changed a value that this context has edited.
    ///
    /// Under any policy, edits to different properties of one object are both kept.
    public enum ConflictPolicy: Sendable {
        /// The save throws `conflict`.
        case fail
        /// This context's value is saved. Its edits to an object that the other writer has deleted are dropped.
        case mineWins
        /// The other writer's value stays, and this context's other edits are saved.
        case theirsWin
    }

    /// What a save does about a conflict. It starts as `fail`.
    ///
    /// ```swift
    /// container.mainContext.conflictPolicy = .mineWins
    /// ```
    public var conflictPolicy: ConflictPolicy {
        get { graph.access.conflictPolicy }
        set {
            graph.access.conflictPolicy = newValue
            // The main context can try again what it holds back.
            graph.notifier.operation { graph.notifier.noteEdit() }
        }
    }

    /// The objects that have been inserted, edited or deleted since the last save, cascades included. It is observable.
    public var changedObjects: [PersistentObject] {
        graph.notifier.observe(.hasChanges)
        let objects: IdentityMap = graph.objects
        let changed: [Node] = graph.changes.dirty.filter { $0.isManaged && !objects.isDeleted($0) && $0.hasChanges }
        return changed.map(graph.object(for:))
            + Loader(graph: graph).objects(for: objects.deletes.groups).filter { $0.node.state == .stored }
    }

    /// Each object that keeps the changes from being saved, with the reason. It is observable.
    ///
    /// ```swift
    /// for (object, error) in context.invalidObjects() {
    ///     print("Discarding an edit:", error)
    ///     context.rollback(object)
    /// }
    /// ```
    ///
    /// An object with no edits of its own is listed if another's edit or delete breaks one of its rules.
    public func invalidObjects() -> [(object: PersistentObject, error: PersistenceError)] {
        graph.notifier.observe(.hasChanges)
        let validator = Validator(graph: graph)
        var found: [(object: PersistentObject, error: PersistenceError)] = []
        // If the store cannot be read, each of the changed objects says why.
        for object in (try? validator.suspects()) ?? changedObjects {
            do { try validator.validate(object.node) } catch { found.append((object, PersistenceError(error))) }
        }
        return found
    }

    /// Discards one object's unsaved changes: its values, both ends of its links, its order, and its insert or delete.
    ///
    /// ```swift
    /// book.title = ""
    /// context.rollback(book)   // other objects keep their edits
    /// ```
    ///
    /// New objects that it owns, or alone is linked to, leave the context, unless the app has inserted them itself. An
    /// object that another's delete cascades to stays deleted. One of another context is left alone.
    public func rollback(_ model: PersistentObject) {
        if model.graph === graph, model.node.isManaged { Reverter(graph: graph).rollback(model.node) }
    }

    /// Reloads one object from the store and keeps its unsaved edits, which a save then writes over the other writer's.
    ///
    /// If another writer has deleted it, it becomes deleted here, and its edits are dropped.
    ///
    /// - Throws: `wrongContext` if it belongs to another context, or `invalidStoredValue` if its row cannot be read.
    public func refresh(_ model: PersistentObject) throws {
        guard model.node.state == .stored else { return }
        guard model.graph === graph else {
            let name: String = model.node.entity.name
            throw PersistenceError(.wrongContext, "the refreshed \(name) belongs to another context", entity: name)
        }
        try Refresher(graph: graph).refresh(model.node)
    }

    /// This context's own object for the same row, so that a form can edit it and then save or forget its context.
    ///
    /// ```swift
    /// try context.save()
    /// let sheet = ModelContext(container)
    /// let draft = try sheet.model(for: book)
    /// draft.title = "The Lathe of Heaven"
    /// try sheet.save()
    /// ```
    ///
    /// It has the values that are saved. If the object is the main context's, the edits that were about to be
    /// autosaved are saved first.
    ///
    /// - Throws: `notFound` if the object has been deleted or was never saved, or `wrongContext` if it is of another store.
    public func model<Model: PersistentObject>(for other: Model) throws -> Model {
        unsafeDowncast(try object(for: other), to: Model.self)
    }

    private func object(for other: PersistentObject) throws -> PersistentObject {
        let node: Node = other.node
        // What the autosave cannot save, it shows in `saveError`.
        if other.graph !== graph { try? other.graph?.autosave?.saveNow() }
        if node.isManaged, !other.isDeletedObject {
            if other.graph === graph { return other }
            if let id = other.persistentID, let own = try object(for: id) { return own }
        }
        let reason: String = node.state == .stored || other.isDeletedObject ? "has been deleted" : "has not been saved"
        throw PersistenceError(.notFound, "the \(node.entity.name) \(reason)", entity: node.entity.name)
    }
}
