import SchemaStore

/// One writer's use of a store, for one thread at a time. It holds no lock between calls, and calls may nest.
///
/// Each method is a whole operation on any number of rows, so that a store across a network needs no round trip for each.
package protocol StoreSession: AnyObject {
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

    /// Runs an app's own query on the saved rows, as this session sees them.
    func rows(_ query: [RawQueryPart]) throws -> (columns: [String], rows: [[SQLValue]])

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

    /// Writes changes, or nothing if it throws. `prepare` runs under the lock, where it may read the store. It may run
    /// again, since a store may try again.
    func commit(as mode: SaveMode, _ prepare: (StoreVersion) throws -> ChangeSet) throws -> Receipt

    /// Runs `body` as one transaction, in which every call on this session takes part. What it throws is passed on as it is.
    ///
    /// - Parameter name: If the store has committed a transaction of this name, `body` does not run.
    func writing(waiting wait: LockWait, once name: String?, _ body: () throws -> Void) throws

    /// Runs `body` with every call on this session reading one state. What it throws is passed on as it is.
    func snapshot(_ body: () throws -> Void) throws

    /// Sets attributes of the saved rows that a query matches, as a step of `writing`. Returns their keys.
    func update(_ entity: EntityMap, _ plan: QueryPlan, setting assignments: [Assignment]) throws -> (
        keys: [Int64], summary: SaveSummary
    )
}

/// How a writer waits for another process to give up the write lock.
package struct LockWait {
    package var mayWait: Bool = true
    /// Whether the wait ends when the current task is cancelled.
    package var isCancellable: Bool = false
    package let start: ContinuousClock.Instant = .now
    /// How often the store has aborted this `write` so far.
    package var attempt: Int = 0
}

/// Thrown by `writing` when the store has taken everything back, and the closure should run again in a new context.
package struct AbortedWrite: Error {
    package init() {}
}

/// Thrown by `commit` when it cannot tell whether the changes were committed.
package struct UncertainCommit: Error, @unchecked Sendable {
    package let error: PersistenceError
    /// What the commit did, if it did anything.
    let receipt: Receipt
    /// Asks the store again, and throws `error` if it still cannot say.
    let isCommitted: () throws -> Bool
    /// Lets the session read again, once the context no longer waits for the answer.
    package var close: () -> Void = {}

    package init(_ error: PersistenceError, receipt: Receipt, isCommitted: @escaping () throws -> Bool) {
        (self.error, self.receipt, self.isCommitted) = (error, receipt, isCommitted)
    }
}

/// What a save is to the store.
package enum SaveMode {
    /// A durable transaction of its own.
    case whole(LockWait)
    /// A part of the open transaction, which goes on if the save fails.
    case step
    /// The same, but the transaction ends next, and fails with it.
    case lastStep
}

/// What an update gives to one attribute.
package struct Assignment {
    package let attribute: AttributeMap
    package let value: Term
}

/// Names a state of the store. Equal versions mean that nothing was committed between them.
package struct StoreVersion: Equatable {
    /// A place in the container's own run of saves.
    struct Mark {
        let era: Int64
        let revision: Int64
    }

    let connection: Int64
    let data: UInt32
    /// Changes when an undo brings back deleted rows.
    package var restorations: Int64 = 0
    /// Nil where the place is not known.
    var mark: Mark?

    package static func == (left: StoreVersion, right: StoreVersion) -> Bool {
        left.connection == right.connection && left.data == right.data
    }
}

extension StoreVersion {
    /// For a store that keeps no journal.
    package init(_ high: Int64, _ low: UInt32, restorations: Int64) {
        self.init(connection: high, data: low, restorations: restorations)
    }
}

/// The row that a read stands on. It is valid only inside the call that hands it over.
package protocol StoredRow: AnyObject {
    func integer(at column: Int) -> Int64
    subscript(column: Int) -> SQLValue { get }
    /// Nil for text that is not UTF-8, which the subscript would repair.
    func exactValue(at column: Int) -> SQLValue?

    /// Puts each cell's value in its slot, which must hold null, and returns the first slot whose value is not of its
    /// type. What is to be boxed stays text. Text may be put at the end of `space`, and other bytes are added to `weight`.
    func copy(
        _ cells: UnsafeBufferPointer<Cell>, to values: UnsafeMutablePointer<SlotValue>,
        space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> Int?
    /// Makes this the last row of its read.
    func finish()
}

package enum LinkEnd { case owner, member }

/// Rows of one table, by key.
package struct KeyGroup {
    package let table: TableMap
    package var keys: [Int64]
}
