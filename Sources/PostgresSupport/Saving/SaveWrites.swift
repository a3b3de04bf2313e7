import SchemaPostgres

/// The statements by which a save writes. Each takes its rows as arrays, so their number does not grow with the rows.
struct SaveWrites {
    /// The positions of one relationship's members.
    private struct Positions {
        let relationship: RelationshipMap
        /// Each row is an owner, a member and a position.
        var renumbered: [[Int64]] = []
        var placed: [[Int64]] = []
        /// A member that another writer has put in a join table meanwhile keeps its place.
        var placedIfNew: [[Int64]] = []
        /// By provisional key, for the rows that are inserted with their positions.
        var ofNewRows: [Int64: Int64] = [:]
    }

    private let changes: ChangeSet
    private let keys: SavedKeys
    private let map: StoreMap
    private var positions: [Positions] = []

    init(_ changes: ChangeSet, locks: SaveLocks, in map: StoreMap) {
        (self.changes, keys, self.map) = (changes, locks.keys, map)
        for (offset, order) in changes.orders.enumerated() {
            add(order, ListPositions(order, stored: locks.storedLists[offset] ?? []))
        }
    }

    /// Deletes come first and inserts last, so that a unique value may pass from one row to another.
    func commands() throws -> [Command] {
        var all: [ServerSQL] = positions.compactMap { write($0.renumbered, of: $0.relationship) }
        for group in changes.deletes.reversed() { all += delete(group) }
        for updates in changes.updates { all += try update(updates) }
        for stamps in changes.stamps { all.append(try write(stamps)) }
        for inserts in changes.inserts { all += try insert(inserts) }
        for group in changes.deletes { all += nullifyLinks(to: group) }
        for pairs in changes.pairs { all += write(pairs) }
        for list in positions {
            all += [
                write(list.placed, of: list.relationship), write(list.placedIfNew, of: list.relationship, ifNew: true),
            ].compactMap { $0 }
        }
        return all.map { sql in
            Command(
                sql,
                explain: {
                    $0.code == "54000"
                        ? PersistenceError(.invalidValue, "a row is too large for PostgreSQL: \($0.cause)") : nil
                })
        }
    }

    private mutating func add(_ order: ChangeSet.Order, _ list: ListPositions) {
        let offset: Int = positions.firstIndex { $0.relationship === order.relationship } ?? positions.count
        if offset == positions.count { positions.append(Positions(relationship: order.relationship)) }
        let (owner, isJoin): (Int64, Bool) = (keys[order.owner], order.relationship.pairs.isJoin)
        positions[offset].renumbered += list.renumbered.map { [owner, $0.member, $0.position] }
        for (member, position) in list.placed {
            if !isJoin, member.isProvisional {
                positions[offset].ofNewRows[member] = position
            } else if isJoin, order.moved.isEmpty {
                positions[offset].placedIfNew.append([owner, keys[member], position])
            } else {
                positions[offset].placed.append([owner, keys[member], position])
            }
        }
    }

    private func write(_ rows: [[Int64]], of relationship: RelationshipMap, ifNew: Bool = false) -> ServerSQL? {
        let pairs: StoreMap.Pairs = map.pairs(of: relationship)
        guard !rows.isEmpty, let position = pairs.position?.name else { return nil }
        return """
            UPDATE \(pairs.table) AS p SET \(position) = u.position FROM unnest(\((0..<3).map { column in "\(keys: rows.map { $0[column] })" }.joined())) \
            AS u(owner, member, position) WHERE p.\(pairs.owner) = u.owner AND p.\(pairs.member) = u.member\(ifNew ? " AND p.\(position) IS NULL" : "")
            """
    }

    private func delete(_ group: KeyGroup) -> [ServerSQL] {
        var places: [(table: ServerSQL, column: ServerSQL)] = group.table.outgoing.filter(\.writesPairs).map {
            (map.pairs(of: $0).table, "source")
        }
        places += group.table.incoming.filter(\.writesPairs).map { (map.pairs(of: $0).table, "target") }
        places.append((map[group.table].name, "_id"))
        if group.table.outgoing.contains(where: { $0.isOrdered || $0.hasCountLimit }) {
            places.append((map.namespace.listLocks, "owner"))
        }
        return places.map { "DELETE FROM \($0.table) WHERE \($0.column) = ANY(\(keys: group.keys))" }
    }

    /// Deals with the surviving rows that point at deleted ones. Cascade and deny have left none.
    private func nullifyLinks(to group: KeyGroup) -> [ServerSQL] {
        group.table.incoming.filter(\.isNullified).map { toOne in
            "UPDATE \(map[toOne.table].name) SET \(map[toOne].name) = NULL WHERE \(map[toOne].name) = ANY(\(keys: group.keys))"
        }
    }

    private func write(_ stamps: ChangeSet.Stamps) throws -> ServerSQL {
        let owner: EntityMap = stamps.attribute.owner
        let time: [ServerSQL] = try Expression(.real(changes.time), like: .date).parts ?? []
        return """
            UPDATE \(map[owner.table].name) AS t0 SET (\(map[stamps.attribute].parts.joined())) = (\(time.joined())) \
            WHERE _id = ANY(\(keys: stamps.keys)) AND \(map.kindTest(for: owner, on: "t0") ?? "true")
            """
    }

