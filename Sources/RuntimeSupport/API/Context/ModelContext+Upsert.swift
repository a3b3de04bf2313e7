extension ModelContext {
    /// Inserts a new object, unless the context or the store has one with the same unique key. Then that one takes
    /// the new object's stored attributes, the to-ones that it has set, its to-many members and its place in one-way
    /// relationships, and the new object is discarded. An `id` whose default is `random` stays as it is.
    ///
    /// A nil in a key of several properties matches nil. A key that is nil throughout matches nothing. Inside
    /// `ModelContainer.write`, no other writer can take the key before the commit.
    ///
    /// ```swift
    /// let ursula = try context.upsert(Author(name: "Ursula", email: "u@example.org"), by: \.email)
    /// ```
    ///
    /// - Returns: The object that is in the context. Use it, and not `model`, from then on.
    /// - Throws: A `PersistenceError`:
    ///   - `invalidQuery` if the keys are not those of a unique constraint;
    ///   - `uniqueViolation` if the key belongs to an object of another entity, such as a subclass;
    ///   - `wrongContext` if there is a match and the new object is linked into another context;
    ///   - `invalidValue` if one of its values cannot be stored.
    @discardableResult
    public func upsert<Model: PersistentObject>(_ model: Model, by keys: PartialKeyPath<Fields<Model>>...) throws
        -> Model
    {
        try upsert(model, by: keys, updating: nil)
    }

    /// Inserts a new object, or gives only the named properties to the one that has its unique key. A named to-many
    /// replaces that object's members. For the other properties, it is like `findOrInsert(_:by:)`.
    ///
    /// ```swift
    /// try context.upsert(Author(name: "Ursula K.", email: "u@example.org"), by: \.email, updating: \.name)
    /// ```
    ///
    /// - Returns: The object that is in the context. Use it, and not `model`, from then on.
    /// - Throws: What `upsert(_:by:)` throws, and `invalidQuery` if a property is not the model's own.
    @discardableResult
    public func upsert<Model: PersistentObject>(
        _ model: Model, by keys: PartialKeyPath<Fields<Model>>..., updating property: PartialKeyPath<Fields<Model>>,
        _ others: PartialKeyPath<Fields<Model>>...
    ) throws -> Model {
        try upsert(model, by: keys, updating: [property] + others)
    }

    /// The object that has a new one's unique key, with its attributes and to-ones as they are, or else the new one, inserted.
    ///
    /// ```swift
    /// book.author = try context.findOrInsert(Author(name: "Ursula", email: "u@example.org"), by: \.email)
    /// ```
    ///
    /// If one is found, the new object is discarded, and so are the new objects that it owns. Its other to-many
    /// members go to the one that was found.
    ///
    /// - Throws: What `upsert(_:by:)` throws.
    @discardableResult
    public func findOrInsert<Model: PersistentObject>(_ model: Model, by keys: PartialKeyPath<Fields<Model>>...) throws
        -> Model
    {
        try upsert(model, by: keys, updating: [])
    }

    /// Explains how a key is written.
    @available(*, unavailable, message: "write a key without the model's name, as in by: \\.name")
    public func upsert<Model: PersistentObject>(_ model: Model, by keys: PartialKeyPath<Model>...) throws -> Model {
        model
    }

    /// Explains how a key is written.
    @available(*, unavailable, message: "write a key without the model's name, as in by: \\.name")
    public func findOrInsert<Model: PersistentObject>(_ model: Model, by keys: PartialKeyPath<Model>...) throws -> Model
    { model }

    private func upsert<Model: PersistentObject>(
        _ model: Model, by keys: [PartialKeyPath<Fields<Model>>], updating properties: [PartialKeyPath<Fields<Model>>]?
    ) throws -> Model {
        let (fields, entity): (Fields<Model>, EntityMap) = (Query().fields, try graph.mapping.entity(of: Model.self))
        var slots: [Int?] = []
        for path in keys + (properties ?? []) { slots.append((fields[keyPath: path] as? any KeyField)?.ownSlot) }
        let updated: [Int] = slots.dropFirst(keys.count).compactMap { $0 }
        guard updated.count == slots.count - keys.count else {
            throw PersistenceError(
                .invalidQuery, "an upsert can only update the \(entity.name)'s own properties", entity: entity.name)
        }
        let upsert = Upsert(graph: graph, new: model, updated: properties == nil ? nil : updated)
        return unsafeDowncast(try upsert.run(among: entity, by: Array(slots.prefix(keys.count))), to: Model.self)
    }
}
