import SchemaPostgres

/// The views through which one query sees the store as if the unsaved changes had been saved.
///
/// The changes travel with the query, as arrays. Say that book 3 is retitled, book 4 is deleted, and one is new. A query that
/// tests titles then reads books from:
///
/// ```sql
/// SELECT … FROM Book WHERE _id NOT IN (3, 4) UNION ALL SELECT … FROM unnest(keys, titles) LEFT JOIN Book USING (_id)
/// ```
///
/// Only the columns that the query judges are sent, and an edit to no such column is left out. The context has the rest.
/// A temporary table could not be made on a replica, and behind a pooler another client could read it.
struct UnsavedViews {
    private let map: StoreMap
    private let unsaved: UnsavedRows?
    /// The views that have been asked for. One with `only` leaves out the other new rows.
    private var views: [(name: ServerSQL, table: TableMap, only: Set<Int64>?)] = []
    private var joinTables: [String] = []
    private var tablesWithKeyLists: [TableMap] = []
    /// By table, the offsets of the columns that are judged.
    private var judged: [Int: Set<Int>] = [:]

    init(_ map: StoreMap, _ unsaved: UnsavedRows?) { (self.map, self.unsaved) = (map, unsaved) }

    var isEmpty: Bool { views.isEmpty && joinTables.isEmpty && tablesWithKeyLists.isEmpty }

    func changes(to table: TableMap) -> UnsavedRows.Table? { unsaved?[table] }

    mutating func note(_ property: Property) {
        if unsaved != nil { judged[property.table.number, default: []].insert(property.columnOffset) }
    }

    /// What stands for a table after FROM.
    mutating func source(_ table: TableMap, withNewRows only: Set<Int64>? = nil) -> ServerSQL {
        guard changes(to: table) != nil else { return map[table].name }
        let name: ServerSQL = only == nil ? "_table\(table.number)" : "_candidates"
        if !views.contains(where: { $0.name == name }) { views.append((name, table, only)) }
        return name
    }

    mutating func source(ofPairs relationship: RelationshipMap) -> ServerSQL {
        let table: String = relationship.pairs.table
        guard unsaved?.pairs[table] != nil else { return map.layout[table].name }
        if !joinTables.contains(table) { joinTables.append(table) }
        return "_pairs\(joinTables.firstIndex(of: table) ?? 0)"
    }

    /// A subquery for the keys of a table's deleted rows, if it has any.
    mutating func deletedKeys(of table: TableMap) -> ServerSQL? {
        guard changes(to: table)?.deleted.isEmpty == false else { return nil }
        if !tablesWithKeyLists.contains(where: { $0 === table }) { tablesWithKeyLists.append(table) }
        return "(SELECT key FROM _deleted\(table.number))"
    }

    /// A row's place in the order of arrival.
    func rank(of alias: ServerSQL, in table: TableMap) -> ServerSQL {
        changes(to: table)?.newRows.isEmpty == false ? "\(alias)._rank" : "\(alias)._id"
    }

    /// The statement, with all that it has asked for.
    func completing(_ statement: ServerSQL) throws -> ServerSQL {
        if isEmpty { return statement }
        var definitions: [ServerSQL] = tablesWithKeyLists.map {
            "_deleted\($0.number)(key) AS (SELECT unnest(\(Parameter(keys: Array(changes(to: $0)?.deleted ?? [])))))"
        }
        for (offset, table) in joinTables.enumerated() { definitions += try pairs("_pairs\(offset)", of: table) }
        for (name, table, only) in views {
            if let changes = changes(to: table) { definitions += try view(name, of: table, changes, only: only) }
        }
        return "WITH \(definitions.joined()) \(statement)"
    }

    private func pairs(_ name: ServerSQL, of table: String) throws -> [ServerSQL] {
        let edits: [(key: UnsavedRows.Pair, value: Bool)] = Array(unsaved?.pairs[table] ?? [:])
        let arrays: [Parameter] =
            [Parameter(keys: edits.map(\.key.source)), Parameter(keys: edits.map(\.key.target))]
            + (try ValueArray(.boolean, edits.map { .integer($0.value ? 1 : 0) }).parameters)
        return [
            "\(name)_edits(source, target, is_linked) AS MATERIALIZED (SELECT * FROM unnest(\(arrays.map { "\($0)" }.joined())))",
            """
            \(name) AS NOT MATERIALIZED (SELECT source, target FROM (SELECT source, target, true AS is_stored, true AS is_linked \
            FROM \(map.layout[table].name) UNION ALL SELECT source, target, false, is_linked FROM \(name)_edits) AS p \
            WHERE is_linked AND (NOT is_stored OR (source, target) NOT IN (SELECT source, target FROM \(name)_edits)))
            """,
        ]
    }

