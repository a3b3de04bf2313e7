import SchemaStore

/// What one save writes, as plain values. Wherever a key stands, it is provisional if its row is new.
///
/// Say that an app renames author 7, gives her a new book, and deletes tag 9:
///
/// ```text
/// newKeys  [p]
/// inserts  Book    keys [p]  values ["Lathe", 7]
/// updates  Author  keys [7]  slots [name]  values ["Ursula"]  expected ["U."]
/// deletes  Tag     keys [9]
/// ```
///
/// The store gives `p` a key, and throws `conflict` unless author 7 is still "U.". Values have been validated, and the
/// deletes include their cascades. The store enforces what only it can see: uniques, counts and links to missing rows.
package struct ChangeSet {
    /// New rows of one entity.
    package struct Inserts {
        package let entity: EntityMap
        package var keys: [Int64] = []
        /// For each row in turn, a value for each of the entity's `cells`.
        package var values: [SQLValue] = []
    }

    /// Rows of one entity in which the same columns change.
    package struct Updates {
        package let entity: EntityMap
        package let slots: [Int]
        package var keys: [Int64] = []
        /// For each row in turn, a value for each slot.
        package var values: [SQLValue] = []
        /// In the same layout, what the store held when the row was read.
        package var expected: [SQLValue] = []
    }

    /// The edits to a join table. Each list holds a pair's source and then its target. Removals come first.
    package struct Pairs {
        package let relationship: RelationshipMap
        package var removed: [Int64] = []
        package var added: [Int64] = []
    }

    /// The edits to the order of one list.
    package struct Order {
        package let relationship: RelationshipMap
        package let owner: Int64
        /// The members that were appended, in turn.
        package let added: [Int64]
        /// Unless this is empty, these members go behind the one that precedes them in `members`, which may hold deleted ones.
        package var moved: [Int64] = []
        package var members: [Int64] = []
    }

    /// Rows in which an attribute takes the time of the save, whatever it holds. Some may be of entities that lack it.
    package struct Stamps {
        package let attribute: AttributeMap
        package let keys: [Int64]
    }

    /// The new rows, in the order in which they get their keys. A key that no insert has is used up all the same.
    package var newKeys: [Int64] = []
    /// The provisional key and the former one of each row that an undo brings back, in turn.
    package var restoredKeys: [Int64] = []
    package var inserts: [Inserts] = []
    package var updates: [Updates] = []
    package var stamps: [Stamps] = []
    /// What the stamps are given, as a Date is stored.
    package var time: Double = 0
    package var pairs: [Pairs] = []
    package var orders: [Order] = []
    /// One group for each table, owners before what they cascade to.
    package var deletes: [KeyGroup] = []
    /// The lists with a `minCount` or a `maxCount` that edits may have changed, apart from deletes.
    package var counted: [(relationship: RelationshipMap, owners: [Int64])] = []
    /// Whether the receipt is to say which entity each deleted row was.
    package var listsDeletedRows: Bool = false

    /// How many rows and pairs are written or deleted.
    package var rowCount: Int {
        let updated: Int = updates.reduce(0) { $0 + $1.keys.count }
        let paired: Int = pairs.reduce(0) { $0 + ($1.added.count + $1.removed.count) / 2 }
        return deletes.reduce(newKeys.count + restoredKeys.count / 2 + updated + paired) { $0 + $1.keys.count }
    }
}

extension EntityMap {
    /// The keys in the to-ones of some rows of a change set, which have a value for each of the slots or else of the `cells`.
    func links(in values: [SQLValue], of slots: [Int]? = nil) -> [(relationship: RelationshipMap, members: [Int64])] {
        guard !toOnes.isEmpty else { return [] }
        let slots: [Int] = slots ?? cells.map(\.slot)
        return toOnes.compactMap { relationship in
            slots.firstIndex(of: relationship.slot).map { offset in
                (
                    relationship,
                    stride(from: offset, to: values.count, by: slots.count).compactMap { values[$0].integer }
                )
            }
        }
    }
}

/// What a commit did.
package struct Receipt {
    let before: StoreVersion
    let after: StoreVersion
    let keys: SavedKeys
    let scope: SaveScope
    /// Empty unless the change set asked for them.
    let deletedRows: [(entity: String, key: Int64)]
}

extension Receipt {
    package init(
        of changes: ChangeSet, from before: StoreVersion, to after: StoreVersion, keys: SavedKeys,
        deletedRows: [(entity: String, key: Int64)]
    ) {
        self.init(
            before: before, after: after, keys: keys, scope: SaveSummary(changes, holders: []).scope,
            deletedRows: deletedRows)
    }
}

/// The keys that a store gave to new rows. But for restored ones, they rise in the order of arrival.
package struct SavedKeys {
    /// No two provisional keys in a process are equal, whatever their tables.
    private var keys: KeyMap<Int64> = KeyMap()

    package init() {}

    package mutating func assign(_ key: Int64, to provisional: Int64) { keys.insert(key, at: provisional) }

    /// A key as it is after the save. One that the save did not insert stays as it is.
    package subscript(key: Int64) -> Int64 {
        @inline(__always) get { key.isProvisional ? keys[key] ?? key : key }
    }
}
