import SchemaPostgres

/// Writes one change set, in two flights.
///
/// ```text
/// 1   draw keys; lock and read the edited and the deleted rows; lock the lists; read their positions
///     here: compare the edited columns with what the context read, and work out the new positions
/// 2   write; check the counts and the one-to-ones; COMMIT
/// ```
///
/// The cascades have been followed by then, each level under locks of its own.
struct Save {
    private let changes: ChangeSet
    private let store: PostgresStore
    private let locks: SaveLocks

    init(_ changes: ChangeSet, in store: PostgresStore) {
        (self.changes, self.store, locks) = (changes, store, SaveLocks(changes, in: store.map))
    }

    func commit(in transaction: ServerTransaction) throws -> Receipt {
        let writes: [Command] = try lock(in: transaction)
        // Two rows may be swapping their values.
        let swapped: [Unique] = uniques(inserting: false)
        let receipt: Receipt = receipt(
            in: transaction, after: .unique(restorations: transaction.version.restorations + (restores ? 1 : 0)))
        do { try transaction.commit(after: setting(swapped, "DEFERRED") + writes) } catch let error as PersistenceError
            where error.kind == .commitUnknown
        {
            throw UncertainCommit(error, receipt: receipt) { [receipts = store.receipts] in try receipts.settle(error) }
        }
        return receipt
    }

    /// Inside a `write`, a duplicate that the snapshot shows is the app's own doing. One that it does not show is a collision,
    /// and the closure would have acted otherwise if it had come later. So the first kind is looked for first.
    func write(asStepOf transaction: ServerTransaction) throws -> Receipt {
        let writes: [Command] = try lock(in: transaction)
        let uniques: [Unique] = uniques(inserting: true)
        let checks: [Command] = uniques.map { table, part, index, keys in
            Command(
                "SELECT \(store.namespace.refusal()) FROM (\(table.duplicates(under: index, among: keys)) LIMIT 1) AS d",
                explain: { $0.refusal == nil ? nil : store.map.explain(breachOf: part, in: table) })
        }
        var enforce: [Command] = setting(uniques, "IMMEDIATE")
        for offset in enforce.indices {
            enforce[offset].explain = { $0.isUniqueViolation ? ServerTransaction.Collision() : nil }
        }
        try transaction.step(setting(uniques, "DEFERRED") + writes + checks + enforce)
        return receipt(in: transaction, after: transaction.version)
    }

    private typealias Unique = (table: ServerTable, part: ServerTable.Part, index: TableIndex, keys: [Int64])

    private var restores: Bool { !changes.restoredKeys.isEmpty }

    /// Runs the first flight, and gives what the second has to do.
    private func lock(in transaction: ServerTransaction) throws -> [Command] {
        try transaction.run(transaction.receipt + locks.commands(in: transaction))
        var writes: [Command] = try SaveWrites(changes, locks: locks, in: store.map).commands()
        if restores { writes.append(Command("UPDATE \(store.namespace.record) SET restorations = restorations + 1")) }
        return writes + SaveChecks(changes, locks: locks, in: store.map).commands()
    }

    private func receipt(in transaction: ServerTransaction, after: StoreVersion) -> Receipt {
        Receipt(of: changes, from: transaction.version, to: after, keys: locks.keys, deletedRows: locks.deletedRows)
    }

    /// The unique constraints whose columns are written, each with the rows in which they are.
    private func uniques(inserting: Bool) -> [Unique] {
        let editsUnique: Bool = changes.updates.contains { rows in
            rows.slots.contains { store.map.isInUnique(rows.entity.properties[$0]) }
        }
        guard inserting || editsUnique || !changes.stamps.isEmpty else { return [] }
        var written: [(entity: EntityMap, columns: [String]?, keys: [Int64])] =
            (changes.updates + changes.stamps.map(\.rows)).map { rows in
                (
                    rows.entity,
                    rows.slots.map { rows.entity.properties[$0] }.flatMap { [$0.columnName, $0.indexedColumnName] },
                    rows.keys
                )
            }
        if inserting { written += changes.inserts.map { ($0.entity, nil, $0.keys.map { locks.keys[$0] }) } }
        var found: [Unique] = []
        for (entity, columns, keys) in written {
            let table: ServerTable = store.map[entity.table]
            for part in table.parts {
                guard case .unique(let index) = part.kind, columns?.contains(where: part.columns.contains) != false
                else { continue }
                if let offset = found.firstIndex(where: { $0.part.name == part.name }) {
                    found[offset].keys += keys
                } else {
                    found.append((table, part, index, keys))
                }
            }
        }
        return found
    }

    private func setting(_ uniques: [Unique], _ mode: ServerSQL) -> [Command] {
        uniques.isEmpty
            ? [] : [Command("SET CONSTRAINTS \(uniques.map { store.namespace[$0.part.name] }.joined()) \(mode)")]
    }
}
