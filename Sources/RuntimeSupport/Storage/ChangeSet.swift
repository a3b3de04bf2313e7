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
struct ChangeSet {
    /// New rows of one entity.
    struct Inserts {
        let entity: EntityMap
        var keys: [Int64] = []
        /// For each row in turn, a value for each of the entity's `cells`.
        var values: [SQLValue] = []
    }

    /// Rows of one entity in which the same columns change.
    struct Updates {
        let entity: EntityMap
        let slots: [Int]
        var keys: [Int64] = []
        /// For each row in turn, a value for each slot.
        var values: [SQLValue] = []
        /// In the same layout, what the store held when the row was read.
        var expected: [SQLValue] = []
    }

    /// The edits to a join table. Each list holds a pair's source and then its target. Removals come first.
    struct Pairs {
        let relationship: RelationshipMap
        var removed: [Int64] = []
        var added: [Int64] = []
    }

    /// The edits to the order of one list.
    struct Order {
        let relationship: RelationshipMap
        let owner: Int64
        /// The members that were appended, in turn.
        let added: [Int64]
        /// Unless this is empty, these members go behind the one that precedes them in `members`, which may hold deleted ones.
        var moved: [Int64] = []
        var members: [Int64] = []
    }

    /// Rows in which an attribute takes the time of the save, whatever it holds. Some may be of entities that lack it.
    struct Stamps {
        let attribute: AttributeMap
        let keys: [Int64]
    }

    /// The new rows, in the order in which they get their keys. A key that no insert has is used up all the same.
    var newKeys: [Int64] = []
    /// The provisional key and the former one of each row that an undo brings back, in turn.
    var restoredKeys: [Int64] = []
    var inserts: [Inserts] = []
    var updates: [Updates] = []
    var stamps: [Stamps] = []
    /// What the stamps are given, as a Date is stored.
    var time: Double = 0
    var pairs: [Pairs] = []
    var orders: [Order] = []
    /// One group for each table, owners before what they cascade to.
    var deletes: [KeyGroup] = []
    /// The lists with a `minCount` or a `maxCount` that edits may have changed, apart from deletes.
    var counted: [(relationship: RelationshipMap, owners: [Int64])] = []
    /// Whether the receipt is to say which entity each deleted row was.
    var listsDeletedRows: Bool = false

    /// How many rows and pairs are written or deleted.
    var rowCount: Int {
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
struct Receipt {
    let before: StoreVersion
    let after: StoreVersion
    let keys: SavedKeys
    let scope: SaveScope
    /// Empty unless the change set asked for them.
    let deletedRows: [(entity: String, key: Int64)]
}

/// The keys that a store gave to new rows. But for restored ones, they rise in the order of arrival.
struct SavedKeys {
    /// No two provisional keys in a process are equal, whatever their tables.
    private var keys: KeyMap<Int64> = KeyMap()

    mutating func assign(_ key: Int64, to provisional: Int64) { keys.insert(key, at: provisional) }

    /// A key as it is after the save. One that the save did not insert stays as it is.
    subscript(key: Int64) -> Int64 {
        @inline(__always) get { key.isProvisional ? keys[key] ?? key : key }
    }
}
