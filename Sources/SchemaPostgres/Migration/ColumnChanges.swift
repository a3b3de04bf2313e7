/// Gives one table its new columns and their values, once it has its new name and has lost the constraints that change.
struct ColumnChanges {
    private let change: TableChange
    private let context: StepContext

    init(_ change: TableChange, in context: StepContext) { (self.change, self.context) = (change, context) }

    private var table: ServerTable { change.table }
    private var activity: String { "Altering \(table.source.name)" }

    func operations() throws -> [ServerPlan.Operation] {
        guard let before = change.predecessor else {
            // Until its rows are in and checked, no column is required.
            let loose: [ServerColumn] = change.stages.isEmpty ? [] : table.columns.filter(\.source.isRequired)
            let create: [ServerSQL] = [try table.definition()] + loose.map { alter($0.name, "DROP NOT NULL") }
            return [.init("Creating \(table.source.name)", create)] + filling + loose.map(require)
        }
        let continued: Set<String> = Set(change.origins.values.map(\.source.name))
        let dropped: [ServerColumn] = before.columns.filter { !continued.contains($0.source.name) }
        var statements: [ServerSQL] = (dropped.filter(\.isGenerated) + dropped.filter { !$0.isGenerated }).flatMap(
            \.parts
        ).map {
            "ALTER TABLE \(table.name) DROP COLUMN \($0)"
        }
        statements += renames
        var required: [ServerColumn] = []
        for column in table.columns where !column.isGenerated {
            statements += try definition(of: column)
            if column.source.isRequired, !staysRequired(column) { required.append(column) }
        }
        let keys: [ServerSQL] = table.columns.filter { $0.isGenerated && change.origins[$0.source.name] == nil }.flatMap
        {
            adding($0, isRequired: false, defaults: [nil])
        }
        return (dropped.isEmpty ? [] : [refuseUserObjects(on: dropped)])
            + (statements.isEmpty ? [] : [.init(activity, statements)])
            + filling + required.map(require)
            + (keys.isEmpty ? [] : [.init("Rewriting \(table.source.name)", scans: true, keys)])
    }

    private var filling: [ServerPlan.Operation] {
        change.stages.isEmpty ? [] : [table.withoutUserTriggers("Rewriting \(table.source.name)", change.filling)]
    }

    /// One rename may want a name that another gives up, so all go by way of a spare.
    private var renames: [ServerSQL] {
        let pairs: [(ServerSQL, ServerSQL)] = table.columns.flatMap {
            zip(change.origins[$0.source.name]?.parts ?? [], $0.parts)
        }.filter { $0 != $1 }
        return pairs.enumerated().map { "ALTER TABLE \(table.name) RENAME \($1.0) TO _moving\($0)" }
            + pairs.enumerated().map { "ALTER TABLE \(table.name) RENAME _moving\($0) TO \($1.1)" }
    }

    /// A constant is the new column's DEFAULT for a moment, which gives it to the rows that exist without rewriting them.
    private func definition(of column: ServerColumn) throws -> [ServerSQL] {
        let origin: ServerColumn? = change.origins[column.source.name]
        let constant: SQLValue? = change.constants[column.source.name]
        let present: [ServerSQL?] =
            try origin?.defaults(in: context.namespace) ?? column.literals(for: constant ?? .null)
        var statements: [ServerSQL] =
            origin == nil ? adding(column, isRequired: staysRequired(column), defaults: present) : []
        for (offset, value) in try column.defaults(in: context.namespace).enumerated() where value != present[offset] {
            statements.append(alter(column.parts[offset], value.map { "SET DEFAULT \($0)" } ?? "DROP DEFAULT"))
        }
        if origin?.source.isRequired == true, !staysRequired(column) {
            statements.append(alter(column.name, "DROP NOT NULL"))
        }
        return statements
    }

    /// Whether it is required throughout. One that gets new values is not, so that `require` can name the rows that lack one.
    private func staysRequired(_ column: ServerColumn) -> Bool {
        let name: String = column.source.name
        return column.source.isRequired && (column.source.role == .end || !change.rewrittenColumns.contains(name))
            && change.origins[name]?.source.isRequired ?? (change.constants[name] != nil)
    }

    private func adding(_ column: ServerColumn, isRequired: Bool, defaults: [ServerSQL?]) -> [ServerSQL] {
        column.definitions(in: table.source, of: context.namespace, isRequired: isRequired, defaults: defaults).map {
            "ALTER TABLE \(table.name) ADD COLUMN \($0)"
        }
    }

    private func alter(_ column: ServerSQL, _ action: ServerSQL) -> ServerSQL {
        "ALTER TABLE \(table.name) ALTER \(column) \(action)"
    }

    private func require(_ column: ServerColumn) -> ServerPlan.Operation {
        ServerPlan.Operation("Checking \(table.source.name)", scans: true) { connection in
            guard let failure = try connection.attempt(alter(column.name, "SET NOT NULL")) else { return }
            if let path = column.source.path {
                try context.refuse(
                    "SELECT _id FROM \(table.name) WHERE \(column.name) IS NULL", on: connection, at: path,
                    "\(path) is nil, but is required")
            }
            throw failure
        }
    }

    /// The server refuses for a view, but would drop an index or a constraint without a word. Ours are gone by now.
    private func refuseUserObjects(on columns: [ServerColumn]) -> ServerPlan.Operation {
        ServerPlan.Operation(activity) { connection in
            let found: ResultRows = try connection.rows(
                """
                SELECT pg_describe_object(d.classid, d.objid, 0), a.attname FROM pg_depend AS d \
                JOIN pg_attribute AS a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid \
                WHERE d.refobjid = \(text: table.name.text)::regclass AND a.attname IN (\(names: columns.flatMap(\.names))) \
                AND (d.classid = 'pg_class'::regclass AND d.objsubid = 0 OR d.classid = 'pg_rewrite'::regclass \
                OR d.classid = 'pg_constraint'::regclass AND d.objid IN (SELECT oid FROM pg_constraint WHERE contype <> 'n'))
                """)
            if found.count > 0 {
                throw MigrationRefusal(
                    userObject: "\(found.text(0, 0) ?? "") needs the column \(found.text(0, 1) ?? "")")
            }
        }
    }
}

extension ServerTable {
    /// Runs statements that change rows with the user's own triggers off, since a migration edits no object.
    func withoutUserTriggers(_ activity: String, _ statements: [ServerSQL]) -> ServerPlan.Operation {
        ServerPlan.Operation(activity, scans: true) { connection in
            let rows: ResultRows = try connection.rows(
                "SELECT tgname FROM pg_trigger WHERE tgrelid = \(text: name.text)::regclass AND NOT tgisinternal AND tgenabled = 'O'"
            )
            func setting(_ verb: ServerSQL) -> [ServerSQL] {
                rows.indices.map { "ALTER TABLE \(name) \(verb) TRIGGER \(name: rows.text($0, 0) ?? "")" }
            }
            let all: [ServerSQL] =
                setting("DISABLE") + statements + ["SET CONSTRAINTS ALL IMMEDIATE"] + setting("ENABLE")
            try connection.run(all.map { Command($0, isReusable: false) })
        }
    }
}
