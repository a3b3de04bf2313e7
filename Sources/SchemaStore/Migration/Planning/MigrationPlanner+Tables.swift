import SchemaIR

// Puts the statements that change tables in order: fill the new ones, rename, swap and alter, and then index.
extension MigrationPlanner {
    func planTables(_ all: [TableMove]) {
        var interimNames: [String: String] = [:]
        for move in all { interimNames[move.table.name] = move.interimName }
        let moves: [TableMove] = all.filter { !bystanders.contains($0.table.name) }
        for move in moves where !move.isInPlace { build(move, interimNames: interimNames) }
        let keptIndexes: [Set<TableIndex>] = moves.map(self.keptIndexes)
        let updates: [[SQL]] = zip(moves, keptIndexes).map { move, kept in
            // A new index has to see every row's folded key. But another program's duplicates, which stay pending, must not
            // stop a migration that leaves their constraint as it was.
            let keys: [FoldedKey] = move.table.foldedKeys.filter { key in
                kept.count < move.table.indexes.count
                    && (!move.copiesAllComparedWith(key)
                        || changes(within: move.table.name).contains { $0.kind == .uniqueAdded })
            }
            return (move.isInPlace ? self.updates(for: move) : []) + keys.map { $0.filling(byIndex: false) }
        }
        for (move, kept) in zip(moves, keptIndexes) where move.isInPlace {
            for index in move.predecessor?.indexes ?? [] where !kept.contains(index) {
                run("DROP INDEX \(name: index.name)", "Altering \(move.table.name)")
            }
            for key in move.predecessor?.foldedKeys ?? [] where !kept.contains(key.pendingIndex) {
                run("DROP TRIGGER \(name: key.triggerName)", "Altering \(move.table.name)")
            }
        }
        dropAndRename(moves)
        let disturbed: [String] = zip(moves, updates).filter { move, updates in
            move.isInPlace ? !updates.isEmpty || !move.droppedColumns.isEmpty : move.predecessor != nil
        }.map(\.0.table.name)
        plan.operations.append(.suspendUserObjects(tables: disturbed))
        for move in moves where move.isInPlace { dropColumns(of: move) }
        for move in moves where !move.isInPlace && move.predecessor != nil {
            run("DROP TABLE \(name: move.table.name)", "Replacing \(move.table.name)")
        }
        alter(moves.flatMap(\.lastAlterations))
        for (move, updates) in zip(moves, updates) {
            for sql in updates { run(sql, "Altering \(move.table.name)") }
        }
        for (move, kept) in zip(moves, keptIndexes) {
            for index in move.table.indexes where !kept.contains(index) {
                run(index.definition, "Indexing \(move.table.name)", explanations: explain(index, of: move.table))
            }
            for key in move.table.foldedKeys where !kept.contains(key.pendingIndex) {
                run(key.trigger, "Indexing \(move.table.name)")
            }
        }
        plan.operations.append(.restoreUserObjects)
    }

    /// Foreign keys name the tables as they are called for now. SQLite carries them along as those are renamed.
    private func build(_ move: TableMove, interimNames: [String: String]) {
        var table: Table = move.table
        for offset in table.columns.indices {
            table.columns[offset].references = table.columns[offset].references.flatMap { interimNames[$0] }
        }
        let activity: String = "\(move.batches.isEmpty ? "Creating" : "Rebuilding") \(table.name)"
        run(table.definition(named: move.interimName), activity)
        let formerTables: [String] = Set(move.batches.map(\.table) + [move.predecessor?.name].compactMap { $0 })
            .sorted(on: \.self)
        if !table.isJoin, !formerTables.isEmpty {
            run(
                """
                INSERT INTO sqlite_sequence SELECT \(SQL.literal(.text(move.interimName))), seq FROM sqlite_sequence \
                WHERE name IN (\(SQL.texts(formerTables))) ORDER BY seq DESC LIMIT 1
                """, activity)
        }
        let names: SQL = table.columns.map { SQL.name($0.name) }.joined()
        for batch in move.batches {
            let rows: SQL? = batch.entity.flatMap { old.rows(of: [$0]) }
            let values: SQL = batch.sources.map { $0.sql(in: batch.table) }.joined()
            run(
                """
                INSERT INTO \(name: move.interimName) (\(names)) \
                SELECT \(values) FROM \(name: batch.table)\(SQL.filter(rows))
                """, activity,
                explanations: table.isJoin
                    ? [] : zip(table.columns, batch.sources).flatMap { explain($0, from: $1, in: batch.table, rows) })
        }
    }