    private func view(_ name: ServerSQL, of table: TableMap, _ changes: UnsavedRows.Table, only: Set<Int64>?) throws
        -> [ServerSQL]
    {
        let columns: [ServerColumn] = map.columns(of: table)
        let offsets: [Int] = (judged[table.number] ?? []).sorted()
        let edited: [Int64] = Array(
            offsets.reduce(into: Set()) { $0.formUnion(changes.edits[$1].map { Array($0.keys) } ?? []) })
        let new: [(key: Int64, value: UnsavedRows.Table.NewRow)] =
            only?.compactMap { key in changes.newRows[key].map { (key, $0) } } ?? Array(changes.newRows)

        var arrays: [Parameter] = [
            Parameter(keys: edited + new.map(\.key)), Parameter(keys: edited + new.map(\.value.rank)),
        ]
        arrays += try ValueArray(.text, edited.map { _ in .null } + new.map { .text($0.value.entity) }).parameters
        var fields: [ServerSQL] = ["_id", "_rank", "_entity"]
        var values: [String: ServerSQL] = [Column.key: "u._id", Column.entity: "coalesce(s._entity, u._entity)"]
        for offset in offsets {
            let column: ServerColumn = columns[offset]
            let given: [SQLValue?] = edited.map { changes.edits[offset]?[$0] } + new.map { $0.value.values[offset] }
            arrays +=
                try ValueArray(.boolean, given.map { .integer($0 == nil ? 0 : 1) }).parameters
                + array(given, for: column).parameters
            fields += ["has\(offset)"] + column.parts.indices.map { "c\(offset)_\($0)" }
            for (part, stored) in column.names.enumerated() {
                values[stored] = "CASE WHEN u.has\(offset) THEN u.c\(offset)_\(part) ELSE s.\(name: stored) END"
            }
            for key in map[table].source.foldedKeys where key.value == column.source.name {
                values[serverName(key.column)] = map.namespace.key(
                    of: values[column.names[0]] ?? "", foldedBy: key.folding)
            }
        }

        let all: [(name: String, type: ColumnType)] = map[table].columns.flatMap { column in
            column.names.map { ($0, column.type) }
        }
        let unsaved: ServerSQL = all.map {
            "(\(values[$0.name] ?? "s.\(name: $0.name)"))\($0.type.collation) AS \(name: $0.name)"
        }.joined()
        let stored: ServerSQL = all.map { .name($0.name) }.joined()
        let hidden = Parameter(keys: edited + changes.deleted.filter { !$0.isProvisional })
        // The test stands outside the union, which the planner can then read by each side's indexes.
        return [
            """
            \(name)_rows AS MATERIALIZED (SELECT \(unsaved), u._rank, false AS _is_stored \
            FROM unnest(\(arrays.map { "\($0)" }.joined())) AS u(\(fields.joined())) \
            LEFT JOIN \(map[table].name) AS s ON s._id = u._id WHERE s._id IS NOT NULL OR u._entity IS NOT NULL)
            """,
            "\(name)_hidden(key) AS MATERIALIZED (SELECT unnest(\(hidden)))",
            """
            \(name) AS NOT MATERIALIZED (SELECT * FROM (SELECT \(stored), _id AS _rank, true AS _is_stored FROM \(map[table].name) \
            UNION ALL SELECT * FROM \(name)_rows) AS r WHERE NOT _is_stored OR _id NOT IN (SELECT key FROM \(name)_hidden))
            """,
        ]
    }

    /// As in SQLite, a NaN that could not be saved counts as nil.
    private func array(_ values: [SQLValue?], for column: ServerColumn) throws -> ValueArray {
        do {
            return try ValueArray(
                column.type, values.map { if case .real(let real) = $0, real.isNaN { .null } else { $0 ?? .null } })
        } catch {
            throw PersistenceError(error, in: column)
        }
    }
}

extension PersistenceError {
    init(_ value: UnstorableValue, in column: ServerColumn) {
        let path: PropertyPath? = column.attribute?.path
        self.init(
            .invalidValue, "\(path?.description ?? column.source.name) \(value.explanation)", entity: path?.entity,
            property: path?.name,
            rule: "type")
    }
}
