import SchemaIR
import SchemagenCSQLite

extension Connection {
    /// Makes the settings that plans count on. Inside a transaction the pragmas would do nothing.
    package func prepareToMigrate() throws {
        // With foreign keys on, dropping a table deletes its rows first.
        try executeScript("PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = OFF")
        // Otherwise an index on a column that is gone would be restored as an index on its name.
        schemagen_set_option(handle, SQLITE_DBCONFIG_DQS_DDL, 0)
    }

    /// Defines the functions that plans call. The author's SQL may call the first two as well.
    package func addMigrationFunctions() throws {
        try addFunction("schemagen_now", arguments: 0, isDeterministic: false) { _ in
            .real(Date().timeIntervalSinceReferenceDate)
        }
        try addFunction("schemagen_uuid", arguments: 0, isDeterministic: false) { _ in .text(UUID().uuidString) }
        try addFunction("schemagen_store_as", arguments: 2) { arguments in
            switch (arguments[0].text.flatMap(ScalarType.init), arguments[1]) {
            case (.uuid, .text(let text)): .text(text.uppercased())
            case (.float, .real(let real)) where Float(real).isFinite: .real(Double(Float(real)))
            case (.float, .text(let text)): Float(text).map { .real(Double($0)) } ?? .text(text)
            case (.decimal, .real) where SQLNumber(arguments[1])?.isExact == false:
                throw StoreError(
                    .sqlite,
                    "a value for a Decimal is a quotient that never ends, or a Double of over 15 significant digits. Round "
                        + "it, as in round(x, 2); a rounded one is refused only if it is that large")
            case (.decimal, let value): ScalarType.decimal.exactly(value) ?? value
            case (_, let value): value
            }
        }
        try addDecimalFunctions()
    }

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