    private func explain(_ column: Column, from source: ColumnSource, in table: String, _ rows: SQL?) -> [RowCheck] {
        guard let path = column.path, needsCheck(path) || isSet(path) else { return [] }
        let value: SQL = source.sql(in: table)
        var faults: [(SQL, String)] = column.isRequired ? [("\(value) IS NULL", "is nil, but is required")] : []
        if case .expression = source {
            let isWrong: SQL =
                switch column.type {
                case .integer, .real: "CAST(\(value) AS \(raw: column.type.rawValue)) <> \(value)"
                case .text: "typeof(\(value)) = 'blob'"
                case .blob: "typeof(\(value)) NOT IN ('blob', 'null')"
                }
            faults.append((isWrong, "is set to a value that is not \(column.type.rawValue)"))
        }
        return faults.map { condition, problem in
            let query: SQL = "SELECT \(name: Column.key) FROM \(name: table)\(SQL.filter(rows, condition))"
            return blame(
                RowCheck(query: query, entity: path.entity, property: path.name, problem: "\(path) \(problem)"),
                on: path)
        }
    }

    private func explain(_ index: TableIndex, of table: Table) -> [RowCheck] {
        guard index.isUnique else { return [] }
        return new.index.family(of: table.name).flatMap { entity in
            entity.uniques.filter { new.uniqueIndexes($0, of: entity).contains(index) }
                .map { keys in
                    let causes: [SchemaChange] = changes(within: table.name).filter {
                        $0.kind == .uniqueAdded && $0.subject.name == entity.name && $0.keys == keys
                            || [.caseRenamed, .madeRequired, .typeChanged].contains($0.kind)
                                && $0.propertiesToCheck.contains {
                                    keys.contains($0.name) && new.index.entity(entity.name, isKindOf: $0.entity)
                                }
                    }
                    return RowCheck(
                        query: index.duplicates, entity: entity.name, property: keys.first,
                        problem: "\(entity.name)(\(keys.joined(separator: ", "))) has duplicates",
                        changes: causes.map(\.id),
                        followsDecision: keys.contains { isSet(PropertyPath(entity.name, $0)) })
                }
        }
    }

    /// An index stays only if it and the values in it stay as they are. An UPDATE could trip over a unique one.
    private func keptIndexes(of move: TableMove) -> Set<TableIndex> {
        guard move.isInPlace, let before = move.predecessor else { return [] }
        let steady: Set<String> = Set(
            move.table.columns.enumerated().filter { offset, column in
                move.origins[offset] == column.name
                    && !move.batches.contains { needsUpdate(offset, for: $0, of: move) }
            }.map(\.element.name))
        return Set(move.table.indexes).intersection(before.indexes).filter { index in
            index.keys.allSatisfy { steady.contains($0.property) }
                && index.entities.allSatisfy { matching.entities.oldNames[$0] ?? $0 == $0 }
        }
    }

    func needsUpdate(_ offset: Int, for batch: TableMove.Batch, of move: TableMove) -> Bool {
        let column: Column = move.table.columns[offset]
        guard column.path != nil else { return false }
        switch batch.sources[offset] {
        case .copy: return false
        case .fill: return move.origins[offset] != nil || column.defaultLiteral == nil
        case .null:
            guard let former = move.predecessor?.columns.first(where: { $0.name == move.origins[offset] }) else {
                return false
            }
            var holder: String? = former.path?.entity
            if case .position(let side) = former.role { holder = side.property.destination }
            return batch.entity.map { old.index.entity($0, isKindOf: holder ?? $0) } ?? true
        default: return true
        }
    }

    /// The statements that change rows in place, once the table and its columns have their new names.
    private func updates(for move: TableMove) -> [SQL] {
        let name: String = move.table.name
        let entity: SQL = .column(Column.entity, of: name)
        let isShared: Bool = move.origins.contains(Column.entity)
        var statements: [SQL] = []
        let family: [String] = move.table.isJoin ? [] : old.index.concreteFamily(of: move.predecessor?.name ?? "")
        let removed: [String] = family.filter { matching.entities.newNames[$0] == nil }
        if !removed.isEmpty {
            statements.append("DELETE FROM \(name: name) WHERE \(entity) IN (\(SQL.texts(removed)))")
        }
        for batch in move.batches {
            let assignments: [SQL] = move.table.columns.enumerated()
                .filter { needsUpdate($0.offset, for: batch, of: move) }
                .map { "\(name: $1.name) = \(batch.sources[$0].sql(in: name, column: $1.name))" }
            if assignments.isEmpty { continue }
            let rows: SQL? = isShared ? batch.entity.map { "\(entity) = \(SQL.literal(.text($0)))" } : nil
            statements.append("UPDATE \(name: name) SET \(assignments.joined())\(SQL.filter(rows))")
        }
        let renamed: [String] = family.filter { matching.entities.translate($0) != $0 }
        if isShared, !renamed.isEmpty {
            let cases: [SQL] = renamed.map {
                "WHEN \(SQL.literal(.text($0))) THEN \(SQL.literal(.text(matching.entities.translate($0))))"
            }
            statements.append(
                """
                UPDATE \(name: name) SET \(name: Column.entity) = CASE \(entity) \(cases.joined(" ")) END \
                WHERE \(entity) IN (\(SQL.texts(renamed)))
                """)
        }
        return statements
    }

