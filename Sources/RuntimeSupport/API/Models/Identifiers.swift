import SchemaStore

/// A handle on a saved object. It may be sent to another task or kept on disk, and no other object ever gets the
/// same one. `ModelContext.model(for:)` resolves it.
///
/// ```swift
/// let id = book.persistentID
/// try await container.withBackgroundContext { context in
///     guard let id, let book = try context.model(for: id, as: Book.self) else { return }
///     book.format = .ebook
/// }
/// ```
public struct PersistentID: Hashable, Sendable, Codable, CustomStringConvertible {
    let store: String
    let entity: String
    let key: Int64

    /// The entity and the row's `_id`.
    public var description: String { "\(entity)/\(key)" }
}

/// The `id` of a model whose entity declares none. It does not change when the object is first saved, so a list on
/// screen keeps its rows. It means nothing outside the object's context: use `PersistentID` there.
public struct ModelID: Hashable, Sendable {
    private let store: String
    private let tag: Int64

    fileprivate init(store: String, tag: Int64) {
        self.store = store
        self.tag = tag
    }
}

extension Identifiable where Self: PersistentObject {
    /// An identity that is stable from the object's init on. An entity's own `id` attribute takes its place.
    public var id: ModelID {
        if let id = node.annotations?.id ?? graph?.objects.earlyID(of: node) { return id }
        if !node.key.isProvisional { return ModelID(store: graph?.database?.store.identity ?? "", tag: node.tag) }
        let id: ModelID = ModelID(store: "", tag: node.tag)
        node.annotate().id = id
        return id
    }
}
