import SchemaStore

/// One writer's use of a store, for one thread at a time. It holds no lock between calls, and calls may nest.
///
/// Each method is a whole operation on any number of rows, so that a store across a network needs no round trip for each.
protocol StoreSession: AnyObject {
    /// Runs several reads on one snapshot.
    func reading(_ body: (StoreVersion) throws -> Void) throws

    /// Runs a query as if the unsaved changes had been saved. `onSnapshot` comes before the first row.
    ///
    /// - Returns: The tables that the query reaches through relationships.
    @discardableResult
    func select(
        _ output: QueryOutput, of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?,
        onSnapshot: (StoreVersion) -> Void, each body: (any StoredRow) throws -> Void
    ) throws -> [TableMap]

    /// Hands over the keys that a query matches now, a page at a time, with no lock held while `body` runs. What `body`
    /// throws is passed on as it is.
    func selectKeys(
        of entity: EntityMap, _ plan: QueryPlan, seeing unsaved: (any UnsavedChangeSource)?, pageSize: Int,
        each body: ([Int64]) throws -> Void
    ) throws

    /// Lets go of what queries were shown, so that the next one asks for all the unsaved changes again.
    func forgetUnsavedChanges()

    /// The rows that exist, in the order of the keys.
    func loadRows(_ keys: [Int64], of table: TableMap, each body: (any StoredRow) throws -> Void) throws

    /// The members of to-manys, owner by owner. A row has the member's columns, or without `withRows` its key alone. Then
    /// come its owner's offset in `owners`, and its position if the relationship is ordered.
    func loadMembers(
        _ relationship: RelationshipMap, of owners: [Int64], withRows: Bool, each body: (any StoredRow) throws -> Void
    ) throws

    /// The stored links of a relationship that have one of the keys at the given end.
    func loadLinks(
        _ relationship: RelationshipMap, at end: LinkEnd, _ keys: [Int64],
        each body: (_ owner: Int64, _ member: Int64) -> Void
    ) throws

    /// Writes changes in one durable transaction, or nothing if it throws. `prepare` runs under the lock, where it may
    /// read the store. It must change nothing, since a store may try again.
    func commit(_ prepare: (StoreVersion) throws -> ChangeSet) throws -> Receipt
}

/// Names a state of the store. Equal versions mean that nothing was committed between them.
struct StoreVersion: Equatable {
    /// A place in the container's own run of saves.
    struct Mark {
        let era: Int64
        let revision: Int64
    }

    let connection: Int64
    let data: UInt32
    /// Nil where the place is not known.
    var mark: Mark?

    static func == (left: StoreVersion, right: StoreVersion) -> Bool {
        left.connection == right.connection && left.data == right.data
    }
}

/// The row that a read stands on. It is valid only inside the call that hands it over.
protocol StoredRow: AnyObject {
    func integer(at column: Int) -> Int64
    subscript(column: Int) -> SQLValue { get }

    /// Puts each cell's value in its slot, which must hold null, and returns the first slot whose value is not of its
    /// type. What is to be boxed stays text. Text may be put at the end of `space`, and other bytes are added to `weight`.
    func copy(
        _ cells: UnsafeBufferPointer<Cell>, to values: UnsafeMutablePointer<SlotValue>,
        space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> Int?
    /// Makes this the last row of its read.
    func finish()
}

enum LinkEnd { case owner, member }

/// Rows of one table, by key.
struct KeyGroup {
    let table: TableMap
    var keys: [Int64]
}
