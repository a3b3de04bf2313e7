import SchemaIR

/// What takes a store along one step. It is worked out from the two schemas alone, without looking at a store.
package struct MigrationPlan {
    package indirect enum Operation {
        /// One of the author's own statements.
        case repair(String)
        case check(RowCheck)
        /// If the statement breaks a constraint, `explanations` find the rows that are to blame.
        case run(SQL, activity: String, explanations: [RowCheck] = [])
        /// Alterations that may be made all at once. None adds a reference to a name that another gives up.
        case alter([Alteration])
        /// Proves that one of the author's expressions gives one value for each row of a table.
        case validate(key: String, expression: String, table: String)
        /// A rename that serves only to carry the user's own indexes, triggers and views along.
        case follow(Alteration)
        /// Drops the user's triggers and views, and their indexes on these tables, until `restoreUserObjects`.
        case suspendUserObjects(tables: [String])
        case restoreUserObjects
    }

    package let step: MigrationStep
    package let old: StoreLayout
    package let new: StoreLayout
    /// The author's repairs, and the checks of what they leave.
    package var repairs: [Operation] = []
    package var operations: [Operation] = []
    /// What the SQL function `schemagen_convert(n, value)` does, for each n.
    package var conversions: [ValueConversion] = []
    /// What the SQL function `schemagen_complete(n, value)` does, for each n.
    package var completions: [ValueCompletion] = []
    /// The old tables that no new one continues.
    package var droppedTables: [String] = []
    /// The old tables whose entities are all removed. What the user built on them goes with them.
    package var discardedTables: [String] = []

    /// The names that the store's own tables and indexes have when a batch of alterations starts.
    var ownNames: Set<String> {
        var names: Set<String> = []
        for table in old.tables + new.tables {
            names.insert(table.name)
            names.insert(TableMove.interimName(ofNew: table.name))
            for index in table.indexes { names.insert(index.name) }
        }
        return names
    }

    /// What progress is counted in.
    var stepCount: Int {
        operations.reduce(repairs.count) { count, operation in
            if case .alter(let alterations) = operation { count + alterations.count } else { count + 1 }
        }
    }
}

/// A query for the rows that stand in a migration's way.
package struct RowCheck {
    /// Gives the key of each such row. It may call `schemagen_problem(value)`, and give the answer in a second column.
    package var query: SQL
    package var entity: String
    package var property: String?
    /// What is wrong with a row that the query finds.
    package var problem: String
    /// What to do about it, where that is not to correct the rows.
    package var wayOut: String?
    /// What `schemagen_problem` answers: nil for a good value.
    package var judge: ((SQLValue) -> String?)?
    /// The ids of the changes that make this a problem.
    package var changes: [String] = []
    /// Whether the rows are as the author's `set` or `repair` made them.
    package var followsDecision: Bool = false
    /// Unless this is empty, the check runs only if a repair wrote to one of these tables.
    package var onlyIfRepaired: [String] = []
}

extension SQL {
    /// A column, qualified so that it can be mistaken neither for a string nor for a column of an inner query.
    static func column(_ name: String, of table: String) -> SQL { "\(name: table).\(name: name)" }

    static func texts(_ texts: [String]) -> SQL { texts.map { SQL.literal(.text($0)) }.joined() }

    /// A WHERE clause that holds where all the conditions do, or nothing if there are none.
    static func filter(_ conditions: SQL?...) -> SQL {
        let present: [SQL] = conditions.compactMap { $0 }
        return present.isEmpty ? "" : " WHERE \(present.joined(" AND "))"
    }
}

extension RowCheck {
    /// For a `set` that would change values in a store which may be past its step.
    package init(
        unsureSetting key: String, of path: PropertyPath, in step: MigrationStep, _ reason: String, query: SQL = ""
    ) {
        self.init(
            query: query, entity: path.entity, property: path.name,
            problem: "\(reason), so the store may be past this step, yet the 'set' of \(key) would change values",
            wayOut: MigrationRefusal.wayOut(whenUnsureOf: step.migration?.name ?? ""), followsDecision: true)
    }
}
