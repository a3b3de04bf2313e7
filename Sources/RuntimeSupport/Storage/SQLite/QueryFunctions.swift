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
        try addFunction("schemagen_json", arguments: 1) { $0[0].normalizedJSON }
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
            return ComparedTypes[constants[1]]?.overlap(with: elements, isOpaque: constants[2] != .integer(1)) ?? { _ in
                false
            }
        }
    }
}

extension StoreError {
    fileprivate static var uncomposedKey: String { "the key of a group is not in its composed form" }

    /// Whether `schemagen_composed` has failed the statement.
    var isUncomposedKey: Bool { message.hasPrefix(StoreError.uncomposedKey) }
}
