import SchemaIR

extension Connection {
    /// Defines `schemagen_converts`, which says whether a value can be converted exactly, and `schemagen_convert`.
    func addConversions(_ conversions: [ValueConversion]) throws {
        let converters: [(SQLValue) -> SQLValue?] = conversions.map { $0.converter() }
        func convert(_ arguments: [SQLValue]) -> SQLValue? {
            arguments[0].integer.map(Int.init).flatMap {
                converters.indices.contains($0) ? converters[$0](arguments[1]) : nil
            }
        }
        try addFunction("schemagen_converts", arguments: 2) { .integer(convert($0) == nil ? 0 : 1) }
        try addFunction("schemagen_convert", arguments: 2, isDeterministic: false) { arguments in
            guard let value = convert(arguments) else {
                throw StoreError(.sqlite, "a value cannot be converted exactly")
            }
            return value
        }
    }

    /// Defines `schemagen_complete`, which finishes an enum or a struct that one of the author's expressions gives.
    func addCompletions(_ completions: [ValueCompletion]) throws {
        try addFunction("schemagen_complete", arguments: 3, isDeterministic: false) { arguments in
            guard let number = arguments[0].integer.map(Int.init), completions.indices.contains(number) else {
                return arguments[1]
            }
            return try completions[number].complete(arguments[1], replacing: arguments[2])
        }
    }

    /// The first rows that a check finds.
    package func rows(foundBy check: RowCheck, limit: Int) throws -> [[SQLValue]] {
        if let judge = check.judge {
            try addFunction("schemagen_problem", arguments: 1) { judge($0[0]).map(SQLValue.text) ?? .null }
        }
        return try rows("\(check.query) LIMIT \(raw: String(limit))")
    }
}
