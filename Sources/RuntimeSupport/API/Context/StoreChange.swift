/// One save or one `write`, as `ModelContainer.changes` reports it.
public struct StoreChange: Hashable, Sendable {
    /// The objects that the save added.
    public internal(set) var inserted: Set<PersistentID>
    /// The objects whose attributes or relationships the context edited. An object that only lost a deleted
    /// destination is not among them.
    public internal(set) var updated: Set<PersistentID>
    /// The objects that the save deleted, cascades included.
    public internal(set) var deleted: Set<PersistentID>
    /// Whether this stands for one or more saves by another container or process. Then the sets are empty, since
    /// what those changed is not known.
    public let isExternal: Bool

    /// Gives the net effect of this and a later change.
    mutating func merge(_ later: StoreChange) {
        for id in later.inserted { if deleted.remove(id) == nil { inserted.insert(id) } else { updated.insert(id) } }
        for id in later.updated where !inserted.contains(id) { updated.insert(id) }
        for id in later.deleted {
            updated.remove(id)
            if inserted.remove(id) == nil { deleted.insert(id) }
        }
    }
}
