import SchemaIR
import SchemaStore

extension Connection {
    /// Defines what compiled queries call. SQLite's own JSON functions round decimals and cut text at a NUL.
    func addQueryFunctions() throws {
        try addDecimalFunctions()
        try addArithmeticFunction()
        try addSumFunctions()
        try addTextFunction()
        // SQLite would call a deterministic one for each row, and not for each group.
        try addFunction("schemagen_composed", arguments: 1, isDeterministic: false) { arguments in
            guard let text = arguments[0].text, .text(text.folded(.canonical)) != arguments[0] else {
                return .integer(1)
            }
            throw StoreError(.sqlite, StoreError.uncomposedKey)
        }
        try addFunction("schemagen_json", arguments: 1) { $0[0].json?.bytes ?? .null }
        try addFunction("schemagen_member", arguments: 3) { arguments in
            guard let member = arguments[0].json?[arguments[1].text ?? ""] else { return .null }
            // Where the member is not optional, null is how an external type wrote one of its values.
            if arguments[2].text == "JSON" { return .text(member.text) }
            let type: ValueType = arguments[2].text.flatMap(ScalarType.init).map(ValueType.scalar) ?? .external("")
            return type.columnValue(of: member) ?? .null
        }
        try addFunction("schemagen_length", arguments: 1) { arguments in
            let json: JSON? = arguments[0].json
            return (json?.elements?.count ?? json?.members?.count).map { .integer(Int64($0)) } ?? .null
        }
        // Whether two arrays share an element. Then come the number of the elements' type, and whether their JSON must
        // be the same as well.
        try addTest("schemagen_overlap", constants: 3) { constants in
            let elements: [JSON] = constants[0].json?.elements ?? []
            guard let overlaps = ComparedTypes[constants[1]]?.overlap(with: elements) else {
                return { _ in false }
            }
            guard constants[2] == .integer(1) else { return overlaps }
            let wanted: Set<SQLValue> = Set(elements.map(\.bytes))
            return { $0.json?.elements?.contains { wanted.contains($0.bytes) } == true && overlaps($0) }
        }
    }
}

extension StoreError {
    fileprivate static var uncomposedKey: String { "the key of a group is not in its composed form" }

    /// Whether `schemagen_composed` has failed the statement.
    var isUncomposedKey: Bool { message.hasPrefix(StoreError.uncomposedKey) }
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
                members.filter { $0.value != .null }.map { Member($0.key, $0.value.normalized) }.sorted(on: \.key))
        case .string(let text): .string(text.folded(.canonical))
        case .null, .bool: self
        }
    }
}
