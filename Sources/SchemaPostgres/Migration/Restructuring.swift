/// The statements that change the tables of one step, in order: drop, rename, add, fill, and then constrain and index.
struct Restructuring {
    private let changes: [TableChange]
    private let context: StepContext
    private let postponesIndexes: Bool
    /// For each change, the parts that stay: their old names, under their new ones.
    private var kept: [[String: String]] = []
    /// The old tables that no new one continues.
    private let dropped: [ServerTable]

    init(_ changes: [TableChange], in context: StepContext, postponesIndexes: Bool) {
        (self.changes, self.context, self.postponesIndexes) = (changes, context, postponesIndexes)
        let continued: Set<String?> = Set(changes.map(\.predecessor?.source.name))
        dropped = context.old.tables.filter { !continued.contains($0.source.name) }
        kept = changes.map(keptParts)
    }

    /// By their old names.
    var alteredTables: [String] {
        let altered: [ServerTable] = zip(changes, kept).compactMap { change, kept in
            let isSame: Bool =
                change.table.source == change.predecessor?.source && change.stages.isEmpty
                && kept.count == change.table.parts.count
            return isSame ? nil : change.predecessor
        }
        return (altered + dropped).map(\.source.name)
    }

    /// The indexes that are left until after the commit.
    var postponed: [(change: TableChange, part: ServerTable.Part)] {
        added.filter { isPostponed($0.part, of: $0.change) }
    }

    /// What shows, before anything is locked, that those can be built. A new column has only its default.
    var earlyChecks: [ServerPlan.Operation] {
        postponed.flatMap { change, part in
            let old: [String] = part.columns.filter { change.origins[$0] != nil }
            return checkLengths(
                for: ServerTable.Part(kind: .index, name: part.name, columns: old, definition: ""), of: change.table)
        }
    }

    private var added: [(change: TableChange, part: ServerTable.Part)] {
        zip(changes, kept).flatMap { change, kept in
            change.table.parts.filter { kept[$0.name] == nil }.map { (change, $0) }
        }
    }

    func operations() throws -> [ServerPlan.Operation] {
        var all: [ServerPlan.Operation] = dropParts() + changes.flatMap(removeRows)
        if !dropped.isEmpty { all.append(.init("Dropping tables", ["DROP TABLE \(dropped.map(\.name).joined())"])) }
        all += rename()
        for change in changes { all += try ColumnChanges(change, in: context).operations() }
        return all + (added.filter { $0.part.target == nil } + added.filter { $0.part.target != nil }).flatMap(add)
    }

    private func isPostponed(_ part: ServerTable.Part, of change: TableChange) -> Bool {
        postponesIndexes && part.kind == .index && change.predecessor != nil
    }

    /// A part stays only if it means the same, and no change of rows could trip over it.
    private func keptParts(of change: TableChange) -> [String: String] {
        func shape(_ part: ServerTable.Part) -> [String] {
            SQLToken.all(in: part.definition.text).map(\.text).filter { !$0.hasPrefix("\"") }
        }
        let rewritten: Set<String> = change.rewrittenColumns
        var (free, found): ([ServerTable.Part], [String: String]) = (change.predecessor?.parts ?? [], [:])
        for part in change.table.parts {
            let isSteady: Bool =
                part.columns.allSatisfy { !rewritten.contains($0) }
                && (!part.isUnique || !rewritten.contains(Column.entity))
            guard isSteady || part.kind == .primaryKey else { continue }
            let target: TableChange? = changes.first { $0.table.source.name == part.target }
            let origins: [String?] = part.columns.map { change.origins[$0]?.source.name }
            guard target?.movesRows != true,
                let offset = free.firstIndex(where: {
                    $0.columns == origins && $0.target == target?.predecessor?.source.name && shape($0) == shape(part)
                })
            else { continue }
            found[part.name] = free.remove(at: offset).name
        }
        return found
    }

    private func dropParts() -> [ServerPlan.Operation] {
        var statements: [ServerSQL] = []
        let staying: Set<String> = Set(kept.flatMap(\.values))
        for table in context.old.tables {
            for part in table.parts where !staying.contains(part.name) && part.kind != .primaryKey {
                statements.append(
                    part.kind == .index
                        ? "DROP INDEX IF EXISTS \(context.namespace[part.name])"
                        : "ALTER TABLE \(table.name) DROP CONSTRAINT \(name: part.name)")
            }
        }
        return statements.isEmpty ? [] : [.init("Dropping constraints and indexes", statements)]
    }

