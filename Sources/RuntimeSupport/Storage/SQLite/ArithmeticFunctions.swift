import SchemaIR
import SchemaStore
import SchemagenCSQLite

// These run for each row of an update or a report, so they read SQLite's own values and allocate nothing.
extension Connection {
    /// Defines `schemagen_compute(left, right, operation, kind)`, which computes as Swift does. SQL's own operators turn an
    /// integer that overflows into a REAL, NaN into null, and a Decimal into floating point.
    func addArithmeticFunction() throws {
        try check(
            sqlite3_create_function_v2(
                handle, "schemagen_compute", 4, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nil,
                { context, _, pointer in
                    let values: UnsafeMutablePointer<OpaquePointer?> = pointer.unsafelyUnwrapped
                    guard let operation = Term.Operation(rawValue: sqlite3_value_int(values[2])),
                        let kind = Term.OperandKind(rawValue: sqlite3_value_int(values[3]))
                    else { return refuseOverflow(in: context) }
                    if kind == .decimal,
                        let result = operation.apply(to: SmallDecimal(values[0]), SmallDecimal(values[1]))
                    {
                        return result.give(to: context)
                    }
                    guard let result = operation.apply(to: SQLValue(values[0]), SQLValue(values[1]), as: kind) else {
                        return refuseOverflow(in: context)
                    }
                    result.give(to: context)
                }, nil, nil, nil))
    }

    /// Defines `schemagen_valid(value, offset)`, which gives the value if it passes the connection's present `checks`.
    func addValidityFunction(of pooled: PooledConnection) throws {
        try check(
            sqlite3_create_function_v2(
                handle, "schemagen_valid", 2, SQLITE_UTF8, Unmanaged.passUnretained(pooled).toOpaque(),
                { context, _, pointer in
                    let values: UnsafeMutablePointer<OpaquePointer?> = pointer.unsafelyUnwrapped
                    let passes: Bool? = Unmanaged<PooledConnection>.fromOpaque(sqlite3_user_data(context))
                        ._withUnsafeGuaranteedRef {
                            $0.checks?.passes(SQLValue(values[0]), at: Int(sqlite3_value_int(values[1])))
                        }
                    guard passes == true else { return sqlite3_result_error(context, "a value is not valid", -1) }
                    sqlite3_result_value(context, values[0])
                }, nil, nil, nil))
    }
}

/// Fails the statement that has called a function.
func refuseOverflow(in context: OpaquePointer?) {
    sqlite3_result_error(context, "a computed number or a sum does not fit in its type, or is NaN", -1)
    sqlite3_result_error_code(context, SQLITE_RANGE)
}

extension SmallDecimal {
    /// Reads an `sqlite3_value` that is an integer or text.
    @inline(__always)
    init?(_ value: OpaquePointer?) {
        switch sqlite3_value_type(value) {
        case SQLITE_INTEGER: self.init(sqlite3_value_int64(value))
        case SQLITE_TEXT: self.init(utf8: SQLValue.textBytes(of: value))
        default: return nil
        }
    }

    fileprivate func give(to context: OpaquePointer?) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: SmallDecimal.textLimit) { buffer in
            let text = UnsafeBufferPointer(rebasing: buffer[write(to: buffer)...])
            text.withMemoryRebound(to: CChar.self) {
                sqlite3_result_text(context, $0.baseAddress, Int32($0.count), transient)
            }
        }
    }
}

extension SQLValue {
    /// Rounds, as Swift does, a result with more digits than a Decimal holds. Nil if it is outside a Decimal's range.
    init?(computed number: DecimalText) {
        let rounded: DecimalText = number.roundedForDecimal
        guard rounded.decimal != nil else { return nil }
        self = .text(rounded.description)
    }
}

extension StoreError {
    /// Whether `schemagen_compute` or a sum had no result.
    var isOverflow: Bool { code == SQLITE_RANGE }
}

extension Term.Operation {
    /// Nil if the result cannot be stored. It is null if either operand is.
    @inline(__always)
    func apply(to left: SQLValue, _ right: SQLValue, as kind: Term.OperandKind) -> SQLValue? {
        switch (left, right) {
        case (.blob, _), (_, .blob): return nil
        case (.null, _), (_, .null): return .null
        case (.integer(let left), .integer(let right)) where kind == .integer:
            let (result, overflows): (Int64, Bool) =
                switch self {
                case .add: left.addingReportingOverflow(right)
                case .subtract: left.subtractingReportingOverflow(right)
                case .multiply: left.multipliedReportingOverflow(by: right)
                }
            return overflows ? nil : .integer(result)
        case (.real(let left), .real(let right)):
            let result: Double = self == .add ? left + right : self == .subtract ? left - right : left * right
            return result.isNaN ? nil : .real(kind == .float ? Double(Float(result)) : result)
        case (.text(let left), .text(let right)) where kind == .text: return .text(left + right)
        default: return applyToDecimals(left, right)
        }
    }

    /// Nil unless the result is small too.
    @inline(__always)
    func apply(to left: SmallDecimal?, _ right: SmallDecimal?) -> SmallDecimal? {
        guard let left, let right else { return nil }
        return self == .multiply ? left.multiplied(by: right) : left.adding(right, subtracts: self == .subtract)
    }

    @inline(never)
    private func applyToDecimals(_ left: SQLValue, _ right: SQLValue) -> SQLValue? {
        func number(_ value: SQLValue) -> DecimalText? {
            (value.text ?? value.integer?.description).flatMap(DecimalText.init)
        }
        guard let left = number(left), let right = number(right) else { return nil }
        return SQLValue(computed: self == .add ? left + right : self == .subtract ? left - right : left * right)
    }
}
