import SchemaIR

// Finds the source of every column of the new layout, and which tables can be altered in place.
extension MigrationPlanner {
    func planMoves(links: [Link]) -> [TableMove] {
        let joins: [String: Int] = links.map(\.first.path.description).places
        var moves: [TableMove] = []
        var claimed: Set<String> = []
        for table in new.tables {
            if bystanders.contains(table.name) {
                moves.append(
                    TableMove(table: table, predecessor: table, origins: table.columns.map(\.name), isInPlace: true))
                continue
            }
            var move: TableMove = joins[table.name].map { joinMove(table, of: links[$0]) } ?? entityMove(table)
            if let name = move.predecessor?.name, !claimed.insert(name).inserted { move.predecessor = nil }
            move.origins = origins(for: move)
            moves.append(move)
        }
        var successors: [String: String] = [:]
        for move in moves { if let name = move.predecessor?.name { successors[name] = move.table.name } }
        for offset in moves.indices where !moves[offset].isInPlace {
            moves[offset].isInPlace = canAlter(moves[offset], successors: successors)
        }
        // DROP COLUMN rewrites its table anyway, and unlike the rename that ends a rebuild, it cannot be batched.
        let dropping: [Int] = moves.indices.filter {
            moves[$0].isInPlace && !bystanders.contains(moves[$0].table.name) && !moves[$0].droppedColumns.isEmpty
        }
        if Alteration.isSlow(dropping.count, among: moves.count) {
            for offset in dropping { moves[offset].isInPlace = false }
        }
        return moves
    }

    private func entityMove(_ table: Table) -> TableMove {
        let formerRoot: String? = new.index.family(of: table.name).compactMap { matching.entities.oldNames[$0.name] }
            .first { old.table(of: $0) == $0 }
        var move: TableMove = TableMove(table: table, predecessor: formerRoot.flatMap(oldTable))
        for entity in matching.formerEntities(within: table.name) {
            var sources: [ColumnSource] = []
            for column in table.columns { sources.append(source(of: column, for: entity, after: sources.last)) }
            move.batches.append(TableMove.Batch(table: old.table(of: entity), entity: entity, sources: sources))
        }
        return move
    }

    private func joinMove(_ table: Table, of link: Link) -> TableMove {
        let former: Owned<Relationship>? = relationshipMatches[link.first.path]?.compactMap(\.old).first
        var move: TableMove = TableMove(
            table: table, predecessor: former.flatMap { oldTable(named: $0.path.description) })
        switch transfers[link.first.path] ?? .empty {
        case .empty: break
        case .pairs(let pairs):
            move.batches = [TableMove.Batch(table: pairs, sources: table.columns.map { .copy($0.name) })]
        case .carried(let side):
            let sources: [ColumnSource] = table.columns.map { column in
                guard case .position(let ordered) = column.role else { return .copy(column.name) }
                return carriedPosition(of: ordered)
            }
            move.batches = [TableMove.Batch(table: side.path.description, sources: sources)]
        }
        return move
    }

    /// A relationship that becomes ordered needs no positions: without them its members stay in order of arrival.
    private func carriedPosition(of side: Owned<Relationship>) -> ColumnSource {
        relationshipMatches[side.path]?.compactMap(\.old).first.flatMap { old.pairs(of: $0).position }
            .map(ColumnSource.copy) ?? .null
    }

    /// `previous` is the source of the column before, which for a folded key is its value.
    private func source(of column: Column, for entity: String, after previous: ColumnSource?) -> ColumnSource {
        let successor: String = matching.entities.translate(entity)
        switch column.role {
        case .key, .end: return .copy(column.name)
        case .entity: return .fill(.literal(.text(successor)))
        case .attribute(let attribute):
            return new.index.entity(successor, isKindOf: attribute.owner) ? source(of: attribute, for: entity) : .null
        case .foldedKey(let attribute):
            let former: Owned<Attribute>? = former(of: attribute.path, for: entity)
            guard case .copy(let value) = previous, former?.property.ignoring == attribute.property.ignoring else {
                return .null
            }
            return .copy(FoldedKey.column(for: value))
        case .toOne(let side):
            let link: Link = new.index.link(of: side)
            let isFirst: Bool = link.first.path == side.path
            guard new.index.entity(successor, isKindOf: side.owner) else { return .null }
            if case .pairs(let table) = transfers[link.first.path] {
                return .pair(
                    table: table, column: isFirst ? Column.target : Column.source,
                    end: isFirst ? Column.source : Column.target)
            }
            guard case .carried = transfers[link.first.path] else { return .null }
            return relationshipMatches[side.path]?.first { $0.entities.contains(entity) }?.old
                .map { .copy(old.column(of: $0.path)) } ?? .null
        case .position(let side):
            let link: Link = new.index.link(of: side)
            guard new.index.entity(successor, isKindOf: link.first.owner) else { return .null }
            switch transfers[link.first.path] ?? .empty {
            case .empty: return .null
            case .pairs(let table): return .pair(table: table, column: "target_position", end: Column.source)
            case .carried(let first):
                return old.index.entity(entity, isKindOf: first.owner) ? carriedPosition(of: side) : .null
            }
        }
    }

