import SchemaIR

/// The type of a column in a STRICT table.
package enum StorageClass: String, Sendable {
    case integer = "INTEGER"
    case real = "REAL"
    case text = "TEXT"
    case blob = "BLOB"
}

extension ScalarType {
    /// Which values of a column's type stand for a value of the scalar.
    package enum ColumnValues {
        case all
        /// Only those that `typeProblem` accepts.
        case checked
        /// Only those in a form that SQL cannot be expected to give. `schemagen_store_as` puts a result into it.
        case canonical
    }

    package var column: (type: StorageClass, values: ColumnValues) {
        switch self {
        case .bool, .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32: (.integer, .checked)
        case .double, .timeInterval, .date: (.real, .all)
        case .float: (.real, .canonical)
        case .string: (.text, .all)
        case .url: (.text, .checked)
        case .decimal, .uuid: (.text, .canonical)
        case .data: (.blob, .all)
        }
    }
}

extension ValueType {
    /// Bool is 0 or 1, Date is seconds since 2001, and an enum is its case's name. Decimal, UUID and URL are canonical
    /// text. Structs, arrays, dictionaries and external types are JSON text, as `JSONEncoder` writes it.
    package var storageClass: StorageClass { scalar?.column.type ?? .text }

    /// The column value for a value as it stands in JSON, or nil if the JSON is of the wrong kind.
    package func columnValue(of json: JSON) -> SQLValue? {
        if json == .null { return .null }
        if isStructured { return .text(json.text) }
        switch (json, storageClass) {
        case (.bool(let value), _): return scalar == .bool ? .integer(value ? 1 : 0) : nil
        case (.number(let digits), .integer) where scalar != .bool:
            return (Int64(digits) ?? DecimalText(digits).flatMap { Int64($0.description) }).map(SQLValue.integer)
        case (.number(let digits), .real):
            return (scalar == .float ? Float(digits).map(Double.init) : Double(digits)).map(SQLValue.real)
        case (.number(let digits), .text) where scalar == .decimal:
            return DecimalText(digits).map { .text($0.description) }
        case (.string(let text), .text) where scalar != .decimal: return .text(text)
        case (.string(let text), .blob): return Data(base64Encoded: text).map { .blob(Array($0)) }
        default: return nil
        }
    }

    /// The reverse of `columnValue(of:)`. It is nil for what JSON cannot hold, such as infinity.
    package func json(of value: SQLValue) -> JSON? {
        switch value {
        case .null: .null
        case .integer(let integer): scalar == .bool ? .bool(integer != 0) : .integer(integer)
        case .real(let real): real.isFinite ? .number(scalar == .float ? String(Float(real)) : String(real)) : nil
        case .text(let text) where isStructured: try? JSON(parsing: text)
        case .text(let text): scalar == .decimal ? DecimalText(text).map { .number($0.description) } : .string(text)
        case .blob(let bytes): .string(Data(bytes).base64EncodedString())
        }
    }
}

extension Attribute {
    /// The column value of a constant default.
    package var storedDefault: SQLValue? {
        if case .constant(let json) = defaultValue { type.columnValue(of: json) } else { nil }
    }
}
