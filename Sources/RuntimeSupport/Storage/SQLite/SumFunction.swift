import SchemaIR
import SchemaStore
import SchemagenCSQLite

extension Connection {
    /// Defines the aggregates `schemagen_sum` and `schemagen_mean`, which leave out nulls. The sum of nothing is zero.
    ///
    /// SQL's own turn a Decimal into floating point, refuse integers whose sum leaves the range only for a while, and add
    /// REALs in another way from SQLite 3.43 on. With two arguments, ours take the Decimal product of those.
    func addSumFunctions() throws {
        for name in ["schemagen_sum", "schemagen_mean"] {
            try check(
                sqlite3_create_function_v2(
                    handle, name, -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                    UnsafeMutableRawPointer(bitPattern: name == "schemagen_mean" ? 1 : 0), nil,
                    { context, count, values in
                        guard let values, let total = Total.of(context) else { return }
                        if count == 2 {
                            total.pointee.add(values[0], times: values[1])
                        } else if count == 1 {
                            total.pointee.add(values[0])
                        }
                    },
                    { context in
                        guard let total = Total.of(context) else { return }
                        let isMean: Bool = sqlite3_user_data(context) != nil
                        guard let result = isMean ? total.pointee.takeMean() : total.pointee.takeSum() else {
                            return refuseOverflow(in: context)
                        }
                        result.give(to: context)
                    }, nil))
        }
    }
}

/// The running sum of one group. SQLite keeps it, and starts it as all zeros. Text is the mark of a Decimal.
private struct Total {
    private final class Rest { var sum: DecimalText = DecimalText(0) }

    private var count: Int64
    private var type: Int32
    private var isInvalid: Bool
    private var integer: Int64
    /// How often `integer` has wrapped upwards, less downwards. It lets a sum leave the range and come back.
    private var wraps: Int64
    private var real: Double
    private var decimal: SmallDecimal
    /// What did not fit in `decimal`.
    private var rest: Unmanaged<Rest>?

    static func of(_ context: OpaquePointer?) -> UnsafeMutablePointer<Total>? {
        let space: UnsafeMutableRawPointer? = sqlite3_aggregate_context(context, Int32(MemoryLayout<Total>.size))
        if space == nil { sqlite3_result_error_nomem(context) }
        return space?.assumingMemoryBound(to: Total.self)
    }

    mutating func add(_ value: OpaquePointer?) {
        let own: Int32 = sqlite3_value_type(value)
        switch own {
        case SQLITE_NULL: return
        case SQLITE_INTEGER:
            let number: Int64 = sqlite3_value_int64(value)
            let (sum, hasWrapped): (Int64, Bool) = integer.addingReportingOverflow(number)
            (integer, wraps) = (sum, wraps + (hasWrapped ? number.signum() : 0))
        case SQLITE_FLOAT: real += sqlite3_value_double(value)
        default:
            if let sum = SmallDecimal(value).flatMap({ decimal.adding($0) }) {
                decimal = sum
            } else {
                addLarge(SQLValue(value))
            }
        }
        (type, count) = (own, count + 1)
    }

    mutating func add(_ value: OpaquePointer?, times factor: OpaquePointer?) {
        if let product = Term.Operation.multiply.apply(to: SmallDecimal(value), SmallDecimal(factor)),
            let sum = decimal.adding(product)
        {
            decimal = sum
        } else {
            let product: SQLValue? = Term.Operation.multiply.apply(to: SQLValue(value), SQLValue(factor), as: .decimal)
            if case .null = product { return }
            addLarge(product)
        }
        (type, count) = (SQLITE_TEXT, count + 1)
    }

    /// Nil if the sum cannot be stored. It is null if there were no values, whose type is then unknown.
    mutating func takeSum() -> SQLValue? {
        switch type {
        case SQLITE_INTEGER: return wraps == 0 ? .integer(integer) : nil
        case SQLITE_FLOAT: return real.isNaN ? nil : .real(real)
        case 0: return .null
        default:
            let sum: DecimalText = rest.take().map { $0.takeRetainedValue().sum + decimal.exact } ?? decimal.exact
            return isInvalid ? nil : SQLValue(computed: sum)
        }
    }

    mutating func takeMean() -> SQLValue? {
        if type == SQLITE_INTEGER { (type, real) = (SQLITE_FLOAT, Double(wraps) * 0x1p64 + Double(integer)) }
        switch takeSum() {
        case .real(let sum): return .real(sum / Double(count))
        case .text(let sum): return Decimal(stored: sum).flatMap { SQLValue(decimal: $0 / Decimal(count)) }
        case let other: return other
        }
    }

    private mutating func addLarge(_ value: SQLValue?) {
        guard let number = value?.text.flatMap(DecimalText.init) else {
            isInvalid = true
            return
        }
        let kept: Unmanaged<Rest> = rest ?? .passRetained(Rest())
        kept.takeUnretainedValue().sum = kept.takeUnretainedValue().sum + number
        rest = kept
    }
}
