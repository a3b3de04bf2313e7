import SchemaStore
import SchemagenCSQLite

/// Sets attributes of all the rows that a query matches, as a step of a transaction.
///
/// Mostly that is one UPDATE. But SQLite goes row by row, so it would refuse `rank += 1` on a unique rank, and a subquery
/// on the same table would see some rows changed and others not. Then all the new values are read first, and are written
/// as those of a save are. So are values that have a folded key.
struct BulkUpdate {
    private let query: PlannedQuery
    private let assignments: [Assignment]
    private let pooled: PooledConnection
    private let empty: UpdatedRows

    private var connection: Connection { pooled.connection }
    private var entity: EntityMap { query.entity }

    private var stamps: [AttributeMap] { empty.stamps }

    init(_ query: PlannedQuery, setting assignments: [Assignment], on pooled: PooledConnection) throws {
        (self.query, self.assignments, self.pooled) = (query, assignments, pooled)
        empty = try UpdatedRows(query.entity, setting: assignments)
    }

    /// Returns the keys of the rows that matched, and what was written.
    func run(in transaction: WriteTransaction) throws -> (keys: [Int64], summary: SaveSummary) {
        var compiler = QueryCompiler(query)
        let checks = ValueChecks(assignments.map(\.attribute))
        var values: [SQL] = []
        for (offset, assignment) in assignments.enumerated() {
            if case .value(let constant) = assignment.value.kind {
                values.append("\(constant ?? .null)")
            } else {
                values.append("schemagen_valid(\(try compiler.operand(assignment.value).sql), \(raw: String(offset)))")
            }
        }
        var whole: QueryCompiler = compiler
        let test: SQL = try whole.rowTest() ?? "1"
        let isUnique: Bool = entity.table.family.contains { member in
            member.uniques.contains { $0.properties.contains { key in assignments.contains { $0.attribute === key } } }
        }
        var result: (keys: [Int64], summary: SaveSummary)!
        try pooled.checking(checks) {
            if isUnique || assignments.contains(where: { $0.attribute.ignoring != nil }) || query.plan.limit != nil
                || query.plan.offset > 0
                || whole.reachedTables.contains(where: { $0 === entity.table })
            {
                result = try readAndWrite(values, compiler, in: transaction)
                return
            }
            try transaction.step {
                let keys: [Int64] = try run(whole.completing(statement(setting: values, where: test)))
                let rows = ChangeSet.Updates(entity: entity, slots: assignments.map(\.attribute.slot), keys: keys)
                let changes = ChangeSet(updates: [rows], stamps: stamps.map { .init(attribute: $0, keys: keys) })
                result = (keys, try ChangeWriter(pooled).summary(of: changes))
                return result.summary
            }
        }
        return result
    }

    private func statement(setting values: [SQL], where test: SQL) -> SQL {
        var settings: [SQL] = []
        var differences: [SQL] = []
        for (assignment, value) in zip(assignments, values) {
            settings.append("\(assignment.attribute.column) = \(value)")
            differences.append("t0.\(assignment.attribute.column) IS NOT \(value)")
        }
        for stamp in stamps {
            let isChanged: SQL = "\(differences[...].balanced("OR")) AND \(stamp.owner.kindTest(on: "t0") ?? "1")"
            settings.append("\(stamp.column) = iif(\(isChanged), \(.real(empty.time)), t0.\(stamp.column))")
        }
        return "UPDATE \(entity.table.quotedName) AS t0 SET \(settings.joined()) WHERE \(test)"
    }

    /// Returns the keys of the rows. RETURNING would pass each of them through a temporary table.
    private func run(_ update: SQL) throws -> [Int64] {
        final class Rows {
            let table: [CChar]
            @exclusivity(unchecked) var keys: [Int64] = []

            init(table: String) { self.table = Array(table.utf8CString) }
        }
        let rows = Rows(table: entity.table.name)
        sqlite3_update_hook(
            connection.handle,
            { pointer, operation, _, table, key in
                // The app's own triggers may write other rows.
                Unmanaged<Rows>.fromOpaque(pointer.unsafelyUnwrapped)._withUnsafeGuaranteedRef { rows in
                    if operation == SQLITE_UPDATE, strcmp(table.unsafelyUnwrapped, rows.table) == 0 {
                        rows.keys.append(key)
                    }
                }
            }, Unmanaged.passUnretained(rows).toOpaque())
        defer { sqlite3_update_hook(connection.handle, nil, nil) }
        return try connection.execute(update) == rows.keys.count ? rows.keys : rows.keys.withoutRepeats()
    }

    private func readAndWrite(_ values: [SQL], _ compiler: QueryCompiler, in transaction: WriteTransaction) throws -> (
        keys: [Int64], summary: SaveSummary
    ) {
        var keys: [Int64] = []
        try pooled.read(query) { keys.append($0.integer(at: 0)) }
        var rows: UpdatedRows = empty
        let columns: [SQL] = ["t0._id"] + values + assignments.map { "t0.\($0.attribute.column)" }
        try pooled.read(compiler.completing(entity.table.rows(keys, selecting: columns.joined()))) { row in
            rows.add(
                row.integer(at: 0), values.indices.map { row[1 + $0] },
                replacing: values.indices.map { row[1 + values.count + $0] })
        }
        return (keys, try transaction.write(rows.changes, with: ChangeWriter(pooled), as: .step))
    }
}
