import SchemaIR
import SchemaStore

/// The rows that stop a database from being copied.
package struct UnconvertibleRows: Error {
    private static let shown: Int = 10

    /// One line for each of the first few values or links, with its table and row.
    package private(set) var problems: [String] = []
    /// How many there are in all.
    package private(set) var count: Int = 0

    fileprivate mutating func add(_ problem: @autoclosure () -> String) {
        count += 1
        if count <= UnconvertibleRows.shown { problems.append(problem()) }
    }
}

/// Copies a database's rows into a new store, inside the caller's transaction.
final class RowCopier {
    /// The store's keys for the rows of one table.
    private struct Keys {
        private var byRowID: [Int64: Int64] = [:]
        private var byValues: [[SQLValue]: Int64] = [:]

        subscript(identity: [SQLValue]) -> Int64? {
            get { if identity.count == 1, let id = identity[0].integer { byRowID[id] } else { byValues[identity] } }
            set {
                if identity.count == 1, let id = identity[0].integer {
                    byRowID[id] = newValue
                } else {
                    byValues[identity] = newValue
                }
            }
        }
    }

    private let plans: [TablePlan]
    private let source: Connection
    private let store: Connection
    private let layout: StoreLayout
    /// Only tables that others refer to are here.
    private var keys: [Int: Keys] = [:]
    private var unconvertible: UnconvertibleRows = UnconvertibleRows()

    init(_ plans: [TablePlan], from source: Connection, to store: Connection, schema: Schema) {
        self.plans = plans
        self.source = source
        self.store = store
        layout = StoreLayout(schema)
    }

    func run() throws -> (objects: Int, links: Int) {
        try store.addMigrationFunctions()
        // All rows are numbered first, because a row may refer to a later one. The source's own ids cannot serve as
        // keys: those are unique in the whole store, positive and not too large.
        let parents: Set<Int> = Set(plans.flatMap(\.references).map(\.parent))
        var firstKeys: [Int64] = []
        var next: Int64 = 1
        for (offset, plan) in plans.enumerated() {
            firstKeys.append(next)
            guard !plan.isJoin else { continue }
            let identity: SQL = plan.table.identity.map(SQL.name).joined()
            try source.forEachRow("SELECT \(identity) FROM \(name: plan.table.name) ORDER BY \(identity)") { row in
                if parents.contains(offset) {
                    keys[offset, default: Keys()][(0..<row.columnCount).map { row[$0] }] = next
                }
                next += 1
            }
        }
        var links: Int = 0
        for (plan, firstKey) in zip(plans, firstKeys) {
            let count: Int = try copy(plan, firstKey: firstKey)
            if plan.isJoin { links += count }
        }
        guard unconvertible.count == 0 else { throw unconvertible }
        for plan in plans where !plan.isJoin { try mirrorOneToOnes(of: plan) }
        return (Int(next - 1), links)
    }