    private func source(of attribute: Owned<Attribute>, for entity: String) -> ColumnSource {
        let former: Owned<Attribute>? = former(of: attribute.path, for: entity)
        let type: ValueType = attribute.property.type
        guard let (sql, key) = expression(for: attribute.property.name, ofOld: entity) else {
            let initial: ColumnSource = initialValue(of: attribute.property)
            guard let former, let kept = carry(former, to: attribute, for: entity) else { return initial }
            guard attribute.property.replacesNil(of: former.property) else { return kept }
            let table: String = old.table(of: entity)
            return .expression("coalesce(\(kept.sql(in: table)), \(initial.sql(in: table)))")
        }
        var value: SQL = sql
        if let scalar = type.scalar, scalar.column.values == .canonical {
            value = "schemagen_store_as('\(raw: scalar.rawValue)', \(sql))"
        } else if type.leaf.scalar == nil {
            let completion: ValueCompletion = ValueCompletion(of: attribute, in: step)
            let stored: ColumnSource? =
                completion.keepsFields ? former.flatMap { carry($0, to: attribute, for: entity) } : nil
            let replaced: SQL = (stored ?? .null).sql(in: old.table(of: entity))
            value = "schemagen_complete(\(raw: String(plan.completions.count)), \(sql), \(replaced))"
            plan.completions.append(completion)
        }
        let action: MigrationApplicability.Action = step.applicability.action(for: .set(key: key))
        guard action != .run, let former, let kept = carry(former, to: attribute, for: entity) else {
            return .expression(value)
        }
        let table: String = old.table(of: entity)
        let present: SQL = .column(old.column(of: former.path), of: table)
        if case .refuseIfChanging(let reason) = action {
            let isChanged: SQL = "\(value) IS NOT \(kept.sql(in: table))"
            let query: SQL =
                "SELECT \(name: Column.key) FROM \(name: table)\(SQL.filter(old.rows(of: [entity]), isChanged))"
            plan.operations.append(
                .check(RowCheck(unsureSetting: key, of: attribute.path, in: step, reason, query: query)))
            return kept
        }
        if action == .skip {
            let needsFilling: Bool = former.property.type.isOptional && !type.isOptional
            return needsFilling ? .expression("coalesce(\(kept.sql(in: table)), \(value))") : kept
        }
        let unset: SQL = .literal(former.property.storedDefault ?? .null)
        return .expression(
            "CASE WHEN coalesce(\(present) = \(unset), \(present) IS NULL) THEN \(value) ELSE \(kept.sql(in: table)) END"
        )
    }

    func former(of path: PropertyPath, for entity: String) -> Owned<Attribute>? {
        attributeMatches[path]?.first { $0.entities.contains(entity) }?.old
    }

    /// Nil if the old values cannot be kept.
    func conversion(from: ValueType, to: ValueType) -> ValueConversion? {
        matching.risk(from: from, to: to) == .destructive
            ? nil : ValueConversion(matching: matching, from: from, to: to)
    }

    private func initialValue(of attribute: Attribute) -> ColumnSource {
        switch attribute.defaultValue {
        case .now: .fill("schemagen_now()")
        case .random: .fill("schemagen_uuid()")
        default: attribute.storedDefault.map { .fill(.literal($0)) } ?? .null
        }
    }