    private func write(_ pairs: ChangeSet.Pairs) -> [ServerSQL] {
        func list(_ ends: [Int64]) -> ServerSQL {
            "SELECT * FROM unnest(\((0..<2).map { first in "\(keys: stride(from: first, to: ends.count, by: 2).map { keys[ends[$0]] })" }.joined()))"
        }
        let table: ServerSQL = map.pairs(of: pairs.relationship).table
        var all: [ServerSQL] =
            pairs.removed.isEmpty ? [] : ["DELETE FROM \(table) WHERE (source, target) IN (\(list(pairs.removed)))"]
        if !pairs.added.isEmpty {
            all.append("INSERT INTO \(table) (source, target) \(list(pairs.added)) ON CONFLICT DO NOTHING")
        }
        return all
    }

    private func update(_ updates: ChangeSet.Updates) throws -> [ServerSQL] {
        let properties: [Property] = updates.slots.map { updates.entity.properties[$0] }
        let shape = StoreMap.SaveShape(action: .update, entity: updates.entity.name, slots: updates.slots)
        return try batches(updates.keys, updates.values, of: properties, extras: []).map { arrays in
            statement(of: shape, with: arrays) {
                let parts: [ServerSQL] = properties.flatMap { map[$0].parts }
                return """
                    UPDATE \(map[updates.entity.table].name) AS t0 SET \(parts.map { "\($0) = u.\($0)" }.joined()) \
                    FROM (\(arrays.rows)) AS u(_id, \(parts.joined())) WHERE t0._id = u._id
                    """
            }
        }
    }

    private func statement(of shape: StoreMap.SaveShape, with arrays: [ValueArray], write: () -> ServerSQL) -> ServerSQL
    {
        guard let values = arrays.fewValues else { return write() }
        var shape: StoreMap.SaveShape = shape
        shape.rowCount = arrays[0].count
        return map.saves.statement(for: shape, binding: values, write: write)
    }

    private func insert(_ inserts: ChangeSet.Inserts) throws -> [ServerSQL] {
        let (entity, table): (EntityMap, ServerTable) = (inserts.entity, map[inserts.entity.table])
        var extras: [(column: ServerColumn, value: (Int64) -> SQLValue)] = positions.compactMap { list in
            guard !list.ofNewRows.isEmpty, list.relationship.destinationTable === entity.table else { return nil }
            return map.pairs(of: list.relationship).position.map {
                ($0, { list.ofNewRows[$0].map(SQLValue.integer) ?? .null })
            }
        }
        if entity.table.isShared { extras.append((table[Column.entity], { _ in .text(entity.name) })) }
        let properties: [Property] = entity.columns
        let shape = StoreMap.SaveShape(action: .insert, entity: entity.name, extras: extras.map(\.column.source.name))
        return try batches(inserts.keys, inserts.values, of: properties, extras: extras).map { arrays in
            statement(of: shape, with: arrays) {
                table.insertion(
                    of: arrays, into: [table[Column.key]] + properties.map { map[$0] } + extras.map(\.column))
            }
        }
    }

    /// For each batch of rows: their keys, the values of each property, and each extra column.
    private func batches(
        _ rows: [Int64], _ values: [SQLValue], of properties: [Property],
        extras: [(column: ServerColumn, value: (Int64) -> SQLValue)]
    ) throws -> [[ValueArray]] {
        let empty: [ValueArray] = ([.integer] + properties.map(map.type) + extras.map(\.column.type)).map(
            ValueArray.init)
        let isLink: [Bool] = properties.map { $0 is RelationshipMap }
        let bounded: [Int] = properties.indices.filter { map.isBounded(properties[$0]) }
        var (full, arrays): ([[ValueArray]], [ValueArray]) = ([], empty)
        for (row, key) in rows.enumerated() {
            let start: Int = row * properties.count
            arrays[0].append(keys[key])
            for offset in properties.indices {
                if isLink[offset], case .integer(let destination) = values[start + offset] {
                    arrays[1 + offset].append(keys[destination])
                    continue
                }
                do { try arrays[1 + offset].append(values[start + offset]) } catch {
                    throw PersistenceError(error, in: map[properties[offset]]).inRow(key)
                }
            }
            for (offset, extra) in extras.enumerated() {
                try arrays[1 + properties.count + offset].append(extra.value(key))
            }
            // A folded key is at most a few times as long as its text.
            if bounded.reduce(0, { $0 + values[start + $1].byteCount }) > ServerTable.indexedByteLimit / 8 {
                try checkIndexes(Array(values[start..<start + properties.count]), of: properties, key: key)
            }
            if arrays.isFull { full.append(exchange(&arrays, with: empty)) }
        }
        return arrays[0].count == 0 ? full : full + [arrays]
    }

    private func checkIndexes(_ values: [SQLValue], of properties: [Property], key: Int64) throws {
        let table: ServerTable = map[properties[0].table]
        guard
            let index = table.overflowedIndex({ name in
                properties.firstIndex { $0.columnName == name }.map { values[$0] }
            })
        else { return }
        let indexed: [Int] = properties.indices.filter {
            index.columns.contains(properties[$0].indexedColumnName)
                || index.columns.contains(properties[$0].columnName)
        }
        let longest: Property = properties[indexed.max { values[$0].byteCount < values[$1].byteCount } ?? 0]
        throw PersistenceError(.invalidValue, at: longest, rule: "type", ServerTable.overflowExplanation).inRow(key)
    }
}
