import SchemaStore

/// Edits that queries have yet to be shown. New rows have their provisional keys.
struct UnsavedChanges {
    struct Row {
        let entity: EntityMap
        let key: Int64
        /// Where it sorts among rows that tie.
        let rank: Int64
        /// One for each of the entity's `cells`. Nil stands for whatever the store holds, so a row of nils has no edits.
        let values: [SQLValue?]
    }

    /// A row of a join table, seen from the relationship that writes it.
    struct Pair {
        let relationship: RelationshipMap
        let source: Int64
        let target: Int64
        let isLinked: Bool
    }

    var rows: [Row] = []
    /// In the order of the edits.
    var pairs: [Pair] = []
    var deletes: [KeyGroup] = []

    var isEmpty: Bool { rows.isEmpty && pairs.isEmpty && deletes.isEmpty }
}

/// Hands each edit to a session once, however many queries follow.
protocol UnsavedChangeSource: AnyObject {
    /// The changes since the last call, or all of them for a session that has none.
    func takeUnsavedChanges(all: Bool) throws -> UnsavedChanges
}
