/// How one table of the new layout comes about: which old table and columns it continues, and which values are worked out anew.
struct TableChange {
    /// Some rows' new values, in a temporary table from before the tables change until after.
    struct Stage {
        let name: ServerSQL
        let columns: [ServerColumn]
        /// Whether the rows are in the table already.
        let isInPlace: Bool
    }

    let table: ServerTable
    let predecessor: ServerTable?
    /// By the name of a column, the predecessor's column that it continues. A column whose type changes continues none.
    private(set) var origins: [String: ServerColumn] = [:]
    /// By the name of a new column, the value that all the rows take. The server adds such a column without touching them.
    private(set) var constants: [String: SQLValue] = [:]
    private(set) var stages: [Stage] = []
    private(set) var staging: [ServerPlan.Operation] = []
    /// The old entities whose rows go, to another table or for good. For a join table, nil stands for all its rows.
    private(set) var leaving: [String]? = []

    private let context: StepContext

    init(_ move: TableMove, in context: StepContext) throws {
        self.context = context
        (table, predecessor) = (context.new[move.table.name], move.predecessor.map { context.old[$0.name] })
        for (column, origin) in zip(table.columns, move.origins) {
            if let former = origin.flatMap({ predecessor?[$0] }), former.type == column.type {
                origins[column.source.name] = former
            }
        }
        for key in table.source.foldedKeys {
            let former: FoldedKey? = predecessor?.source.foldedKeys.first {
                $0.column == origins[key.column]?.source.name
            }
            if former?.folding != key.folding || former?.value != origins[key.value]?.source.name {
                origins[key.column] = nil
            }
        }
        guard !context.plan.bystanders.contains(table.source.name) else { return }

        let own: [TableMove.Batch] = move.batches.filter { $0.table == predecessor?.source.name }
        let offsets: [Int] = table.columns.indices.filter { !table.columns[$0].isGenerated }
        for offset in offsets where origins[table.columns[offset].source.name] == nil {
            let values: Set<SQLValue?> = Set(own.map { constant(at: offset, for: $0) })
            if values.count == 1, let value = values.first ?? nil {
                constants[table.columns[offset].source.name] = value
            }
        }
        if let predecessor, !predecessor.source.isJoin {
            leaving = context.plan.old.index.concreteFamily(of: predecessor.source.name).filter { entity in
                !own.contains { $0.entity == entity }
            }
        } else if predecessor != nil, own.isEmpty || offsets.contains(where: { changes(at: $0, for: own[0], of: move) })
        {
            leaving = nil
        }
        for batch in move.batches {
            let isInPlace: Bool = batch.table == predecessor?.source.name && leaving != nil
            let changing: [Int] = isInPlace ? offsets.filter { changes(at: $0, for: batch, of: move) } : offsets
            if !changing.isEmpty { try stage(batch, at: isInPlace ? [0] + changing : changing, isInPlace: isInPlace) }
        }
    }

    /// Whether it loses rows, or gains those of another table.
    var movesRows: Bool { leaving != [] || stages.contains { !$0.isInPlace } }

    /// The columns whose values change in some rows, with their folded keys.
    var rewrittenColumns: Set<String> {
        Set(
            stages.flatMap { $0.columns.dropFirst($0.isInPlace ? 1 : 0) }.flatMap {
                [$0.source.name, FoldedKey.column(for: $0.source.name)]
            })
    }

    /// The statements that put the staged values in place, once the table has its new columns.
    var filling: [ServerSQL] {
        stages.map { stage in
            let parts: [ServerSQL] = stage.columns.flatMap(\.parts)
            guard stage.isInPlace else {
                return "INSERT INTO \(table.name) (\(parts.joined())) SELECT * FROM \(stage.name)"
            }
            return
                "UPDATE \(table.name) AS t SET \(parts.dropFirst().map { "\($0) = s.\($0)" }.joined()) FROM \(stage.name) AS s WHERE t._id = s._id"
        }
    }

    private func constant(at offset: Int, for batch: TableMove.Batch) -> SQLValue? {
        let column: ServerColumn = table.columns[offset]
        switch batch.sources[offset] {
        case .null: return column.source.isRequired ? nil : .null
        case .fill where column.source.role == .entity:
            return batch.entity.map { .text(context.step.diff.matching.entities.translate($0)) }
        case .fill: return column.attribute?.property.storedDefault
        default: return nil
        }
    }

