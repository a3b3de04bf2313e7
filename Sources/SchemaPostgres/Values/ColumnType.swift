/// The PostgreSQL type of a column or an expression.
package enum ColumnType: String, Sendable {
    case integer = "bigint"
    case boolean
    case double = "float8"
    case float = "real"
    case decimal = "numeric"
    case text
    case uuid
    case data = "bytea"
    /// It has a second column. See `Instant`.
    case date = "timestamptz"
    /// Not `jsonb`, which rewrites the text. The text is what tells an edit from none, and one writer's value from another's.
    case json

    package init(_ type: ValueType) {
        switch type.scalar {
        case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32: self = .integer
        case .bool: self = .boolean
        case .double, .timeInterval: self = .double
        case .float: self = .float
        case .decimal: self = .decimal
        case .string, .url: self = .text
        case .uuid: self = .uuid
        case .data: self = .data
        case .date: self = .date
        case nil: self = type.isStructured ? .json : .text
        }
    }

    /// Also the types that have the same binary form, or a narrower one.
    init?(oid: UInt32) {
        switch oid {
        case 20, 21, 23: self = .integer
        case 16: self = .boolean
        case 701: self = .double
        case 700: self = .float
        case 1700: self = .decimal
        case 25, 19, 705, 1042, 1043: self = .text
        case 2950: self = .uuid
        case 17: self = .data
        case 1184, 1114: self = .date
        case 114, 3802: self = .json
        default: return nil
        }
    }

    /// The types under which one value and an array of them are sent. A Decimal goes as its text.
    var oids: (value: UInt32, array: UInt32) {
        switch self {
        case .integer: (20, 1016)
        case .boolean: (16, 1000)
        case .double: (701, 1022)
        case .float: (700, 1021)
        case .decimal, .text: (25, 1009)
        case .uuid: (2950, 2951)
        case .data: (17, 1001)
        case .date: (1184, 1185)
        case .json: (114, 199)
        }
    }

    /// What follows an expression of this type. Text is ordered by its bytes, whatever the database's locale.
    package var collation: ServerSQL { self == .text ? " COLLATE \"C\"" : "" }
}