    /// The old values in their new form, with a check that none is changed by it. Nil if they cannot be kept.
    private func carry(_ former: Owned<Attribute>, to attribute: Owned<Attribute>, for entity: String)
        -> ColumnSource?
    {
        let (from, to): (ValueType, ValueType) = (former.property.type, attribute.property.type)
        let column: String = old.column(of: former.path)
        if from == to, to.scalar != nil { return .copy(column) }
        guard let conversion = conversion(from: from, to: to) else { return nil }
        if !conversion.rewrites || (from.storageClass == .real && to.storageClass == .real) { return .copy(column) }
        let table: String = old.table(of: entity)
        let value: SQL = .column(column, of: table)
        var source: ColumnSource = .cast(column, to.storageClass)
        // SQLite compares an integer with a real exactly.
        var isChanged: SQL = "\(source.sql(in: table)) <> \(value)"
        if from.storageClass == .text || to.storageClass == .text {
            let known: Int? = plan.conversions.firstIndex { $0.from == from && $0.to == to }
            let number: Int = known ?? plan.conversions.count
            source = .convert(column, number)
            if known == nil { plan.conversions.append(conversion) }
            isChanged = "NOT schemagen_converts(\(raw: String(number)), \(value))"
        }
        if needsCheck(attribute.path) {
            let check: RowCheck = RowCheck(
                query: "SELECT \(name: Column.key) FROM \(name: table)\(SQL.filter(old.rows(of: [entity]), isChanged))",
                entity: attribute.owner, property: attribute.property.name,
                problem: "\(attribute.path) holds a number that its new type cannot hold exactly")
            plan.operations.append(.check(blame(check, on: attribute.path)))
        }
        return source
    }

    /// An old column is continued by the first new one that holds the same property.
    private func origins(for move: TableMove) -> [String?] {
        var free: Set<String> = Set(move.predecessor?.columns.map(\.name) ?? [])
        var formerColumns: [String: String] = [:]
        for column in move.predecessor?.columns ?? [] {
            if let path = column.path { formerColumns[column.identity(path)] = column.name }
        }
        return move.table.columns.map { column in
            guard let path = column.path else { return free.remove(column.name) }
            let formers: [PropertyPath?] =
                attributeMatches[path]?.map(\.old?.path) ?? relationshipMatches[path]?.map(\.old?.path) ?? []
            return formers.compactMap { $0 }.compactMap { formerColumns[column.identity($0)] }
                .first(where: free.contains).flatMap { free.remove($0) }
        }
    }

    private func canAlter(_ move: TableMove, successors: [String: String]) -> Bool {
        guard let before = move.predecessor, move.batches.allSatisfy({ $0.table == before.name }) else { return false }
        if before.isJoin {
            if move.batches.isEmpty { return false }
        } else {
            let staying: Set<String?> = Set(move.batches.map(\.entity))
            let family: [String] = old.index.concreteFamily(of: before.name)
            if family.contains(where: { matching.entities.newNames[$0] != nil && !staying.contains($0) }) {
                return false
            }
        }
        // Each DROP COLUMN rewrites the table, so beyond two a rebuild is quicker.
        let dropped: [String] = move.droppedColumns
        if dropped.count > 2 || dropped.contains(Column.entity) { return false }
        if move.isBeyondAlterTable { return false }
        let places: [String: Int] = before.columns.map(\.name).places
        return move.table.columns.enumerated().allSatisfy { offset, column in
            let origin: String? = move.origins[offset]
            let isReadable: Bool = move.batches.allSatisfy { batch in
                switch batch.sources[offset] {
                case .expression: false
                case .pair, .null: !column.isRequired
                case let source: source.oldColumn == nil || source.oldColumn == origin
                }
            }
            guard let former = origin.flatMap({ places[$0] }).map({ before.columns[$0] }) else {
                return isReadable && (!column.isRequired || column.defaultLiteral != nil)
            }
            return isReadable && former.type == column.type && former.isRequired == column.isRequired
                && former.defaultLiteral == column.defaultLiteral
                && former.references.map { successors[$0] ?? "" } == column.references
        }
    }
}

extension Column {
    /// Tells a property's own column from that of its folded key, or of the order which it has as a to-many.
    fileprivate func identity(_ path: PropertyPath) -> String {
        switch role {
        case .position: "order of " + path.description
        case .foldedKey: "key of " + path.description
        default: path.description
        }
    }
}
