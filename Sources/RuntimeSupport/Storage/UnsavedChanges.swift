import SchemaStore

/// Edits that queries have yet to be shown. New rows have their provisional keys.
package struct UnsavedChanges {
    package struct Row {
        package let entity: EntityMap
        package let key: Int64
        /// Where it sorts among rows that tie.
        package let rank: Int64
        /// One for each of the entity's `cells`. Nil stands for whatever the store holds, so a row of nils has no edits.
        package let values: [SQLValue?]
    }

    /// A row of a join table, seen from the relationship that writes it.
    package struct Pair {
        package let relationship: RelationshipMap
        package let source: Int64
        package let target: Int64
        package let isLinked: Bool
    }

    package var rows: [Row] = []
    /// In the order of the edits.
    package var pairs: [Pair] = []
    package var deletes: [KeyGroup] = []

    var isEmpty: Bool { rows.isEmpty && pairs.isEmpty && deletes.isEmpty }
}

/// Hands each edit to a session once, however many queries follow.
package protocol UnsavedChangeSource: AnyObject {
    /// The changes since the last call, or all of them for a session that has none.
    func takeUnsavedChanges(all: Bool) throws -> UnsavedChanges
}
