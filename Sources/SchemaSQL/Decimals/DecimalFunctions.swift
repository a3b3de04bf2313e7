import SchemaIR
import SchemagenCSQLite

extension Connection {
    /// Defines the collation `schemagen_decimal`, which orders text as numbers, and the functions that `DecimalRewriter`
    /// puts in the place of SQL's own.
    package func addDecimalFunctions() throws {
        if functions.hasDecimals { return }
        functions.hasDecimals = true
        // From 3.52 on, SQLite writes a REAL as text with its rounding errors, and every device has to get the same values.
        // Earlier releases lack this option, SQLITE_DBCONFIG_FP_DIGITS, and always use these digits.
        schemagen_set_option(handle, 1023, Int32(SQLNumber.exactRealDigits))
        try addCollation("schemagen_decimal") { left, right in
            if let first = SmallDecimal(utf8: left.assumingMemoryBound(to: UInt8.self)),
                let order = SmallDecimal(utf8: right.assumingMemoryBound(to: UInt8.self)).flatMap(first.compared)
            {
                return order
            }
            return switch (DecimalText(utf8: left), DecimalText(utf8: right)) {
            case (let left?, let right?): left == right ? 0 : left < right ? -1 : 1
            case (nil, nil): left.elementsEqual(right) ? 0 : left.lexicographicallyPrecedes(right) ? -1 : 1
            case (let left, _): left == nil ? 1 : -1
            }
        }
        try addFunction("schemagen_decimal", arguments: 1) { arguments in
            // Text such as '010' is no stored Decimal, and stays as it is.
            guard let text = arguments[0].text, let number = DecimalText(text),
                !text.hasPrefix("0") || number.description == text || text == "0.0"
            else { return arguments[0] }
            return SQLNumber.exact(number).value
        }
        try addFunction("schemagen_decimal_text", arguments: 1) { ScalarType.decimal.exactly($0[0]) ?? $0[0] }
        try addOperator("add", +)
        try addOperator("sub", -)
        try addOperator("mul", *)
        try addOperator("div", /)
        try addArithmetic("abs") { first, _ in first.magnitude }
        try addArithmetic("round") { first, others in first.rounded(toPlaces: others.first ?? .integer(0)) }
        try addAggregate("schemagen_decimal_sum") { DecimalSum(isAverage: false) }
        try addAggregate("schemagen_decimal_avg") { DecimalSum(isAverage: true) }
    }

    /// The function applies the operator to any number of arguments, from the left.
    private func addOperator(_ name: String, _ apply: @escaping (SQLNumber, SQLNumber) -> SQLNumber?) throws {
        try addArithmetic(name) { first, others in
            others.reduce(first) { result, next in result.flatMap { apply($0, next) } }
        }
    }

    /// The function gives null if any argument is null.
    private func addArithmetic(_ name: String, _ body: @escaping (SQLNumber, ArraySlice<SQLNumber>) -> SQLNumber?)
        throws
    {
        try addFunction("schemagen_decimal_" + name, arguments: -1) { arguments in
            let numbers: [SQLNumber] = arguments.compactMap(SQLNumber.init)
            guard let first = numbers.first, numbers.count == arguments.count else { return .null }
            return body(first, numbers.dropFirst())?.value ?? .null
        }
    }
}

private final class DecimalSum: Aggregate {
    private let isAverage: Bool
    private var total: SQLNumber = .integer(0)
    private var count: Int = 0

    init(isAverage: Bool) { self.isAverage = isAverage }

    func add(_ value: SQLValue, isLeaving: Bool) {
        guard let number = SQLNumber(value) else { return }
        total = isLeaving ? total - number : total + number
        count += isLeaving ? -1 : 1
    }

    var result: SQLValue {
        count == 0 ? .null : (isAverage ? total / .exact(DecimalText(count)) : total)?.value ?? .null
    }
}