    private func removeRows(of change: TableChange) -> [ServerPlan.Operation] {
        guard let table = change.predecessor, change.leaving != [] else { return [] }
        let isShared: Bool = table.source.columns.contains { $0.role == .entity }
        let filter: ServerSQL = change.leaving.flatMap { isShared ? " WHERE _entity IN (\(names: $0))" : nil } ?? ""
        let activity: String = "Moving rows out of \(table.source.name)"
        // Such a key could cascade, or be left to point at the wrong table.
        let refuse = ServerPlan.Operation(activity) { connection in
            let keys: ResultRows = try connection.rows(
                "SELECT conname FROM pg_constraint WHERE confrelid = \(text: table.name.text)::regclass")
            guard keys.count > 0, try connection.rows("SELECT FROM \(table.name)\(filter) LIMIT 1").count > 0 else {
                return
            }
            throw MigrationRefusal(
                userObject: "the foreign key \(keys.text(0, 0) ?? "") points at \(table.source.name), which loses rows")
        }
        return [refuse, table.withoutUserTriggers(activity, ["DELETE FROM \(table.name)\(filter)"])]
    }

    /// One rename may want a name that another gives up, so all go by way of a spare.
    private func rename() -> [ServerPlan.Operation] {
        var (first, second): ([ServerSQL], [ServerSQL]) = ([], [])
        func rename(
            _ old: String, to new: String, by statement: (_ from: String, _ to: String, _ isLast: Bool) -> ServerSQL
        ) {
            guard old != new else { return }
            let spare: String = "_moving\(first.count)"
            first.append(statement(old, spare, false))
            second.insert(statement(spare, new, true), at: 0)
        }
        for (change, kept) in zip(changes, kept) {
            guard let before = change.predecessor else { continue }
            for part in change.table.parts {
                rename(kept[part.name] ?? part.name, to: part.name) { from, to, isLast in
                    part.kind == .index
                        ? "ALTER INDEX IF EXISTS \(context.namespace[from]) RENAME TO \(name: to)"
                        : "ALTER TABLE \(isLast ? change.table.name : before.name) RENAME CONSTRAINT \(name: from) TO \(name: to)"
                }
            }
        }
        for change in changes {
            rename(
                serverName(change.predecessor?.source.name ?? change.table.source.name),
                to: serverName(change.table.source.name)
            ) { from, to, _ in
                "ALTER TABLE \(context.namespace[from]) RENAME TO \(name: to)"
            }
        }
        return first.isEmpty ? [] : [.init("Renaming", first + second)]
    }

    private func add(to change: TableChange, _ part: ServerTable.Part) -> [ServerPlan.Operation] {
        if isPostponed(part, of: change) { return [] }
        let (table, hasRows): (ServerTable, Bool) = (change.table, change.predecessor != nil || !change.stages.isEmpty)
        let path: PropertyPath = table.path(of: part)
        let create = ServerPlan.Operation("Indexing \(table.source.name)", scans: hasRows) { connection in
            guard let failure = try connection.attempt(table.creation(of: part)) else { return }
            if let rows = table.rows(breaking: part, in: context.new),
                failure.isUniqueViolation || failure.isForeignKeyViolation
            {
                let names: String = part.columns.compactMap { table[$0].source.path?.name }.joined(separator: ", ")
                try context.refuse(
                    rows, on: connection, at: path,
                    part.isUnique ? "\(path.entity)(\(names)) has duplicates" : "\(path) points at no object")
            }
            throw failure
        }
        return (hasRows ? checkLengths(for: part, of: table) : []) + [create]
    }

    private func checkLengths(for part: ServerTable.Part, of table: ServerTable) -> [ServerPlan.Operation] {
        guard let rows = table.rowsOverflowing(part) else { return [] }
        let path: PropertyPath = table.path(of: part)
        return [
            .init("Indexing \(table.source.name)", scans: true) {
                try context.refuse(rows, on: $0, at: path, "\(path) \(ServerTable.overflowExplanation)")
            }
        ]
    }
}

extension ServerTable {
    /// The property that a refusal names.
    fileprivate func path(of part: Part) -> PropertyPath {
        part.columns.lazy.compactMap { self[$0].source.path }.first ?? PropertyPath(source.name, Column.key)
    }
}
