/// One save, as `ModelContainer.changes` reports it.
public struct StoreChange: Hashable, Sendable {
    /// The objects that the save added.
    public let inserted: Set<PersistentID>
    /// The objects whose attributes or relationships the context edited. An object that only lost a deleted
    /// destination is not among them.
    public let updated: Set<PersistentID>
    /// The objects that the save deleted, cascades included.
    public let deleted: Set<PersistentID>
    /// Whether this stands for one or more saves by another container or process. Then the sets are empty, since
    /// what those changed is not known.
    public let isExternal: Bool
}
