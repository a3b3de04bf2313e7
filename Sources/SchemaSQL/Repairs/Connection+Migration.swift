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
        try addTextFunction()
    }
}