    private func alter(_ alterations: [Alteration]) {
        if !alterations.isEmpty { plan.operations.append(.alter(alterations)) }
    }

    private func dropColumns(of move: TableMove) {
        let activity: String = "Altering \(move.table.name)"
        let blockers: Set<String> = move.blockingColumns
        for name in move.droppedColumns {
            let present: String = blockers.contains(name) ? ".old \(name)" : name
            run("ALTER TABLE \(name: move.table.name) DROP COLUMN \(name: present)", activity)
        }
    }

    /// Even a table that is about to be replaced is renamed first, so that whatever refers to it follows.
    private func dropAndRename(_ moves: [TableMove]) {
        let continued: Set<String?> = Set(moves.map(\.predecessor?.name))
        let removedSides: Set<String> = Set(relationshipMatches[nil]?.compactMap(\.old?.path.description) ?? [])
        for table in old.tables where !continued.contains(table.name) && !bystanders.contains(table.name) {
            run("DROP TABLE \(name: table.name)", "Dropping \(table.name)")
            plan.droppedTables.append(table.name)
            let isRemoved: Bool =
                table.isJoin
                ? table.columns.contains { $0.references.map { matching.entities.newNames[$0] == nil } ?? false }
                    || removedSides.contains(table.name)
                : old.index.family(of: table.name).allSatisfy { matching.entities.newNames[$0.name] == nil }
            if isRemoved { plan.discardedTables.append(table.name) }
        }
        var renames: [Alteration] = []
        var followers: [MigrationPlan.Operation] = []
        for (from, to) in ordered(moves.compactMap { move in move.predecessor.map { ($0.name, move.table.name) } }) {
            renames.append(Alteration(table: from, change: .rename(to: to), activity: "Renaming \(from)"))
        }
        for move in moves {
            let aside: [(String, String)] = Array(move.blockingColumns).alphabetical().map { ($0, ".old \($0)") }
            for (from, to) in aside + ordered(move.columnRenames) {
                let rename = Alteration(
                    table: move.table.name, change: .renameColumn(from, to: to), activity: "Altering \(move.table.name)"
                )
                if move.isInPlace { renames.append(rename) } else { followers.append(.follow(rename)) }
            }
        }
        alter(renames)
        plan.operations += followers
    }

    /// SQLite ignores case in names. Where one rename wants a name that another gives up, all go by way of a spare.
    private func ordered(_ pairs: [(String, String)]) -> [(String, String)] {
        let renames: [(String, String)] = pairs.filter { $0 != $1 }
        let given: Set<String> = Set(renames.map { $0.0.lowercased() })
        guard renames.contains(where: { given.contains($0.1.lowercased()) }) else { return renames }
        return renames.map { ($0.0, ".moving \($0.0)") } + renames.map { (".moving \($0.0)", $0.1) }
    }
}

extension TableMove {
    /// What gives the table its name or its new columns, once the old ones have made way.
    fileprivate var lastAlterations: [Alteration] {
        guard isInPlace else {
            return [
                Alteration(table: interimName, change: .rename(to: table.name), activity: "Replacing \(table.name)")
            ]
        }
        return addedColumns.map {
            Alteration(table: table.name, change: .addColumn($0.definition.text), activity: "Altering \(table.name)")
        }
    }

    /// Whether a folded key, and all that shares a unique index with it, is in each row what it was.
    fileprivate func copiesAllComparedWith(_ key: FoldedKey) -> Bool {
        var compared: [String] = [key.value, key.column]
        for index in table.indexes where index.isUnique && index.keys.contains(where: { $0.property == key.column }) {
            compared += index.keys.map(\.property)
        }
        return batches.allSatisfy { batch in
            zip(table.columns, batch.sources).allSatisfy { column, source in
                switch source {
                case .copy: batch.table == predecessor?.name
                default: !compared.contains(column.name) || batch.lacks(key.value, of: table)
                }
            }
        }
    }

    fileprivate var columnRenames: [(String, String)] {
        zip(origins, table.columns).compactMap { origin, column in
            origin.flatMap { $0 == column.name ? nil : ($0, column.name) }
        }
    }

    /// The dropped columns whose names a rename wants.
    fileprivate var blockingColumns: Set<String> {
        let wanted: Set<String> = Set(columnRenames.map { $0.1.lowercased() })
        return wanted.isEmpty ? [] : Set(droppedColumns.filter { wanted.contains($0.lowercased()) })
    }
}

extension TableMove.Batch {
    /// Whether a column is null in all of its rows.
    fileprivate func lacks(_ name: String, of table: Table) -> Bool {
        if case .null = table.columns.firstIndex(where: { $0.name == name }).map({ sources[$0] }) {
            true
        } else {
            false
        }
    }
}
