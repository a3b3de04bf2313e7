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
    /// The name that the object's entity had in the schema when the id was handed out.
    public let entity: String
    let key: Int64

    /// The entity and the row's `_id`.
    public var description: String { "\(entity)/\(key)" }

    /// The whole id as text, for a URL, a notification or a drag. `init(text:)` reads it back.
    public var text: String { "\(entity).\(key).\(store)" }
}

extension PersistentID {
    /// Reads an id's `text`. It is nil for anything else.
    public init?(text: String) {
        let parts: [Substring.UTF8View] = text.utf8.split(
            separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
        guard parts.count >= 3, let store = String(parts[parts.count - 1]), !store.isEmpty,
            let key = String(parts[parts.count - 2]).flatMap({ Int64($0) }), key.isRowKey,
            let entity = String(text.utf8.dropLast(store.utf8.count + parts[parts.count - 2].count + 2)),
            !entity.isEmpty
        else { return nil }
        self.init(store: store, entity: entity, key: key)
        guard self.text == text else { return nil }
    }
}

/// The `id` of a model whose entity declares none. It does not change when the object is first saved, so a list on
/// screen keeps its rows. It means nothing outside the object's context: use `PersistentID` there.
public struct ModelID: Hashable, Sendable {
    private let store: String
    private let tag: Int64

    init(store: String, tag: Int64) {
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