    private func copy(_ plan: TablePlan, firstKey: Int64) throws -> Int {
        let attributes: [(column: Int, name: String, type: ScalarType)] = plan.attributeNames.sorted { $0.key < $1.key }
            .map { ($0.key, $0.value, plan.surveys[$0.key].choice.type) }
        let declared: [String: Attribute] = plan.entity.attributes.byName()
        let folded: [FoldedKey] = layout.tables.first { $0.name == plan.entity.name }?.foldedKeys ?? []
        var table: String = plan.entity.name
        var columns: [String] = [Column.key] + attributes.map(\.name) + plan.references.map(\.name)
        if plan.isJoin {
            let owner: String = plans[plan.references[0].parent].entity.name
            guard
                let side = layout.index.entities[owner]?.relationships.first(where: {
                    $0.name == plan.references[1].name
                })
            else { throw ImportError("the links of '\(plan.table.name)' have no relationship to go into") }
            let pairs: PairColumns = layout.pairs(of: Owned(side, owner: owner))
            (table, columns) = (pairs.table, [pairs.owner, pairs.member])
        }
        var marks: [SQL] = columns.indices.map { SQL(raw: "?\($0 + 1)") }
        marks += folded.map { $0.folding.key(of: marks[columns.firstIndex(of: $0.value) ?? 0]) }
        columns += folded.map(\.column)
        let insert: SQL = "INSERT INTO \(name: table) (\(columns.map(SQL.name).joined())) VALUES (\(marks.joined()))"
        let statement: Statement = try store.statement(insert.text)
        var count: Int = 0
        try source.forEachRow(plan.table.query(adding: plan.references.flatMap { lookups(of: $0, in: plan) })) { row in
            var faults: [String] = []
            var values: [SQLValue] = plan.isJoin ? [] : [.integer(firstKey + Int64(count))]
            count += 1
            for (column, name, type) in attributes {
                let value: SQLValue? = row.exactValue(at: column)
                if let converted = value.flatMap({ plan.surveys[column].convert($0, to: type) }) {
                    values.append(converted)
                    // A table may hold rows from before its checks, or that were written with those off.
                    guard converted != .null,
                        let problem = declared[name].flatMap({ layout.index.problem(with: converted, for: $0) })
                    else { continue }
                    faults.append(
                        "\(plan.table.columns[column].name) holds \(plan.table.show(converted)), which \(problem.explanation)"
                    )
                } else {
                    let shown: String = value.map(plan.table.show) ?? "text that is not UTF-8"
                    faults.append(
                        "\(plan.table.columns[column].name) holds \(shown), which is not a valid \(type.rawValue)"
                            + plan.surveys[column].dateHint)
                }
            }
            values += destinations(in: row, of: plan, faults: &faults)
            if faults.isEmpty {
                do {
                    try statement.bind(values.map(SQL.Binding.value))
                    try statement.run()
                } catch let error as StoreError where error.isConstraintViolation {
                    faults.append("once converted, it breaks a constraint (\(error.message))")
                }
            }
            for fault in faults {
                unconvertible.add("\(plan.table.name), where \(plan.table.label(of: row)): \(fault)")
            }
        }
        return count
    }

    /// Subqueries for the identity of the row that a reference leads to. With the parent's column on the left and a `+`
    /// on the right, the parent's collation and affinity decide, as they do when SQLite checks a foreign key.
    private func lookups(of reference: TablePlan.Reference, in plan: TablePlan) -> [SQL] {
        let parent: SourceTable = plans[reference.parent].table
        let matches: [SQL] = zip(reference.parentColumns, reference.key.columns).map {
            "other.\(name: parent.columns[$0].name) = +\(plan.table.sql($1))"
        }
        return parent.identity.map {
            "(SELECT other.\(name: $0) FROM \(name: parent.name) AS other WHERE \(matches.joined(" AND ")))"
        }
    }

    private func destinations(in row: Statement, of plan: TablePlan, faults: inout [String]) -> [SQLValue] {
        var start: Int = plan.table.columns.count + plan.table.identity.count
        return plan.references.map { reference in
            let parent: SourceTable = plans[reference.parent].table
            let identity: [SQLValue] = (start..<start + parent.identity.count).map { row[$0] }
            start += identity.count
            if let key = keys[reference.parent]?[identity] { return .integer(key) }
            let held: [SQLValue] = reference.key.columns.map { row[$0] }
            if !held.contains(.null) {
                let pairs: [String] = zip(reference.key.columns, held).map {
                    plan.table.columns[$0].name + (plan.table.locate == nil ? " = \($1.shown)" : "")
                }
                faults.append("\(pairs.joined(separator: " and ")) refers to no row of \(parent.name)")
            }
            return .null
        }
    }

    /// A store holds a one-to-one in a column on each side.
    private func mirrorOneToOnes(of plan: TablePlan) throws {
        for reference in plan.references where plan.isUnique(reference) {
            try store.execute(
                """
                UPDATE \(name: plans[reference.parent].entity.name) AS parent SET \(name: reference.inverse) = child._id \
                FROM \(name: plan.entity.name) AS child WHERE child.\(name: reference.name) = parent._id
                """)
        }
    }
}
