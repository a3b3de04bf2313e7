import SchemaIR
import SchemaStore

extension Connection {
    /// Defines what compiled queries call. SQLite's own JSON functions round decimals and cut text at a NUL.
    func addQueryFunctions() throws {
        try addDecimalCollation()
        try addFunction("schemagen_fold", arguments: 1) { $0[0].text.map { .text($0.caseFolded) } ?? .null }
        try addFunction("schemagen_member", arguments: 3) { arguments in
            let type: ValueType = arguments[2].text.flatMap(ScalarType.init).map(ValueType.scalar) ?? .external("")
            return arguments[0].json?[arguments[1].text ?? ""].flatMap(type.columnValue(of:)) ?? .null
        }
        try addFunction("schemagen_length", arguments: 1) { arguments in
            let json: JSON? = arguments[0].json
            return (json?.elements?.count ?? json?.members?.count).map { .integer(Int64($0)) } ?? .null
        }
        // These two take the number of the values' type, and then whether their text must have the same bytes as well.
        try addFunction("schemagen_same", arguments: 4) { arguments in
            let (left, right): (SQLValue, SQLValue) = (arguments[0], arguments[1])
            if arguments[3] == .integer(1), left.json?.bytes != right.json?.bytes { return .integer(0) }
            return .integer(ComparedTypes.shared[arguments[2]]?.areEqual(left, right) == true ? 1 : 0)
        }
        // The element comes inside an array of one, so that nil can be one.
        try addFunction("schemagen_holds", arguments: 4) { arguments in
            let (array, element): (SQLValue, SQLValue) = (arguments[0], arguments[1])
            if arguments[3] == .integer(1), let wanted = element.json?.elements?.first?.bytes,
                array.json?.elements?.contains(where: { $0.bytes == wanted }) != true
            {
                return .integer(0)
            }
            return .integer(ComparedTypes.shared[arguments[2]]?.array(array, holds: element) == true ? 1 : 0)
        }
    }
}

extension SQLValue {
    fileprivate var json: JSON? { text.flatMap { try? JSON(parsing: $0) } }
}

extension JSON {
    /// A form that is the same whichever program wrote the value.
    fileprivate var bytes: SQLValue { .text(normalized.text) }

    private var normalized: JSON {
        switch self {
        case .number(let digits): .number(DecimalText(digits)?.description ?? digits)
        case .array(let elements): .array(elements.map(\.normalized))
        case .object(let members):
            .object(
                members.filter { $0.value != .null }.map { Member($0.key, $0.value.normalized) }.sorted {
                    $0.key < $1.key
                })
        case .null, .bool, .string: self
        }
    }
}
