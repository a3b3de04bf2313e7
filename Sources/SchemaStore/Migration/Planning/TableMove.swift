import SchemaIR

/// Where a column's value comes from, for the rows of one old entity or join table.
package enum ColumnSource: Equatable {
    case null
    case copy(String)
    case cast(String, StorageClass)
    /// An old column, through one of the plan's conversions.
    case convert(String, Int)
    /// SQL that reads nothing of the row.
    case fill(SQL)
    /// A column of the pair in a temporary table that has the row's key at the given end.
    case pair(table: String, column: String, end: String)
    /// SQL that reads the old row under its old names.
    case expression(SQL)

    var oldColumn: String? {
        switch self {
        case .copy(let name), .cast(let name, _), .convert(let name, _): name
        default: nil
        }
    }

    /// The value for a row of the table, in which the old column may go by another name.
    package func sql(in table: String, column renamed: String? = nil) -> SQL {
        let value: SQL = .column(renamed ?? oldColumn ?? "", of: table)
        switch self {
        case .null: return "NULL"
        case .copy: return value
        case .cast(_, let type): return "CAST(\(value) AS \(raw: type.rawValue))"
        case .convert(_, let number): return "schemagen_convert(\(raw: String(number)), \(value))"
        case .fill(let sql), .expression(let sql): return sql
        case .pair(let pairs, let column, let end):
            let key: SQL = .column(Column.key, of: table)
            return "(SELECT \(raw: column) FROM temp.\(name: pairs) WHERE \(raw: end) = \(key))"
        }
    }
}

/// How one table of the new layout comes about.
package struct TableMove {
    /// Some of the rows that the table takes.
    package struct Batch {
        package var table: String
        /// The old entity whose rows these are, or nil for those of a join table.
        package var entity: String?
        /// One for each column of the new table.
        package var sources: [ColumnSource]
    }

    package var table: Table
    /// The old table that this one is the continuation of.
    package var predecessor: Table?
    package var batches: [Batch] = []
    /// For each column, the predecessor's column that it is the continuation of.
    package var origins: [String?] = []
    var isInPlace: Bool = false

    /// The name under which the table is found until the old tables make way. No name in a schema holds a dot.
    var interimName: String { isInPlace ? predecessor?.name ?? table.name : TableMove.interimName(ofNew: table.name) }

    static func interimName(ofNew table: String) -> String { ".new " + table }

    var addedColumns: [Column] { zip(table.columns, origins).filter { $1 == nil }.map(\.0) }

    /// The predecessor's columns that nothing continues.
    var droppedColumns: [String] {
        let kept: Set<String?> = Set(origins)
        return predecessor?.columns.map(\.name).filter { !kept.contains($0) } ?? []
    }
}

extension Column {
    /// The property whose values or order the column holds.
    package var path: PropertyPath? {
        switch role {
        case .attribute(let attribute), .foldedKey(let attribute): attribute.path
        case .toOne(let side), .position(let side): side.path
        default: nil
        }
    }
}