    private func changes(at offset: Int, for batch: TableMove.Batch, of move: TableMove) -> Bool {
        let column: ServerColumn = table.columns[offset]
        guard let origin = origins[column.source.name] else { return constants[column.source.name] == nil }
        switch batch.sources[offset] {
        case .copy(let name): return name != origin.source.name || isUnsureSetting(column, for: batch)
        case .fill where column.source.role == .entity:
            return constant(at: offset, for: batch) != batch.entity.map(SQLValue.text)
        case .null: return context.plan.needsUpdate(offset, batch, move)
        default: return true
        }
    }

    /// Such a `set` changes no value, but has to be worked out to see that it would not.
    private func isUnsureSetting(_ column: ServerColumn, for batch: TableMove.Batch) -> Bool {
        guard let name = column.attribute?.property.name, let entity = batch.entity,
            let key = context.step.expression(for: name, of: context.step.diff.matching.entities.translate(entity))?
                .key,
            case .refuseIfChanging = context.step.applicability.action(for: .set(key: key))
        else { return false }
        return true
    }

    private mutating func stage(_ batch: TableMove.Batch, at offsets: [Int], isInPlace: Bool) throws {
        let columns: [ServerColumn] = offsets.map { table.columns[$0] }
        let stage = Stage(name: "_stage\(Int(nextSerialNumber()))", columns: columns, isInPlace: isInPlace)
        var selection = ColumnSelection()
        let readers: [ValueRecipe.Reader] = try offsets.map { try reader(at: $0, for: batch, selecting: &selection) }
        let query: ServerSQL =
            "SELECT \(selection.sql) FROM \(context.rows(of: batch.entity, in: batch.table)) ORDER BY 1"
        let fields: [ServerSQL] = columns.flatMap { column in
            column.parts.indices.map { "\(column.parts[$0]) \(raw: ($0 == 0 ? column.type : .double).rawValue)" }
        }
        stages.append(stage)
        staging.append(
            ServerPlan.Operation("Rewriting \(table.source.name)", scans: true) { [context] connection in
                try connection.rows("CREATE TEMP TABLE \(stage.name) (\(fields.joined()))")
                try context.attributing("an expression") {
                    try connection.forEachBatch(of: query) { rows in
                        let arrays: [ValueArray] = try TableChange.values(of: rows, readers, for: columns, in: context)
                        try connection.rows("INSERT INTO \(stage.name) SELECT * FROM \(arrays.unnested)")
                    }
                }
                try connection.rows("ANALYZE \(stage.name)")
            })
    }

    /// A row's key is its first column.
    private static func values(
        of rows: ResultRows, _ readers: [ValueRecipe.Reader], for columns: [ServerColumn], in context: StepContext
    )
        throws -> [ValueArray]
    {
        try zip(readers, columns).map { read, column in
            var (array, keys, check): (ValueArray, [Int64], RowCheck?) = (ValueArray(column.type), [], nil)
            for row in rows.indices where keys.count <= MigrationRefusal.rowLimit {
                do { try array.append(read(rows, row)) } catch let fault as ValueRecipe.Fault {
                    (keys, check) = (keys + [rows.integer(row, 0)], check ?? fault.check)
                } catch let value as UnstorableValue {
                    let own: RowCheck? = column.attribute.map {
                        context.plan.check(of: $0.path, "\($0.path) \(value.explanation)")
                    }
                    (keys, check) = (keys + [rows.integer(row, 0)], check ?? own)
                }
            }
            if let check { try context.refuse(keys, for: check) }
            return array
        }
    }

    private func reader(at offset: Int, for batch: TableMove.Batch, selecting selection: inout ColumnSelection) throws
        -> ValueRecipe.Reader
    {
        let column: ServerColumn = table.columns[offset]
        if let value = constant(at: offset, for: batch) { return { _, _ in value } }
        if let attribute = column.attribute, let entity = batch.entity {
            return try ValueRecipe(for: attribute, ofOld: entity, in: context).reader(selecting: &selection)
        }
        let place: Int = selection.add(ServerSQL(portable: batch.sources[offset].sql(in: batch.table)))
        return { $0.bytes($1, place).map { .integer($0.integer) } ?? .null }
    }
}
